//! Tuples, `Option` and `Result`.

use crate::protocol::{Differentiable, Kind, Leaves, Maybe, NoGradient, Real, Segment, Visitor};
use alloc::boxed::Box;

macro_rules! tuple {
    ($($index:tt $T:ident $_other:ident)*) => {
        impl<$($T: Differentiable),*> Differentiable for ($($T,)*) {
            type Gradient = ($($T::Gradient,)*);
            type Shadow<K: Kind> = ($($T::Shadow<K>,)*);

            #[inline]
            fn zero_gradient(&self) -> Self::Gradient { ($(self.$index.zero_gradient(),)*) }
            fn copy_by_parts(&self) -> Option<Box<Self>> { Some(Box::new(($(*self.$index.copy_by_parts()?,)*))) }
            #[inline]
            fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real) {
                $(self.$index.add_scaled(&gradient.$index, scale);)*
            }
            #[inline]
            fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                $($T::write_lane::<K>(&gradient.$index, &mut shadow.$index, lane);)*
            }
            #[inline]
            fn read_lane<K: Kind>(gradient: &mut Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                $($T::read_lane::<K>(&mut gradient.$index, &mut shadow.$index, lane);)*
            }
        }

        impl<$($T: Leaves),*> Leaves for ($($T,)*) {
            #[inline]
            fn visit_leaves(&self, visitor: &mut impl Visitor) {
                $(visitor.part(Segment::Field(stringify!($index)), &self.$index);)*
            }
            #[inline]
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
                $(visitor.part_mut(Segment::Field(stringify!($index)), &mut self.$index);)*
            }
        }
    };
}
for_each_tuple!(tuple);

macro_rules! maybe {
    ($name:ident<T $(, $E:ident)?>, $Present:ident, $gradient:ty, $absent:expr, $copy_absent:expr) => {
        impl<T: Differentiable $(, $E)?> Differentiable for $name<T $(, $E)?> {
            type Gradient = $gradient;
            type Shadow<K: Kind> = Maybe<T::Shadow<K>>;

            #[inline]
            fn zero_gradient(&self) -> Self::Gradient {
                self.iter().next().map_or($absent, |value| $Present(value.zero_gradient()))
            }
            fn copy_by_parts(&self) -> Option<Box<Self>> {
                match self {
                    $Present(value) => Some(Box::new($Present(*value.copy_by_parts()?))),
                    _ => $copy_absent,
                }
            }
            #[inline]
            fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real) {
                match (self, gradient) {
                    ($Present(value), $Present(gradient)) => value.add_scaled(gradient, scale),
                    ($Present(_), _) | (_, $Present(_)) => panic!("`add_scaled` got the gradient of another variant"),
                    _ => {}
                }
            }
            #[inline]
            fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                if let $Present(gradient) = gradient {
                    T::write_lane::<K>(gradient, shadow.payload(), lane);
                }
            }
            #[inline]
            fn read_lane<K: Kind>(gradient: &mut Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                if let $Present(gradient) = gradient {
                    T::read_lane::<K>(gradient, shadow.payload(), lane);
                }
            }
        }

        impl<T: Leaves $(, $E)?> Leaves for $name<T $(, $E)?> {
            #[inline]
            fn visit_leaves(&self, visitor: &mut impl Visitor) {
                if let $Present(value) = self {
                    visitor.part(Segment::Variant(stringify!($Present)), value);
                }
            }
            #[inline]
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
                if let $Present(value) = self {
                    visitor.part_mut(Segment::Variant(stringify!($Present)), value);
                }
            }
        }
    };
}
maybe!(
    Option<T>,
    Some,
    Option<T::Gradient>,
    None,
    Some(Box::new(None))
);
maybe!(Result<T, E>, Ok, Result<T::Gradient, NoGradient>, Err(NoGradient), None);
