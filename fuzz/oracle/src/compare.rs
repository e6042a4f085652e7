//! Compares a program's entry points with the same program on hyper-dual numbers.

use crate::{Dual, watch};
use std::process::ExitCode;

/// Room for cancellation, as a share of the largest intermediate result of the same order.
const CANCELLATION: f64 = 1e-13;
/// A few roundings. What moving the inputs this much does to a result, rounding can do as well.
const NUDGE: f64 = 4e-15;
const DIRECTION: [f64; 4] = [0.7, -1.1, 0.4, 1.3];

type Directional<T> = fn(&[f64], &[f64]) -> T;
type Evaluation<T> = fn(&[f64]) -> T;

/// One program's entry points. The Hessian is row-major.
pub struct Subject {
    pub seed: u64,
    pub points: &'static [&'static [f64]],
    pub has_fast_path: bool,
    pub oracle: fn(&[Dual]) -> Dual,
    pub plain: Evaluation<f64>,
    pub reverse: Evaluation<(f64, Vec<f64>)>,
    pub forward: Directional<(f64, f64)>,
    pub hvp: Option<Directional<Vec<f64>>>,
    pub hessian: Option<Evaluation<Vec<f64>>>,
}

/// Checks the subject whose seed is the first argument. Prints the number of skipped points, of all
/// points and of fast paths to standard output, and disagreements to standard error.
pub fn run(subjects: &[Subject], tolerance: f64) -> ExitCode {
    let seed = std::env::args().nth(1).and_then(|seed| seed.parse().ok());
    let subject = subjects.iter().find(|subject| Some(subject.seed) == seed);
    let subject = subject.expect("the argument is a seed of this batch");
    let mut skipped = 0;
    for x in subject.points {
        let Some(reference) = Reference::at(x, subject.oracle, tolerance) else {
            skipped += 1;
            continue;
        };
        let faults = reference.faults(subject, x);
        if !faults.is_empty() {
            eprintln!("at x = {x:?}\n{}", faults.join("\n"));
            return ExitCode::FAILURE;
        }
    }
    println!(
        "{skipped} {} {}",
        subject.points.len(),
        u8::from(subject.has_fast_path)
    );
    ExitCode::SUCCESS
}

#[derive(Default)]
struct Reference {
    value: f64,
    gradient: Vec<f64>,
    hessian: Vec<f64>,
    peak: [f64; 3],
    /// For each order, how far the results move when the inputs are nudged.
    drift: [f64; 3],
    tolerance: f64,
}

impl Reference {
    /// `None` at a kink, or if anything on the way is not finite.
    fn at(x: &[f64], oracle: fn(&[Dual]) -> Dual, tolerance: f64) -> Option<Self> {
        let here = Self::evaluate(x, oracle)?;
        let nudged: Vec<f64> = x.iter().map(|x| x * (1.0 + NUDGE)).collect();
        let nearby = Self::evaluate(&nudged, oracle)?;
        let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum();
        let drift = [
            distance(&[here.value], &[nearby.value]),
            distance(&here.gradient, &nearby.gradient),
            distance(&here.hessian, &nearby.hessian),
        ];
        Some(Self {
            drift,
            tolerance,
            ..here
        })
    }

    fn evaluate(x: &[f64], oracle: fn(&[Dual]) -> Dual) -> Option<Self> {
        let mut reference = Self::default();
        let seen = watch::during(|| {
            for row in 0..x.len() {
                for column in 0..x.len() {
                    let seeded = |k| Dual::new(x[k], [k == row, k == column].map(f64::from), 0.0);
                    let result = oracle(&(0..x.len()).map(seeded).collect::<Vec<_>>());
                    reference.hessian.push(result.second);
                    if row == column {
                        reference.value = result.value;
                        reference.gradient.push(result.first[0]);
                    }
                }
            }
        });
        reference.peak = seen.peak;
        (!seen.kink && !seen.non_finite).then_some(reference)
    }

    fn faults(&self, subject: &Subject, x: &[f64]) -> Vec<String> {
        let mut faults = Vec::new();
        let mut expect = |what: &str, order: usize, actual: &[f64], expected: &[f64]| {
            if !self.agree(order, actual, expected) {
                faults.push(format!("{what}: got {actual:?}, expected {expected:?}"));
            }
        };
        let n = x.len();
        let along = |row: &[f64]| row.iter().zip(DIRECTION).map(|(a, b)| a * b).sum::<f64>();

        expect("plain value", 0, &[(subject.plain)(x)], &[self.value]);
        let (value, gradient) = (subject.reverse)(x);
        expect("reverse value", 0, &[value], &[self.value]);
        expect("gradient", 1, &gradient, &self.gradient);
        let (value, tangent) = (subject.forward)(x, &DIRECTION);
        expect("forward value", 0, &[value], &[self.value]);
        expect("jvp", 1, &[tangent], &[along(&self.gradient)]);
        if let Some(hvp) = subject.hvp {
            let expected: Vec<f64> = self.hessian.chunks(n).map(along).collect();
            expect("hvp", 2, &hvp(x, &DIRECTION), &expected);
        }
        if let Some(hessian) = subject.hessian {
            let hessian = hessian(x);
            let transposed: Vec<f64> = (0..n * n).map(|k| hessian[k % n * n + k / n]).collect();
            expect("hessian", 2, &hessian, &self.hessian);
            expect("hessian symmetry", 2, &hessian, &transposed);
        }
        faults
    }

    fn agree(&self, order: usize, actual: &[f64], expected: &[f64]) -> bool {
        let rounding = CANCELLATION * self.peak[order] + 10.0 * self.drift[order];
        let close = |(actual, expected): (&f64, &f64)| {
            let room = self.tolerance * (1.0 + expected.abs()) + rounding;
            (actual - expected).abs() <= room
        };
        actual.len() == expected.len() && actual.iter().zip(expected).all(close)
    }
}
