//! What makes a `dyn Trait` `Differentiable`. Each annotated impl of the trait shows its value as
//! [`Contents`], and the object's own impls ask that.

mod gradient;
mod relay;

use crate::protocol::{Differentiable, Probe, Visitor};
pub use gradient::ObjectGradient;
use relay::{AnyLeaves, relay_to};

/// A `Differentiable` value of any type.
pub trait Contents: AnyLeaves {
    fn zero_object_gradient(&self) -> ObjectGradient;
    fn add_object_gradient(&mut self, gradient: &ObjectGradient, scale: f64);
}

impl<T: Differentiable<Gradient: 'static>> Contents for T {
    fn zero_object_gradient(&self) -> ObjectGradient {
        ObjectGradient::new::<T>(self.zero_gradient())
    }

    fn add_object_gradient(&mut self, gradient: &ObjectGradient, scale: f64) {
        let gradient = gradient.downcast_ref::<T>();
        let gradient = gradient.expect("the gradient is that of an object of another type");
        self.add_scaled(gradient, scale);
    }
}

/// An object type that a `T` can be coerced to.
pub trait Upcast<T> {
    fn upcast(value: &mut T) -> &mut Self;
}

pub trait ProbeContents<T: Differentiable> {
    #[inline]
    fn contents<'a>(&self, value: &'a T) -> Option<&'a dyn Contents>
    where
        T: Contents,
    {
        Some(value)
    }
    #[inline]
    fn contents_mut<'a>(&self, value: &'a mut T) -> Option<&'a mut dyn Contents>
    where
        T: Contents,
    {
        Some(value)
    }
    #[inline]
    fn writer<'a, O: Upcast<T> + ?Sized>(&self, value: &'a mut T) -> Option<&'a mut O> {
        Some(O::upcast(value))
    }
}

impl<T: Differentiable> ProbeContents<T> for Probe<T> {}

/// An implementor without the derive is a constant.
pub trait ProbeNoContents<T> {
    #[inline]
    fn contents<'a>(&self, _: &'a T) -> Option<&'a dyn Contents> {
        None
    }
    #[inline]
    fn contents_mut<'a>(&self, _: &'a mut T) -> Option<&'a mut dyn Contents> {
        None
    }
    #[inline]
    fn writer<'a, O: ?Sized>(&self, _: &'a mut T) -> Option<&'a mut O> {
        None
    }
}

impl<T> ProbeNoContents<T> for &Probe<T> {}

pub fn visit(contents: Option<&dyn Contents>, visitor: &mut impl Visitor) {
    // Nothing says how the object itself is cloned.
    visitor.may_clone_by_hand();
    if let Some(contents) = contents {
        contents.show(relay_to(visitor));
    }
}

pub fn visit_mut(contents: Option<&mut dyn Contents>, visitor: &mut impl Visitor) {
    if let Some(contents) = contents {
        contents.show_mut(relay_to(visitor));
    }
}

/// Implements `Differentiable` for an object of the trait, which may borrow for `'a`.
#[doc(hidden)]
#[macro_export]
macro_rules! differentiable_object {
    ($a:lifetime, $Trait:ident, $object:ty) => {
        impl<$a> $crate::Leaves for $object {
            fn visit_leaves(&self, visitor: &mut impl $crate::Visitor) {
                $crate::objects::visit($Trait::__contents(self), visitor);
            }
            fn visit_leaves_mut(&mut self, visitor: &mut impl $crate::Visitor) {
                $crate::objects::visit_mut($Trait::__contents_mut(self), visitor);
            }
        }

        impl<$a> $crate::Differentiable for $object {
            type Gradient = $crate::objects::ObjectGradient;
            type Shadow<K: $crate::Kind> = $crate::ObjectShadow;

            fn zero_gradient(&self) -> Self::Gradient {
                $Trait::__contents(self)
                    .map_or(Self::Gradient::NONE, |it| it.zero_object_gradient())
            }
            fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl $crate::Real) {
                if let $crate::Some(contents) = $Trait::__contents_mut(self) {
                    contents.add_object_gradient(gradient, scale.real_to_f64());
                }
            }
            fn write_lane<K: $crate::Kind>(
                gradient: &Self::Gradient,
                shadow: &mut $crate::ObjectShadow,
                lane: usize,
            ) {
                <Self::Gradient as $crate::Differentiable>::write_lane::<K>(gradient, shadow, lane);
            }
            fn read_lane<K: $crate::Kind>(
                gradient: &mut Self::Gradient,
                shadow: &mut $crate::ObjectShadow,
                lane: usize,
            ) {
                <Self::Gradient as $crate::Differentiable>::read_lane::<K>(gradient, shadow, lane);
            }
        }
    };
}
