//! particle and saddle: minimising functions that themselves take derivatives.

mod descent;
mod particle;
mod saddle;

use crate::Outcome;
use crate::protocol::{Input, Module, Runs};
use Mode::{Forward, Reverse};
use serde_json::{Value, json};

/// Both problems end an iteration at a threshold, so rounding moves their results further.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy)]
enum Mode {
    Reverse,
    Forward,
}

pub const PARTICLE: Module = Module {
    name: "particle",
    functions: &[
        ("rr", |input, runs| particle(input, runs, Reverse, Reverse)),
        ("rf", |input, runs| particle(input, runs, Reverse, Forward)),
        ("fr", |input, runs| particle(input, runs, Forward, Reverse)),
        ("ff", |input, runs| particle(input, runs, Forward, Forward)),
    ],
    tolerance: TOLERANCE,
};

pub const SADDLE: Module = Module {
    name: "saddle",
    functions: &[
        ("rr", |input, runs| saddle(input, runs, Reverse, Reverse)),
        ("rf", |input, runs| saddle(input, runs, Reverse, Forward)),
        ("fr", |input, runs| saddle(input, runs, Forward, Reverse)),
        ("ff", |input, runs| saddle(input, runs, Forward, Forward)),
    ],
    tolerance: TOLERANCE,
};

fn particle(input: Input, runs: &mut Runs, outer: Mode, inner: Mode) -> Outcome<Value> {
    let start = input.number("w")?;
    Ok(json!(runs.time(|| particle::solve(start, outer, inner))))
}

fn saddle(input: Input, runs: &mut Runs, outer: Mode, inner: Mode) -> Outcome<Value> {
    let start = input.array("start")?;
    let point = runs.time(|| saddle::solve(start, outer, inner));
    Ok(json!(point.as_flattened()))
}
