//! Floats, and the types that hold none.

use crate::protocol::{
    Differentiable, Kind, Leaves, NoGradient, Number, NumberType, Real, StoredInteger, Visitor,
};
use alloc::boxed::Box;
use alloc::string::String;
use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use core::time::Duration;
use core::{cmp::Ordering, marker::PhantomData};

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Differentiable for $float {
            type Gradient = Self;
            type Shadow<K: Kind> = K::Of<Self>;

            #[inline]
            fn zero_gradient(&self) -> Self { 0.0 }
            fn copy_by_parts(&self) -> Option<Box<Self>> { Some(Box::new(*self)) }
            #[inline]
            fn add_scaled(&mut self, gradient: &Self, scale: impl Real) {
                *self += gradient * Self::real_from_f64(scale.real_to_f64());
            }
            #[inline]
            fn write_lane<K: Kind>(gradient: &Self, shadow: &mut K::Of<Self>, lane: usize) {
                *shadow.lane_mut(lane) = *gradient;
            }
            #[inline]
            fn read_lane<K: Kind>(gradient: &mut Self, shadow: &mut K::Of<Self>, lane: usize) {
                *gradient += shadow.lane(lane);
            }
        }

        impl Leaves for $float {
            const LEAF_TYPE: Option<NumberType> = Some(NumberType::Float(size_of::<Self>()));

            #[inline]
            fn visit_leaves(&self, visitor: &mut impl Visitor) { visitor.scalar(self); }
            #[inline]
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) { visitor.scalar_mut(self); }
            #[inline]
            fn visit_slice_leaves(items: &[Self], visitor: &mut impl Visitor) { visitor.slice(items); }
            #[inline]
            fn visit_slice_leaves_mut(items: &mut [Self], visitor: &mut impl Visitor) { visitor.slice_mut(items); }
        }
    )*};
}
floats!(f32, f64);

/// Makes types `Differentiable` that hold no floats.
#[doc(hidden)]
#[macro_export]
macro_rules! without_gradient {
    (@with [$($generics:tt)*] $type:ty) => { $crate::without_gradient!(@with [$($generics)*] $type, |_| None); };
    (@with [$($generics:tt)*] $type:ty, $copy:expr) => {
        $crate::without_gradient!(@differentiable [$($generics)*] $type, $copy);

        impl<$($generics)*> $crate::Leaves for $type {
            #[inline]
            fn visit_leaves(&self, visitor: &mut impl $crate::Visitor) {
                if size_of_val(self) != 0 { visitor.opaque(stringify!($type)); }
            }
            #[inline]
            fn visit_leaves_mut(&mut self, _: &mut impl $crate::Visitor) {}
        }
    };
    (@differentiable [$($generics:tt)*] $type:ty, $copy:expr) => {
        impl<$($generics)*> $crate::Differentiable for $type {
            type Gradient = $crate::NoGradient;
            type Shadow<K: $crate::Kind> = $crate::NoGradient;

            #[inline]
            fn zero_gradient(&self) -> $crate::NoGradient { $crate::NoGradient }
            fn copy_by_parts(&self) -> Option<$crate::alloc::boxed::Box<Self>> { $copy(self) }
            #[inline]
            fn add_scaled(&mut self, _: &$crate::NoGradient, _: impl $crate::Real) {}
            #[inline]
            fn write_lane<K: $crate::Kind>(_: &$crate::NoGradient, _: &mut $crate::NoGradient, _: usize) {}
            #[inline]
            fn read_lane<K: $crate::Kind>(_: &mut $crate::NoGradient, _: &mut $crate::NoGradient, _: usize) {}
        }
    };
    ($($type:ty),*) => { $($crate::without_gradient!(@with [] $type, |this: &$type| Some($crate::alloc::borrow::ToOwned::to_owned(this).into()));)* };
}
#[cfg(feature = "ndarray")]
pub(crate) use without_gradient;

macro_rules! integers {
    ($($integer:ty),*) => {$(
        without_gradient!(@differentiable [] $integer, |this: &$integer| Some(Box::new(*this)));

        impl Leaves for $integer {
            const LEAF_TYPE: Option<NumberType> = Some(<Self as StoredInteger>::TYPE);

            #[inline]
            fn visit_leaves(&self, visitor: &mut impl Visitor) { visitor.integer(self); }
            #[inline]
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) { visitor.integer_mut(self); }
            #[inline]
            fn visit_slice_leaves(items: &[Self], visitor: &mut impl Visitor) { visitor.integers(items); }
            #[inline]
            fn visit_slice_leaves_mut(items: &mut [Self], visitor: &mut impl Visitor) { visitor.integers_mut(items); }
        }
    )*};
}
integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, bool);

without_gradient!(i128, u128);
without_gradient!(
    char,
    str,
    String,
    (),
    Ordering,
    RangeFull,
    Duration,
    NoGradient
);
without_gradient!(@with [T: ?Sized] PhantomData<T>);
// A range keeps no derivative, so a differentiated bound is refused where the range is built.
without_gradient!(@with [T] Range<T>);
without_gradient!(@with [T] RangeFrom<T>);
without_gradient!(@with [T] RangeInclusive<T>);
without_gradient!(@with [T] RangeTo<T>);
without_gradient!(@with [T] RangeToInclusive<T>);
