//! Where the result of `as_ref` lies in the shadow of its receiver.

use super::{Locate, Project, Tracked};
use crate::protocol::{Kind, Probe, Single};
use core::any::type_name;

/// The index by which an annotated impl of `AsRef` is asked for its lens.
#[derive(Clone, Copy)]
pub struct AsLent;

/// The locator of all of a shadow, which is what std's impls lend.
#[derive(Clone, Copy)]
pub struct Whole;

impl<K: Kind> Locate<AsLent, K> for Whole {
    type Locator = Self;

    #[inline]
    fn locate(&self, _: &AsLent) -> Self {
        Self
    }
}

impl<S: Tracked + ?Sized> Project<&Whole> for S {
    type Out = S;

    #[inline]
    fn project(&mut self, _: &Whole) -> &mut S {
        self
    }
}

/// A type with such an impl, or a reference to one. A `Box` has an `as_ref` of its own.
pub trait Lends: Locate<AsLent, Single> {
    /// What that impl lends. The type may have plain impls that lend other things.
    type Target: ?Sized;
}

impl<T: Lends + ?Sized> Lends for &T {
    type Target = T::Target;
}

impl<T: Lends + ?Sized> Lends for &mut T {
    type Target = T::Target;
}

pub trait LendsPart<T: Lends + ?Sized> {
    #[inline]
    fn lender<'a>(&self, receiver: &'a T) -> &'a T {
        receiver
    }

    /// Gives back `lent`, which the plain call gave, if that is what the impl lends.
    #[inline]
    #[track_caller]
    fn confirm_lent<'a, U: ?Sized>(&self, receiver: &T, lent: &'a U) -> &'a U
    where
        T: AsRef<U>,
    {
        // A bound would make rustc choose that impl, where the plain function may choose another.
        assert!(
            type_name::<U>() == type_name::<T::Target>(),
            "#[differentiate] follows only the annotated impl of `AsRef`, and this call runs another: name the field instead"
        );
        assert!(
            core::ptr::eq(receiver.as_ref(), lent),
            "#[differentiate] takes `as_ref` for that of `AsRef`, but another method of that name hides it: rename that"
        );
        lent
    }
}

pub trait LendsWhole {
    #[inline]
    fn lender<T: ?Sized>(&self, _: &T) -> Whole {
        Whole
    }

    #[inline]
    fn confirm_lent<T: ?Sized, U>(&self, _: &T, lent: U) -> U {
        lent
    }
}

impl<T: Lends + ?Sized> LendsPart<T> for Probe<T> {}
impl<T: ?Sized> LendsWhole for &Probe<T> {}
