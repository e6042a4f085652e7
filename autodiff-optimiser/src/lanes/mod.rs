//! Runs independent iterations abreast, each in a lane of the SIMD registers.
//!
//! This comes before differentiation, so the backward sweep of such a loop has lanes as well. The
//! loop itself stays, for the iterations that are left over or fail a check at run time.

mod cost;
mod independence;
mod rows;
mod variance;
mod widen;
mod width;

use super::activity::Nodes;
use super::ir::{Block, Expr, Loop, Op, Program, Stmt, Tables, Type, Var};
use super::tidy::{Branches, simplify};
use variance::Variance;
use width::Reach;

pub fn vectorise(program: &mut Program) {
    let active = Nodes::active(program);
    Lanes {
        tables: &mut program.tables,
        active: Some(&active),
    }
    .block(&mut program.body, Reach::Outermost);
}

/// For a loop of the compiler's own.
pub fn vectorised(tables: &mut Tables, repeat: Loop) -> Block {
    let mut block = vec![Stmt::Loop(repeat)];
    Lanes {
        tables,
        active: None,
    }
    .block(&mut block, Reach::Innermost);
    block
}

struct Lanes<'p> {
    tables: &'p mut Tables,
    active: Option<&'p Nodes>,
}

impl Lanes<'_> {
    fn block(&mut self, block: &mut Block, reach: Reach) {
        for mut stmt in std::mem::take(block) {
            let mut inner = reach;
            if let Stmt::Loop(repeat) = &mut stmt {
                inner = inner.min(Reach::Nests);
                for lanes in width::choices(repeat, self.tables, reach) {
                    if let Some((wide, done)) = self.abreast(repeat, lanes) {
                        block.extend(wide);
                        self.skip(repeat, done, block);
                        inner = Reach::Innermost;
                    }
                }
            }
            stmt.blocks_mut()
                .into_iter()
                .for_each(|own| self.block(own, inner));
            block.push(stmt);
        }
    }

    /// Has `repeat` begin after its first iterations.
    fn skip(&mut self, repeat: &mut Loop, done: Var, before: &mut Block) {
        let turn = self.tables.var(Type::INDEX);
        let sum = Expr {
            op: Op::Add,
            args: vec![done, turn],
        };
        repeat.body.insert(0, Stmt::Let(repeat.counter, sum));
        repeat.count = self
            .tables
            .apply(before, Op::Subtract, &[repeat.count, done]);
        repeat.counter = turn;
    }

    /// The code for whole groups of iterations, and how many iterations it has done.
    fn abreast(&mut self, repeat: &Loop, lanes: usize) -> Option<(Block, Var)> {
        if repeat.stop.is_some()
            || self
                .tables
                .whole(repeat.count)
                .is_some_and(|count| count < lanes as u64)
        {
            return None;
        }
        let (mut code, width) = (Vec::new(), self.tables.position(lanes));
        let groups = self
            .tables
            .apply(&mut code, Op::Divide, &[repeat.count, width]);
        let mut copy = Loop {
            count: self.tables.apply(&mut code, Op::Multiply, &[groups, width]),
            ..repeat.clone()
        };
        if !repeat.is_innermost() {
            rows::assume_equal_lengths(self.tables, &mut copy, &mut code);
            code.extend(simplify(self.tables, &[Stmt::Loop(copy)], Branches::Keep, None).0);
            let Some(Stmt::Loop(simplified)) = code.pop() else {
                return None;
            };
            copy = simplified;
            rows::transpose(self.tables, &mut copy);
        }
        let variance = Variance::of(&copy, self.tables)?;
        let extremum = independence::extremum(&copy, &variance, self.tables);
        if extremum.is_none() {
            let are_independent =
                independence::condition(&copy, &variance, self.tables, &mut code)?;
            let none = self.tables.position(0);
            copy.count =
                self.tables
                    .apply(&mut code, Op::Select, &[are_independent, copy.count, none]);
            if !self.pays(repeat, &copy, &variance, lanes) {
                return None;
            }
        }
        widen::widen(self.tables, &copy, &variance, lanes, extremum, &mut code);
        Some((code, copy.count))
    }
}
