//! The pool's blocks, as they come from the system's allocator and go back.
//!
//! That begins all large blocks at the same place in a page. A loop over several of them would crowd
//! one set of the cache, and its loads would wait for stores to other arrays. So they are staggered.

use super::ALIGN;
use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const PAGE: usize = 4096;
/// Beside this many bytes, one more page is little.
const LARGE: usize = 16 * PAGE;
/// An odd number of lines, near the golden section of a page, so that any few blocks in a row lie far apart.
const STAGGER: usize = 25 * ALIGN;

/// What the system is asked for, if such a block is staggered.
#[inline]
fn padded(layout: Layout) -> Option<Layout> {
    let is_staggered = layout.size() >= LARGE && layout.align() == ALIGN;
    Layout::from_size_align(layout.size() + PAGE, ALIGN)
        .ok()
        .filter(|_| is_staggered)
}

/// # Safety
/// The size of `layout` is not zero.
pub(super) unsafe fn obtain(layout: Layout) -> NonNull<u8> {
    static PLACE: AtomicUsize = AtomicUsize::new(0);
    let whole = padded(layout).unwrap_or(layout);
    // SAFETY: the size is not zero.
    let start = NonNull::new(unsafe { alloc(whole) }).unwrap_or_else(|| handle_alloc_error(whole));
    super::pages::prefer_huge_pages(start.as_ptr(), whole.size());
    if whole == layout {
        return start;
    }
    // Threads that race here only get the same place.
    let place = PLACE.load(Relaxed);
    PLACE.store(place.wrapping_add(STAGGER), Relaxed);
    let gap = PAGE - start.addr().get().wrapping_sub(place) % PAGE;
    // SAFETY: the gap is a multiple of `ALIGN`, from that to the page of padding. So the block fits, is
    // aligned, and has room for a word before it.
    unsafe {
        let block = start.add(gap);
        block.cast::<usize>().sub(1).write(gap);
        block
    }
}

/// # Safety
/// `block` came from [`obtain`] with this `layout`, and is not used again.
pub(super) unsafe fn give_back(block: NonNull<u8>, layout: Layout) {
    // SAFETY: this undoes what `obtain` did for the same layout.
    unsafe {
        match padded(layout) {
            Some(whole) => dealloc(
                block.sub(block.cast::<usize>().sub(1).read()).as_ptr(),
                whole,
            ),
            None => dealloc(block.as_ptr(), layout),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_aligned_and_usable_to_its_end() {
        for (size, align) in [(64, ALIGN), (LARGE, ALIGN), (LARGE, 4 * ALIGN)] {
            let layout = Layout::from_size_align(size, align).unwrap();
            for _ in 0..PAGE / ALIGN {
                // SAFETY: the block has this layout, and is given back once.
                unsafe {
                    let block = obtain(layout);
                    assert_eq!(block.addr().get() % align, 0);
                    block.write_bytes(0xff, size);
                    give_back(block, layout);
                }
            }
        }
    }
}
