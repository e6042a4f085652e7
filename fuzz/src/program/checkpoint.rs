//! Checkpoints, which the optimiser does not take.

use super::Generator;
use super::scope::{Access, Kind, Variable};

impl Generator<'_> {
    pub fn checkpoint(&mut self) -> Option<()> {
        if self.for_optimiser {
            return None;
        }
        let target = self.place(Access::Write)?.text;
        if self.random.percent(40) {
            let result = self.fresh("kept");
            self.enclosed(|g| {
                emit!(g, "let {result}: f64 = checkpoint(|| {{");
                g.body([]);
                emit!(g, "{}", g.expression(1));
                emit!(g, "}});");
            });
            self.absorb(&target, &result);
            return Some(());
        }
        self.enclosed(|g| {
            let (i, turns) = (g.fresh("i"), g.random.between(2, 7));
            if g.random.percent(70) {
                emit!(g, "«#[checkpoint] »for {i} in 0..{turns}usize {{");
            } else {
                emit!(g, "let mut {i} = 0usize;");
                emit!(g, "«#[checkpoint] »while {i} < {turns} {{");
                emit!(g, "{i} += 1;");
            }
            g.function.loops.push(None);
            g.body([Variable::shared(&i, Kind::Index)]);
            emit!(g, "}}");
        });
        Some(())
    }
}
