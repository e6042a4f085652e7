//! Multiplying batches of matrices.

use crate::Tensor;
use crate::array::gemm::gemm;
use crate::array::{kernels, layout, threads};
use autodiff_runtime::{Real, chain};
use ndarray::{ArrayView2, Axis, Dimension};
use std::borrow::Cow;

/// Up to this many multiplications, a loop is done before `gemm` has set itself up.
const TINY: usize = 256;

/// What a product is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Factors {
    Values,
    /// One is a tangent or an adjoint, so each term follows the zero rule.
    Derivatives,
}

/// Who computes a product.
#[derive(Clone, Copy)]
pub enum Sharing {
    /// As many threads as it is worth.
    Pool,
    /// This thread, since the others have products of their own.
    Alone,
}

impl Sharing {
    /// The threads among which to share `count` products, and who then computes each.
    pub fn of_batch(count: usize, multiplications: usize) -> (usize, Self) {
        let threads = threads::for_products(multiplications);
        let within_each = threads::for_products(multiplications / count.max(1));
        match count < threads && within_each > count {
            true => (1, Self::Pool),
            false => (threads.min(count).max(1), Self::Alone),
        }
    }

    fn threads(self, multiplications: usize) -> usize {
        match self {
            Self::Pool => threads::for_products(multiplications),
            Self::Alone => 1,
        }
    }
}

/// The last two axes of a tensor, as they are or exchanged.
#[derive(Clone, Copy)]
pub struct Matrices<'a, F> {
    tensor: &'a Tensor<F>,
    is_transposed: bool,
}

pub fn plain<F>(tensor: &Tensor<F>) -> Matrices<'_, F> {
    Matrices {
        tensor,
        is_transposed: false,
    }
}

pub fn transposed<F>(tensor: &Tensor<F>) -> Matrices<'_, F> {
    Matrices {
        tensor,
        is_transposed: true,
    }
}

impl<'a, F: Real> Matrices<'a, F> {
    /// The batch axes, the rows and the columns.
    #[inline]
    pub fn split(self) -> (&'a [usize], usize, usize) {
        let shape = self.tensor.shape();
        let (batch, &[rows, columns]) = shape.split_last_chunk().expect("a matrix has two axes");
        match self.is_transposed {
            true => (batch, columns, rows),
            false => (batch, rows, columns),
        }
    }

    /// The matrix at the broadcast position `index` of the batch.
    #[inline]
    fn at(self, index: &[usize]) -> ArrayView2<'a, F> {
        let array = self.tensor.array();
        let matrix = match (array.shape(), array.as_slice()) {
            // A view with any number of axes takes as long to make as a tiny product.
            (&[rows, columns], Some(values)) => ArrayView2::from_shape((rows, columns), values),
            _ => {
                let mut view = array.view();
                for &position in &index[index.len() + 2 - view.ndim()..] {
                    let last = view.len_of(Axis(0)) - 1;
                    view.index_axis_inplace(Axis(0), position.min(last));
                }
                view.into_dimensionality()
            }
        };
        let matrix = matrix.expect("two axes are left");
        match self.is_transposed {
            true => matrix.reversed_axes(),
            false => matrix,
        }
    }
}

/// All axes but the last as one.
fn rows<F: Real>(tensor: &Tensor<F>) -> Cow<'_, Tensor<F>> {
    match tensor.shape().split_last().expect("a factor has an axis") {
        (_, [_]) => Cow::Borrowed(tensor),
        (&columns, rows) => Cow::Owned(tensor.reshaped(&[rows.iter().product(), columns])),
    }
}

/// Overwrites `product`, row after row.
pub fn write<F: Real>(
    a: ArrayView2<F>,
    b: ArrayView2<F>,
    factors: Factors,
    sharing: Sharing,
    product: &mut [F],
) {
    let ((rows, depth), columns) = (a.dim(), b.ncols());
    let multiplications = product.len().saturating_mul(depth);
    let threads = || sharing.threads(multiplications);
    if multiplications <= TINY {
        for row in 0..rows {
            for column in 0..columns {
                let add_term = |sum, k| sum + a[(row, k)] * b[(k, column)];
                product[row * columns + column] = (0..depth).fold(F::zero(), add_term);
            }
        }
    } else if b.strides()[0] == 1 && columns.saturating_sub(rows) * depth > 2 * product.len() {
        // `gemm` would transpose all of `b`. It is less work to transpose `a` and the product.
        let flipped = Tensor::written(&[columns, rows], |flipped| {
            gemm(b.t(), a.t(), threads(), flipped)
        });
        kernels::transpose(&flipped.flat(), rows, product);
    } else {
        gemm(a, b, threads(), product);
    }
    if factors == Factors::Derivatives && may_have_nan(product, columns) {
        apply_zero_rule(a, b, product);
    }
}

/// A factor that is not finite spoils a whole row or column, so the first of each tells.
fn may_have_nan<F: Real>(product: &[F], columns: usize) -> bool {
    let any = |found, entry: &F| found | !entry.is_finite();
    let in_first_row = product.iter().take(columns).fold(false, any);
    (product.iter().step_by(columns.max(1))).fold(in_first_row, any)
}

/// Computes each NaN of `product` again. The other entries have no term that the zero rule would change.
#[cold]
fn apply_zero_rule<F: Real>(a: ArrayView2<F>, b: ArrayView2<F>, product: &mut [F]) {
    for (row, entries) in a.rows().into_iter().zip(product.chunks_mut(b.ncols())) {
        for (column, entry) in b.columns().into_iter().zip(entries) {
            if entry.is_nan() {
                let mut terms = row
                    .iter()
                    .zip(column)
                    .map(|(&a, &b)| chain(a, b).real_to_f64());
                let sum =
                    terms.try_fold(0.0, |sum: f64, term| (!sum.is_nan()).then_some(sum + term));
                *entry = sum.map_or(F::nan(), F::real_from_f64);
            }
        }
    }
}

/// Each row of `a`, along its last axis, times the one matrix `b`.
pub fn rows_times<F: Real>(a: &Tensor<F>, b: Matrices<F>, factors: Factors) -> Tensor<F> {
    let multiply = |product: &mut [F]| {
        write(
            plain(&rows(a)).at(&[]),
            b.at(&[]),
            factors,
            Sharing::Pool,
            product,
        )
    };
    match (a.shape(), b.split()) {
        (&[rows, _], (.., columns)) => Tensor::written(&[rows, columns], multiply),
        (shape, (.., columns)) => {
            Tensor::written(&[&shape[..shape.len() - 1], &[columns]].concat(), multiply)
        }
    }
}

/// Like the next two, for derivatives.
pub fn rows_times_plain<F: Real>(a: &Tensor<F>, b: &Tensor<F>) -> Tensor<F> {
    rows_times(a, plain(b), Factors::Derivatives)
}

pub fn rows_times_transposed<F: Real>(a: &Tensor<F>, b: &Tensor<F>) -> Tensor<F> {
    rows_times(a, transposed(b), Factors::Derivatives)
}

/// The sum of the outer products of each row of `a` with that of `b`.
pub fn outer_products<F: Real>(a: &Tensor<F>, b: &Tensor<F>) -> Tensor<F> {
    let (a, b) = (rows(a), rows(b));
    Tensor::written(&[a.shape()[1], b.shape()[1]], |sums| {
        write(
            transposed(&a).at(&[]),
            plain(&b).at(&[]),
            Factors::Derivatives,
            Sharing::Pool,
            sums,
        );
    })
}

/// The product of factors that fit.
pub fn multiply<F: Real>(a: Matrices<F>, b: Matrices<F>, factors: Factors) -> Tensor<F> {
    let ((a_batch, m, depth), (b_batch, _, n)) = (a.split(), b.split());
    if b_batch.is_empty() && !a.is_transposed {
        return rows_times(a.tensor, b, factors);
    }
    let batch = layout::broadcast(a_batch, b_batch).expect("the batches broadcast");
    Tensor::written(&[batch.slice(), &[m, n]].concat(), |values| {
        let (threads, sharing) =
            Sharing::of_batch(batch.size(), values.len().saturating_mul(depth));
        threads::split(values, m * n, threads, &|first, values| {
            let indices = ndarray::indices(batch.clone()).into_iter().skip(first);
            for (index, product) in indices.zip(values.chunks_mut(m * n)) {
                write(
                    a.at(index.slice()),
                    b.at(index.slice()),
                    factors,
                    sharing,
                    product,
                );
            }
        });
    })
}
