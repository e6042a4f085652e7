mod function;

use crate::Outcome;
use crate::check::ROUNDING;
use crate::protocol::{Input, Module, Runs};
use function::square;
use serde_json::{Value, json};

pub const MODULE: Module = Module {
    name: "hello",
    functions: &[
        ("square", |input, runs| apply(square, input, runs)),
        ("double", |input, runs| apply(square::grad, input, runs)),
    ],
    tolerance: ROUNDING,
};

fn apply(function: impl Fn(f64) -> f64, input: Input, runs: &mut Runs) -> Outcome<Value> {
    let x = input.0.as_f64().ok_or("`input` must be a number")?;
    Ok(json!(runs.time(|| function(x))))
}
