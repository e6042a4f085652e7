//! particle and saddle: minimising functions that themselves take derivatives.

mod descent;
mod particle;
mod saddle;

use benchmarks::Outcome;
use benchmarks::reference::{self, Case};
use std::process::ExitCode;

/// Both problems end an iteration at a threshold, so rounding moves their results further.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy)]
enum Mode {
    Reverse,
    Forward,
}

/// The modes of the outer and the inner derivative.
fn modes(case: &Case) -> Outcome<(Mode, Mode)> {
    match case.function() {
        "rr" => Ok((Mode::Reverse, Mode::Reverse)),
        "rf" => Ok((Mode::Reverse, Mode::Forward)),
        "fr" => Ok((Mode::Forward, Mode::Reverse)),
        "ff" => Ok((Mode::Forward, Mode::Forward)),
        _ => case.unknown_function(),
    }
}

fn main() -> ExitCode {
    benchmarks::run(|folder| {
        reference::check(folder, "particle", |case| {
            let (outer, inner) = modes(case)?;
            let control = particle::solve(case.number("input/w")?, outer, inner);
            case.expect("output", &[control], TOLERANCE)
        })?;
        reference::check(folder, "saddle", |case| {
            let (outer, inner) = modes(case)?;
            let point = saddle::solve(case.array("input/start")?, outer, inner);
            case.expect("output", point.as_flattened(), TOLERANCE)
        })
    })
}
