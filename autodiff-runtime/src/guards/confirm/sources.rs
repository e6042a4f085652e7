//! A loop takes the shadows of its items by position, and leaves that of their source as it is. That is
//! wrong if the source is behind a `&mut`, and plain code changes it to give an item.

use crate::protocol::{DerivedShadow, Differentiable, Probe, Shadow, ShadowOf, Single};

pub trait IsLentIterator<I: Differentiable + ?Sized> {
    #[inline]
    #[track_caller]
    fn confirm_source(&self) {
        assert!(
            ShadowOf::<I, Single>::INERT,
            "#[differentiate] cannot follow this use of an iterator that is lent: `collect` its items, or take it as a `&mut impl Iterator` and use it under that name"
        );
    }
}

pub trait IsOwnSource {
    #[track_caller]
    fn confirm_source(&self) {
        panic!(
            "#[differentiate] cannot follow what plain code changes in a differentiated value to iterate over it: loop over a field, or call an annotated method"
        );
    }
}

pub trait IsOtherSource {
    #[inline]
    fn confirm_source(&self) {}
}

// A call on `&&Probe` tries these in the order in which they are written.
impl<T: Differentiable<Shadow<Single>: DerivedShadow> + ?Sized> IsOwnSource for &Probe<&mut T> {}
impl<I: Iterator + Differentiable + ?Sized> IsLentIterator<I> for &&Probe<&mut I> {}
impl<T: ?Sized> IsOtherSource for Probe<T> {}
