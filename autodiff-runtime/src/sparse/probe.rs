//! Tests a matrix against the function, by one product with a random vector.

use super::{Pattern, Products, weight};
use crate::protocol::Real;
use alloc::{vec, vec::Vec};
use num_traits::Float;

/// The rounding errors that a short row is allowed.
const ROUNDINGS: f64 = 64.0;

/// Whether each row agrees up to rounding in `F`.
pub fn agrees<F: Real>(pattern: &Pattern, values: &[f64], matrix: &mut dyn Products) -> bool {
    let epsilon = F::epsilon().real_to_f64();
    let direction = balanced_direction(pattern, values, epsilon * epsilon);
    let product = matrix.push(&direction);
    (0..pattern.rows()).all(|row| {
        let terms = pattern
            .positions(row)
            .map(|at| values[at] * direction[pattern.indices[at]]);
        let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term| {
            (sum + term, size + Float::abs(term))
        });
        let roundings = ROUNDINGS + Float::sqrt(pattern.row(row).len() as f64);
        size.is_finite() && Float::abs(sum - product[row]) <= roundings * epsilon * size
    })
}

/// A column whose entries are all small for their rows gets a large weight, so that units hide nothing.
fn balanced_direction(pattern: &Pattern, values: &[f64], smallest: f64) -> Vec<f64> {
    let mut sizes = vec![0.0_f64; pattern.columns];
    for row in 0..pattern.rows() {
        let own = &values[pattern.positions(row)];
        let largest = own
            .iter()
            .fold(0.0_f64, |largest, &value| largest.max(Float::abs(value)));
        for (&column, &value) in pattern.row(row).iter().zip(own) {
            sizes[column] = sizes[column].max(Float::abs(value) / largest);
        }
    }
    let scaled = |(column, size): (usize, f64)| {
        weight(column, 1) / if size == 0.0 { 1.0 } else { size.max(smallest) }
    };
    sizes.into_iter().enumerate().map(scaled).collect()
}
