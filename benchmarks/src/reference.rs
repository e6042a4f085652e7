//! Reference outputs: `<module>.json` is a list of `{"function", "input", "output"}`.

use crate::Outcome;
use crate::check::compare;
use crate::protocol::Module;
use serde_json::Value;
use std::fs;
use std::path::Path;

/// Evaluates every case in a file as the `gradbench` program does, and returns their number.
pub fn check(module: &Module, file: &Path) -> Outcome<usize> {
    let text = fs::read_to_string(file).map_err(|error| error.to_string())?;
    let cases: Vec<Value> = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    if cases.is_empty() {
        return Err("the list of cases is empty".into());
    }
    for (number, case) in (1..).zip(&cases) {
        let function = case["function"].as_str().unwrap_or_default();
        module
            .evaluate(function, &case["input"])
            .and_then(|got| agree("output", &got.output, &case["output"], module.tolerance))
            .map_err(|why| format!("case {number} (`{function}`): {why}"))?;
    }
    Ok(cases.len())
}

fn agree(path: &str, got: &Value, want: &Value, tolerance: f64) -> Outcome {
    if let (Value::Object(got), Value::Object(want)) = (got, want)
        && got.keys().eq(want.keys())
    {
        return got.iter().try_for_each(|(key, got)| {
            agree(&format!("{path}.{key}"), got, &want[key], tolerance)
        });
    }
    let mut pairs = Vec::new();
    pair_up(got, want, &mut pairs).ok_or_else(|| format!("{path} has the wrong shape"))?;
    let (got, want): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
    compare(path, &got, &want, tolerance)
}

/// Collects corresponding numbers, if both values are numbers or nested lists of one shape.
fn pair_up(got: &Value, want: &Value, pairs: &mut Vec<(f64, f64)>) -> Option<()> {
    match (got, want) {
        (Value::Array(got), Value::Array(want)) if got.len() == want.len() => got
            .iter()
            .zip(want)
            .try_for_each(|(got, want)| pair_up(got, want, pairs)),
        _ => got.as_f64().zip(want.as_f64()).map(|pair| pairs.push(pair)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn outputs_agree_only_in_keys_shape_and_numbers() {
        let check = |got| agree("output", &got, &json!({"a": [[1.0, 2.0]]}), 1e-9);
        assert_eq!(check(json!({"a": [[1, 2.000_000_000_1]]})), Ok(()));
        assert!(check(json!({"a": [[1.0, 2.001]]})).is_err());
        assert!(check(json!({"a": [1.0, 2.0]})).is_err());
        assert!(check(json!({"b": [[1.0, 2.0]]})).is_err());
    }
}
