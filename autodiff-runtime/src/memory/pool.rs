//! An allocator that keeps freed blocks for the thread's next call, which then touches no fresh pages.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::ptr::NonNull;

const MIN_SIZE: usize = 64;
/// A cache line, so that no SIMD load straddles two.
const ALIGN: usize = 64;

/// The layout of the block that serves a request: a power of two, so that blocks can be reused.
#[inline]
pub(super) fn block_for(request: Layout) -> Layout {
    let size = request.size().max(MIN_SIZE).next_power_of_two();
    Layout::from_size_align(size, request.align().max(ALIGN)).expect("capacity overflow")
}

#[inline]
pub(super) fn allocate(request: Layout) -> NonNull<u8> {
    let layout = block_for(request);
    #[cfg(feature = "std")]
    if let Some(block) = free_lists::pop(layout) {
        return block;
    }
    // SAFETY: the size of a block is never zero.
    NonNull::new(unsafe { alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout))
}

/// # Safety
/// `block` came from [`allocate`], for a request with the same [`block_for`], and is not used again.
#[inline]
pub(super) unsafe fn release(block: NonNull<u8>, request: Layout) {
    let layout = block_for(request);
    #[cfg(feature = "std")]
    // SAFETY: the caller gives up a block of this layout.
    if unsafe { free_lists::push(block, layout) } {
        return;
    }
    // SAFETY: as above.
    unsafe { dealloc(block.as_ptr(), layout) }
}

#[cfg(feature = "std")]
pub(super) mod free_lists {
    use super::{ALIGN, Layout, NonNull, dealloc};
    use core::cell::Cell;

    /// A list that holds this many bytes takes no more, which bounds what an idle thread keeps.
    const LIST_LIMIT: usize = 1 << 30;
    const CLASSES: usize = usize::BITS as usize;

    type Link = Option<NonNull<u8>>;

    /// Free blocks of one size, each starting with the link to the next.
    struct List {
        first: Cell<Link>,
        bytes: Cell<usize>,
    }

    impl List {
        #[inline]
        fn pop(&self, size: usize) -> Link {
            let block = self.first.get()?;
            // SAFETY: the list owns the block, and `push` wrote a link at its start.
            self.first.set(unsafe { block.cast::<Link>().read() });
            self.bytes.set(self.bytes.get() - size);
            Some(block)
        }
    }

    /// The list at index `n` has blocks of `2^n` bytes, aligned to `ALIGN`.
    struct Lists([List; CLASSES]);

    impl Drop for Lists {
        fn drop(&mut self) {
            for (class, list) in self.0.iter().enumerate() {
                while let Some(block) = list.pop(1 << class) {
                    // SAFETY: this is the layout that the block was allocated with.
                    unsafe {
                        dealloc(
                            block.as_ptr(),
                            Layout::from_size_align_unchecked(1 << class, ALIGN),
                        )
                    }
                }
            }
        }
    }

    impl Lists {
        const fn empty() -> Self {
            Self(
                [const {
                    List {
                        first: Cell::new(None),
                        bytes: Cell::new(0),
                    }
                }; CLASSES],
            )
        }
    }

    std::thread_local! {
        static LISTS: Lists = const { Lists::empty() };
    }

    /// Gives what `work` frees back to the system. Blocks that other threads allocate on every call
    /// would otherwise pile up in this one's lists.
    #[cfg(feature = "rayon")]
    pub(crate) fn without_recycling<R>(work: impl FnOnce() -> R) -> R {
        let aside = Lists::empty();
        let exchange = || {
            _ = LISTS.try_with(|lists| {
                for (own, other) in lists.0.iter().zip(&aside.0) {
                    own.first.swap(&other.first);
                    own.bytes.swap(&other.bytes);
                }
            });
        };
        exchange();
        let result = work();
        exchange();
        result
    }

    /// `None` for over-aligned blocks, and while the thread shuts down.
    #[inline]
    fn with_list<R>(layout: Layout, action: impl FnOnce(&List) -> R) -> Option<R> {
        if layout.align() != ALIGN {
            return None;
        }
        LISTS
            .try_with(|lists| action(&lists.0[layout.size().trailing_zeros() as usize]))
            .ok()
    }

    #[inline]
    pub(super) fn pop(layout: Layout) -> Link {
        with_list(layout, |list| list.pop(layout.size()))?
    }

    /// Returns whether the block was taken.
    ///
    /// # Safety
    /// The caller gives up `block`, which was allocated with `layout`, a result of `block_for`.
    #[inline]
    pub(super) unsafe fn push(block: NonNull<u8>, layout: Layout) -> bool {
        let taken = with_list(layout, |list| {
            let has_room = list.bytes.get() < LIST_LIMIT;
            if has_room {
                // SAFETY: every block is large and aligned enough for a link.
                unsafe { block.cast::<Link>().write(list.first.replace(Some(block))) };
                list.bytes.set(list.bytes.get() + layout.size());
            }
            has_room
        });
        taken == Some(true)
    }
}
