//! Borrowing a value, or a field of it, only if the value is a `&mut` and what is borrowed has floats.

use crate::protocol::{Differentiable, InertShadow, Probe, Single};

pub trait LendsNoFloats {
    #[inline(always)]
    fn watch_if_exclusive<P: ?Sized>(&self, _: &P) {}
}

pub trait LendsFloats {
    #[inline(always)]
    fn watch_if_exclusive<'a, P: ?Sized>(&self, part: &'a P) -> &'a P {
        part
    }
}

pub trait LendsNothing {
    #[inline(always)]
    fn watch_if_exclusive<P: ?Sized>(&self, _: &P) {}
}

// A call on `&&Probe` tries these in the order in which they are written.
macro_rules! lenders {
    ($([$($whole:ident)?] $probed:ty),*) => {$(
        impl<$($whole: ?Sized,)? P: Differentiable<Shadow<Single>: InertShadow> + ?Sized> LendsNoFloats for &Probe<$probed> {}
        impl<$($whole: ?Sized,)? P: Differentiable + ?Sized> LendsFloats for &&Probe<$probed> {}
    )*};
}
lenders!([](&&mut P,), [T](&&mut T, &P));

impl<T> LendsNothing for Probe<T> {}

/// The probe of a `&mut` that code may only read through.
pub trait BecomesShared<'a, P: ?Sized> {
    fn read_only(&self, borrow: &'a mut P) -> &'a P {
        borrow
    }
}

/// The probe of a `&mut` without floats.
pub trait StaysExclusive<T> {
    fn read_only(&self, borrow: T) -> T {
        borrow
    }
}

pub trait IsNoBorrow<T> {
    fn read_only(&self, value: T) -> T {
        value
    }
}

impl<'a, P: Differentiable<Shadow<Single>: InertShadow> + ?Sized> StaysExclusive<&'a mut P>
    for &Probe<&'a mut P>
{
}
impl<'a, P: Differentiable + ?Sized> BecomesShared<'a, P> for &&Probe<&'a mut P> {}
impl<T> IsNoBorrow<T> for Probe<T> {}
