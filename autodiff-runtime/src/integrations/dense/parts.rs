//! Iterators over the parts of an array, such as its rows.

/// Gives each iterator the gradient of a `Vec` of its items.
macro_rules! iterators {
    ($([$($generics:tt)*] $Iterator:ty => $Item:ty $(where [$($bounds:tt)*])?;)*) => {$(
        impl<$($generics)*, F: Real> $crate::protocol::Differentiable for $Iterator $(where $($bounds)*)? {
            type Gradient = alloc::vec::Vec<$crate::protocol::Gradient<$Item>>;
            type Shadow<K: Kind> = $crate::protocol::Seq<$crate::protocol::ShadowOf<$Item, K>>;

            fn zero_gradient(&self) -> Self::Gradient {
                self.clone().into_iter().map(|item| item.zero_gradient()).collect()
            }
            fn add_scaled(&mut self, _: &Self::Gradient, _: impl Real) {
                $crate::std_types::refuse_shared_floats(self);
            }
            fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                <[$Item]>::write_lane::<K>(gradient, shadow, lane);
            }
            fn read_lane<K: Kind>(gradient: &mut Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                <[$Item]>::read_lane::<K>(gradient, shadow, lane);
            }
        }

        impl<$($generics)*, F: Real> $crate::protocol::Leaves for $Iterator $(where $($bounds)*)? {
            fn visit_leaves(&self, visitor: &mut impl $crate::protocol::Visitor) {
                for (index, item) in self.clone().into_iter().enumerate() {
                    $crate::protocol::Visitor::part(visitor, $crate::protocol::Segment::Index(index), &item);
                }
            }
            fn visit_leaves_mut(&mut self, visitor: &mut impl $crate::protocol::Visitor) { self.visit_leaves(visitor); }
        }
    )*};
}
pub(crate) use iterators;
