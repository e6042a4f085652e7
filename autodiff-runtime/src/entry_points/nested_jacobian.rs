//! Derivatives of `jacobian`, from runs of the second-order sibling.
//!
//! `selected` is non-zero at the inputs that are the matrix's columns.

use super::nested::{check_repeats, gradients_in, shadows_of};
use super::{Inputs, Matrix, Run};
use crate::protocol::{
    Call, Differentiable, Kind, Number, Real, Seq, Shadow, Single, axis, edit_leaves, flatten,
    from_lanes, leaf_count,
};
use alloc::vec::Vec;

fn positions(selected: &impl crate::protocol::Leaves) -> Vec<usize> {
    let flags = flatten(selected);
    (0..flags.len()).filter(|&at| flags[at] != 0.0).collect()
}

/// One run along each column.
pub struct Columns<A: Inputs, R: Differentiable + ?Sized>(Vec<Run<A, R>>);

impl<A: Inputs, R: Differentiable + ?Sized> Columns<A, R> {
    pub fn new<F: Real>(
        selected: &A::Gradients,
        run: impl Fn(&mut A::Shadows<Single>) -> Run<A, R>,
        call: &Call<'_>,
    ) -> (Matrix<F>, Self) {
        let along = |position| run(&mut shadows_of::<A>(&axis(selected, position)));
        let mut runs: Vec<_> = positions(selected).into_iter().map(along).collect();
        for again in runs.iter().skip(1) {
            check_repeats(&runs[0].floats, &again.floats, call.location());
        }
        let columns: Vec<_> = runs.iter_mut().map(|run| flatten(&run.tangent())).collect();
        let rows = columns
            .first()
            .map_or_else(|| leaf_count(&run(&mut Shadow::zero()).output), Vec::len);
        let entries = (0..rows).flat_map(|row| {
            columns
                .iter()
                .map(move |column| F::real_from_f64(column[row]))
        });
        (
            Matrix::from_vec(rows, columns.len(), entries.collect()),
            Self(runs),
        )
    }

    pub fn pull<F: Real>(&self, mut seed: Seq<F>) -> A::Shadows<Single> {
        let mut adjoints = A::Shadows::<Single>::zero();
        for (column, run) in self.0.iter().enumerate() {
            let mut of_column = run.output.clone();
            edit_leaves(&mut of_column, |row, _| {
                seed.item(row * self.0.len() + column).real_to_f64()
            });
            adjoints.accumulate(shadows_of::<A>(&run.adjoints(&of_column, &run.output)[1]));
        }
        adjoints
    }
}

/// The forward sibling: one run for each lane, and in it one backward sweep for each row.
pub fn push_jacobian<A: Inputs, R: Differentiable + ?Sized, K: Kind, F: Real>(
    selected: &A::Gradients,
    mut tangents: A::Shadows<K>,
    run: impl Fn(&mut A::Shadows<Single>) -> Run<A, R>,
    call: &Call<'_, K>,
) -> (Matrix<F>, Seq<K::Of<F>>) {
    let (columns, mut zeros) = (positions(selected), selected.clone());
    edit_leaves(&mut zeros, |_, _| 0.0);
    let (mut entries, mut pushed, mut floats) = (Vec::new(), Seq::<K::Of<F>>::zero(), Vec::new());
    for lane in 0..K::LANES {
        let run = run(&mut shadows_of::<A>(&gradients_in::<A, K>(
            &zeros,
            &mut tangents,
            lane,
        )));
        check_repeats(&floats, &run.floats, call.location());
        entries.clear();
        for row in 0..run.floats.len() {
            let [slopes, changes] = run.row(row).map(|gradients| flatten(&gradients));
            for &column in &columns {
                *pushed.item(entries.len()).lane_mut(lane) =
                    F::real_from_f64(from_lanes::<K, _>(changes[column]));
                entries.push(F::real_from_f64(slopes[column]));
            }
        }
        floats = run.floats;
    }
    (
        Matrix::from_vec(floats.len(), columns.len(), entries),
        pushed,
    )
}
