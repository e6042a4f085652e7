//! `f::sparse_hessian`.
//!
//! The second-order sibling works on true numbers only. So its pattern is the entries that are not
//! zero at the given point, or at a point next to it. It is kept while the forward sibling shows the
//! same [`Circuit`], and a product with a random vector agrees.

use super::cache::Contents;
use super::jacobian::{Forward, checksums};
use super::plan::Plan;
use super::products::{Products, floats_of};
use super::{Circuit, Pattern, SparseMatrix, Sparsity, probe, search, weight};
use crate::entry_points::{Inputs, if_possible};
use crate::protocol::{Differentiable, Leaves, Real, Visitor, edit_leaves, leaf_count};
use alloc::{vec, vec::Vec};

/// One Hessian-vector product. Generated code shows it copies of the arguments as it does for `check`.
pub struct Trial {
    is_nearby: bool,
    moved: usize,
    product: Option<Vec<f64>>,
}

impl Trial {
    pub fn is_nearby(&self) -> bool {
        self.is_nearby
    }

    pub fn input(&mut self, _name: &str, copy: &mut impl Leaves) {
        copy.visit_leaves_mut(self);
    }

    /// The pattern then comes from the given point alone.
    pub fn cannot_copy(&mut self, _name: &str) {}

    pub fn product(&mut self, product: &impl Leaves) {
        self.product = Some(floats_of(product));
    }
}

impl Visitor for Trial {
    fn scalar<F: Real>(&mut self, _: &F) {}

    /// Moves into the interval from 0 to 1 at both ends, where many a domain stops.
    fn scalar_mut<F: Real>(&mut self, value: &mut F) {
        let step = F::epsilon().sqrt() * F::real_from_f64(weight(self.moved, 3) / 64.0);
        *value = if *value == F::zero() {
            step
        } else {
            *value - *value * step
        };
        self.moved += 1;
    }
}

/// `inputs` is a zero gradient. `multiply` is given a direction in its shape.
pub fn hessian<A: Inputs, R: Differentiable + ?Sized, F: Real>(
    mut inputs: A::Gradients,
    sparsity: &mut Sparsity,
    forward: Forward<'_, A, R, Circuit>,
    multiply: &dyn Fn(&mut Trial, &A::Gradients),
) -> SparseMatrix<F> {
    edit_leaves(&mut inputs, |at, _| weight(at, 2));
    let (_, circuit) = checksums::<A, R, Circuit>(&inputs, forward);
    let mut matrix = Hessian {
        size: leaf_count(&inputs),
        is_nearby: false,
        multiply: &mut |trial, direction| {
            edit_leaves(&mut inputs, |at, _| direction[at]);
            multiply(trial, &inputs);
        },
    };
    if let Contents::Hessian {
        plan,
        circuit: known,
    } = &sparsity.0
        && plan.pattern.columns == matrix.size
        && *known == circuit
    {
        let values = plan.values(&mut matrix);
        if probe::agrees::<F>(&plan.pattern, &values, &mut matrix) {
            return SparseMatrix::new(&plan.pattern, values);
        }
    }
    sparsity.0 = Contents::Empty;
    let plan = Plan::symmetric(matrix.pattern());
    let hessian = SparseMatrix::new(&plan.pattern, plan.values(&mut matrix));
    sparsity.0 = Contents::Hessian { plan, circuit };
    hessian
}

struct Hessian<'a> {
    size: usize,
    is_nearby: bool,
    multiply: &'a mut dyn FnMut(&mut Trial, &[f64]),
}

impl Hessian<'_> {
    fn pattern(&mut self) -> Pattern {
        let mut pattern = search::pattern(self);
        self.is_nearby = true;
        // The function may well refuse a point that nobody asked it about.
        if_possible(|| pattern = pattern.union(&search::pattern(self)));
        self.is_nearby = false;
        pattern.union(&pattern.transposed())
    }
}

impl Products for Hessian<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.size, self.size)
    }

    fn push(&mut self, direction: &[f64]) -> Vec<f64> {
        let mut trial = Trial {
            is_nearby: self.is_nearby,
            moved: 0,
            product: None,
        };
        (self.multiply)(&mut trial, direction);
        let mut product = trial.product.unwrap_or_else(|| vec![0.0; self.size]);
        if self.is_nearby {
            // Outside the domain, everything would seem to depend on everything.
            product
                .iter_mut()
                .filter(|entry| entry.is_nan())
                .for_each(|entry| *entry = 0.0);
        }
        product
    }

    fn pull(&mut self, weights: &[f64]) -> Vec<f64> {
        self.push(weights)
    }
}
