//! Asking what a type is, such as whether it is `Differentiable`, by method resolution: `(&probe).method()` prefers
//! an impl on `Probe<T>` whose bounds hold, and otherwise borrows once more to reach the one on `&Probe<T>`.

use crate::protocol::{Differentiable, Kind, NoGradient, TypeToken};
use core::marker::PhantomData;

/// Stands for the type of a value.
pub struct Probe<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Probe<T> {
    #[inline]
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }

    /// For a type that is inferred.
    #[inline]
    pub fn inferred() -> Self {
        Self(PhantomData)
    }
}

pub trait ProbeShadow<T: Differentiable + ?Sized> {
    #[inline]
    fn shadow<K: Kind>(&self) -> TypeToken<T::Shadow<K>> {
        TypeToken::new()
    }
}

impl<T: Differentiable + ?Sized> ProbeShadow<T> for Probe<T> {}

pub trait ProbeNoShadow {
    #[inline]
    fn shadow<K: Kind>(&self) -> TypeToken<NoGradient> {
        TypeToken::new()
    }
}

impl<T: ?Sized> ProbeNoShadow for &Probe<T> {}

/// A receiver that is a `&mut` has the shadow of its target.
pub trait ProbeTarget<T: Differentiable + ?Sized> {
    #[inline]
    fn shadow<K: Kind>(&self) -> TypeToken<T::Shadow<K>> {
        TypeToken::new()
    }
}

impl<T: Differentiable + ?Sized> ProbeTarget<T> for Probe<&mut T> {}

/// Names the result of `fn(&'a ()) -> T`, in which each lifetime that `T` leaves out is `'a`.
pub trait Elision {
    type Output;
}

impl<'a, T> Elision for fn(&'a ()) -> T {
    type Output = T;
}
