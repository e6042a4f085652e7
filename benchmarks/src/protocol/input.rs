//! The fields of an input, each checked for type and shape.

use crate::Outcome;
use serde_json::Value;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub struct Input<'a>(pub &'a Value);

/// A matrix, row after row.
pub struct Rows {
    pub count: usize,
    pub width: usize,
    pub entries: Vec<f64>,
}

impl Input<'_> {
    pub fn has(self, field: &str) -> bool {
        !self.0[field].is_null()
    }

    pub fn number(self, field: &str) -> Outcome<f64> {
        self.0[field]
            .as_f64()
            .ok_or_else(|| format!("`{field}` must be a number"))
    }

    /// The bounds matter: a failed allocation ends the process, and cannot be answered.
    pub fn count(self, field: &str, bounds: RangeInclusive<usize>) -> Outcome<usize> {
        let whole = self.0[field]
            .as_f64()
            .filter(|n| *n >= 0.0 && n.fract() == 0.0);
        let count = whole.map(|n| n as usize).filter(|n| bounds.contains(n));
        let (least, most) = bounds.into_inner();
        count.ok_or_else(|| format!("`{field}` must be an integer from {least} to {most}"))
    }

    pub fn list(self, field: &str) -> Outcome<Vec<f64>> {
        let list = numbers(&self.0[field]).filter(|list| !list.is_empty());
        list.ok_or_else(|| format!("`{field}` must be a list of one or more numbers"))
    }

    pub fn list_of(self, field: &str, len: usize) -> Outcome<Vec<f64>> {
        let list = numbers(&self.0[field]).filter(|list| list.len() == len);
        list.ok_or_else(|| format!("`{field}` must be a list of {len} numbers"))
    }

    pub fn array<const N: usize>(self, field: &str) -> Outcome<[f64; N]> {
        self.list_of(field, N)
            .map(|list| std::array::from_fn(|i| list[i]))
    }

    pub fn matrix(self, field: &str) -> Outcome<Rows> {
        let rows = rows(&self.0[field]).filter(|rows| !rows.entries.is_empty());
        rows.ok_or_else(|| format!("`{field}` must be a list of equally long lists of numbers"))
    }

    pub fn matrix_of(self, field: &str, count: usize, width: usize) -> Outcome<Vec<f64>> {
        match rows(&self.0[field]) {
            Some(rows) if (rows.count, rows.width) == (count, width) => Ok(rows.entries),
            _ => Err(format!(
                "`{field}` must be {count} lists of {width} numbers"
            )),
        }
    }
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(Value::as_f64).collect()
}

fn rows(value: &Value) -> Option<Rows> {
    let rows: Vec<Vec<f64>> = value
        .as_array()?
        .iter()
        .map(numbers)
        .collect::<Option<_>>()?;
    let width = rows.first()?.len();
    let is_rectangular = rows.iter().all(|row| row.len() == width);
    is_rectangular.then(|| Rows {
        count: rows.len(),
        width,
        entries: rows.concat(),
    })
}
