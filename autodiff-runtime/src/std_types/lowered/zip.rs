//! How `zip` ends, where that shows. Std decides it by traits that stable Rust cannot name.

use core::iter::{Take, Zip, from_fn, once_with};
use core::panic::Location;

/// The pairs, for a loop that leaves both sides as a `fold` over them would.
#[inline]
pub fn zip_as_folded<A: Iterator, B: Iterator>(mut first: A, mut second: B) -> Take<Zip<A, B>> {
    // The same `fold` over none of their items tells whether it looks past the end.
    let mut looks_past = false;
    let marked = (first.by_ref().take(0).map(drop)).chain(once_with(|| looks_past = true));
    marked.zip(second.by_ref().take(0)).for_each(drop);
    let pairs = first.zip(second);
    let count = pairs.size_hint().1.filter(|_| !looks_past);
    pairs.take(count.unwrap_or(usize::MAX))
}

/// The second side, where nothing tells what std would have done with one more item of the first.
#[inline]
#[track_caller]
pub fn never_shorter<I: Iterator>(mut items: I) -> impl Iterator<Item = I::Item> {
    let location = Location::caller();
    from_fn(move || items.next().or_else(|| ended_first(location)))
}

/// The source of a `skip`, where nothing tells whether std computes skipped items that none follows.
#[inline]
#[track_caller]
pub fn longer_than<I: Iterator>(items: I, skipped: usize) -> I {
    let (least, most) = items.size_hint();
    assert!(
        most != Some(least) || least == 0 || least > skipped,
        "#[differentiate] cannot tell whether the closure runs on the items of a `skip` that leaves none: `collect` them first"
    );
    items
}

#[cold]
fn ended_first(location: &Location<'_>) -> ! {
    panic!(
        "#[differentiate] cannot tell whether the `zip` at {location} takes one more item of its longer first side: put the shorter side first, or end the longer with `take`"
    )
}
