//! References and smart pointers, which have the shadow of what they point to.

use super::refuse_shared_floats;
use crate::protocol::{Differentiable, Kind, Leaves, Real, Visitor};
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::{boxed::Box, rc::Rc};

macro_rules! pointers {
    ($($pointer:ty => $gradient:ty, $wrap:expr, $unique:expr $(, $from_box:expr)?;)*) => {$(
        impl<T: Differentiable + ?Sized> Differentiable for $pointer {
            type Gradient = $gradient;
            type Shadow<K: Kind> = T::Shadow<K>;

            #[inline]
            fn zero_gradient(&self) -> $gradient { $wrap(T::zero_gradient(self)) }
            $(fn copy_by_parts(&self) -> Option<Box<Self>> { T::copy_by_parts(self).map($from_box).map(Box::new) })?
            #[inline]
            fn add_scaled(&mut self, gradient: &$gradient, scale: impl Real) {
                match $unique(self) {
                    Some(value) => T::add_scaled(value, gradient, scale),
                    None => refuse_shared_floats(self),
                }
            }
            #[inline]
            fn write_lane<K: Kind>(gradient: &$gradient, shadow: &mut T::Shadow<K>, lane: usize) {
                T::write_lane::<K>(gradient, shadow, lane);
            }
            #[inline]
            fn read_lane<K: Kind>(gradient: &mut $gradient, shadow: &mut T::Shadow<K>, lane: usize) {
                T::read_lane::<K>(gradient, shadow, lane);
            }
        }

        impl<T: Leaves + ?Sized> Leaves for $pointer {
            #[inline]
            fn visit_leaves(&self, visitor: &mut impl Visitor) { T::visit_leaves(self, visitor); }
            #[inline]
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
                match $unique(self) {
                    Some(value) => T::visit_leaves_mut(value, visitor),
                    None => T::visit_leaves(self, visitor),
                }
            }
        }
    )*};
}

// The gradients of owning pointers are boxed, so that those of recursive types have a size.
pointers! {
    &T => T::Gradient, core::convert::identity, never_unique;
    Box<T> => Box<T::Gradient>, Box::new, always_unique, core::convert::identity;
    Rc<T> => Box<T::Gradient>, Box::new, Rc::get_mut, Rc::from;
}
#[cfg(target_has_atomic = "ptr")]
pointers! {
    Arc<T> => Box<T::Gradient>, Box::new, Arc::get_mut, Arc::from;
}

fn never_unique<'a, T: ?Sized>(_: &'a mut &T) -> Option<&'a mut T> {
    None
}

fn always_unique<T: ?Sized>(boxed: &mut Box<T>) -> Option<&mut T> {
    Some(boxed)
}
