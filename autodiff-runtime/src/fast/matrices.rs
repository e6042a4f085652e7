//! Jacobians and Hessians from the fast code. Each gives `None` as soon as one run gives up.
//!
//! `G` holds a gradient for each differentiated argument, and starts as zeros.

use super::filled;
use crate::entry_points::Matrix;
use crate::memory::{Buffer, vec_with_room};
use crate::protocol::{Leaves, Real, Visitor, edit_leaves, leaf_count};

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

/// Where a matrix goes.
pub trait Entries<F> {
    type Filled;

    /// `write` is given the entries, row after row, and sets them all.
    fn fill(
        self,
        shape: (usize, usize),
        write: impl FnOnce(&mut [F]) -> Option<()>,
    ) -> Option<Self::Filled>;
}

pub struct NewMatrix;

impl<F: Real> Entries<F> for NewMatrix {
    type Filled = Matrix<F>;

    #[inline(always)]
    fn fill(
        self,
        (rows, columns): (usize, usize),
        write: impl FnOnce(&mut [F]) -> Option<()>,
    ) -> Option<Matrix<F>> {
        // Memory of positive zeros would come from `calloc`, which is slow for small blocks.
        let mut entries = vec_with_room(rows * columns);
        entries.resize(rows * columns, -F::zero());
        write(&mut entries)?;
        Some(Matrix::from_vec(rows, columns, entries))
    }
}

impl<F> Entries<F> for &mut [F] {
    type Filled = ();

    /// A buffer of the wrong length is left to [`copy_matrix`], which panics at the caller's line.
    #[inline(always)]
    fn fill(
        self,
        (rows, columns): (usize, usize),
        write: impl FnOnce(&mut [F]) -> Option<()>,
    ) -> Option<()> {
        (self.len() == rows * columns).then(|| write(self))?
    }
}

#[track_caller]
pub fn copy_matrix<F: Copy>(matrix: Matrix<F>, entries: &mut [F]) {
    let ((rows, columns), length) = (matrix.shape(), entries.len());
    assert!(
        length == rows * columns,
        "`jacobian_into` got a buffer of length {length} for a Jacobian of {rows} rows and {columns} columns"
    );
    entries.copy_from_slice(matrix.as_slice());
}

/// `group` gives the derivatives by the floats that it is passed as 1, 2 and so on. `row` adds the gradient for a cotangent.
#[inline]
pub fn jacobian<F: Real, G: Leaves, E: Entries<F>>(
    entries: E,
    mut gradients: G,
    mut group: impl FnMut(&G, &mut Columns<F>) -> Option<F>,
    row: impl FnMut(&[F], &mut G) -> Option<F>,
) -> Option<E::Filled> {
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
        return by_rows(entries, gradients, &mut filled(rows, F::zero()), row);
    }
    entries.fill((rows, columns), |entries| {
        for first in (0..columns).step_by(COLUMNS) {
            if first > 0 {
                run(first, &mut part)?;
            }
            let rows = entries
                .chunks_exact_mut(columns)
                .map(|row| &mut row[first..]);
            // A width that is a constant takes a move or two, where any other takes a call.
            match columns - first {
                1 => scatter::<F, 1>(&part, rows),
                2 => scatter::<F, 2>(&part, rows),
                3 => scatter::<F, 3>(&part, rows),
                4 => scatter::<F, 4>(&part, rows),
                5 => scatter::<F, 5>(&part, rows),
                6 => scatter::<F, 6>(&part, rows),
                7 => scatter::<F, 7>(&part, rows),
                _ => scatter::<F, COLUMNS>(&part, rows),
            }
        }
        Some(())
    })
}

#[inline(always)]
fn scatter<'e, F: Real, const WIDTH: usize>(
    part: &[[F; COLUMNS]],
    rows: impl Iterator<Item = &'e mut [F]>,
) {
    for (row, own) in rows.zip(part) {
        row[..WIDTH].copy_from_slice(&own[..WIDTH]);
    }
}

/// [`jacobian`], for a result whose length is known.
#[inline]
pub fn jacobian_of_array<F: Real, G: Leaves, E: Entries<F>, const ROWS: usize>(
    entries: E,
    mut gradients: G,
    group: impl FnMut(&G, &mut Columns<F>) -> Option<F>,
    mut row: impl FnMut(&[F], &mut G) -> Option<F>,
) -> Option<E::Filled> {
    if ROWS > 0 && has_few_rows(ROWS, leaf_count(&gradients)) {
        stack(entries, ROWS, &mut gradients, |at, gradients| {
            // Built whole, it stays in registers.
            let cotangent: [F; ROWS] =
                core::array::from_fn(|own| if own == at { F::one() } else { F::zero() });
            row(&cotangent, gradients).map(drop)
        })
    } else {
        jacobian(entries, gradients, group, row)
    }
}

/// `cotangent` starts as zeros.
#[inline(always)]
fn by_rows<F: Real, G: Leaves, E: Entries<F>>(
    entries: E,
    mut gradients: G,
    cotangent: &mut [F],
    mut row: impl FnMut(&[F], &mut G) -> Option<F>,
) -> Option<E::Filled> {
    stack(entries, cotangent.len(), &mut gradients, |at, gradients| {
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
    let matrix = stack(NewMatrix, size, &mut products, |row, products| {
        edit_leaves(&mut direction, |at, _| f64::from(at == row));
        result = Some(multiply(&direction, products)?);
        Some(())
    })?;
    Some((result?, matrix))
}

/// The matrix whose rows `fill` adds to `gradients`.
#[inline(always)]
fn stack<F: Real, G: Leaves, E: Entries<F>>(
    entries: E,
    rows: usize,
    gradients: &mut G,
    mut fill: impl FnMut(usize, &mut G) -> Option<()>,
) -> Option<E::Filled> {
    entries.fill(
        (rows, leaf_count(gradients)),
        #[inline(always)]
        |entries| {
            let mut rest = Overwrite(entries);
            for row in 0..rows {
                edit_leaves(gradients, |_, _| 0.0);
                fill(row, gradients)?;
                gradients.visit_leaves(&mut rest);
            }
            Some(())
        },
    )
}

/// Holds the entries that are still to come.
struct Overwrite<'e, F>(&'e mut [F]);

impl<F: Real> Visitor for Overwrite<'_, F> {
    #[inline(always)]
    fn scalar<G: Real>(&mut self, value: &G) {
        self.slice(core::slice::from_ref(value));
    }

    #[inline(always)]
    fn slice<G: Real>(&mut self, values: &[G]) {
        let (own, rest) = core::mem::take(&mut self.0).split_at_mut(values.len());
        for (entry, value) in own.iter_mut().zip(values) {
            *entry = F::real_from_f64(value.real_to_f64());
        }
        self.0 = rest;
    }
}
