//! The floats of a value or of a gradient, as a trace shows them.

use alloc::{format, string::String, vec::Vec};
use core::{fmt, ops::Deref};

/// Longer lists print as a summary.
const LISTED: usize = 3;
const DIGITS: usize = 4;

/// Floats in field order. It dereferences to a slice, and prints as a number, a list or a summary.
///
/// It is empty, and prints as `?`, where the trace could not see them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values {
    pub(super) floats: Vec<f64>,
    pub(super) shape: Vec<usize>,
}

impl Values {
    pub(super) fn scalar(float: f64) -> Self {
        Self {
            floats: [float].into(),
            shape: Vec::new(),
        }
    }

    pub(super) fn list(floats: Vec<f64>) -> Self {
        Self {
            shape: [floats.len()].into(),
            floats,
        }
    }

    /// Empty for a float, a tensor's own shape, and the number of floats for anything else.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The floats, in field order.
    pub fn as_slice(&self) -> &[f64] {
        &self.floats
    }

    pub(super) fn are_finite(&self) -> bool {
        self.iter().all(|float| float.is_finite())
    }
}

impl Deref for Values {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.floats
    }
}

/// To four significant digits, or all the digits before the point.
fn short(float: f64) -> String {
    if float == 0.0 {
        return "0".into();
    }
    let rounded: f64 = format!("{float:.*e}", DIGITS - 1).parse().unwrap_or(float);
    match rounded.abs() {
        1e-3..1e4 => format!("{rounded}"),
        1e4..1e6 => format!("{float:.0}"),
        _ => format!("{rounded:e}"),
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match (&self.floats[..], &self.shape[..]) {
            ([], _) => "?".into(),
            ([float], []) => short(*float),
            (floats, [..=LISTED]) => {
                let floats: Vec<String> = floats.iter().copied().map(short).collect();
                format!("[{}]", floats.join(", "))
            }
            (floats, shape) => {
                let shape: Vec<String> = shape.iter().map(|size| format!("{size}")).collect();
                let numbers = floats.iter().copied().filter(|float| !float.is_nan());
                let ends = numbers
                    .clone()
                    .reduce(f64::min)
                    .zip(numbers.clone().reduce(f64::max));
                let range =
                    ends.map(|(low, high)| format!(" from {} to {}", short(low), short(high)));
                let nans = floats.len() - numbers.count();
                let nans = (nans > 0).then(|| format!(", {nans} NaN"));
                format!(
                    "({}){}{}",
                    shape.join("×"),
                    range.unwrap_or_default(),
                    nans.unwrap_or_default()
                )
            }
        };
        f.pad(&text)
    }
}
