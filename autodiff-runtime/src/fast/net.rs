//! A net under the optimiser's reading of Rust: its code runs only once it has given the plain function's result.

use crate::protocol::{Probe, Real};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whether the two have agreed yet.
pub struct Net(AtomicBool);

impl Net {
    #[expect(clippy::new_without_default, reason = "only statics hold one")]
    pub const fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    #[inline(always)]
    pub fn holds(&self) -> Option<()> {
        self.0.load(Relaxed).then_some(())
    }

    #[inline]
    pub fn note(&self, agree: bool) -> Option<()> {
        agree.then(|| self.0.store(true, Relaxed))
    }
}

/// `compare` should own copies of the arguments. If their addresses escaped, no call could keep them in registers.
#[inline(always)]
pub fn on_first_call(compare: impl FnOnce() -> Option<()>) -> bool {
    crate::memory::rarely(compare).is_some()
}

/// Both did the same operations in the same order, but the compiler may have folded some more exactly.
pub fn agree<F: Real>(fast: &[F], plain: impl IntoIterator<Item = F>) -> bool {
    let finite = fast.iter().filter(|own| own.is_finite());
    let slack = finite.fold(F::zero(), |most, own| most.max(own.abs())) * F::epsilon().sqrt();
    let is_close = |a: F, b: F| a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= slack;
    let mut plain = plain.into_iter();
    let mut all = fast.iter();
    all.all(|&own| plain.next().is_some_and(|other| is_close(own, other))) && plain.next().is_none()
}

/// The plain function can have only those arguments that the general path could have again.
pub trait CanBeCopied<T: Copy> {
    #[inline]
    fn __copied(&self, argument: &T) -> Option<T> {
        Some(*argument)
    }
}

pub trait CannotBeCopied<T> {
    #[inline]
    fn __copied(&self, _: &T) -> Option<T> {
        None
    }
}

impl<T: Copy> CanBeCopied<T> for Probe<T> {}
impl<T> CannotBeCopied<T> for &Probe<T> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rounding_may_differ() {
        let fast = [1.0, 1e-20, f64::INFINITY, f64::NAN];
        assert!(agree(&fast, [1.0 + 1e-15, 0.0, f64::INFINITY, f64::NAN]));
        assert!(!agree(&fast, [1.0 + 1e-6, 0.0, f64::INFINITY, f64::NAN]));
        assert!(!agree(&fast, [1.0, 0.0, f64::MAX, f64::NAN]));
        assert!(!agree(&fast, [1.0, 0.0, f64::INFINITY, 0.0]));
        assert!(!agree(&[1.0], []) && !agree(&[1.0], [1.0, 1.0]));
    }
}
