//! What generated code falls back on when a callee has no derivative.

use super::Opaque;
use crate::protocol::{Call, Differentiable, Kind, Lend, NoSweep, Plain, Probe, Pullback, never};

macro_rules! plain_port {
    ($_argument:ident) => {
        Plain
    };
}

macro_rules! plain_twins {
    ([$($_done:tt)*]) => {};
    ([$($A:ident $L:ident)*] $arity:literal $($rest:literal)*) => { pastey::paste! {
        /// The twin of a function without `#[differentiate]`: accepts only arguments that carry no derivative.
        pub enum [<Plain $arity>] {}

        #[allow(clippy::too_many_arguments, clippy::type_complexity)]
        impl [<Plain $arity>] {
            pub const IS_PLAIN: bool = true;

            pub fn __stands_for<F>(_: &F) {}

            #[track_caller]
            pub fn __reverse<$($A,)* R, Seed>($(_: $A,)* _: Call<'_>) -> (R, Pullback<($(plain_port!($A),)*), Seed, NoSweep>) {
                never()
            }

            #[track_caller]
            pub fn __forward<$($A, $L: Lend<Plain> + ?Sized,)* R, Tangent, K: Kind>(
                $(_: $A,)* _: Call<'_, K>, _: ($(&mut $L,)*),
            ) -> (R, Tangent) {
                never()
            }

            #[track_caller]
            pub fn __second<$($A, $L: Lend<Plain> + ?Sized,)* R, Tangent, Seed>(
                $(_: $A,)* _: Call<'_>, _: ($(&mut $L,)*),
            ) -> (R, Tangent, Pullback<($(plain_port!($A),)*), Seed, NoSweep>) {
                never()
            }
        }

        plain_twins!([$($A $L)* [<A $arity>] [<L $arity>]] $($rest)*);
    }};
}
plain_twins!([] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24);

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
