//! Trait objects, whose tables must hold every kind of tangent that a sparse derivative runs.

use differentiate::Sparsity;
use differentiate::prelude::*;

#[differentiate(second_order)]
trait Law {
    fn force(&self, stretch: f64) -> f64;
}

#[derive(Differentiable)]
struct Cubic;

#[differentiate(second_order)]
impl Law for Cubic {
    fn force(&self, stretch: f64) -> f64 {
        stretch.powi(3)
    }
}

#[differentiate(wrt(x))]
fn forces(x: &[f64], law: &dyn Law) -> Vec<f64> {
    x.iter().map(|&stretch| law.force(stretch)).collect()
}

#[differentiate(wrt(x))]
fn pair(x: [f64; 2], law: &dyn Law) -> [f64; 2] {
    [law.force(x[0]), law.force(x[1])]
}

#[differentiate(second_order, wrt(x))]
fn total(x: &[f64], law: &dyn Law) -> f64 {
    law.force(x[0]) + law.force(x[1])
}

#[test]
fn sparse_derivatives_reach_through_objects() {
    let x = [1.0, 2.0];
    for jacobian in [
        forces::sparse_jacobian(&x, &Cubic, &mut Sparsity::new()),
        pair::sparse_jacobian(x, &Cubic, &mut Sparsity::new()),
    ] {
        assert!(jacobian.triplets().eq([(0, 0, 3.0), (1, 1, 12.0)]));
    }
    let hessian = total::sparse_hessian(&x, &Cubic, &mut Sparsity::new());
    assert!(hessian.triplets().eq([(0, 0, 6.0), (1, 1, 12.0)]));
}
