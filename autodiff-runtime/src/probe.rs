//! Asking whether a type is `Differentiable`, by method resolution: `(&probe).method()` prefers
//! an impl on `Probe<T>` whose bounds hold, and otherwise borrows once more to reach the one on `&Probe<T>`.

use crate::{Differentiable, Kind, NoGradient, Opaque, Witness};
use core::marker::PhantomData;

/// Stands for the type of a value.
pub struct Probe<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Probe<T> {
    #[inline]
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

pub trait ProbeShadow<T: Differentiable + ?Sized> {
    #[inline]
    fn shadow<K: Kind>(&self) -> Witness<T::Shadow<K>> {
        Witness::new()
    }
}

impl<T: Differentiable + ?Sized> ProbeShadow<T> for Probe<T> {}

pub trait ProbeNoShadow {
    #[inline]
    fn shadow<K: Kind>(&self) -> Witness<NoGradient> {
        Witness::new()
    }
}

impl<T: ?Sized> ProbeNoShadow for &Probe<T> {}

/// Sends a method call to the receiver's own siblings.
#[derive(Clone, Copy)]
pub struct ToReceiver;

impl ToReceiver {
    #[inline]
    pub fn shared<T: ?Sized>(self, receiver: &T) -> &T {
        receiver
    }
    #[inline]
    pub fn exclusive<T: ?Sized>(self, receiver: &mut T) -> &mut T {
        receiver
    }
}

/// Sends a method call to the fallback.
#[derive(Clone, Copy)]
pub struct ToOpaque;

impl ToOpaque {
    #[inline]
    pub fn shared<T: ?Sized>(self, _: &T) -> &'static Opaque {
        &Opaque
    }
    #[inline]
    pub fn exclusive<T: ?Sized>(self, _: &mut T) -> &'static Opaque {
        &Opaque
    }
}

// One trait for each depth of `&mut`, since their impls would overlap in a single one.
macro_rules! routes {
    ($($name:ident => $route:ident),*) => {$(
        pub trait $name {
            #[inline]
            fn route(&self) -> $route { $route }
        }
    )*};
}
routes!(RouteValue => ToReceiver, RouteBorrowed => ToReceiver, RouteReborrowed => ToReceiver, RouteOpaque => ToOpaque);

impl<T: Differentiable + ?Sized> RouteValue for Probe<T> {}
impl<T: Differentiable + ?Sized> RouteBorrowed for Probe<&mut T> {}
impl<T: Differentiable + ?Sized> RouteReborrowed for Probe<&mut &mut T> {}
impl<T: Differentiable + ?Sized> RouteReborrowed for Probe<&&mut T> {}
impl<T: ?Sized> RouteOpaque for &Probe<T> {}
