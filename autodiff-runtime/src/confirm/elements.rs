//! `Index` alone says where an element's derivative is, so `IndexMut` must choose the same element.

use core::any::type_name;
use core::panic::Location;

/// The place that `Index` chose.
#[derive(Clone, Copy)]
pub struct Element {
    address: usize,
    ty: &'static str,
}

impl Element {
    #[inline(always)]
    pub fn of<T: ?Sized>(element: &T) -> Self {
        Self {
            address: core::ptr::from_ref(element).addr(),
            ty: type_name::<T>(),
        }
    }

    /// A method's receiver of another type is something that the element points to.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn confirm<T: ?Sized>(self, written: &T, location: &Location<'_>) {
        let other = Self::of(written);
        if self.address != other.address && self.ty == other.ty && size_of_val(written) > 0 {
            disagree(location);
        }
    }
}

#[inline(always)]
#[track_caller]
pub fn same_element<T: ?Sized>(read: Element, written: &mut T) {
    read.confirm(written, Location::caller());
}

#[cold]
#[track_caller]
fn disagree(location: &Location<'_>) -> ! {
    panic!(
        "at {location}: `IndexMut` chose another element than `Index`, which #[differentiate] follows: make the two agree, or write through an annotated method"
    )
}
