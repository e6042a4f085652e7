//! Between the user's parameters and the solver's `Vec<f64>`.

use crate::{Differentiable, Matrix, Real};
use alloc::vec::Vec;
use autodiff_runtime::{Visitor, leaf_count};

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
    struct Fill<'a>(core::slice::Iter<'a, f64>);
    impl Visitor for Fill<'_> {
        fn scalar<F: Real>(&mut self, _: &F) {
            panic!("a solver cannot change floats that are shared or borrowed");
        }
        fn scalar_mut<F: Real>(&mut self, value: &mut F) {
            *value = self
                .0
                .next()
                .map_or(*value, |&float| F::real_from_f64(float));
        }
    }
    let (count, given) = (leaf_count(shape), floats.len());
    assert!(
        count == given,
        "{given} floats do not fill parameters that hold {count}"
    );
    let mut parameters = shape.clone();
    parameters.visit_leaves_mut(&mut Fill(floats.iter()));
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
