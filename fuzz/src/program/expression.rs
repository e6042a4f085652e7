//! Scalar expressions without side effects, and conditions.
//!
//! A literal never stands alone, since `1.5.sin()` has no type. Every function keeps one scalar
//! parameter that is never hidden, so there is always something to read.

use super::Generator;
use super::scope::{Access, Kind, Variable};
use super::text::{atom, cast, literal};

impl Generator<'_> {
    pub fn constant(&mut self) -> String {
        literal(self.random.between(2, 17) as f64 / 10.0)
    }

    pub fn leaf(&mut self) -> String {
        self.place(Access::Read)
            .expect("a parameter is always readable")
            .text
    }

    pub fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.leaf();
        }
        let below = depth - 1;
        let special = match self.random.below(20) {
            0..=5 => Some(self.arithmetic(below)),
            6..=8 => Some(self.smooth_function(below)),
            9 => Some(self.kinked_function(below)),
            10 => Some(self.choice(below)),
            11 | 12 => self.reduction(),
            13 => self.pure_call(),
            14 | 15 => self.option_value(),
            16 | 17 => self.closure_call(below),
            _ => self.counter_product(below),
        };
        special.unwrap_or_else(|| self.arithmetic(below))
    }

    pub fn operand(&mut self, depth: usize) -> String {
        atom(&self.expression(depth))
    }

    /// An expression whose magnitude stays below two.
    pub fn bounded(&mut self, depth: usize) -> String {
        let function = self.random.pick(&["sin", "cos", "atan", "tanh"]);
        format!("{}.{function}()", self.operand(depth))
    }

    /// An expression to store. Unbounded feedback through a loop would overflow.
    pub fn value(&mut self) -> String {
        let repeated = !self.function.loops.is_empty() || self.function.call_depth > 0;
        if repeated && (self.long || self.random.percent(50)) {
            self.bounded(1)
        } else {
            let depth = self.random.pick(&[1, 1, 2]);
            self.expression(depth)
        }
    }

    /// An expression in the given closure parameters, certain to use all of them.
    pub fn closure_body(&mut self, parameters: &[&str]) -> String {
        self.scoped(|g| {
            for name in parameters {
                g.declare(Variable::shared(name, Kind::Scalar));
            }
            let other = if g.random.percent(50) {
                g.bounded(0)
            } else {
                g.operand(0)
            };
            let operator = g.random.pick(&["*", "*", "+", "-"]);
            format!("{} {operator} {other}", parameters.join(" * "))
        })
    }

    pub fn positive(&mut self, depth: usize) -> String {
        format!("({}.powi(2) + {})", self.operand(depth), self.constant())
    }

    fn arithmetic(&mut self, depth: usize) -> String {
        let left = self.operand(depth);
        let operator = self.random.pick(&["+", "-", "*", "*"]);
        match self.random.below(10) {
            0 => format!("{left} / {}", self.positive(0)),
            1 => format!("{left} {operator} {}", self.constant()),
            2 => format!("{} {operator} {left}", self.constant()),
            3 => format!("-{left}"),
            _ => format!("{left} {operator} {}", self.operand(0)),
        }
    }

    fn smooth_function(&mut self, depth: usize) -> String {
        match self.random.below(10) {
            0 => format!("{}.exp()", self.bounded(depth)),
            1 => format!("{}.ln()", self.positive(depth)),
            2 => format!("{}.sqrt()", self.positive(depth)),
            3 => format!("{}.recip()", self.positive(depth)),
            4 => format!("{}.powf({})", self.positive(depth), self.bounded(0)),
            5 => format!("{}.hypot({})", self.operand(depth), self.constant()),
            6 => format!(
                "{}.mul_add({}, {})",
                self.operand(depth),
                self.leaf(),
                self.leaf()
            ),
            _ => self.bounded(depth),
        }
    }

    fn kinked_function(&mut self, depth: usize) -> String {
        let receiver = self.operand(depth);
        match self.random.below(4) {
            0 => format!("{receiver}.abs()"),
            1 => format!("{receiver}.max({})", self.leaf()),
            2 => format!("{receiver}.min({})", self.leaf()),
            _ => format!(
                "{receiver}.clamp(-{}, {})",
                self.constant(),
                self.constant()
            ),
        }
    }

    fn choice(&mut self, depth: usize) -> String {
        let condition = self.condition();
        let otherwise = if self.random.percent(30) {
            self.constant()
        } else {
            self.leaf()
        };
        format!(
            "if {condition} {{ {} }} else {{ {otherwise} }}",
            self.expression(depth)
        )
    }

    fn option_value(&mut self) -> Option<String> {
        let option = self
            .variable(Access::Read, |kind| kind == Kind::Option)?
            .name;
        let (default, t) = (self.leaf(), self.fresh("t"));
        let body = self.closure_body(&[&t]);
        Some(match self.random.below(3) {
            0 => format!("{option}.unwrap_or({default})"),
            1 => format!("{option}.map_or({default}, |{t}| {body})"),
            _ => format!("match {option} {{ Some({t}) => {body}, None => {default} }}"),
        })
    }

    fn closure_call(&mut self, depth: usize) -> Option<String> {
        let closure = self
            .variable(Access::Read, |kind| kind == Kind::Closure)?
            .name;
        Some(format!("{closure}({})", self.expression(depth)))
    }

    fn counter_product(&mut self, depth: usize) -> Option<String> {
        let counter = self
            .variable(Access::Read, |kind| kind == Kind::Index)?
            .name;
        Some(format!(
            "{} * {}",
            self.operand(depth),
            cast(&format!("({counter} % 3)"))
        ))
    }

    pub fn condition(&mut self) -> String {
        let first = self.comparison();
        match self.random.below(10) {
            0 => format!("{first} && {}", self.comparison()),
            1 => format!("{first} || {}", self.comparison()),
            _ => first,
        }
    }

    fn comparison(&mut self) -> String {
        if let Some(counter) = self.variable(Access::Read, |kind| kind == Kind::Index)
            && self.random.percent(40)
        {
            return format!("{} % {} == 1", counter.name, self.random.between(2, 3));
        }
        if self.random.percent(30)
            && let Some(comparison) = self.integer_comparison()
        {
            return comparison;
        }
        let (left, mut right) = (self.leaf(), self.leaf());
        if left == right || self.random.percent(30) {
            right = literal(self.random.below(8) as f64 / 10.0 + 0.03125);
        }
        format!(
            "{left} {} {right}",
            self.random.pick(&["<", ">", "<=", ">="])
        )
    }

    /// A result that depends on nearly all the state, and on the order within each sequence.
    pub fn summary(&mut self) -> String {
        let mut terms = Vec::new();
        for variable in self.function.variables.clone() {
            // The odd unused variable exercises activity analysis.
            if !variable.mutable || self.random.percent(8) {
                continue;
            }
            let (name, weight) = (&variable.name, self.constant());
            terms.push(match variable.kind {
                Kind::Slice(2) => format!("{name}[0] * {weight} - {name}[1].sin()"),
                Kind::Slice(_) | Kind::Vec => format!(
                    "{name}.iter().fold({weight}, |sum, e| sum * {} + e)",
                    literal(if self.long { -0.99 } else { -0.7 })
                ),
                Kind::Grid => format!("{name}[0][0] * {name}[1][1] - {name}[0][1] * {name}[1][0]"),
                Kind::Body => format!("{name}.mass * {name}.at[0] - {name}.at[1]"),
                Kind::Pair => format!("{name}.0 * {name}.1.cos()"),
                Kind::Integer(_) => self.integer_as_float(name),
                Kind::Option => format!("{name}.unwrap_or({weight})"),
                _ => format!("{name} * {weight}"),
            });
        }
        if terms.is_empty() {
            self.leaf()
        } else {
            terms.join(" + ")
        }
    }
}
