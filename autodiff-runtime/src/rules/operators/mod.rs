//! The operators' siblings for floats and integers.

mod arithmetic;
mod conversions;
mod sums;

use crate::protocol::op::{Neg, operator_siblings};
use crate::protocol::{
    Call, Lend, LentShadow, Mutable, NoGradient, Pair, PortFor, Pullback, Shadow, Single, Sweep,
    Value, convert, port,
};
use crate::rules::Smooth;
use arithmetic::{Assign, Binary, Linear, Primitive};
use core::{borrow::Borrow, ops};

type NumberOf<T, K = Single> = <T as Primitive>::Number<K>;
type FloatOf<T> = <T as Primitive>::Float;
type DualOf<T> = <T as Primitive>::DualNumber;

/// The sweep of the operator `O` or its compound assignment, with partial derivatives of type `P`.
pub struct BinarySweep<O: Binary, P: Smooth + 'static>(O::Saved<P>);

impl<O: Binary, P: Smooth + 'static, N: Linear<P>> Sweep<N, (Value<N>, Value<N>)>
    for BinarySweep<O, P>
{
    #[inline]
    fn sweep(&self, seed: N, (left, right): (&mut N, &mut N), _: Call<'_>) {
        let adjoints = O::scale(self.0, seed, seed);
        left.accumulate(adjoints.0);
        right.accumulate(adjoints.1);
    }
}

impl<O: Binary, P: Smooth + 'static, N: Linear<P>> Sweep<NoGradient, (Mutable<Value<N>>, Value<N>)>
    for BinarySweep<O, P>
{
    #[inline]
    fn sweep(&self, _: NoGradient, (left, right): (&mut N, &mut N), _: Call<'_>) {
        let adjoints = O::scale(self.0, *left, *left);
        *left = adjoints.0;
        right.accumulate(adjoints.1);
    }
}

#[inline]
#[track_caller]
fn reverse<O: Binary, T: Primitive>(left: T, right: T) -> (T, BinarySweep<O, T::Float>) {
    let result = O::apply(left, right);
    (
        result,
        BinarySweep(O::save(
            left.as_float(),
            right.as_float(),
            result.as_float(),
        )),
    )
}

#[inline]
#[track_caller]
fn forward<O: Binary, T: Primitive, N: Linear<T::Float>>(
    left: T,
    right: T,
    tangents: (N, N),
) -> (T, N) {
    let (result, sweep) = reverse::<O, T>(left, right);
    let (mut tangent, from_right) = O::scale(sweep.0, tangents.0, tangents.1);
    tangent.accumulate(from_right);
    (result, tangent)
}

#[inline]
#[track_caller]
fn second<O: Binary, T: Primitive, N: Linear<T::Float>>(
    left: T,
    right: T,
    tangents: (N, N),
) -> (T, N, BinarySweep<O, Pair<T::Float>>) {
    let (result, tangent) = forward::<O, T, N>(left, right, tangents);
    let pair = |value: T, tangent: N| Pair::new(value.as_float(), convert(tangent));
    (
        result,
        tangent,
        BinarySweep(O::save(
            pair(left, tangents.0),
            pair(right, tangents.1),
            pair(result, tangent),
        )),
    )
}

#[inline]
fn lent_shadows<
    'l,
    'r,
    P: PortFor<()>,
    Q: PortFor<()>,
    L: Lend<P> + ?Sized,
    R: Lend<Q> + ?Sized,
>(
    (left, right): (&'l mut L, &'r mut R),
) -> (LentShadow<'l, L, P>, LentShadow<'r, R, Q>) {
    (
        LentShadow::new(left, &port(&())),
        LentShadow::new(right, &port(&())),
    )
}

/// The three siblings of one form of operands. `$shape!(part, N)` gives a port or the result's shadow, for
/// operands with the shadow `N`; the bodies give the result, then its tangent and the sweep as their mode needs.
macro_rules! siblings {
    (
        impl[$($generics:tt)*] $Marker:ty: ($L:ty, $R:ty) -> $Output:ty, $shape:ident of $T:ty,
        sweeps($Sweep:ty, $SecondSweep:ty),
        |$left:ident, $right:tt, $tangents:ident| $reverse:block $forward:block $second:block
    ) => {
        operator_siblings! {
            impl[$($generics)*] $Marker: ($L, $R) -> $Output, |$left, $right, $tangents|
            reverse($shape!(left, NumberOf<$T>), $shape!(right, NumberOf<$T>)) -> $shape!(result, NumberOf<$T>), $Sweep {
                let (result, sweep) = $reverse;
                (result, Pullback::from_sweep((port(&()), port(&())), sweep))
            }
            forward($shape!(left, NumberOf<$T, K>), $shape!(right, NumberOf<$T, K>)) -> $shape!(result, NumberOf<$T, K>) {
                let mut $tangents = lent_shadows::<Self::Left, Self::Right, _, _>($tangents);
                let $tangents = ($tangents.0.get(), $tangents.1.get());
                $forward
            }
            second($shape!(left, DualOf<$T>), $shape!(right, DualOf<$T>)) -> $shape!(result, DualOf<$T>), $SecondSweep {
                let mut $tangents = lent_shadows::<Self::TangentLeft, Self::TangentRight, _, _>($tangents);
                let $tangents = ($tangents.0.get(), $tangents.1.get());
                let (result, tangent, sweep) = $second;
                (result, tangent, Pullback::from_sweep((port(&()), port(&())), sweep))
            }
        }
    };
}

macro_rules! binary_shape {
    (result, $N:ty) => { $N };
    ($_side:ident, $N:ty) => { Value<$N> };
}

macro_rules! binary {
    ([$($generics:tt)*] $T:ty: $L:ty, $R:ty) => {
        siblings! {
            impl[O: Binary, $($generics)*] O: ($L, $R) -> $T, binary_shape of $T,
            sweeps(BinarySweep<O, FloatOf<$T>>, BinarySweep<O, Pair<FloatOf<$T>>>),
            |left, right, tangents|
            { reverse::<O, $T>(*left.borrow(), *right.borrow()) }
            { forward::<O, $T, _>(*left.borrow(), *right.borrow(), (*tangents.0, *tangents.1)) }
            { second::<O, $T, _>(*left.borrow(), *right.borrow(), (*tangents.0, *tangents.1)) }
        }
    };
}
binary!([T: Primitive,] T: T, T);
binary!([T: Primitive,] T: &T, T);
binary!([T: Primitive,] T: T, &T);

macro_rules! assign_shape {
    (left, $N:ty) => { Mutable<Value<$N>> };
    (right, $N:ty) => { Value<$N> };
    (result, $N:ty) => { NoGradient };
}

macro_rules! assign {
    ($($R:ty),*) => {$(
        siblings! {
            impl[O: Assign, T: Primitive,] O: (&mut T, $R) -> (), assign_shape of T,
            sweeps(BinarySweep<O::Operator, T::Float>, BinarySweep<O::Operator, Pair<T::Float>>),
            |left, right, tangents|
            {
                let (result, sweep) = reverse::<O::Operator, T>(*left, *right.borrow());
                *left = result;
                ((), sweep)
            }
            {
                (*left, *tangents.0) = forward::<O::Operator, T, _>(*left, *right.borrow(), (*tangents.0, *tangents.1));
                ((), NoGradient)
            }
            {
                let (result, tangent, sweep) = second::<O::Operator, T, _>(*left, *right.borrow(), (*tangents.0, *tangents.1));
                (*left, *tangents.0) = (result, tangent);
                ((), NoGradient, sweep)
            }
        }
    )*};
}
assign!(T, &T);

pub struct NegSweep;

impl<N: Shadow + ops::Neg<Output = N>> Sweep<N, (Value<N>, Value<NoGradient>)> for NegSweep {
    #[inline]
    fn sweep(&self, seed: N, (operand, _): (&mut N, &mut NoGradient), _: Call<'_>) {
        operand.accumulate(-seed);
    }
}

macro_rules! neg_shape {
    (left, $N:ty) => { Value<$N> };
    (right, $N:ty) => { Value<NoGradient> };
    (result, $N:ty) => { $N };
}

macro_rules! neg {
    ([$($generics:tt)*] $T:ty: $L:ty) => {
        siblings! {
            impl[$($generics)*] Neg: ($L, ()) -> $T, neg_shape of $T,
            sweeps(NegSweep, NegSweep),
            |operand, _, tangents|
            { (-operand, NegSweep) }
            { (-operand, -*tangents.0) }
            { (-operand, -*tangents.0, NegSweep) }
        }
    };
}
neg!([T: Primitive + ops::Neg<Output = T>,] T: T);

// A generic impl for references would overlap with the one for values, since other crates could make `&Theirs` a `Real`.
macro_rules! only_references {
    (signed: $($signed:ty),*; unsigned: $($unsigned:ty),*) => {
        $(binary!([] $signed: &$signed, &$signed); neg!([] $signed: &$signed);)*
        $(binary!([] $unsigned: &$unsigned, &$unsigned);)*
    };
}
only_references!(signed: f32, f64, i8, i16, i32, i64, i128, isize; unsigned: u8, u16, u32, u64, u128, usize);
