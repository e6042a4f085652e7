//! Reading tapes, and the operations on shadows that only compiled bodies need.

use core::marker::PhantomData;
use core::ops::Range;

use crate::shadow::Places;
use crate::{
    Call, Lend, Loan, Port, PortFor, Shadow, Slice, SliceArgument, Storage, Value, Witness,
    convert, port,
};

#[inline(always)]
pub fn run(start: usize, len: usize) -> Range<usize> {
    start..start + len
}

/// Takes the records from `start` on off the end of a view of a tape.
#[inline(always)]
pub fn since<'a, T>(tape: &mut &'a [T], start: usize) -> &'a [T] {
    let records;
    (*tape, records) = tape.split_at(start);
    records
}

#[inline(always)]
pub fn last<'a, T>(tape: &mut &'a [T], count: usize) -> &'a [T] {
    since(tape, tape.len() - count)
}

#[inline(always)]
pub fn last_first<T>(records: &[T]) -> impl Iterator<Item = (usize, &T)> {
    records.iter().enumerate().rev()
}

#[inline(always)]
pub fn backwards<T>(records: &[T]) -> core::iter::Rev<core::slice::Iter<'_, T>> {
    records.iter().rev()
}

/// What the forward sweep stored in a slot, on the path that is now being retraced.
#[inline(always)]
pub fn saved<T>(slot: &Option<T>) -> &T {
    slot.as_ref().expect("the forward sweep took this path")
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

/// The shadows of a closure's captures.
#[inline(always)]
pub fn captures<'a, K, Env>(_: Witness<Env>, call: &mut Call<'a, K, Env>) -> &'a mut Env {
    call.env()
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

/// The ports of a closure, which its receiver chooses.
pub trait PortsFor<Arguments> {
    fn of(arguments: Arguments) -> Self;
}

macro_rules! ports_for {
    ($($index:tt $P:ident $A:ident)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($P: PortFor<$A>, $A: ?Sized),*> PortsFor<($(&$A,)*)> for ($($P,)*) {
            #[inline(always)]
            fn of(arguments: ($(&$A,)*)) -> Self {
                ($(port(arguments.$index),)*)
            }
        }
    };
}
for_each_arity!(ports_for);

#[inline(always)]
pub fn ports_for<P: PortsFor<A>, A>(arguments: A) -> P {
    P::of(arguments)
}

/// Whether the caller will hand a slice parameter back to the pullback, unchanged.
pub struct Keeper<T> {
    position: Option<usize>,
    element: PhantomData<fn() -> T>,
}

impl<T: 'static> Keeper<T> {
    #[inline(always)]
    pub fn new<K, Env>(parameter: &[T], position: usize, call: &Call<'_, K, Env>) -> Self {
        let is_kept = call
            .kept::<[T]>(position)
            .is_some_and(|kept| core::ptr::eq(kept, parameter));
        Self {
            position: is_kept.then_some(position),
            element: PhantomData,
        }
    }

    /// For a slice that a closure captures, which has no position among its arguments.
    #[inline(always)]
    pub fn captured<K, Env>(slice: &[T], call: &Call<'_, K, Env>) -> Self {
        Self {
            position: call.position_of_kept(slice),
            element: PhantomData,
        }
    }

    #[inline(always)]
    pub fn is_kept(&self) -> bool {
        self.position.is_some()
    }

    #[inline(always)]
    pub fn recall<'a, K, Env>(&self, call: &Call<'a, K, Env>) -> Option<&'a [T]> {
        Some(
            call.kept(self.position?)
                .expect("the caller hands back what it promised"),
        )
    }
}

/// The tangent that a closure takes for an argument of type `A`, which decides the port.
pub trait ClosureTangent<A: ?Sized>: Storage {
    type Port: PortFor<A, Target = Self>;
}

impl<S: Shadow, A: ?Sized> ClosureTangent<A> for S {
    type Port = Value<S>;
}

impl<S: Shadow, A: SliceArgument + ?Sized> ClosureTangent<A> for [S] {
    type Port = Slice<S>;
}

/// A loan to a closure. Unlike a sibling, a closure cannot be generic over its lenders.
#[inline(always)]
pub fn closure_loan<'a, T, A, L>(
    _: Witness<*const T>,
    lender: &'a mut L,
    argument: &A,
) -> Loan<'a, L, T::Port>
where
    T: ClosureTangent<A> + Storage + ?Sized,
    A: ?Sized,
    L: Lend<T::Port> + ?Sized,
{
    Loan::new(lender, &port(argument))
}

#[inline(always)]
pub fn lent<'a, T: Storage + ?Sized, L: Lend<P> + ?Sized, P: Port<Target = T>>(
    _: Witness<*const T>,
    loan: &'a mut Loan<'_, L, P>,
) -> &'a mut T {
    loan.get()
}
