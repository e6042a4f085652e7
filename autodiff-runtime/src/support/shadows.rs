//! The operations on shadows and their witnesses that only compiled bodies need.

use crate::shadow::Places;
use crate::{Port, Shadow, Storage, Witness, convert};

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

#[inline(always)]
pub fn port_type<P: Port>(_: &P) -> Witness<<P::Target as Storage>::Owned> {
    Witness::new()
}

#[inline(always)]
pub fn first<A, B>(_: Witness<(A, B)>) -> Witness<A> {
    Witness::new()
}

#[inline(always)]
pub fn second<A, B>(_: Witness<(A, B)>) -> Witness<B> {
    Witness::new()
}

/// Tells the forward sweep, through `witness`, what a call's pullback is lent.
#[inline(always)]
pub fn witnessed<L: Places>(_: Witness<L::Owned>, lenders: L) -> L {
    lenders
}
