//! `f::sparse_jacobian`.

use super::cache::Contents;
use super::plan::Plan;
use super::products::{Groups, LANES, Products, floats_of, nonzero, set_lane};
use super::reads::Reads;
use super::{Bits, Reach, SparseMatrix, Sparsity, Trail, probe, search};
use crate::entry_points::Inputs;
use crate::fast::Columns;
use crate::protocol::{
    Differentiable, Kind, Lanes, Real, Shadow, edit_leaves, gradient_in, leaf_count,
};
use alloc::{boxed::Box, vec, vec::Vec};

/// Runs the forward sibling, and gives the result's zero gradient and its tangent.
pub type Forward<'a, A, R, K> = &'a dyn Fn(
    &mut <A as Inputs>::Shadows<K>,
) -> (
    <R as Differentiable>::Gradient,
    <R as Differentiable>::Shadow<K>,
);

pub type Pull<'a, A, R> =
    Box<dyn Fn(<R as Differentiable>::Gradient) -> <A as Inputs>::Gradients + 'a>;

/// The fast code for the columns whose floats in the direction are 1, 2 and so on.
type FastColumns<'a, A, F> = &'a dyn Fn(&<A as Inputs>::Gradients, &mut Columns<F>) -> Option<F>;

/// What only a function with the fast path has. It holds neither tensors nor rules that work on lanes.
pub type Optimised<'a, A, R, F> = (FastColumns<'a, A, F>, Forward<'a, A, R, Bits>);

/// `inputs` is a zero gradient, and `vjp` gives a pullback.
pub fn jacobian<'a, A: Inputs, R: Differentiable + ?Sized, F: Real>(
    mut inputs: A::Gradients,
    sparsity: &mut Sparsity,
    trail: Forward<'a, A, R, Trail>,
    reach: Forward<'a, A, R, Reach>,
    lanes: Forward<'a, A, R, Lanes>,
    vjp: &'a dyn Fn() -> Pull<'a, A, R>,
    fast: Option<Optimised<'a, A, R, F>>,
) -> SparseMatrix<F> {
    let columns = leaf_count(&inputs);
    match &sparsity.0 {
        Contents::Jacobian { starts, .. } if starts.len() == columns => {
            edit_leaves(&mut inputs, |at, _| starts[at])
        }
        _ => edit_leaves(&mut inputs, |at, _| Trail::start(at)),
    }
    let (output, trails) = checksums::<A, R, Trail>(&inputs, trail);

    let mut matrix = Jacobian::<A, R, F> {
        shape: (trails.len(), columns),
        inputs,
        output,
        reach,
        lanes,
        vjp,
        pull: None,
        fast,
    };
    if let Contents::Jacobian {
        plan,
        trails: known,
        ..
    } = &sparsity.0
        && plan.pattern.columns == columns
        && are_equal(known, &trails)
    {
        let values = plan.values(&mut matrix);
        // Beside the general path, a second opinion costs little.
        if fast.is_some() || probe::agrees::<F>(&plan.pattern, &values, &mut matrix) {
            return SparseMatrix::new(&plan.pattern, values);
        }
    }
    sparsity.0 = Contents::Empty;
    let plan = Plan::general(search::pattern(&mut matrix), true);
    let jacobian = SparseMatrix::new(&plan.pattern, plan.values(&mut matrix));
    let starts = (0..columns).map(Trail::start).collect();
    sparsity.0 = Contents::Jacobian {
        plan,
        starts,
        trails,
    };
    jacobian
}

/// Unlike `==`, it does not stop early, and so is vectorised.
#[inline]
fn are_equal(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && (a.iter().zip(b)).fold(true, |all, (a, b)| all & (a == b))
}

/// The marks of the result if the inputs have `starts`, as a gradient and as a list.
pub(super) fn checksums<A: Inputs, R: Differentiable + ?Sized, K: Kind>(
    starts: &A::Gradients,
    forward: Forward<'_, A, R, K>,
) -> (R::Gradient, Vec<f64>) {
    let mut tangents = Shadow::zero();
    A::write_lane::<K>(starts, &mut tangents, 0);
    let (output, mut pushed) = forward(&mut tangents);
    let output = gradient_in::<R, K>(output, &mut pushed, 0);
    let marks = floats_of(&output);
    (output, marks)
}

struct Jacobian<'a, A: Inputs, R: Differentiable + ?Sized, F> {
    shape: (usize, usize),
    /// Room for a direction.
    inputs: A::Gradients,
    /// Room for a cotangent.
    output: R::Gradient,
    reach: Forward<'a, A, R, Reach>,
    lanes: Forward<'a, A, R, Lanes>,
    vjp: &'a dyn Fn() -> Pull<'a, A, R>,
    pull: Option<Pull<'a, A, R>>,
    fast: Option<Optimised<'a, A, R, F>>,
}

impl<A: Inputs, R: Differentiable + ?Sized, F: Real> Jacobian<'_, A, R, F> {
    /// Runs `forward` along `count` directions, and shows `read` the product with each.
    fn run<K: Kind, D: Fn(usize) -> f64>(
        &mut self,
        forward: Forward<'_, A, R, K>,
        count: usize,
        direction: impl Fn(usize) -> D,
        mut read: impl FnMut(usize, Vec<f64>),
    ) {
        let mut tangents = Shadow::zero();
        for lane in 0..count {
            let direction = direction(lane);
            edit_leaves(&mut self.inputs, |at, _| direction(at));
            A::write_lane::<K>(&self.inputs, &mut tangents, lane);
        }
        let (output, mut pushed) = forward(&mut tangents);
        for lane in 0..count {
            let product = floats_of(&gradient_in::<R, K>(output.clone(), &mut pushed, lane));
            self.check_rows(product.len());
            read(lane, product);
        }
    }

    fn check_rows(&self, rows: usize) {
        assert!(
            rows == self.shape.0,
            "`sparse_jacobian` runs its #[differentiate] function several times, and the size of the result changed; pass random numbers and other state in as arguments"
        );
    }
}

impl<A: Inputs, R: Differentiable + ?Sized, F: Real> Products for Jacobian<'_, A, R, F> {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn push(&mut self, direction: &[f64]) -> Vec<f64> {
        let mut pushed = Vec::new();
        self.run::<Lanes, _>(
            self.lanes,
            1,
            |_| |at| direction[at],
            |_, product| pushed = product,
        );
        pushed
    }

    fn pull(&mut self, weights: &[f64]) -> Vec<f64> {
        let mut cotangent = self.output.clone();
        edit_leaves(&mut cotangent, |at, _| weights[at]);
        floats_of(&self.pull.get_or_insert_with(self.vjp)(cotangent))
    }

    fn read_sums(&mut self, groups: Groups<'_>, reads: &Reads, values: &mut Vec<f64>) {
        if let Some((fast, _)) = self.fast {
            edit_leaves(&mut self.inputs, |at, _| {
                f64::from(groups.lane(at).min(LANES) as i32 + 1)
            });
            let mut sums = Columns::new();
            if fast(&self.inputs, &mut sums).is_some() {
                self.check_rows(sums.len());
                return reads.gather(sums.as_flattened(), values);
            }
        }
        let mut sums = vec![[0.0; LANES]; self.shape.0];
        self.run::<Lanes, _>(
            self.lanes,
            groups.count,
            |lane| groups.sum(lane),
            |lane, product| set_lane(&mut sums, lane, &product),
        );
        reads.gather(sums.as_flattened(), values);
    }

    fn width(&self) -> usize {
        self.fast.map_or(LANES, |_| Bits::GROUPS)
    }

    fn reached(&mut self, groups: Groups<'_>) -> Vec<Vec<usize>> {
        if let Some((_, bits)) = self.fast {
            let mut reached = vec![Vec::new(); groups.count];
            self.run::<Bits, _>(
                bits,
                1,
                |_| |at| Bits::of(groups.lane(at)),
                |_, sets| {
                    for (row, set) in sets.into_iter().enumerate() {
                        Bits::groups(set).for_each(|group| reached[group].push(row));
                    }
                },
            );
            return reached;
        }
        let mut reached = Vec::new();
        self.run::<Reach, _>(
            self.reach,
            groups.count,
            |lane| groups.mixture(lane),
            |_, product| reached.push(nonzero(&product)),
        );
        reached
    }
}
