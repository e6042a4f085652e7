//! Values that stand for the type of a shadow, where generated code cannot spell it.

use super::{Shadow, Storage};
use core::marker::PhantomData;

/// Stands for the shadow type `S`.
pub struct Witness<S>(PhantomData<fn(S) -> S>);

impl<S> Clone for Witness<S> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Witness<S> {}

impl<S> Default for Witness<S> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Witness<S> {
    #[inline]
    pub const fn new() -> Self {
        Self(PhantomData)
    }
}

impl<S: Shadow> Witness<S> {
    #[inline]
    pub fn zero(self) -> S {
        S::zero()
    }
    #[inline]
    pub fn is_inert(self) -> bool {
        S::INERT
    }
}

/// Makes the witness stand for the type of this shadow.
#[inline]
pub fn pin<S>(_: Witness<S>, _: &S) {}

/// Makes two witnesses stand for one type.
#[inline]
pub fn same<S>(_: Witness<S>, _: Witness<S>) {}

#[inline]
pub fn pair<A, B>(_: Witness<A>, _: Witness<B>) -> Witness<(A, B)> {
    Witness::new()
}

/// A tuple of borrowed shadow places.
pub trait Places {
    type Owned;
}

macro_rules! places {
    ($($_index:tt $P:ident $_other:ident)*) => {
        impl<$($P: Storage + ?Sized),*> Places for ($(&mut $P,)*) {
            type Owned = ($($P::Owned,)*);
        }
    };
}
for_each_arity!(places);
