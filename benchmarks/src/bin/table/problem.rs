//! What the table needs of a problem, and the check that comes before any timing.

use benchmarks::Outcome;
use benchmarks::random::Random;
use benchmarks::reference::{EXACT, compare};

/// A scalar function and its derivatives, with all parameters in one flat list.
pub trait Problem: Sync {
    /// The parameters at which the function is timed.
    fn start(&self) -> &[f64];
    fn value(&self, x: &[f64]) -> f64;
    fn gradient(&self, x: &[f64]) -> Vec<f64>;
    fn jvp(&self, x: &[f64], direction: &[f64]) -> f64;
    fn hvp(&self, x: &[f64], direction: &[f64]) -> Vec<f64>;
}

/// A direction in which every parameter moves.
pub fn direction(problem: &impl Problem) -> Vec<f64> {
    Random::seeded(2).normal(problem.start().len())
}

/// Compares all three derivatives with central differences along [`direction`].
pub fn check_against_differences(problem: &impl Problem) -> Outcome {
    const STEP: f64 = 1e-6;
    const TOLERANCE: f64 = 1e-5;
    let (x, v) = (problem.start(), direction(problem));
    let moved = |t: f64| -> Vec<f64> { x.iter().zip(&v).map(|(x, v)| x + t * v).collect() };
    let (ahead, behind) = (moved(STEP), moved(-STEP));
    let difference = |(ahead, behind): (f64, f64)| (ahead - behind) / (2.0 * STEP);

    let slope = difference((problem.value(&ahead), problem.value(&behind)));
    let projected = problem.gradient(x).iter().zip(&v).map(|(g, v)| g * v).sum();
    compare("gradient · direction", &[projected], &[slope], TOLERANCE)?;
    compare("jvp", &[problem.jvp(x, &v)], &[projected], EXACT)?;

    let gradients = std::iter::zip(problem.gradient(&ahead), problem.gradient(&behind));
    let curvature: Vec<f64> = gradients.map(difference).collect();
    compare("hvp", &problem.hvp(x, &v), &curvature, TOLERANCE)
}
