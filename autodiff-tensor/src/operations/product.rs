//! Matrix products.

use crate::Tensor;
use crate::array::matrices::{
    Factors, multiply, outer_products, plain, rows_times, rows_times_plain, rows_times_transposed,
    transposed,
};
use crate::array::{kernels, layout};
use crate::derivatives::form::Whole;
use crate::derivatives::primitive::{Jacobian, Motion, primitives};
use crate::derivatives::shadow::Lane;
use autodiff_runtime::Real;
use ndarray::{Axis, Dimension};

primitives! {
    /// The product of the matrices in the last two axes; the axes before them broadcast.
    /// A tensor with one axis is a row on the left and a column on the right, as in PyTorch.
    pub fn matmul(&self as Whole, other: &Self as Whole) -> Self as Whole {
        Product::run(self, other)
    }

    /// From `[.., inputs]` to `[.., outputs]`: the product with the transpose of a `weight` of shape
    /// `[outputs, inputs]`, plus a `bias` of shape `[outputs]`.
    pub fn linear(&self as Whole, weight: &Self as Whole, bias: &Self as Whole) -> Self as Whole {
        Affine::run(self, weight, bias)
    }
}

/// The two factors, with two or more axes each.
struct Product<F> {
    factors: [Tensor<F>; 2],
    /// Whether the caller gave a vector, which is a row on the left and a column on the right here.
    is_vector: [bool; 2],
}

impl<F: Real> Product<F> {
    #[track_caller]
    fn run(a: &Tensor<F>, b: &Tensor<F>) -> (Tensor<F>, Self) {
        let product = Self {
            factors: [lifted(a, 0), lifted(b, 1)],
            is_vector: [a.ndim() == 1, b.ndim() == 1],
        };
        let fits = a.ndim() > 0 && b.ndim() > 0 && {
            let [(a_batch, _, columns), (b_batch, rows, _)] =
                [0, 1].map(|side| plain(&product.factors[side]).split());
            columns == rows && (b_batch.is_empty() || layout::broadcast(a_batch, b_batch).is_some())
        };
        if !fits {
            layout::mismatch("matmul", a.shape(), b.shape());
        }
        (product.value(Factors::Values), product)
    }

    /// The axes of the product of the factors that stand in for vectors, in ascending order.
    fn lifted_axes(&self) -> impl DoubleEndedIterator<Item = Axis> {
        let batch_axes = self.factors[0].ndim().max(self.factors[1].ndim()) - 2;
        let sides = (0..2).filter(|&side| self.is_vector[side]);
        sides.map(move |side| Axis(batch_axes + side))
    }

    fn value(&self, factors: Factors) -> Tensor<F> {
        let product = multiply(plain(&self.factors[0]), plain(&self.factors[1]), factors);
        self.lifted_axes().rev().fold(product, without)
    }

    fn with(&self, input: usize, factor: &Tensor<F>) -> Self {
        let mut factors = self.factors.clone();
        factors[input] = lifted(factor, input);
        Self { factors, ..*self }
    }
}

fn lifted<F: Real>(factor: &Tensor<F>, side: usize) -> Tensor<F> {
    match factor.ndim() {
        1 => with(factor.clone(), Axis(side)),
        _ => factor.clone(),
    }
}

fn with<F: Real>(tensor: Tensor<F>, axis: Axis) -> Tensor<F> {
    tensor.viewed(|view| view.insert_axis_inplace(axis))
}

fn without<F: Real>(tensor: Tensor<F>, axis: Axis) -> Tensor<F> {
    tensor.viewed(|view| view.index_axis_inplace(axis, 0))
}

impl<F: Real> Jacobian<F> for Product<F> {
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.with(input, tangent).value(Factors::Derivatives));
    }

    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        let ([a, b], seed) = (&self.factors, self.lifted_axes().fold(seed.clone(), with));
        let adjoint = match (input, b.ndim()) {
            (0, 2) if !self.is_vector[0] => {
                return sum.merge(Lane::Deferred(rows_times_transposed, seed, b.clone()));
            }
            (0, _) => {
                multiply(plain(&seed), transposed(b), Factors::Derivatives).summed_to(a.shape())
            }
            // The adjoint of a transposed weight is laid out like the weight.
            (_, 2) if b.array().strides()[0] == 1 => {
                outer_products(&seed, a).viewed(|view| view.swap_axes(0, 1))
            }
            (_, 2) => outer_products(a, &seed),
            _ => multiply(transposed(a), plain(&seed), Factors::Derivatives).summed_to(b.shape()),
        };
        sum.add(match self.is_vector[input] {
            true => without(adjoint, Axis(input)),
            false => adjoint,
        });
    }

    fn bend(&self, input: usize, seed: &Tensor<F>, motion: &Motion<F>, sum: &mut Lane<F>) {
        if let Some(tangent) = motion.input(1 - input) {
            self.with(1 - input, tangent).pull(input, seed, sum);
        }
    }
}

/// The positions of the first inputs of `linear`.
const X: usize = 0;
const WEIGHT: usize = 1;

/// What the derivatives of `linear` depend on.
struct Affine<F> {
    x: Tensor<F>,
    weight: Tensor<F>,
}

impl<F: Real> Affine<F> {
    #[track_caller]
    fn run(x: &Tensor<F>, weight: &Tensor<F>, bias: &Tensor<F>) -> (Tensor<F>, Self) {
        let outputs = match (x.shape(), weight.shape()) {
            ([.., given], &[outputs, inputs]) if *given == inputs => outputs,
            (x, weight) => layout::mismatch("linear", x, weight),
        };
        if bias.shape() != [outputs] {
            layout::mismatch("linear", weight.shape(), bias.shape());
        }
        let (mut result, bias): (_, &[F]) = (
            rows_times(x, transposed(weight), Factors::Values),
            &bias.flat(),
        );
        for row in result.values_mut().chunks_mut(outputs.max(1)) {
            kernels::add(row, bias);
        }
        let (x, weight) = (x.clone(), weight.clone());
        (result, Self { x, weight })
    }
}

impl<F: Real> Jacobian<F> for Affine<F> {
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(match input {
            X => rows_times_transposed(tangent, &self.weight),
            WEIGHT => rows_times_transposed(&self.x, tangent),
            _ => {
                let mut shape = self.x.array().raw_dim();
                shape[self.x.ndim() - 1] = tangent.numel();
                tangent.expanded(shape.slice())
            }
        });
    }

    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        match input {
            X => sum.merge(Lane::Deferred(
                rows_times_plain,
                seed.clone(),
                self.weight.clone(),
            )),
            WEIGHT => sum.add(outer_products(seed, &self.x)),
            _ => sum.add(seed.summed_to(&self.weight.shape()[..1])),
        }
    }

    fn bend(&self, input: usize, seed: &Tensor<F>, motion: &Motion<F>, sum: &mut Lane<F>) {
        match (input, motion.input(X), motion.input(WEIGHT)) {
            (X, _, Some(weight)) => sum.add(rows_times_plain(seed, weight)),
            (WEIGHT, Some(x), _) => sum.add(outer_products(seed, x)),
            _ => {}
        }
    }
}
