//! Matrix products.

use super::rule::{Motion, Rule};
use super::shadow::Lane;
use super::{Tensor, Whole, layout, primitives};
use crate::Real;
use alloc::{boxed::Box, vec, vec::Vec};
use ndarray::{ArrayView2, ArrayViewD, ArrayViewMut2, Axis, Dimension, linalg::general_mat_mul};

primitives! {
    /// The product of the matrices in the last two axes; the axes before them broadcast.
    /// A tensor with one axis is a row on the left and a column on the right, as in PyTorch.
    pub fn matmul(&self as Whole, other: &Self as Whole) -> Self as Whole {
        Product::run(self, other)
    }
}

/// The batch axes, the rows and the columns.
fn split(shape: &[usize]) -> (&[usize], usize, usize) {
    let (batch, &[rows, columns]) = shape.split_last_chunk().expect("a matrix has two axes");
    (batch, rows, columns)
}

fn transposed<F: Real>(matrices: &Tensor<F>) -> Tensor<F> {
    matrices.viewed(|view| view.swap_axes(view.ndim() - 2, view.ndim() - 1))
}

/// All the rows of a batch as one matrix.
fn rows<F: Real>(matrices: &Tensor<F>) -> Tensor<F> {
    match split(matrices.shape()) {
        ([], ..) => matrices.clone(),
        (batch, rows, columns) => {
            matrices.reshaped(&[batch.iter().product::<usize>() * rows, columns])
        }
    }
}

/// The matrix at the broadcast position `index` of a batch.
fn matrix_at<'a, F>(mut view: ArrayViewD<'a, F>, index: &[usize]) -> ArrayView2<'a, F> {
    for &position in &index[index.len() + 2 - view.ndim()..] {
        let last = view.len_of(Axis(0)) - 1;
        view.index_axis_inplace(Axis(0), position.min(last));
    }
    view.into_dimensionality().expect("two axes are left")
}

/// The product of factors that fit and have two or more axes.
pub fn multiply<F: Real>(a: &Tensor<F>, b: &Tensor<F>) -> Tensor<F> {
    let ((a_batch, m, _), (b_batch, _, n)) = (split(a.shape()), split(b.shape()));
    let batch = layout::broadcast(a_batch, b_batch).expect("the batches broadcast");
    let mut values = vec![F::zero(); batch.size() * m * n];
    let write = |a: ArrayView2<F>, b: ArrayView2<F>, values: &mut [F]| {
        let mut product = ArrayViewMut2::from_shape((a.nrows(), n), values).expect("the sizes fit");
        general_mat_mul(F::one(), &a, &b, F::zero(), &mut product);
    };
    if b_batch.is_empty() {
        write(
            matrix_at(rows(a).0.view(), &[]),
            matrix_at(b.0.view(), &[]),
            &mut values,
        );
    } else if !values.is_empty() {
        for (index, values) in ndarray::indices(batch.clone())
            .into_iter()
            .zip(values.chunks_mut(m * n))
        {
            write(
                matrix_at(a.0.view(), index.slice()),
                matrix_at(b.0.view(), index.slice()),
                values,
            );
        }
    }
    match batch.slice() {
        [] => Tensor::packed(&[m, n], values),
        batch => Tensor::packed(&[batch, &[m, n]].concat(), values),
    }
}

/// The two factors, as the caller gave them.
struct Product<F>([Tensor<F>; 2]);

impl<F: Real> Product<F> {
    #[track_caller]
    fn run(a: &Tensor<F>, b: &Tensor<F>) -> (Tensor<F>, Self) {
        let product = Self([a.clone(), b.clone()]);
        let fits = a.ndim() > 0 && b.ndim() > 0 && {
            let [a, b] = product.matrices();
            let ((a_batch, _, columns), (b_batch, rows, _)) = (split(a.shape()), split(b.shape()));
            columns == rows && layout::broadcast(a_batch, b_batch).is_some()
        };
        if !fits {
            layout::mismatch("matmul", a.shape(), b.shape());
        }
        (product.value(), product)
    }

    fn matrices(&self) -> [Tensor<F>; 2] {
        let lifted = |side: usize| match &self.0[side] {
            vector if vector.ndim() == 1 => {
                vector.viewed(|view| view.insert_axis_inplace(Axis(side)))
            }
            matrices => matrices.clone(),
        };
        [lifted(0), lifted(1)]
    }

    /// The axes of the product of [`Self::matrices`] that stand in for vectors, in ascending order.
    fn lifted_axes(&self) -> Vec<usize> {
        let ndim = self.0[0].ndim().max(self.0[1].ndim()).max(2);
        (0..2)
            .filter(|&side| self.0[side].ndim() == 1)
            .map(|side| ndim - 2 + side)
            .collect()
    }

    fn value(&self) -> Tensor<F> {
        let [a, b] = self.matrices();
        let mut product = multiply(&a, &b);
        for axis in self.lifted_axes().into_iter().rev() {
            product.0.index_axis_inplace(Axis(axis), 0);
        }
        product
    }

    fn with(&self, input: usize, factor: &Tensor<F>) -> Self {
        let mut factors = self.0.clone();
        factors[input] = factor.clone();
        Self(factors)
    }
}

impl<F: Real> Rule<F> for Product<F> {
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.with(input, tangent).value());
    }

    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        let ([a, b], mut seed) = (self.matrices(), seed.clone());
        for axis in self.lifted_axes() {
            seed.0.insert_axis_inplace(Axis(axis));
        }
        let mut adjoint = match (input, b.ndim()) {
            (0, 2) if self.0[0].ndim() > 1 => {
                return sum.merge(Lane::Deferred(Box::new([seed, transposed(&b)])));
            }
            (0, _) => multiply(&seed, &transposed(&b)).summed_to(a.shape()),
            // The adjoint of a transposed weight is laid out like the weight.
            (_, 2) if !b.0.is_standard_layout() => {
                transposed(&multiply(&transposed(&rows(&seed)), &rows(&a)))
            }
            (_, 2) => multiply(&transposed(&rows(&a)), &rows(&seed)),
            _ => multiply(&transposed(&a), &seed).summed_to(b.shape()),
        };
        if self.0[input].ndim() == 1 {
            adjoint.0.index_axis_inplace(Axis(input), 0);
        }
        sum.add(adjoint);
    }

    fn bend(&self, input: usize, seed: &Tensor<F>, motion: &Motion<F>, sum: &mut Lane<F>) {
        if let Some(tangent) = motion.input(1 - input) {
            self.with(1 - input, tangent).pull(input, seed, sum);
        }
    }
}
