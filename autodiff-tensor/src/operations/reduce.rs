//! Sums, means and extremes.

use crate::Tensor;
use crate::array::zip::apply;
use crate::array::{kernels, layout};
use crate::derivatives::form::{Discrete, Fixed, Scalar, Whole};
use crate::derivatives::primitive::{Jacobian, Linear, linear, primitives};
use autodiff_runtime::{NoGradient, Real, Seq, chain};
use ndarray::{Dimension, IxDyn};

primitives! {
    /// The sum of all elements.
    pub fn sum(&self as Whole) -> F as Scalar {
        self.total(F::one())
    }

    /// The mean of all elements.
    pub fn mean(&self as Whole) -> F as Scalar {
        self.total(F::real_from_f64(self.numel() as f64))
    }

    /// The sums over `axes`, which the result lacks.
    pub fn sum_over(&self as Whole, axes: &[isize] as Fixed) -> Self as Whole {
        Reduction::new("sum_over", self, axes).sum(self, false)
    }

    /// The means over `axes`, which the result lacks.
    pub fn mean_over(&self as Whole, axes: &[isize] as Fixed) -> Self as Whole {
        Reduction::new("mean_over", self, axes).sum(self, true)
    }

    /// The maxima over `axes`, which the result lacks. Ties share the derivative equally.
    pub fn max_over(&self as Whole, axes: &[isize] as Fixed) -> Self as Whole {
        Reduction::new("max_over", self, axes).extreme("max_over", self, F::neg_infinity(), |a, b| a > b)
    }

    /// The minima over `axes`, which the result lacks. Ties share the derivative equally.
    pub fn min_over(&self as Whole, axes: &[isize] as Fixed) -> Self as Whole {
        Reduction::new("min_over", self, axes).extreme("min_over", self, F::infinity(), |a, b| a < b)
    }

    /// The position along `axis` of each first maximum, in row-major order of the other axes.
    pub fn argmax(&self as Fixed, axis: isize as Fixed) -> Vec<usize> as Discrete<Seq<NoGradient>> {
        let [before, along, after] = layout::around(self.shape(), self.axis("argmax", axis));
        assert!(
            along > 0,
            "`argmax` got an empty axis of the shape {:?}",
            self.shape()
        );
        let values: &[F] = &self.flat();
        let best = |lane: usize| {
            let first = lane / after * along * after + lane % after;
            kernels::argmax((0..along).map(|index| values[first + index * after]))
        };
        ((0..before * after).map(best).collect(), ())
    }

    /// The means over `axes`, which stay with size 1.
    pub(crate) fn mean_keeping(
        &self as Whole,
        operation: &str as Fixed,
        axes: &[isize] as Fixed
    ) -> Self as Whole {
        Reduction::new(operation, self, axes)
            .keeping()
            .sum(self, true)
    }

    /// The sums along `axis`, which stays with size 1.
    pub(crate) fn sum_keeping(&self as Whole, axis: isize as Fixed) -> Self as Whole {
        Reduction::new("sum", self, &[axis])
            .keeping()
            .sum(self, false)
    }

    /// A constant to subtract before `exp`: the maxima along `axis` where they are finite.
    pub(crate) fn peak(
        &self as Fixed,
        operation: &str as Fixed,
        axis: isize as Fixed
    ) -> Self as Whole {
        let peaks =
            Reduction::new(operation, self, &[axis])
                .extremes(self, F::neg_infinity(), |a, b| a > b);
        (
            apply(operation, [&peaks], |[peak]| {
                if peak.is_finite() { peak } else { F::zero() }
            }),
            (),
        )
    }
}

impl<F: Real> Tensor<F> {
    fn total(&self, divisor: F) -> (F, impl Jacobian<F> + use<F>) {
        let (shape, total) = (self.array().raw_dim(), move |x: &Self| {
            kernels::sum(&x.flat()) / divisor
        });
        let rule = Linear::new(
            move |x| Self::scalar(total(x)),
            move |seed, sum| sum.add(Self::full(shape.slice(), seed.flat()[0] / divisor)),
        );
        (total(self), rule)
    }
}

/// The shapes that a reduction passes through.
#[derive(Clone)]
struct Reduction {
    input: IxDyn,
    /// With size 1 for the reduced axes.
    kept: IxDyn,
    result: IxDyn,
    count: usize,
}

impl Reduction {
    #[track_caller]
    fn new<F: Real>(operation: &str, x: &Tensor<F>, axes: &[isize]) -> Self {
        let (axes, input) = (x.distinct_axes(operation, axes), x.array().raw_dim());
        let mut kept = input.clone();
        axes.iter().for_each(|&axis| kept[axis] = 1);
        let result: Vec<_> = (0..x.ndim())
            .filter(|axis| !axes.contains(axis))
            .map(|axis| input[axis])
            .collect();
        let count = axes.iter().map(|&axis| input[axis]).product();
        Self {
            input,
            kept,
            result: IxDyn(&result),
            count,
        }
    }

    fn keeping(self) -> Self {
        Self {
            result: self.kept.clone(),
            ..self
        }
    }

    fn collapse<F: Real>(&self, x: &Tensor<F>) -> Tensor<F> {
        x.reduced_to(self.kept.slice(), self.result.slice(), kernels::sum_middle)
    }

    fn sum<F: Real>(self, x: &Tensor<F>, is_mean: bool) -> (Tensor<F>, impl Jacobian<F> + use<F>) {
        let (count, shapes) = (F::real_from_f64(self.count as f64), self.clone());
        let scaled = move |sums: Tensor<F>| if is_mean { sums / count } else { sums };
        linear(
            x,
            move |x| scaled(shapes.collapse(x)),
            move |seed, sum| {
                sum.add(scaled(seed.reshaped(self.kept.slice())).expanded(self.input.slice()));
            },
        )
    }

    /// A NaN beats everything.
    fn extremes<F: Real>(
        &self,
        x: &Tensor<F>,
        worst: F,
        beats: impl Fn(F, F) -> bool + Sync,
    ) -> Tensor<F> {
        let better = |old: F, new: F| {
            if beats(new, old) | new.is_nan() {
                new
            } else {
                old
            }
        };
        let kept = self.kept.slice();
        x.reduced_to(kept, kept, |values, sizes, results| {
            kernels::fold_middle(values, sizes, worst, better, results);
        })
    }

    #[track_caller]
    fn extreme<F: Real, B: Fn(F, F) -> bool + Sync + 'static>(
        self,
        operation: &str,
        x: &Tensor<F>,
        worst: F,
        beats: B,
    ) -> (Tensor<F>, impl Jacobian<F> + use<F, B>) {
        assert!(
            self.count > 0,
            "`{operation}` got an empty axis of the shape {:?}",
            x.shape()
        );
        let operands = [x.clone(), self.extremes(x, worst, beats)];
        let (result, shapes) = (operands[1].reshaped(self.result.slice()), self.clone());
        let shared = move |factor: Tensor<F>| {
            let wins = apply("extreme", operands.each_ref(), |[x, best]| {
                if (x == best) | x.is_nan() {
                    F::one()
                } else {
                    F::zero()
                }
            });
            let shares = &wins / wins.summed_to(operands[1].shape());
            apply("extreme", [&factor, &shares], |[factor, share]| {
                chain(factor, share)
            })
        };
        let shared_again = shared.clone();
        let rule = Linear::new(
            move |tangent: &Tensor<F>| shapes.collapse(&shared(tangent.clone())),
            move |seed, sum| sum.add(shared_again(seed.reshaped(self.kept.slice()))),
        );
        (result, rule)
    }
}
