//! Whether lanes pay, by a rough count of the cycles of both sweeps.

use super::variance::{Access, Variance};
use super::width::{REGISTER_BYTES, one_register};
use super::{Lanes, independence};
use crate::ir::{Expense, Loop, Stmt, Type, WriteKind};

/// How often a loop is taken to turn.
const TURNS: f64 = 24.0;
/// For the set-up and the remainder of a loop with lanes.
const OVERHEAD: f64 = 30.0;

impl Lanes<'_> {
    /// `prepared` is `repeat` as it would be widened.
    pub(super) fn pays(
        &mut self,
        repeat: &Loop,
        prepared: &Loop,
        variance: &Variance,
        lanes: usize,
    ) -> bool {
        self.wide_cost(&prepared.body, variance, lanes) / (lanes as f64)
            < 0.8 * self.cost(&repeat.body)
    }

    /// With lanes in the innermost loops, where they pay.
    fn cost(&mut self, block: &[Stmt]) -> f64 {
        let of = |stmt: &Stmt| match stmt {
            Stmt::Loop(repeat) => {
                let plain = TURNS * self.cost(&repeat.body);
                self.innermost_cost(repeat)
                    .map_or(plain, |wide| wide.min(plain))
            }
            Stmt::If(_, then, otherwise) => 3.0 + (self.cost(then) + self.cost(otherwise)) / 2.0,
            other => self.scalar_cost(other),
        };
        block.iter().map(of).sum()
    }

    fn innermost_cost(&mut self, repeat: &Loop) -> Option<f64> {
        let (lanes, variance) = (
            one_register(repeat, self.tables)
                .filter(|_| repeat.is_innermost() && repeat.stop.is_none())?,
            Variance::of(repeat, self.tables)?,
        );
        independence::condition(repeat, &variance, self.tables, &mut Vec::new())?;
        Some(OVERHEAD + TURNS * self.wide_cost(&repeat.body, &variance, lanes) / lanes as f64)
    }

    fn scalar_cost(&self, stmt: &Stmt) -> f64 {
        match stmt {
            Stmt::Let(var, _) if self.tables[*var].ty == Type::INDEX => 0.25,
            Stmt::Let(_, expr) if expr.op.expense() != Expense::Instruction => 20.0,
            // It waits for the addition before it.
            Stmt::Write(slot, _, WriteKind::Add) if slot.indices.is_empty() => 3.0,
            Stmt::Declare(_) => 0.0,
            _ => 1.0,
        }
    }

    fn wide_cost(&self, block: &[Stmt], variance: &Variance, lanes: usize) -> f64 {
        let of = |stmt: &Stmt| {
            let number = stmt
                .defines()
                .first()
                .copied()
                .or(stmt.operands().last().copied());
            let registers = number.map_or(1.0, |number| {
                (lanes * self.tables[number].ty.bytes()).div_ceil(REGISTER_BYTES) as f64
            });
            let sweeps = |memory| {
                if self.active.is_none_or(|active| active.memory(memory)) {
                    2.0
                } else {
                    1.0
                }
            };
            match (
                stmt,
                stmt.slot()
                    .map(|slot| (variance.access(&slot, self.tables), slot)),
            ) {
                (Stmt::Loop(repeat), _) => TURNS * self.wide_cost(&repeat.body, variance, lanes),
                (Stmt::If(_, then, otherwise), _) => {
                    3.0 + self.wide_cost(then, variance, lanes)
                        + self.wide_cost(otherwise, variance, lanes)
                }
                (_, Some((Access::Scattered, slot))) => 1.5 * lanes as f64 * sweeps(slot.memory),
                // Its adjoint is a sum over the lanes.
                (Stmt::Let(..), Some((_, slot)))
                    if !variance.statement(stmt) && !slot.indices.is_empty() =>
                {
                    2.0 * sweeps(slot.memory)
                }
                _ if !variance.statement(stmt) => self.scalar_cost(stmt),
                (Stmt::Let(var, _), None) if self.tables[*var].ty == Type::INDEX => 0.25,
                (Stmt::Let(_, expr), _) if expr.op.expense() == Expense::Call => {
                    21.0 * lanes as f64
                }
                (Stmt::Let(_, expr), _) if expr.op.expense() == Expense::Polynomial => {
                    20.0 * registers
                }
                _ => registers,
            }
        };
        block.iter().map(of).sum()
    }
}
