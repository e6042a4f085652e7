//! A function of the elements of several tensors.

use crate::Tensor;
use crate::array::layout::Flat;
use crate::array::storage::is_same_shape;
use crate::array::{kernels, layout, threads};
use autodiff_runtime::Real;
use ndarray::{Dimension, IxDyn};
use std::{array, iter};

const BLOCK: usize = 2048;

/// Applies `value` to the elements of `inputs`, broadcast against each other.
#[track_caller]
pub fn apply<F: Real, const N: usize>(
    operation: &str,
    inputs: [&Tensor<F>; N],
    value: impl Fn([F; N]) -> F + Copy + Sync,
) -> Tensor<F> {
    let mut widened: Option<IxDyn> = None;
    for input in &inputs[1..] {
        let shape = widened.as_ref().map_or(inputs[0].shape(), IxDyn::slice);
        let tail = &shape[shape.len().saturating_sub(input.ndim())..];
        if !is_same_shape(tail, input.shape()) {
            let Some(both) = layout::broadcast(shape, input.shape()) else {
                layout::mismatch(operation, shape, input.shape())
            };
            widened = Some(both);
        }
    }
    let shape = widened.as_ref().map_or(inputs[0].shape(), IxDyn::slice);
    pass(shape, inputs, [], move |inputs, [], results| {
        kernels::zip(
            inputs,
            [],
            #[inline(always)]
            move |x, []| value(x),
            results,
        );
    })
}

/// The tensor of `shape` that `kernel` writes from equally long slices of operands that broadcast to it.
#[inline]
pub fn pass<F: Real, const N: usize, const M: usize>(
    shape: &[usize],
    inputs: [&Tensor<F>; N],
    extras: [&Tensor<F>; M],
    kernel: impl Fn([&[F]; N], [&[F]; M], &mut [F]) + Sync,
) -> Tensor<F> {
    Tensor::written(shape, |results| {
        if results.len() > BLOCK {
            let operands = [&inputs[..], &extras].concat();
            return pass_in_blocks(shape, &operands, results, &|blocks, results| {
                let block = |k: usize| blocks[k].current();
                kernel(
                    array::from_fn(block),
                    array::from_fn(|k| block(N + k)),
                    results,
                );
            });
        }
        let (inputs, extras) = (
            inputs.map(|input| input.spread(shape)),
            extras.map(|extra| extra.spread(shape)),
        );
        kernel(slices(&inputs), slices(&extras), results);
    })
}

#[inline]
fn slices<'a, F, const N: usize>(values: &'a [Flat<'_, F>; N]) -> [&'a [F]; N] {
    array::from_fn(|k| &*values[k])
}

type BlockKernel<'a, F> = dyn Fn(&[Stream<'_, F>], &mut [F]) + Sync + 'a;

/// A broadcast operand is then spread over one block at a time, which stays in the cache.
fn pass_in_blocks<F: Real>(
    shape: &[usize],
    operands: &[&Tensor<F>],
    results: &mut [F],
    kernel: &BlockKernel<'_, F>,
) {
    let sources: Vec<(Flat<F>, usize)> = (operands.iter())
        .map(|operand| match layout::run_length(operand.shape(), shape) {
            Some(each) => (operand.flat(), each),
            None => (operand.spread(shape), 1),
        })
        .collect();
    threads::split(
        results,
        1,
        threads::for_elements(results.len()),
        &|first, results| {
            let mut streams: Vec<_> = sources
                .iter()
                .map(|(values, each)| Stream::new(values, *each))
                .collect();
            for (start, results) in (first..).step_by(BLOCK).zip(results.chunks_mut(BLOCK)) {
                streams
                    .iter_mut()
                    .for_each(|stream| stream.go_to(start, results.len()));
                kernel(&streams, results);
            }
        },
    );
}

/// Runs of `each` copies of a value, going round `values`, one block at a time.
struct Stream<'a, F> {
    values: &'a [F],
    each: usize,
    /// The block, if it lies in `values` as it is.
    direct: Option<&'a [F]>,
    copies: Vec<F>,
}

impl<'a, F: Real> Stream<'a, F> {
    fn new(values: &'a [F], each: usize) -> Self {
        Self {
            values,
            each,
            direct: None,
            copies: Vec::new(),
        }
    }

    fn go_to(&mut self, start: usize, len: usize) {
        let (values, each) = (self.values, self.each);
        let first = start / each % values.len();
        self.direct = values.get(first..first + len).filter(|_| each == 1);
        let is_unchanged = values.len() == 1 && self.copies.len() >= len;
        if self.direct.is_some() || is_unchanged {
            return;
        }
        self.copies.clear();
        let (mut index, mut run) = (first, each - start % each);
        while self.copies.len() < len {
            let room = len - self.copies.len();
            if each == 1 {
                self.copies
                    .extend_from_slice(&values[index..values.len().min(index + room)]);
                index = 0;
            } else {
                self.copies
                    .extend(iter::repeat_n(values[index], run.min(room)));
                (index, run) = (
                    if index + 1 == values.len() {
                        0
                    } else {
                        index + 1
                    },
                    each,
                );
            }
        }
    }

    fn current(&self) -> &[F] {
        self.direct.unwrap_or(&self.copies)
    }
}

/// Adds `terms` to as many `sums`.
#[inline]
pub fn add<F: Real>(sums: &mut [F], terms: &[F]) {
    match threads::for_elements(sums.len()) {
        1 => kernels::add(sums, terms),
        threads => threads::split(sums, 1, threads, &|first, sums| {
            kernels::add(sums, &terms[first..])
        }),
    }
}
