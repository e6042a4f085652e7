//! From a user's index expression to a locator in the shadow.

use crate::protocol::Kind;
use alloc::collections::VecDeque;
use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::ops::{
    Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};

/// A range of positions that is `Copy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// The locator into a container that has no shadow, such as a string.
#[derive(Clone, Copy, Debug)]
pub struct Unlocated;

/// Knows where in its shadow of kind `K` the element `self[index]` lies.
#[diagnostic::on_unimplemented(
    message = "indexing `{Self}` by `{I}` has no derivative",
    note = "add `#[differentiate]` to the `Index` impl, or `detach` the value"
)]
pub trait Locate<I, K: Kind> {
    type Locator: Clone + 'static;
    fn locate(&self, index: &I) -> Self::Locator;
}

/// Never checks bounds: that is left to the user's own expression, which reports the user's line.
#[inline]
pub fn locate<K: Kind, B: Locate<I, K> + ?Sized, I>(base: &B, index: &I) -> B::Locator {
    base.locate(index)
}

/// An index of std's sequences.
pub trait Position {
    type Locator: Clone + 'static;
    fn resolve(&self, len: usize) -> Self::Locator;
}

impl Position for usize {
    type Locator = usize;
    #[inline]
    fn resolve(&self, _: usize) -> usize {
        *self
    }
}

/// A range with its open ends filled in.
#[inline]
pub fn span_of(range: &impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    start..end
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl Position for $range {
            type Locator = Span;
            #[inline]
            fn resolve(&self, len: usize) -> Span {
                let Range { start, end } = span_of(self, len);
                Span { start, end }
            }
        }
    )*};
}
ranges!(
    Range<usize>,
    RangeFrom<usize>,
    RangeFull,
    RangeInclusive<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>,
    (Bound<usize>, Bound<usize>)
);

macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty),*) => {$(
        impl<T, I: Position, K: Kind, $($generics)*> Locate<I, K> for $sequence {
            type Locator = I::Locator;
            #[inline]
            fn locate(&self, index: &I) -> I::Locator { index.resolve(self.len()) }
        }
    )*};
}
sequences!([] [T], [] Vec<T>, [] VecDeque<T>, [const N: usize] [T; N]);

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<B: Locate<I, K> + ?Sized, I, K: Kind> Locate<I, K> for $pointer {
            type Locator = B::Locator;
            #[inline]
            fn locate(&self, index: &I) -> B::Locator { B::locate(self, index) }
        }
    )*};
}
pointers!(&B, &mut B, Box<B>, Rc<B>);
#[cfg(target_has_atomic = "ptr")]
pointers!(alloc::sync::Arc<B>);

macro_rules! without_shadow {
    ($($container:ty),*) => {$(
        impl<I, K: Kind> Locate<I, K> for $container {
            type Locator = Unlocated;
            #[inline]
            fn locate(&self, _: &I) -> Unlocated { Unlocated }
        }
    )*};
}
without_shadow!(str, String);
