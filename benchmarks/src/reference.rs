//! Reference outputs: `<problem>.json` is a list of `{"function", "input", "output"}`.

use crate::Outcome;
use serde_json::Value;
use std::fs;
use std::path::Path;

/// The tolerance for problems that are not solved by iteration.
pub const EXACT: f64 = 1e-9;

/// One call of a problem's function, with its expected output.
pub struct Case(Value);

impl Case {
    pub fn function(&self) -> &str {
        self.0["function"].as_str().unwrap_or_default()
    }

    pub fn unknown_function<T>(&self) -> Outcome<T> {
        Err("the problem has no such function".into())
    }

    /// The numbers at each of `paths`, such as `input/mu`, flattened and joined.
    pub fn joined(&self, paths: &[&str]) -> Outcome<Vec<f64>> {
        let mut numbers = Vec::new();
        for path in paths {
            let value = self.0.pointer(&format!("/{path}"));
            value
                .and_then(|value| flatten(value, &mut numbers))
                .ok_or_else(|| format!("expected numbers at `{path}`"))?;
        }
        Ok(numbers)
    }

    pub fn numbers(&self, path: &str) -> Outcome<Vec<f64>> {
        self.joined(&[path])
    }

    pub fn array<const N: usize>(&self, path: &str) -> Outcome<[f64; N]> {
        let wrong_count = |all: Vec<f64>| format!("`{path}` has {} numbers, not {N}", all.len());
        self.numbers(path)?.try_into().map_err(wrong_count)
    }

    pub fn number(&self, path: &str) -> Outcome<f64> {
        self.array(path).map(|[number]| number)
    }

    pub fn count(&self, path: &str) -> Outcome<usize> {
        match self.number(path)? {
            number if number >= 0.0 && number.fract() == 0.0 => Ok(number as usize),
            number => Err(format!("`{path}` is {number}, not a count")),
        }
    }

    pub fn expect(&self, path: &str, got: &[f64], tolerance: f64) -> Outcome {
        compare(path, got, &self.numbers(path)?, tolerance)
    }
}

fn flatten(value: &Value, numbers: &mut Vec<f64>) -> Option<()> {
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| flatten(item, numbers)),
        _ => value.as_f64().map(|number| numbers.push(number)),
    }
}

/// Runs `judge` on every case of a problem.
pub fn check(folder: Option<&Path>, problem: &str, judge: impl Fn(&Case) -> Outcome) -> Outcome {
    let folder = folder.ok_or("expected one argument, a folder of reference outputs")?;
    let path = folder.join(format!("{problem}.json"));
    let count = check_file(&path, judge).map_err(|why| format!("{}: {why}", path.display()))?;
    println!("{problem}: all {count} reference outputs match");
    Ok(())
}

fn check_file(path: &Path, judge: impl Fn(&Case) -> Outcome) -> Outcome<usize> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let cases: Vec<Value> = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    let count = cases.len();
    if count == 0 {
        return Err("the list of cases is empty".into());
    }
    for (number, case) in (1..).zip(cases.into_iter().map(Case)) {
        judge(&case).map_err(|why| format!("case {number} (`{}`): {why}", case.function()))?;
    }
    Ok(count)
}

/// Compares entry by entry, with a tolerance relative to the largest expected entry.
pub fn compare(what: &str, got: &[f64], want: &[f64], tolerance: f64) -> Outcome {
    if got.len() != want.len() {
        return Err(format!(
            "{what} has {} entries, expected {}",
            got.len(),
            want.len()
        ));
    }
    let scale = want.iter().fold(0.0_f64, |largest, w| largest.max(w.abs()));
    let is_close = |i: usize| (got[i] - want[i]).abs() <= tolerance * scale;
    match (0..got.len()).find(|&i| !is_close(i)) {
        Some(i) => Err(format!("{what}[{i}] is {}, expected {}", got[i], want[i])),
        None => Ok(()),
    }
}
