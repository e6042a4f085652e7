//! Compares a program's entry points with the same program on hyper-dual numbers.

use crate::panics::unless_it_panics;
use crate::reference::Reference;
use crate::{Dual, Verdict};
use std::process::ExitCode;

const DIRECTION: [f64; 4] = [0.7, -1.1, 0.4, 1.3];

type Directional<T> = fn(&[f64], &[f64]) -> T;
type Evaluation<T> = fn(&[f64]) -> T;
type Gradient = fn(&[f64], &mut [f64]) -> Option<f64>;
type Tangent = fn(&[f64], &[f64], &mut f64) -> Option<f64>;
type Product = fn(&[f64], &[f64], &mut [f64]) -> Option<f64>;
/// `hvp` and `hessian`.
type SecondOrder = (Directional<Vec<f64>>, Evaluation<Vec<f64>>);

pub struct Subject {
    pub seed: u64,
    pub points: &'static [&'static [f64]],
    pub fast_path: Result<(), &'static str>,
    pub oracle: fn(&[Dual]) -> Dual,
    pub entries: Entries,
}

#[derive(Clone, Copy)]
pub enum Entries {
    /// What a user calls.
    Public {
        plain: Evaluation<f64>,
        reverse: Evaluation<(f64, Vec<f64>)>,
        forward: Directional<(f64, f64)>,
        second_order: Option<SecondOrder>,
    },
    /// The optimiser's own functions, which return `None` to hand a call back.
    Optimised {
        gradient: Gradient,
        directional: Option<(Tangent, Product)>,
    },
}

/// Checks the subject whose seed is the first argument. Prints a [`Verdict`] to standard output, or
/// else the faults to standard error.
pub fn run(subjects: &[Subject], tolerance: f64) -> ExitCode {
    let seed = std::env::args().nth(1).and_then(|seed| seed.parse().ok());
    let subject = subjects.iter().find(|subject| Some(subject.seed) == seed);
    match judge(
        subject.expect("the argument is a seed of this batch"),
        tolerance,
    ) {
        Ok(verdict) => {
            print!("{verdict}");
            ExitCode::SUCCESS
        }
        Err(faults) => {
            eprintln!("{faults}");
            ExitCode::FAILURE
        }
    }
}

fn judge(subject: &Subject, tolerance: f64) -> Result<Verdict, String> {
    let mut verdict = Verdict::default();
    if let Err(reason) = subject.fast_path {
        if reason.contains("has a bug") {
            return Err(format!("FAST_PATH: {reason}"));
        }
        verdict.declined = Some(reason.into());
        if let Entries::Optimised { .. } = subject.entries {
            return Ok(verdict);
        }
    }
    let oracle = subject.oracle;
    for &x in subject.points {
        let outcome = match unless_it_panics(move || Reference::at(x, oracle, tolerance)) {
            None if subject.entries.answers_at(x) => {
                Err("the function panics, but a derivative does not".into())
            }
            None => Ok(&mut verdict.panicking),
            Some(None) => Ok(&mut verdict.skipped),
            Some(Some(reference)) => match subject.entries.faults(&reference, x) {
                None => Ok(&mut verdict.handed_back),
                Some(faults) if faults.is_empty() => Ok(&mut verdict.compared),
                Some(faults) => Err(faults.join("\n")),
            },
        };
        *outcome.map_err(|faults| format!("at x = {x:?}\n{faults}"))? += 1;
    }
    Ok(verdict)
}

impl Entries {
    fn answers_at(self, x: &'static [f64]) -> bool {
        match self {
            Self::Public {
                reverse, forward, ..
            } => {
                unless_it_panics(move || reverse(x)).is_some()
                    || unless_it_panics(move || forward(x, &DIRECTION)).is_some()
            }
            // It must not panic either: the general path has the right message.
            Self::Optimised { gradient, .. } => gradient(x, &mut vec![0.0; x.len()]).is_some(),
        }
    }

    /// `None` if the call was handed back.
    fn faults(self, reference: &Reference, x: &[f64]) -> Option<Vec<String>> {
        let mut faults = Vec::new();
        let mut expect = |what: &str, order: usize, actual: &[f64], expected: &[f64]| {
            if !reference.agree(order, actual, expected) {
                faults.push(format!("{what}: got {actual:?}, expected {expected:?}"));
            }
        };
        let n = x.len();
        let along = |row: &[f64]| row.iter().zip(DIRECTION).map(|(a, b)| a * b).sum::<f64>();
        let curvature: Vec<f64> = reference.hessian.chunks(n).map(along).collect();
        match self {
            Self::Public {
                plain,
                reverse,
                forward,
                second_order,
            } => {
                expect("plain value", 0, &[plain(x)], &[reference.value]);
                let (value, gradient) = reverse(x);
                expect("reverse value", 0, &[value], &[reference.value]);
                expect("gradient", 1, &gradient, &reference.gradient);
                let (value, tangent) = forward(x, &DIRECTION);
                expect("forward value", 0, &[value], &[reference.value]);
                expect("jvp", 1, &[tangent], &[along(&reference.gradient)]);
                if let Some((hvp, hessian)) = second_order {
                    expect("hvp", 2, &hvp(x, &DIRECTION), &curvature);
                    let hessian = hessian(x);
                    let transposed: Vec<f64> =
                        (0..n * n).map(|k| hessian[k % n * n + k / n]).collect();
                    expect("hessian", 2, &hessian, &reference.hessian);
                    expect("hessian symmetry", 2, &hessian, &transposed);
                }
            }
            Self::Optimised {
                gradient,
                directional,
            } => {
                // The second call finds the first one's buffers in the pool.
                for (value, slopes) in [("value", "gradient"), ("value again", "gradient again")] {
                    let mut found = vec![0.0; n];
                    expect(value, 0, &[gradient(x, &mut found)?], &[reference.value]);
                    expect(slopes, 1, &found, &reference.gradient);
                }
                if let Some((tangent, product)) = directional {
                    let mut pushed = 0.0;
                    expect(
                        "forward value",
                        0,
                        &[tangent(x, &DIRECTION, &mut pushed)?],
                        &[reference.value],
                    );
                    expect("jvp", 1, &[pushed], &[along(&reference.gradient)]);
                    let mut found = vec![0.0; n];
                    product(x, &DIRECTION, &mut found)?;
                    expect("hvp", 2, &found, &curvature);
                }
            }
        }
        Some(faults)
    }
}
