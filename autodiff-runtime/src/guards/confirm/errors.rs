//! A float in the error of a `Result` keeps no derivative.

use core::any::type_name;

/// Panics if a part of an error has floats, and a differentiated caller may take them out again.
#[inline]
#[track_caller]
pub fn may_report(has_no_floats: bool, is_read: bool) {
    assert!(
        has_no_floats || !is_read,
        "#[differentiate] keeps no derivative in an error, and a caller may read this one: `detach` the value, or have the caller use `?`, `unwrap_or` or `Err(_)`"
    );
}

/// What a pattern takes out of an `Err` is a constant, so a variant of the user's must not have that name.
pub fn is_stds_error(_: fn(u8) -> Result<(), u8>) {}

/// Whether it is an error that could hold a float. Text has a guard of its own.
#[inline]
pub fn may_hold_reported<T, E>(result: &Result<T, E>) -> bool {
    let is_text = matches!(type_name::<E>(), "&str" | "alloc::string::String");
    result.is_err() && !is_text && size_of::<E>() >= size_of::<f32>()
}
