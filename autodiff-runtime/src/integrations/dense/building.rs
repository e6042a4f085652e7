//! The siblings of constructors that ask a closure for each element, such as `from_fn`.

use crate::protocol::{Call, NoGradient, Pullback, Shadow, Sweep, Unread, Value, nothing};
use crate::rules::same_type;
use crate::std_types::methods::each::{Calls, Elements};

/// The port of a coordinate that the closure is given.
pub type Coordinate = Value<NoGradient>;

pub struct Built<Filled, P>(pub Calls<Filled, P>);

macro_rules! sweeps {
    ($([$($size:ident)*] [$($coordinate:ident)*])*) => {$(
        impl<Env: Shadow, Filled: Elements<Seed>, Seed: Shadow, Sw> Sweep<Filled, ($(same_type!($size, Unread),)* Value<Env>,)>
            for Built<Filled, Pullback<($(same_type!($coordinate, Coordinate),)*), Seed, Sw>>
        where
            Sw: Sweep<Seed, ($(same_type!($coordinate, Coordinate),)*), Env>,
        {
            #[inline]
            fn sweep(&self, seeds: Filled, (.., env): ($(same_type!($size, &mut NoGradient),)* &mut Env,), _: Call<'_>) {
                self.0.last_first(seeds, |_, pullback, seed| {
                    $(let $coordinate = nothing();)*
                    pullback.pull(seed, ($($coordinate,)*), Call::new(env, &[]));
                });
            }
        }
    )*};
}
sweeps!([shape] [index] [] [i j] [len] [i j] [rows columns] [i j]);

/// Declares a trait with the siblings of one constructor. The body runs the plain one, with
/// `each(position, coordinates..)` in the place of the closure.
macro_rules! building_siblings {
    (trait $Trait:ident[$($generics:tt)*][$($arguments:tt)*] for $Built:ty; $($method:tt)*) => {
        pub trait $Trait<$($generics)*>: Sized { building_siblings!(@ declare $($method)*); }
        impl<$($generics)*> $Trait<$($arguments)*> for $Built { building_siblings!(@ define $($method)*); }
    };
    (@ $member:ident fn $name:ident($($size:ident: $Size:ty,)* => $each:ident($($coordinate:ident: $Coordinate:ty),*) -> $Element:ty) $body:block) => {
        building_siblings! {
            @method $member $name [$($size: $Size,)*] [$($coordinate: $Coordinate,)*] $each, $Element, $body,
            [$($crate::rules::same_type!($size, $crate::protocol::Unread),)*] [$($crate::protocol::port(&$size),)*],
            ($($crate::rules::same_type!($coordinate, building::Coordinate),)*),
            ($($crate::rules::same_type!($coordinate, &mut $crate::protocol::NoGradient),)*)
        }
    };
    (
        @method $member:ident $name:ident [$($sizes:tt)*] [$($coordinate:ident: $Coordinate:ty,)*] $each:ident, $Element:ty, $body:block,
        [$($Unread:tt)*] [$($unread:tt)*], $Ports:ty, $Tangents:ty
    ) => { pastey::paste! {
        member! { $member {
            fn [<__reverse_ $name>]<Filled, Seed, Sw: Sweep<Seed, $Ports, Env>, Env: Shadow>(
                $($sizes)* f: impl FnMut($($Coordinate,)* Call<'_>) -> ($Element, Pullback<$Ports, Seed, Sw>), call: Call<'_>,
            ) -> (Self, Pullback<($($Unread)* Value<Env>,), Filled, building::Built<Filled, Pullback<$Ports, Seed, Sw>>>)
        } {
            let (mut f, mut calls, ports) = (f, each::Calls::new(), ($($unread)* port(&()),));
            let mut $each = |position, $($coordinate),*| {
                let (value, pullback) = each::reported(&call, $crate::protocol::Turn::Build(position), || f($($coordinate,)* each::inner(&call, nothing())));
                calls.record(position, pullback);
                value
            };
            ($body, Pullback::from_sweep(ports, building::Built(calls)))
        }}

        member! { $member {
            fn [<__forward_ $name>]<Filled: each::Elements<Pushed>, Pushed, Env: Shadow, K: Kind>(
                $($sizes)* f: impl FnMut($($Coordinate,)* Call<'_, K, Env>, $Tangents) -> ($Element, Pushed), call: Call<'_, K>,
                tangents: impl Lenders<($($Unread)* Value<Env>,)>,
            ) -> (Self, Filled)
        } {
            let (mut f, mut filled) = (f, Filled::zero());
            tangents.lend_all(&($($unread)* port(&()),), |(.., env)| {
                let mut $each = |position: usize, $($coordinate),*| {
                    let (value, tangent) = f($($coordinate,)* each::inner(&call, env), ($(building_siblings!(@nothing $coordinate),)*));
                    *at(&mut filled, position) = tangent;
                    value
                };
                ($body, filled)
            })
        }}

        member! { $member {
            fn [<__second_ $name>]<Moves: each::Elements<Pushed>, Pushed, TangentEnv: Shadow, Filled, Seed, Sw: Sweep<Seed, $Ports, Env>, Env: Shadow>(
                $($sizes)* f: impl FnMut($($Coordinate,)* Call<'_, Single, TangentEnv>, $Tangents) -> ($Element, Pushed, Pullback<$Ports, Seed, Sw>),
                call: Call<'_>, tangents: impl Lenders<($($Unread)* Value<TangentEnv>,)>,
            ) -> (Self, Moves, Pullback<($($Unread)* Value<Env>,), Filled, building::Built<Filled, Pullback<$Ports, Seed, Sw>>>)
        } {
            let (mut f, mut filled, mut calls, ports) = (f, Moves::zero(), each::Calls::new(), ($($unread)* port(&()),));
            let built = tangents.lend_all(&($($unread)* port(&()),), |(.., env)| {
                let mut $each = |position: usize, $($coordinate),*| {
                    let (value, tangent, pullback) = f($($coordinate,)* each::inner(&call, env), ($(building_siblings!(@nothing $coordinate),)*));
                    *at(&mut filled, position) = tangent;
                    calls.record(position, pullback);
                    value
                };
                $body
            });
            (built, filled, Pullback::from_sweep(ports, building::Built(calls)))
        }}
    }};
    (@nothing $_coordinate:ident) => { nothing() };
}
pub(crate) use building_siblings;
