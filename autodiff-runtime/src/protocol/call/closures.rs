//! The shadows of what a differentiated closure captures and is given.

use crate::protocol::{
    Call, Lend, LentShadow, Port, PortFor, Shadow, Slice, SliceArgument, Storage, TypeToken, Value,
    port,
};

/// The shadows of a closure's captures.
#[inline(always)]
pub fn captures<'a, K, Env>(_: TypeToken<Env>, call: &mut Call<'a, K, Env>) -> &'a mut Env {
    call.env()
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

/// Lends a shadow to a closure. Unlike a sibling, a closure cannot be generic over its lenders.
#[inline(always)]
pub fn lent_to_closure<'a, T, A, L>(
    _: TypeToken<*const T>,
    lender: &'a mut L,
    argument: &A,
) -> LentShadow<'a, L, T::Port>
where
    T: ClosureTangent<A> + Storage + ?Sized,
    A: ?Sized,
    L: Lend<T::Port> + ?Sized,
{
    LentShadow::new(lender, &port(argument))
}

#[inline(always)]
pub fn lent<'a, T: Storage + ?Sized, L: Lend<P> + ?Sized, P: Port<Target = T>>(
    _: TypeToken<*const T>,
    lent_shadow: &'a mut LentShadow<'_, L, P>,
) -> &'a mut T {
    lent_shadow.get()
}
