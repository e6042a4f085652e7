//! A problem's functions as GradBench calls them, from JSON to JSON.

use super::{Input, Runs};
use crate::{Outcome, problems};
use serde_json::Value;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// Reads its input, does the work inside [`Runs::time`], and writes the output.
pub type Function = fn(Input, &mut Runs) -> Outcome<Value>;

pub struct Module {
    pub name: &'static str,
    pub functions: &'static [(&'static str, Function)],
    /// How far outputs may be from the reference, relative to the largest entry.
    pub tolerance: f64,
}

pub struct Evaluation {
    pub output: Value,
    pub timings: Vec<Duration>,
}

impl Module {
    pub fn named(name: &str) -> Outcome<&'static Self> {
        let found = problems::MODULES.iter().find(|module| module.name == name);
        found.ok_or_else(|| format!("there is no module `{name}`"))
    }

    pub fn evaluate(&self, name: &str, input: &Value) -> Outcome<Evaluation> {
        let found = self.functions.iter().find(|(known, _)| *known == name);
        let (_, function) =
            found.ok_or_else(|| format!("`{}` has no function `{name}`", self.name))?;
        let input = Input(input);
        let mut runs = Runs::asked_by(input)?;
        let output = catch_unwind(AssertUnwindSafe(|| function(input, &mut runs)))
            .map_err(|panic| format!("panicked: {}", message_of(&*panic)))??;
        if has_null(&output) {
            return Err("the result has an infinity or NaN, which JSON cannot hold".into());
        }
        Ok(Evaluation {
            output,
            timings: runs.into_timings(),
        })
    }
}

fn message_of(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("no message")
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(fields) => fields.values().any(has_null),
        _ => value.is_null(),
    }
}
