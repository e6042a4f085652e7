//! The operations.

use std::rc::Rc;

use super::{Expense, Memory, Reads, Rule, Scalar, Slot, Type, Var};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Var>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Literal {
    /// An integer or a `bool`. As a float it is no number of the user's, and zero drops out of sums.
    Whole(u64),
    Code(Rc<str>),
}

/// Integer arithmetic wraps, and its division by zero gives zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy,
    Add,
    Subtract,
    Multiply,
    Negate,
    /// Of integers. That of floats is a `Rule`.
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    Not,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Equal,
    /// A condition, then the two choices.
    Select,
    Cast,
    Detach,
    /// A method of std that has no derivative, such as `usize::min` or `f64::is_nan`.
    Method(Rc<str>),
    /// Whether this `checked_` method of integers has a result.
    Fits(&'static str),
    /// The result of this `checked_` method of integers, or zero.
    Checked(&'static str),
    /// A real call of a pure function that never panics.
    Function(Rc<str>),
    /// A real call of a pure function, on constants. It may panic, so it runs only where the user's does.
    Foreign(Rc<str>),
    /// A row of the runtime's table.
    Rule(Rule),
    /// A rule's derivative by one argument. It takes the arguments and then the result.
    Partial(Rule, usize),
    /// The tangent of a `Partial`. It takes the same values, then the tangent of each.
    Curvature(Rule, usize),
    /// A product with the zero rule.
    Chain,
    /// Whether an adjoint is zero in every lane.
    Vanishes,
    /// The same in every lane.
    Splat,
    /// A number, the next, and so on.
    Ramp,
    /// The lanes from this one on, of two values laid end to end.
    Slide(usize),
    /// The sum of the lanes.
    Total,
    Any,
    First,
    /// Takes the indices.
    Read {
        memory: Memory,
        lenient: bool,
    },
    /// Of an array, or of the input sequence at these indices.
    Length(Memory),
}

impl Op {
    /// `last` is the type of the last argument.
    pub fn result_type(&self, last: Type) -> Type {
        match self {
            Op::Less | Op::LessOrEqual | Op::Equal => Type {
                scalar: Scalar::Bool,
                ..last
            },
            Op::Total | Op::First | Op::Any => last.with_lanes(1),
            Op::Vanishes => Type::BOOL,
            Op::Length(_) => Type::INDEX,
            _ => last,
        }
    }

    pub fn memory(&self) -> Option<Memory> {
        match self {
            Op::Read { memory, .. } | Op::Length(memory) => Some(*memory),
            _ => None,
        }
    }

    /// Whether the result is linear in the float arguments taken together.
    pub fn is_linear(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Copy | Add | Subtract | Negate | Select | Cast | Splat | Slide(_) | Total | First
        )
    }

    pub fn passes_derivatives(&self) -> bool {
        match self {
            Op::Rule(rule) => rule.reads != Reads::Nothing,
            Op::Partial(rule, _) => rule.reads != Reads::Nothing && !rule.is_piecewise_linear(),
            other => other.is_linear() || matches!(other, Op::Multiply | Op::Chain),
        }
    }

    pub fn expense(&self) -> Expense {
        match self {
            Op::Rule(rule) => rule.expense,
            Op::Foreign(_) | Op::Function(_) => Expense::Call,
            _ => Expense::Instruction,
        }
    }

    /// Folds literal integers and `bool`s, where the answer does not depend on their type.
    pub fn fold(&self, args: &[u64]) -> Option<u64> {
        let folded = match (self, args) {
            (Op::Add, &[a, b]) => a.checked_add(b)?,
            (Op::Subtract, &[a, b]) => a.checked_sub(b)?,
            (Op::Multiply, &[a, b]) => a.checked_mul(b)?,
            (Op::Divide, &[a, b]) => a.checked_div(b)?,
            (Op::Remainder, &[a, b]) => a.checked_rem(b)?,
            (Op::And, &[a, b]) => a & b,
            (Op::Or, &[a, b]) => a | b,
            (Op::Less, &[a, b]) => (a < b).into(),
            (Op::LessOrEqual, &[a, b]) => (a <= b).into(),
            (Op::Equal, &[a, b]) => (a == b).into(),
            (Op::Select, &[condition, a, b]) => {
                if condition == 1 {
                    a
                } else {
                    b
                }
            }
            (Op::Cast, &[a]) => a,
            (Op::Method(name), &[a, b]) => match &**name {
                "min" => a.min(b),
                "max" => a.max(b),
                "saturating_sub" if a >= b => a - b,
                _ => return None,
            },
            _ => return None,
        };
        (folded < 1 << 31).then_some(folded)
    }
}

impl Expr {
    pub fn slot(&self) -> Option<Slot> {
        let Op::Read { memory, lenient } = self.op else {
            return None;
        };
        Some(Slot {
            memory,
            indices: self.args.clone(),
            lenient,
        })
    }
}
