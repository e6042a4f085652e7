//! The memory of a parallel gradient grows neither with the items nor from call to call,
//! and what threads keep is bounded and can be released.
//! The count is of the whole process, so this file holds one test.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use differentiate::{prelude::*, release_memory};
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
fn memory_is_in_bounds() {
    memory_stays_level();
    what_a_thread_keeps_is_bounded();
    every_thread_can_release_what_it_keeps();
}

/// Takes blocks from the thread's pool, as tapes do, without touching their pages.
fn borrow_blocks(count: usize, bytes: usize) {
    let blocks = (0..count).map(|_| {
        let mut block = differentiate::__private::Buffer::<u8>::new();
        block.reserve(bytes);
        block
    });
    drop(blocks.collect::<Vec<_>>());
}

fn what_a_thread_keeps_is_bounded() {
    const MIB: usize = 1 << 20;
    release_memory();
    let before = LIVE.load(SeqCst);
    for (count, bytes) in [(1, 512 * MIB), (400, MIB), (3, 128 * MIB)] {
        borrow_blocks(count, bytes);
        assert!(LIVE.load(SeqCst) <= before + 257 * MIB);
    }
    // The pool is full, and still makes room for a smaller job.
    borrow_blocks(40, 2 * MIB);
    let warm = LIVE.load(SeqCst);
    PEAK.store(warm, SeqCst);
    borrow_blocks(40, 2 * MIB);
    assert!(PEAK.load(SeqCst) < warm + MIB, "a warm call allocated");
}

fn every_thread_can_release_what_it_keeps() {
    let release_all = || {
        release_memory();
        rayon::broadcast(|_| release_memory());
        LIVE.load(SeqCst)
    };
    let (x, before) = (vec![0.5; 100_000], release_all());
    rayon::broadcast(|_| nested_sines::grad(&x));
    nested_sines::grad(&x);
    assert!(LIVE.load(SeqCst) > before + 3 * size_of_val(&x[..]));
    assert!(release_all() < before + 10_000);
}

#[differentiate]
fn nested_sines(x: &[f64]) -> f64 {
    x.iter().fold(0.0, |state, x| (state * x + x).sin())
}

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
