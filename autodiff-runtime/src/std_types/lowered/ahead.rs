//! The items of a `scan` or a `map_while`, computed before their use.

use alloc::vec::{IntoIter, Vec};
use core::panic::Location;

/// Such an iterator may go on after a `None`, and what it would yield then is not known.
#[derive(Clone)]
pub struct Ahead<T> {
    items: IntoIter<T>,
    /// Where it was written, if its closure ended it before its source did.
    cut_short_at: Option<&'static Location<'static>>,
    has_ended: bool,
}

impl<T> Ahead<T> {
    #[inline]
    #[track_caller]
    pub fn new(items: Vec<T>, is_cut_short: bool) -> Self {
        Self {
            items: items.into_iter(),
            cut_short_at: is_cut_short.then_some(Location::caller()),
            has_ended: false,
        }
    }

    pub(crate) fn as_slice(&self) -> &[T] {
        self.items.as_slice()
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [T] {
        self.items.as_mut_slice()
    }
}

impl<T> From<Vec<T>> for Ahead<T> {
    #[inline]
    fn from(items: Vec<T>) -> Self {
        Self::new(items, false)
    }
}

impl<T> Iterator for Ahead<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let item = self.items.next();
        if item.is_none()
            && core::mem::replace(&mut self.has_ended, true)
            && let Some(location) = self.cut_short_at
        {
            panic!(
                "#[differentiate] ran the iterator at {location} to its first `None`, and cannot resume it: add `.fuse()`, or use a `for` loop"
            );
        }
        item
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}
