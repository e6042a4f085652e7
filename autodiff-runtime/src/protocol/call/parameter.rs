//! Ports: the ways in which a parameter receives its argument's shadow.

use crate::protocol::{NoGradient, Shadow, Storage, TypeToken};
use core::marker::PhantomData;

pub trait Port: Copy + 'static {
    /// The shadow place that the callee works on.
    type Target: Storage + ?Sized;

    /// Whether the callee can change the argument.
    const IS_WRITTEN: bool = false;

    /// Whether this callee may in fact do so.
    #[inline]
    fn is_changed(&self) -> bool {
        false
    }

    #[inline]
    fn mark_only_read(&mut self) {}
}

/// The shadow that stands for a port's target when it is moved.
pub type OwnedTarget<P> = <<P as Port>::Target as Storage>::Owned;

/// A port that can be built for an argument of type `A`.
pub trait PortFor<A: ?Sized>: Port {
    fn for_argument(argument: &A) -> Self;
}

#[inline]
pub fn port<P: PortFor<A>, A: ?Sized>(argument: &A) -> P {
    P::for_argument(argument)
}

/// A parameter with the shadow `S`, taken by value or by shared reference.
pub struct Value<S>(PhantomData<fn() -> S>);
/// A parameter outside `wrt`; `Name` is a type named after it, for the error message.
pub struct Constant<Name>(PhantomData<fn() -> Name>);
/// A parameter of a function that has no derivative.
pub struct Plain(PhantomData<()>);
/// A parameter whose floats have no influence, like the receiver of `len`.
pub struct Unread(PhantomData<()>);

macro_rules! stateless_ports {
    ($([$($generics:tt)*] $port:ty => $target:ty),*) => {$(
        impl<$($generics)*> Port for $port {
            type Target = $target;
        }

        impl<A: ?Sized, $($generics)*> PortFor<A> for $port {
            #[inline]
            fn for_argument(_: &A) -> Self { Self(PhantomData) }
        }
    )*};
}
stateless_ports!([S: Shadow] Value<S> => S, [Name: 'static] Constant<Name> => NoGradient, [] Plain => NoGradient, [] Unread => NoGradient);

/// A slice parameter whose elements have the shadow `S`.
pub struct Slice<S> {
    pub(crate) len: usize,
    element: PhantomData<fn() -> S>,
}

impl<S: Shadow> Port for Slice<S> {
    type Target = [S];
}

impl<S: Shadow, A: SliceArgument + ?Sized> PortFor<A> for Slice<S> {
    #[inline]
    fn for_argument(argument: &A) -> Self {
        Self {
            len: argument.slice_len(),
            element: PhantomData,
        }
    }
}

/// A slice behind any number of references.
pub trait SliceArgument {
    fn slice_len(&self) -> usize;
}

impl<T> SliceArgument for [T] {
    #[inline]
    fn slice_len(&self) -> usize {
        self.len()
    }
}

impl<T> SliceArgument for alloc::vec::Vec<T> {
    #[inline]
    fn slice_len(&self) -> usize {
        self.len()
    }
}

impl<T, const N: usize> SliceArgument for [T; N] {
    #[inline]
    fn slice_len(&self) -> usize {
        N
    }
}

impl<A: SliceArgument + ?Sized> SliceArgument for &A {
    #[inline]
    fn slice_len(&self) -> usize {
        A::slice_len(self)
    }
}

impl<A: SliceArgument + ?Sized> SliceArgument for &mut A {
    #[inline]
    fn slice_len(&self) -> usize {
        A::slice_len(self)
    }
}

/// A `&mut` parameter: derivatives also flow from the callee into the lender.
#[derive(Clone, Copy)]
pub struct Mutable<P>(pub(crate) P, bool);

impl<P: Port> Port for Mutable<P> {
    type Target = P::Target;

    const IS_WRITTEN: bool = true;

    #[inline]
    fn is_changed(&self) -> bool {
        self.1
    }

    #[inline]
    fn mark_only_read(&mut self) {
        self.1 = false;
    }
}

impl<P: PortFor<A>, A: ?Sized> PortFor<A> for Mutable<P> {
    #[inline]
    fn for_argument(argument: &A) -> Self {
        Self(port(argument), true)
    }
}

macro_rules! always_copy {
    ($($port:ident $(<$T:ident>)?),*) => {$(
        impl$(<$T>)? Copy for $port$(<$T>)? {}

        impl$(<$T>)? Clone for $port$(<$T>)? {
            #[inline]
            fn clone(&self) -> Self { *self }
        }
    )*};
}
always_copy!(Value<S>, Slice<S>, Constant<Name>, Plain, Unread);

/// A tuple of ports, one for each parameter.
pub trait PortList: Copy + 'static {
    type Targets<'a>;

    /// One bit for each port whose argument the callee can change.
    const WRITTEN: u32;
}

macro_rules! port_list {
    ($($index:tt $P:ident $_other:ident)*) => {
        impl<$($P: Port),*> PortList for ($($P,)*) {
            type Targets<'a> = ($(&'a mut $P::Target,)*);

            const WRITTEN: u32 = 0 $(| ($P::IS_WRITTEN as u32) << $index)*;
        }
    };
}
for_each_arity!(port_list);

#[inline(always)]
pub fn port_type<P: Port>(_: &P) -> TypeToken<<P::Target as Storage>::Owned> {
    TypeToken::new()
}
