//! Which values of a loop differ from one iteration to the next.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{
    Definitions, Expr, Loop, Memory, Op, Slope, Slot, Stmt, Tables, Var, declared_in, defined_in,
};

pub struct Variance {
    pub counter: Var,
    pub definitions: Definitions,
    /// The variables of the loop's own.
    pub inner: BTreeSet<Var>,
    /// The memory that each iteration has to itself.
    pub private: BTreeSet<Memory>,
    vars: BTreeSet<Var>,
    /// Of the private memory.
    memories: BTreeSet<Memory>,
    /// Under how many varying conditions each private memory is first declared.
    depths: BTreeMap<Memory, usize>,
    changed_elsewhere: BTreeSet<Memory>,
    diverges: bool,
}

/// How the lanes of a group reach an element.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Same,
    Consecutive,
    Scattered,
}

impl Variance {
    /// `None` if the iterations may differ in how long their own loops run.
    pub fn of(repeat: &Loop, tables: &Tables) -> Option<Variance> {
        let (mut inner, private) = (defined_in(&repeat.body), declared_in(&repeat.body));
        inner.insert(repeat.counter);
        let written = &crate::ir::written_in(&repeat.body) - &private;
        let mut variance = Variance {
            counter: repeat.counter,
            definitions: Definitions::of(&repeat.body),
            inner,
            private,
            vars: [repeat.counter].into(),
            memories: BTreeSet::new(),
            depths: BTreeMap::new(),
            changed_elsewhere: written
                .into_iter()
                .filter(|&memory| !tables[memory].is_cell())
                .collect(),
            diverges: false,
        };
        let mut known = 0;
        while std::mem::replace(&mut known, variance.vars.len() + variance.memories.len()) != known
        {
            variance.depths.clear();
            variance.spread(&repeat.body, 0);
        }
        (!variance.diverges).then_some(variance)
    }

    pub fn var(&self, var: Var) -> bool {
        self.vars.contains(&var)
    }

    pub fn memory(&self, memory: Memory) -> bool {
        self.memories.contains(&memory)
    }

    /// Whether a statement has lanes.
    pub fn statement(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Let(var, _) | Stmt::Require(var) | Stmt::If(var, ..) => self.var(*var),
            Stmt::Write(slot, ..) => {
                self.memory(slot.memory) || !self.private.contains(&slot.memory)
            }
            _ => false,
        }
    }

    /// From one lane to the next.
    pub fn slope(&self, index: Var, tables: &Tables) -> Slope {
        Slope::of(
            index,
            self.counter,
            &|var| !self.var(var),
            tables,
            &self.definitions,
        )
    }

    pub fn access(&self, slot: &Slot, tables: &Tables) -> Access {
        match &slot.indices[..] {
            indices if !indices.iter().any(|&index| self.var(index)) => Access::Same,
            [rows @ .., last]
                if self.slope(*last, tables) == Slope::Known(1)
                    && !rows.iter().any(|&row| self.var(row))
                    && tables[slot.memory].is_contiguous()
                    && !self.memory(slot.memory) =>
            {
                Access::Consecutive
            }
            _ => Access::Scattered,
        }
    }

    fn spread(&mut self, block: &[Stmt], depth: usize) {
        for stmt in block {
            let is_varying = stmt.operands().into_iter().any(|operand| self.var(operand));
            match stmt {
                Stmt::Let(
                    _,
                    Expr {
                        op: Op::Length(array),
                        args,
                    },
                ) if args.is_empty() => self.diverges |= self.changed_elsewhere.contains(array),
                Stmt::Let(_, expr)
                    if matches!(expr.op, Op::Foreign(_)) && is_varying && depth > 0 =>
                {
                    self.diverges = true
                }
                Stmt::Let(var, expr)
                    if is_varying || expr.op.memory().is_some_and(|memory| self.memory(memory)) =>
                {
                    _ = self.vars.insert(*var)
                }
                Stmt::Declare(memory) => _ = self.depths.entry(*memory).or_insert(depth),
                Stmt::Write(slot, ..)
                    if self
                        .depths
                        .get(&slot.memory)
                        .is_some_and(|&own| is_varying || own < depth) =>
                {
                    _ = self.memories.insert(slot.memory)
                }
                Stmt::Grow(..) => self.diverges |= is_varying,
                Stmt::If(_, then, otherwise) => [then, otherwise]
                    .into_iter()
                    .for_each(|arm| self.spread(arm, depth + usize::from(is_varying))),
                Stmt::Loop(repeat) => {
                    self.diverges |=
                        is_varying || repeat.stop.is_some_and(|stop| self.memory(stop));
                    self.spread(&repeat.body, depth);
                }
                _ => {}
            }
        }
    }
}
