//! Loops over slices that the optimiser turns into SIMD code.
//!
//! Each block of iterations works on copies of its elements, so no store can change a later load,
//! and a sum has one term per lane, so no addition waits for the one before.

use core::ops::AddAssign;

use crate::memory::Buffer;
use crate::protocol::{Seq, Shadow};

const WIDTH: usize = 4;

/// What a loop steps through: a slice, a [`Sum`], or a list `(first, rest)` of those.
pub trait Column {
    type Block: Block;

    /// Shortens the slices to `count`, after which no index needs a check.
    fn cut(self, count: usize) -> Self;
    fn load(&self, block: usize) -> Self::Block;
    fn store(&mut self, block: usize, values: Self::Block);
    fn single(&mut self, index: usize) -> Item<'_, Self>;
}

pub trait Block: 'static {
    type Item<'a>;

    fn lane(&mut self, lane: usize) -> Self::Item<'_>;
}

type Item<'a, C> = <<C as Column>::Block as Block>::Item<'a>;

#[inline(always)]
pub fn in_lanes<C: Column>(count: usize, columns: C, mut step: impl FnMut(Item<'_, C>)) {
    let mut columns = columns.cut(count);
    for block in 0..count / WIDTH {
        let mut values = columns.load(block);
        for lane in 0..WIDTH {
            step(values.lane(lane));
        }
        columns.store(block, values);
    }
    for index in count / WIDTH * WIDTH..count {
        step(columns.single(index));
    }
}

pub struct Read<T>([T; WIDTH]);

impl<T: 'static> Block for Read<T> {
    type Item<'a> = &'a T;

    #[inline(always)]
    fn lane(&mut self, lane: usize) -> &T {
        &self.0[lane]
    }
}

impl<T: 'static> Block for [T; WIDTH] {
    type Item<'a> = &'a mut T;

    #[inline(always)]
    fn lane(&mut self, lane: usize) -> &mut T {
        &mut self[lane]
    }
}

impl Block for () {
    type Item<'a> = ();

    #[inline(always)]
    fn lane(&mut self, _: usize) {}
}

impl<A: Block, B: Block> Block for (A, B) {
    type Item<'a> = (A::Item<'a>, B::Item<'a>);

    #[inline(always)]
    fn lane(&mut self, lane: usize) -> Self::Item<'_> {
        (self.0.lane(lane), self.1.lane(lane))
    }
}

impl<T: Copy + 'static> Column for &[T] {
    type Block = Read<T>;

    #[inline(always)]
    fn cut(self, count: usize) -> Self {
        &self[..count]
    }

    #[inline(always)]
    fn load(&self, block: usize) -> Read<T> {
        // A slice of empty records has nothing to load, and chunks of it cost a check.
        Read(if size_of::<T>() == 0 {
            [self[0]; WIDTH]
        } else {
            self.as_chunks().0[block]
        })
    }

    #[inline(always)]
    fn store(&mut self, _: usize, _: Read<T>) {}

    #[inline(always)]
    fn single(&mut self, index: usize) -> &T {
        &self[index]
    }
}

impl<T: Copy + 'static> Column for &mut [T] {
    type Block = [T; WIDTH];

    #[inline(always)]
    fn cut(self, count: usize) -> Self {
        &mut self[..count]
    }

    #[inline(always)]
    fn load(&self, block: usize) -> [T; WIDTH] {
        self.as_chunks().0[block]
    }

    #[inline(always)]
    fn store(&mut self, block: usize, values: [T; WIDTH]) {
        self.as_chunks_mut().0[block] = values;
    }

    #[inline(always)]
    fn single(&mut self, index: usize) -> &mut T {
        &mut self[index]
    }
}

pub struct Sum<N>([N; WIDTH]);

impl<N: Shadow + Copy + AddAssign> Sum<N> {
    #[inline(always)]
    pub fn like(_: N) -> Self {
        Self([N::zero(); WIDTH])
    }

    #[inline(always)]
    pub fn total(self) -> N {
        let [mut a, mut b, c, d] = self.0;
        a += c;
        b += d;
        a += b;
        a
    }
}

impl<N: Copy + 'static> Column for &mut Sum<N> {
    type Block = [N; WIDTH];

    #[inline(always)]
    fn cut(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    fn load(&self, _: usize) -> [N; WIDTH] {
        self.0
    }

    #[inline(always)]
    fn store(&mut self, _: usize, values: [N; WIDTH]) {
        self.0 = values;
    }

    #[inline(always)]
    fn single(&mut self, _: usize) -> &mut N {
        &mut self.0[0]
    }
}

impl Column for () {
    type Block = ();

    #[inline(always)]
    fn cut(self, _: usize) {}

    #[inline(always)]
    fn load(&self, _: usize) {}

    #[inline(always)]
    fn store(&mut self, _: usize, (): ()) {}

    #[inline(always)]
    fn single(&mut self, _: usize) {}
}

impl<A: Column, B: Column> Column for (A, B) {
    type Block = (A::Block, B::Block);

    #[inline(always)]
    fn cut(self, count: usize) -> Self {
        (self.0.cut(count), self.1.cut(count))
    }

    #[inline(always)]
    fn load(&self, block: usize) -> Self::Block {
        (self.0.load(block), self.1.load(block))
    }

    #[inline(always)]
    fn store(&mut self, block: usize, values: Self::Block) {
        self.0.store(block, values.0);
        self.1.store(block, values.1);
    }

    #[inline(always)]
    fn single(&mut self, index: usize) -> Item<'_, Self> {
        (self.0.single(index), self.1.single(index))
    }
}

#[inline(always)]
pub fn add_each<N: Copy + AddAssign>(window: &mut [N], terms: &[N]) {
    window
        .iter_mut()
        .zip(terms)
        .for_each(|(sum, term)| *sum += *term);
}

#[inline(always)]
pub fn copy_of<N: Clone>(window: &[N]) -> Buffer<N> {
    let mut copy = Buffer::new();
    copy.extend_from_slice(window);
    copy
}

/// Cuts tangents before a loop. One that will run off the end gets what there is, so that the
/// user's own index is the one to panic.
pub trait Window<N> {
    fn window(&mut self, start: usize, count: usize) -> &mut [N];
}

impl<N> Window<N> for [N] {
    #[inline(always)]
    fn window(&mut self, start: usize, count: usize) -> &mut [N] {
        let rest = self.get_mut(start..).unwrap_or_default();
        let count = count.min(rest.len());
        &mut rest[..count]
    }
}

impl<N, const LEN: usize> Window<N> for [N; LEN] {
    #[inline(always)]
    fn window(&mut self, start: usize, count: usize) -> &mut [N] {
        self[..].window(start, count)
    }
}

impl<N: Shadow> Window<N> for Seq<N> {
    #[inline(always)]
    fn window(&mut self, start: usize, count: usize) -> &mut [N] {
        &mut self.grown(start + count)[start..]
    }
}

/// Runs `body` as compiled for the widest registers that the processor has. Nothing is fused or
/// reordered on the way, so the numbers are the same on every processor.
#[inline]
pub fn accelerated<R, F: FnOnce() -> R>(body: F) -> R {
    #[cfg(not(debug_assertions))]
    return crate::memory::instruction_sets::with_avx2(body);
    #[cfg(debug_assertions)]
    body()
}
