//! The siblings of methods that call a closure once for each element, such as `map`.

use crate::memory::Buffer;
use crate::protocol::{
    Call, Mutable, NoGradient, PortFor, Project, Pullback, Shadow, Sweep, Turn, TypeToken, Value,
    at, take,
};
use core::marker::PhantomData;

/// A shadow with a part of type `S` at each position.
pub trait Elements<S>: Shadow + Project<usize, Out = S> {}

impl<S, W: Shadow + Project<usize, Out = S>> Elements<S> for W {}

/// The context of a call, with the types of the receiver's tangent and adjoint. No bound could
/// name them, since the receiver need not be `Differentiable`.
pub struct Over<'a, K, Tangent, Adjoint>(pub(crate) Call<'a, K>, PhantomData<(Tangent, Adjoint)>);

pub trait Context<C, Shadows> {
    fn new(call: C) -> Self;
}

impl<'a, K, Shadows> Context<Call<'a, K>, Shadows> for Call<'a, K> {
    #[inline]
    fn new(call: Self) -> Self {
        call
    }
}

impl<'a, K, T, A> Context<Call<'a, K>, (TypeToken<T>, TypeToken<A>)> for Over<'a, K, T, A> {
    #[inline]
    fn new(call: Call<'a, K>) -> Self {
        Self(call, PhantomData)
    }
}

/// Whichever context the sibling takes.
#[inline]
pub fn context<R: Context<C, Shadows>, C, Shadows>(call: C, _: Shadows) -> R {
    R::new(call)
}

/// The port of a receiver, which decides where the shadows of the closure's results go.
pub trait Receiver<Filled>: PortFor<()> {
    type Result;

    fn finish(whole: &mut Self::Target, filled: Filled) -> Self::Result;
    fn unfinish(whole: &mut Self::Target, seed: Self::Result) -> Filled;
}

impl<W: Shadow, Filled> Receiver<Filled> for Value<W> {
    type Result = Filled;

    #[inline]
    fn finish(_: &mut W, filled: Filled) -> Filled {
        filled
    }
    #[inline]
    fn unfinish(_: &mut W, seed: Filled) -> Filled {
        seed
    }
}

pub type Overwritten<W> = Mutable<Value<W>>;

impl<W: Shadow> Receiver<W> for Overwritten<W> {
    type Result = NoGradient;

    #[inline]
    fn finish(whole: &mut W, filled: W) -> NoGradient {
        *whole = filled;
        NoGradient
    }
    #[inline]
    fn unfinish(whole: &mut W, _: NoGradient) -> W {
        take(whole)
    }
}

pub type ResultOf<R, Filled> = <R as Receiver<Filled>>::Result;
pub type ItemPullback<S, Seed, Sw> = Pullback<(Value<S>,), Seed, Sw>;
pub type MapPullback<R, Env, Filled, P> =
    Pullback<(R, Value<Env>), ResultOf<R, Filled>, Calls<Filled, P>>;

/// The pullback of each call, with the position of its result in `Filled`.
pub struct Calls<Filled, P>(Buffer<(usize, P)>, PhantomData<Filled>);

impl<Filled, P> Calls<Filled, P> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(Buffer::new(), PhantomData)
    }

    #[inline]
    pub(crate) fn record(&mut self, position: usize, pullback: P) {
        self.0.push((position, pullback));
    }

    #[inline]
    pub(crate) fn last_first<Seed: Shadow>(
        &self,
        mut seeds: Filled,
        mut pull: impl FnMut(usize, &P, Seed),
    ) where
        Filled: Elements<Seed>,
    {
        for (position, pullback) in self.0.iter().rev() {
            pull(*position, pullback, take(at(&mut seeds, *position)));
        }
    }
}

impl<R, Env, Filled, S, Seed, Sw> Sweep<R::Result, (R, Value<Env>)>
    for Calls<Filled, ItemPullback<S, Seed, Sw>>
where
    R: Receiver<Filled, Target: Elements<S>>,
    Env: Shadow,
    Filled: Elements<Seed>,
    S: Shadow,
    Seed: Shadow,
    Sw: Sweep<Seed, (Value<S>,), Env>,
{
    #[inline]
    fn sweep(&self, seed: R::Result, (whole, env): (&mut R::Target, &mut Env), _: Call<'_>) {
        self.last_first(R::unfinish(whole, seed), |position, pullback, seed| {
            pullback.pull(seed, (at(whole, position),), Call::new(env, &[]));
        });
    }
}

/// The context of one call of the closure, whose captures have the shadow `env`.
#[inline]
#[track_caller]
pub(crate) fn inner<'a, K, Env>(outer: &Call<'_, K>, env: &'a mut Env) -> Call<'a, K, Env> {
    Call::new(env, &[]).within(outer.depth()).repeated()
}

/// Runs one call of the closure, and tells a trace about it.
#[inline]
#[cfg_attr(not(feature = "inspect"), expect(unused_variables))]
pub(crate) fn reported<R>(outer: &Call<'_>, turn: Turn, run: impl FnOnce() -> R) -> R {
    #[cfg(feature = "inspect")]
    if outer.depth().is_traced() {
        return crate::trace::hooks::turn(turn, run);
    }
    run()
}

/// A member of a trait, as the trait declares it or as its one impl defines it.
macro_rules! member {
    (declare {$($header:tt)*} $_body:tt) => { $($header)*; };
    (define {$($header:tt)*} $body:tt) => { #[inline] #[track_caller] $($header)* $body };
}

/// Declares a trait with the siblings of each listed method. The body runs the plain method, with
/// `each(position, item)` in the place of the closure.
macro_rules! mapping_siblings {
    (trait $Trait:ident[$($generics:tt)*][$($arguments:tt)*] for $Receiver:ty; $($methods:tt)*) => {
        pub trait $Trait<$($generics)*> { mapping_siblings!(@ declare $($methods)*); }
        impl<$($generics)*> $Trait<$($arguments)*> for $Receiver { mapping_siblings!(@ define $($methods)*); }
    };
    (@ $member:ident $(
        fn $name:ident[$($G:tt)*]($this:ident: $This:ty as $Port:ident, $each:ident: Fn($Item:ty) -> $Returned:ty) -> $Output:ty
        $(where [$($bounds:tt)*])? $body:block
    )*) => { pastey::paste! {$(
        $crate::std_types::methods::each::member! { $member {
            fn [<__reverse_ $name>]<$($G)* W: each::Elements<Part>, Part, Filled, Seed, Sw, Env: Shadow>(
                $this: $This,
                f: impl FnMut($Item, Call<'_>) -> ($Returned, each::ItemPullback<Part, Seed, Sw>),
                call: each::Over<'_, Single, W, W>,
            ) -> ($Output, each::MapPullback<$Port<W>, Env, Filled, each::ItemPullback<Part, Seed, Sw>>)
            where $Port<W>: each::Receiver<Filled>, Sw: Sweep<Seed, (Value<Part>,), Env>, Part: Shadow, $($($bounds)*)?
        } {
            let (mut f, mut calls) = (f, each::Calls::new());
            let mut $each = |position, item| {
                let (value, pullback) = each::reported(&call.0, $crate::protocol::Turn::Map(position), || f(item, each::inner(&call.0, nothing())));
                calls.record(position, pullback);
                value
            };
            ($body, Pullback::from_sweep((port(&()), port(&())), calls))
        }}

        $crate::std_types::methods::each::member! { $member {
            fn [<__forward_ $name>]<$($G)* W: each::Elements<Part>, Part, Filled: each::Elements<Pushed>, Pushed, Env: Shadow, K: Kind, Unused>(
                $this: $This,
                f: impl FnMut($Item, Call<'_, K, Env>, (&mut Part,)) -> ($Returned, Pushed),
                call: each::Over<'_, K, W, Unused>,
                tangents: impl Lenders<($Port<W>, Value<Env>)>,
            ) -> ($Output, each::ResultOf<$Port<W>, Filled>)
            where $Port<W>: each::Receiver<Filled, Target = W>, $($($bounds)*)?
        } {
            let (mut f, mut filled) = (f, Filled::zero());
            tangents.lend_all(&(port(&()), port(&())), |(whole, env)| {
                let mut $each = |position: usize, item| {
                    let (value, tangent) = f(item, each::inner(&call.0, env), (at(whole, position),));
                    *at(&mut filled, position) = tangent;
                    value
                };
                ($body, <$Port<W> as each::Receiver<Filled>>::finish(whole, filled))
            })
        }}

        $crate::std_types::methods::each::member! { $member {
            fn [<__second_ $name>]<
                $($G)* T: each::Elements<Moved>, Moved, Moves: each::Elements<Pushed>, Pushed, TangentEnv: Shadow,
                W: each::Elements<Part>, Part: Shadow, Filled, Seed, Sw, Env: Shadow,
            >(
                $this: $This,
                f: impl FnMut($Item, Call<'_, Single, TangentEnv>, (&mut Moved,)) -> ($Returned, Pushed, each::ItemPullback<Part, Seed, Sw>),
                call: each::Over<'_, Single, T, W>,
                tangents: impl Lenders<($Port<T>, Value<TangentEnv>)>,
            ) -> ($Output, each::ResultOf<$Port<T>, Moves>, each::MapPullback<$Port<W>, Env, Filled, each::ItemPullback<Part, Seed, Sw>>)
            where
                $Port<T>: each::Receiver<Moves, Target = T>, $Port<W>: each::Receiver<Filled>,
                Sw: Sweep<Seed, (Value<Part>,), Env>, $($($bounds)*)?
        } {
            let (mut f, mut filled, mut calls) = (f, Moves::zero(), each::Calls::new());
            let (output, tangent) = tangents.lend_all(&(port(&()), port(&())), |(whole, env)| {
                let mut $each = |position: usize, item| {
                    let (value, tangent, pullback) = f(item, each::inner(&call.0, env), (at(whole, position),));
                    *at(&mut filled, position) = tangent;
                    calls.record(position, pullback);
                    value
                };
                ($body, <$Port<T> as each::Receiver<Moves>>::finish(whole, filled))
            });
            (output, tangent, Pullback::from_sweep((port(&()), port(&())), calls))
        }}
    )*}};
}
pub(crate) use {mapping_siblings, member};

/// What the macros here name.
pub(crate) mod names {
    pub(crate) use super::mapping_siblings;
    pub(crate) use crate::protocol::{
        Call, Kind, Lenders, Pullback, Shadow, Single, Sweep, Value, at, nothing, port,
    };
    pub(crate) use crate::std_types::methods::each;
}
