//! From a list of methods to a trait with their siblings.

use crate::protocol::{Call, NoGradient, Sweep, Unread};

/// Declares a trait with the siblings of each listed method, for floats of the type `F`.
///
/// A parameter that holds floats, and the result, are followed by their layout. The body runs the
/// plain method, and gives its result and the rule. Statements in brackets come first, and
/// may rebind a parameter.
macro_rules! siblings {
    (trait $Trait:ident[$($generics:tt)*][$($arguments:tt)*] for $Receiver:ty $(where [$($bounds:tt)*])?; $($methods:tt)*) => {
        pub trait $Trait<F: Real, $($generics)*> $(where $($bounds)*)? { siblings!(@ declare $($methods)*); }
        impl<F: Real, $($generics)*> $Trait<F, $($arguments)*> for $Receiver $(where $($bounds)*)? { siblings!(@ define $($methods)*); }
    };
    (@layout) => { Nothing };
    (@layout $Layout:ty) => { $Layout };
    (@operand $_constant:ident) => { &() };
    (@operand $operand:ident $_Layout:ty) => { &$operand };
    (@ $member:ident $(
        fn $name:ident $([$($G:tt)*])? ($($parameter:ident: $P:ty $(as $Layout:ty)?),*) -> $Output:ty as $Result:ty,
        $Rule:ty $(where [$($bounds:tt)*])? $([$($prelude:tt)*])? $body:block
    )*) => {$(
        siblings! {
            @method $member $name [$($($G)*)?] [$($parameter: $P,)*] [$($($bounds)*)?] $Output, $Result, $Rule,
            ($(siblings!(@layout $($Layout)?),)*), ($(siblings!(@operand $parameter $($Layout)?),)*), [$($($prelude)*)?] $body
        }
    )*};
    (
        @method $member:ident $name:ident [$($G:tt)*] [$($parameters:tt)*] [$($bounds:tt)*] $Output:ty, $Result:ty, $Rule:ty,
        $Layouts:ty, $operands:expr, [$($prelude:tt)*] $body:block
    ) => { pastey::paste! {
        member! { $member {
            fn [<__reverse_ $name>]<$($G)*>($($parameters)* _: Call<'_>) -> ($Output, PullbackOf<F, $Layouts, $Result, $Rule>)
            where $($bounds)*
        } {
            $($prelude)*
            let (begun, (result, rule)) = (Begun::<F, $Layouts, $Rule>::new($operands), $body);
            let pullback = begun.finish(&result, rule).reverse();
            (result, pullback)
        }}

        member! { $member {
            fn [<__forward_ $name>]<$($G)* K: Kind>(
                $($parameters)* _: Call<'_, K>, tangents: impl Lenders<PortsOf<$Layouts, K::Of<F>>>,
            ) -> ($Output, ShadowIn<$Result, K::Of<F>>)
            where $($bounds)*
        } {
            $($prelude)*
            let (begun, (result, rule)) = (Begun::<F, $Layouts, $Rule>::new($operands), $body);
            let tangent = begun.finish(&result, rule).forward::<K>(tangents);
            (result, tangent)
        }}

        member! { $member {
            fn [<__second_ $name>]<$($G)*>(
                $($parameters)* _: Call<'_>, tangents: impl Lenders<PortsOf<$Layouts, F>>,
            ) -> ($Output, ShadowIn<$Result, F>, PullbackOf<Pair<F>, $Layouts, $Result, $Rule>)
            where $($bounds)*
        } {
            $($prelude)*
            let (begun, (result, rule)) = (Begun::<F, $Layouts, $Rule>::new($operands), $body);
            let (tangent, pullback) = begun.finish(&result, rule).second(tangents);
            (result, tangent, pullback)
        }}
    }};
}
pub(crate) use siblings;

/// The same for methods whose result holds no floats.
#[allow(unused_macros, reason = "complex numbers have none")]
macro_rules! observers {
    (trait $Trait:ident[$($generics:tt)*][$($arguments:tt)*] for $Receiver:ty; $($methods:tt)*) => {
        pub trait $Trait<$($generics)*> { observers!(@ declare $($methods)*); }
        impl<$($generics)*> $Trait<$($arguments)*> for $Receiver { observers!(@ define $($methods)*); }
    };
    (@ports $($parameter:ident)?) => { ($crate::protocol::Unread, $($crate::rules::same_type!($parameter, $crate::protocol::Unread),)?) };
    (@ $member:ident $(fn $name:ident(&$this:ident $(, $parameter:ident: $P:ty)?) -> $Output:ty;)*) => { pastey::paste! {$(
        member! { $member {
            fn [<__reverse_ $name>]<Seed>(&$this, $($parameter: $P,)? _: Call<'_>) -> ($Output, Pullback<observers!(@ports $($parameter)?), Seed, Still>)
        } {
            let ports = ($crate::protocol::port(&()), $($crate::protocol::port(&$parameter),)?);
            ($this.$name($($parameter)?), Pullback::from_sweep(ports, Still))
        }}

        member! { $member {
            fn [<__forward_ $name>]<Tangent: Shadow, K>(
                &$this, $($parameter: $P,)? _: Call<'_, K>, _: impl Lenders<observers!(@ports $($parameter)?)>,
            ) -> ($Output, Tangent)
        } {
            ($this.$name($($parameter)?), Tangent::zero())
        }}

        member! { $member {
            fn [<__second_ $name>]<Tangent: Shadow, Seed>(
                &$this, $($parameter: $P,)? call: Call<'_>, _: impl Lenders<observers!(@ports $($parameter)?)>,
            ) -> ($Output, Tangent, Pullback<observers!(@ports $($parameter)?), Seed, Still>)
        } {
            let (result, pullback) = $this.[<__reverse_ $name>]($($parameter,)? call);
            (result, Tangent::zero(), pullback)
        }}
    )*}};
}
#[allow(unused_imports, reason = "complex numbers have none")]
pub(crate) use observers;

/// The sweep of a call whose result holds no floats.
pub struct Still;

impl<Seed> Sweep<Seed, (Unread,)> for Still {
    #[inline]
    fn sweep(&self, _: Seed, _: (&mut NoGradient,), _: Call<'_>) {}
}

impl<Seed> Sweep<Seed, (Unread, Unread)> for Still {
    #[inline]
    fn sweep(&self, _: Seed, _: (&mut NoGradient, &mut NoGradient), _: Call<'_>) {}
}

/// What the macros of this module name.
#[allow(unused_imports, reason = "each crate needs a part")]
pub(crate) mod names {
    pub(crate) use super::super::{rules::*, *};
    pub(crate) use crate::protocol::{Call, Kind, Lenders, Pair, Pullback, Real, Shadow};
    pub(crate) use crate::rules::Smooth;
    pub(crate) use crate::std_types::methods::each::member;
}
