//! The first operation that made a NaN or an infinity.

use super::graph::{Group, GroupKind, ancestors};
use super::{Node, SourceLine, Values};
use alloc::{string::ToString, vec::Vec};
use core::fmt;

/// One of the two halves of a gradient's computation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sweep {
    /// Computes the values.
    Forward,
    /// Computes the gradients, from the result back to the inputs.
    Backward,
}

/// Where a NaN or an infinity first appeared. It prints as a report.
#[derive(Clone, Debug)]
pub struct Anomaly {
    node: Node,
    pub(super) position: usize,
    /// In the backward sweep, the operand whose gradient it spoiled, and that gradient.
    spoiled: Option<(usize, Values)>,
    calls: Vec<SourceLine>,
}

impl Anomaly {
    pub(super) fn new(
        nodes: &[Node],
        groups: &[Group],
        position: usize,
        spoiled: Option<(usize, Values)>,
    ) -> Self {
        let node = nodes[position].clone();
        let calls = ancestors(groups, node.group)
            .map(|group| &groups[group])
            .filter(|group| matches!(group.kind, GroupKind::Call(_)) && group.parent.is_some())
            .map(|group| group.location)
            .collect();
        Self {
            node,
            position,
            spoiled,
            calls,
        }
    }

    /// `Forward` if the operation's value is at fault, and `Backward` if its derivative is.
    pub fn sweep(&self) -> Sweep {
        if self.spoiled.is_some() {
            Sweep::Backward
        } else {
            Sweep::Forward
        }
    }

    /// The operation, with its operands and its place in the code.
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// The calls that led there, innermost first.
    pub fn calls(&self) -> &[SourceLine] {
        &self.calls
    }
}

impl fmt::Display for Anomaly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Node {
            operation,
            name,
            location,
            operands,
            value,
            gradient,
            ..
        } = &self.node;
        let formula = self.node.formula(|operand| operand.value.to_string());
        match (&self.spoiled, name) {
            (None, Some(name)) if *operation == Node::INPUT => {
                write!(f, "the input `{name}` is {value}")?
            }
            (None, _) => write!(f, "forward sweep: {formula} gives {value}")?,
            (Some((operand, spoiled)), _) => {
                write!(
                    f,
                    "backward sweep: {formula} = {value} turns a gradient of {gradient} into {spoiled}"
                )?;
                if operands.len() > 1 {
                    write!(f, " for operand {}", operand + 1)?;
                }
            }
        }
        write!(f, "\n  at {location}, in `{}`", location.function)?;
        self.calls
            .iter()
            .try_for_each(|call| write!(f, "\n  called at {call}, in `{}`", call.function))
    }
}
