//! Between the user's parameters and the solver's `Vec<f64>`.

use crate::{Differentiable, Matrix, Real};
use alloc::vec::Vec;

/// The floats of a value, in field order.
pub fn flatten(parameters: &impl Differentiable) -> Vec<f64> {
    crate::parameters::flatten(parameters)
}

/// A copy of `shape` that holds `floats`: the inverse of [`flatten`].
///
/// # Panics
/// If their number is not that of `shape`'s, or one of those is borrowed or shared.
#[track_caller]
pub fn unflatten<P: Differentiable + Clone>(shape: &P, floats: &[f64]) -> P {
    let mut parameters = shape.clone();
    crate::parameters::fill(&mut parameters, floats);
    parameters
}

pub(super) fn widened<F: Real>(matrix: Matrix<F>) -> Matrix<f64> {
    let (rows, columns) = matrix.shape();
    Matrix::from_vec(
        rows,
        columns,
        matrix.into_vec().into_iter().map(F::real_to_f64).collect(),
    )
}
