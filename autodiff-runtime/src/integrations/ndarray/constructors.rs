//! Constructors that take floats. Those that take none, such as `zeros`, need no siblings.

use super::{differentiable::Padded, geometry};
use crate::integrations::dense::{building::building_siblings, names::*};
use crate::std_types::methods::each::names::*;
use alloc::vec::Vec;
use ndarray::{
    Array, Array1, Array2, ArrayBase, ArrayView, ArrayView1, Axis, Data, Dimension, IntoDimension,
    Ix1, RemoveAxis, ShapeBuilder, ShapeError, StrideShape,
};

/// Where the elements of an array of this shape lie among `len` in memory.
fn laid_out<D: Dimension>(shape: StrideShape<D>, len: usize) -> Positions {
    let numbers: Vec<usize> = (0..len).collect();
    geometry::listed(
        ArrayView::from_shape(shape, &numbers)
            .ok()
            .map(|view| view.to_owned()),
    )
}

siblings! {
    trait Constructors[D: Dimension][D] for Array<F, D>;

    fn from_elem(shape: impl ShapeBuilder<Dim = D>, value: F as One) -> Array<F, D> as Run, Moves {
        gathered::<F, _>(Array::from_elem(shape, value), |_| Positions::ALL_FIRST)
    }
    fn from_shape_vec(shape: impl Into<StrideShape<D>>, values: Vec<F> as Nested<One>) -> Result<Array<F, D>, ShapeError> as Optional<Run>, Moves {
        let (shape, len) = (shape.into(), values.len());
        gathered::<F, _>(Array::from_shape_vec(shape.clone(), values), |_| laid_out(shape, len))
    }
}

siblings! {
    trait ViewConstructors[D: Dimension][D] for ArrayView<'_, F, D>;

    fn from_shape['a,](shape: impl Into<StrideShape<D>>, values: &'a [F] as Nested<One>) -> Result<ArrayView<'a, F, D>, ShapeError> as Optional<Run>,
    Moves {
        let shape = shape.into();
        gathered::<F, _>(ArrayView::from_shape(shape.clone(), values), |_| laid_out(shape, values.len()))
    }
}

/// Evenly spaced floats, from the first operand to the second.
pub struct Spaced(usize);

impl DenseRule for Spaced {
    const READS_OPERANDS: bool = false;

    entries!(|self, at, entry| for k in 0..self.0 {
        let along = k as f64 / (self.0 - 1).max(1) as f64;
        entry(0, k, constant([1.0 - along, along][at.operand]));
    });
}

siblings! {
    trait VectorConstructors[][] for Array1<F>;

    fn from_vec(values: Vec<F> as Nested<One>) -> Array1<F> as Run, Moves { copied::<F, _>(Array1::from_vec(values)) }
    fn from_iter(values: impl IntoIterator<Item = F> as Run) -> Array1<F> as Run, Moves
    [let values = Array1::from_iter(values);] {
        copied::<F, _>(values)
    }
    fn linspace(start: F as One, end: F as One, count: usize) -> Array1<F> as Run, Spaced {
        (Array1::linspace(start, end, count), Spaced(count))
    }
}

siblings! {
    trait FromVec[D: Dimension][D] for Array<F, D>;

    fn from[T: Dense<F> + Into<Array<F, D>>,](values: T as T::Layout) -> Array<F, D> as Run, Moves { copied::<F, _>(values.into()) }
}

siblings! {
    trait FromSlice[][] for ArrayView1<'_, F>;

    fn from['a,](values: &'a [F] as Nested<One>) -> ArrayView1<'a, F> as Run, Moves { copied::<F, _>(ArrayView1::from(values)) }
}

siblings! {
    trait MatrixConstructors[][] for Array2<F>;

    fn from_diag(diagonal: &ArrayBase<impl Data<Elem = F>, Ix1> as Run) -> Array2<F> as Run, Moves {
        (Array2::from_diag(diagonal), Moves::scatter(diagonal.len(), Positions::line(0, diagonal.len() + 1)))
    }
}

building_siblings! {
    trait FromFn[A, D: Dimension][A, D] for Array<A, D>;

    fn from_shape_fn(shape: impl ShapeBuilder<Dim = D>, => each(index: D::Pattern) -> A) {
        let shape = shape.into_shape_with_order();
        let lens = shape.raw_dim().clone();
        Array::from_shape_fn(shape, |index: D::Pattern| each(geometry::position(lens.slice(), index.clone().into_dimension().slice()), index))
    }
}

/// The compiler sends calls of `arr1` and `arr2` here, since another crate's functions have no twins.
pub enum Functions {}

impl Functions {
    pub fn arr1<A: Clone>(values: &[A]) -> Array1<A> {
        ndarray::arr1(values)
    }

    pub fn arr2<A: Clone, const N: usize>(rows: &[[A; N]]) -> Array2<A> {
        ndarray::arr2(rows)
    }

    pub fn concatenate<A: Clone, D: RemoveAxis>(
        axis: Axis,
        parts: &[ArrayView<A, D>],
    ) -> Result<Array<A, D>, ShapeError> {
        ndarray::concatenate(axis, parts)
    }

    pub fn stack<A: Clone, D: Dimension<Larger: RemoveAxis>>(
        axis: Axis,
        parts: &[ArrayView<A, D>],
    ) -> Result<Array<A, D::Larger>, ShapeError> {
        ndarray::stack(axis, parts)
    }
}

/// Where the elements come from, found by joining arrays of positions in the same way.
fn joined<F, D: Dimension, E: Dimension>(
    parts: &Padded<F, D>,
    join: impl FnOnce(&[ArrayView<usize, D>]) -> Result<Array<usize, E>, ShapeError>,
) -> Positions {
    let numbered = |(k, part): (usize, &ArrayView<F, D>)| {
        let start = k * parts.room();
        Array::from_shape_vec(part.raw_dim(), (start..start + part.len()).collect())
    };
    let numbered: Vec<_> = parts.0.iter().enumerate().flat_map(numbered).collect();
    geometry::listed(join(&numbered.iter().map(|part| part.view()).collect::<Vec<_>>()).ok())
}

siblings! {
    trait FunctionSiblings[][] for Functions;

    fn concatenate[D: RemoveAxis,](axis: Axis, parts: &[ArrayView<F, D>] as Nested<Run>) -> Result<Array<F, D>, ShapeError> as Optional<Run>, Moves
    [let parts = Padded(parts);] {
        gathered::<F, _>(Self::concatenate(axis, parts.0), |_| joined(&parts, |parts| Self::concatenate(axis, parts)))
    }
    fn stack[D: Dimension<Larger: RemoveAxis>,](axis: Axis, parts: &[ArrayView<F, D>] as Nested<Run>)
    -> Result<Array<F, D::Larger>, ShapeError> as Optional<Run>, Moves [let parts = Padded(parts);] {
        gathered::<F, _>(Self::stack(axis, parts.0), |_| joined(&parts, |parts| Self::stack(axis, parts)))
    }
    fn arr1(values: &[F] as Nested<One>) -> Array1<F> as Run, Moves { copied::<F, _>(Self::arr1(values)) }
    fn arr2[const N: usize,](rows: &[[F; N]] as Nested<Repeated<One, N>>) -> Array2<F> as Run, Moves { copied::<F, _>(Self::arr2(rows)) }
}
