//! The shadow of a sequence.

use super::{NoGradient, Shadow, Storage, Tracked};
use crate::memory::Buffer;
use crate::protocol::Pair;
use core::mem;

/// Shadows by position. Whatever lies past the stored items is zero, and is stored when first touched.
#[derive(Clone, Debug)]
pub struct Seq<S>(Buffer<S>);

impl<S> Default for Seq<S> {
    #[inline]
    fn default() -> Self {
        Self(Buffer::new())
    }
}

impl<S> From<Buffer<S>> for Seq<S> {
    #[inline]
    fn from(items: Buffer<S>) -> Self {
        Self(items)
    }
}

impl<S: Shadow> Seq<S> {
    /// The items stored so far.
    #[inline]
    pub fn stored(&mut self) -> &mut [S] {
        &mut self.0
    }

    /// Exactly the first `len` items.
    #[inline]
    pub fn grown(&mut self, len: usize) -> &mut [S] {
        if self.0.len() < len {
            self.grow(len);
        }
        &mut self.0[..len]
    }

    #[inline]
    pub fn item(&mut self, index: usize) -> &mut S {
        if self.0.len() <= index {
            // A loop that fills a vector in order comes here in every turn.
            if self.0.len() == index && self.0.room() > 0 {
                self.0.push_reserved(S::zero());
            } else {
                self.grow(index + 1);
            }
        }
        &mut self.0[index]
    }

    #[inline(always)]
    fn grow(&mut self, len: usize) {
        crate::memory::rarely(|| self.0.extend_with(len - self.0.len(), |_| S::zero()));
    }

    #[inline]
    pub fn insert(&mut self, index: usize, item: S) {
        if index == 0 && !self.0.is_empty() {
            return self.0.push_front(item);
        }
        self.grown(index);
        self.0.push(item);
        if index + 1 < self.0.len() {
            self.0[index..].rotate_right(1);
        }
    }

    #[inline]
    pub fn remove(&mut self, index: usize) -> S {
        if index >= self.0.len() {
            return S::zero();
        }
        if index == 0 {
            return self.0.pop_front().unwrap_or_else(S::zero);
        }
        if index + 1 < self.0.len() {
            self.0[index..].rotate_left(1);
        }
        self.0.pop().unwrap_or_else(S::zero)
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    #[inline]
    pub fn from_fn(len: usize, item: impl FnMut(usize) -> S) -> Self {
        let mut items = Buffer::new();
        items.extend_with(len, item);
        Self(items)
    }
}

/// The shadow's side of `slice = &slice[start..start + len]`, at a cost that does not depend on `len`.
pub trait Narrow {
    #[inline]
    fn narrow(&mut self, _start: usize, _len: usize) {}
    /// The transpose.
    #[inline]
    fn widen(&mut self, _start: usize, _len: usize) {}
}

impl Narrow for NoGradient {}

impl<S: Shadow> Narrow for Seq<S> {
    #[inline]
    fn narrow(&mut self, start: usize, len: usize) {
        (0..start).for_each(|_| drop(self.0.pop_front()));
        self.truncate(len);
    }

    #[inline]
    fn widen(&mut self, start: usize, len: usize) {
        self.truncate(len);
        (0..start).for_each(|_| self.insert(0, S::zero()));
    }
}

impl<S> FromIterator<S> for Seq<S> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut buffer = Buffer::new();
        for item in items {
            buffer.push(item);
        }
        Self(buffer)
    }
}

impl<S> Tracked for Seq<S> {}
impl<S> Tracked for [S] {}

impl<S: Shadow> Shadow for Seq<S> {
    const INERT: bool = S::INERT;

    #[inline]
    fn zero() -> Self {
        Self::default()
    }

    #[inline]
    fn accumulate(&mut self, mut other: Self) {
        // Keeping the longer one makes adding into zero a move.
        if self.0.len() < other.0.len() {
            mem::swap(self, &mut other);
        }
        self.stored().add_owned(other);
    }

    #[cfg(feature = "inspect")]
    fn list_numbers(&mut self, collector: &mut impl crate::protocol::Collector) {
        collector.items(self.stored());
    }

    #[inline]
    fn scale(&mut self, by: Pair<f64>) {
        self.0.iter_mut().for_each(|item| item.scale(by));
    }
}

/// One zero for each item, in recycled memory.
#[inline(always)]
pub fn zeros_like<N: Shadow>(items: &[N]) -> Buffer<N> {
    let mut zeros = Buffer::new();
    zeros.extend_with(items.len(), |_| N::zero());
    zeros
}
