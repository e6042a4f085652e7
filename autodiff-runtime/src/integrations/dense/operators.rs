//! The siblings of arithmetic operators.

use super::{Begun, Dense, DenseRule, LayoutOf, Step};
use crate::protocol::{Real, op};
use core::ops;

/// The plain operator, by its marker.
pub trait Apply<L, R> {
    type Output;
    fn apply(left: L, right: R) -> Self::Output;
}

macro_rules! apply {
    ($($Operator:ident $Assign:ident $symbol:tt $assign:tt),*) => {$(
        impl<L: ops::$Operator<R>, R> Apply<L, R> for op::$Operator {
            type Output = L::Output;
            #[inline]
            #[track_caller]
            fn apply(left: L, right: R) -> L::Output { left $symbol right }
        }

        impl<L: ops::$Assign<R> + ?Sized, R> Apply<&mut L, R> for op::$Assign {
            type Output = ();
            #[inline]
            #[track_caller]
            fn apply(left: &mut L, right: R) { *left $assign right }
        }
    )*};
}
apply!(Add AddAssign + +=, Sub SubAssign - -=, Mul MulAssign * *=, Div DivAssign / /=);

/// Negation, type by type: ndarray's own bound for it sends rustc on an endless search while an
/// operand's type is still unknown.
macro_rules! negations {
    ($([$($generics:tt)*] $Operand:ty => $Output:ty $(where [$($bounds:tt)*])?, |$operand:ident| $negated:expr;)*) => {$(
        impl<F: Real, $($generics)*> Apply<$Operand, ()> for $crate::protocol::op::Neg $(where $($bounds)*)? {
            type Output = $Output;
            #[inline]
            fn apply($operand: $Operand, (): ()) -> $Output { $negated }
        }
    )*};
}
pub(crate) use negations;

/// What the operator `O` means in one crate.
pub trait Algebra<F, O, L, R> {
    type Rule: DenseRule;

    /// Comes before the operator, and leaves it to that to refuse operands that do not fit.
    fn rule(left: &L, right: &R) -> Self::Rule;
}

/// Gives siblings to every operator that `$Algebra` knows, for these types of floats and operands.
macro_rules! operators {
    ($Algebra:ty: $([$($generics:tt)*] $F:ty: $L:ty, $R:ty;)*) => {$(const _: () = {
        type PortOf<F, T, N> = <LayoutOf<F, T> as Layout>::Port<N>;
        type Operands<F, L, R> = (LayoutOf<F, L>, LayoutOf<F, R>);
        type RuleOf<F, O, L, R> = <$Algebra as Algebra<F, O, L, R>>::Rule;
        type StepOf<F, O, L, R, X> = Step<X, Operands<F, L, R>, LayoutOf<F, <O as Apply<L, R>>::Output>, RuleOf<F, O, L, R>>;

        $crate::protocol::op::operator_siblings! {
            impl[$($generics)* O: Apply<$L, $R, Output: Dense<$F>>,] O: ($L, $R) -> O::Output where [$Algebra: Algebra<$F, O, $L, $R>],
            |left, right, tangents|
            reverse(PortOf<$F, $L, $F>, PortOf<$F, $R, $F>) -> ShadowIn<LayoutOf<$F, O::Output>, $F>, StepOf<$F, O, $L, $R, $F> {
                let (result, step) = operate::<$Algebra, $F, O, _, _>(left, right);
                (result, step.reverse())
            }
            forward(PortOf<$F, $L, K::Of<$F>>, PortOf<$F, $R, K::Of<$F>>) -> ShadowIn<LayoutOf<$F, O::Output>, K::Of<$F>> {
                let (result, step) = operate::<$Algebra, $F, O, _, _>(left, right);
                (result, step.forward::<K>(tangents))
            }
            second(PortOf<$F, $L, Pair<$F>>, PortOf<$F, $R, Pair<$F>>)
                -> ShadowIn<LayoutOf<$F, O::Output>, Pair<$F>>, StepOf<$F, O, $L, $R, Pair<$F>>
            {
                let (result, step) = operate::<$Algebra, $F, O, _, _>(left, right);
                let (tangent, pullback) = step.second(tangents);
                (result, tangent, pullback)
            }
        }
    };)*};
}
pub(crate) use operators;

#[inline]
#[track_caller]
#[allow(clippy::type_complexity)]
pub fn operate<A, F, O, L, R>(
    left: L,
    right: R,
) -> (
    O::Output,
    Step<F, (L::Layout, R::Layout), LayoutOf<F, O::Output>, A::Rule>,
)
where
    A: Algebra<F, O, L, R>,
    F: Real,
    O: Apply<L, R, Output: Dense<F>>,
    L: Dense<F>,
    R: Dense<F>,
{
    let (begun, rule) = (Begun::new((&left, &right)), A::rule(&left, &right));
    let result = O::apply(left, right);
    let step = begun.finish(&result, rule);
    (result, step)
}
