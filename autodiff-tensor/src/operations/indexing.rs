//! Taking parts of a tensor, and joining tensors.

use crate::Tensor;
use crate::array::{kernels, layout};
use crate::derivatives::form::{Fixed, Parts, Whole};
use crate::derivatives::primitive::{Jacobian, linear, primitives};
use crate::derivatives::shadow::Lane;
use autodiff_runtime::Real;
use ndarray::{ArrayViewMutD, Axis, Dimension, IxDyn};
use std::ops::Range;
use std::rc::Rc;

primitives! {
    /// The position `index` along `axis`, which the result lacks: a view.
    pub fn select(&self as Whole, axis: isize as Fixed, index: usize as Fixed) -> Self as Whole {
        let (axis, shape) = (self.checked_axis("select", axis, &[index]), self.array().raw_dim());
        linear(
            self,
            move |x| x.viewed(|view| view.index_axis_inplace(Axis(axis), index)),
            move |seed, sum| {
                let sums = sum.dense(shape.slice()).array_mut();
                add_to(sums.index_axis_mut(Axis(axis), index), seed);
            },
        )
    }

    /// The positions in `range` along `axis`: a view.
    pub fn slice(
        &self as Whole,
        axis: isize as Fixed,
        range: Range<usize> as Fixed
    ) -> Self as Whole {
        let (axis, shape, Range { start, end }) =
            (self.axis("slice", axis), self.array().raw_dim(), range);
        let is_inside = start <= end && end <= shape[axis];
        assert!(
            is_inside,
            "`slice` got {start}..{end} for axis {axis} of the shape {:?}",
            self.shape()
        );
        linear(
            self,
            move |x| x.part(axis, start..end),
            move |seed, sum| sum.dense(shape.slice()).add_to_part(axis, start..end, seed),
        )
    }

    /// The positions `indices` along `axis`, which may repeat.
    pub fn index_select(
        &self as Whole,
        axis: isize as Fixed,
        indices: &[usize] as Fixed
    ) -> Self as Whole {
        let axis = self.checked_axis("index_select", axis, indices);
        let ([before, along, after], mut shape) =
            (layout::around(self.shape(), axis), self.array().raw_dim());
        shape[axis] = indices.len();
        let starts = (0..before).flat_map(|block| {
            indices
                .iter()
                .map(move |index| (block * along + index) * after)
        });
        self.pick(shape, starts.collect(), after)
    }

    /// One element for each of `indices`, which are arranged in `shape`. It comes from the index's own
    /// position, except along `axis`, where the index says: PyTorch's `gather`.
    pub fn gather(
        &self as Whole,
        axis: isize as Fixed,
        shape: &[usize] as Fixed,
        indices: &[usize] as Fixed
    ) -> Self as Whole {
        self.pick(IxDyn(shape), self.gathered(axis, shape, indices), 1)
    }

    /// Joins one or more tensors along `axis`. Their other sizes must be equal.
    pub fn concat(parts: &[Self] as Parts, axis: isize as Fixed) -> Self as Whole {
        Joint::run("concat", parts, axis, false)
    }

    /// Joins one or more tensors of the same shape along a new axis, which is `axis` of the result.
    pub fn stack(parts: &[Self] as Parts, axis: isize as Fixed) -> Self as Whole {
        Joint::run("stack", parts, axis, true)
    }
}

fn add_to<F: Real>(mut sums: ArrayViewMutD<F>, terms: &Tensor<F>) {
    sums.zip_mut_with(terms.array(), |sum, &term| *sum += term);
}

impl<F: Real> Tensor<F> {
    fn part(&self, axis: usize, range: Range<usize>) -> Self {
        self.viewed(|view| view.slice_axis_inplace(Axis(axis), range.into()))
    }

    fn add_to_part(&mut self, axis: usize, range: Range<usize>, term: &Self) {
        add_to(
            self.array_mut().slice_axis_mut(Axis(axis), range.into()),
            term,
        );
    }

    #[track_caller]
    fn checked_axis(&self, operation: &str, axis: isize, indices: &[usize]) -> usize {
        let (axis, shape) = (self.axis(operation, axis), self.shape());
        if let Some(index) = indices.iter().find(|&&index| index >= shape[axis]) {
            panic!("`{operation}` got the index {index} for axis {axis} of the shape {shape:?}");
        }
        axis
    }

    /// The row-major positions that `gather` reads.
    #[track_caller]
    fn gathered(&self, axis: isize, shape: &[usize], indices: &[usize]) -> Rc<[usize]> {
        let (axis, own) = (self.checked_axis("gather", axis, indices), self.shape());
        if shape.len() != own.len()
            || (0..own.len()).any(|other| other != axis && shape[other] > own[other])
        {
            layout::mismatch("gather", own, shape);
        }
        let count = indices.len();
        assert!(
            count == shape.iter().product(),
            "`gather` got {count} indices for the shape {shape:?}"
        );
        let position = |(mut rest, &index): (usize, &usize)| {
            let (mut position, mut stride) = (0, 1);
            for other in (0..own.len()).rev() {
                position += stride
                    * if other == axis {
                        index
                    } else {
                        rest % shape[other]
                    };
                (rest, stride) = (rest / shape[other], stride * own[other]);
            }
            position
        };
        indices.iter().enumerate().map(position).collect()
    }

    /// A tensor of `shape` made of the runs of `width` elements at these row-major positions.
    pub(crate) fn pick(
        &self,
        shape: IxDyn,
        starts: Rc<[usize]>,
        width: usize,
    ) -> (Self, impl Jacobian<F> + use<F>) {
        let (own, written) = (self.array().raw_dim(), starts.clone());
        let read = move |x: &Self| {
            let values: &[F] = &x.flat();
            Self::written(shape.slice(), |picked| {
                for (run, &start) in picked.chunks_mut(width.max(1)).zip(&*starts) {
                    run.copy_from_slice(&values[start..][..width]);
                }
            })
        };
        linear(self, read, move |seed, sum| {
            let sums = sum.dense(own.slice()).values_mut();
            for (&start, terms) in written.iter().zip(seed.flat().chunks(width.max(1))) {
                kernels::add(&mut sums[start..], terms);
            }
        })
    }
}

/// Where each part lies in the joined tensor.
struct Joint {
    shape: IxDyn,
    axis: usize,
    ranges: Vec<Range<usize>>,
    is_new_axis: bool,
}

impl Joint {
    #[track_caller]
    fn run<F: Real>(
        operation: &str,
        parts: &[Tensor<F>],
        axis: isize,
        is_new_axis: bool,
    ) -> (Tensor<F>, Self) {
        let Some(first) = parts.first().map(Tensor::shape) else {
            panic!("`{operation}` needs at least one tensor")
        };
        let axis = layout::position(
            operation,
            axis,
            first.len() + usize::from(is_new_axis),
            first,
        );
        let (mut ranges, mut end) = (Vec::new(), 0);
        for shape in parts.iter().map(Tensor::shape) {
            let differs = |other| shape[other] != first[other] && (is_new_axis || other != axis);
            if shape.len() != first.len() || (0..first.len()).any(differs) {
                layout::mismatch(operation, first, shape);
            }
            let size = if is_new_axis { 1 } else { shape[axis] };
            ranges.push(end..end + size);
            end += size;
        }
        let mut shape = if is_new_axis {
            IxDyn(first).insert_axis(Axis(axis))
        } else {
            IxDyn(first)
        };
        shape[axis] = end;
        let (mut joined, joint) = (
            Tensor::zeros(shape.slice()),
            Self {
                shape,
                axis,
                ranges,
                is_new_axis,
            },
        );
        for (part, range) in parts.iter().zip(&joint.ranges) {
            joined
                .array_mut()
                .slice_axis_mut(Axis(axis), range.clone().into())
                .assign(joint.lifted(part).array());
        }
        (joined, joint)
    }

    fn lifted<F: Real>(&self, part: &Tensor<F>) -> Tensor<F> {
        if self.is_new_axis {
            part.viewed(|view| view.insert_axis_inplace(Axis(self.axis)))
        } else {
            part.clone()
        }
    }
}

impl<F: Real> Jacobian<F> for Joint {
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.dense(self.shape.slice()).add_to_part(
            self.axis,
            self.ranges[input].clone(),
            &self.lifted(tangent),
        );
    }

    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        let (axis, range) = (Axis(self.axis), self.ranges[input].clone());
        sum.add(seed.viewed(|view| match self.is_new_axis {
            true => view.index_axis_inplace(axis, range.start),
            false => view.slice_axis_inplace(axis, range.into()),
        }));
    }
}
