//! Items that were computed before their use, where only run time tells whether that shows.

use alloc::vec::{IntoIter, Vec};
use core::panic::Location;

/// A `scan` or a `map_while` may go on after a `None`, and what it would yield then is not known.
#[derive(Clone)]
pub struct Ahead<T> {
    items: IntoIter<T>,
    /// Where it was written, if its closure ended it before its source did.
    cut_short_at: Option<&'static Location<'static>>,
    has_ended: bool,
    unfinished: Unfinished,
    /// If it may leave items out: whether closures have run for some past the last that will be taken.
    has_run_on: Option<bool>,
}

/// Where an iterator was written that has made its writes, until it is asked for all that made them.
#[derive(Clone)]
struct Unfinished(Option<&'static Location<'static>>);

impl Drop for Unfinished {
    #[inline]
    fn drop(&mut self) {
        #[cfg(feature = "std")]
        if self.0.is_some() && std::thread::panicking() {
            return;
        }
        if let Some(location) = self.0 {
            panic!(
                "#[differentiate] ran the iterator at {location} to its end, but it writes through its items and is left unfinished: `collect` the items that you need first, or use a `for` loop"
            );
        }
    }
}

impl<T> Ahead<T> {
    #[inline]
    #[track_caller]
    pub fn new(items: Vec<T>, is_cut_short: bool) -> Self {
        Self {
            items: items.into_iter(),
            cut_short_at: is_cut_short.then_some(Location::caller()),
            has_ended: false,
            unfinished: Unfinished(None),
            has_run_on: None,
        }
    }

    /// For items whose closures wrote through a `&mut` in them.
    #[inline]
    #[track_caller]
    pub fn to_be_finished(self, has_run_on: Option<bool>) -> Self {
        // A loop that is told of no items asks for none.
        let location = (self.items.len() > 0).then_some(Location::caller());
        Self {
            unfinished: Unfinished(location),
            has_run_on,
            ..self
        }
    }

    #[inline]
    fn note_taken(&mut self, item: Option<T>) -> Option<T> {
        if item.is_none() || self.items.len() == 0 && self.has_run_on != Some(true) {
            self.unfinished.0 = None;
        }
        item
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
        self.note_taken(item)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<T> DoubleEndedIterator for Ahead<T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        let item = self.items.next_back();
        self.has_run_on = self.has_run_on.and(Some(true));
        self.note_taken(item)
    }
}

impl<T> ExactSizeIterator for Ahead<T> {}
