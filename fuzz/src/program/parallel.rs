//! Sums on rayon's threads. The oracle's are sequential.

use super::Generator;
use super::scope::{Access, Kind, Variable};
use super::text::{atom, cast, compound};

const ITER: &str = "«par_»iter()";
const INTO_ITER: &str = "into_«par_»iter()";

impl Generator<'_> {
    pub fn parallel_sum(&mut self) -> Option<()> {
        let function = &self.function;
        if function.call_depth > 0
            || function.is_enclosed
            || !function.loops.is_empty() && !self.dares()
        {
            return None;
        }
        let target = self.place(Access::Write)?.text;
        let (sum, shared) = (self.fresh("sum"), self.fresh("shared"));
        let sequence = self.sequence(Access::Read)?.text;
        self.define_once("«use rayon::prelude::*;»");
        self.enclosed(|g| {
            g.function
                .variables
                .iter_mut()
                .for_each(|variable| variable.mutable = false);
            let is_constant = g.random.percent(60);
            let shares = g.random.percent(60);
            if shares {
                emit!(
                    g,
                    "let {shared}: [f64; 3] = [{}];",
                    g.elements(3, is_constant)
                );
                g.declare(Variable::shared(&shared, Kind::Slice(3)));
            }
            let item = g.parallel_header(&sum, &sequence, is_constant);
            if shares && g.random.percent(70) {
                g.bind("own", Kind::Slice(3), &shared);
            } else if g.random.percent(40) {
                g.bind("own", Kind::Slice(2), &format!("{sequence}.to_vec()"));
            }
            if let Some(place) = g.place(Access::Write) {
                let step = if g.random.percent(50) {
                    g.constant()
                } else {
                    item.clone()
                };
                emit!(g, "{};", compound(&place.text, "+=", &step));
                if g.random.percent(50) {
                    g.body([]);
                }
            }
            emit!(g, "({}) * {item}", g.summary());
            emit!(g, "}}).sum();");
        });
        self.absorb(&target, &sum);
        Some(())
    }

    /// Opens the closure, and returns a scalar that differs from item to item.
    fn parallel_header(&mut self, sum: &str, sequence: &str, is_constant: bool) -> String {
        let (e, i) = (self.fresh("e"), self.fresh("i"));
        let scalar = Variable::shared(&e, Kind::Scalar);
        let counter = Variable::shared(&i, Kind::Index);
        let (chain, pattern, bindings, item) = match self.random.below(7) {
            0 | 1 => (
                format!("(0..{sequence}.len()).{INTO_ITER}"),
                i.clone(),
                vec![counter],
                format!("{sequence}[{i}]"),
            ),
            2 => (
                format!("{sequence}.{ITER}.enumerate()"),
                format!("({i}, &{e})"),
                vec![counter, scalar],
                e,
            ),
            3 => (
                format!("{sequence}.{ITER}.zip(x)"),
                format!("(&{e}, {i})"),
                vec![scalar],
                format!("({e} * {i})"),
            ),
            4 => {
                let method = self.random.pick(&["windows", "chunks_exact"]);
                let run = Variable::shared(&e, Kind::Slice(2)).behind_reference();
                (
                    format!("{sequence}.«par_»{method}(2)"),
                    e.clone(),
                    vec![run],
                    format!("{e}[1]"),
                )
            }
            5 => (
                format!("(1..=9usize).{INTO_ITER}"),
                i.clone(),
                vec![counter],
                format!("({} * x[{i} % 4]).sin()", cast(&i)),
            ),
            _ => {
                let (rows, (ty, maker)) = (
                    self.fresh("rows"),
                    self.random.pick(&[("Vec<f64>", "vec!"), ("[f64; 2]", "")]),
                );
                let [a, b] = [(); 2].map(|()| self.elements(2, is_constant));
                emit!(
                    self,
                    "let {rows}: Vec<{ty}> = vec![{maker}[{a}], {maker}[{b}]];"
                );
                let row = Variable::mutable(&e, Kind::Slice(2));
                (
                    format!("{rows}.{INTO_ITER}"),
                    format!("mut {e}"),
                    vec![row],
                    atom(&self.leaf()),
                )
            }
        };
        emit!(self, "let {sum}: f64 = {chain}.map(|{pattern}| {{");
        self.function.variables.extend(bindings);
        item
    }
}
