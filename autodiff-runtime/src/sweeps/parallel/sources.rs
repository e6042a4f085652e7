//! Where a parallel chain begins.

use rayon::collections::vec_deque;
use rayon::iter::Enumerate;
use rayon::prelude::*;
use rayon::{array, slice, vec};

/// An iterator that walks a sequence from its start, so that a position finds an item's shadow.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow a differentiated value through `{Self}`",
    note = "begin the chain at a slice, an array or a `Vec` that it only reads, or at a range"
)]
pub trait InOrder: IndexedParallelIterator {}

impl<T: Sync> InOrder for slice::Iter<'_, T> {}
impl<T: Sync> InOrder for slice::Chunks<'_, T> {}
impl<T: Sync> InOrder for slice::ChunksExact<'_, T> {}
impl<T: Sync> InOrder for slice::Windows<'_, T> {}
impl<T: Send> InOrder for vec::IntoIter<T> {}
impl<T: Send, const N: usize> InOrder for array::IntoIter<T, N> {}
impl<T: Sync> InOrder for vec_deque::Iter<'_, T> {}
impl<T: Send> InOrder for vec_deque::IntoIter<T> {}

#[inline]
pub fn positioned<I: InOrder>(items: I) -> Enumerate<I> {
    items.enumerate()
}

/// An iterator that can be split at chosen positions.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot divide `{Self}` among threads, since rayon does not know its length",
    note = "collect these constants into a `Vec` first"
)]
pub trait Counted: IndexedParallelIterator {}

#[diagnostic::do_not_recommend]
impl<I: IndexedParallelIterator> Counted for I {}

#[inline]
pub fn counted<I: Counted>(items: I) -> I {
    items
}

/// Any range. Rayon's own iterators over `a..=b` and over 64-bit integers have no length.
#[inline]
pub fn range<R>(range: R) -> impl IndexedParallelIterator<Item = R::Item>
where
    R: DoubleEndedIterator<Item: Send> + Clone + Send + Sync,
{
    let positions = (0..range.size_hint().0).into_par_iter();
    positions.map(move |position| range.clone().nth(position).expect("it is within the range"))
}
