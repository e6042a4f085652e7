//! What `argmin`'s solvers ask of a Jacobian or a Hessian.

use crate::entry_points::Matrix;
use crate::rules::elimination::Factors;
use alloc::vec::Vec;
use argmin_math::{ArgminDot, ArgminInv, ArgminTranspose, Error};

fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Matrix<f64> {
    let entries = (0..rows * columns).map(|k| entry(k / columns, k % columns));
    Matrix::from_vec(rows, columns, entries.collect())
}

#[track_caller]
fn check_fit(shape: (usize, usize), rows: usize) {
    assert!(
        shape.1 == rows,
        "a matrix of shape {shape:?} cannot multiply {rows} rows"
    );
}

impl ArgminTranspose<Self> for Matrix<f64> {
    fn t(self) -> Self {
        let (rows, columns) = self.shape();
        from_fn(columns, rows, |i, j| self[(j, i)])
    }
}

impl ArgminDot<Vec<f64>, Vec<f64>> for Matrix<f64> {
    fn dot(&self, vector: &Vec<f64>) -> Vec<f64> {
        check_fit(self.shape(), vector.len());
        let row = |i| {
            vector
                .iter()
                .enumerate()
                .map(|(j, x)| self[(i, j)] * x)
                .sum()
        };
        (0..self.shape().0).map(row).collect()
    }
}

impl ArgminDot<Self, Self> for Matrix<f64> {
    fn dot(&self, other: &Self) -> Self {
        let (inner, columns) = other.shape();
        check_fit(self.shape(), inner);
        from_fn(self.shape().0, columns, |i, j| {
            (0..inner).map(|k| self[(i, k)] * other[(k, j)]).sum()
        })
    }
}

impl ArgminInv<Self> for Matrix<f64> {
    fn inv(&self) -> Result<Self, Error> {
        let (size, columns) = self.shape();
        let of_transpose = (size == columns).then(|| Factors::new(size, |i, j| self[(j, i)]));
        let Some(of_transpose) = of_transpose.filter(|factors| !factors.is_singular()) else {
            return Err(Error::msg("the matrix has no inverse"));
        };
        let mut rows = from_fn(size, size, |i, j| f64::from(i == j)).into_vec();
        rows.chunks_mut(size.max(1))
            .for_each(|row| of_transpose.solve(row));
        Ok(Self::from_vec(size, size, rows))
    }
}
