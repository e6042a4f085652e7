//! `Index` alone says where an element's derivative is, so `IndexMut` must choose the same element.

use crate::protocol::Probe;
use alloc::{boxed::Box, vec::Vec};
use core::any::type_name;
use core::panic::Location;

/// The place that `Index` chose.
#[derive(Clone, Copy)]
pub struct Element {
    own: Spot,
    /// What it holds if it is a `Box` or a `Vec`, where a method may find its receiver.
    pointee: Option<Spot>,
}

#[derive(Clone, Copy)]
struct Spot {
    address: usize,
    ty: &'static str,
}

impl Spot {
    #[inline(always)]
    fn of<T: ?Sized>(place: &T) -> Self {
        Self {
            address: core::ptr::from_ref(place).addr(),
            ty: type_name::<T>(),
        }
    }
}

impl Element {
    #[inline(always)]
    pub fn of<T: ?Sized>(element: &T) -> Self {
        Self {
            own: Spot::of(element),
            pointee: None,
        }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn confirm<T: ?Sized>(self, written: &T, location: &Location<'_>) {
        let other = Spot::of(written);
        let expected = match self.pointee {
            _ if self.own.ty == other.ty => self.own,
            Some(held) if held.ty == other.ty || held.ty.starts_with("dyn ") => held,
            _ => return,
        };
        if expected.address != other.address && size_of_val(written) > 0 {
            disagree(location);
        }
    }
}

pub trait HasPointee<P> {
    fn chosen_element(&self, element: &P) -> Element;
}

macro_rules! pointers {
    ($(<T $(: ?$Sized:ident)?> $Pointer:ty),*) => {$(
        impl<T $(: ?$Sized)?> HasPointee<$Pointer> for Probe<$Pointer> {
            #[inline(always)]
            fn chosen_element(&self, element: &$Pointer) -> Element {
                Element { pointee: Some(Spot::of(&**element)), ..Element::of(element) }
            }
        }
    )*};
}
pointers!(<T: ?Sized> Box<T>, <T> Vec<T>);

pub trait HasNoPointee {
    #[inline(always)]
    fn chosen_element<T: ?Sized>(&self, element: &T) -> Element {
        Element::of(element)
    }
}

impl<T: ?Sized> HasNoPointee for &Probe<T> {}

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
