//! A loop takes the shadows of its items by position, and leaves that of their source as it is. That is
//! wrong if the source is behind a `&mut`, and plain code changes it to give an item.

use crate::protocol::{DerivedShadow, Differentiable, Probe, Shadow, ShadowOf, Single};
use core::any::type_name;

const CHANGES: &str = "#[differentiate] cannot follow what plain code changes in a differentiated value \
    to iterate over it: loop over a field, or call an annotated method";

/// The probe of a `&mut` to an iterator.
pub trait IsLentIterator<I: Differentiable + ?Sized> {
    #[inline]
    #[track_caller]
    fn confirm_source(&self, _: &str) {
        assert!(
            ShadowOf::<I, Single>::INERT,
            "#[differentiate] cannot follow this use of an iterator that is lent: `collect` its items, or take it as a `&mut impl Iterator` and use it under that name"
        );
    }
}

/// The probe of a `&mut` to a derived type.
pub trait IsOwnSource<T: Differentiable + ?Sized> {
    /// `read` is a module of a crate whose methods were seen to only lend their items, or else empty.
    #[inline]
    #[track_caller]
    fn confirm_source(&self, read: &str) {
        let name = type_name::<T>().trim_start_matches("alloc::boxed::Box<");
        let only_lends = || name.split(':').next() == read.split(':').next();
        assert!(ShadowOf::<T, Single>::INERT || only_lends(), "{CHANGES}");
    }
}

/// The probe of a `&mut` to a derived iterator.
pub trait IsOwnIterator<T: Differentiable + ?Sized> {
    #[inline]
    #[track_caller]
    fn confirm_source(&self, _: &str) {
        assert!(ShadowOf::<T, Single>::INERT, "{CHANGES}");
    }
}

pub trait IsOtherSource {
    #[inline]
    fn confirm_source(&self, _: &str) {}
}

// A call on `&&&Probe` tries these in the order in which they are written.
impl<T: Differentiable<Shadow<Single>: DerivedShadow> + Iterator + ?Sized> IsOwnIterator<T>
    for &&Probe<&mut T>
{
}
impl<I: Iterator + Differentiable + ?Sized> IsLentIterator<I> for &&&Probe<&mut I> {}
impl<T: Differentiable<Shadow<Single>: DerivedShadow> + ?Sized> IsOwnSource<T> for &Probe<&mut T> {}
impl<T: ?Sized> IsOtherSource for Probe<T> {}
