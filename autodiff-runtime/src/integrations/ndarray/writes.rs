//! Methods that write to an array. The compiler turns `a.row_mut(i).assign(&b)` into `a.assign_to_mut_row(i, &b)`.

use super::geometry::{self, broadcast};
use crate::integrations::dense::names::*;
use core::borrow::BorrowMut;
use ndarray::{ArrayRef, ArrayRef2, Axis, Dimension, RemoveAxis, SliceArg};

pub trait Puts<A: Clone, D: Dimension>: BorrowMut<ArrayRef<A, D>> {
    #[track_caller]
    fn assign_to_mut_slice(
        &mut self,
        ranges: impl SliceArg<D>,
        source: &ArrayRef<A, impl Dimension>,
    ) {
        self.borrow_mut().slice_mut(ranges).assign(source);
    }
    #[track_caller]
    fn assign_to_mut_index_axis(
        &mut self,
        axis: Axis,
        index: usize,
        source: &ArrayRef<A, impl Dimension>,
    ) where
        D: RemoveAxis,
    {
        self.borrow_mut().index_axis_mut(axis, index).assign(source);
    }
    #[track_caller]
    fn assign_to_mut_diag(&mut self, source: &ArrayRef<A, impl Dimension>) {
        self.borrow_mut().diag_mut().assign(source);
    }
}

impl<A: Clone, D: Dimension> Puts<A, D> for ArrayRef<A, D> {}

pub trait MatrixPuts<A: Clone>: BorrowMut<ArrayRef2<A>> {
    #[track_caller]
    fn assign_to_mut_row(&mut self, i: usize, source: &ArrayRef<A, impl Dimension>) {
        self.borrow_mut().row_mut(i).assign(source);
    }
    #[track_caller]
    fn assign_to_mut_column(&mut self, j: usize, source: &ArrayRef<A, impl Dimension>) {
        self.borrow_mut().column_mut(j).assign(source);
    }
}

impl<A: Clone> MatrixPuts<A> for ArrayRef2<A> {}

/// The rule for overwriting a part, of this shape and at these positions, with `source`.
fn stored<F>(shape: &[usize], part: Positions, source: &ArrayRef<F, impl Dimension>) -> Store {
    Moves::gather(shape.iter().product(), part).stored(broadcast(source.shape(), shape))
}

functions! {
    new ScaledAdd, |_, alpha, term; _| (constant::<X>(1.0), term, alpha), KEEPS_FIRST = true;
}

siblings! {
    trait Writes[D: Dimension][D] for ArrayRef<F, D>;

    fn assign(self: &mut Self as InPlace<Run>, source: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing, Store {
        (self.assign(source), stored(self.shape(), Positions::IN_ORDER, source))
    }
    fn fill(self: &mut Self as InPlace<Run>, value: F as One) -> () as Nothing, Store {
        (self.fill(value), Moves::copy(self.len()).stored(Positions::ALL_FIRST))
    }
    fn scaled_add(self: &mut Self as InPlace<Run>, alpha: F as One, terms: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing,
    Elementwise<ScaledAdd> {
        let sources = [Positions::IN_ORDER, Positions::ALL_FIRST, broadcast(terms.shape(), self.shape())];
        (self.scaled_add(alpha, terms), Elementwise::new(self.len(), sources))
    }

    fn assign_to_mut_slice(self: &mut Self as InPlace<Run>, ranges: impl SliceArg<D>, source: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing, Store {
        let shape = self.slice(&ranges).raw_dim();
        let part = geometry::sliced(self.shape(), ranges.as_ref(), shape.slice());
        (self.assign_to_mut_slice(ranges, source), stored(shape.slice(), part, source))
    }
    fn assign_to_mut_index_axis(self: &mut Self as InPlace<Run>, axis: Axis, index: usize, source: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing,
    Store where [D: RemoveAxis] {
        let shape = self.index_axis(axis, index).raw_dim();
        (self.assign_to_mut_index_axis(axis, index, source), stored(shape.slice(), geometry::at_index(self.shape(), axis.0, index), source))
    }
    fn assign_to_mut_diag(self: &mut Self as InPlace<Run>, source: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing, Store {
        (self.assign_to_mut_diag(source), stored(self.diag().shape(), geometry::diagonal(self.shape()), source))
    }
}

siblings! {
    trait MatrixPutSiblings[][] for ArrayRef2<F>;

    fn assign_to_mut_row(self: &mut Self as InPlace<Run>, i: usize, source: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing, Store {
        (self.assign_to_mut_row(i, source), stored(&[self.ncols()], geometry::at_index(self.shape(), 0, i), source))
    }
    fn assign_to_mut_column(self: &mut Self as InPlace<Run>, j: usize, source: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing, Store {
        (self.assign_to_mut_column(j, source), stored(&[self.nrows()], geometry::at_index(self.shape(), 1, j), source))
    }
}
