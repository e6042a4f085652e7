//! Where the elements of a view lie among those of its array, counted in row-major order.

use crate::integrations::dense::Positions;
use alloc::vec::Vec;
use ndarray::{Array, Dimension, Order, SliceInfoElem};

#[inline]
pub fn position(shape: &[usize], index: &[usize]) -> usize {
    // An index that is out of bounds is left for the array to refuse.
    let step = |so_far: usize, (&len, &i)| so_far.wrapping_mul(len).wrapping_add(i);
    shape.iter().zip(index).fold(0, step)
}

/// The length and the step of each axis.
pub fn axes(shape: &[usize]) -> impl DoubleEndedIterator<Item = (usize, usize)> + Clone {
    (0..shape.len()).map(|axis| (shape[axis], step(shape, axis)))
}

fn step(shape: &[usize], axis: usize) -> usize {
    shape[axis + 1..].iter().product()
}

fn other_axes(shape: &[usize], axis: usize) -> impl Iterator<Item = (usize, usize)> {
    axes(shape)
        .enumerate()
        .filter(move |(other, _)| *other != axis)
        .map(|(_, other)| other)
}

pub fn at_index(shape: &[usize], axis: usize, index: usize) -> Positions {
    Positions::strided(index * step(shape, axis), other_axes(shape, axis))
}

pub fn with_axis_first(shape: &[usize], axis: usize) -> Positions {
    Positions::strided(
        0,
        axes(shape)
            .nth(axis)
            .into_iter()
            .chain(other_axes(shape, axis)),
    )
}

pub fn with_first_axis_last(shape: &[usize]) -> Positions {
    Positions::strided(0, axes(shape).skip(1).chain(axes(shape).take(1)))
}

pub fn permuted(shape: &[usize], order: &[usize]) -> Positions {
    Positions::strided(
        0,
        order.iter().map(|&axis| (shape[axis], step(shape, axis))),
    )
}

pub fn diagonal(shape: &[usize]) -> Positions {
    Positions::line(0, axes(shape).map(|(_, step)| step).sum())
}

/// Where each element of an array of the shape `to` comes from.
pub fn broadcast(shape: &[usize], to: &[usize]) -> Positions {
    if shape == to {
        return Positions::IN_ORDER;
    }
    let steps = axes(shape).map(|(len, step)| if len == 1 { 0 } else { step });
    let steps = core::iter::repeat_n(0, to.len().saturating_sub(shape.len())).chain(steps);
    Positions::strided(0, to.iter().copied().zip(steps))
}

/// Where each element goes in a sum along `axis`.
pub fn collapsed(shape: &[usize], axis: usize) -> Positions {
    let mut kept = shape.to_vec();
    kept[axis] = 1;
    broadcast(&kept, shape)
}

/// Those of a slice, which came out with the shape `sliced`.
pub fn sliced(shape: &[usize], ranges: &[SliceInfoElem], sliced: &[usize]) -> Positions {
    let from_start = |index: isize, len: usize| {
        if index < 0 {
            len.wrapping_add_signed(index)
        } else {
            index.unsigned_abs()
        }
    };
    let (mut given, mut lens) = (axes(shape), sliced.iter().copied());
    let (mut first, mut kept) = (0_usize, Vec::new());
    for range in ranges {
        if range.is_new_axis() {
            lens.next();
            continue;
        }
        let (len, stride) = given.next().expect("the array took this slice");
        let index = match *range {
            SliceInfoElem::Slice { start, end, step } => {
                kept.extend(
                    lens.next()
                        .map(|count| (count, stride.wrapping_mul(step.cast_unsigned()))),
                );
                let end = end.map_or(len, |end| from_start(end, len));
                if step < 0 {
                    end.saturating_sub(1)
                } else {
                    from_start(start, len)
                }
            }
            SliceInfoElem::Index(index) => from_start(index, len),
            SliceInfoElem::NewAxis => 0,
        };
        first += index * stride;
    }
    Positions::strided(first, kept)
}

pub fn selected(shape: &[usize], axis: usize, indices: &[usize]) -> Positions {
    let (inner, outer) = (step(shape, axis), shape[..axis].iter().product());
    let starts = (0..outer).flat_map(|block| {
        indices
            .iter()
            .map(move |index| (block * shape[axis] + index) * inner)
    });
    Positions::Listed(starts.flat_map(|start| start..start + inner).collect())
}

/// Those of a new shape. If that does not fit, there is no result to ask about.
pub fn reshaped(shape: impl Dimension, to: impl Dimension, order: Order) -> Positions {
    if order.is_row_major() {
        return Positions::IN_ORDER;
    }
    let size = shape.size();
    let numbered = Array::from_shape_vec(shape, (0..size).collect());
    listed(
        numbered
            .and_then(|numbered| Ok(numbered.to_shape((to, order))?.into_owned()))
            .ok(),
    )
}

/// The positions that an array holds.
pub fn listed(numbered: Option<Array<usize, impl Dimension>>) -> Positions {
    Positions::Listed(numbered.iter().flatten().copied().collect())
}
