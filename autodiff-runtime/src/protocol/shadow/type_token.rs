//! Values that stand for the type of a shadow, where generated code cannot spell it.

use super::{Shadow, Storage};
use core::marker::PhantomData;

/// Stands for the shadow type `S`.
pub struct TypeToken<S>(PhantomData<fn(S) -> S>);

impl<S> Clone for TypeToken<S> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for TypeToken<S> {}

impl<S> Default for TypeToken<S> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<S> TypeToken<S> {
    #[inline]
    pub const fn new() -> Self {
        Self(PhantomData)
    }
}

impl<S: Shadow> TypeToken<S> {
    #[inline]
    pub fn zero(self) -> S {
        S::zero()
    }
    #[inline]
    pub fn is_inert(self) -> bool {
        S::INERT
    }
}

/// Makes the type token stand for the type of this shadow.
#[inline]
pub fn pin<S>(_: TypeToken<S>, _: &S) {}

/// Makes two type tokens stand for one type.
#[inline]
pub fn same<S>(_: TypeToken<S>, _: TypeToken<S>) {}

#[inline]
pub fn pair<A, B>(_: TypeToken<A>, _: TypeToken<B>) -> TypeToken<(A, B)> {
    TypeToken::new()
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

#[inline(always)]
pub fn first<A, B>(_: TypeToken<(A, B)>) -> TypeToken<A> {
    TypeToken::new()
}

#[inline(always)]
pub fn second<A, B>(_: TypeToken<(A, B)>) -> TypeToken<B> {
    TypeToken::new()
}

/// Tells the forward sweep, through the token, what a call's pullback is lent.
#[inline(always)]
pub fn with_type_token<L: Places>(_: TypeToken<L::Owned>, lenders: L) -> L {
    lenders
}
