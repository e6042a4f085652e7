//! Methods that write to a matrix.

use super::grid::{By, Extent};
use super::views::block;
use crate::integrations::dense::names::*;
use crate::protocol::Lens;
use core::borrow::BorrowMut;
use nalgebra::{Dim, Matrix, RawStorage, RawStorageMut, Scalar};

/// Stands for a mutable view, which has no shadow. It is lent that of the whole matrix, and knows its part of it.
pub struct ViewToCopyIntoAtOnce<'a, F, R, C, S> {
    matrix: &'a mut Matrix<F, R, C, S>,
    corner: (usize, usize),
    shape: (usize, usize),
}

impl<F: Real, R: Extent, C: Extent, S: RawStorageMut<F, R, C>>
    ViewToCopyIntoAtOnce<'_, F, R, C, S>
{
    #[track_caller]
    pub fn copy_from<M: Dim, N: Dim>(self, source: &Matrix<F, M, N, impl RawStorage<F, M, N>>) {
        overwrite(self.matrix, self.corner, self.shape, source);
    }
}

impl<F: Real, R: Extent, C: Extent, S: RawStorageMut<F, R, C>> Dense<F>
    for ViewToCopyIntoAtOnce<'_, F, R, C, S>
{
    type Layout = InPlace<By<R, C>>;

    #[inline]
    fn layout(&self) -> Self::Layout {
        InPlace(Dense::<F>::layout(&*self.matrix))
    }
    #[inline]
    fn write(&self, floats: &mut [F]) {
        Dense::<F>::write(&*self.matrix, floats);
    }
}

type Whole<R, C, N> = Lens<ShadowIn<By<R, C>, N>, ShadowIn<By<R, C>, N>>;

/// Declares the sibling of each method that gives a mutable view, from its corner and its shape.
macro_rules! mutable_views {
    ($(fn $name:ident[$($G:tt)*]($this:ident $(, $parameter:ident: $P:ty)*) => $corner:expr, $shape:expr;)*) => { pastey::paste! {
        pub trait MutableViews<F: Real, R: Extent, C: Extent, S: RawStorageMut<F, R, C>>: BorrowMut<Matrix<F, R, C, S>> {$(
            #[inline]
            fn [<__lens_ $name>]<$($G)* K: Kind>(
                &mut self, $($parameter: $P),*
            ) -> (ViewToCopyIntoAtOnce<'_, F, R, C, S>, Whole<R, C, K::Of<F>>) {
                let $this: &mut Matrix<F, R, C, S> = self.borrow_mut();
                let (corner, shape) = ($corner, $shape);
                (ViewToCopyIntoAtOnce { matrix: $this, corner, shape }, Lens::new(|whole| whole))
            }
        )*}

        impl<F: Real, R: Extent, C: Extent, S: RawStorageMut<F, R, C>> MutableViews<F, R, C, S> for Matrix<F, R, C, S> {}
    }};
}

#[inline]
#[track_caller]
fn overwrite<T: Scalar, R: Dim, C: Dim, M: Dim, N: Dim>(
    matrix: &mut Matrix<T, R, C, impl RawStorageMut<T, R, C>>,
    corner: (usize, usize),
    shape: (usize, usize),
    source: &Matrix<T, M, N, impl RawStorage<T, M, N>>,
) {
    let (rows, columns) = source.shape_generic();
    assert!(
        source.shape() == shape,
        "a matrix of shape {:?} cannot be copied into one of shape {shape:?}",
        source.shape()
    );
    matrix
        .generic_view_mut(corner, (rows, columns))
        .copy_from(source);
}

#[inline]
fn stored(height: usize, corner: (usize, usize), (rows, columns): (usize, usize)) -> Store {
    Moves::gather(rows * columns, block(height, corner, rows)).stored(Positions::IN_ORDER)
}

mutable_views! {
    fn row_mut[](matrix, i: usize) => (i, 0), (1, matrix.ncols());
    fn column_mut[](matrix, j: usize) => (0, j), (matrix.nrows(), 1);
    fn rows_mut[](matrix, i: usize, count: usize) => (i, 0), (count, matrix.ncols());
    fn columns_mut[](matrix, j: usize, count: usize) => (0, j), (matrix.nrows(), count);
    fn view_mut[](matrix, corner: (usize, usize), shape: (usize, usize)) => corner, shape;
    fn fixed_rows_mut[const M: usize,](matrix, i: usize) => (i, 0), (M, matrix.ncols());
    fn fixed_columns_mut[const N: usize,](matrix, j: usize) => (0, j), (matrix.nrows(), N);
    fn fixed_view_mut[const M: usize, const N: usize,](matrix, i: usize, j: usize) => (i, j), (M, N);
}

siblings! {
    trait ViewWrites[R: Extent, C: Extent, S: RawStorageMut<F, R, C>][R, C, S] for ViewToCopyIntoAtOnce<'_, F, R, C, S>;

    fn copy_from[M: Extent, N: Extent,](self: Self as InPlace<By<R, C>>, source: &Matrix<F, M, N, impl RawStorage<F, M, N>> as By<M, N>)
    -> () as Nothing, Store {
        let rule = stored(self.matrix.nrows(), self.corner, self.shape);
        (self.copy_from(source), rule)
    }
}

siblings! {
    trait Writes[R: Extent, C: Extent, S: RawStorageMut<F, R, C>][R, C, S] for Matrix<F, R, C, S>;

    fn fill(self: &mut Self as InPlace<By<R, C>>, value: F as One) -> () as Nothing, Store {
        (self.fill(value), Moves::copy(self.len()).stored(Positions::ALL_FIRST))
    }
    fn copy_from[M: Extent, N: Extent,](self: &mut Self as InPlace<By<R, C>>, source: &Matrix<F, M, N, impl RawStorage<F, M, N>> as By<M, N>)
    -> () as Nothing, Store {
        let shape = self.shape();
        (overwrite(self, (0, 0), shape, source), stored(self.nrows(), (0, 0), shape))
    }
    fn set_row[M: Extent, N: Extent,](self: &mut Self as InPlace<By<R, C>>, i: usize, row: &Matrix<F, M, N, impl RawStorage<F, M, N>> as By<M, N>)
    -> () as Nothing, Store {
        let shape = (1, self.ncols());
        (overwrite(self, (i, 0), shape, row), stored(self.nrows(), (i, 0), row.shape()))
    }
    fn set_column[M: Extent, N: Extent,](self: &mut Self as InPlace<By<R, C>>, j: usize, column: &Matrix<F, M, N, impl RawStorage<F, M, N>> as By<M, N>)
    -> () as Nothing, Store {
        let shape = (self.nrows(), 1);
        (overwrite(self, (0, j), shape, column), stored(self.nrows(), (0, j), column.shape()))
    }
}
