//! Siblings for methods that only move elements around: each is a linear map of shadows, and its transpose.

use crate::protocol::{Call, PortList, Shadow, Sweep};
use core::marker::PhantomData;

/// What one call of such a method does to the shadows of a collection whose elements have the shadow `S`.
pub trait Rearrangement<S: Shadow> {
    type Ports: PortList;
    type Result;

    fn forward(&self, targets: <Self::Ports as PortList>::Targets<'_>) -> Self::Result;
    fn reverse(&self, seed: Self::Result, targets: <Self::Ports as PortList>::Targets<'_>);
}

/// The sweep of a rearrangement.
pub struct Transposed<R, S>(pub(super) R, pub(super) PhantomData<S>);

impl<R: Rearrangement<S>, S: Shadow> Sweep<R::Result, R::Ports> for Transposed<R, S> {
    #[inline]
    fn sweep(&self, seed: R::Result, targets: <R::Ports as PortList>::Targets<'_>, _: Call<'_>) {
        self.0.reverse(seed, targets);
    }
}

pub(super) type PortsOf<R, T, K> = <R as Rearrangement<crate::protocol::ShadowOf<T, K>>>::Ports;
pub(super) type ResultOf<R, T, K> = <R as Rearrangement<crate::protocol::ShadowOf<T, K>>>::Result;
pub(super) type PullbackOf<R, T, K> = crate::protocol::Pullback<
    PortsOf<R, T, K>,
    ResultOf<R, T, K>,
    Transposed<R, crate::protocol::ShadowOf<T, K>>,
>;

/// Declares a trait with the three siblings of each listed method. An entry reads
/// `fn name(&self, arguments) -> Output = the rearrangement, built before the call`.
macro_rules! rearranging_siblings {
    (
        trait $Trait:ident<T $(: $Bound:ident)?> for $Receiver:ty;
        $(fn $name:ident $([$G:ident: $($bounds:tt)*])? (&$([$mut:tt])? $this:ident $(, $argument:ident: $Argument:ty)*) -> $Output:ty = $R:ident $(<$A:ty>)? $(($($state:expr),*))?;)*
    ) => { pastey::paste! {
        pub trait $Trait<T: Differentiable> {$(
            fn [<__reverse_ $name>]<$($G: $($bounds)*)?>(&$($mut)? self, $($argument: $Argument,)* call: Call<'_>) -> ($Output, PullbackOf<$R<$($A)?>, T, Single>);

            fn [<__forward_ $name>]<$($G: $($bounds)*,)? K: Kind>(
                &$($mut)? self, $($argument: $Argument,)* call: Call<'_, K>, tangents: impl Lenders<PortsOf<$R<$($A)?>, T, K>>,
            ) -> ($Output, ResultOf<$R<$($A)?>, T, K>);

            fn [<__second_ $name>]<$($G: $($bounds)*)?>(
                &$($mut)? self, $($argument: $Argument,)* call: Call<'_>, tangents: impl Lenders<PortsOf<$R<$($A)?>, T, Single>>,
            ) -> ($Output, ResultOf<$R<$($A)?>, T, Single>, PullbackOf<$R<$($A)?>, T, Dual>);
        )*}

        impl<T: Differentiable $(+ $Bound)?> $Trait<T> for $Receiver {$(
            #[inline]
            #[track_caller]
            fn [<__reverse_ $name>]<$($G: $($bounds)*)?>(&$($mut)? self, $($argument: $Argument,)* call: Call<'_>) -> ($Output, PullbackOf<$R<$($A)?>, T, Single>) {
                call.check_receiver(&*self);
                let $this = self;
                let ports = (port(&*$this), $(port(&$argument),)*);
                let pullback = Pullback::from_sweep(ports, Transposed($R $(($($state),*))?, PhantomData));
                ($this.$name($($argument),*), pullback)
            }

            #[inline]
            #[track_caller]
            fn [<__forward_ $name>]<$($G: $($bounds)*,)? K: Kind>(
                &$($mut)? self, $($argument: $Argument,)* call: Call<'_, K>, tangents: impl Lenders<PortsOf<$R<$($A)?>, T, K>>,
            ) -> ($Output, ResultOf<$R<$($A)?>, T, K>) {
                call.check_receiver(&*self);
                let $this = self;
                let (ports, rearrangement) = ((port(&*$this), $(port(&$argument),)*), $R $(($($state),*))?);
                let output = $this.$name($($argument),*);
                (output, tangents.lend_all(&ports, |targets| Rearrangement::<T::Shadow<K>>::forward(&rearrangement, targets)))
            }

            #[inline]
            #[track_caller]
            fn [<__second_ $name>]<$($G: $($bounds)*)?>(
                &$($mut)? self, $($argument: $Argument,)* call: Call<'_>, tangents: impl Lenders<PortsOf<$R<$($A)?>, T, Single>>,
            ) -> ($Output, ResultOf<$R<$($A)?>, T, Single>, PullbackOf<$R<$($A)?>, T, Dual>) {
                let $this = self;
                let ports = (port(&*$this), $(port(&$argument),)*);
                let pullback = Pullback::from_sweep(ports, Transposed($R $(($($state),*))?, PhantomData));
                let (output, tangent) = $this.[<__forward_ $name>]($($argument,)* call, tangents);
                (output, tangent, pullback)
            }
        )*}
    }};
}
pub(super) use rearranging_siblings;
