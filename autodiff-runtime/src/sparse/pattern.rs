//! Where the entries of a matrix are.

use alloc::{vec, vec::Vec};
use core::ops::Range;

/// Compressed rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub columns: usize,
    pub offsets: Vec<usize>,
    pub indices: Vec<usize>,
}

impl Pattern {
    /// `fill` appends the columns of one row.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut fill: impl FnMut(usize, &mut Vec<usize>),
    ) -> Self {
        let (mut offsets, mut indices) = (Vec::with_capacity(rows + 1), Vec::new());
        offsets.push(0);
        for row in 0..rows {
            fill(row, &mut indices);
            offsets.push(indices.len());
        }
        Self {
            columns,
            offsets,
            indices,
        }
    }

    pub fn full(rows: usize, columns: usize) -> Self {
        Self::from_fn(rows, columns, |_, indices| indices.extend(0..columns))
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Where a row's entries are among all entries.
    #[inline]
    pub fn positions(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[usize] {
        &self.indices[self.positions(row)]
    }

    /// The row, the column and the position of each entry.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..self.rows()).flat_map(move |row| {
            self.positions(row)
                .map(move |at| (row, self.indices[at], at))
        })
    }

    /// Its rows are sorted, even if those of `self` are not.
    pub fn transposed(&self) -> Self {
        let mut offsets = vec![0; self.columns + 1];
        for &column in &self.indices {
            offsets[column + 1] += 1;
        }
        for column in 0..self.columns {
            offsets[column + 1] += offsets[column];
        }
        let (mut next, mut indices) = (offsets.clone(), vec![0; self.indices.len()]);
        for row in 0..self.rows() {
            for &column in self.row(row) {
                indices[next[column]] = row;
                next[column] += 1;
            }
        }
        Self {
            columns: self.rows(),
            offsets,
            indices,
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut both = Vec::new();
        Self::from_fn(self.rows(), self.columns, |row, indices| {
            both.extend(self.row(row).iter().chain(other.row(row)));
            both.sort_unstable();
            both.dedup();
            indices.append(&mut both);
        })
    }

    /// The same shape, with only the chosen rows filled.
    pub fn with_rows(&self, is_chosen: impl Fn(usize) -> bool) -> Self {
        Self::from_fn(self.rows(), self.columns, |row, indices| {
            if is_chosen(row) {
                indices.extend_from_slice(self.row(row));
            }
        })
    }

    /// The rows, longest first.
    pub fn rows_by_length(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.rows()).collect();
        rows.sort_by_key(|&row| core::cmp::Reverse(self.row(row).len()));
        rows
    }
}
