//! A box in recycled memory.

use super::pool;
use core::alloc::Layout;
use core::ptr::NonNull;

/// Owns a `U`, usually a trait object. A zero-sized one takes no block.
pub(crate) struct Pooled<U: ?Sized>(NonNull<U>);

impl<U: ?Sized> Pooled<U> {
    /// `unsize` must be the coercion `|value| value`, which generic code cannot write on stable Rust.
    #[inline]
    pub(crate) fn new<T>(value: T, unsize: fn(NonNull<T>) -> NonNull<U>) -> Self {
        let block = if size_of::<T>() == 0 {
            NonNull::dangling()
        } else {
            pool::allocate(Layout::new::<T>()).cast()
        };
        // SAFETY: the block is fresh and fits a `T`.
        unsafe { block.write(value) };
        Self(unsize(block))
    }

    #[inline]
    pub(crate) fn get(&self) -> &U {
        // SAFETY: the value lives until `drop`.
        unsafe { self.0.as_ref() }
    }
}

impl<U: ?Sized> Drop for Pooled<U> {
    #[inline]
    fn drop(&mut self) {
        let layout = Layout::for_value(self.get());
        // SAFETY: the value is dropped once, and then its block, requested with this layout, is unused.
        unsafe {
            self.0.drop_in_place();
            if layout.size() != 0 {
                pool::release(self.0.cast(), layout);
            }
        }
    }
}
