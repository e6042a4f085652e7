//! A clone gets the derivative of its original, which is right only if it has the same floats.

use crate::protocol::{Leaves, Probe, Real, Visitor, fingerprint};

/// On the probe of an original and of the copy that was made of it.
pub trait Copied<Original: Leaves + ?Sized, Copy: Leaves + Clone> {
    #[inline]
    #[track_caller]
    fn confirm_clone(&self, (original, copy): &(&Original, &Copy)) {
        if may_clone_by_hand(*original) {
            confirm(*original, *copy, |it| it.clone());
        }
    }
}

impl<A: Leaves + ?Sized, B: Leaves + Clone> Copied<A, B> for Probe<(&A, &B)> {}

/// On the probe of what std is about to clone.
pub trait Cloned<T: Leaves + Clone> {
    #[inline]
    #[track_caller]
    fn confirm_clone(&self, (original,): &(&T,)) {
        if may_clone_by_hand(*original) {
            confirm(*original, &T::clone(original), |it| it.clone());
        }
    }
}

impl<T: Leaves + Clone> Cloned<T> for Probe<(&T,)> {}

pub trait ClonedSlice<T: Leaves + Clone> {
    #[inline]
    #[track_caller]
    fn confirm_clone(&self, (originals,): &(&[T],)) {
        if may_clone_by_hand(*originals) {
            confirm(*originals, &originals.to_vec(), |it| it.clone());
        }
    }
}

impl<T: Leaves + Clone> ClonedSlice<T> for Probe<(&[T],)> {}

pub trait NotCloned<T> {
    #[inline]
    fn confirm_clone(&self, _: &T) {}
}

impl<T> NotCloned<T> for &Probe<T> {}

/// It looks at no float, so for most types it compiles to nothing.
#[inline]
fn may_clone_by_hand(value: &(impl Leaves + ?Sized)) -> bool {
    struct Finder(bool);
    impl Visitor for Finder {
        #[inline]
        fn scalar<F: Real>(&mut self, _: &F) {}
        #[inline]
        fn slice<F: Real>(&mut self, _: &[F]) {}
        #[inline]
        fn may_clone_by_hand(&mut self) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    value.visit_leaves(&mut finder);
    finder.0
}

/// `copy` was made of `original`, and `again` makes another in that way.
#[track_caller]
pub(super) fn confirm<T: Leaves + Clone, R: Leaves>(
    original: &(impl Leaves + ?Sized),
    copy: &T,
    again: impl FnOnce(T) -> R,
) {
    /// Halving a zero, or swapping equal floats, would not show at the point itself.
    struct Scatter(f64);
    impl Visitor for Scatter {
        fn scalar<F: Real>(&mut self, _: &F) {}
        fn scalar_mut<F: Real>(&mut self, value: &mut F) {
            self.0 = (self.0 + 0.618_034) % 1.0;
            *value += F::real_from_f64(self.0 / 1024.0);
        }
    }
    let mut nearby = copy.clone();
    nearby.visit_leaves_mut(&mut Scatter(0.0));
    assert!(
        fingerprint(original) == fingerprint(copy)
            && fingerprint(&nearby) == fingerprint(&again(nearby)),
        "#[differentiate] takes a clone for a copy, but cloning `{}` changes its floats: make the change in an annotated method, or `skip` the field",
        core::any::type_name::<T>()
    );
}
