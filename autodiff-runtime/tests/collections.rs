//! The siblings of collection methods. Each method is linear, so the plain method is the reference:
//! run on tangents it gives the forward derivative, and on unit vectors the columns of the Jacobian.

use autodiff_runtime::methods::*;
use autodiff_runtime::{
    Call, Differentiable, Dual, Kind, Leaves, Pair, Real, Seq, Shadow, Single, Visitor,
    for_each_leaf, nothing,
};
use std::collections::VecDeque;

fn call<K: Kind>() -> Call<'static, K> {
    Call::new(nothing(), &[])
}

fn floats(value: &impl Leaves) -> Vec<f64> {
    let mut floats = Vec::new();
    for_each_leaf(value, |x| floats.push(x));
    floats
}

/// A shadow of `value` whose lane 0 holds the value itself.
fn shadow_of<K: Kind, T: Differentiable>(value: &T) -> T::Shadow<K> {
    struct Fill(std::vec::IntoIter<f64>);
    impl Visitor for Fill {
        fn scalar<F>(&mut self, _: &F) {
            unreachable!()
        }
        fn scalar_mut<F: Real>(&mut self, x: &mut F) {
            *x = F::from(self.0.next().unwrap()).unwrap();
        }
    }
    let (mut gradient, mut shadow) = (value.zero_gradient(), Shadow::zero());
    gradient.visit_leaves_mut(&mut Fill(floats(value).into_iter()));
    T::write_lane::<K>(&gradient, &mut shadow, 0);
    shadow
}

fn floats_in<K: Kind, T: Differentiable>(value: &T, mut shadow: T::Shadow<K>) -> Vec<f64> {
    let mut gradient = value.zero_gradient();
    T::read_lane::<K>(&mut gradient, &mut shadow, 0);
    floats(&gradient)
}

/// Every input is its own tangent and every output its own adjoint, so an input's adjoint is
/// the sum of the outputs that equal it. `$v` is the shadow of the float argument, if there is one.
macro_rules! check {
    ($start:expr, $name:ident($($argument:expr),*), |$v:ident| [$($lender:expr),*]) => { pastey::paste! {{
        let start = $start;
        let mut after = start.clone();
        let result = after.$name($($argument),*);
        let (expected, seed, dual_seed) = (floats(&result), shadow_of::<Single, _>(&result), shadow_of::<Dual, _>(&result));
        let outputs = [expected.clone(), floats(&after)].concat();
        let adjoint = |input: f64| outputs.iter().filter(|&&x| x == input).sum::<f64>();
        let adjoints: Vec<_> = floats(&start).into_iter().map(adjoint).collect();

        let (mut receiver, mut shadow, mut $v) = (start.clone(), shadow_of::<Single, _>(&start), ARGUMENT);
        let (result, tangent, dual_pullback) = receiver.[<__second_ $name>]($($argument,)* call(), (&mut shadow, $($lender),*));
        assert_eq!(floats_in::<Single, _>(&result, tangent), expected, stringify!($name));
        assert_eq!(floats_in::<Single, _>(&after, shadow), floats(&after), stringify!($name));
        assert_eq!($v, ARGUMENT);

        let (mut receiver, mut shadow, mut $v) = (start.clone(), shadow_of::<Single, _>(&after), 0.0);
        receiver.[<__reverse_ $name>]($($argument,)* call()).1.pull(seed, (&mut shadow, $($lender),*), call());
        assert_eq!((floats_in::<Single, _>(&start, shadow), $v), (adjoints.clone(), adjoint(ARGUMENT)), stringify!($name));

        let (mut shadow, mut $v) = (shadow_of::<Dual, _>(&after), Pair::new(0.0, 0.0));
        dual_pullback.pull(dual_seed, (&mut shadow, $($lender),*), call());
        assert_eq!((floats_in::<Dual, _>(&start, shadow), $v.value), (adjoints, adjoint(ARGUMENT)), stringify!($name));
    }}};
}

const ARGUMENT: f64 = 11.0;

#[test]
#[allow(
    unused_mut,
    clippy::let_unit_value,
    reason = "one macro serves every method"
)]
fn slices_and_vecs() {
    for items in [vec![], vec![2.0, 3.0, 5.0]] {
        check!(items.clone(), len(), |v| []);
        check!(items.clone(), is_empty(), |v| []);
        check!(items.clone(), get(1), |v| [nothing()]);
        check!(items.clone(), first(), |v| []);
        check!(items.clone(), last(), |v| []);
        check!(items.clone(), fill(ARGUMENT), |v| [&mut v]);
        check!(items.clone(), reverse(), |v| []);
        check!(items.clone(), push(ARGUMENT), |v| [&mut v]);
        check!(items.clone(), pop(), |v| []);
        check!(items.clone(), clear(), |v| []);
        check!(items.clone(), truncate(2), |v| [nothing()]);
    }
    check!([2.0, 3.0, 5.0], swap(0, 2), |v| [nothing(), nothing()]);
    check!(vec![2.0, 3.0, 5.0], insert(1, ARGUMENT), |v| [
        nothing(),
        &mut v
    ]);
    check!(vec![2.0, 3.0, 5.0], remove(0), |v| [nothing()]);
}

#[test]
#[allow(
    unused_mut,
    clippy::let_unit_value,
    reason = "one macro serves every method"
)]
fn deques_and_options() {
    for items in [VecDeque::new(), VecDeque::from([2.0, 3.0, 5.0])] {
        check!(items.clone(), len(), |v| []);
        check!(items.clone(), front(), |v| []);
        check!(items.clone(), back(), |v| []);
        check!(items.clone(), push_front(ARGUMENT), |v| [&mut v]);
        check!(items.clone(), push_back(ARGUMENT), |v| [&mut v]);
        check!(items.clone(), pop_front(), |v| []);
        check!(items.clone(), pop_back(), |v| []);
    }
    for slot in [None, Some(2.0)] {
        check!(slot, take(), |v| []);
        check!(slot, replace(ARGUMENT), |v| [&mut v]);
    }
}

#[test]
fn a_lazy_shadow_is_grown_to_the_pushed_position() {
    let (mut items, mut shadow) = (vec![1.0, 2.0], Seq::<f64>::zero());
    items.__forward_push(3.0, call::<Single>(), (&mut shadow, &mut 7.0));
    assert_eq!(shadow.stored(), [0.0, 0.0, 7.0]);
}
