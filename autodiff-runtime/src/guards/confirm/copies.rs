//! `into`, `as_ref` and their like hand on their receiver's derivative, which is right only if they are std's.
//!
//! Any other impl has a derived type on one side. If the other side has another shadow, the derivative
//! does not fit it. So what is left to check is a receiver with a derived shadow.

use super::clones::confirm;
use crate::protocol::{DerivedShadow, InertShadow, Leaves, Lends, Probe, TypeToken};
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::{boxed::Box, collections::VecDeque, rc::Rc, vec::Vec};
use core::marker::PhantomData;

/// A receiver of type `T`, whose method has to be checked.
pub struct Suspect<T: ?Sized>(PhantomData<T>);

/// Any other receiver.
pub struct Exempt;

/// Each line gives a method on the token of a receiver's shadow, and its results with and without a bound on that.
macro_rules! sorts {
    ($($method:ident: $Bound:ident => $With:ident $with:ty = $made:expr, $Without:ident $without:ty = $other:expr;)*) => {$(
        pub trait $With {
            #[inline(always)]
            fn $method<T: ?Sized>(&self, _: &T) -> $with { $made }
        }
        pub trait $Without {
            #[inline(always)]
            fn $method<T: ?Sized>(&self, _: &T) -> $without { $other }
        }
        impl<S: $Bound> $With for TypeToken<S> {}
        impl<S> $Without for &TypeToken<S> {}
    )*};
}
sorts! {
    suspect_if_derived: DerivedShadow => IsDerived Suspect<T> = Suspect(PhantomData), IsNotDerived Exempt = Exempt;
    suspect_unless_inert: InertShadow => IsInert Exempt = Exempt, IsNotInert Suspect<T> = Suspect(PhantomData);
}

/// An annotated impl of `AsRef` has a check of its own.
pub trait HasLens {
    fn unless_it_has_a_lens<S>(&self, _: S) -> Exempt {
        Exempt
    }
}

pub trait HasNoLens {
    fn unless_it_has_a_lens<S>(&self, source: S) -> S {
        source
    }
}

impl<T: Lends + ?Sized> HasLens for Probe<T> {}
impl<T: ?Sized> HasNoLens for &Probe<T> {}

impl<T> Suspect<T> {
    /// A value to call a method on, in code that never runs.
    pub fn stand_in(self) -> T {
        unreachable!("only type-checked")
    }
}

impl<T: ?Sized> Suspect<T> {
    /// No type tells an inherent `to_owned` from std's, so this looks at what `method` does.
    #[track_caller]
    pub fn confirm_copy<C: Leaves + Clone, R: Leaves>(
        self,
        (original, copy): (&T, &C),
        method: impl FnOnce(C) -> R,
    ) where
        T: Leaves,
    {
        confirm(original, copy, method);
    }
}

impl Exempt {
    pub fn stand_in(self) -> Self {
        self
    }

    #[inline(always)]
    pub fn confirm_copy<T: ?Sized, C, R>(self, _: (&T, &C), _: impl FnOnce(C) -> R) {}
}

pub fn converts_as_std<R>(_: impl Converts<R>, _: &R) {}
pub fn tries_as_std<R>(_: impl Tries<R>, _: &R) {}
pub fn lends_as_std<R>(_: impl LendsTarget<R>, _: &R) {}
pub fn clones_as_std<R>(_: impl Clones<R>, _: &R) {}
pub fn is_of_std<R>(_: impl OfStd<R>, _: &R) {}

/// Each line gives the trait of the receivers that pass a check, and the message for the others.
macro_rules! checks {
    ($($Trait:ident, $message:literal;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "this has no derivative")]
        pub trait $Trait<Result> {}

        #[diagnostic::do_not_recommend]
        impl<R> $Trait<R> for Exempt {}
    )*};
}
checks! {
    Converts, "a differentiated value is converted by an impl of `From` that has no derivative: add #[differentiate] to it, or `detach` the value";
    Tries, "#[differentiate] follows `try_into` only between sequences: call `Type::try_from(value)`, with #[differentiate] on the impl";
    LendsTarget, "#[differentiate] follows this method only on a `Box`, an `Rc` or an `Arc`: name the field, or give a method of yours another name";
    Clones, "#[differentiate] takes a method of this name for the one in std, and this is another: rename it";
    OfStd, "#[differentiate] takes a method of this name for the one in std, and this is another: rename it";
}

macro_rules! impls {
    ($($Trait:ident: $([$($generics:tt)*] $from:ty => $to:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $Trait<$to> for $from {}
    )*)*};
}
impls! {
    Converts: [T] Suspect<T> => T, [T] Suspect<T> => Box<T>, [T] Suspect<T> => Rc<T>, [T] Suspect<Box<T>> => Rc<T>;
    Tries: [A: Sequence + ?Sized, B: Sequence<Element = A::Element>, E] Suspect<A> => Result<B, E>;
    LendsTarget: [P: Pointer + ?Sized] Suspect<P> => &P::Target,
        [S: LendsTarget<R>, R] (S, &WithBorrow) => R, [R] (Exempt, &WithoutBorrow) => R;
    Clones: [T: ?Sized, R: Clone] Suspect<T> => R;
}
#[cfg(target_has_atomic = "ptr")]
impls!(Converts: [T] Suspect<T> => Arc<T>, [T] Suspect<Box<T>> => Arc<T>, [T] Suspect<T> => Arc<Suspect<T>>;);

// With one impl for a pointer, rustc would infer its target, and so pass over a user's `From` for a trait object.
impls!(Converts: [T] Suspect<T> => Box<Suspect<T>>, [T] Suspect<T> => Rc<Suspect<T>>;);

/// One of std's, perhaps behind pointers.
pub trait Sequence {
    type Element;
}

/// One of std's that owns its target, perhaps behind references.
pub trait Pointer {
    type Target: ?Sized;
}

macro_rules! parts {
    ($($Trait:ident::$Part:ident for [$($generics:tt)*] $whole:ty = $part:ty;)*) => {$(
        impl<$($generics)*> $Trait for $whole { type $Part = $part; }
    )*};
}
parts! {
    Sequence::Element for [T] [T] = T;
    Sequence::Element for [T, const N: usize] [T; N] = T;
    Sequence::Element for [T] Vec<T> = T;
    Sequence::Element for [T] VecDeque<T> = T;
    Sequence::Element for [S: Sequence + ?Sized] &S = S::Element;
    Sequence::Element for [S: Sequence + ?Sized] &mut S = S::Element;
    Sequence::Element for [S: Sequence + ?Sized] Box<S> = S::Element;
    Sequence::Element for [S: Sequence + ?Sized] Rc<S> = S::Element;
    Pointer::Target for [T: ?Sized] Box<T> = T;
    Pointer::Target for [T: ?Sized] Rc<T> = T;
    Pointer::Target for [P: Pointer + ?Sized] &P = P::Target;
    Pointer::Target for [P: Pointer + ?Sized] &mut P = P::Target;
}
#[cfg(target_has_atomic = "ptr")]
parts! {
    Sequence::Element for [S: Sequence + ?Sized] Arc<S> = S::Element;
    Pointer::Target for [T: ?Sized] Arc<T> = T;
}

/// Its `borrow` tells whether `Borrow` is in scope. If not, that of a pointer is a method of the target.
pub struct WithBorrow;
pub struct WithoutBorrow;

impl core::ops::Deref for WithBorrow {
    type Target = WithoutBorrow;

    fn deref(&self) -> &WithoutBorrow {
        &WithoutBorrow
    }
}

impl WithoutBorrow {
    #[allow(clippy::should_implement_trait, reason = "it is a decoy")]
    pub fn borrow(&self) -> &Self {
        self
    }
}
