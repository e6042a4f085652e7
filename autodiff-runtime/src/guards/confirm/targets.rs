//! A reference that is taken to stay where it points, and floats that are taken to stay as they are.

use crate::protocol::Probe;
use core::any::{type_name, type_name_of_val};

/// What a shared reference points to, or where any other value lies.
#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    address: usize,
    size: usize,
    is_slice: bool,
}

impl Target {
    #[inline(always)]
    fn at<T: ?Sized>(place: &T, is_slice: bool) -> Self {
        Self {
            address: core::ptr::from_ref(place).addr(),
            size: size_of_val(place),
            is_slice,
        }
    }

    #[inline(always)]
    fn behind<T: ?Sized>(reference: &T) -> Self {
        Self::at(reference, type_name::<T>().starts_with('['))
    }

    #[inline(always)]
    #[track_caller]
    pub fn confirm(self, now: Self) {
        assert!(
            self == now,
            "#[differentiate] cannot follow a reference that is pointed elsewhere here, while its old target is in use: \
            copy the reference with `let` first, and use the copy"
        );
    }

    /// Rust reads a slice after a position in it, and so does lowering.
    #[inline(always)]
    #[track_caller]
    pub fn confirm_indexed<I>(self, now: Self, _: &I) {
        if !(self.is_slice && type_name::<I>() == "usize") {
            self.confirm(now);
        }
    }
}

pub trait HasTarget<R> {
    fn reference_target(&self, reference: &R) -> Target;
}

impl<T: ?Sized> HasTarget<&T> for Probe<&T> {
    #[inline(always)]
    fn reference_target(&self, reference: &&T) -> Target {
        Target::behind(*reference)
    }
}

impl<'a, 'b, T: ?Sized> HasTarget<&'a mut &'b T> for Probe<&'a mut &'b T> {
    #[inline(always)]
    fn reference_target(&self, reference: &&mut &T) -> Target {
        Target::behind(**reference)
    }
}

pub trait HasNoTarget {
    #[inline(always)]
    fn reference_target<T: ?Sized>(&self, place: &T) -> Target {
        Target::at(place, false)
    }
}

impl<T: ?Sized> HasNoTarget for &Probe<T> {}

pub(super) const LOST_THROUGH_CHOICE: &str = "#[differentiate] would lose the derivative of what is written \
    through the `&mut` that is chosen here: choose only among local variables and parameters in `wrt(..)`";

#[inline(always)]
#[track_caller]
pub fn has_shadow(is_so: bool) {
    assert!(is_so, "{LOST_THROUGH_CHOICE}");
}

/// The result of a fallback that stands in for a method which does not take `&self`.
pub struct MayChange;

#[inline(always)]
pub fn may_change<T>(result: &Option<Probe<T>>) -> bool {
    type_name_of_val(result) == type_name::<Option<Probe<MayChange>>>()
}

/// Compares the fingerprints of a parameter before and after a call in a function that returns a `&mut`.
#[inline]
#[track_caller]
pub fn unchanged(before: Option<u64>, after: Option<u64>) {
    assert!(
        before == after,
        "#[differentiate] can follow a returned `&mut` only if its function changes no floats, and this call does: \
        make the call first, or return an index"
    );
}

#[inline]
#[track_caller]
pub fn is_key(has_no_floats: bool) {
    assert!(
        has_no_floats,
        "#[differentiate] keeps no derivative in the key of a map: `detach` the key"
    );
}

/// A type that only has the name of a map, or a field that only has the name of one, lacks this method.
pub trait IsMap {
    #[inline(always)]
    fn is_one_of_stds_maps(&self) {}
}

impl<Key, T> IsMap for alloc::collections::BTreeMap<Key, T> {}
#[cfg(feature = "std")]
impl<Key, T, Hasher> IsMap for std::collections::HashMap<Key, T, Hasher> {}
