//! Methods that write to a matrix. The compiler turns `m.row_mut(i).copy_from(&r)` into `m.assign_to_mut_row(i, &r)`.

use super::grid::{By, Extent};
use super::views::block;
use crate::integrations::dense::names::*;
use core::borrow::BorrowMut;
use nalgebra::{Const, Dim, Matrix, RawStorage, RawStorageMut, Scalar};

/// Declares each method plainly, and with its siblings. Each gives the corner and the shape of what it overwrites.
macro_rules! puts {
    ($(
        fn $name:ident[$($G:tt)*]($this:ident $(, $parameter:ident: $P:ty)*; $Rows:ty, $Columns:ty) => $corner:expr, $shape:expr;
    )*) => {
        pub trait Puts<T: Scalar, R: Dim, C: Dim, S: RawStorageMut<T, R, C>>: BorrowMut<Matrix<T, R, C, S>> {$(
            #[track_caller]
            fn $name<$($G)*>(&mut self, $($parameter: $P,)* source: &Matrix<T, $Rows, $Columns, impl RawStorage<T, $Rows, $Columns>>) {
                let $this = self.borrow_mut();
                let (corner, shape) = ($corner, $shape);
                overwrite($this, corner, shape, source);
            }
        )*}

        impl<T: Scalar, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> Puts<T, R, C, S> for Matrix<T, R, C, S> {}

        siblings! {
            trait PutSiblings[R: Extent, C: Extent, S: RawStorageMut<F, R, C>][R, C, S] for Matrix<F, R, C, S>;
            $(fn $name[$($G)*](
                self: &mut Self as InPlace<By<R, C>>, $($parameter: $P,)*
                source: &Matrix<F, $Rows, $Columns, impl RawStorage<F, $Rows, $Columns>> as By<$Rows, $Columns>
            ) -> () as Nothing, Store {
                let $this = &*self;
                let (corner, shape) = ($corner, $shape);
                (overwrite(self, corner, shape, source), stored(self.nrows(), corner, shape))
            })*
        }
    };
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

puts! {
    fn assign_to_mut_row[M: Extent, N: Extent,](matrix, i: usize; M, N) => (i, 0), (1, matrix.ncols());
    fn assign_to_mut_column[M: Extent, N: Extent,](matrix, j: usize; M, N) => (0, j), (matrix.nrows(), 1);
    fn assign_to_mut_rows[M: Extent, N: Extent,](matrix, i: usize, count: usize; M, N) => (i, 0), (count, matrix.ncols());
    fn assign_to_mut_columns[M: Extent, N: Extent,](matrix, j: usize, count: usize; M, N) => (0, j), (matrix.nrows(), count);
    fn assign_to_mut_view[M: Extent, N: Extent,](_matrix, corner: (usize, usize), shape: (usize, usize); M, N) => corner, shape;
    fn assign_to_mut_fixed_rows[const M: usize,](matrix, i: usize; Const<M>, C) => (i, 0), (M, matrix.ncols());
    fn assign_to_mut_fixed_columns[const N: usize,](matrix, j: usize; R, Const<N>) => (0, j), (matrix.nrows(), N);
    fn assign_to_mut_fixed_view[const M: usize, const N: usize,](_matrix, i: usize, j: usize; Const<M>, Const<N>) => (i, j), (M, N);
}

siblings! {
    trait Writes[R: Extent, C: Extent, S: RawStorageMut<F, R, C>][R, C, S] for Matrix<F, R, C, S>;

    fn fill(self: &mut Self as InPlace<By<R, C>>, value: F as One) -> () as Nothing, Store {
        (self.fill(value), Moves::copy(self.len()).stored(Positions::ALL_FIRST))
    }
    fn copy_from[M: Extent, N: Extent,](self: &mut Self as InPlace<By<R, C>>, source: &Matrix<F, M, N, impl RawStorage<F, M, N>> as By<M, N>)
    -> () as Nothing, Store {
        (self.assign_to_mut_view((0, 0), self.shape(), source), stored(self.nrows(), (0, 0), self.shape()))
    }
    fn set_row[M: Extent, N: Extent,](self: &mut Self as InPlace<By<R, C>>, i: usize, row: &Matrix<F, M, N, impl RawStorage<F, M, N>> as By<M, N>)
    -> () as Nothing, Store {
        (self.assign_to_mut_row(i, row), stored(self.nrows(), (i, 0), row.shape()))
    }
    fn set_column[M: Extent, N: Extent,](self: &mut Self as InPlace<By<R, C>>, j: usize, column: &Matrix<F, M, N, impl RawStorage<F, M, N>> as By<M, N>)
    -> () as Nothing, Store {
        (self.assign_to_mut_column(j, column), stored(self.nrows(), (0, j), column.shape()))
    }
}
