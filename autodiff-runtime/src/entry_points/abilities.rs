//! Asking what a type can do, in ways that compile whatever the answer is.

use crate::protocol::{Differentiable, NoGradient, nothing};
use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use core::borrow::Borrow;
use core::marker::PhantomData;

/// `<Is<X>>::DIFFERENTIABLE` finds the inherent constant if it applies, and that of [`IsNot`] otherwise.
pub struct Is<X: ?Sized>(PhantomData<X>);

impl<X: Differentiable + ?Sized> Is<X> {
    pub const DIFFERENTIABLE: bool = true;
}

pub trait IsNot {
    const DIFFERENTIABLE: bool = false;
}

impl<X: ?Sized> IsNot for Is<X> {}

pub enum If<const DIFFERENTIABLE: bool> {}

/// `X` itself if it is differentiable, and otherwise a type without a gradient.
pub trait Carrier<X: ?Sized> {
    type Type: Differentiable + ?Sized;

    fn view(value: &X) -> &Self::Type;
    fn view_mut(value: &mut X) -> &mut Self::Type;
    fn view_slice(values: &[X]) -> &[Self::Type]
    where
        X: Sized,
        Self::Type: Sized;
}

impl<X: Differentiable + ?Sized> Carrier<X> for If<true> {
    type Type = X;

    #[inline]
    fn view(value: &X) -> &X {
        value
    }
    #[inline]
    fn view_mut(value: &mut X) -> &mut X {
        value
    }
    #[inline]
    fn view_slice(values: &[X]) -> &[X]
    where
        X: Sized,
    {
        values
    }
}

impl<X: ?Sized> Carrier<X> for If<false> {
    type Type = NoGradient;

    fn view(_: &X) -> &NoGradient {
        &NoGradient
    }
    fn view_mut(_: &mut X) -> &mut NoGradient {
        nothing()
    }
    fn view_slice(_: &[X]) -> &[NoGradient]
    where
        X: Sized,
    {
        &[]
    }
}

pub const fn require_differentiable<X: Differentiable + ?Sized>() {}

/// `(&Original(x)).__copy()` borrows once more, to reach [`NoCopy`], only if `x` cannot be copied.
pub struct Original<'a, X: ?Sized>(pub &'a X);

pub trait OwnedCopy<X: ?Sized> {
    fn __copy(&self) -> Option<Box<dyn Borrow<X>>>;
}

impl<X: ToOwned + ?Sized + 'static> OwnedCopy<X> for Original<'_, X> {
    fn __copy(&self) -> Option<Box<dyn Borrow<X>>> {
        Some(Box::new(self.0.to_owned()))
    }
}

pub trait NoCopy<X: ?Sized> {
    fn __copy(&self) -> Option<Box<dyn Borrow<X>>> {
        None
    }
}

impl<X: ?Sized> NoCopy<X> for &Original<'_, X> {}
