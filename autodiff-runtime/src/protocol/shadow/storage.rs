//! The linear statements of generated code: reading, writing and adding to shadow places.

use super::{Flow, Seq, Shadow, convert};
use crate::protocol::Pair;
use core::any::Any;
use core::mem;

/// A place that holds a shadow: the shadow itself, or a slice of shadows.
pub trait Storage: 'static {
    type Owned: Shadow;

    fn take_owned(&mut self) -> Self::Owned;
    fn to_shadow(&self) -> Self::Owned;
    fn add_owned(&mut self, shadow: Self::Owned);
    fn set_owned(&mut self, shadow: Self::Owned);
    /// The place itself, if its type is `S`.
    fn exactly<S: 'static>(&mut self) -> Option<&mut S>;
}

impl<S: Shadow> Storage for S {
    type Owned = S;

    #[inline]
    fn take_owned(&mut self) -> S {
        mem::replace(self, S::zero())
    }
    #[inline]
    fn to_shadow(&self) -> S {
        self.clone()
    }
    #[inline]
    fn add_owned(&mut self, shadow: S) {
        self.accumulate(shadow);
    }
    #[inline]
    fn set_owned(&mut self, shadow: S) {
        *self = shadow;
    }
    #[inline]
    fn exactly<T: 'static>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }
}

impl<S: Shadow> Storage for [S] {
    type Owned = Seq<S>;

    #[inline]
    fn take_owned(&mut self) -> Seq<S> {
        Seq::from_fn(self.len(), |i| take(&mut self[i]))
    }
    #[inline]
    fn to_shadow(&self) -> Seq<S> {
        Seq::from_fn(self.len(), |i| self[i].clone())
    }

    #[inline]
    fn add_owned(&mut self, mut shadow: Seq<S>) {
        for (sum, item) in self.iter_mut().zip(shadow.stored()) {
            sum.accumulate(take(item));
        }
    }

    #[inline]
    fn set_owned(&mut self, mut shadow: Seq<S>) {
        let stored = shadow.stored().len().min(self.len());
        let (head, tail) = self.split_at_mut(stored);
        head.swap_with_slice(shadow.grown(stored));
        tail.fill_with(S::zero);
    }

    #[inline]
    fn exactly<T: 'static>(&mut self) -> Option<&mut T> {
        None
    }
}

/// Moves the shadow out, leaving zero.
#[inline]
pub fn take<P: Storage + ?Sized>(place: &mut P) -> P::Owned {
    place.take_owned()
}

/// Copies the shadow.
#[inline]
pub fn read<P: Storage + ?Sized>(place: &mut P) -> P::Owned {
    place.to_shadow()
}

#[inline]
pub fn clear<P: Storage + ?Sized>(place: &mut P) {
    place.set_owned(Shadow::zero());
}

/// Whether the place can hold no numbers.
#[inline]
pub fn inert<P: Storage + ?Sized>(_: &mut P) -> bool {
    P::Owned::INERT
}

/// Adds the adjoint of a value's destination to that of its source.
#[inline]
pub fn add<P: Storage + ?Sized, D>(source: &mut P, adjoint: D)
where
    P::Owned: Flow<D>,
{
    source.add_owned(<P::Owned as Flow<D>>::backward(adjoint));
}

/// Gives a value's destination the tangent of its source.
#[inline]
pub fn set<P: Storage + ?Sized, S: Flow<P::Owned>>(destination: &mut P, tangent: S) {
    destination.set_owned(S::forward(tangent));
}

/// [`add`] of `adjoint` times the number `by`, with the zero rule.
#[inline]
pub fn add_scaled<P: Storage + ?Sized, D: Shadow, N: Shadow>(source: &mut P, adjoint: &D, by: N)
where
    P::Owned: Flow<D>,
{
    if P::Owned::INERT {
        return;
    }
    let tangent = if N::LANES == 2 {
        by.lane_as_f64(1)
    } else {
        0.0
    };
    let mut scaled = adjoint.clone();
    scaled.scale(Pair::new(by.lane_as_f64(0), tangent));
    add::<P, D>(source, scaled);
}

#[inline(always)]
#[track_caller]
pub fn set_converted<P: Storage + ?Sized>(destination: &mut P, tangent: impl Shadow) {
    destination.set_owned(convert(tangent));
}

#[inline(always)]
#[track_caller]
pub fn add_converted<P: Storage + ?Sized>(source: &mut P, adjoint: impl Shadow) {
    source.add_owned(convert(adjoint));
}

/// The number one, given a zero of its type.
#[inline(always)]
pub fn unit_seed<N: Shadow>(mut zero: N) -> N {
    zero.set_lane_from_f64(0, 1.0);
    zero
}
