//! Loops over contiguous elements.

use autodiff_runtime::rules::arrays::add_pairwise;
use autodiff_runtime::{Real, with_avx2};
use std::array;

/// Writes `each(inputs, extras)` at every position of equally long slices.
pub fn zip<F: Real, const N: usize, const M: usize, G: Fn([F; N], [F; M]) -> F>(
    inputs: [&[F]; N],
    extras: [&[F]; M],
    each: G,
    results: &mut [F],
) {
    with_avx2(
        #[inline(always)]
        move || {
            let len = results.len();
            let inputs: [&[F]; N] = array::from_fn(|k| &inputs[k][..len]);
            let extras: [&[F]; M] = array::from_fn(|k| &extras[k][..len]);
            for (i, result) in results.iter_mut().enumerate() {
                *result = each(
                    array::from_fn(|k| inputs[k][i]),
                    array::from_fn(|k| extras[k][i]),
                );
            }
        },
    )
}

#[inline]
pub fn add<F: Real>(sums: &mut [F], terms: &[F]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

/// Fills `copies` with runs of `each` copies of a value, going round `values`. None of them is empty or zero.
pub fn repeat<F: Real>(values: &[F], each: usize, copies: &mut [F]) {
    if each == 1 {
        for copy in copies.chunks_mut(values.len()) {
            copy.copy_from_slice(values);
        }
    } else {
        for (run, &value) in copies.chunks_mut(each).zip(values.iter().cycle()) {
            run.fill(value);
        }
    }
}

/// Writes the transpose of a matrix with `columns` columns. A few rows at a time stay in the cache.
pub fn transpose<F: Real>(matrix: &[F], columns: usize, transpose: &mut [F]) {
    const BAND: usize = 8;
    let rows = matrix.len() / columns;
    for (band, values) in matrix.chunks(BAND * columns).enumerate() {
        let height = values.len() / columns;
        for (column, results) in transpose.chunks_mut(rows).enumerate() {
            let results = &mut results[BAND * band..][..height];
            for (row, result) in results.iter_mut().enumerate() {
                *result = values[row * columns + column];
            }
        }
    }
}

/// The position of the first maximum. A NaN beats everything.
#[inline]
pub fn argmax<F: Real>(values: impl Iterator<Item = F>) -> usize {
    let better = |old: (usize, F), new: (usize, F)| match (new.1 > old.1)
        | new.1.is_nan() & !old.1.is_nan()
    {
        true => new,
        false => old,
    };
    values.enumerate().reduce(better).map_or(0, |best| best.0)
}

/// Pairwise, so that the error of a long sum stays small.
pub fn sum<F: Real>(values: &[F]) -> F {
    if values.len() <= 1024 {
        return ndarray::aview1(values).sum();
    }
    let (first, second) = values.split_at(values.len() / 2);
    sum(first) + sum(second)
}

/// Writes the sums over the middle one of three axes, pairwise too.
pub fn sum_middle<F: Real>(values: &[F], [_, along, after]: [usize; 3], sums: &mut [F]) {
    sums.fill(F::zero());
    if values.is_empty() {
        return;
    }
    for (sums, block) in sums.chunks_mut(after).zip(values.chunks(along * after)) {
        match sums {
            [total] => *total = sum(block),
            _ => add_pairwise(along, sums, |rows, sums| {
                let rows = block[rows.start * after..rows.end * after].chunks(after);
                rows.for_each(|row| add(sums, row));
            }),
        }
    }
}

pub fn fold_middle<F: Real>(
    values: &[F],
    [_, along, after]: [usize; 3],
    start: F,
    fold: impl Fn(F, F) -> F,
    results: &mut [F],
) {
    results.fill(start);
    if values.is_empty() {
        return;
    }
    for (results, block) in results.chunks_mut(after).zip(values.chunks(along * after)) {
        if let [result] = results {
            *result = block
                .iter()
                .fold(start, |result, &value| fold(result, value));
            continue;
        }
        for row in block.chunks(after) {
            for (result, &value) in results.iter_mut().zip(row) {
                *result = fold(*result, value);
            }
        }
    }
}
