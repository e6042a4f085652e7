//! The activation functions that std lacks.

use super::{float_methods::Partials, siblings::FloatSiblings};
use crate::protocol::{Call, Kind, Lend, Pair, Pullback, Real, Value};
use core::any::type_name;
use num_traits::Float;

/// Out of users' reach, so that [`Activations`] can gain methods.
pub trait Sealed {}

impl<F: Float> Sealed for F {}

/// Activation functions as methods of floats. Other crates cannot implement it.
pub trait Activations: Sealed {
    /// `max(self, 0)`, which keeps a NaN. Its derivative at 0 is 0.
    #[must_use]
    fn relu(self) -> Self;
    /// `1 / (1 + exp(-self))`.
    #[must_use]
    fn sigmoid(self) -> Self;
    /// `ln(1 + exp(self))`, without overflow.
    #[must_use]
    fn softplus(self) -> Self;
}

impl<F: Float> Activations for F {
    #[inline]
    fn relu(self) -> F {
        if self <= F::zero() { F::zero() } else { self }
    }

    #[inline]
    fn sigmoid(self) -> F {
        (F::one() + (-self).exp()).recip()
    }

    #[inline]
    fn softplus(self) -> F {
        self.relu() + (-self.abs()).exp().ln_1p()
    }
}

type UnaryPullback<N> = Pullback<(Value<N>,), N, Partials<(N,)>>;

macro_rules! free_functions {
    ($($name:ident),*) => { pastey::paste! {$(
        #[doc = concat!("[`Activations::", stringify!($name), "`] as a function.")]
        #[inline]
        pub fn $name<F: Float>(x: F) -> F { x.$name() }

        #[doc(hidden)]
        #[allow(non_camel_case_types, reason = "a twin has its function's name")]
        pub enum $name {}

        impl $name {
            #[inline]
            #[track_caller]
            pub fn __reverse<F: Real>(x: F, call: Call<'_>) -> (F, UnaryPullback<F>) {
                call.check_callee(type_name::<Self>());
                x.[<__reverse_ $name>](call)
            }

            #[inline]
            #[track_caller]
            pub fn __forward<F: Real, K: Kind>(
                x: F, call: Call<'_, K>, tangents: (&mut (impl Lend<Value<K::Of<F>>> + ?Sized),),
            ) -> (F, K::Of<F>) {
                call.check_callee(type_name::<Self>());
                x.[<__forward_ $name>](call, tangents)
            }

            #[inline]
            #[track_caller]
            pub fn __second<F: Real>(
                x: F, call: Call<'_>, tangents: (&mut (impl Lend<Value<F>> + ?Sized),),
            ) -> (F, F, UnaryPullback<Pair<F>>) {
                call.check_callee(type_name::<Self>());
                x.[<__second_ $name>](call, tangents)
            }
        }
    )*}};
}
free_functions!(relu, sigmoid, softplus);
