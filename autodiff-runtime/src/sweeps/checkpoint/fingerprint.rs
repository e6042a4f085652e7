//! Telling whether the second run of a checkpoint left what the first did, without keeping that.

use crate::protocol::{Leaves, Probe, fingerprint};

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
