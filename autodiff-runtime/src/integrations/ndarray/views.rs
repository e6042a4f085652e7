//! Methods that show an array's elements in another arrangement, or only its shape.

use super::differentiable::IndexedLayout;
use super::geometry;
use crate::integrations::dense::names::*;
use crate::protocol::Differentiable;
use alloc::vec::Vec;
use ndarray::iter::{AxisIter, IndexedIter, Lanes};
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayRef1, ArrayRef2, ArrayView, ArrayView1, Axis, CowArray, Data,
    Dimension, IntoDimension, Ix1, IxDyn, RemoveAxis, ShapeArg, ShapeError, SliceArg,
};

observers! {
    trait Observers[A, D: Dimension][A, D] for ArrayRef<A, D>;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn ndim(&self) -> usize;
    fn dim(&self) -> D::Pattern;
    fn raw_dim(&self) -> D;
    fn shape(&self) -> &[usize];
    fn len_of(&self, axis: Axis) -> usize;
}

observers! {
    trait MatrixObservers[A][A] for ArrayRef2<A>;
    fn nrows(&self) -> usize;
    fn ncols(&self) -> usize;
    fn is_square(&self) -> bool;
}

siblings! {
    trait Views[D: Dimension][D] for ArrayRef<F, D>;

    fn view(self: &Self as Run) -> ArrayView<'_, F, D> as Run, Moves { copied::<F, _>(self.view()) }
    fn flatten(self: &Self as Run) -> CowArray<'_, F, Ix1> as Run, Moves { copied::<F, _>(self.flatten()) }
    fn as_slice(self: &Self as Run) -> Option<&[F]> as Optional<Nested<One>>, Moves { copied::<F, _>(self.as_slice()) }
    fn first(self: &Self as Run) -> Option<&F> as Optional<One>, Moves { copied::<F, _>(self.first()) }
    fn last(self: &Self as Run) -> Option<&F> as Optional<One>, Moves { gathered::<F, _>(self.last(), |_| Positions::line(self.len().wrapping_sub(1), 0)) }
    fn get(self: &Self as Run, index: impl ndarray::NdIndex<D> + IntoDimension + Clone) -> Option<&F> as Optional<One>, Moves {
        gathered::<F, _>(self.get(index.clone()), |_| Positions::line(geometry::position(self.shape(), index.into_dimension().slice()), 0))
    }
    fn t(self: &Self as Run) -> ArrayView<'_, F, D> as Run, Moves {
        gathered::<F, _>(self.t(), |_| Positions::strided(0, geometry::axes(self.shape()).rev()))
    }
    fn diag(self: &Self as Run) -> ArrayView1<'_, F> as Run, Moves {
        gathered::<F, _>(self.diag(), |_| geometry::diagonal(self.shape()))
    }
    fn index_axis(self: &Self as Run, axis: Axis, index: usize) -> ArrayView<'_, F, D::Smaller> as Run, Moves where [D: RemoveAxis] {
        gathered::<F, _>(self.index_axis(axis, index), |_| geometry::at_index(self.shape(), axis.0, index))
    }
    fn slice[I: SliceArg<D>,](self: &Self as Run, ranges: I) -> ArrayView<'_, F, I::OutDim> as Run, Moves {
        gathered::<F, _>(self.slice(&ranges), |view| geometry::sliced(self.shape(), ranges.as_ref(), view.shape()))
    }
    fn select(self: &Self as Run, axis: Axis, indices: &[usize]) -> Array<F, D> as Run, Moves where [D: RemoveAxis] {
        gathered::<F, _>(self.select(axis, indices), |_| geometry::selected(self.shape(), axis.0, indices))
    }
    fn broadcast[E: IntoDimension,](self: &Self as Run, shape: E) -> Option<ArrayView<'_, F, E::Dim>> as Optional<Run>, Moves {
        let from = |view: &Option<ArrayView<F, _>>| geometry::broadcast(self.shape(), view.as_ref().map_or(self.shape(), |view| view.shape()));
        gathered::<F, _>(self.broadcast(shape), from)
    }
    fn to_shape[E: ShapeArg,](self: &Self as Run, shape: E) -> Result<CowArray<'_, F, E::Dim>, ShapeError> as Optional<Run>, Moves {
        let (shape, order) = shape.into_shape_and_order();
        let order = order.unwrap_or(ndarray::Order::RowMajor);
        gathered::<F, _>(self.to_shape((shape.clone(), order)), |_| geometry::reshaped(self.raw_dim(), shape, order))
    }

    fn rows(self: &Self as Run) -> Lanes<'_, F, D::Smaller> as Nested<Run>, Moves { copied::<F, _>(self.rows()) }
    fn columns(self: &Self as Run) -> Lanes<'_, F, D::Smaller> as Nested<Run>, Moves {
        gathered::<F, _>(self.columns(), |_| geometry::with_first_axis_last(self.shape()))
    }
    fn outer_iter(self: &Self as Run) -> AxisIter<'_, F, D::Smaller> as Nested<Run>, Moves where [D: RemoveAxis] {
        copied::<F, _>(self.outer_iter())
    }
    fn axis_iter(self: &Self as Run, axis: Axis) -> AxisIter<'_, F, D::Smaller> as Nested<Run>, Moves where [D: RemoveAxis] {
        gathered::<F, _>(self.axis_iter(axis), |_| geometry::with_axis_first(self.shape(), axis.0))
    }
    fn indexed_iter(self: &Self as Run) -> IndexedIter<'_, F, D> as IndexedLayout<D>, Moves where [D::Pattern: Differentiable] {
        copied::<F, _>(self.indexed_iter())
    }
}

siblings! {
    trait VectorCopies[][] for ArrayRef1<F>;
    fn to_vec(self: &Self as Run) -> Vec<F> as Nested<One>, Moves { copied::<F, _>(self.to_vec()) }
}

siblings! {
    trait MatrixViews[][] for ArrayRef2<F>;
    fn row(self: &Self as Run, i: usize) -> ArrayView1<'_, F> as Run, Moves {
        gathered::<F, _>(self.row(i), |_| Positions::line(i * self.ncols(), 1))
    }
    fn column(self: &Self as Run, j: usize) -> ArrayView1<'_, F> as Run, Moves {
        gathered::<F, _>(self.column(j), |_| Positions::line(j, self.ncols()))
    }
}

siblings! {
    trait Reshapes[S: Data<Elem = F>, D: Dimension][S, D] for ArrayBase<S, D, F>;

    fn into_owned(self: Self as Run) -> Array<F, D> as Run, Moves { copied::<F, _>(self.into_owned()) }
    fn into_dyn(self: Self as Run) -> ArrayBase<S, IxDyn> as Run, Moves { copied::<F, _>(self.into_dyn()) }
    fn insert_axis(self: Self as Run, axis: Axis) -> ArrayBase<S, D::Larger> as Run, Moves { copied::<F, _>(self.insert_axis(axis)) }
    fn into_dimensionality[E: Dimension,](self: Self as Run) -> Result<ArrayBase<S, E>, ShapeError> as Optional<Run>, Moves {
        copied::<F, _>(self.into_dimensionality())
    }
    fn reversed_axes(self: Self as Run) -> ArrayBase<S, D> as Run, Moves {
        let from = Positions::strided(0, geometry::axes(self.shape()).rev());
        gathered::<F, _>(self.reversed_axes(), |_| from)
    }
    fn permuted_axes(self: Self as Run, order: impl IntoDimension<Dim = D>) -> ArrayBase<S, D> as Run, Moves {
        let (shape, order) = (self.raw_dim(), order.into_dimension());
        gathered::<F, _>(self.permuted_axes(order.clone()), |_| geometry::permuted(shape.slice(), order.slice()))
    }
    fn into_shape_with_order[E: ShapeArg,](self: Self as Run, shape: E) -> Result<ArrayBase<S, E::Dim>, ShapeError> as Optional<Run>, Moves {
        let (old, (shape, order)) = (self.raw_dim(), shape.into_shape_and_order());
        let order = order.unwrap_or(ndarray::Order::RowMajor);
        gathered::<F, _>(self.into_shape_with_order((shape.clone(), order)), |_| geometry::reshaped(old, shape, order))
    }
}
