//! The primitive behind `nn::cross_entropy`. Composed as accurately, it takes a third of a small network's step.

use crate::Tensor;
use crate::array::kernels;
use crate::array::zip::apply;
use crate::derivatives::form::{Fixed, Scalar};
use crate::derivatives::primitive::{Jacobian, Motion, primitives};
use crate::derivatives::shadow::Lane;
use autodiff_runtime::{Real, chain};

primitives! {
    /// The caller checks that there is one valid class for each row of this matrix.
    #[doc(hidden)]
    pub fn cross_entropy_unchecked(&self as Whole, classes: &[usize] as Fixed) -> F as Scalar {
        CrossEntropy::run(self, classes)
    }
}

/// The predicted class stays out of every sum, where its 1 would drown a small loss.
struct CrossEntropy<F> {
    /// The probabilities, minus one at each row's class.
    slopes: Tensor<F>,
    rows: Vec<Row<F>>,
}

struct Row<F> {
    class: usize,
    predicted: usize,
    /// The probability of the `class`.
    chance: F,
}

impl<F: Real> CrossEntropy<F> {
    fn run(logits: &Tensor<F>, classes: &[usize]) -> (F, Self) {
        let (values, width): (&[F], _) = (&logits.flat(), logits.shape()[1].max(1));
        let (mut rows, mut losses) = (
            Vec::with_capacity(classes.len()),
            Vec::with_capacity(classes.len()),
        );
        let margins = Tensor::written(logits.shape(), |margins| {
            for ((own, margins), &class) in values
                .chunks(width)
                .zip(margins.chunks_mut(width))
                .zip(classes)
            {
                let predicted = kernels::argmax(own.iter().copied());
                for (margin, &logit) in margins.iter_mut().zip(own) {
                    *margin = logit - own[predicted];
                }
                losses.push(if class == predicted {
                    F::zero()
                } else {
                    -margins[class]
                });
                rows.push(Row {
                    class,
                    predicted,
                    chance: F::zero(),
                });
            }
        });
        let mut slopes = margins.exp();
        for ((odds, row), loss) in slopes
            .values_mut()
            .chunks_mut(width)
            .zip(&mut rows)
            .zip(&mut losses)
        {
            odds[row.predicted] = F::zero();
            let doubt = kernels::sum(odds);
            *loss += doubt.ln_1p();
            odds[row.predicted] = F::one();
            let share = (F::one() + doubt).recip();
            odds.iter_mut().for_each(|odds| *odds *= share);
            row.chance = odds[row.class];
            odds[row.class] = match row.class == row.predicted {
                true => -doubt * share,
                false => row.chance - F::one(),
            };
        }
        let rule = Self { slopes, rows };
        (kernels::sum(&losses) / rule.count(), rule)
    }

    fn count(&self) -> F {
        F::real_from_f64(self.rows.len() as f64)
    }
}

impl<F: Real> Jacobian<F> for CrossEntropy<F> {
    fn push(&self, _: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        if !self.rows.is_empty() {
            let terms = apply("*", [tangent, &self.slopes], |[tangent, slope]| {
                chain(tangent, slope)
            });
            sum.add(Tensor::scalar(terms.sum() / self.count()));
        }
    }

    fn pull(&self, _: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        let factor = seed.flat()[0] / self.count();
        sum.add(apply("*", [&self.slopes], |[slope]| chain(factor, slope)));
    }

    fn bend(&self, _: usize, seed: &Tensor<F>, motion: &Motion<F>, sum: &mut Lane<F>) {
        let Some(tangent) = motion.input(0) else {
            return;
        };
        let (factor, width) = (seed.flat()[0] / self.count(), self.slopes.shape()[1].max(1));
        let (mut terms, tangent) = (self.slopes.clone(), tangent.flat());
        for ((terms, tangent), row) in terms
            .values_mut()
            .chunks_mut(width)
            .zip(tangent.chunks(width))
            .zip(&self.rows)
        {
            terms[row.class] = row.chance;
            let margins = tangent.iter().map(|&own| own - tangent[row.predicted]);
            let weighted = margins
                .clone()
                .zip(&*terms)
                .map(|(margin, &chance)| chain(margin, chance));
            let mean = kernels::sum(&Vec::from_iter(weighted));
            for (term, margin) in terms.iter_mut().zip(margins) {
                *term = chain(factor, chain(margin - mean, *term));
            }
        }
        sum.add(terms);
    }
}
