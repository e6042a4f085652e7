//! Sending a method call on a `dyn Trait` to the siblings that its vtable holds.

use super::ToReceiver;
use crate::protocol::{NoGradient, Probe, Tracked, TypeToken};
use alloc::{boxed::Box, rc::Rc};

/// An object of an annotated trait, or a pointer to one.
pub trait Object {
    type Siblings: ?Sized;
    /// Whether a pointer to it implements the trait itself, so that a plain call may run that impl.
    const IS_HIDDEN: bool;

    fn siblings(&self) -> &Self::Siblings;
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Object + ?Sized> Object for $pointer {
            type Siblings = T::Siblings;
            const IS_HIDDEN: bool = T::IS_HIDDEN;

            #[inline]
            fn siblings(&self) -> &T::Siblings {
                T::siblings(self)
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, Rc<T>);
#[cfg(target_has_atomic = "ptr")]
pointers!(alloc::sync::Arc<T>);

/// The same, for the methods that take `&mut self`, if the trait's objects carry derivatives.
pub trait ObjectMut: Object {
    type Writer<'a>: ?Sized
    where
        Self: 'a;

    /// `None` if the implementor has no shadow to write to.
    fn writer(&mut self) -> Option<&mut Self::Writer<'_>>;
}

macro_rules! exclusive_pointers {
    ($($pointer:ty),*) => {$(
        impl<T: ObjectMut + ?Sized> ObjectMut for $pointer {
            type Writer<'a> = T::Writer<'a> where Self: 'a;

            #[inline]
            fn writer(&mut self) -> Option<&mut T::Writer<'_>> {
                T::writer(self)
            }
        }
    )*};
}

exclusive_pointers!(&mut T, Box<T>);

/// Borrows a receiver as a method call does, so that a `&mut` need not be in a mutable variable.
pub trait Reborrow {
    #[inline]
    fn __reborrow(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Reborrow for T {}

#[cfg(not(target_has_atomic = "ptr"))]
pub use alloc::rc::Rc as SharedPointer;
#[cfg(target_has_atomic = "ptr")]
pub use alloc::sync::Arc as SharedPointer;

/// Whether the constant holds for any pointer to the object.
#[doc(hidden)]
#[macro_export]
macro_rules! any_pointer_to {
    ($object:ty => $Has:ident::$constant:ident) => {
        <$Has<&$object>>::$constant
            || <$Has<&mut $object>>::$constant
            || <$Has<$crate::alloc::boxed::Box<$object>>>::$constant
            || <$Has<&$crate::alloc::boxed::Box<$object>>>::$constant
            || <$Has<$crate::alloc::rc::Rc<$object>>>::$constant
            || <$Has<$crate::SharedPointer<$object>>>::$constant
    };
}

/// Repeats the code for each kind of tangent, since a vtable cannot be generic over them.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_kind {
    ($K:ident => $($code:tt)*) => {
        { type $K = $crate::Single; $($code)* }
        { type $K = $crate::Lanes; $($code)* }
        { type $K = $crate::sparse::Reach; $($code)* }
        { type $K = $crate::sparse::Bits; $($code)* }
        { type $K = $crate::sparse::Trail; $($code)* }
        { type $K = $crate::sparse::Circuit; $($code)* }
    };
}

pub struct ToObject;

impl ToObject {
    #[inline]
    #[track_caller]
    pub fn shared<T: Object + ?Sized>(self, receiver: &T) -> &T::Siblings {
        refuse_hidden::<T>();
        receiver.siblings()
    }

    #[inline]
    #[track_caller]
    pub fn exclusive<T: ObjectMut + ?Sized>(self, receiver: &mut T) -> &mut T::Writer<'_> {
        refuse_hidden::<T>();
        receiver.writer().expect(
            "a differentiated call changes a trait object: its type needs #[derive(Differentiable)], and its impl #[differentiate]",
        )
    }
}

#[inline]
#[track_caller]
fn refuse_hidden<T: Object + ?Sized>() {
    assert!(
        !T::IS_HIDDEN,
        "#[differentiate] cannot follow a call on a trait object if a pointer to it has an impl of the trait too: remove that impl"
    );
}

/// Any shadow but an object's.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow a conversion into a trait object: use `Box::new`, `Rc::new` or `Arc::new`"
)]
pub trait NoObject {}

#[diagnostic::do_not_recommend]
impl<S: Tracked> NoObject for S {}
#[diagnostic::do_not_recommend]
impl NoObject for NoGradient {}

#[inline]
pub fn is_no_object(_: TypeToken<impl NoObject>) {}

pub trait RouteObject {
    #[inline]
    fn route_object(&self) -> ToObject {
        ToObject
    }
}

pub trait RouteNoObject {
    #[inline]
    fn route_object(&self) -> ToReceiver {
        ToReceiver
    }
}

impl<T: Object + ?Sized> RouteObject for Probe<T> {}
impl<T: ?Sized> RouteNoObject for &Probe<T> {}
