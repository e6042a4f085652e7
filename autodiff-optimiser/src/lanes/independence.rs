//! Whether the iterations of a loop may run in any order.

use std::collections::BTreeMap;

use super::variance::Variance;
use crate::ir::{
    Block, Expr, Linear, Loop, Memory, Op, Slope, Stmt, Tables, Var, WriteKind, walk, written_in,
};

/// A running maximum or minimum, which most groups of iterations leave as it is.
#[derive(Clone, Copy)]
pub struct Extremum {
    pub is_maximum: bool,
    pub so_far: Var,
    pub candidate: Var,
}

pub fn extremum(repeat: &Loop, variance: &Variance, tables: &Tables) -> Option<Extremum> {
    let [
        reads @ ..,
        Stmt::Let(
            new,
            Expr {
                op: Op::Rule(rule),
                args,
            },
        ),
        Stmt::Write(cell, value, WriteKind::Set),
    ] = &repeat.body[..]
    else {
        return None;
    };
    let is_so_far =
        |var: &Var| variance.definitions.get(*var).and_then(Expr::slot).as_ref() == Some(cell);
    let (so_far, candidate) = (
        *args.iter().find(|arg| is_so_far(arg))?,
        *args.iter().find(|arg| !is_so_far(arg))?,
    );
    let is_read = |stmt: &Stmt| matches!(stmt, Stmt::Let(_, expr) if !expr.args.contains(&so_far) && expr.op.expense() == crate::ir::Expense::Instruction);
    let is_gathered = |stmt: &Stmt| {
        stmt.slot().is_some_and(|slot| {
            variance.access(&slot, tables) == super::variance::Access::Scattered
        })
    };
    let qualifies = new == value
        && tables[cell.memory].is_cell()
        && crate::among(rule.name, "max min")
        && reads.iter().all(|stmt| is_read(stmt) && !is_gathered(stmt));
    qualifies.then_some(Extremum {
        is_maximum: rule.name == "max",
        so_far,
        candidate,
    })
}

/// What must hold at run time, computed in `code`. `None` if the iterations depend on each other.
pub fn condition(
    repeat: &Loop,
    variance: &Variance,
    tables: &mut Tables,
    code: &mut Block,
) -> Option<Var> {
    let mut check = Check {
        all: tables.truth(true),
        repeat,
        variance,
        tables,
        code,
    };
    for memory in &written_in(&repeat.body) - &variance.private {
        check.memory(memory)?;
    }
    Some(check.all)
}

struct Check<'c> {
    repeat: &'c Loop,
    variance: &'c Variance,
    tables: &'c mut Tables,
    code: &'c mut Block,
    all: Var,
}

impl Check<'_> {
    fn memory(&mut self, memory: Memory) -> Option<()> {
        let (mut is_written, mut only_adds): (BTreeMap<Option<Var>, bool>, _) =
            (BTreeMap::new(), true);
        walk(&self.repeat.body, &mut |stmt| {
            if stmt.reads().or(stmt.writes()) == Some(memory) && !matches!(stmt, Stmt::Grow(..)) {
                only_adds &= matches!(stmt, Stmt::Write(_, _, WriteKind::Add));
                *is_written
                    .entry(stmt.slot().and_then(|slot| slot.indices.first().copied()))
                    .or_default() |= stmt.writes().is_some();
            }
        });
        if only_adds {
            return Some(());
        }
        for (&written, _) in is_written.iter().filter(|(_, is_written)| **is_written) {
            self.is_own(written?)?;
            is_written
                .keys()
                .filter(|&&other| other != written)
                .try_for_each(|&other| self.are_apart(written?, other?))?;
        }
        Some(())
    }

    fn slope(&self, index: Var) -> Slope {
        Slope::of(
            index,
            self.repeat.counter,
            &|var| !self.variance.inner.contains(&var),
            self.tables,
            &self.variance.definitions,
        )
    }

    fn at_turn(&mut self, index: Var, turn: usize) -> Option<Var> {
        let (counter, turn) = (self.repeat.counter, self.tables.position(turn));
        self.code.push(Stmt::Let(
            counter,
            Expr {
                op: Op::Copy,
                args: vec![turn],
            },
        ));
        self.code
            .extend(self.variance.definitions.slice(index, &|var| {
                var == counter || !self.variance.inner.contains(&var)
            })?);
        Some(self.tables.apply(self.code, Op::Copy, &[index]))
    }

    fn require(&mut self, condition: Var) {
        self.all = self
            .tables
            .apply(self.code, Op::And, &[self.all, condition]);
    }

    /// Each iteration writes an element of its own.
    fn is_own(&mut self, index: Var) -> Option<()> {
        match self.slope(index) {
            Slope::Irregular | Slope::Known(0) => None,
            Slope::Known(_) => Some(()),
            Slope::Steady => {
                let ends = [self.at_turn(index, 0)?, self.at_turn(index, 1)?];
                let stays = self.tables.apply(self.code, Op::Equal, &ends);
                let moves = self.tables.apply(self.code, Op::Not, &[stays]);
                self.require(moves);
                Some(())
            }
        }
    }

    /// No iteration reaches through `other` an element that a different one writes.
    fn are_apart(&mut self, written: Var, other: Var) -> Option<()> {
        let [own, others] = [written, other]
            .map(|index| Linear::of(index, self.tables, &self.variance.definitions));
        let distance = others.plus(&own, -1);
        let advances = match (self.slope(written), self.slope(other)) {
            // Neighbouring fields of records that lie in a flat array.
            (Slope::Known(step), Slope::Known(same))
                if step == same && distance.terms.is_empty() =>
            {
                return (distance.constant % step != 0).then_some(());
            }
            (Slope::Known(1), Slope::Known(step @ (0 | 1))) => step == 1,
            _ => return None,
        };
        let (written, other, count) = (
            self.at_turn(written, 0)?,
            self.at_turn(other, 0)?,
            self.repeat.count,
        );
        let mut is_beyond = |from, to| {
            let distance = self.tables.apply(self.code, Op::Subtract, &[to, from]);
            self.tables
                .apply(self.code, Op::LessOrEqual, &[count, distance])
        };
        let mut apart = is_beyond(written, other);
        if advances {
            let both = [apart, is_beyond(other, written)];
            let either = [
                self.tables.apply(self.code, Op::And, &both),
                self.tables.apply(self.code, Op::Equal, &[written, other]),
            ];
            apart = self.tables.apply(self.code, Op::Or, &either);
        }
        self.require(apart);
        Some(())
    }
}
