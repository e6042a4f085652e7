//! The shadow of a trait object: that of its implementor, whose type it learns at first use.

use super::lent::Whole;
use super::{DerivedShadow, Flow, Lens, Project, Shadow, Tracked};
use crate::protocol::Pair;
use alloc::boxed::Box;
use core::any::Any;

/// An unsizing coercion flows into it, and a method finds its receiver's shadow in it. Both name the
/// type that they expect, so a value that changed its type in any other way panics.
pub struct ObjectShadow(Option<Box<dyn Concrete>>);

trait Concrete: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn Concrete>;
    fn add_to(self: Box<Self>, sum: &mut ObjectShadow);
    fn scale_by(&mut self, by: Pair<f64>);
    fn is_inert(&self) -> bool;
}

impl<S: Shadow> Concrete for S {
    fn duplicate(&self) -> Box<dyn Concrete> {
        Box::new(self.clone())
    }
    fn add_to(self: Box<Self>, sum: &mut ObjectShadow) {
        match sum.0 {
            Some(_) => sum.concrete::<S>().accumulate(*self),
            None => sum.0 = Some(self),
        }
    }
    fn scale_by(&mut self, by: Pair<f64>) {
        self.scale(by);
    }
    fn is_inert(&self) -> bool {
        S::INERT
    }
}

impl ObjectShadow {
    /// The implementor's shadow. One that points to an object has that object's.
    #[inline]
    pub fn concrete<S: Shadow>(&mut self) -> &mut S {
        let held: &mut dyn Any = match (self as &dyn Any).is::<S>() {
            true => self,
            // Even an inert one is kept: it must not pass for the zero of another type.
            false => &mut **self.0.get_or_insert_with(|| Box::new(S::zero())),
        };
        held.downcast_mut().unwrap_or_else(|| changed_type())
    }

    pub(crate) fn has_numbers(&self) -> bool {
        self.0.as_ref().is_some_and(|held| !(**held).is_inert())
    }

    #[inline]
    pub(crate) fn holding<S: Shadow>(shadow: S) -> Self {
        Self((!S::INERT).then(|| Box::new(shadow) as _))
    }

    #[inline]
    pub(crate) fn into_concrete<S: Shadow>(self) -> S {
        match self.0.filter(|held| !(S::INERT && (**held).is_inert())) {
            Some(held) => *(held as Box<dyn Any>)
                .downcast()
                .unwrap_or_else(|_| changed_type()),
            None => S::zero(),
        }
    }
}

#[cold]
fn changed_type() -> ! {
    panic!(
        "#[differentiate] lost track of what a trait object holds: make it straight from a value that derives `Differentiable`, with `&` or `Box::new`, and not through `Deref` or `AsRef`"
    )
}

impl Clone for ObjectShadow {
    fn clone(&self) -> Self {
        Self(self.0.as_ref().map(|held| (**held).duplicate()))
    }
}

impl Shadow for ObjectShadow {
    const INERT: bool = false;

    #[inline]
    fn zero() -> Self {
        Self(None)
    }
    #[inline]
    fn accumulate(&mut self, other: Self) {
        if let Some(held) = other.0 {
            held.add_to(self);
        }
    }
    fn scale(&mut self, by: Pair<f64>) {
        if let Some(held) = &mut self.0 {
            (**held).scale_by(by);
        }
    }
}

// A user may write conversions for an object, as for a derived type.
impl DerivedShadow for ObjectShadow {}

// It is not `Tracked`, so that these do not overlap.
#[diagnostic::do_not_recommend]
impl Flow<ObjectShadow> for ObjectShadow {
    #[inline]
    fn forward(tangent: Self) -> Self {
        tangent
    }
    #[inline]
    fn backward(adjoint: Self) -> Self {
        adjoint
    }
}

#[diagnostic::do_not_recommend]
impl<S: Shadow + Tracked> Flow<ObjectShadow> for S {
    #[inline]
    fn forward(tangent: S) -> ObjectShadow {
        ObjectShadow::holding(tangent)
    }
    #[inline]
    fn backward(adjoint: ObjectShadow) -> S {
        adjoint.into_concrete()
    }
}

/// The way back from a `&mut dyn Trait` to the value that was lent as one.
#[diagnostic::do_not_recommend]
impl<S: Shadow + Tracked> Flow<S> for ObjectShadow {
    #[inline]
    fn forward(tangent: Self) -> S {
        tangent.into_concrete()
    }
    #[inline]
    fn backward(adjoint: S) -> Self {
        Self::holding(adjoint)
    }
}

impl Project<&Whole> for ObjectShadow {
    type Out = Self;

    #[inline]
    fn project(&mut self, _: &Whole) -> &mut Self {
        self
    }
}

impl<B: ?Sized> Project<&Lens<ObjectShadow, B>> for ObjectShadow {
    type Out = B;

    #[inline]
    fn project(&mut self, lens: &Lens<Self, B>) -> &mut B {
        lens.focus(self)
    }
}
