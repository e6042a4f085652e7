//! Programs of loop nests over long arrays: stencils, scatters, reductions, scratch buffers and
//! branches. Some iterations are independent and some only look it, which is what SIMD lanes must tell apart.

use super::text::{self, ATTRIBUTE, cast, compound};
use crate::random::Random;

const MAX_DEPTH: usize = 3;

/// With its type, so that it can be a receiver.
fn literal(value: f64) -> String {
    format!("‹Dual::constant(›{value:?}«_f64»‹)›")
}

/// A loop variable below `n`, which stays `margin` away from both ends.
#[derive(Clone)]
struct Counter {
    name: String,
    margin: usize,
}

/// What the current line can reach. Every array has `n` elements.
#[derive(Clone, Default)]
struct Scope {
    counters: Vec<Counter>,
    arrays: Vec<String>,
    scalars: Vec<String>,
    /// Where the assignable ones begin. A loop that may write nothing older has independent iterations.
    first_own: (usize, usize),
    depth: usize,
}

struct Nests<'a> {
    random: &'a mut Random,
    lines: Vec<String>,
    scope: Scope,
    names: usize,
}

pub fn program(random: &mut Random) -> Vec<Vec<String>> {
    let mut nests = Nests {
        random,
        lines: Vec::new(),
        scope: Scope::default(),
        names: 0,
    };
    nests.function();
    let axpy = [
        format!("{ATTRIBUTE}fn axpy(factor: f64, from: &[f64], to: &mut [f64]) {{"),
        "for (to, from) in to.iter_mut().zip(from) {".into(),
        "*to += factor * from;".into(),
        "}".into(),
        "}".into(),
    ];
    vec![axpy.into(), nests.lines]
}

impl Nests<'_> {
    fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn number(&mut self) -> String {
        literal(self.random.between(1, 9) as f64 / 10.0)
    }

    fn function(&mut self) {
        let (length, zero) = (self.random.between(5, 15), literal(0.0));
        self.line(format!("{ATTRIBUTE}pub fn f(x: &[f64]) -> f64 {{"));
        self.line(format!("let n = x.len() + {length};"));
        let seeded = |index: &str, phase: f64| {
            format!(
                "(x[{index} % 4] * {} + {} * {}).sin()",
                literal(0.9),
                cast(index),
                literal(phase)
            )
        };
        self.line(format!(
            "let flat: Vec<f64> = (0..n * n).map(|k| {}).collect();",
            seeded("k", 0.37)
        ));
        self.line(
            "let mut grid: Vec<Vec<f64>> = flat.chunks(n).map(|row| row.to_vec()).collect();"
                .into(),
        );
        for (name, phase) in [("a", 0.7), ("b", 1.9), ("c", 2.3)] {
            self.line(format!(
                "let mut {name}: Vec<f64> = (0..n).map(|k| {}).collect();",
                seeded("k", phase)
            ));
            self.scope.arrays.push(name.into());
        }
        self.line(format!(
            "let (mut total, mut s, mut scratch) = ({zero}, x[1], vec![{zero}; n]);"
        ));
        self.scope.scalars.push("s".into());
        (0..self.random.between(1, 3)).for_each(|_| self.repetition());
        let kept = ["a", "b", "c", "grid[2]", "scratch"]
            .into_iter()
            .filter(|&name| self.random.percent(if name == "scratch" { 15 } else { 60 }));
        let sums: String = kept
            .map(|name| {
                format!(
                    " + {name}.iter().enumerate().map(|(k, v)| v * {}.cos()).sum::<f64>()",
                    cast("k")
                )
            })
            .collect();
        self.line(format!("total + s{sums}"));
        self.line("}".into());
    }

    fn index(&mut self) -> String {
        let Some(last) = self.scope.counters.last().cloned() else {
            return self.random.below(9).to_string();
        };
        let Counter { name, margin } = if self.random.percent(70) {
            last
        } else {
            self.random.pick(&self.scope.counters)
        };
        match self.random.below(14) {
            0 => format!("n - 1 - {name}"),
            1 => format!("({name} * {} + 3) % n", self.random.between(2, 5)),
            2 => self.random.below(9).to_string(),
            3 => format!("{name} / 2"),
            4..=7 if margin > 0 => format!(
                "{name} {} {}",
                self.random.pick(&["+", "-"]),
                self.random.between(1, margin)
            ),
            _ => name,
        }
    }

    fn operand(&mut self) -> String {
        match self.random.below(12) {
            0 => self.number(),
            1 => format!("x[{}]", self.random.below(4)),
            2 | 3 => self.random.pick(&self.scope.scalars),
            4 => format!("flat[({}) * n + ({})]", self.index(), self.index()),
            5 => format!("grid[{}][{}]", self.index(), self.index()),
            _ => format!("{}[{}]", self.random.pick(&self.scope.arrays), self.index()),
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.operand();
        }
        let (left, right) = (self.expression(depth - 1), self.operand());
        match self.random.below(12) {
            0..=2 => format!(
                "({left} * {right}).{}()",
                self.random.pick(&["sin", "cos", "tanh", "atan"])
            ),
            3 => format!("(-({left}).powi(2)).exp()"),
            4 => format!(
                "({} + {right} * ({left}).sin().powi(2) * {right}.tanh()).abs().{}()",
                literal(2.0),
                self.random.pick(&["ln", "sqrt"])
            ),
            5 => format!("({left}) / ({} + {right}.powi(2))", literal(1.5)),
            6 => format!(
                "({left}).{}({right} + {})",
                self.random.pick(&["max", "min"]),
                literal(0.013)
            ),
            7 => format!("(if {} {{ {left} }} else {{ {right} }})", self.condition()),
            8 | 9 => format!("({left}) * {right} * {}", self.number()),
            _ => format!(
                "{} * ({left} {} {right})",
                self.number(),
                self.random.pick(&["+", "-"])
            ),
        }
    }

    fn condition(&mut self) -> String {
        match self.random.below(4) {
            0 => format!("({}) % 3 != 1", self.index()),
            1 => format!("{} != {}", self.index(), self.index()),
            _ => format!(
                "{} > {}",
                self.operand(),
                literal(self.random.below(9) as f64 / 10.0 - 0.437)
            ),
        }
    }

    fn value(&mut self) -> String {
        let depth = self.random.between(1, 2);
        self.expression(depth)
    }

    fn own_array(&mut self) -> Option<String> {
        let own = &self.scope.arrays[self.scope.first_own.0..];
        (!own.is_empty()).then(|| self.random.pick(own))
    }

    fn own_scalar(&mut self) -> Option<String> {
        let own = &self.scope.scalars[self.scope.first_own.1..];
        (!own.is_empty()).then(|| self.random.pick(own))
    }

    /// Writes `header {`, what `inside` writes, and `}`.
    fn block(&mut self, header: String, inside: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        self.line(format!("{header} {{"));
        inside(self);
        self.line("}".into());
        self.scope = outer;
    }

    fn statements(&mut self) {
        (0..self.random.between(1, 3)).for_each(|_| self.statement());
    }

    fn repetition(&mut self) {
        let (name, margin) = (self.fresh("i"), self.random.pick(&[0, 0, 1, 2]));
        let (range, margin) = match (self.random.below(10), self.scope.counters.last()) {
            (0, _) => (format!("({margin}..n - {margin}).rev()"), margin),
            (1, _) => ("0..x.len() - 1".into(), 0),
            (2, _) => (format!("(0..n).step_by({})", self.random.between(2, 3)), 0),
            (3, Some(outer)) => (format!("0..{}", outer.name), 0),
            (4, Some(outer)) => (format!("{} + 1..n", outer.name), 0),
            _ => (format!("{margin}..n - {margin}"), margin),
        };
        self.block(format!("for {name} in {range}"), |this| {
            this.scope.counters.push(Counter { name, margin });
            if this.scope.depth == 1 && this.random.percent(50) {
                this.independent_iteration();
            } else {
                this.statements();
            }
            if this.random.percent(6) {
                let (condition, jump) = (
                    this.condition(),
                    this.random.pick(&["break", "continue", "continue"]),
                );
                this.line(format!("if {condition} {{ {jump}; }}"));
                this.statement();
            }
        });
    }

    fn independent_iteration(&mut self) {
        self.scope.first_own = (self.scope.arrays.len(), self.scope.scalars.len());
        if self.random.percent(50) {
            // Now and then the fill leaves something of the previous iteration.
            let start = usize::from(self.random.percent(10));
            self.fill("scratch", start);
            self.scope.arrays.push("scratch".into());
        }
        self.scalar();
        self.statements();
        self.statements();
        let (last, other) = (self.own_scalar().unwrap_or_default(), self.value());
        self.line(format!("total += {last} * {other};"));
    }

    fn with_counter(&mut self, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        let name = self.fresh("k");
        self.scope.counters.push(Counter {
            name: name.clone(),
            margin: 0,
        });
        let written = write(self, &name);
        self.scope.counters.pop();
        written
    }

    fn fill(&mut self, array: &str, start: usize) {
        let fill = self.with_counter(|this, k| {
            format!(
                "for {k} in {start}..n {{ {array}[{k}] = {}; }}",
                this.value()
            )
        });
        self.line(fill);
    }

    fn mapped(&mut self) -> String {
        self.with_counter(|this, k| format!("(0..n).map(|{k}| {})", this.value()))
    }

    fn scalar(&mut self) {
        let value = match self.random.below(6) {
            _ if self.scope.depth >= MAX_DEPTH => self.value(),
            0 | 1 => format!("{}.sum::<f64>() * {}", self.mapped(), literal(0.1)),
            2 => format!(
                "{}.fold({}, f64::{})",
                self.mapped(),
                self.number(),
                self.random.pick(&["max", "min"])
            ),
            _ => self.value(),
        };
        let name = self.fresh("v");
        self.line(format!("let mut {name}: f64 = {value};"));
        self.scope.scalars.push(name);
    }

    fn array(&mut self) {
        let (name, items) = (self.fresh("w"), self.mapped());
        let is_collected = self.random.percent(70);
        self.line(if is_collected {
            format!("let mut {name}: Vec<f64> = {items}.collect();")
        } else {
            format!("let mut {name}: Vec<f64> = Vec::new(); for item in {items} {{ {name}.push(item); }}")
        });
        self.scope.arrays.push(name);
    }

    /// A cheap temporary that one loop reads. What it came from may change before or during that.
    fn temporary(&mut self) {
        let name = self.fresh("w");
        let items = self.with_counter(|this, k| {
            let (left, right) = (this.operand(), this.operand());
            format!("(0..n).map(|{k}| {left} * {right} + {})", this.number())
        });
        self.line(format!("let {name}: Vec<f64> = {items}.collect();"));
        if self.random.percent(30) {
            self.statement();
        }
        let reader = self.with_counter(|this, k| {
            let term = format!("({name}[{}] * {}).sin()", this.index(), this.operand());
            match this.own_array().filter(|_| this.random.percent(50)) {
                Some(array) => format!("for {k} in 0..n {{ {array}[{k}] = {term}; }}"),
                None => format!("for {k} in 0..n {{ total += {term}; }}"),
            }
        });
        self.line(reader);
    }

    fn assign(&mut self, place: &str) {
        let (operator, value) = (self.random.pick(&["=", "=", "+=", "-="]), self.value());
        self.line(if operator == "=" {
            format!("{place} = {value};")
        } else {
            compound(
                place,
                operator,
                &format!("{} * {}", literal(0.1), text::atom(&value)),
            ) + ";"
        });
    }

    fn statement(&mut self) {
        let (can_nest, is_free) = (self.scope.depth < MAX_DEPTH, self.scope.first_own == (0, 0));
        match (
            self.random.below(20),
            self.own_array(),
            self.own_array(),
            self.own_scalar(),
        ) {
            (0..=4, ..) if can_nest => self.repetition(),
            (5 | 6, ..) if can_nest => {
                let condition = self.condition();
                self.block(format!("if {condition}"), Self::statements);
            }
            (7, ..) if can_nest => self.array(),
            (8, Some(one), Some(other), _) if one != other => {
                self.line(format!("std::mem::swap(&mut {one}, &mut {other});"))
            }
            (9, Some(one), Some(other), _) if one != other && can_nest => {
                let factor = self.operand();
                self.line(format!(
                    "axpy({factor}.sin() * {}, &{one}, &mut {other});",
                    literal(0.2)
                ));
            }
            (10, Some(array), ..) if can_nest && self.random.percent(40) => {
                let items = self.mapped();
                self.line(format!("{array} = {items}.collect();"));
            }
            (11, ..) if is_free => {
                let place = format!("grid[{}][{}]", self.index(), self.index());
                self.assign(&place);
            }
            (12 | 13, .., Some(scalar)) => self.assign(&scalar),
            (14, ..) => self.scalar(),
            (15 | 16, ..) if can_nest => self.temporary(),
            (0..=18, Some(array), ..) => {
                let place = format!("{array}[{}]", self.index());
                self.assign(&place);
            }
            (0..=17, .., Some(scalar)) => self.assign(&scalar),
            _ => {
                let value = self.value();
                self.line(format!("total += {value};"));
            }
        }
    }
}
