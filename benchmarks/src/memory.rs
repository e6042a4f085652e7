//! Peak heap use and numbers of allocations, from an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::thread;

thread_local! {
    static LIVE: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// The system allocator, with a count of each thread's live bytes.
pub struct CountingAllocator;

fn record(change: isize) {
    LIVE.set(LIVE.get() + change);
    PEAK.set(PEAK.get().max(LIVE.get()));
    ALLOCATIONS.set(ALLOCATIONS.get() + usize::from(change > 0));
}

// SAFETY: every request goes unchanged to `System`, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record(new_size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }
}

/// The most bytes that `work` holds at once, if [`CountingAllocator`] is the global allocator.
///
/// It runs on a new thread, where no memory kept from earlier calls can hide its needs.
pub fn peak_bytes(work: impl FnOnce() + Send) -> usize {
    let measure = || {
        LIVE.set(0);
        PEAK.set(0);
        work();
        PEAK.get().unsigned_abs()
    };
    thread::scope(|scope| scope.spawn(measure).join()).expect("the measured work does not panic")
}

/// How often `work` allocates or grows a block once it is warm, which here is on its third run.
pub fn warm_allocations(mut work: impl FnMut()) -> usize {
    work();
    work();
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}
