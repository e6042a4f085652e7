//! The siblings of operators, for operands whose types the macro cannot see.
//!
//! They are implemented on markers, so that other crates can add their own operand types.
//! Negation has `()` on the right; a compound assignment has `&mut T` on the left.

use crate::memory::Inline;
pub use crate::memory::{Nameless, StandsFor};
use crate::protocol::{Call, Kind, Lend, NoGradient, Port, PortList, Pullback, Sweep, Value, port};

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
pub enum From {}
pub enum FromIterator {}
pub enum Sum {}
pub enum Product {}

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

type Unary<P> = (P, Value<NoGradient>);

/// Gives the pullback of a negation the second port that every operator has.
#[inline]
pub fn with_unit_operand<P: Port, Seed, S: Sweep<Seed, (P,)> + 'static>(
    pullback: Pullback<(P,), Seed, S>,
) -> Pullback<Unary<P>, Seed, impl Sweep<Seed, Unary<P>> + 'static + use<P, Seed, S>>
where
    Seed: 'static,
{
    let ((operand,), sweep) = pullback.into_parts();
    Pullback::new((operand, port(&())), move |seed, (target, _), call| {
        sweep.sweep(seed, (target,), call)
    })
}

/// The sweep of a user's operator. `ReverseOp::Sweep` needs a name, which a closure lacks, so `N` stands for it.
/// Up to `WORDS` words take no box.
pub struct Unboxed<Seed, Ports: PortList, N: StandsFor<dyn Sweep<Seed, Ports>>, const WORDS: usize>(
    Inline<dyn Sweep<Seed, Ports>, N, WORDS>,
);

impl<Seed, Ports: PortList, N: StandsFor<dyn Sweep<Seed, Ports>>, const WORDS: usize>
    Sweep<Seed, Ports> for Unboxed<Seed, Ports, N, WORDS>
{
    #[inline(always)]
    fn sweep(&self, seed: Seed, targets: Ports::Targets<'_>, call: Call<'_>) {
        self.0.get().sweep(seed, targets, call);
    }
}

#[inline(always)]
pub fn unboxed<Seed, Ports: PortList, N: StandsFor<dyn Sweep<Seed, Ports>>, const WORDS: usize>(
    pullback: Pullback<Ports, Seed, impl Sweep<Seed, Ports> + 'static>,
) -> Pullback<Ports, Seed, Unboxed<Seed, Ports, N, WORDS>> {
    let (ports, sweep) = pullback.into_parts();
    Pullback::from_sweep(ports, Unboxed(Inline::new(sweep)))
}

/// The type of the sweep that `_sibling` would give.
pub const fn sweep_of<Seed, Ports: PortList, S: Sweep<Seed, Ports> + 'static>(
    _sibling: &impl Fn() -> Pullback<Ports, Seed, S>,
) -> Nameless<dyn Sweep<Seed, Ports>> {
    Nameless::of::<S>(|sweep| sweep)
}

/// The orphan rule keeps another crate from implementing `Op` for a generic left operand. It
/// implements the three traits on a marker of its own instead, which its right operand names.
pub trait RightOperand<Op> {
    type Marker;
}

/// Implements the three traits. Each mode gives the ports, the result's shadow, any sweep, and the body.
/// `forward` is generic over the kind `K`, and `second` takes tangents of the types of `reverse`.
#[doc(hidden)]
#[macro_export]
macro_rules! operator_siblings {
    (
        impl[$($generics:tt)*] $Marker:ty: ($L:ty, $R:ty) -> $Output:ty $(where [$($bounds:tt)*])?,
        |$left:tt, $right:tt, $tangents:ident|
        reverse($Left:ty, $Right:ty) -> $Seed:ty, $Sweep:ty $reverse:block
        forward($KindLeft:ty, $KindRight:ty) -> $Tangent:ty $forward:block
        second($DualLeft:ty, $DualRight:ty) -> $DualSeed:ty, $DualSweep:ty $second:block
    ) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::ReverseOp<$L, $R> for $Marker $(where $($bounds)*)? {
            type Output = $Output;
            type Left = $Left;
            type Right = $Right;
            type Seed = $Seed;
            type Sweep = $Sweep;

            #[inline]
            #[track_caller]
            fn reverse($left: $L, $right: $R, _: $crate::Call<'_>) -> ($Output, $crate::Pullback<($Left, $Right), $Seed, $Sweep>) $reverse
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)* K: $crate::Kind> $crate::ForwardOp<$L, $R, K> for $Marker $(where $($bounds)*)? {
            type Output = $Output;
            type Left = $KindLeft;
            type Right = $KindRight;
            type Tangent = $Tangent;

            #[inline]
            #[track_caller]
            fn forward(
                $left: $L, $right: $R, _: $crate::Call<'_, K>,
                $tangents: (&mut (impl $crate::Lend<$KindLeft> + ?Sized), &mut (impl $crate::Lend<$KindRight> + ?Sized)),
            ) -> ($Output, $Tangent) $forward
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::SecondOp<$L, $R> for $Marker $(where $($bounds)*)? {
            type Output = $Output;
            type TangentLeft = $Left;
            type TangentRight = $Right;
            type Tangent = $Seed;
            type Left = $DualLeft;
            type Right = $DualRight;
            type Seed = $DualSeed;
            type Sweep = $DualSweep;

            #[inline]
            #[track_caller]
            fn second(
                $left: $L, $right: $R, _: $crate::Call<'_>,
                $tangents: (&mut (impl $crate::Lend<$Left> + ?Sized), &mut (impl $crate::Lend<$Right> + ?Sized)),
            ) -> ($Output, $Seed, $crate::Pullback<($DualLeft, $DualRight), $DualSeed, $DualSweep>) $second
        }
    };
}
pub(crate) use operator_siblings;
