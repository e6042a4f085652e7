//! The siblings of std's `map`, for receivers whose type the macro cannot see.
#![allow(
    clippy::needless_arbitrary_self_type,
    reason = "the macros take a receiver like any parameter"
)]

use super::each::names::*;
use crate::protocol::{Differentiable, Dual, Leaves, Real, Seq, ShadowOf, Visitor};
use crate::std_types::Term;
use alloc::vec::Vec;
use core::iter::Sum;

/// Gives each item its position.
#[inline]
pub(crate) fn counting<T, U>(mut each: impl FnMut(usize, T) -> U) -> impl FnMut(T) -> U {
    let mut positions = 0..;
    move |item| each(positions.next().unwrap_or_default(), item)
}

mapping_siblings! {
    trait ArrayMap[A, const N: usize][A, N] for [A; N];
    fn map[B,](self: Self as Value, each: Fn(A) -> B) -> [B; N] { self.map(counting(&mut each)) }
}

mapping_siblings! {
    trait OptionMap[A][A] for Option<A>;
    fn map[B,](self: Self as Value, each: Fn(A) -> B) -> Option<B> { self.map(|item| each(0, item)) }
}

mapping_siblings! {
    trait ResultMap[A, E][A, E] for Result<A, E>;
    fn map[B,](self: Self as Value, each: Fn(A) -> B) -> Result<B, E> { self.map(|item| each(0, item)) }
}

mapping_siblings! {
    trait IteratorMap[I: Iterator][I] for I;
    fn map[B,](self: Self as Value, each: Fn(I::Item) -> B) -> EndThisIteratorInTheSameExpression<B> {
        EndThisIteratorInTheSameExpression(self.map(counting(&mut each)).collect())
    }
}

mapping_siblings! {
    trait MappedMap[A][A] for EndThisIteratorInTheSameExpression<A>;
    fn map[B,](self: Self as Value, each: Fn(A) -> B) -> EndThisIteratorInTheSameExpression<B> {
        EndThisIteratorInTheSameExpression(self.0.into_iter().map(counting(&mut each)).collect())
    }
}

/// The items of a mapped iterator, computed at once. That is only right if all are used, so this
/// is no iterator, and rustc quotes its name at any other use than a sum.
pub struct EndThisIteratorInTheSameExpression<T>(Vec<T>);

impl<T: Differentiable> Differentiable for EndThisIteratorInTheSameExpression<T> {
    type Gradient = Vec<T::Gradient>;
    type Shadow<K: Kind> = Seq<T::Shadow<K>>;

    fn zero_gradient(&self) -> Self::Gradient {
        self.0.zero_gradient()
    }
    fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real) {
        self.0.add_scaled(gradient, scale);
    }
    fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
        Vec::<T>::write_lane::<K>(gradient, shadow, lane);
    }
    fn read_lane<K: Kind>(
        gradient: &mut Self::Gradient,
        shadow: &mut Self::Shadow<K>,
        lane: usize,
    ) {
        Vec::<T>::read_lane::<K>(gradient, shadow, lane);
    }
}

impl<T: Leaves> Leaves for EndThisIteratorInTheSameExpression<T> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        self.0.visit_leaves(visitor);
    }
    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        self.0.visit_leaves_mut(visitor);
    }
}

/// The sweep of a sum of this many terms.
pub struct Spread(usize);

impl<S: Shadow> Sweep<S, (Value<Seq<S>>,)> for Spread {
    #[inline]
    fn sweep(&self, seed: S, (terms,): (&mut Seq<S>,), _: Call<'_>) {
        for term in terms.grown(self.0) {
            term.accumulate(seed.clone());
        }
    }
}

type Terms<N, K> = (Value<Seq<ShadowOf<N, K>>>,);
type SumPullback<N, K> = Pullback<Terms<N, K>, ShadowOf<N, K>, Spread>;

impl<T> EndThisIteratorInTheSameExpression<T> {
    #[inline]
    pub fn sum<N: Sum<T>>(self) -> N {
        self.0.into_iter().sum()
    }

    #[inline]
    pub fn __reverse_sum<N, Case>(self, _: Call<'_>) -> (N, SumPullback<N, Single>)
    where
        T: Term<N, Case>,
        N: Sum<T> + Differentiable,
    {
        let pullback = Pullback::from_sweep((port(&()),), Spread(self.0.len()));
        (self.sum(), pullback)
    }

    #[inline]
    pub fn __forward_sum<N, Case, K: Kind>(
        self,
        _: Call<'_, K>,
        tangents: impl Lenders<Terms<N, K>>,
    ) -> (N, ShadowOf<N, K>)
    where
        T: Term<N, Case>,
        N: Sum<T> + Differentiable,
    {
        let mut total = ShadowOf::<N, K>::zero();
        tangents.lend_all(&(port(&()),), |(terms,)| {
            for term in terms.stored() {
                total.accumulate(term.clone());
            }
        });
        (self.sum(), total)
    }

    #[inline]
    pub fn __second_sum<N, Case>(
        self,
        call: Call<'_>,
        tangents: impl Lenders<Terms<N, Single>>,
    ) -> (N, ShadowOf<N, Single>, SumPullback<N, Dual>)
    where
        T: Term<N, Case>,
        N: Sum<T> + Differentiable,
    {
        let pullback = Pullback::from_sweep((port(&()),), Spread(self.0.len()));
        let (total, tangent) = self.__forward_sum(call, tangents);
        (total, tangent, pullback)
    }
}
