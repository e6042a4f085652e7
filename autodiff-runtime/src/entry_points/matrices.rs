//! Jacobians and Hessians, assembled from products with unit vectors.
//!
//! `inputs` and `output` are zero gradients, which give the shapes.

use super::Inputs;
use crate::entry_points::Matrix;
use crate::protocol::{
    Differentiable, Dual, Kind, Lanes, Real, Shadow, Single, axis, for_each_leaf, gradient_in,
    leaf_count, shadow_of,
};
use alloc::vec;
use alloc::vec::Vec;

/// The Jacobian of a scalar function, from its gradient.
pub fn row<F: Real>(gradient: &impl crate::protocol::Leaves) -> Matrix<F> {
    let mut entries = Vec::new();
    for_each_leaf(gradient, |entry| entries.push(F::real_from_f64(entry)));
    Matrix::from_vec(1, entries.len(), entries)
}

/// One reverse sweep for each output.
pub fn jacobian_by_rows<A: Inputs, R: Differentiable + ?Sized, F: Real>(
    inputs: &A::Gradients,
    output: &R::Gradient,
    pull: impl Fn(R::Shadow<Single>, &mut A::Shadows<Single>),
) -> Matrix<F> {
    let (rows, columns) = (leaf_count(output), leaf_count(inputs));
    let mut entries = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        let mut adjoints = Shadow::zero();
        pull(shadow_of::<R, Single>(&axis(output, row)), &mut adjoints);
        append_lane::<A, Single, F>(&mut entries, inputs, &mut adjoints, 0);
    }
    Matrix::from_vec(rows, columns, entries)
}

/// One forward sweep for each bundle of inputs.
pub fn jacobian_by_columns<A: Inputs, R: Differentiable + ?Sized, F: Real>(
    inputs: &A::Gradients,
    output: &R::Gradient,
    mut push: impl FnMut(&mut A::Shadows<Lanes>) -> R::Shadow<Lanes>,
) -> Matrix<F> {
    let (rows, columns) = (leaf_count(output), leaf_count(inputs));
    let mut matrix = Matrix::from_vec(rows, columns, vec![F::zero(); rows * columns]);
    for first in (0..columns).step_by(Lanes::LANES) {
        let bundle = (first..columns).take(Lanes::LANES).enumerate();
        let mut tangents = Shadow::zero();
        for (lane, column) in bundle.clone() {
            A::write_lane::<Lanes>(&axis(inputs, column), &mut tangents, lane);
        }
        let mut pushed = push(&mut tangents);
        for (lane, column) in bundle {
            let mut row = 0;
            for_each_leaf(
                &gradient_in::<R, Lanes>(output.clone(), &mut pushed, lane),
                |entry| {
                    matrix[(row, column)] = F::real_from_f64(entry);
                    row += 1;
                },
            );
        }
    }
    matrix
}

/// One Hessian-vector product for each input. `multiply` takes tangents and adds to adjoints.
pub fn hessian<A: Inputs, F: Real>(
    inputs: &A::Gradients,
    mut multiply: impl FnMut(&mut A::Shadows<Single>, &mut A::Shadows<Dual>),
) -> Matrix<F> {
    let size = leaf_count(inputs);
    let mut entries = Vec::with_capacity(size * size);
    for row in 0..size {
        let (mut tangents, mut adjoints) = (Shadow::zero(), Shadow::zero());
        A::write_lane::<Single>(&axis(inputs, row), &mut tangents, 0);
        multiply(&mut tangents, &mut adjoints);
        append_lane::<A, Dual, F>(&mut entries, inputs, &mut adjoints, 1);
    }
    Matrix::from_vec(size, size, entries)
}

fn append_lane<A: Inputs, K: Kind, F: Real>(
    entries: &mut Vec<F>,
    inputs: &A::Gradients,
    shadows: &mut A::Shadows<K>,
    lane: usize,
) {
    let mut gradients = inputs.clone();
    A::read_lane::<K>(&mut gradients, shadows, lane);
    for_each_leaf(&gradients, |entry| entries.push(F::real_from_f64(entry)));
}
