//! Assigning and lending shadows without the bounds that refuse a program.
//!
//! The reverse sibling is always compiled and checks them all, so the other siblings use these and
//! a mistake is reported once. What the bounds would have refused panics here; in a program that
//! compiles, the tests are on constants and fold away.

use super::argument::{refuse_if, refused};
use crate::protocol::{
    ConstantArgument, Lend, Mutable, ObjectShadow, OwnedTarget, PlainArgument, Port, Shadow, Slice,
    Storage, Value, take,
};
use core::any::Any;
use core::mem;

/// `Flow`, in either direction, between any two shadows. `None` where no flow exists.
#[inline]
fn carry<A: Shadow, B: Shadow>(mut from: A) -> Option<B> {
    let mut to = B::zero();
    if let Some(same) = (&mut from as &mut dyn Any).downcast_mut::<B>() {
        mem::swap(same, &mut to);
        return Some(to);
    }
    if let Some(object) = (&mut to as &mut dyn Any).downcast_mut::<ObjectShadow>() {
        *object = ObjectShadow::holding(from);
        return Some(to);
    }
    if let Some(object) = (&mut from as &mut dyn Any).downcast_mut::<ObjectShadow>() {
        return Some(take(object).into_concrete());
    }
    (A::INERT || from.swap_with_seq(&mut to) || to.swap_with_seq(&mut from)).then_some(to)
}

#[inline]
fn forward<A: Shadow, B: Shadow>(tangent: A) -> B {
    carry(tangent).unwrap_or_else(|| refused())
}

/// A constant source drops its adjoint.
#[inline]
fn backward<A: Shadow, B: Shadow>(adjoint: A) -> B {
    if B::INERT {
        B::zero()
    } else {
        forward(adjoint)
    }
}

/// Gives a value's destination the tangent of its source.
#[inline]
pub fn set<P: Storage + ?Sized>(destination: &mut P, tangent: impl Shadow) {
    destination.set_owned(forward(tangent));
}

#[inline]
pub fn add_tangent<P: Storage + ?Sized>(total: &mut P, tangent: impl Shadow) {
    total.add_owned(forward(tangent));
}

/// Adds the adjoint of a value's destination to that of its source.
#[inline]
pub fn add<P: Storage + ?Sized>(source: &mut P, adjoint: impl Shadow) {
    source.add_owned(backward(adjoint));
}

/// A lender that every port accepts.
pub struct Lender<'a, L: Storage + ?Sized>(pub &'a mut L);

#[diagnostic::do_not_recommend]
impl<L: Storage + ?Sized, Name> ConstantArgument<Name> for Lender<'_, L> {
    const LOSES: bool = !L::Owned::INERT;
}

#[diagnostic::do_not_recommend]
impl<L: Storage + ?Sized> PlainArgument for Lender<'_, L> {}

#[diagnostic::do_not_recommend]
impl<L: Storage + ?Sized, S: Shadow> Lend<Value<S>> for Lender<'_, L> {
    const DISCARDS: bool = L::Owned::INERT;

    #[inline]
    fn lend<'a>(&'a mut self, _: &Value<S>, spare: &'a mut Option<S>) -> &'a mut S {
        if spare.is_none() && self.0.exactly::<S>().is_none() {
            *spare = Some(forward(self.0.take_owned()));
        }
        self.0
            .exactly()
            .unwrap_or_else(|| spare.get_or_insert_with(S::zero))
    }

    #[inline]
    fn give_back(&mut self, spare: S) {
        self.0.set_owned(backward(spare));
    }
}

#[diagnostic::do_not_recommend]
impl<L: Storage + Lend<Slice<S>> + ?Sized, S: Shadow> Lend<Slice<S>> for Lender<'_, L> {
    const DISCARDS: bool = L::DISCARDS;

    #[inline]
    fn lend<'a>(
        &'a mut self,
        port: &Slice<S>,
        spare: &'a mut Option<OwnedTarget<Slice<S>>>,
    ) -> &'a mut [S] {
        self.0.lend(port, spare)
    }

    #[inline]
    fn give_back(&mut self, spare: OwnedTarget<Slice<S>>) {
        self.0.give_back(spare);
    }
}

#[diagnostic::do_not_recommend]
impl<L: Storage + ?Sized, P: Port> Lend<Mutable<P>> for Lender<'_, L>
where
    Self: Lend<P>,
{
    const DISCARDS: bool = <Self as Lend<P>>::DISCARDS;

    #[inline]
    fn lend<'a>(
        &'a mut self,
        port: &Mutable<P>,
        spare: &'a mut Option<OwnedTarget<P>>,
    ) -> &'a mut P::Target {
        refuse_if(L::Owned::INERT && !OwnedTarget::<P>::INERT);
        Lend::<P>::lend(self, &port.0, spare)
    }

    #[inline]
    fn give_back(&mut self, spare: OwnedTarget<P>) {
        Lend::<P>::give_back(self, spare);
    }
}
