//! The blocks that a thread keeps for its next call.

use super::{ALIGN, blocks};
use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::NonNull;

/// The most bytes that a thread keeps.
const LIMIT: usize = 256 << 20;
const CLASSES: usize = LIMIT.ilog2() as usize + 1;

type Link = Option<NonNull<u8>>;

struct Lists {
    /// The list at index `n` has blocks of `2^n` bytes, aligned to `ALIGN`. Each starts with the link to the next.
    first: [Cell<Link>; CLASSES],
    bytes: Cell<usize>,
}

impl Lists {
    const fn empty() -> Self {
        Self {
            first: [const { Cell::new(None) }; CLASSES],
            bytes: Cell::new(0),
        }
    }

    #[inline]
    fn pop(&self, class: usize) -> Link {
        let block = self.first[class].get()?;
        // SAFETY: the list owns the block, and `push` wrote a link at its start.
        self.first[class].set(unsafe { block.cast::<Link>().read() });
        self.bytes.set(self.bytes.get() - (1 << class));
        Some(block)
    }

    /// Frees blocks of `classes`, in that order, until at most `bytes` are kept or none is left.
    #[cold]
    fn shrink_to(&self, bytes: usize, classes: impl Iterator<Item = usize>) {
        for class in classes {
            while self.bytes.get() > bytes
                && let Some(block) = self.pop(class)
            {
                // SAFETY: this is the layout that the block was allocated with.
                unsafe {
                    blocks::give_back(block, Layout::from_size_align_unchecked(1 << class, ALIGN))
                }
            }
        }
    }

    /// Blocks of other sizes make way, or one large call would leave no room for those of later calls.
    #[inline]
    fn make_room(&self, class: usize) -> bool {
        let others = LIMIT - (1 << class);
        if self.bytes.get() > others {
            self.shrink_to(others, (0..CLASSES).rev().filter(|&other| other != class));
        }
        self.bytes.get() <= others
    }

    #[cfg(feature = "rayon")]
    fn swap(&self, other: &Self) {
        self.bytes.swap(&other.bytes);
        for (own, other) in self.first.iter().zip(&other.first) {
            own.swap(other);
        }
    }
}

impl Drop for Lists {
    fn drop(&mut self) {
        self.shrink_to(0, 0..CLASSES);
    }
}

std::thread_local! {
    static LISTS: Lists = const { Lists::empty() };
}

pub(super) fn release() {
    _ = LISTS.try_with(|lists| lists.shrink_to(0, 0..CLASSES));
}

/// Gives what `work` frees back to the system. Blocks that other threads allocate on every call
/// would otherwise pile up in this one's lists.
#[cfg(feature = "rayon")]
pub(crate) fn without_recycling<R>(work: impl FnOnce() -> R) -> R {
    let aside = Lists::empty();
    _ = LISTS.try_with(|lists| lists.swap(&aside));
    let result = work();
    _ = LISTS.try_with(|lists| lists.swap(&aside));
    result
}

/// `None` for blocks that are too large or over-aligned, and while the thread shuts down.
#[inline]
fn with_class<R>(layout: Layout, action: impl FnOnce(&Lists, usize) -> R) -> Option<R> {
    let class = layout.size().trailing_zeros() as usize;
    if layout.align() != ALIGN || class >= CLASSES {
        return None;
    }
    LISTS.try_with(|lists| action(lists, class)).ok()
}

#[inline]
pub(super) fn pop(layout: Layout) -> Link {
    with_class(layout, Lists::pop)?
}

/// Returns whether the block was taken.
///
/// # Safety
/// The caller gives up `block`, which was allocated with `layout`, a result of `block_for`.
#[inline]
pub(super) unsafe fn push(block: NonNull<u8>, layout: Layout) -> bool {
    let taken = with_class(layout, |lists, class| {
        let has_room = lists.make_room(class);
        if has_room {
            // SAFETY: every block is large and aligned enough for a link.
            unsafe {
                block
                    .cast::<Link>()
                    .write(lists.first[class].replace(Some(block)))
            };
            lists.bytes.set(lists.bytes.get() + layout.size());
        }
        has_room
    });
    taken == Some(true)
}
