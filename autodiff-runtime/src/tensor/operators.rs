//! Arithmetic operators between tensors and floats, and their siblings.

use super::form::{Fixed, FormOf, Whole};
use super::rule::{self, PullbackOf, Rule, SeedOf, SweepOf};
use super::shadow::{Lane, TensorShadow};
use super::{Form, Operand, Tensor, apply, elementwise, layout};
use crate::op::{self, ForwardOp, ReverseOp, SecondOp};
use crate::{
    Call, Dual, Erased, Kind, Lend, Loan, Mutable, NoGradient, Pullback, Real, Single, Sweep,
    Value, port, take,
};
use core::ops;
use ndarray::{Dimension, IxDyn};

pub trait Arithmetic {
    #[track_caller]
    fn run<F: Real>(left: Tensor<F>, right: Tensor<F>) -> (Tensor<F>, impl Rule<F>);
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
        value: impl Fn([F; 2]) -> F,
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

impl<F: Real> Rule<F> for Sum {
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.signed(input, tangent.expanded(self.result.slice())));
    }
    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.signed(input, seed.summed_to(self.operands[input].slice())));
    }
}

macro_rules! arithmetic {
    ($($Operator:ident $symbol:tt, |$left:ident, $right:ident| $run:expr;)*) => { pastey::paste! {$(
        impl Arithmetic for op::$Operator {
            fn run<F: Real>($left: Tensor<F>, $right: Tensor<F>) -> (Tensor<F>, impl Rule<F>) { $run }
        }

        arithmetic!(@std $Operator [<$Operator:lower>] F, [F: Real, R: Operand<F>] Tensor<F>, R);
        arithmetic!(@std $Operator [<$Operator:lower>] F, [F: Real, R: Operand<F>] &Tensor<F>, R);
        arithmetic!(@std $Operator [<$Operator:lower>] f32, [] f32, Tensor<f32>);
        arithmetic!(@std $Operator [<$Operator:lower>] f32, [] f32, &Tensor<f32>);
        arithmetic!(@std $Operator [<$Operator:lower>] f64, [] f64, Tensor<f64>);
        arithmetic!(@std $Operator [<$Operator:lower>] f64, [] f64, &Tensor<f64>);

        impl Compound for op::[<$Operator Assign>] {
            type Operator = op::$Operator;
            const SYMBOL: &str = concat!(stringify!($symbol), "=");
        }

        impl<F: Real, R: Operand<F>> ops::[<$Operator Assign>]<R> for Tensor<F> {
            #[track_caller]
            fn [<$Operator:lower _assign>](&mut self, right: R) {
                assign::<op::[<$Operator Assign>], F>(self, right.into_operand());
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

fn negate<F: Real>(operand: Tensor<F>) -> (Tensor<F>, impl Rule<F>) {
    let negated = |x: &Tensor<F>| apply("-", [x], |[x]| -x);
    rule::linear(&operand, negated, move |seed, sum| sum.add(negated(seed)))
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

macro_rules! siblings {
    ($([$($generics:tt)*] $Marker:ty: $L:ty as $Left:ty, $R:ty as $Right:ty, |$left:ident, $right:ident| $run:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<F: Real, $($generics)*> ReverseOp<$L, $R> for $Marker {
            type Output = Tensor<F>;
            type Left = PortOf<F, $Left, Single>;
            type Right = PortOf<F, $Right, Single>;
            type Seed = SeedOf<F, Whole, Single>;
            type Sweep = SweepOf<F, ($Left, $Right), Whole, Single>;

            #[track_caller]
            fn reverse($left: $L, $right: $R, _: Call<'_>) -> (Tensor<F>, PullbackOf<F, ($Left, $Right), Whole, Single>) {
                let ports = super::primitives!(@ports Single, [$left: $Left, $right: $Right,]);
                let (result, rule) = $run;
                let shape = result.array().raw_dim();
                (result, rule::reverse::<F, ($Left, $Right), Whole>(ports, shape, rule))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<F: Real, K: Kind, $($generics)*> ForwardOp<$L, $R, K> for $Marker {
            type Output = Tensor<F>;
            type Left = PortOf<F, $Left, K>;
            type Right = PortOf<F, $Right, K>;
            type Tangent = TensorShadow<F, K>;

            #[track_caller]
            fn forward(
                $left: $L, $right: $R, _: Call<'_, K>,
                tangents: (&mut (impl Lend<Self::Left> + ?Sized), &mut (impl Lend<Self::Right> + ?Sized)),
            ) -> (Tensor<F>, Self::Tangent) {
                let inputs = super::primitives!(@inputs K, [$left: $Left, $right: $Right,]);
                let (result, rule) = $run;
                (result, rule::forward::<F, ($Left, $Right), Whole, K>(inputs, &rule, tangents, |_, _| ()))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<F: Real, $($generics)*> SecondOp<$L, $R> for $Marker {
            type Output = Tensor<F>;
            type TangentLeft = PortOf<F, $Left, Single>;
            type TangentRight = PortOf<F, $Right, Single>;
            type Tangent = TensorShadow<F, Single>;
            type Left = PortOf<F, $Left, Dual>;
            type Right = PortOf<F, $Right, Dual>;
            type Seed = SeedOf<F, Whole, Dual>;
            type Sweep = SweepOf<F, ($Left, $Right), Whole, Dual>;

            #[track_caller]
            fn second(
                $left: $L, $right: $R, _: Call<'_>,
                tangents: (&mut (impl Lend<Self::TangentLeft> + ?Sized), &mut (impl Lend<Self::TangentRight> + ?Sized)),
            ) -> (Tensor<F>, Self::Tangent, PullbackOf<F, ($Left, $Right), Whole, Dual>) {
                let inputs = super::primitives!(@inputs Single, [$left: $Left, $right: $Right,]);
                let ports = super::primitives!(@ports Dual, [$left: $Left, $right: $Right,]);
                let (result, rule) = $run;
                let shape = result.array().raw_dim();
                let (tangent, pullback) = rule::second::<F, ($Left, $Right), Whole>(inputs, ports, shape, rule, tangents);
                (result, tangent, pullback)
            }
        }
    )*};
}
siblings! {
    [O: Arithmetic, R: Operand<F>] O: Tensor<F> as Whole, R as R::Form, |left, right| O::run(left, right.into_operand());
    [O: Arithmetic, R: Operand<F>] O: &Tensor<F> as Whole, R as R::Form, |left, right| O::run(left.clone(), right.into_operand());
    [O: Arithmetic] O: F as super::Scalar, Tensor<F> as Whole, |left, right| O::run(Tensor::scalar(left), right);
    [O: Arithmetic] O: F as super::Scalar, &Tensor<F> as Whole, |left, right| O::run(Tensor::scalar(left), right.clone());
    [] op::Neg: Tensor<F> as Whole, () as Fixed, |operand, unit| negate(operand);
    [] op::Neg: &Tensor<F> as Whole, () as Fixed, |operand, unit| negate(operand.clone());
}

pub trait Compound {
    type Operator: Arithmetic;
    const SYMBOL: &str;
}

#[track_caller]
fn assign<O: Compound, F: Real>(
    left: &mut Tensor<F>,
    right: Tensor<F>,
) -> impl Rule<F> + use<O, F> {
    layout::check_broadcasts_to(O::SYMBOL, left.shape(), right.shape());
    let (result, rule) = O::Operator::run(left.clone(), right);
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
    let mut left = Loan::<_, Place<F, K>>::new(left, &port(&()));
    let (tangent, rest) = operate(left.get());
    *left.get() = tangent;
    rest
}

#[diagnostic::do_not_recommend]
impl<O: Compound, F: Real, R: Operand<F>> ReverseOp<&mut Tensor<F>, R> for O {
    type Output = ();
    type Left = Place<F, Single>;
    type Right = PortOf<F, R::Form, Single>;
    type Seed = NoGradient;
    type Sweep = AssignSweep<F, Single, Self::Right>;

    #[track_caller]
    fn reverse(
        left: &mut Tensor<F>,
        right: R,
        _: Call<'_>,
    ) -> ((), AssignPullback<F, Single, Self::Right>) {
        let ports = (port(&()), R::Form::port(&right));
        let rule = assign::<O, F>(left, right.into_operand());
        let shape = left.array().raw_dim();
        let pullback = rule::reverse::<F, (Whole, R::Form), Whole>(ports, shape, rule);
        ((), in_place::<F, R::Form, _>(pullback))
    }
}

#[diagnostic::do_not_recommend]
impl<O: Compound, F: Real, R: Operand<F>, K: Kind> ForwardOp<&mut Tensor<F>, R, K> for O {
    type Output = ();
    type Left = Place<F, K>;
    type Right = PortOf<F, R::Form, K>;
    type Tangent = NoGradient;

    #[track_caller]
    fn forward(
        left: &mut Tensor<F>,
        right: R,
        _: Call<'_, K>,
        tangents: (
            &mut (impl Lend<Self::Left> + ?Sized),
            &mut (impl Lend<Self::Right> + ?Sized),
        ),
    ) -> ((), NoGradient) {
        let shapes = (left.array().raw_dim(), R::Form::shape(&right));
        let inputs = ((port(&()), R::Form::port(&right)), shapes);
        let rule = assign::<O, F>(left, right.into_operand());
        update(tangents.0, |left| {
            let tangents = (left, tangents.1);
            let tangent =
                rule::forward::<F, (Whole, R::Form), Whole, K>(inputs, &rule, tangents, |_, _| ());
            (tangent, ())
        });
        ((), NoGradient)
    }
}

#[diagnostic::do_not_recommend]
impl<O: Compound, F: Real, R: Operand<F>> SecondOp<&mut Tensor<F>, R> for O {
    type Output = ();
    type TangentLeft = Place<F, Single>;
    type TangentRight = PortOf<F, R::Form, Single>;
    type Tangent = NoGradient;
    type Left = Place<F, Dual>;
    type Right = PortOf<F, R::Form, Dual>;
    type Seed = NoGradient;
    type Sweep = AssignSweep<F, Dual, Self::Right>;

    #[track_caller]
    fn second(
        left: &mut Tensor<F>,
        right: R,
        _: Call<'_>,
        tangents: (
            &mut (impl Lend<Self::TangentLeft> + ?Sized),
            &mut (impl Lend<Self::TangentRight> + ?Sized),
        ),
    ) -> ((), NoGradient, AssignPullback<F, Dual, Self::Right>) {
        let (shape, ports) = (left.array().raw_dim(), (port(&()), R::Form::port(&right)));
        let shapes = (shape.clone(), R::Form::shape(&right));
        let inputs = ((port(&()), R::Form::port(&right)), shapes);
        let rule = assign::<O, F>(left, right.into_operand());
        let pullback = update(tangents.0, |left| {
            rule::second::<F, (Whole, R::Form), Whole>(
                inputs,
                ports,
                shape,
                rule,
                (left, tangents.1),
            )
        });
        ((), NoGradient, in_place::<F, R::Form, _>(pullback))
    }
}
