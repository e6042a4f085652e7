//! The growable array behind tapes and sequence shadows.

use super::pool;
use core::alloc::Layout;
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};
use core::{fmt, marker::PhantomData, slice};

/// Like `Vec`, with memory that is recycled between calls.
pub struct Buffer<T> {
    /// Has room for `capacity` items, of which the first `len` are initialised.
    start: NonNull<T>,
    len: usize,
    capacity: usize,
    /// How many more items the block has room for before `start`.
    front: usize,
    owns: PhantomData<T>,
}

// SAFETY: a buffer owns its items, and any thread may release its block.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: a shared buffer gives only shared access to its items.
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T> Buffer<T> {
    /// Allocates nothing.
    #[inline]
    pub const fn new() -> Self {
        let capacity = if size_of::<T>() == 0 { usize::MAX } else { 0 };
        Self {
            start: NonNull::dangling(),
            len: 0,
            capacity,
            front: 0,
            owns: PhantomData,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.capacity - self.len
    }

    /// Removes the last `count` items.
    #[inline(always)]
    pub fn pop_many(&mut self, count: usize) -> &[T]
    where
        T: Copy,
    {
        self.len = self
            .len
            .checked_sub(count)
            .expect("there are that many items");
        // SAFETY: these items are initialised, need no drop, and stay as they are while the buffer is borrowed.
        unsafe { slice::from_raw_parts(self.start.add(self.len).as_ptr(), count) }
    }

    #[inline]
    pub fn reserve(&mut self, additional: usize) {
        if additional > self.capacity - self.len {
            // Where items leave at the front, growing by less would copy the rest again and again.
            let least = if self.front > 0 { self.len } else { 0 };
            self.reallocate(0, additional.max(least));
        }
    }

    /// Moves to a block with room for `front` items before the present ones, and at least `back` after.
    #[inline]
    fn reallocate(&mut self, front: usize, back: usize) {
        let (start, len, capacity, old_front) = (self.start, self.len, self.capacity, self.front);
        // The parts go by value, so that the buffer's address does not escape and its fields can stay in registers.
        (self.start, self.capacity) = super::rarely(move || {
            let size = len
                .checked_add(back)
                .and_then(|size| size.checked_add(front));
            let request = Self::layout(size.expect("capacity overflow"));
            let capacity_of_block = pool::block_for(request).size() / size_of::<T>();
            // SAFETY: the new block is distinct and has room for `len` items after `front`, which move
            // there. The old parts are the buffer's own, and are replaced at once.
            unsafe {
                let moved = pool::allocate(request).cast::<T>().add(front);
                moved.copy_from_nonoverlapping(start, len);
                Self::release(start, capacity, old_front);
                (moved, capacity_of_block - front)
            }
        });
        self.front = front;
    }

    #[inline]
    fn layout(capacity: usize) -> Layout {
        Layout::array::<T>(capacity).expect("capacity overflow")
    }

    /// # Safety
    /// The parts are those of a buffer that does not use them again.
    #[inline]
    unsafe fn release(start: NonNull<T>, capacity: usize, front: usize) {
        if size_of::<T>() != 0 && front + capacity != 0 {
            // SAFETY: the block begins `front` items earlier. Its whole capacity lies between the
            // request and the block's size, so it rounds to the same block.
            unsafe { pool::release(start.sub(front).cast(), Self::layout(front + capacity)) }
        }
    }

    #[inline]
    pub fn push_front(&mut self, item: T) {
        if size_of::<T>() == 0 {
            self.push(item);
            return;
        }
        if self.front == 0 {
            self.reallocate(self.len + 1, self.len);
        }
        // SAFETY: the block has room before `start`, and the slot is initialised before it counts.
        unsafe {
            self.start = self.start.sub(1);
            self.start.write(item);
        }
        (self.front, self.capacity, self.len) = (self.front - 1, self.capacity + 1, self.len + 1);
    }

    #[inline]
    pub fn pop_front(&mut self) -> Option<T> {
        if size_of::<T>() == 0 || self.len == 0 {
            return self.pop();
        }
        let first = self.start;
        (self.front, self.capacity, self.len) = (self.front + 1, self.capacity - 1, self.len - 1);
        // SAFETY: the first item was initialised and no longer counts, and its end is within the block.
        unsafe {
            self.start = first.add(1);
            Some(first.read())
        }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> &mut T {
        if self.len == self.capacity {
            self.reserve(1);
        }
        self.push_reserved(item)
    }

    /// A `push` that never grows. A call that returns would make a loop keep its floats in memory.
    #[inline]
    pub fn push_reserved(&mut self, item: T) -> &mut T {
        assert!(
            size_of::<T>() == 0 || self.len < self.capacity,
            "room was reserved"
        );
        // SAFETY: there is room at `len`, and the slot is initialised before it is borrowed.
        unsafe {
            let mut slot = self.start.add(self.len);
            slot.write(item);
            self.len += 1;
            slot.as_mut()
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the item was initialised, and no longer counts as such.
        Some(unsafe { self.start.add(self.len).read() })
    }

    /// Appends `item(0)` to `item(count - 1)`. If `item` panics, the new items are leaked.
    #[inline]
    pub fn extend_with(&mut self, count: usize, mut item: impl FnMut(usize) -> T) {
        self.reserve(count);
        self.try_fill(
            count,
            #[inline(always)]
            |index| Some(item(index)),
        );
    }

    /// `extend_with` that never grows, and appends nothing if an item is `None`.
    #[inline(always)]
    pub(crate) fn try_fill(
        &mut self,
        count: usize,
        mut item: impl FnMut(usize) -> Option<T>,
    ) -> Option<()> {
        assert!(count <= self.room(), "room was reserved");
        let (start, len, mut index) = (self.start, self.len, 0);
        while index < count {
            // SAFETY: there is room for `count` more items.
            unsafe { start.add(len + index).write(item(index)?) }
            index += 1;
        }
        self.len += count;
        Some(())
    }

    #[inline]
    pub fn extend_from_slice(&mut self, items: &[T])
    where
        T: Clone,
    {
        self.extend_with(items.len(), |index| items[index].clone());
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        if let Some(excess) = self.len.checked_sub(len) {
            self.len = len;
            // SAFETY: these items were initialised, and no longer count as such even if a drop panics.
            unsafe {
                ptr::slice_from_raw_parts_mut(self.start.add(len).as_ptr(), excess).drop_in_place()
            }
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0);
    }
}

impl<T> Drop for Buffer<T> {
    #[inline]
    fn drop(&mut self) {
        self.clear();
        // SAFETY: the buffer ends here.
        unsafe { Self::release(self.start, self.capacity, self.front) }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` items are initialised.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` items are initialised, and the buffer is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T> Default for Buffer<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for Buffer<T> {
    #[inline]
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.extend_from_slice(self);
        copy
    }
}

impl<T: fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
