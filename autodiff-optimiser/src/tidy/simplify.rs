//! Copies a block through the [`Builder`]. The block may define a variable twice; the copy does not.

use std::collections::BTreeMap;

use super::builder::{Builder, Frame, OpenLoop};
use crate::ir::{
    Block, Expense, Loop, Memory, Op, Slot, Stmt, Tables, Var, WriteKind, declared_in, written_in,
};

/// Both arms of a branch are computed if they have no more statements than this.
const MAX_FLATTENED: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Branches {
    Keep,
    /// Turns short ones into selections.
    Flatten,
}

/// Also returns what has become of `watched`.
pub fn simplify(
    tables: &mut Tables,
    block: &[Stmt],
    branches: Branches,
    watched: Option<Var>,
) -> (Block, Option<Var>) {
    let mut simplifier = Simplifier {
        builder: Builder::new(tables),
        renamed: BTreeMap::new(),
        branches,
    };
    simplifier.block(block);
    let watched = watched.map(|var| simplifier.var(var));
    (
        std::mem::take(&mut simplifier.builder.frame().stmts),
        watched,
    )
}

struct Simplifier<'t> {
    builder: Builder<'t>,
    renamed: BTreeMap<Var, Var>,
    branches: Branches,
}

impl Simplifier<'_> {
    fn var(&mut self, var: Var) -> Var {
        let info = &self.builder.tables[var];
        match info.literal.clone() {
            Some(literal) => self.builder.literal(info.ty, literal),
            None => self.renamed.get(&var).copied().unwrap_or(var),
        }
    }

    fn vars(&mut self, vars: &[Var]) -> Vec<Var> {
        vars.iter().map(|&var| self.var(var)).collect()
    }

    fn slot(&mut self, slot: &Slot) -> Slot {
        Slot {
            indices: self.vars(&slot.indices),
            ..slot.clone()
        }
    }

    fn receive(&mut self, var: Var) -> Var {
        let own = self.builder.received(self.builder.tables[var].ty);
        self.renamed.insert(var, own);
        own
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, expr) => {
                let (info, args) = (self.builder.tables[*var].clone(), self.vars(&expr.args));
                let own = match expr.slot() {
                    Some(slot) => self.builder.read(
                        info.ty,
                        &Slot {
                            indices: args,
                            ..slot
                        },
                    ),
                    None => self.builder.operation(info.ty, expr.op.clone(), &args),
                };
                self.builder.tables[own].speculative |= info.speculative;
                self.renamed.insert(*var, own);
            }
            Stmt::Declare(memory) => self.builder.declare(*memory),
            Stmt::Write(slot, value, kind) => {
                let (slot, value) = (self.slot(slot), self.var(*value));
                self.builder.write(slot, value, *kind);
            }
            Stmt::Grow(array, length) => {
                let length = self.var(*length);
                self.builder.grow(*array, length);
            }
            Stmt::Require(condition) => {
                let condition = self.var(*condition);
                self.builder.require(condition);
            }
            Stmt::If(condition, then, otherwise) => {
                let condition = self.var(*condition);
                self.branch(condition, then, otherwise);
            }
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Push(tape, vars) => {
                let vars = self.vars(vars);
                self.builder.push(Stmt::Push(*tape, vars));
            }
            Stmt::Pop(tape, vars) => {
                let vars = vars.iter().map(|&var| self.receive(var)).collect();
                self.builder.push(Stmt::Pop(*tape, vars));
            }
            Stmt::Labelled(..) | Stmt::Leave(_) | Stmt::Routine(_) | Stmt::Recur { .. } => {
                unreachable!("jumps and recursion are removed first")
            }
        }
    }

    /// Builds a block of its own, and forgets what was learnt inside it.
    fn nested(&mut self, inside: impl FnOnce(&mut Self)) -> Block {
        let contents = self.builder.contents.clone();
        self.builder.frames.push(Frame::default());
        inside(self);
        self.builder.contents = contents;
        self.builder
            .frames
            .pop()
            .map(|frame| frame.stmts)
            .unwrap_or_default()
    }

    fn forget(&mut self, block: &[Stmt]) {
        let written = written_in(block);
        self.builder
            .contents
            .retain(|memory, _| !written.contains(memory));
    }

    fn branch(&mut self, condition: Var, then: &[Stmt], otherwise: &[Stmt]) {
        if let Some(truth) = self.builder.fact(condition) {
            return self.block(if truth { then } else { otherwise });
        }
        let opposite = self.builder.apply(Op::Not, &[condition]);
        if self.branches == Branches::Flatten
            && then.len() + otherwise.len() <= MAX_FLATTENED
            && then
                .iter()
                .chain(otherwise)
                .all(|stmt| self.can_flatten(stmt))
        {
            then.iter().for_each(|stmt| self.flatten(stmt, condition));
            return otherwise
                .iter()
                .for_each(|stmt| self.flatten(stmt, opposite));
        }
        let [then, otherwise] = [(then, true), (otherwise, false)].map(|(arm, truth)| {
            self.nested(|this| {
                this.builder
                    .frame()
                    .facts
                    .extend([(condition, truth), (opposite, !truth)]);
                this.block(arm);
            })
        });
        self.forget(&then);
        self.forget(&otherwise);
        self.builder.push(Stmt::If(condition, then, otherwise));
    }

    fn can_flatten(&self, stmt: &Stmt) -> bool {
        let is_cell = |memory: Memory| self.builder.tables[memory].is_cell();
        match stmt {
            Stmt::Let(_, expr) => {
                expr.op.expense() == Expense::Instruction && expr.op.memory().is_none_or(is_cell)
            }
            Stmt::Write(Slot { memory, .. }, value, _) => {
                is_cell(*memory) && !self.builder.tables[*value].ty.is_wide()
            }
            Stmt::Declare(memory) => is_cell(*memory),
            Stmt::Require(_) => true,
            _ => false,
        }
    }

    /// Has `stmt` take effect only if `condition` holds.
    fn flatten(&mut self, stmt: &Stmt, condition: Var) {
        match stmt {
            Stmt::Write(slot, value, kind) => {
                let value = self.var(*value);
                let ty = self.builder.tables[value].ty;
                let unchanged = if *kind == WriteKind::Add {
                    self.builder.whole(ty, 0)
                } else {
                    self.builder.read(ty, slot)
                };
                let value = self
                    .builder
                    .apply(Op::Select, &[condition, value, unchanged]);
                self.builder.write(slot.clone(), value, *kind);
            }
            Stmt::Require(required) => {
                let (required, is_skipped) = (
                    self.var(*required),
                    self.builder.apply(Op::Not, &[condition]),
                );
                let either = self.builder.apply(Op::Or, &[is_skipped, required]);
                self.builder.require(either);
            }
            other => {
                other
                    .defines()
                    .iter()
                    .for_each(|&var| self.builder.tables[var].speculative = true);
                self.statement(other);
            }
        }
    }

    fn repeat(&mut self, repeat: &Loop) {
        let count = self.var(repeat.count);
        if self.builder.tables.whole(count) == Some(0) {
            return;
        }
        self.forget(&repeat.body);
        let mut counter = repeat.counter;
        let body = self.nested(|this| {
            counter = this.receive(repeat.counter);
            let (written, declared) = (written_in(&repeat.body), declared_in(&repeat.body));
            this.builder.frame().repeat = Some(OpenLoop {
                counter,
                count,
                runs_to_end: repeat.stop.is_none(),
                written,
                declared,
            });
            this.block(&repeat.body);
        });
        self.builder.push(Stmt::Loop(Loop {
            counter,
            count,
            body,
            ..*repeat
        }));
    }
}
