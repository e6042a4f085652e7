//! Shapes, axes and broadcasting, without derivatives.

use super::{Tensor, kernels};
use crate::Real;
use alloc::{borrow::Cow, vec::Vec};
use ndarray::{ArcArray, Dimension, IxDyn};

/// The shape that both broadcast to, by NumPy's rules.
pub fn broadcast(a: &[usize], b: &[usize]) -> Option<IxDyn> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = IxDyn(long);
    for (size, &other) in shape.slice_mut().iter_mut().rev().zip(short.iter().rev()) {
        if *size == 1 {
            *size = other;
        } else if other != 1 && other != *size {
            return None;
        }
    }
    Some(shape)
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

impl<F: Real> Tensor<F> {
    #[track_caller]
    pub(super) fn axis(&self, operation: &str, axis: isize) -> usize {
        position(operation, axis, self.0.ndim(), self.0.shape())
    }

    #[track_caller]
    pub(super) fn distinct_axes(&self, operation: &str, axes: &[isize]) -> Vec<usize> {
        let mut positions = Vec::with_capacity(axes.len());
        for &axis in axes {
            let position = self.axis(operation, axis);
            let is_new = !positions.contains(&position);
            assert!(is_new, "`{operation}` got an axis twice in {axes:?}");
            positions.push(position);
        }
        positions
    }

    /// The elements in row-major order.
    pub(super) fn flat(&self) -> Cow<'_, [F]> {
        self.spread(self.0.shape())
    }

    /// The elements in row-major order, after broadcasting to `shape`.
    pub(super) fn spread(&self, shape: &[usize]) -> Cow<'_, [F]> {
        let len = shape.iter().product();
        match self.0.as_slice() {
            Some(values) if values.len() == len => Cow::Borrowed(values),
            _ if len == 0 => Cow::Borrowed(&[]),
            Some(&[value]) => alloc::vec![value; len].into(),
            Some(values) if shape.ends_with(self.0.shape()) => {
                values.repeat(len / values.len()).into()
            }
            _ => {
                let mut spread = ndarray::Array::zeros(shape);
                spread.assign(&self.0);
                spread.into_raw_vec_and_offset().0.into()
            }
        }
    }

    pub(super) fn contiguous(&self) -> Self {
        self.expanded(self.0.shape())
    }

    pub(super) fn expanded(&self, shape: &[usize]) -> Self {
        match self.spread(shape) {
            Cow::Borrowed(values) if values.len() == self.0.len() => self.reshaped(shape),
            values => Self::packed(shape, values.into_owned()),
        }
    }

    pub(super) fn reshaped(&self, shape: &[usize]) -> Self {
        if self.0.shape() == shape && self.0.is_standard_layout() {
            return self.clone();
        }
        let shared = self.0.clone().into_shape_with_order(shape);
        shared.map_or_else(|_| Self::packed(shape, self.flat().into_owned()), Self)
    }

    /// A view made by one of ndarray's methods.
    pub(super) fn viewed(&self, change: impl FnOnce(&mut ArcArray<F, IxDyn>)) -> Self {
        let mut view = self.clone();
        change(&mut view.0);
        view
    }

    /// The transpose of broadcasting from `shape`.
    pub(super) fn summed_to(&self, shape: &[usize]) -> Self {
        if self.0.shape() == shape {
            return self.clone();
        }
        let summed = self.reduced_to(shape, kernels::sum_middle);
        Self::packed(shape, summed)
    }

    /// Applies `reduce` to each run of axes that broadcasting from `shape` would stretch.
    pub(super) fn reduced_to(
        &self,
        shape: &[usize],
        reduce: impl Fn(&[F], [usize; 3]) -> Vec<F>,
    ) -> Vec<F> {
        let own = self.0.shape();
        let added = own.len() - shape.len();
        let (mut values, mut before, mut run) = (self.flat(), 1, 1);
        for (axis, &size) in own.iter().enumerate() {
            if axis < added || shape[axis - added] == 1 {
                run *= size;
                continue;
            }
            if run != 1 {
                values = reduce(&values, [before, run, own[axis..].iter().product()]).into();
            }
            (before, run) = (before * size, 1);
        }
        if run == 1 {
            values.into_owned()
        } else {
            reduce(&values, [before, run, 1])
        }
    }
}
