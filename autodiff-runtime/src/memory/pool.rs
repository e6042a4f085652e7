//! An allocator that keeps freed blocks for the thread's next call, which then touches no fresh pages.

#[cfg(feature = "std")]
use super::free_lists;
use super::{ALIGN, blocks};
use core::alloc::Layout;
use core::ptr::NonNull;

const MIN_SIZE: usize = 64;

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
    unsafe { blocks::obtain(layout) }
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
    unsafe { blocks::give_back(block, layout) }
}

/// Gives back to the system the blocks that this thread keeps, at most 256 MiB.
pub fn release_memory() {
    #[cfg(feature = "std")]
    free_lists::release();
}
