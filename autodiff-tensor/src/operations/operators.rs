//! Arithmetic operators between tensors and floats, and their siblings.

use crate::array::layout;
use crate::array::zip::apply;
use crate::derivatives::form::{Fixed, Form, FormOf, Scalar, Whole};
use crate::derivatives::primitive;
use crate::derivatives::primitive::{Jacobian, PullbackOf, SweepOf, primitives};
use crate::derivatives::shadow::{Lane, TensorShadow};
use crate::operations::elementwise::elementwise;
use crate::{Operand, Tensor};
use autodiff_runtime::op::{self, RightOperand};
use autodiff_runtime::operator_siblings;
use autodiff_runtime::{
    Call, Dual, Erased, Kind, Lend, LentShadow, Mutable, NoGradient, Pullback, Real, Single, Sweep,
    Value, port, take,
};
use ndarray::{Dimension, IxDyn};
use std::{marker::PhantomData, ops};

pub trait Arithmetic {
    /// How its compound assignment is written.
    const ASSIGNMENT: &str;

    #[track_caller]
    fn run<F: Real>(left: Tensor<F>, right: Tensor<F>) -> (Tensor<F>, impl Jacobian<F>);
}

/// The rule of a sum or a difference, which keeps no operand alive.
struct Sum {
    operands: [IxDyn; 2],
    result: IxDyn,
    subtracts: bool,
}

impl Sum {
    #[track_caller]
    fn run<F: Real>(
        operation: &str,
        inputs: [Tensor<F>; 2],
        value: impl Fn([F; 2]) -> F + Copy + Sync,
    ) -> (Tensor<F>, Self) {
        let sum = apply(operation, inputs.each_ref(), value);
        let (operands, result) = (
            inputs.map(|input| input.array().raw_dim()),
            sum.array().raw_dim(),
        );
        (
            sum,
            Self {
                operands,
                result,
                subtracts: operation == "-",
            },
        )
    }

    fn signed<F: Real>(&self, input: usize, term: Tensor<F>) -> Tensor<F> {
        if self.subtracts && input == 1 {
            -term
        } else {
            term
        }
    }
}

impl<F: Real> Jacobian<F> for Sum {
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.signed(input, tangent.expanded(self.result.slice())));
    }
    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.signed(input, seed.summed_to(self.operands[input].slice())));
    }
}

fn negate<F: Real>(operand: Tensor<F>) -> (Tensor<F>, impl Jacobian<F>) {
    let negated = |x: &Tensor<F>| apply("-", [x], |[x]| -x);
    primitive::linear(&operand, negated, move |seed, sum| sum.add(negated(seed)))
}

impl<F: Real> ops::Neg for Tensor<F> {
    type Output = Self;
    fn neg(self) -> Self {
        negate(self).0
    }
}

impl<F: Real> ops::Neg for &Tensor<F> {
    type Output = Tensor<F>;
    fn neg(self) -> Tensor<F> {
        -self.clone()
    }
}

type PortOf<F, A, K> = <A as Form<F>>::Port<K>;

#[track_caller]
fn assign<O: Arithmetic, F: Real>(
    left: &mut Tensor<F>,
    right: Tensor<F>,
) -> impl Jacobian<F> + use<O, F> {
    layout::check_broadcasts_to(O::ASSIGNMENT, left.shape(), right.shape());
    let (result, rule) = O::run(left.clone(), right);
    *left = result;
    rule
}

type Place<F, K> = Mutable<Value<TensorShadow<F, K>>>;
type AssignSweep<F, K, R> = Erased<NoGradient, (Place<F, K>, R)>;
type AssignPullback<F, K, R> = Pullback<(Place<F, K>, R), NoGradient, AssignSweep<F, K, R>>;

/// The pullback of `left = left op right`, from that of the operator.
fn in_place<F: Real, R: Form<F>, K: Kind>(
    pullback: PullbackOf<F, (Whole, R), Whole, K>,
) -> AssignPullback<F, K, R::Port<K>> {
    let ((_, right), sweep) = pullback.into_parts();
    let ports: (Place<F, K>, _) = (port(&()), right);
    Pullback::new(ports, move |_, (left, right), call: Call<'_>| {
        sweep.sweep(take(left), (left, right), call)
    })
    .erased()
}

/// Replaces the tangent on the left by what `operate` makes of it.
fn update<F: Real, K: Kind, T>(
    left: &mut (impl Lend<Place<F, K>> + ?Sized),
    operate: impl FnOnce(&mut TensorShadow<F, K>) -> (TensorShadow<F, K>, T),
) -> T {
    let mut left = LentShadow::<_, Place<F, K>>::new(left, &port(&()));
    let (tangent, rest) = operate(left.get());
    *left.get() = tangent;
    rest
}

macro_rules! siblings {
    ($([$($generics:tt)*] $Marker:ty: $L:ty as $Left:ty, $R:ty as $Right:ty, |$left:ident, $right:ident| $run:expr;)*) => {$(
        operator_siblings! {
            impl[$($generics)*] $Marker: ($L, $R) -> Tensor<F>, |$left, $right, tangents|
            reverse(PortOf<F, $Left, Single>, PortOf<F, $Right, Single>) -> TensorShadow<F, Single>, SweepOf<F, ($Left, $Right), Whole, Single> {
                let ports = primitives!(@ports Single, [$left: $Left, $right: $Right,]);
                let (result, rule) = $run;
                let shape = result.array().raw_dim();
                (result, primitive::reverse::<F, ($Left, $Right), Whole>(ports, shape, rule))
            }
            forward(PortOf<F, $Left, K>, PortOf<F, $Right, K>) -> TensorShadow<F, K> {
                let inputs = primitives!(@inputs K, [$left: $Left, $right: $Right,]);
                let (result, rule) = $run;
                (result, primitive::forward::<F, ($Left, $Right), Whole, K>(inputs, &rule, tangents, |_, _| ()))
            }
            second(PortOf<F, $Left, Dual>, PortOf<F, $Right, Dual>) -> TensorShadow<F, Dual>, SweepOf<F, ($Left, $Right), Whole, Dual> {
                let inputs = primitives!(@inputs Single, [$left: $Left, $right: $Right,]);
                let ports = primitives!(@ports Dual, [$left: $Left, $right: $Right,]);
                let (result, rule) = $run;
                let shape = result.array().raw_dim();
                let (tangent, pullback) = primitive::second::<F, ($Left, $Right), Whole>(inputs, ports, shape, rule, tangents);
                (result, tangent, pullback)
            }
        }
    )*};
}
siblings! {
    [F: Real,] op::Neg: Tensor<F> as Whole, () as Fixed, |operand, unit| negate(operand);
    [F: Real,] op::Neg: &Tensor<F> as Whole, () as Fixed, |operand, unit| negate(operand.clone());
}

macro_rules! float_on_left {
    ([$($generics:tt)*] $Marker:ty: $O:ty) => {
        siblings! {
            [$($generics)*] $Marker: F as Scalar, Tensor<F> as Whole, |left, right| <$O>::run(Tensor::scalar(left), right);
            [$($generics)*] $Marker: F as Scalar, &Tensor<F> as Whole, |left, right| <$O>::run(Tensor::scalar(left), right.clone());
        }
    };
}

/// The operator `O` with a generic float on its left. `f32` and `f64` also have it on `O` itself,
/// which is found even before the right operand's type is known.
pub struct FloatOnLeft<O>(PhantomData<O>);

float_on_left!([F: Real, O: Arithmetic,] FloatOnLeft<O>: O);

impl<F, O> RightOperand<O> for Tensor<F> {
    type Marker = FloatOnLeft<O>;
}

impl<F, O> RightOperand<O> for &Tensor<F> {
    type Marker = FloatOnLeft<O>;
}

macro_rules! assignment_siblings {
    ($Marker:ty: $O:ty) => {
        operator_siblings! {
            impl[F: Real, R: Operand<F>,] $Marker: (&mut Tensor<F>, R) -> (), |left, right, tangents|
            reverse(Place<F, Single>, PortOf<F, R::Form, Single>) -> NoGradient, AssignSweep<F, Single, Self::Right> {
                let ports = (port(&()), R::Form::port(&right));
                let rule = assign::<$O, F>(left, right.into_operand());
                let pullback = primitive::reverse::<F, (Whole, R::Form), Whole>(ports, left.array().raw_dim(), rule);
                ((), in_place::<F, R::Form, _>(pullback))
            }
            forward(Place<F, K>, PortOf<F, R::Form, K>) -> NoGradient {
                let shapes = (left.array().raw_dim(), R::Form::shape(&right));
                let inputs = ((port(&()), R::Form::port(&right)), shapes);
                let rule = assign::<$O, F>(left, right.into_operand());
                update(tangents.0, |left| {
                    (primitive::forward::<F, (Whole, R::Form), Whole, K>(inputs, &rule, (left, tangents.1), |_, _| ()), ())
                });
                ((), NoGradient)
            }
            second(Place<F, Dual>, PortOf<F, R::Form, Dual>) -> NoGradient, AssignSweep<F, Dual, Self::Right> {
                let (shape, ports) = (left.array().raw_dim(), (port(&()), R::Form::port(&right)));
                let inputs = ((port(&()), R::Form::port(&right)), (shape.clone(), R::Form::shape(&right)));
                let rule = assign::<$O, F>(left, right.into_operand());
                let pullback = update(tangents.0, |left| {
                    primitive::second::<F, (Whole, R::Form), Whole>(inputs, ports, shape, rule, (left, tangents.1))
                });
                ((), NoGradient, in_place::<F, R::Form, _>(pullback))
            }
        }
    };
}

macro_rules! arithmetic {
    ($($Operator:ident $symbol:tt, |$left:ident, $right:ident| $run:expr;)*) => { pastey::paste! {$(
        impl Arithmetic for op::$Operator {
            const ASSIGNMENT: &str = concat!(stringify!($symbol), "=");

            fn run<F: Real>($left: Tensor<F>, $right: Tensor<F>) -> (Tensor<F>, impl Jacobian<F>) { $run }
        }

        arithmetic!(@std $Operator [<$Operator:lower>] F, [F: Real, R: Operand<F>] Tensor<F>, R);
        arithmetic!(@std $Operator [<$Operator:lower>] F, [F: Real, R: Operand<F>] &Tensor<F>, R);
        arithmetic!(@std $Operator [<$Operator:lower>] f32, [] f32, Tensor<f32>);
        arithmetic!(@std $Operator [<$Operator:lower>] f32, [] f32, &Tensor<f32>);
        arithmetic!(@std $Operator [<$Operator:lower>] f64, [] f64, Tensor<f64>);
        arithmetic!(@std $Operator [<$Operator:lower>] f64, [] f64, &Tensor<f64>);

        siblings! {
            [F: Real, R: Operand<F>,] op::$Operator: Tensor<F> as Whole, R as R::Form,
                |left, right| Self::run(left, right.into_operand());
            [F: Real, R: Operand<F>,] op::$Operator: &Tensor<F> as Whole, R as R::Form,
                |left, right| Self::run(left.clone(), right.into_operand());
        }
        const _: () = { type F = f32; float_on_left!([] op::$Operator: op::$Operator); };
        const _: () = { type F = f64; float_on_left!([] op::$Operator: op::$Operator); };
        assignment_siblings!(op::[<$Operator Assign>]: op::$Operator);

        impl<F: Real, R: Operand<F>> ops::[<$Operator Assign>]<R> for Tensor<F> {
            #[track_caller]
            fn [<$Operator:lower _assign>](&mut self, right: R) {
                assign::<op::$Operator, F>(self, right.into_operand());
            }
        }
    )*}};
    (@std $Operator:ident $method:ident $F:ty, [$($generics:tt)*] $L:ty, $R:ty) => {
        impl<$($generics)*> ops::$Operator<$R> for $L {
            type Output = Tensor<$F>;

            #[inline]
            #[track_caller]
            fn $method(self, right: $R) -> Tensor<$F> {
                op::$Operator::run::<$F>(self.into_operand(), right.into_operand()).0
            }
        }
    };
}
arithmetic! {
    Add +, |left, right| Sum::run("+", [left, right], |[a, b]| a + b);
    Sub -, |left, right| Sum::run("-", [left, right], |[a, b]| a - b);
    Mul *, |left, right| elementwise!("*", mul(a = left, b = right) = a * b);
    Div /, |left, right| elementwise!("/", div(a = left, b = right) = a / b);
    Rem %, |left, right| elementwise!("%", rem(a = left, b = right) = a % b);
}
