//! A trace as a table, one node a line.

use super::{Node, Operand, Trace};
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::fmt;

const HEADINGS: [&str; 6] = ["node", "name", "operation", "value", "gradient", "where"];

fn reference(operand: &Operand) -> String {
    match operand.sources[..] {
        [] => operand.value.to_string(),
        [only] => format!("#{only}"),
        [first, last] => format!("{{#{first}, #{last}}}"),
        [first, .., last] => format!("{{#{first}, .., #{last}}}"),
    }
}

fn row((position, node): (usize, &Node)) -> [String; 6] {
    [
        format!("#{position}"),
        node.name.clone().unwrap_or_default(),
        node.formula(reference),
        node.value.to_string(),
        node.gradient.to_string(),
        format!("{}:{}", node.location.function, node.location.line),
    ]
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.nodes.iter().enumerate().map(row);
        let rows: Vec<_> = [HEADINGS.map(String::from)]
            .into_iter()
            .chain(rows)
            .collect();
        let width = |column: usize| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let [w0, w1, w2, w3, w4] = core::array::from_fn(width);
        for [node, name, operation, value, gradient, place] in &rows {
            writeln!(
                f,
                "{node:w0$}  {name:w1$}  {operation:w2$}  {value:>w3$}  {gradient:>w4$}  {place}"
            )?;
        }
        Ok(())
    }
}
