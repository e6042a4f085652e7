//! The runtime used as generated code uses it: with types left to inference, and with generic kinds and floats.
#![allow(
    clippy::needless_borrow,
    reason = "probes are borrowed to steer method resolution"
)]

use autodiff_runtime::methods::*;
use autodiff_runtime::{
    self as rt, Call, Dual, ForwardOp, Kind, Lanes, Lend, Mutable, NoGradient, Pair, Probe,
    Pullback,
};
use autodiff_runtime::{
    RealFor, ReverseOp, Seq, Shadow, ShadowOf, Single, Slice, Sweep, Value, nothing, op,
};
use num_traits::Float;

fn call<K: Kind>() -> Call<'static, K> {
    Call::new(nothing(), &[])
}

type ScaledPorts<T, K> = (Slice<ShadowOf<T, K>>, Value<ShadowOf<T, K>>);

/// The reverse sibling of `xs[1] * by`.
#[allow(clippy::type_complexity)]
fn reverse_scaled<T: Float + RealFor<Single>>(
    xs: &[T],
    by: T,
) -> (
    T,
    Pullback<ScaledPorts<T, Single>, T, impl Sweep<T, ScaledPorts<T, Single>> + use<T>>,
) {
    let ports: ScaledPorts<T, Single> = (rt::port(&xs), rt::port(&by));
    let locator = rt::locate::<Single, _, _>(&xs, &1);
    let (y, product) = op::Mul::reverse(&xs[1], by + T::zero(), call());
    (
        y,
        Pullback::new(ports, move |seed, (d_xs, d_by), _| {
            product.pull(seed, (rt::at(d_xs, &locator), d_by), call())
        }),
    )
}

/// The forward sibling of `sin(x) * x`.
fn forward_wave<T: Float + RealFor<K>, K: Kind>(
    x: T,
    lender: &mut (impl Lend<Value<ShadowOf<T, K>>> + ?Sized),
) -> ShadowOf<T, K> {
    let mut loan = rt::LentShadow::new(lender, &rt::port(&x));
    let (sin, mut d_sin) = x.__forward_sin(call::<K>(), (loan.get(),));
    op::Mul::forward(sin, x, call::<K>(), (&mut d_sin, loan.get())).1
}

#[test]
fn any_sequence_shadow_serves_a_slice() {
    let (_, pullback) = reverse_scaled(&[2.0, 3.0], 5.0);
    let (mut seq, mut array, mut d_by) = (Seq::<f64>::zero(), [1.0, 1.0], 0.0);
    pullback.pull(1.0, (&mut seq, &mut d_by), call());
    pullback.pull(1.0, (&mut array, &mut d_by), call());
    pullback.pull(1.0, (&mut array[..], nothing()), call());
    pullback.pull(1.0, (nothing(), &mut d_by), call());
    assert_eq!(
        (&*seq.stored(), array, d_by),
        (&[0.0, 5.0][..], [1.0, 11.0], 9.0)
    );
}

#[test]
fn forward_code_is_generic_over_kinds() {
    let slope = 0.5 * 0.5_f64.cos() + 0.5_f64.sin();
    assert_eq!(forward_wave::<f64, Single>(0.5, &mut 1.0), slope);
    assert_eq!(
        forward_wave::<f64, Dual>(0.5, &mut Pair::new(1.0, 2.0)),
        Pair::new(slope, 2.0 * slope)
    );
    assert_eq!(forward_wave::<f64, Lanes>(0.5, nothing()), Shadow::zero());
}

#[test]
fn shadows_follow_types_that_are_inferred_later() {
    let (mut items, total, count) = (Vec::new(), 0.0, 0);
    let mut d_items = (&Probe::of(&items)).shadow::<Single>().zero();
    let mut d_total = (&Probe::of(&total)).shadow::<Single>().zero();
    let d_count = (&Probe::of(&count)).shadow::<Single>();
    let (y, pullback) = op::Add::reverse(total, 2.0, call());
    pullback.pull(3.0, (&mut d_total, nothing()), call());
    rt::add(rt::at(&mut d_items, 1), rt::take(&mut d_total));
    items.push(y + 1.0_f32);
    assert_eq!(d_items.stored(), [0.0, 3.0]);
    assert!(
        d_count.is_inert()
            && (&Probe::of(&std::io::empty()))
                .shadow::<Single>()
                .is_inert()
    );
}

#[test]
fn a_lender_of_another_type_gets_its_shadow_back() {
    let ports: (Mutable<Value<Seq<f64>>>, Value<f64>) = (rt::port(&()), rt::port(&()));
    let pullback = Pullback::new(ports, |(), (items, _), call| {
        assert!(call.wants(0) && !call.wants(1));
        items.stored().reverse();
    });
    let mut array = [1.0, 2.0, 3.0];
    pullback.pull((), (&mut array, nothing()), call());
    pullback.pull((), (&mut array[1..], nothing()), call());
    assert_eq!(array, [3.0, 1.0, 2.0]);
}

#[test]
fn compound_assignment_transforms_the_adjoint_in_place() {
    let (mut x, mut d_x, mut d_by) = (2.0_f64, 1.0, 0.0);
    op::MulAssign::reverse(&mut x, &5.0, call())
        .1
        .pull(NoGradient, (&mut d_x, &mut d_by), call());
    assert_eq!((x, d_x, d_by), (10.0, 5.0, 2.0));
    op::SubAssign::forward(&mut x, 1.0, call::<Single>(), (&mut d_x, &mut d_by));
    assert_eq!((x, d_x), (9.0, 3.0));
    assert_eq!(op::Rem::reverse(&7_usize, &4, call()).0, 3);
}

#[test]
fn scaling_and_casts_cross_float_types() {
    let mut sum = (1.0_f32, Seq::<f64>::zero());
    rt::add_scaled(&mut sum, &(2.0_f32, Seq::from_iter([4.0_f64])), 0.5);
    assert_eq!((sum.0, &*sum.1.stored()), (2.0, &[2.0][..]));
    assert_eq!(
        rt::convert::<_, Pair<f64>>(Pair::new(1.5_f32, 2.5)),
        Pair::new(1.5, 2.5)
    );
    assert_eq!(rt::convert::<_, f32>(NoGradient), 0.0);
}

#[test]
fn only_differentiable_receivers_are_routed_to_their_siblings() {
    let (mut items, text) = (vec![1.0], std::io::empty());
    let borrowed = &mut items;
    let _: &&mut Vec<f64> = (&Probe::of(&borrowed)).route().shared(&borrowed);
    let _: &rt::Opaque = (&Probe::of(&text)).route().shared(&text);
}

#[test]
fn a_twin_accepts_its_own_function() {
    let name = std::any::type_name_of_val(&rt::relu::<f64>);
    assert_eq!(rt::relu::__reverse(2.0, call().callee(name)).0, 2.0);
}

#[test]
#[should_panic(expected = "#[differentiate]")]
fn a_twin_refuses_a_function_that_hides_its_own() {
    rt::relu::__reverse(2.0, call().callee("other::relu"));
}

/// Operand types of other crates must not overlap with the impls for primitives.
struct Vector<T>(T);

impl<T, K: Kind> ForwardOp<Vector<T>, T, K> for op::Mul {
    type Output = T;
    type Left = rt::Plain;
    type Right = rt::Plain;
    type Tangent = NoGradient;

    fn forward(
        left: Vector<T>,
        _: T,
        _: Call<'_, K>,
        _: (
            &mut (impl Lend<rt::Plain> + ?Sized),
            &mut (impl Lend<rt::Plain> + ?Sized),
        ),
    ) -> (T, NoGradient) {
        (left.0, NoGradient)
    }
}

#[test]
fn other_crates_add_operand_types() {
    assert_eq!(
        op::Mul::forward(Vector(1), 2, call::<Single>(), (nothing(), nothing())).0,
        1
    );
}
