//! Runs independent iterations abreast, each in a lane of the SIMD registers.
//!
//! This comes before differentiation, so the backward sweep of such a loop has lanes as well. The
//! loop itself stays, for the iterations that are left over or fail a check at run time.

mod cost;
mod independence;
mod rows;
mod variance;
mod widen;

use super::activity::Nodes;
use super::ir::{Block, Loop, Op, Program, Stmt, Tables, Type, Var, walk};
use super::tidy::{Branches, simplify};
use variance::Variance;

const REGISTER_BYTES: usize = 32;

pub fn vectorise(program: &mut Program) {
    let active = Nodes::active(program);
    Lanes {
        tables: &mut program.tables,
        active: Some(&active),
    }
    .block(&mut program.body, Reach::Nests);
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

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Innermost,
    Nests,
}

struct Lanes<'p> {
    tables: &'p mut Tables,
    active: Option<&'p Nodes>,
}

impl Lanes<'_> {
    fn block(&mut self, block: &mut Block, reach: Reach) {
        for mut stmt in std::mem::take(block) {
            let mut reach = reach;
            if let Stmt::Loop(repeat) = &mut stmt
                && (reach == Reach::Nests || repeat.is_innermost())
                && let Some((wide, done)) = self.abreast(repeat)
            {
                block.extend(wide);
                let (turn, offset) = (self.tables.var(Type::INDEX), repeat.counter);
                repeat.count = self
                    .tables
                    .apply(block, Op::Subtract, &[repeat.count, done]);
                repeat.body.insert(
                    0,
                    Stmt::Let(
                        offset,
                        super::ir::Expr {
                            op: Op::Add,
                            args: vec![done, turn],
                        },
                    ),
                );
                (repeat.counter, reach) = (turn, Reach::Innermost);
            }
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| self.block(inner, reach));
            block.push(stmt);
        }
    }

    /// The code for whole groups of iterations, and how many iterations it has done.
    fn abreast(&mut self, repeat: &Loop) -> Option<(Block, Var)> {
        let is_skimmed =
            |variance| independence::extremum(repeat, &variance, self.tables).is_some();
        let is_skimmed =
            repeat.is_innermost() && Variance::of(repeat, self.tables).is_some_and(is_skimmed);
        // A group that is only looked at costs little more than its branch.
        let lanes = self.lanes(repeat)? * if is_skimmed { 2 } else { 1 };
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

    /// One register for an innermost loop, which may be short. Two for a nest, whose bookkeeping they share.
    fn lanes(&self, repeat: &Loop) -> Option<usize> {
        let mut widest = None;
        walk(&repeat.body, &mut |stmt| {
            let types = stmt
                .defines()
                .iter()
                .copied()
                .chain(stmt.operands())
                .map(|var| self.tables[var].ty);
            widest = widest.max(types.filter(|ty| ty.is_float()).map(Type::bytes).max());
        });
        Some(REGISTER_BYTES / widest? * if repeat.is_innermost() { 1 } else { 2 })
    }
}
