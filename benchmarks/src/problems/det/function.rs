//! det: a determinant by recursive cofactor expansion.

use differentiate::prelude::*;

/// The determinant of the rows from `row` on, and of the columns whose bits are set.
#[differentiate]
fn minor(matrix: &[f64], size: usize, row: usize, columns: u32) -> f64 {
    if row + 1 == size {
        return matrix[row * size + columns.trailing_zeros() as usize];
    }
    let mut total = 0.0;
    let mut sign = 1.0;
    let mut unvisited = columns;
    while unvisited != 0 {
        let column = unvisited.trailing_zeros() as usize;
        let rest = minor(matrix, size, row + 1, columns & !(1 << column));
        total += sign * matrix[row * size + column] * rest;
        sign = -sign;
        unvisited &= unvisited - 1;
    }
    total
}

#[differentiate]
pub fn determinant(matrix: &[f64], size: usize) -> f64 {
    minor(matrix, size, 0, (1 << size) - 1)
}
