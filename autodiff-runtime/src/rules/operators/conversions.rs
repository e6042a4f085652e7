//! Std's own impls of `From` that keep a value's floats.

use crate::protocol::op::{self, operator_siblings};
use crate::protocol::{
    Call, Differentiable, Dual, Inert, Lend, LentShadow, Making, Maybe, NoGradient, Pullback,
    Shadow, ShadowOf, Single, Sweep, Value, convert, port, unchecked,
};
use alloc::{boxed::Box, collections::VecDeque, vec::Vec};

type Ports<S> = (Value<S>, Value<NoGradient>);

/// The sweep of such a conversion.
pub struct Carried;

impl<From: Shadow, To: Shadow> Sweep<To, Ports<From>> for Carried {
    #[inline]
    fn sweep(&self, seed: To, (source, _): (&mut From, &mut NoGradient), _: Call<'_>) {
        source.accumulate(carried(seed));
    }
}

#[inline]
fn carried<From: Shadow, To: Shadow>(shadow: From) -> To {
    if From::LANES > 0 || To::INERT {
        return convert(shadow);
    }
    let mut carried = To::zero();
    unchecked::set(&mut carried, shadow);
    carried
}

#[inline]
fn tangent<From: Shadow, To: Shadow>(lender: &mut (impl Lend<Value<From>> + ?Sized)) -> To {
    carried(LentShadow::new(lender, &port(&())).get().clone())
}

/// Each line gives the holder of the siblings, the two types, and the type that has the first one's shadow.
macro_rules! conversions {
    ($([$($generics:tt)*] $Holder:ty: $A:ty => $B:ty, as $Like:ty;)*) => {$(
        operator_siblings! {
            impl[$($generics)*] $Holder: ($A, Making<op::From, $B>) -> $B, |value, _, tangents|
            reverse(Value<ShadowOf<$Like, Single>>, Value<NoGradient>) -> ShadowOf<$B, Single>, Carried {
                (value.into(), Pullback::from_sweep((port(&()), port(&())), Carried))
            }
            forward(Value<ShadowOf<$Like, K>>, Value<NoGradient>) -> ShadowOf<$B, K> {
                (value.into(), tangent(tangents.0))
            }
            second(Value<ShadowOf<$Like, Dual>>, Value<NoGradient>) -> ShadowOf<$B, Dual>, Carried {
                (value.into(), tangent(tangents.0), Pullback::from_sweep((port(&()), port(&())), Carried))
            }
        }
    )*};
}

conversions! {
    [A: Inert + Into<B>, B: Differentiable,] op::From: A => B, as NoGradient;
    [T: Differentiable,] T: T => T, as T;
    [] f64: f32 => f64, as f32;
    [T: Differentiable, const N: usize,] Vec<T>: [T; N] => Vec<T>, as [T; N];
    [T: Differentiable + Copy,] Vec<T>: &[T] => Vec<T>, as [T];
    [T: Differentiable,] Vec<T>: VecDeque<T> => Vec<T>, as [T];
    [T: Differentiable,] VecDeque<T>: Vec<T> => VecDeque<T>, as [T];
    [T: Differentiable,] Box<[T]>: Vec<T> => Box<[T]>, as [T];
}

/// The sweep of `Some`.
pub struct Wrapped;

impl<S: Shadow> Sweep<Maybe<S>, Ports<S>> for Wrapped {
    #[inline]
    fn sweep(&self, seed: Maybe<S>, (source, _): (&mut S, &mut NoGradient), _: Call<'_>) {
        source.accumulate(seed.into_payload());
    }
}

operator_siblings! {
    impl[T: Differentiable,] Option<T>: (T, Making<op::From, Option<T>>) -> Option<T>, |value, _, tangents|
    reverse(Value<ShadowOf<T, Single>>, Value<NoGradient>) -> Maybe<ShadowOf<T, Single>>, Wrapped {
        (Some(value), Pullback::from_sweep((port(&()), port(&())), Wrapped))
    }
    forward(Value<ShadowOf<T, K>>, Value<NoGradient>) -> Maybe<ShadowOf<T, K>> {
        (Some(value), Maybe::new(tangent(tangents.0)))
    }
    second(Value<ShadowOf<T, Dual>>, Value<NoGradient>) -> Maybe<ShadowOf<T, Dual>>, Wrapped {
        (Some(value), Maybe::new(tangent(tangents.0)), Pullback::from_sweep((port(&()), port(&())), Wrapped))
    }
}

/// A bound on a type parameter names one holder, which for these has to be the float too.
macro_rules! from_integers {
    ($float:ty: $($integer:ty),*) => { conversions! { $([] $float: $integer => $float, as NoGradient;)* } };
}
from_integers!(f32: bool, i8, u8, i16, u16);
from_integers!(f64: bool, i8, u8, i16, u16, i32, u32);
