//! The memory of a parallel gradient grows neither with the items nor from call to call.
//! The count is of the whole process, so this file holds one test.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use differentiate::prelude::*;
use rayon::prelude::*;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every request goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(
            LIVE.fetch_add(layout.size(), SeqCst) + layout.size(),
            SeqCst,
        );
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), SeqCst);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[differentiate]
fn waves(x: &[f64], items: usize) -> f64 {
    (0..items)
        .into_par_iter()
        .map(|i| (x[i % 7] * x[x.len() - 1]).sin())
        .sum()
}

#[test]
fn memory_stays_level() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build_global()
        .unwrap();
    let x = vec![0.5; 1024];
    let gradient_size = size_of_val(&x[..]);
    waves::grad(&x, 100);
    let warm = PEAK.load(SeqCst);

    waves::grad(&x, 200_000);
    assert!(
        PEAK.load(SeqCst) < warm + 8 * gradient_size,
        "it grew with the items"
    );

    (0..200).for_each(|_| drop(waves::grad(&x, 100)));
    assert!(
        PEAK.load(SeqCst) < warm + 8 * gradient_size,
        "it grew with the calls"
    );
}
