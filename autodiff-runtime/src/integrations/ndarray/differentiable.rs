//! The gradients and shadows of arrays, views and their iterators.

use super::geometry::position;
use crate::integrations::dense::{names::*, parts::iterators};
use crate::integrations::{BuiltBy, Ndarray};
use crate::protocol::Inert;
use crate::protocol::{
    Differentiable, Leaves, Locate, MatrixOrder, Segment, Seq, ShadowOf, Visitor,
};
use crate::std_types::{Collected, refuse_shared_floats, without_gradient};
use alloc::{boxed::Box, vec::Vec};
use core::marker::PhantomData;
use ndarray::iter::{AxisIter, IndexedIter, Lanes};
use ndarray::{
    Array, Array1, ArrayBase, ArrayRef, ArrayView, CowRepr, Data, Dim, Dimension, IntoDimension,
    OwnedArcRepr, OwnedRepr, SliceInfo, ViewRepr,
};

without_gradient!(@with [I] Dim<I>);
without_gradient!(ndarray::Axis);

/// Storage that nothing else is written through.
#[diagnostic::on_unimplemented(
    message = "a mutable view keeps no derivative",
    note = "take a `&mut` to the array, or write to it by index"
)]
pub trait Tracks: Data + Sized {
    /// `None` if the elements are borrowed.
    fn owned<D: Dimension>(array: &mut ArrayBase<Self, D>) -> Option<&mut ArrayRef<Self::Elem, D>>;

    fn holding<D: Dimension>(_elements: Array<Self::Elem, D>) -> Option<ArrayBase<Self, D>> {
        None
    }
}

macro_rules! owners {
    ($($Storage:ty),*) => {$(
        impl<A: Clone> Tracks for $Storage {
            fn owned<D: Dimension>(array: &mut ArrayBase<Self, D>) -> Option<&mut ArrayRef<A, D>> { Some(array) }
            fn holding<D: Dimension>(elements: Array<A, D>) -> Option<ArrayBase<Self, D>> { Some(elements.into()) }
        }
    )*};
}
owners!(OwnedRepr<A>, OwnedArcRepr<A>, CowRepr<'_, A>);

impl<A> Tracks for ViewRepr<&A> {
    fn owned<D: Dimension>(_: &mut ArrayBase<Self, D>) -> Option<&mut ArrayRef<A, D>> {
        None
    }
}

impl<A: Differentiable + Clone, D: Dimension> Differentiable for ArrayRef<A, D> {
    type Gradient = Array<A::Gradient, D>;
    type Shadow<K: Kind> = Seq<A::Shadow<K>>;

    fn zero_gradient(&self) -> Self::Gradient {
        let zeros = self.iter().map(A::zero_gradient).collect();
        Array::from_shape_vec(self.raw_dim(), zeros).expect("there is a zero for each element")
    }

    #[track_caller]
    fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real) {
        let (shape, given) = (self.shape(), gradient.shape());
        assert!(
            shape == given,
            "`add_scaled` got a gradient of shape {given:?} for an array of shape {shape:?}"
        );
        self.zip_mut_with(gradient, |element, gradient| {
            element.add_scaled(gradient, scale)
        });
    }

    fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
        for (gradient, shadow) in gradient.iter().zip(shadow.grown(gradient.len())) {
            A::write_lane::<K>(gradient, shadow, lane);
        }
    }

    fn read_lane<K: Kind>(
        gradient: &mut Self::Gradient,
        shadow: &mut Self::Shadow<K>,
        lane: usize,
    ) {
        for (gradient, shadow) in gradient.iter_mut().zip(shadow.stored()) {
            A::read_lane::<K>(gradient, shadow, lane);
        }
    }
}

impl<A: Differentiable + Clone, S: Tracks<Elem = A>, D: Dimension> Differentiable
    for ArrayBase<S, D, A>
{
    type Gradient = Array<A::Gradient, D>;
    type Shadow<K: Kind> = Seq<A::Shadow<K>>;

    fn zero_gradient(&self) -> Self::Gradient {
        ArrayRef::zero_gradient(self)
    }

    #[track_caller]
    fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real) {
        match S::owned(self) {
            Some(elements) => elements.add_scaled(gradient, scale),
            None => refuse_shared_floats(self),
        }
    }

    fn copy_by_parts(&self) -> Option<Box<Self>> {
        S::holding(self.to_owned()).map(Box::new)
    }

    fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
        ArrayRef::<A, D>::write_lane::<K>(gradient, shadow, lane);
    }

    fn read_lane<K: Kind>(
        gradient: &mut Self::Gradient,
        shadow: &mut Self::Shadow<K>,
        lane: usize,
    ) {
        ArrayRef::<A, D>::read_lane::<K>(gradient, shadow, lane);
    }
}

/// Calls `visit` with the range of each innermost row, within the path that leads to it.
fn rows<V: Visitor>(
    shape: &[usize],
    start: usize,
    visitor: &mut V,
    visit: &mut impl FnMut(&mut V, core::ops::Range<usize>),
) {
    match shape {
        [count, inner @ ..] if !inner.is_empty() && !V::FLATTENS_MATRICES => {
            (0..*count).for_each(|index| {
                visitor.enter(Segment::Index(index));
                rows(
                    inner,
                    start + index * inner.iter().product::<usize>(),
                    visitor,
                    visit,
                );
                visitor.leave();
            })
        }
        _ => visit(visitor, start..start + shape.iter().product::<usize>()),
    }
}

impl<A: Leaves + Clone, D: Dimension> Leaves for ArrayRef<A, D> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        if let Some(numbers) = A::LEAF_TYPE {
            visitor.matrix(self.shape(), MatrixOrder::ByRows, numbers);
        }
        // Elements in another order are copied one row at a time, since they may be most of the memory.
        let (ordered, mut elements) = (self.as_slice(), self.iter());
        rows(
            self.shape(),
            0,
            visitor,
            &mut |visitor, row| match ordered {
                Some(ordered) => A::visit_slice_leaves(&ordered[row], visitor),
                None => {
                    let copy: Vec<A> = elements.by_ref().take(row.len()).cloned().collect();
                    A::visit_slice_leaves(&copy, visitor);
                }
            },
        );
    }

    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        let shape = self.raw_dim();
        if let Some(elements) = self.as_slice_mut() {
            return rows(shape.slice(), 0, visitor, &mut |visitor, row| {
                A::visit_slice_leaves_mut(&mut elements[row], visitor)
            });
        }
        let mut elements = self.iter_mut();
        rows(shape.slice(), 0, visitor, &mut |visitor, row| {
            let places: Vec<&mut A> = elements.by_ref().take(row.len()).collect();
            let mut copy: Vec<A> = places.iter().map(|place| A::clone(place)).collect();
            A::visit_slice_leaves_mut(&mut copy, visitor);
            places
                .into_iter()
                .zip(copy)
                .for_each(|(place, element)| *place = element);
        });
    }
}

impl<A: Leaves + Clone, S: Tracks<Elem = A>, D: Dimension> Leaves for ArrayBase<S, D, A> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        ArrayRef::visit_leaves(self, visitor);
    }

    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        match S::owned(self) {
            Some(elements) => elements.visit_leaves_mut(visitor),
            None => self.visit_leaves(visitor),
        }
    }
}

impl<A, D: Dimension, I: IntoDimension + Clone, K: Kind> Locate<I, K> for ArrayRef<A, D> {
    type Locator = usize;

    #[inline]
    fn locate(&self, index: &I) -> usize {
        position(self.shape(), index.clone().into_dimension().slice())
    }
}

impl<A, S: Data<Elem = A>, D: Dimension, I: IntoDimension + Clone, K: Kind> Locate<I, K>
    for ArrayBase<S, D, A>
{
    type Locator = usize;

    #[inline]
    fn locate(&self, index: &I) -> usize {
        Locate::<I, K>::locate(&**self, index)
    }
}

impl<T> Collected<T> for Array1<T> {
    #[inline]
    fn from_vec(items: Vec<T>) -> Self {
        items.into()
    }
}

impl<A, D> BuiltBy<Ndarray> for Array<A, D> {}
impl<T, From: Dimension, To: Dimension> BuiltBy<Ndarray> for SliceInfo<T, From, To> {}

#[diagnostic::do_not_recommend]
impl<T, From: Dimension, To: Dimension> Inert for SliceInfo<T, From, To> {}
#[diagnostic::do_not_recommend]
impl<I> Inert for Dim<I> {}
#[diagnostic::do_not_recommend]
impl<D> Inert for ndarray::Shape<D> {}
#[diagnostic::do_not_recommend]
impl Inert for ndarray::Axis {}

iterators! {
    ['a, D: Dimension] Lanes<'a, F, D> => ArrayView<'a, F, ndarray::Ix1> where [F: Differentiable];
    ['a, D: Dimension] AxisIter<'a, F, D> => ArrayView<'a, F, D> where [F: Differentiable];
    ['a, D: Dimension] IndexedIter<'a, F, D> => (D::Pattern, &'a F) where [F: Differentiable, D::Pattern: Differentiable];
}

/// A float beside its index, which has the shadow `S`.
pub struct Indexed<S>(PhantomData<S>);

impl<S> Clone for Indexed<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Indexed<S> {}

layout!([S: Shadow] Indexed<S>: (S, N), [N; 1], |self| (1, [N::zero()]), |item, visit| One.with_cells(&mut item.1, visit));

/// Arrays of any lengths, each given the room of the longest.
pub struct Padded<'a, 'v, F, D>(pub &'a [ArrayView<'v, F, D>]);

impl<F, D: Dimension> Padded<'_, '_, F, D> {
    pub fn room(&self) -> usize {
        self.0.iter().map(|part| part.len()).max().unwrap_or(0)
    }
}

pub type IndexedLayout<D> =
    Nested<Indexed<ShadowOf<<D as Dimension>::Pattern, crate::protocol::Single>>>;

dense! {
    [D: Dimension] Padded<'_, '_, F, D>: Nested<Run>, |parts| Nested(Some((parts.0.len(), Run(parts.room())))),
        |floats| for (part, room) in parts.0.iter().zip(floats.chunks_mut(parts.room().max(1))) {
            part.write(&mut room[..part.len()]);
        };
    [D: Dimension] ArrayRef<F, D>: Run, |array| Run(array.len()), |floats| match array.as_slice() {
        Some(elements) => floats.copy_from_slice(elements),
        None => array.iter().enumerate().for_each(|(k, &element)| floats[k] = element),
    };
    [S: Data<Elem = F>, D: Dimension] ArrayBase<S, D, F>: Run, |array| Run(array.len()), |floats| (**array).write(floats);
    [D: Dimension] Lanes<'_, F, D>: Nested<Run>,
        |lanes| Nested::of::<F>(lanes.clone().into_iter()), |floats| write_parts(lanes.clone().into_iter(), floats);
    [D: Dimension] AxisIter<'_, F, D>: Nested<Run>, |parts| Nested::of::<F>(parts.clone()), |floats| write_parts(parts.clone(), floats);
    [D: Dimension<Pattern: Differentiable>] IndexedIter<'_, F, D>: IndexedLayout<D>,
        |items| Nested(Some((items.len(), Indexed(PhantomData)))), |floats| write_parts(items.clone().map(|(_, x)| x), floats);
}
