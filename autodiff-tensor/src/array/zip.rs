//! A function of the elements of several tensors.

use crate::Tensor;
use crate::array::layout::Flat;
use crate::array::storage::is_same_shape;
use crate::array::{kernels, layout};
use autodiff_runtime::Real;
use ndarray::{Dimension, IxDyn};
use std::array;

/// Applies `value` to the elements of `inputs`, broadcast against each other.
#[track_caller]
pub fn apply<F: Real, const N: usize>(
    operation: &str,
    inputs: [&Tensor<F>; N],
    value: impl Fn([F; N]) -> F,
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
    let spread = inputs.map(|input| input.spread(shape));
    Tensor::written(shape, |results| {
        kernels::zip(
            slices(&spread),
            [],
            #[inline(always)]
            move |x, []| value(x),
            results,
        );
    })
}

#[inline]
pub fn slices<'a, F, const N: usize>(values: &'a [Flat<'_, F>; N]) -> [&'a [F]; N] {
    array::from_fn(|k| &*values[k])
}
