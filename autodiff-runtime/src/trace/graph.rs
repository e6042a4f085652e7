//! The parts of a finished trace.

use super::Values;
use alloc::{string::String, vec::Vec};
use core::fmt;

/// A place in the user's code. It prints as `file:line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// The function that it is in, or `{closure}`.
    pub function: &'static str,
    /// The path of the file, as `file!()` gives it.
    pub file: &'static str,
    /// Counted from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// An input, or one run of one operation.
#[derive(Clone, Debug)]
pub struct Node {
    pub(super) operation: &'static str,
    pub(super) name: Option<String>,
    pub(super) location: SourceLine,
    pub(super) operands: Vec<Operand>,
    pub(super) value: Values,
    pub(super) gradient: Values,
    pub(super) group: usize,
}

impl Node {
    pub(super) const INPUT: &str = "input";

    /// An operator such as `*`, the name of a method or of a function with a rule, or `input`.
    pub fn operation(&self) -> &str {
        self.operation
    }

    /// The first variable, or part of one, that held the result: `h`, `w[2]`.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Where the operation is written.
    pub fn location(&self) -> SourceLine {
        self.location
    }

    /// What went in, constants included where the trace can see them.
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    /// What came out.
    pub fn value(&self) -> &Values {
        &self.value
    }

    /// The derivative of the function's result by the value.
    pub fn gradient(&self) -> &Values {
        &self.gradient
    }

    /// The operation with its operands as `show` writes them: `a * b`, `powi(a, 2)`.
    pub(super) fn formula(&self, show: impl Fn(&Operand) -> String) -> String {
        let (operation, operands) = (
            self.operation,
            self.operands.iter().map(show).collect::<Vec<_>>(),
        );
        match (
            operation.starts_with(['+', '-', '*', '/', '%']),
            &operands[..],
        ) {
            (_, []) => operation.into(),
            (true, [only]) => alloc::format!("{operation}({only})"),
            (true, [left, right]) => alloc::format!("{left} {operation} {right}"),
            _ => alloc::format!("{operation}({})", operands.join(", ")),
        }
    }
}

/// An argument of an operation.
#[derive(Clone, Debug)]
pub struct Operand {
    pub(super) value: Values,
    pub(super) sources: Vec<usize>,
}

impl Operand {
    /// Its floats.
    pub fn value(&self) -> &Values {
        &self.value
    }

    /// The positions in [`Trace::nodes`](super::Trace::nodes) of what made them. A constant has none.
    pub fn sources(&self) -> &[usize] {
        &self.sources
    }
}

/// A variable, from one time that it is given a value as a whole until the next.
#[derive(Clone, Debug)]
pub struct Variable {
    pub(super) name: &'static str,
    pub(super) location: SourceLine,
    /// How many calls and loops lie around its declaration.
    pub(super) depth: usize,
    pub(super) value: Values,
    pub(super) gradient: Values,
}

impl Variable {
    /// Where it is declared.
    pub fn location(&self) -> SourceLine {
        self.location
    }

    /// Its floats, each as it was last written.
    pub fn value(&self) -> &Values {
        &self.value
    }

    /// The derivative of the function's result by each of them.
    pub fn gradient(&self) -> &Values {
        &self.gradient
    }
}

/// Consecutive nodes that a picture can fold into one box.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub kind: GroupKind,
    /// `None` for the traced call itself.
    pub parent: Option<usize>,
    /// Of the loop, or of the call in its caller.
    pub location: SourceLine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum GroupKind {
    Input,
    Loop,
    Call(&'static str),
}

/// `group` and those around it, innermost first.
pub(super) fn ancestors(groups: &[Group], group: usize) -> impl Iterator<Item = usize> {
    core::iter::successors(Some(group), |&inner| groups[inner].parent)
}
