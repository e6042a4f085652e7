//! Sending a method call on a `dyn Trait` to the siblings that its vtable holds.

use super::ToReceiver;
use crate::protocol::Probe;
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
        { type $K = $crate::sparse::Trail; $($code)* }
        { type $K = $crate::sparse::Circuit; $($code)* }
    };
}

pub struct ToObject;

impl ToObject {
    #[inline]
    #[track_caller]
    pub fn shared<T: Object + ?Sized>(self, receiver: &T) -> &T::Siblings {
        assert!(
            !T::IS_HIDDEN,
            "#[differentiate] cannot follow a call on a trait object if a pointer to it has an impl of the trait too: remove that impl"
        );
        receiver.siblings()
    }
}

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
