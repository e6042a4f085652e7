//! A `Vec` that a loop refills, grows and replaces.

use super::Generator;
use super::scope::{Access, Kind, Variable};
use super::text::{cast, literal};

impl Generator<'_> {
    pub fn buffer(&mut self) -> Option<()> {
        let target = self.place(Access::Write)?.text;
        let sequence = self.sequence(Access::Read)?.text;
        let (v, n, i) = (self.fresh("buffer"), self.fresh("n"), self.fresh("i"));
        // The buffer is never left shorter than this, which is at least three.
        emit!(self, "let {n} = {sequence}.len().min(9) + 1;");
        let start = if self.random.percent(60) {
            literal(0.0)
        } else {
            self.leaf()
        };
        emit!(self, "let mut {v}: Vec<f64> = vec![{start}; {n}];");
        emit!(
            self,
            "for {i} in 0..{} {{",
            self.random.pick(&[&n, &n, "3"])
        );
        self.scoped(|g| {
            g.function.loops.push(None);
            g.declare(Variable::shared(&i, Kind::Index));
            if g.random.percent(60) {
                g.refill(&v, &n);
            }
            for _ in 0..g.random.between(1, 2) {
                g.reshape(&v, &n);
            }
            if g.random.percent(30) {
                g.body([Variable::mutable(&v, Kind::Slice(3))]);
            }
            if g.random.percent(80) {
                g.absorb(
                    &target,
                    &format!("{v}.iter().map(|t| t * t.cos()).sum::<f64>()"),
                );
            }
            g.function.loops.pop();
        });
        emit!(self, "}}");
        self.absorb(&target, &format!("{v}[1] * {v}[{v}.len() - 1]"));
        Some(())
    }

    /// An expression that differs with `counter`.
    fn varying(&mut self, counter: &str) -> String {
        format!("({} + {}).sin()", self.leaf(), cast(counter))
    }

    fn refill(&mut self, v: &str, n: &str) {
        let j = self.fresh("j");
        let value = self.varying(&j);
        match self.random.below(8) {
            0 => emit!(self, "{v}.fill({});", self.bounded(0)),
            1 => emit!(self, "{v}[..{n}].fill({});", self.bounded(0)),
            2 => emit!(
                self,
                "{v}.clear(); for {j} in 0..{n} {{ {v}.push({value}); }}"
            ),
            3 => emit!(self, "for {j} in 0..{v}.len() {{ {v}[{j}] = {value}; }}"),
            4 => emit!(
                self,
                "for {j} in 1..{n} {{ {v}[{j}] = {value} * {v}[{j} - 1]; }}"
            ),
            _ => emit!(self, "for {j} in 0..{n} {{ {v}[{j}] = {value}; }}"),
        }
    }

    fn reshape(&mut self, v: &str, n: &str) {
        let (value, other) = (self.bounded(0), self.fresh("other"));
        let mapped = format!("{v}.iter().map(|t| (t + {value}).sin()).collect::<Vec<f64>>()");
        let change = match self.random.below(12) {
            0..=3 => format!("{v}.push({value});"),
            4 => format!("{v}.resize({n} + {}, {value});", self.index(3)),
            5 => format!("{v}.truncate({n});"),
            6 => format!("let {other} = [{v}[0], {value}]; {v}.extend_from_slice(&{other});"),
            7 => format!("{v} = {mapped};"),
            8 => format!(
                "let mut {other} = {v}.clone(); {other}.push({value} * {v}[0]); {v} = {other};"
            ),
            9 => format!(
                "let mut {other} = {mapped}; std::mem::swap(&mut {v}, &mut {other}); {v}[0] = {other}[1];"
            ),
            10 => format!(
                "let {other} = std::mem::take(&mut {v}); for t in {other}.iter().rev() {{ {v}.push(t * {value}); }}"
            ),
            _ => format!("{v} = vec![{v}[1].cos() * {value}; {v}.len() + 1];"),
        };
        if self.random.percent(40) {
            emit!(self, "if {} {{ {change} }}", self.condition());
        } else {
            emit!(self, "{change}");
        }
    }
}
