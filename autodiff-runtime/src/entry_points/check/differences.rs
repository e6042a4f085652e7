//! Judging a claimed slope by the values of a function at many step sizes.

use alloc::vec::Vec;
use core::iter::successors;
use num_traits::Float;

/// Not a simple fraction, or neighbouring steps would share their rounding errors.
const STEP_RATIO: f64 = 3.713_917;
/// By how many estimated errors a slope may be off.
const MARGIN: f64 = 4.0;

/// Steps relative to the size of an input, finest first.
pub fn steps(epsilon: f64) -> Vec<f64> {
    let (finest, coarsest) = if epsilon > f64::EPSILON {
        (1e-5, 0.2)
    } else {
        (1e-9, 0.01)
    };
    successors(Some(finest), |step| Some(step * STEP_RATIO))
        .take_while(|&step| step < coarsest)
        .collect()
}

/// The function at one step to either side.
pub struct Sample {
    pub step: f64,
    pub before: f64,
    pub after: f64,
}

#[derive(Clone, Copy)]
struct Estimate {
    slope: f64,
    error: f64,
}

impl Estimate {
    fn is_significant(self) -> bool {
        self.error < 0.05 * self.slope.abs()
    }

    fn overlaps(self, other: Self) -> bool {
        (self.slope - other.slope).abs() <= MARGIN * (self.error + other.error)
    }

    fn bounds(self) -> (f64, f64) {
        (
            self.slope - MARGIN * self.error,
            self.slope + MARGIN * self.error,
        )
    }

    fn admits(self, claim: f64) -> bool {
        (self.slope - claim).abs() <= MARGIN * self.error
    }
}

/// One kind of difference quotient at every step, finest first.
struct Ladder(Vec<Estimate>);

impl Ladder {
    /// The error of a quotient is rounding, plus its distance from those at the neighbouring steps.
    fn new(samples: &[Sample], centre: f64, epsilon: f64, rise: impl Fn(&Sample) -> f64) -> Self {
        let estimate = |three: &[Sample]| {
            let [finer, slope, coarser] = [0, 1, 2].map(|at| rise(&three[at]) / three[at].step);
            let rounding = epsilon * (centre.abs() + slope.abs()) / three[1].step;
            let spread = (slope - finer).abs() + (slope - coarser).abs() / STEP_RATIO;
            let error = rounding + spread + Float::sqrt(epsilon) * slope.abs();
            error.is_finite().then_some(Estimate { slope, error })
        };
        Self(samples.windows(3).filter_map(estimate).collect())
    }

    /// A coarse step can jump over a narrow feature, so it counts only if the finer ones bear it out.
    fn best(&self) -> Option<Estimate> {
        let rungs = self.0.iter().copied().enumerate();
        rungs
            .filter(|&(at, rung)| self.0[..at].iter().all(|finer| finer.overlaps(rung)))
            .map(|(_, rung)| rung)
            .min_by(|a, b| a.error.total_cmp(&b.error))
    }

    /// The significant estimates, by relative error. They beat the best where fine steps vanish in
    /// a part of the function with lower precision.
    fn sharpest(&self) -> Vec<Estimate> {
        let relative = |rung: &Estimate| rung.error / rung.slope.abs();
        let mut rungs = self.0.clone();
        rungs.retain(|rung| rung.is_significant());
        rungs.sort_by(|a, b| relative(a).total_cmp(&relative(b)));
        rungs
    }
}

/// What the differences say about a claimed slope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Agrees,
    /// The claim lies between the slopes on either side of a kink.
    Kink,
    Differs {
        slope: f64,
    },
    OutsideKink {
        left: f64,
        right: f64,
    },
}

impl Verdict {
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Agrees | Self::Kink)
    }
}

pub struct Differences {
    central: Ladder,
    left: Option<Estimate>,
    right: Option<Estimate>,
}

impl Differences {
    pub fn new(samples: &[Sample], centre: f64, epsilon: f64) -> Self {
        Self {
            central: Ladder::new(samples, centre, epsilon, |at| (at.after - at.before) / 2.0),
            left: Ladder::new(samples, centre, epsilon, |at| centre - at.before).best(),
            right: Ladder::new(samples, centre, epsilon, |at| at.after - centre).best(),
        }
    }

    /// Whether the steps were large enough to show a slope.
    pub fn are_significant(&self) -> bool {
        !self.central.sharpest().is_empty()
    }

    pub fn judge(&self, claim: f64) -> Verdict {
        // At the edge of the domain there is only one side.
        let Some(best) = self.central.best().or(self.left).or(self.right) else {
            return Verdict::Agrees;
        };
        // Two, because one can look sharp by a coincidence of rounding.
        let mut sharpest = self.central.sharpest().into_iter().take(2);
        if best.admits(claim) || sharpest.any(|estimate| estimate.admits(claim)) {
            return Verdict::Agrees;
        }
        // Quotients that grow without settling are what an infinite slope looks like.
        if claim.is_infinite() && claim * best.slope > 0.0 && !best.is_significant() {
            return Verdict::Agrees;
        }
        match (self.left, self.right) {
            (Some(left), Some(right)) if !left.overlaps(right) => {
                let (a, b) = (left.bounds(), right.bounds());
                if (a.0.min(b.0)..=a.1.max(b.1)).contains(&claim) {
                    return Verdict::Kink;
                }
                Verdict::OutsideKink {
                    left: left.slope,
                    right: right.slope,
                }
            }
            _ => Verdict::Differs { slope: best.slope },
        }
    }
}

/// How far `product` may be off by rounding alone, for a move of `unit`. An entry of a gradient that
/// cancels to nearly zero keeps the errors of its terms, which the other entries and the value stand in for.
pub(super) fn noise_of_product(
    value: f64,
    gradient: &[f64],
    product: &[f64],
    unit: f64,
    epsilon: f64,
) -> f64 {
    let largest = |floats: &[f64]| {
        let finite = floats.iter().filter(|float| float.is_finite());
        finite.fold(0.0, |size: f64, float| size.max(float.abs()))
    };
    Float::sqrt(epsilon) * (largest(product) + largest(gradient) / unit)
        + 64.0 * epsilon * value.abs() / unit / unit
}
