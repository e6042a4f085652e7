//! Shapes, axes and broadcasting, without derivatives.

use crate::Tensor;
use crate::array::storage::is_same_shape;
use crate::array::{kernels, threads};
use autodiff_runtime::Real;
use autodiff_runtime::rules::arrays::stretch;
use ndarray::{ArrayViewMut, Dimension, Ix2, IxDyn};
use std::ops::Deref;

/// The shape that both broadcast to, by NumPy's rules.
pub fn broadcast(a: &[usize], b: &[usize]) -> Option<IxDyn> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = IxDyn(long);
    stretch(shape.slice_mut(), short).then_some(shape)
}

#[cold]
#[track_caller]
pub fn mismatch(operation: &str, a: &[usize], b: &[usize]) -> ! {
    panic!("`{operation}` cannot combine the shapes {a:?} and {b:?}")
}

/// Panics unless `shape` broadcasts to `target`.
#[track_caller]
pub fn check_broadcasts_to(operation: &str, target: &[usize], shape: &[usize]) {
    if broadcast(target, shape).is_none_or(|both| both.slice() != target) {
        mismatch(operation, target, shape);
    }
}

/// Which of `count` positions `axis` names.
#[track_caller]
pub fn position(operation: &str, axis: isize, count: usize, shape: &[usize]) -> usize {
    let from = if axis < 0 { count } else { 0 };
    match from.checked_add_signed(axis) {
        Some(position) if position < count => position,
        _ => panic!("`{operation}` got the axis {axis}, which the shape {shape:?} lacks"),
    }
}

/// The numbers of elements before, along and after an axis.
pub fn around(shape: &[usize], axis: usize) -> [usize; 3] {
    let (before, after) = (&shape[..axis], &shape[axis + 1..]);
    [before.iter().product(), shape[axis], after.iter().product()]
}

/// How often broadcasting from `own` to `shape` repeats each element in a row,
/// if it otherwise only repeats the whole.
pub fn run_length(own: &[usize], shape: &[usize]) -> Option<usize> {
    let Some(first) = own.iter().position(|&size| size != 1) else {
        return Some(shape.iter().product());
    };
    let end = own.iter().rposition(|&size| size != 1)? + 1;
    let aligned = &shape[shape.len() - own.len()..];
    is_same_shape(&own[first..end], &aligned[first..end]).then(|| aligned[end..].iter().product())
}

/// Elements in row-major order.
pub enum Flat<'a, F> {
    Borrowed(&'a [F]),
    Copied(Tensor<F>),
}

impl<F> Deref for Flat<'_, F> {
    type Target = [F];

    #[inline]
    fn deref(&self) -> &[F] {
        match self {
            Self::Borrowed(values) => values,
            Self::Copied(copy) => copy.array().as_slice().expect("a copy is row-major"),
        }
    }
}

impl<F: Real> Tensor<F> {
    #[track_caller]
    pub(crate) fn axis(&self, operation: &str, axis: isize) -> usize {
        position(operation, axis, self.array().ndim(), self.array().shape())
    }

    #[track_caller]
    pub(crate) fn distinct_axes(&self, operation: &str, axes: &[isize]) -> Vec<usize> {
        let mut positions = Vec::with_capacity(axes.len());
        for &axis in axes {
            let position = self.axis(operation, axis);
            let is_new = !positions.contains(&position);
            assert!(is_new, "`{operation}` got an axis twice in {axes:?}");
            positions.push(position);
        }
        positions
    }

    #[inline]
    pub(crate) fn flat(&self) -> Flat<'_, F> {
        match self.array().as_slice() {
            Some(values) => Flat::Borrowed(values),
            None => Flat::Copied(self.copied_to(self.shape())),
        }
    }

    /// The elements after broadcasting to `shape`.
    #[inline]
    pub(crate) fn spread(&self, shape: &[usize]) -> Flat<'_, F> {
        match self.array().as_slice() {
            Some(values) if values.len() == shape.iter().product() => Flat::Borrowed(values),
            _ => Flat::Copied(self.copied_to(shape)),
        }
    }

    /// A row-major copy, broadcast to `shape`.
    fn copied_to(&self, shape: &[usize]) -> Self {
        Self::written(shape, |copy| {
            match (self.array().as_slice(), run_length(self.shape(), shape)) {
                _ if copy.is_empty() => {}
                (Some(values), Some(each)) => kernels::repeat(values, each, copy),
                _ => {
                    let mut copy = ArrayViewMut::from_shape(shape, copy).expect("the sizes fit");
                    // With a fixed number of axes, ndarray is much faster.
                    match copy.view_mut().into_dimensionality::<Ix2>() {
                        Ok(mut matrix) => matrix.assign(self.array()),
                        Err(_) => copy.assign(self.array()),
                    }
                }
            }
        })
    }

    pub(crate) fn contiguous(&self) -> Self {
        match self.array().is_standard_layout() {
            true => self.clone(),
            false => self.copied_to(self.shape()),
        }
    }

    pub(crate) fn expanded(&self, shape: &[usize]) -> Self {
        match self.numel() == shape.iter().product() {
            true => self.reshaped(shape),
            false => self.copied_to(shape),
        }
    }

    pub(crate) fn reshaped(&self, shape: &[usize]) -> Self {
        if is_same_shape(self.shape(), shape) {
            return self.clone();
        }
        self.contiguous().viewed(|view| {
            *view = (view.clone().into_shape_with_order(shape)).expect("the sizes fit");
        })
    }

    /// The transpose of broadcasting from `shape`.
    pub(crate) fn summed_to(&self, shape: &[usize]) -> Self {
        self.reduced_to(shape, shape, kernels::sum_middle)
    }

    /// Applies `reduce` to each run of axes that broadcasting from `kept` would stretch.
    /// The result has the shape `result`, which differs from `kept` only by axes of size 1.
    pub(crate) fn reduced_to(
        &self,
        kept: &[usize],
        result: &[usize],
        reduce: impl Fn(&[F], [usize; 3], &mut [F]) + Sync,
    ) -> Self {
        let own = self.shape();
        let added = own.len() - kept.len();
        let is_reduced = |axis: usize| axis < added || kept[axis - added] == 1;
        let last = (0..own.len()).rfind(|&axis| is_reduced(axis) && own[axis] != 1);
        let Some(last) = last else {
            return self.reshaped(result);
        };
        let step = |values: &Self, [before, along, after]: [usize; 3], shape: &[usize]| {
            let values: &[F] = &values.flat();
            Self::written(shape, |results| match threads::for_elements(values.len()) {
                1 => reduce(values, [before, along, after], results),
                threads => threads::split(results, after, threads, &|first, results| {
                    let own = &values[first * along * after..][..results.len() * along];
                    reduce(own, [results.len() / after, along, after], results)
                }),
            })
        };
        let (mut values, mut before, mut run) = (self.clone(), 1, 1);
        for (axis, &size) in own[..=last].iter().enumerate() {
            if is_reduced(axis) {
                run *= size;
                continue;
            }
            if run != 1 {
                let after = own[axis..].iter().product();
                values = step(&values, [before, run, after], &[before, after]);
            }
            (before, run) = (before * size, 1);
        }
        step(
            &values,
            [before, run, own[last + 1..].iter().product()],
            result,
        )
    }
}
