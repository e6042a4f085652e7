//! The siblings of operators, for operands whose types the macro cannot see.
//!
//! They are implemented on markers, so that other crates can add their own operand types.
//! Negation has `()` on the right; a compound assignment has `&mut T` on the left.

mod arithmetic;
mod primitives;

use crate::{Call, Kind, Lend, Port, Pullback, Sweep};

pub enum Add {}
pub enum Sub {}
pub enum Mul {}
pub enum Div {}
pub enum Rem {}
pub enum Neg {}
pub enum AddAssign {}
pub enum SubAssign {}
pub enum MulAssign {}
pub enum DivAssign {}
pub enum RemAssign {}

#[diagnostic::on_unimplemented(
    message = "this operator has no derivative for `{L}` and `{R}`",
    note = "add `#[differentiate]` to the operator's impl, or `detach` the operands"
)]
#[allow(clippy::type_complexity)]
pub trait ReverseOp<L, R> {
    type Output;
    type Left: Port;
    type Right: Port;
    type Seed;
    type Sweep: Sweep<Self::Seed, (Self::Left, Self::Right)> + 'static;

    fn reverse(
        left: L,
        right: R,
        call: Call<'_>,
    ) -> (
        Self::Output,
        Pullback<(Self::Left, Self::Right), Self::Seed, Self::Sweep>,
    );
}

#[diagnostic::on_unimplemented(
    message = "this operator has no derivative for `{L}` and `{R}`",
    note = "add `#[differentiate]` to the operator's impl, or `detach` the operands"
)]
pub trait ForwardOp<L, R, K: Kind> {
    type Output;
    type Left: Port;
    type Right: Port;
    type Tangent;

    fn forward(
        left: L,
        right: R,
        call: Call<'_, K>,
        tangents: (
            &mut (impl Lend<Self::Left> + ?Sized),
            &mut (impl Lend<Self::Right> + ?Sized),
        ),
    ) -> (Self::Output, Self::Tangent);
}

#[diagnostic::on_unimplemented(
    message = "this operator has no second derivative for `{L}` and `{R}`",
    note = "add `#[differentiate(second_order)]` to the operator's impl, or `detach` the operands"
)]
#[allow(clippy::type_complexity)]
pub trait SecondOp<L, R> {
    type Output;
    type TangentLeft: Port;
    type TangentRight: Port;
    type Tangent;
    type Left: Port;
    type Right: Port;
    type Seed;
    type Sweep: Sweep<Self::Seed, (Self::Left, Self::Right)> + 'static;

    fn second(
        left: L,
        right: R,
        call: Call<'_>,
        tangents: (
            &mut (impl Lend<Self::TangentLeft> + ?Sized),
            &mut (impl Lend<Self::TangentRight> + ?Sized),
        ),
    ) -> (
        Self::Output,
        Self::Tangent,
        Pullback<(Self::Left, Self::Right), Self::Seed, Self::Sweep>,
    );
}
