//! The gradients and shadows of matrices, views and their iterators.

use super::grid::{By, Counted, Extent};
use crate::integrations::dense::{names::*, parts::iterators};
use crate::integrations::{BuiltBy, Nalgebra};
use crate::protocol::{
    Differentiable, Leaves, Locate, MatrixOrder, Number, NumberType, Segment, Visitor,
};
use crate::std_types::{Term, refuse_shared_floats};
use alloc::boxed::Box;
use nalgebra::allocator::Allocator;
use nalgebra::iter::{ColumnIter, RowIter};
use nalgebra::{
    ArrayStorage, DefaultAllocator, Dim, Matrix, MatrixView, OMatrix, RawStorage, SMatrix, Storage,
    U1, VecStorage, ViewStorage,
};

/// Storage that nothing else is written through.
#[diagnostic::on_unimplemented(
    message = "a mutable view keeps no derivative",
    note = "take a `&mut` to the matrix, or write to it by index"
)]
pub trait Tracks<F>: Clone {
    /// The elements, column after column, unless they are borrowed.
    fn owned(&mut self) -> Option<&mut [F]>;
    fn in_order(&self) -> Option<&[F]>;
}

impl<F: Clone, const R: usize, const C: usize> Tracks<F> for ArrayStorage<F, R, C> {
    fn in_order(&self) -> Option<&[F]> {
        Some(self.as_slice())
    }

    fn owned(&mut self) -> Option<&mut [F]> {
        Some(self.as_mut_slice())
    }
}

impl<F: Clone, R: Dim, C: Dim> Tracks<F> for VecStorage<F, R, C> {
    fn in_order(&self) -> Option<&[F]> {
        Some(self.as_slice())
    }

    fn owned(&mut self) -> Option<&mut [F]> {
        Some(self.as_mut_slice())
    }
}

impl<F: Real, R: Dim, C: Dim, RS: Dim, CS: Dim> Tracks<F> for ViewStorage<'_, F, R, C, RS, CS> {
    fn in_order(&self) -> Option<&[F]> {
        None
    }

    fn owned(&mut self) -> Option<&mut [F]> {
        None
    }
}

pub(super) fn write_lane<F: Real, R: Extent, C: Extent, K: Kind>(
    gradient: &OMatrix<F, R, C>,
    shadow: &mut ShadowIn<By<R, C>, K::Of<F>>,
    lane: usize,
) where
    DefaultAllocator: Allocator<R, C>,
{
    gradient.layout().with_cells::<K::Of<F>>(shadow, |cells| {
        cells
            .iter_mut()
            .zip(gradient)
            .for_each(|(cell, &slope)| *cell.lane_mut(lane) = slope);
    });
}

pub(super) fn read_lane<F: Real, R: Extent, C: Extent, K: Kind>(
    gradient: &mut OMatrix<F, R, C>,
    shadow: &mut ShadowIn<By<R, C>, K::Of<F>>,
    lane: usize,
) where
    DefaultAllocator: Allocator<R, C>,
{
    By::<R, C>::of(gradient.len()).with_cells::<K::Of<F>>(shadow, |cells| {
        gradient
            .iter_mut()
            .zip(cells)
            .for_each(|(slope, cell)| *slope += cell.lane(lane));
    });
}

impl<F: Real, R: Extent, C: Extent, S: Storage<F, R, C> + Tracks<F>> Differentiable
    for Matrix<F, R, C, S>
where
    DefaultAllocator: Allocator<R, C, Buffer<F>: Tracks<F>>,
{
    type Gradient = OMatrix<F, R, C>;
    type Shadow<K: Kind> = ShadowIn<By<R, C>, K::Of<F>>;

    #[inline]
    fn zero_gradient(&self) -> Self::Gradient {
        let (rows, columns) = self.shape_generic();
        OMatrix::zeros_generic(rows, columns)
    }

    #[track_caller]
    fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real) {
        let (shape, given) = (self.shape(), gradient.shape());
        assert!(
            shape == given,
            "`add_scaled` got a gradient of shape {given:?} for a matrix of shape {shape:?}"
        );
        let scale = F::real_from_f64(scale.real_to_f64());
        match self.data.owned() {
            Some(elements) => elements
                .iter_mut()
                .zip(gradient)
                .for_each(|(element, &slope)| *element += slope * scale),
            None => refuse_shared_floats(self),
        }
    }

    fn copy_by_parts(&self) -> Option<Box<Self>> {
        let mut copy = self.clone();
        copy.data.owned().is_some().then(|| Box::new(copy))
    }

    #[inline]
    fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
        write_lane::<F, R, C, K>(gradient, shadow, lane);
    }

    #[inline]
    fn read_lane<K: Kind>(
        gradient: &mut Self::Gradient,
        shadow: &mut Self::Shadow<K>,
        lane: usize,
    ) {
        read_lane::<F, R, C, K>(gradient, shadow, lane);
    }
}

/// Calls `visit` with the range of each column. That of a vector has no path of its own.
fn columns<V: Visitor>(
    (rows, columns): (usize, usize),
    visitor: &mut V,
    mut visit: impl FnMut(&mut V, core::ops::Range<usize>),
) {
    if columns == 1 || V::FLATTENS_MATRICES {
        return visit(visitor, 0..rows * columns);
    }
    for j in 0..columns {
        visitor.enter(Segment::Index(j));
        visit(visitor, j * rows..(j + 1) * rows);
        visitor.leave();
    }
}

pub(super) fn visit_floats<F: Real>(
    shape: (usize, usize),
    floats: &[F],
    visitor: &mut impl Visitor,
) {
    columns(shape, visitor, |visitor, column| {
        visitor.slice(&floats[column])
    });
}

impl<F: Real, R: Extent, C: Extent, S: Storage<F, R, C> + Tracks<F>> Leaves for Matrix<F, R, C, S> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        // What is a vector by its type has one axis, as a bias has in PyTorch.
        if C::try_to_usize() != Some(1) {
            let (shape, floats) = (
                [self.nrows(), self.ncols()],
                NumberType::Float(size_of::<F>()),
            );
            visitor.matrix(&shape, MatrixOrder::ByColumns, floats);
        }
        match self.data.in_order() {
            Some(floats) => visit_floats(self.shape(), floats, visitor),
            None => visit_floats(self.shape(), flat::<F, _>(self).as_ref(), visitor),
        }
    }

    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        let shape = self.shape();
        match self.data.owned() {
            Some(elements) => columns(shape, visitor, |visitor, column| {
                visitor.slice_mut(&mut elements[column])
            }),
            None => self.visit_leaves(visitor),
        }
    }
}

impl<T, R: Dim, C: Dim, S, K: Kind> Locate<usize, K> for Matrix<T, R, C, S> {
    type Locator = usize;

    #[inline]
    fn locate(&self, position: &usize) -> usize {
        *position
    }
}

impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>, K: Kind> Locate<(usize, usize), K>
    for Matrix<T, R, C, S>
{
    type Locator = usize;

    #[inline]
    fn locate(&self, &(i, j): &(usize, usize)) -> usize {
        // An index that is out of bounds is left for the matrix to refuse.
        j.wrapping_mul(self.nrows()).wrapping_add(i)
    }
}

impl<T, R, C, S> BuiltBy<Nalgebra> for Matrix<T, R, C, S> {}

impl<F: Real, const R: usize, const C: usize> Term<Self, Nalgebra> for SMatrix<F, R, C> {
    #[inline]
    fn number(self) -> Self {
        self
    }
}

impl<F: Real, const R: usize, const C: usize> Term<SMatrix<F, R, C>, Nalgebra>
    for &SMatrix<F, R, C>
{
    #[inline]
    fn number(self) -> SMatrix<F, R, C> {
        *self
    }
}

pub type View<'a, F, R, C, Rows, Columns, S> = MatrixView<
    'a,
    F,
    Rows,
    Columns,
    <S as RawStorage<F, R, C>>::RStride,
    <S as RawStorage<F, R, C>>::CStride,
>;

iterators! {
    ['a, R: Extent, C: Extent, S: Storage<F, R, C> + Clone + 'a] RowIter<'a, F, R, C, S> => View<'a, F, R, C, U1, C, S>
    where [DefaultAllocator: Allocator<U1, C, Buffer<F>: Tracks<F>>];
    ['a, R: Extent, C: Extent, S: Storage<F, R, C> + Clone + 'a] ColumnIter<'a, F, R, C, S> => View<'a, F, R, C, R, U1, S>
    where [DefaultAllocator: Allocator<R, U1, Buffer<F>: Tracks<F>>];
}

dense! {
    [R: Extent, C: Extent, S: RawStorage<F, R, C>] Matrix<F, R, C, S>: By<R, C>,
        |matrix| Counted::of(matrix.len()),
        |floats| for (j, column) in floats.chunks_mut(matrix.nrows().max(1)).enumerate() {
            column.iter_mut().enumerate().for_each(|(i, float)| *float = matrix[(i, j)]);
        };
    [R: Extent, C: Extent, S: Storage<F, R, C> + Clone] RowIter<'_, F, R, C, S>: Nested<By<U1, C>>,
        |rows| Nested::of::<F>(rows.clone()), |floats| write_parts(rows.clone(), floats);
    [R: Extent, C: Extent, S: Storage<F, R, C> + Clone] ColumnIter<'_, F, R, C, S>: Nested<By<R, U1>>,
        |columns| Nested::of::<F>(columns.clone()), |floats| write_parts(columns.clone(), floats);
}
