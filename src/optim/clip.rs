//! Clipping by norm.

use autodiff_runtime::num_traits::Float;
use autodiff_runtime::{Leaves, edit_leaves, for_each_leaf};

use super::methods::non_negative;
use crate::parameters::layout::is_writable;

/// Shrinks `gradient` so that its Euclidean norm is at most `max_norm`, and returns the norm that
/// it had. A gradient whose norm is infinite or NaN is left as it is.
///
/// # Panics
/// If `max_norm` is negative or NaN, or a float is shared or borrowed.
#[track_caller]
pub fn clip_norm(gradient: &mut (impl Leaves + ?Sized), max_norm: f64) -> f64 {
    let max_norm = non_negative("the largest norm", max_norm);
    assert!(
        is_writable(gradient),
        "floats that are shared or borrowed cannot be clipped"
    );
    let mut squares = 0.0;
    for_each_leaf(gradient, |float| squares += float * float);
    let norm = Float::sqrt(squares);
    if let Some(factor) = shrinkage(norm, max_norm) {
        edit_leaves(gradient, |_, float| factor * float);
    }
    norm
}

/// What to multiply a gradient by, if anything. The small constant is PyTorch's.
pub fn shrinkage(norm: f64, max_norm: f64) -> Option<f64> {
    let factor = max_norm / (norm + 1e-6);
    (norm.is_finite() && factor < 1.0).then_some(factor)
}
