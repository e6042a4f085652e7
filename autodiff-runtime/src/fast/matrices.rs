//! Jacobians and Hessians from the fast code. Each gives `None` as soon as one run gives up.
//!
//! `G` holds a gradient for each differentiated argument, and starts as zeros.

use super::filled;
use crate::entry_points::Matrix;
use crate::memory::Buffer;
use crate::protocol::{Leaves, Real, Visitor, edit_leaves, leaf_count};
use alloc::vec::Vec;

use autodiff_facts::COLUMNS;

/// About how many gradients cost as much as that run.
const ROWS_PER_RUN: usize = 2;
/// The positions of this many columns are exact in an `f32`.
const MOST_COLUMNS: usize = 1 << f32::MANTISSA_DIGITS;

/// A group of neighbouring columns, row by row.
pub type Columns<F> = Buffer<[F; COLUMNS]>;

#[inline]
fn has_few_rows(rows: usize, columns: usize) -> bool {
    rows <= ROWS_PER_RUN * columns.div_ceil(COLUMNS)
}

/// `group` gives the derivatives by the floats that it is passed as 1, 2 and so on. `row` adds the gradient for a cotangent.
#[inline]
pub fn jacobian<F: Real, G: Leaves>(
    mut gradients: G,
    mut group: impl FnMut(&G, &mut Columns<F>) -> Option<F>,
    row: impl FnMut(&[F], &mut G) -> Option<F>,
) -> Option<Matrix<F>> {
    let (columns, mut part) = (leaf_count(&gradients), Columns::new());
    if columns > MOST_COLUMNS {
        return None;
    }
    let mut run = |first: usize, part: &mut Columns<F>| {
        edit_leaves(&mut gradients, |at, _| {
            (at as isize + 1 - first as isize) as f64
        });
        group(&gradients, part)
    };
    // Only a run tells how many rows there are.
    run(0, &mut part)?;
    let rows = part.len();
    if columns > COLUMNS && has_few_rows(rows, columns - COLUMNS) {
        return by_rows(gradients, &mut filled(rows, F::zero()), row);
    }
    let mut entries = Vec::with_capacity(rows * columns + COLUMNS);
    for (at, own) in part.iter().enumerate() {
        // A whole group is copied faster than a part of one.
        entries.extend_from_slice(own);
        entries.resize((at + 1) * columns, F::zero());
    }
    for first in (COLUMNS..columns).step_by(COLUMNS) {
        run(first, &mut part)?;
        for (row, own) in entries.chunks_exact_mut(columns).zip(part.iter()) {
            match row[first..].first_chunk_mut() {
                Some(whole) => *whole = *own,
                None => row[first..].copy_from_slice(&own[..columns - first]),
            }
        }
    }
    Some(Matrix::from_vec(rows, columns, entries))
}

/// [`jacobian`], for a result whose length is known.
#[inline]
pub fn jacobian_of_array<F: Real, G: Leaves, const ROWS: usize>(
    mut gradients: G,
    group: impl FnMut(&G, &mut Columns<F>) -> Option<F>,
    mut row: impl FnMut(&[F], &mut G) -> Option<F>,
) -> Option<Matrix<F>> {
    if ROWS > 0 && has_few_rows(ROWS, leaf_count(&gradients)) {
        stack(ROWS, &mut gradients, |at, gradients| {
            // Built whole, it stays in registers.
            let cotangent: [F; ROWS] =
                core::array::from_fn(|own| if own == at { F::one() } else { F::zero() });
            row(&cotangent, gradients).map(drop)
        })
    } else {
        jacobian(gradients, group, row)
    }
}

/// `cotangent` starts as zeros.
#[inline(always)]
fn by_rows<F: Real, G: Leaves>(
    mut gradients: G,
    cotangent: &mut [F],
    mut row: impl FnMut(&[F], &mut G) -> Option<F>,
) -> Option<Matrix<F>> {
    stack(cotangent.len(), &mut gradients, |at, gradients| {
        cotangent[at] = F::one();
        row(cotangent, gradients)?;
        cotangent[at] = F::zero();
        Some(())
    })
}

/// `multiply` takes a direction, adds its product with the Hessian, and gives the function's result.
#[inline]
pub fn hessian<F: Real, G: Leaves, R>(
    mut direction: G,
    mut products: G,
    mut multiply: impl FnMut(&G, &mut G) -> Option<R>,
) -> Option<(R, Matrix<F>)> {
    // Without a run, the function would have neither its effects nor its panics.
    let size = Some(leaf_count(&direction)).filter(|&size| size > 0)?;
    let mut result = None;
    let matrix = stack(size, &mut products, |row, products| {
        edit_leaves(&mut direction, |at, _| f64::from(at == row));
        result = Some(multiply(&direction, products)?);
        Some(())
    })?;
    Some((result?, matrix))
}

/// The matrix whose rows `fill` adds to `gradients`.
#[inline(always)]
fn stack<F: Real, G: Leaves>(
    rows: usize,
    gradients: &mut G,
    mut fill: impl FnMut(usize, &mut G) -> Option<()>,
) -> Option<Matrix<F>> {
    let columns = leaf_count(gradients);
    // Zeroed memory would come from `calloc`, which is slow for small blocks.
    let mut entries = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        edit_leaves(gradients, |_, _| 0.0);
        fill(row, gradients)?;
        gradients.visit_leaves(&mut Append(&mut entries));
    }
    Some(Matrix::from_vec(rows, columns, entries))
}

struct Append<'e, F>(&'e mut Vec<F>);

impl<F: Real> Visitor for Append<'_, F> {
    #[inline(always)]
    fn scalar<G: Real>(&mut self, value: &G) {
        self.slice(core::slice::from_ref(value));
    }

    #[inline(always)]
    fn slice<G: Real>(&mut self, values: &[G]) {
        self.0.extend(
            values
                .iter()
                .map(|value| F::real_from_f64(value.real_to_f64())),
        );
    }
}
