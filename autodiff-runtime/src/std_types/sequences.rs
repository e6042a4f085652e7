//! Slices, arrays, growable sequences and their plainest iterators.

use super::{Ahead, Drawn, refuse_shared_floats};
use crate::protocol::{Differentiable, Kind, Leaves, Real, Segment, Seq, Visitor};
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::{self, Vec};
use core::iter::{Cloned, Copied};
use core::{array, slice};

/// [`Differentiable::write_lane`] for each element of a slice.
#[inline]
pub fn write_lanes<T: Differentiable, K: Kind>(
    gradients: &[T::Gradient],
    shadows: &mut [T::Shadow<K>],
    lane: usize,
) {
    for (gradient, shadow) in gradients.iter().zip(shadows) {
        T::write_lane::<K>(gradient, shadow, lane);
    }
}

/// [`Differentiable::read_lane`] for each element of a slice.
#[inline]
pub fn read_lanes<T: Differentiable, K: Kind>(
    gradients: &mut [T::Gradient],
    shadows: &mut [T::Shadow<K>],
    lane: usize,
) {
    for (gradient, shadow) in gradients.iter_mut().zip(shadows) {
        T::read_lane::<K>(gradient, shadow, lane);
    }
}

#[inline]
fn add_scaled_each<'a, T: Differentiable + 'a>(
    items: impl ExactSizeIterator<Item = &'a mut T>,
    gradients: &[T::Gradient],
    scale: impl Real,
) {
    let (len, given) = (items.len(), gradients.len());
    assert!(
        len == given,
        "`add_scaled` got a gradient of length {given} for a value of length {len}"
    );
    for (item, gradient) in items.zip(gradients) {
        item.add_scaled(gradient, scale);
    }
}

fn copy_each<'a, T: Differentiable + 'a>(items: impl Iterator<Item = &'a T>) -> Option<Vec<T>> {
    items.map(|item| Some(*item.copy_by_parts()?)).collect()
}

macro_rules! sequence {
    ($sequence:ty $(where T: $bound:ident)?, |$this:ident| $items:expr, |$gradient:tt, $scale:tt| $step:expr $(, $from_vec:expr)?) => {
        impl<T: Differentiable $(+ $bound)?> Differentiable for $sequence {
            type Gradient = Vec<T::Gradient>;
            type Shadow<K: Kind> = Seq<T::Shadow<K>>;

            #[inline]
            fn zero_gradient(&self) -> Self::Gradient {
                let $this = self;
                let items = $items;
                let mut zeros = crate::memory::vec_with_room(items.len());
                zeros.extend(items.map(|item| T::zero_gradient(&item)));
                zeros
            }
            $(fn copy_by_parts(&self) -> Option<Box<Self>> { copy_each(self.iter()).map($from_vec) })?
            #[inline]
            fn add_scaled(&mut self, $gradient: &Self::Gradient, $scale: impl Real) {
                let $this = self;
                $step
            }
            #[inline]
            fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                write_lanes::<T, K>(gradient, shadow.grown(gradient.len()), lane);
            }
            #[inline]
            fn read_lane<K: Kind>(gradient: &mut Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                read_lanes::<T, K>(gradient, shadow.stored(), lane);
            }
        }
    };
}
sequence!(
    [T],
    |items| items.iter(),
    |gradient, scale| add_scaled_each(items.iter_mut(), gradient, scale),
    Vec::into_boxed_slice
);
sequence!(
    Vec<T>,
    |items| items.iter(),
    |gradient, scale| add_scaled_each(items.iter_mut(), gradient, scale),
    Box::new
);
sequence!(
    VecDeque<T>,
    |items| items.iter(),
    |gradient, scale| add_scaled_each(items.iter_mut(), gradient, scale),
    |items| Box::new(items.into())
);
sequence!(
    vec::IntoIter<T>,
    |items| items.as_slice().iter(),
    |gradient, scale| items.as_mut_slice().add_scaled(gradient, scale)
);
sequence!(
    Ahead<T>,
    |items| items.as_slice().iter(),
    |gradient, scale| items.as_mut_slice().add_scaled(gradient, scale)
);
sequence!(
    Drawn<T>,
    |items| items.0.as_slice().iter(),
    |gradient, scale| items.0.add_scaled(gradient, scale)
);
sequence!(slice::Iter<'_, T>, |items| items.clone(), |_, _| {
    refuse_shared_floats(items)
});
sequence!(Copied<slice::Iter<'_, T>> where T: Copy, |items| items.clone(), |_, _| refuse_shared_floats(items));
sequence!(Cloned<slice::Iter<'_, T>> where T: Clone, |items| items.clone(), |_, _| refuse_shared_floats(items));

impl<T: Differentiable, const N: usize> Differentiable for [T; N] {
    type Gradient = [T::Gradient; N];
    type Shadow<K: Kind> = [T::Shadow<K>; N];

    #[inline]
    fn zero_gradient(&self) -> Self::Gradient {
        array::from_fn(|i| self[i].zero_gradient())
    }
    fn copy_by_parts(&self) -> Option<Box<Self>> {
        copy_each(self.iter())?.try_into().ok()
    }
    #[inline]
    fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real) {
        add_scaled_each(self.iter_mut(), gradient, scale);
    }
    #[inline]
    fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
        write_lanes::<T, K>(gradient, shadow, lane);
    }
    #[inline]
    fn read_lane<K: Kind>(
        gradient: &mut Self::Gradient,
        shadow: &mut Self::Shadow<K>,
        lane: usize,
    ) {
        read_lanes::<T, K>(gradient, shadow, lane);
    }
}

macro_rules! contiguous_leaves {
    ($([$($generics:tt)*] $sequence:ty),*) => {$(
        impl<T: Leaves, $($generics)*> Leaves for $sequence {
            #[inline]
            fn visit_leaves(&self, visitor: &mut impl Visitor) { T::visit_slice_leaves(self.as_slice(), visitor); }
            #[inline]
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) { T::visit_slice_leaves_mut(self.as_mut_slice(), visitor); }
        }
    )*};
}
contiguous_leaves!([] Vec<T>, [] vec::IntoIter<T>, [] Ahead<T>, [const N: usize] [T; N]);

impl<T: Leaves> Leaves for Drawn<T> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        self.0.visit_leaves(visitor);
    }
    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        self.0.visit_leaves_mut(visitor);
    }
}

impl<T: Leaves> Leaves for [T] {
    #[inline]
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        T::visit_slice_leaves(self, visitor);
    }
    #[inline]
    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        T::visit_slice_leaves_mut(self, visitor);
    }
}

impl<T: Leaves> Leaves for VecDeque<T> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        for (index, item) in self.iter().enumerate() {
            if visitor.is_done() {
                break;
            }
            visitor.part(Segment::Index(index), item);
        }
    }
    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        self.make_contiguous().visit_leaves_mut(visitor);
    }
}

macro_rules! borrowed_leaves {
    ($($iterator:ty $(where T: $bound:ident)?),*) => {$(
        impl<T: Leaves $(+ $bound)?> Leaves for $iterator {
            fn visit_leaves(&self, visitor: &mut impl Visitor) {
                for (index, item) in self.clone().enumerate() {
                    visitor.part(Segment::Index(index), &item);
                }
            }
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) { self.visit_leaves(visitor); }
        }
    )*};
}
borrowed_leaves!(slice::Iter<'_, T>, Copied<slice::Iter<'_, T>> where T: Copy, Cloned<slice::Iter<'_, T>> where T: Clone);
