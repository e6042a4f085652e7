//! Where the result of `as_ref` lies in the shadow of its receiver.

use super::{Locate, Project, Tracked};
use crate::protocol::{Kind, Probe, Single};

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
pub trait Lends: Locate<AsLent, Single> {}

impl<T: Lends + ?Sized> Lends for &T {}
impl<T: Lends + ?Sized> Lends for &mut T {}

pub trait LendsPart {
    #[inline]
    fn lender<'a, T: ?Sized>(&self, receiver: &'a T) -> &'a T {
        receiver
    }
}

pub trait LendsWhole {
    #[inline]
    fn lender<T: ?Sized>(&self, _: &T) -> Whole {
        Whole
    }
}

impl<T: Lends + ?Sized> LendsPart for Probe<T> {}
impl<T: ?Sized> LendsWhole for &Probe<T> {}
