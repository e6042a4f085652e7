//! The gradient of a trait object.

use super::relay::{AnyLeaves, relay_to};
use crate::protocol::{
    Differentiable, Dual, Kind, Leaves, ObjectShadow, Real, Visitor, add_to_gradient, flatten,
    leaf_names, never, zeroed,
};
use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::fmt;

/// The gradient of the value behind a trait object. It is empty if that is not `Differentiable`.
pub struct ObjectGradient(Option<Typed>);

/// A gradient, with the code that knows its value's type. That type need not be `'static`.
struct Typed {
    gradient: Box<dyn AnyGradient>,
    transfer: fn(Transfer<'_>, &mut ObjectShadow, TypeId, usize),
}

enum Transfer<'a> {
    From(&'a dyn Any),
    Into(&'a mut dyn Any),
}

trait AnyGradient: Any + AnyLeaves {
    fn duplicate(&self) -> Box<dyn AnyGradient>;
}

impl<G: Clone + Leaves + 'static> AnyGradient for G {
    fn duplicate(&self) -> Box<dyn AnyGradient> {
        Box::new(self.clone())
    }
}

impl ObjectGradient {
    #[doc(hidden)]
    pub const NONE: Self = Self(None);

    pub(super) fn new<T: Differentiable<Gradient: 'static>>(gradient: T::Gradient) -> Self {
        Self(Some(Typed {
            gradient: Box::new(gradient),
            transfer: transfer::<T>,
        }))
    }

    /// The gradient as that of a `T`, if it has that type.
    pub fn downcast_ref<T: Differentiable<Gradient: 'static>>(&self) -> Option<&T::Gradient> {
        (&*self.0.as_ref()?.gradient as &dyn Any).downcast_ref()
    }

    /// The same, to be changed.
    pub fn downcast_mut<T: Differentiable<Gradient: 'static>>(
        &mut self,
    ) -> Option<&mut T::Gradient> {
        (&mut *self.0.as_mut()?.gradient as &mut dyn Any).downcast_mut()
    }
}

/// `write_lane` or `read_lane`, for the kind whose id is `kind`.
fn transfer<T: Differentiable<Gradient: 'static>>(
    transfer: Transfer<'_>,
    shadow: &mut ObjectShadow,
    kind: TypeId,
    lane: usize,
) {
    macro_rules! attempt {
        ($K:ty) => {
            if kind == TypeId::of::<$K>() {
                return match transfer {
                    Transfer::From(gradient) => {
                        let gradient = gradient.downcast_ref().unwrap_or_else(never);
                        T::write_lane::<$K>(gradient, shadow.concrete(), lane)
                    }
                    Transfer::Into(gradient) => {
                        let gradient = gradient.downcast_mut().unwrap_or_else(never);
                        T::read_lane::<$K>(gradient, shadow.concrete(), lane)
                    }
                };
            }
        };
    }
    attempt!(Dual);
    for_each_kind!(K => attempt!(K););
    never()
}

impl Clone for ObjectGradient {
    fn clone(&self) -> Self {
        Self(self.0.as_ref().map(|typed| Typed {
            gradient: (*typed.gradient).duplicate(),
            transfer: typed.transfer,
        }))
    }
}

impl fmt::Debug for ObjectGradient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = leaf_names("", self).into_iter().zip(flatten(self));
        f.debug_map().entries(entries).finish()
    }
}

impl Leaves for ObjectGradient {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        if let Some(typed) = &self.0 {
            (*typed.gradient).show(relay_to(visitor));
        }
    }

    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        if let Some(typed) = &mut self.0 {
            (*typed.gradient).show_mut(relay_to(visitor));
        }
    }
}

impl Differentiable for ObjectGradient {
    type Gradient = Self;
    type Shadow<K: Kind> = ObjectShadow;

    fn zero_gradient(&self) -> Self {
        zeroed(self)
    }

    fn add_scaled(&mut self, gradient: &Self, scale: impl Real) {
        add_to_gradient(self, gradient, scale);
    }

    fn write_lane<K: Kind>(gradient: &Self, shadow: &mut ObjectShadow, lane: usize) {
        if let Some(Typed { gradient, transfer }) = &gradient.0 {
            transfer(Transfer::From(&**gradient), shadow, TypeId::of::<K>(), lane);
        }
    }

    fn read_lane<K: Kind>(gradient: &mut Self, shadow: &mut ObjectShadow, lane: usize) {
        let Some(Typed { gradient, transfer }) = &mut gradient.0 else {
            return assert!(
                !shadow.has_numbers(),
                "a trait object has a derivative, and its gradient has no room for it: add #[differentiate] to its impl"
            );
        };
        let gradient = Transfer::Into(&mut **gradient);
        transfer(gradient, shadow, TypeId::of::<K>(), lane);
    }
}
