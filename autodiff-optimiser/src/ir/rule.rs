//! What is known of the rows of the runtime's table of derivatives, though not the derivatives themselves.

use crate::among;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub name: &'static str,
    pub expense: Expense,
    pub reads: Reads,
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

/// What a rule's derivatives look at. The rest need not be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reads {
    /// They are zero.
    Nothing,
    Result,
    Arguments,
    Both,
}

const RULES: [(&str, Expense, Reads); 8] = [
    (
        "floor ceil round round_ties_even trunc signum",
        Expense::Instruction,
        Reads::Nothing,
    ),
    (
        "abs relu clamp fract midpoint mul_add to_degrees to_radians",
        Expense::Instruction,
        Reads::Arguments,
    ),
    (
        "div recip max min copysign powi",
        Expense::Instruction,
        Reads::Both,
    ),
    ("sqrt exp tanh sigmoid", Expense::Polynomial, Reads::Result),
    ("ln sin cos", Expense::Polynomial, Reads::Arguments),
    ("exp2 cbrt tan", Expense::Call, Reads::Result),
    (
        "exp_m1 ln_1p log2 log10 asin acos atan atan2 sinh cosh asinh acosh atanh softplus",
        Expense::Call,
        Reads::Arguments,
    ),
    (
        "rem rem_euclid div_euclid hypot log powf",
        Expense::Call,
        Reads::Both,
    ),
];

impl Rule {
    /// A division with the zero rule.
    pub const QUOTIENT: Rule = Rule {
        name: "quotient",
        expense: Expense::Instruction,
        reads: Reads::Both,
    };

    /// Its first argument, which has the third as its slope by the second.
    pub const WITH_SLOPE: Rule = Rule {
        name: "with_slope",
        expense: Expense::Instruction,
        reads: Reads::Arguments,
    };

    /// `powi`, where the exponent is known not to be negative.
    pub const NATURAL_POWER: Rule = Rule {
        name: "natural_power",
        expense: Expense::Instruction,
        reads: Reads::Arguments,
    };

    pub fn named(wanted: &str) -> Option<Rule> {
        RULES.into_iter().find_map(|(names, expense, reads)| {
            Some(Rule {
                name: names.split(' ').find(|name| *name == wanted)?,
                expense,
                reads,
            })
        })
    }

    /// Whether each derivative is a ratio. An `Op::Partial` then counts their numerators and denominators in turn.
    pub fn has_ratios(self) -> bool {
        among(self.name, "powi powf log log2 log10 atan atan2")
    }

    /// Whether its second derivatives are zero wherever they exist.
    pub fn is_piecewise_linear(self) -> bool {
        among(self.name, "abs relu clamp max min")
    }

    /// The others are operators, or functions of the prelude.
    pub fn is_method_of_std(self) -> bool {
        !among(self.name, "div rem relu sigmoid softplus")
    }
}
