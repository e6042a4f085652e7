//! A loop takes the shadows of its items by position, and leaves that of their source as it is. That is
//! wrong if the source is behind a `&mut`, and plain code changes it to give an item.

use crate::protocol::{
    DerivedShadow, Differentiable, Probe, Shadow, ShadowOf, Single, fingerprint,
};

const CHANGES: &str = "#[differentiate] cannot follow what plain code changes in a differentiated value \
    to iterate over it: loop over a field, or call an annotated method";

/// The probe of a `&mut` to an iterator.
pub trait IsLentIterator<I: Differentiable + ?Sized> {
    #[inline]
    #[track_caller]
    fn confirm_source<'a>(&self, _: &&'a mut I, _: impl FnOnce(&'a mut I) -> bool) {
        assert!(
            ShadowOf::<I, Single>::INERT,
            "#[differentiate] cannot follow this use of an iterator that is lent: `collect` its items, or take it as a `&mut impl Iterator` and use it under that name"
        );
    }
}

/// The probe of a `&mut` to a derived type.
pub trait IsOwnSource<T: Differentiable + ?Sized> {
    /// `rehearse` takes all the items of a copy, whose floats must come out as they were.
    #[inline]
    #[track_caller]
    fn confirm_source(&self, source: &&mut T, rehearse: impl FnOnce(&mut T) -> bool) {
        let only_lends = || {
            let copy = T::copy_by_parts(source);
            copy.is_some_and(|mut copy| {
                rehearse(&mut copy) && fingerprint(&*copy) == fingerprint(&**source)
            })
        };
        assert!(ShadowOf::<T, Single>::INERT || only_lends(), "{CHANGES}");
    }
}

/// Takes every item, unless there are so many that they seem endless.
#[inline]
pub fn comes_to_an_end(items: impl IntoIterator) -> bool {
    let mut items = items.into_iter();
    items.by_ref().take(1 << 28).for_each(drop);
    items.next().is_none()
}

/// The probe of a `&mut` to a derived iterator.
pub trait IsOwnIterator<T: Differentiable + ?Sized> {
    #[inline]
    #[track_caller]
    fn confirm_source<'a>(&self, _: &&'a mut T, _: impl FnOnce(&'a mut T) -> bool) {
        assert!(ShadowOf::<T, Single>::INERT, "{CHANGES}");
    }
}

pub trait IsOtherSource {
    #[inline]
    fn confirm_source<T>(&self, _: &T, _: impl FnOnce(T) -> bool) {}
}

// A call on `&&&Probe` tries these in the order in which they are written.
impl<T: Differentiable<Shadow<Single>: DerivedShadow> + Iterator + ?Sized> IsOwnIterator<T>
    for &&Probe<&mut T>
{
}
impl<I: Iterator + Differentiable + ?Sized> IsLentIterator<I> for &&&Probe<&mut I> {}
impl<T: Differentiable<Shadow<Single>: DerivedShadow> + ?Sized> IsOwnSource<T> for &Probe<&mut T> {}
impl<T: ?Sized> IsOtherSource for Probe<T> {}
