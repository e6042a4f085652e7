//! The result of `jacobian` and `hessian`.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

/// A row-major matrix, indexed as `m[(row, column)]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<T> {
    rows: usize,
    columns: usize,
    pub(super) entries: Vec<T>,
}

impl<T> Matrix<T> {
    /// A matrix of the given entries, row after row.
    ///
    /// # Panics
    /// Unless there are `rows * columns` of them.
    #[track_caller]
    pub fn from_vec(rows: usize, columns: usize, entries: Vec<T>) -> Self {
        let len = entries.len();
        assert!(
            rows.checked_mul(columns) == Some(len),
            "{len} entries do not fill a matrix of shape ({rows}, {columns})"
        );
        Self {
            rows,
            columns,
            entries,
        }
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The entries, row after row.
    pub fn as_slice(&self) -> &[T] {
        &self.entries
    }

    /// The entries, row after row.
    pub fn into_vec(self) -> Vec<T> {
        self.entries
    }

    #[track_caller]
    fn position(&self, (row, column): (usize, usize)) -> usize {
        assert!(
            row < self.rows && column < self.columns,
            "({row}, {column}) is outside a matrix of shape {:?}",
            self.shape()
        );
        row * self.columns + column
    }
}

impl<T> Index<(usize, usize)> for Matrix<T> {
    type Output = T;
    #[track_caller]
    fn index(&self, index: (usize, usize)) -> &T {
        &self.entries[self.position(index)]
    }
}

impl<T> IndexMut<(usize, usize)> for Matrix<T> {
    #[track_caller]
    fn index_mut(&mut self, index: (usize, usize)) -> &mut T {
        let position = self.position(index);
        &mut self.entries[position]
    }
}
