//! Which shadows may be assigned to which.

use super::{InertShadow, NoGradient, Seq, Shadow, Tracked};
use core::any::{Any, type_name};
use core::{array, mem};

/// A value with this shadow may be stored in a place with the shadow `Destination`.
#[diagnostic::on_unimplemented(
    message = "a differentiated value goes where no derivative is kept: derive `Differentiable` for the type, or `detach` the value",
    label = "the derivative would be lost here",
    note = "none is kept in a `skip` field, a type without `#[derive(Differentiable)]`, a trait object, a stored `&mut`, the error of a `Result`, or a parameter outside `wrt`"
)]
pub trait Flow<Destination>: Sized {
    fn forward(tangent: Self) -> Destination;
    fn backward(adjoint: Destination) -> Self;
}

#[diagnostic::do_not_recommend]
impl<S: Tracked> Flow<S> for S {
    #[inline]
    fn forward(tangent: S) -> S {
        tangent
    }
    #[inline]
    fn backward(adjoint: S) -> S {
        adjoint
    }
}

/// A second destination for every shadow. With only one, rustc would infer it and
/// report a bare type mismatch in place of the message above.
pub enum Nowhere {}

#[diagnostic::do_not_recommend]
impl<S: Tracked> Flow<Nowhere> for S {
    fn forward(_: S) -> Nowhere {
        unreachable!("no place has this shadow")
    }
    fn backward(adjoint: Nowhere) -> S {
        match adjoint {}
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shadow> Flow<S> for NoGradient {
    #[inline]
    fn forward(_: Self) -> S {
        S::zero()
    }
    #[inline]
    fn backward(_: S) -> Self {
        Self
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shadow, const N: usize> Flow<Seq<S>> for [S; N] {
    #[inline]
    fn forward(tangent: Self) -> Seq<S> {
        tangent.into_iter().collect()
    }
    #[inline]
    fn backward(mut adjoint: Seq<S>) -> Self {
        let items = adjoint.grown(N);
        array::from_fn(|i| mem::replace(&mut items[i], S::zero()))
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shadow, const N: usize> Flow<[S; N]> for Seq<S> {
    #[inline]
    fn forward(tangent: Self) -> [S; N] {
        Flow::backward(tangent)
    }
    #[inline]
    fn backward(adjoint: [S; N]) -> Self {
        Flow::forward(adjoint)
    }
}

/// Makes a container inert when its parts are: it then has nothing to lose by flowing into `NoGradient`.
macro_rules! inert_when_parts_are {
    ([$($generics:tt)*] $shadow:ty) => {
        impl<$($generics)*> InertShadow for $shadow {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Flow<NoGradient> for $shadow where Self: Shadow {
            #[inline]
            fn forward(_: Self) -> NoGradient { NoGradient }
            #[inline]
            fn backward(_: NoGradient) -> Self { Self::zero() }
        }
    };
}
pub(super) use inert_when_parts_are;

inert_when_parts_are!([S: InertShadow] Seq<S>);
impl<S: InertShadow> InertShadow for [S] {}

/// The shadow's side of a numeric cast.
#[inline]
#[track_caller]
pub fn convert<A: Shadow, B: Shadow>(mut shadow: A) -> B {
    let mut converted = B::zero();
    if let Some(same) = (&mut shadow as &mut dyn Any).downcast_mut::<B>() {
        mem::swap(same, &mut converted);
    } else if A::LANES > 0 && A::LANES == B::LANES {
        for lane in 0..A::LANES {
            converted.set_lane_from_f64(lane, shadow.lane_as_f64(lane));
        }
    } else if !A::INERT && !B::INERT {
        panic!(
            "#[differentiate] has no derivative for this conversion (from `{}` to `{}`): build the new value from its parts",
            type_name::<A>(),
            type_name::<B>()
        );
    }
    converted
}
