//! Methods that show a matrix's elements in another arrangement, or only its shape.

use super::differentiable::View;
use super::grid::{By, Extent, Fixed};
use crate::integrations::dense::names::*;
use nalgebra::allocator::Allocator;
use nalgebra::iter::{ColumnIter, RowIter};
use nalgebra::{
    Const, DefaultAllocator, Dim, DimAdd, DimSum, Dyn, Matrix, OMatrix, OVector, RawStorage,
    Storage, U1, Vector, Vector2, Vector3,
};

observers! {
    trait Observers[T, R: Dim, C: Dim, S: RawStorage<T, R, C>][T, R, C, S] for Matrix<T, R, C, S>;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn nrows(&self) -> usize;
    fn ncols(&self) -> usize;
    fn shape(&self) -> (usize, usize);
    fn is_square(&self) -> bool;
}

/// Those of `rows` rows of a matrix with `height` of them, from this corner on.
#[inline]
pub(super) fn block(height: usize, (i, j): (usize, usize), rows: usize) -> Positions {
    Positions::Block {
        start: i + j * height,
        step: 1,
        len: rows,
        jump: height,
    }
}

/// Those of a matrix of this shape, row after row.
#[inline]
pub(super) fn by_rows((rows, columns): (usize, usize)) -> Positions {
    Positions::Block {
        start: 0,
        step: rows,
        len: columns,
        jump: 1,
    }
}

/// The vector that a float is appended to, and that float.
pub struct Appended(usize);

impl DenseRule for Appended {
    const READS_OPERANDS: bool = false;

    entries!(|self, at, entry| match at.operand {
        0 => (0..self.0).for_each(|k| entry(k, k, constant(1.0))),
        _ => entry(0, self.0, constant(1.0)),
    });
}

siblings! {
    trait Views[R: Extent, C: Extent, S: Storage<F, R, C>][R, C, S] for Matrix<F, R, C, S>;

    fn clone_owned(self: &Self as By<R, C>) -> OMatrix<F, R, C> as By<R, C>, Moves where [DefaultAllocator: Allocator<R, C>] {
        copied::<F, _>(self.clone_owned())
    }
    fn into_owned(self: Self as By<R, C>) -> OMatrix<F, R, C> as By<R, C>, Moves where [DefaultAllocator: Allocator<R, C>] {
        copied::<F, _>(self.into_owned())
    }
    fn as_slice(self: &Self as By<R, C>) -> &[F] as Nested<One>, Moves where [S: nalgebra::IsContiguous] { copied::<F, _>(self.as_slice()) }
    fn transpose(self: &Self as By<R, C>) -> OMatrix<F, C, R> as By<C, R>, Moves where [DefaultAllocator: Allocator<C, R>] {
        gathered::<F, _>(self.transpose(), |_| by_rows(self.shape()))
    }
    fn row_iter(self: &Self as By<R, C>) -> RowIter<'_, F, R, C, S> as Nested<By<U1, C>>, Moves where [S: Clone] {
        gathered::<F, _>(self.row_iter(), |_| by_rows(self.shape()))
    }
    fn column_iter(self: &Self as By<R, C>) -> ColumnIter<'_, F, R, C, S> as Nested<By<R, U1>>, Moves where [S: Clone] {
        copied::<F, _>(self.column_iter())
    }

    fn row(self: &Self as By<R, C>, i: usize) -> View<'_, F, R, C, U1, C, S> as By<U1, C>, Moves {
        gathered::<F, _>(self.row(i), |_| Positions::line(i, self.nrows()))
    }
    fn column(self: &Self as By<R, C>, j: usize) -> View<'_, F, R, C, R, U1, S> as By<R, U1>, Moves {
        gathered::<F, _>(self.column(j), |_| Positions::line(j * self.nrows(), 1))
    }
    fn rows(self: &Self as By<R, C>, i: usize, count: usize) -> View<'_, F, R, C, Dyn, C, S> as Run, Moves {
        gathered::<F, _>(self.rows(i, count), |_| block(self.nrows(), (i, 0), count))
    }
    fn columns(self: &Self as By<R, C>, j: usize, count: usize) -> View<'_, F, R, C, R, Dyn, S> as By<R, Dyn>, Moves {
        gathered::<F, _>(self.columns(j, count), |_| Positions::line(j * self.nrows(), 1))
    }
    fn view(self: &Self as By<R, C>, corner: (usize, usize), shape: (usize, usize)) -> View<'_, F, R, C, Dyn, Dyn, S> as Run, Moves {
        gathered::<F, _>(self.view(corner, shape), |_| block(self.nrows(), corner, shape.0))
    }
    fn fixed_rows[const M: usize,](self: &Self as By<R, C>, i: usize) -> View<'_, F, R, C, Const<M>, C, S> as By<Const<M>, C>, Moves {
        gathered::<F, _>(self.fixed_rows::<M>(i), |_| block(self.nrows(), (i, 0), M))
    }
    fn fixed_columns[const N: usize,](self: &Self as By<R, C>, j: usize) -> View<'_, F, R, C, R, Const<N>, S> as By<R, Const<N>>, Moves {
        gathered::<F, _>(self.fixed_columns::<N>(j), |_| Positions::line(j * self.nrows(), 1))
    }
    fn fixed_view[const M: usize, const N: usize,](self: &Self as By<R, C>, i: usize, j: usize)
    -> View<'_, F, R, C, Const<M>, Const<N>, S> as Fixed<M, N>, Moves {
        gathered::<F, _>(self.fixed_view::<M, N>(i, j), |_| block(self.nrows(), (i, j), M))
    }
}

siblings! {
    trait SquareViews[D: Extent, S: Storage<F, D, D>][D, S] for Matrix<F, D, D, S>;

    fn diagonal(self: &Self as By<D, D>) -> OVector<F, D> as By<D, U1>, Moves where [DefaultAllocator: Allocator<D>] {
        gathered::<F, _>(self.diagonal(), |_| Positions::line(0, self.nrows() + 1))
    }
    fn trace(self: &Self as By<D, D>) -> F as One, Moves {
        (self.trace(), Moves { from: Positions::line(0, self.nrows() + 1), ..Moves::sum(self.nrows()) })
    }
}

siblings! {
    trait VectorViews[D: Extent, S: Storage<F, D>][D, S] for Vector<F, D, S>;

    fn xy(self: &Self as By<D, U1>) -> Vector2<F> as Fixed<2, 1>, Moves { copied::<F, _>(Vector2::new(self[0], self[1])) }
    fn xyz(self: &Self as By<D, U1>) -> Vector3<F> as Fixed<3, 1>, Moves { copied::<F, _>(Vector3::new(self[0], self[1], self[2])) }
    fn push(self: &Self as By<D, U1>, last: F as One) -> OVector<F, DimSum<D, U1>> as By<DimSum<D, U1>, U1>, Appended
    where [D: DimAdd<U1, Output: Extent>, DefaultAllocator: Allocator<DimSum<D, U1>>] {
        (self.push(last), Appended(self.len()))
    }
    fn to_homogeneous(self: &Self as By<D, U1>) -> OVector<F, DimSum<D, U1>> as By<DimSum<D, U1>, U1>, Moves
    where [D: DimAdd<U1, Output: Extent>, DefaultAllocator: Allocator<DimSum<D, U1>>] {
        (self.push(F::zero()), Moves::copy(self.len()))
    }
}
