//! Telling whether the second run of a checkpoint left what the first did, without keeping that.

use crate::{Leaves, Probe, for_each_leaf};

/// A hash of the floats, in which all NaNs are alike.
#[inline]
pub(crate) fn fingerprint(value: &(impl Leaves + ?Sized)) -> u64 {
    let mut hash = 1_u64;
    for_each_leaf(value, |float| {
        let bits = if float.is_nan() {
            u64::MAX
        } else {
            float.to_bits()
        };
        hash = (hash.rotate_left(23) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    });
    hash
}

pub trait HasFloats<T: Leaves + ?Sized> {
    #[inline]
    fn fingerprint(&self, value: &T) -> u64 {
        fingerprint(value)
    }
}

impl<T: Leaves + ?Sized> HasFloats<T> for Probe<T> {}

pub trait HasNoFloats<T: ?Sized> {
    #[inline]
    fn fingerprint(&self, _: &T) -> u64 {
        0
    }
}

impl<T: ?Sized> HasNoFloats<T> for &Probe<T> {}

#[inline]
#[track_caller]
pub fn confirm(first: &[u64], second: &[u64]) {
    assert!(
        first == second,
        "this checkpoint gave another result when #[differentiate] ran it again: it must depend only on the variables that it uses, and not on a static, a clock or a shared random generator"
    );
}
