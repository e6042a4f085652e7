//! The result of `sparse_jacobian` and `sparse_hessian`.

use super::Pattern;
use crate::entry_points::Matrix;
use crate::memory::{is_type, retyped};
use crate::protocol::Real;
use alloc::{vec, vec::Vec};

#[cfg(not(target_has_atomic = "ptr"))]
pub(super) use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
pub(super) use alloc::sync::Arc as Shared;

/// A matrix in compressed rows. Within a row the columns ascend, and none occurs twice.
///
/// An entry that is stored may be zero.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix<T = f64> {
    pattern: Shared<Pattern>,
    values: Vec<T>,
}

impl<T> SparseMatrix<T> {
    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.pattern.rows(), self.pattern.columns)
    }

    /// Where each row starts among the stored entries, and then their number.
    pub fn row_offsets(&self) -> &[usize] {
        &self.pattern.offsets
    }

    /// The column of each stored entry.
    pub fn column_indices(&self) -> &[usize] {
        &self.pattern.indices
    }

    /// The value of each stored entry.
    pub fn values(&self) -> &[T] {
        &self.values
    }
}

impl<T: Real> SparseMatrix<T> {
    pub(super) fn new(pattern: &Shared<Pattern>, values: Vec<f64>) -> Self {
        Self {
            pattern: Shared::clone(pattern),
            values: match is_type::<T, f64>() {
                true => retyped(values),
                false => values.into_iter().map(T::real_from_f64).collect(),
            },
        }
    }

    /// The row, the column and the value of each stored entry, row after row.
    pub fn triplets(&self) -> impl Iterator<Item = (usize, usize, T)> {
        let entries = self.pattern.entries();
        entries.map(|(row, column, at)| (row, column, self.values[at]))
    }

    /// The same matrix, with all its zeros.
    pub fn to_dense(&self) -> Matrix<T> {
        let (rows, columns) = self.shape();
        let mut dense = Matrix::from_vec(rows, columns, vec![T::zero(); rows * columns]);
        for (row, column, value) in self.triplets() {
            dense[(row, column)] = value;
        }
        dense
    }
}
