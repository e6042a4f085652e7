//! A callee is given an iterator's items in a `Vec`, whose `size_hint` is exact.

/// Panics unless that of `items` is too.
#[inline]
#[track_caller]
pub fn has_exact_length(items: &impl Iterator) {
    let (least, most) = items.size_hint();
    assert!(
        most == Some(least),
        "#[differentiate] computes these items ahead, and a function would see that in their `size_hint`: `collect` them first"
    );
}
