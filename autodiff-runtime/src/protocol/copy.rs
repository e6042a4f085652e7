//! Copying a borrowed argument, so that a check can move it. `(&&Original(value)).copy_for_check()`
//! clones if it can, and otherwise goes field by field; method resolution chooses, as for a `Probe`.

use crate::protocol::Differentiable;
use alloc::borrow::ToOwned;
use alloc::boxed::Box;

pub struct Original<'a, T: ?Sized>(pub &'a T);

pub trait CopyByClone<T: ?Sized> {
    fn copy_for_check(self) -> Option<Box<T>>;
}

impl<T: ToOwned<Owned: Into<Box<T>>> + ?Sized> CopyByClone<T> for &&Original<'_, T> {
    fn copy_for_check(self) -> Option<Box<T>> {
        Some(self.0.to_owned().into())
    }
}

pub trait CopyByFields<T: ?Sized> {
    fn copy_for_check(self) -> Option<Box<T>>;
}

impl<T: Differentiable + ?Sized> CopyByFields<T> for &Original<'_, T> {
    fn copy_for_check(self) -> Option<Box<T>> {
        self.0.copy_by_parts()
    }
}

pub trait CannotCopy<T: ?Sized>: Sized {
    fn copy_for_check(self) -> Option<Box<T>> {
        None
    }
}

impl<T: ?Sized> CannotCopy<T> for Original<'_, T> {}

impl<T: ?Sized> Clone for Original<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Original<'_, T> {}
