//! A row of the runtime's table of derivatives, as far as the optimiser needs to know it.

use autodiff_facts::float_method::{FloatMethod, Mark};
pub use autodiff_facts::float_method::{Form, Reads};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub name: &'static str,
    pub expense: Expense,
    pub reads: Reads,
    /// An `Op::Partial` counts the numerators and the denominators of ratios in turn.
    pub form: Form,
}

/// Roughly what an operation costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expense {
    Instruction,
    /// The runtime has a version for lanes.
    Polynomial,
    /// A call to the system's mathematics for every lane.
    Call,
}

impl Rule {
    pub const DIVISION: Rule = Rule::other("div", Expense::Instruction, Reads::Both);
    pub const REMAINDER: Rule = Rule::other("rem", Expense::Call, Reads::Both);
    /// A division with the zero rule.
    pub const QUOTIENT: Rule = Rule::other("quotient", Expense::Instruction, Reads::Both);
    /// Its first argument, which has the third as its slope by the second.
    pub const WITH_SLOPE: Rule = Rule::other("with_slope", Expense::Instruction, Reads::Arguments);
    /// `powi`, where the exponent is known not to be negative.
    pub const NATURAL_POWER: Rule =
        Rule::other("natural_power", Expense::Instruction, Reads::Arguments);

    /// One that is no method.
    const fn other(name: &'static str, expense: Expense, reads: Reads) -> Rule {
        Rule {
            name,
            expense,
            reads,
            form: Form::Number,
        }
    }

    pub fn named(name: &str) -> Option<Rule> {
        let method = FloatMethod::named(name)?;
        let expense = match method {
            _ if method.has(Mark::Instruction) => Expense::Instruction,
            _ if method.has(Mark::HasLanes) => Expense::Polynomial,
            _ => Expense::Call,
        };
        Some(Rule {
            name: method.name,
            expense,
            reads: method.reads,
            form: method.form,
        })
    }

    pub fn is_piecewise_linear(self) -> bool {
        FloatMethod::named(self.name).is_some_and(|own| own.has(Mark::PiecewiseLinear))
    }

    /// The others are operators, or functions of the prelude.
    pub fn is_method_of_std(self) -> bool {
        FloatMethod::of_std(self.name).is_some()
    }
}
