//! Rewrites a loop to do a group of iterations in each turn.
//!
//! What is the same in all lanes keeps its statement. So does an index that changes steadily, as the
//! first lane's. Both arms of a varying branch run, each under a mask.

use std::collections::BTreeMap;

use super::independence::Extremum;
use super::variance::{Access, Variance};
use crate::ir::{
    Block, Expense, Expr, Loop, Memory, Op, Slope, Slot, Stmt, Tables, Type, Var, WriteKind,
    written_in,
};

/// The count of `repeat` is a multiple of `lanes`.
pub fn widen(
    tables: &mut Tables,
    repeat: &Loop,
    variance: &Variance,
    lanes: usize,
    extremum: Option<Extremum>,
    code: &mut Block,
) {
    let (group, width) = (tables.var(Type::INDEX), tables.position(lanes));
    let groups = tables.apply(code, Op::Divide, &[repeat.count, width]);
    let mut body = vec![Stmt::Let(
        repeat.counter,
        Expr {
            op: Op::Multiply,
            args: vec![group, width],
        },
    )];
    let ramp = tables.define(
        &mut body,
        Type::INDEX.with_lanes(lanes),
        Op::Ramp,
        &[repeat.counter],
    );
    let mut widener = Widener {
        tables,
        variance,
        lanes,
        wide: [(repeat.counter, ramp)].into(),
        memories: BTreeMap::new(),
    };
    let mut after = Vec::new();
    match extremum {
        Some(extremum) => widener.skim(repeat, extremum, &mut body),
        None => {
            widener.replace_memories(repeat, code, &mut after);
            widener.block(&repeat.body, None, &mut body);
        }
    }
    code.push(Stmt::Loop(Loop {
        is_parallel: repeat.is_parallel,
        ..Loop::counted(group, groups, body)
    }));
    code.extend(after);
}

struct Widener<'w> {
    tables: &'w mut Tables,
    variance: &'w Variance,
    lanes: usize,
    wide: BTreeMap<Var, Var>,
    /// A copy of each private memory, and a sum with lanes for each shared cell.
    memories: BTreeMap<Memory, Memory>,
}

impl Widener<'_> {
    fn replace_memories(&mut self, repeat: &Loop, before: &mut Block, after: &mut Block) {
        for memory in written_in(&repeat.body) {
            let info = self.tables[memory].clone();
            if self.variance.private.contains(&memory) {
                let lanes = if self.variance.memory(memory) {
                    self.lanes
                } else {
                    1
                };
                self.memories.insert(
                    memory,
                    self.tables.memory(info.ty.with_lanes(lanes), info.kind),
                );
            } else if info.is_cell() {
                let sums = self
                    .tables
                    .declare_cell(before, info.ty.with_lanes(self.lanes));
                self.memories.insert(memory, sums);
                let sums = self.tables.read_cell(after, sums);
                let total = self.tables.apply(after, Op::Total, &[sums]);
                after.push(Stmt::Write(memory.into(), total, WriteKind::Add));
            }
        }
    }

    /// Looks at a group, and runs it one by one only if it may change the extremum. Ties then share as ever.
    fn skim(&mut self, repeat: &Loop, extremum: Extremum, code: &mut Block) {
        self.block(&repeat.body[..repeat.body.len() - 2], None, code);
        let [so_far, candidate] =
            [extremum.so_far, extremum.candidate].map(|var| self.with_lanes(var, code));
        let loses = self.tables.apply(
            code,
            Op::Less,
            &if extremum.is_maximum {
                [candidate, so_far]
            } else {
                [so_far, candidate]
            },
        );
        let may_win = self.tables.apply(code, Op::Not, &[loses]);
        let (any, first) = (
            self.tables.apply(code, Op::Any, &[may_win]),
            self.tables.apply(code, Op::Copy, &[repeat.counter]),
        );
        let lane = self.tables.var(Type::INDEX);
        let body = [
            &[Stmt::Let(
                repeat.counter,
                Expr {
                    op: Op::Add,
                    args: vec![first, lane],
                },
            )],
            &repeat.body[..],
        ]
        .concat();
        code.push(Stmt::If(
            any,
            vec![Stmt::Loop(Loop::counted(
                lane,
                self.tables.position(self.lanes),
                body,
            ))],
            Vec::new(),
        ));
    }

    fn with_lanes(&mut self, var: Var, code: &mut Block) -> Var {
        match self.wide.get(&var) {
            Some(&wide) => wide,
            None => self.tables.define(
                code,
                self.tables[var].ty.with_lanes(self.lanes),
                Op::Splat,
                &[var],
            ),
        }
    }

    fn own(&self, memory: Memory) -> Memory {
        self.memories.get(&memory).copied().unwrap_or(memory)
    }

    fn slot(&mut self, slot: &Slot, mask: Option<Var>, code: &mut Block) -> Slot {
        let access = self.variance.access(slot, self.tables);
        let index = |&index: &Var| {
            if access == Access::Scattered && self.variance.var(index) {
                self.with_lanes(index, code)
            } else {
                index
            }
        };
        let indices = slot.indices.iter().map(index).collect();
        Slot {
            memory: self.own(slot.memory),
            indices,
            lenient: slot.lenient || mask.is_some() && access != Access::Same,
        }
    }

    fn block(&mut self, block: &[Stmt], mask: Option<Var>, code: &mut Block) {
        for stmt in block {
            match (stmt, self.variance.statement(stmt)) {
                (Stmt::Let(var, expr), true) => self.definition(*var, expr, mask, code),
                (Stmt::Write(slot, value, kind), true) => {
                    self.write(slot, *value, *kind, mask, code)
                }
                (Stmt::Require(condition), true) => {
                    let fails = self.negated(*condition, mask, code);
                    let any = self.tables.apply(code, Op::Any, &[fails]);
                    let none = self.tables.apply(code, Op::Not, &[any]);
                    code.push(Stmt::Require(none));
                }
                (Stmt::If(condition, then, otherwise), true) => {
                    let (holds, fails) = (
                        self.masked(self.wide[condition], mask, code),
                        self.negated(*condition, mask, code),
                    );
                    self.arm(then, holds, code);
                    self.arm(otherwise, fails, code);
                }
                (Stmt::If(condition, then, otherwise), false) => code.push(Stmt::If(
                    *condition,
                    self.nested(then, mask),
                    self.nested(otherwise, mask),
                )),
                (Stmt::Loop(repeat), _) => {
                    code.push(Stmt::Loop(Loop {
                        stop: repeat.stop.map(|stop| self.own(stop)),
                        body: self.nested(&repeat.body, mask),
                        ..*repeat
                    }));
                }
                (uniform, _) => {
                    let mut copy = uniform.clone();
                    copy.redirect(&|memory| self.own(memory));
                    copy.defines()
                        .iter()
                        .for_each(|&var| self.tables[var].speculative |= mask.is_some());
                    code.push(copy);
                }
            }
        }
    }

    fn nested(&mut self, block: &[Stmt], mask: Option<Var>) -> Block {
        let mut code = Vec::new();
        self.block(block, mask, &mut code);
        code
    }

    fn masked(&mut self, condition: Var, mask: Option<Var>, code: &mut Block) -> Var {
        mask.map_or(condition, |mask| {
            self.tables.apply(code, Op::And, &[mask, condition])
        })
    }

    fn negated(&mut self, condition: Var, mask: Option<Var>, code: &mut Block) -> Var {
        let opposite = self.tables.apply(code, Op::Not, &[self.wide[&condition]]);
        self.masked(opposite, mask, code)
    }

    /// Skips an arm that no lane takes, unless it is short and harmless.
    fn arm(&mut self, block: &[Stmt], mask: Var, code: &mut Block) {
        let is_harmless = |stmt: &Stmt| {
            let is_cheap = matches!(stmt, Stmt::Let(_, expr) if expr.op.expense() == Expense::Instruction)
                || matches!(stmt, Stmt::Write(..));
            is_cheap
                && stmt
                    .reads()
                    .or(stmt.writes())
                    .is_none_or(|memory| self.tables[memory].is_cell())
        };
        if block.len() <= 6 && block.iter().all(is_harmless) {
            return self.block(block, Some(mask), code);
        }
        let any = self.tables.apply(code, Op::Any, &[mask]);
        code.push(Stmt::If(any, self.nested(block, Some(mask)), Vec::new()));
    }

    fn definition(&mut self, var: Var, expr: &Expr, mask: Option<Var>, code: &mut Block) {
        let info = self.tables[var].clone();
        if info.ty == Type::INDEX && self.variance.slope(var, self.tables) != Slope::Irregular {
            code.push(Stmt::Let(var, expr.clone()));
        }
        let (op, args) = match expr.slot().map(|slot| self.slot(&slot, mask, code)) {
            Some(slot) => (slot.read(), slot.indices),
            None => (
                expr.op.clone(),
                expr.args
                    .iter()
                    .map(|&arg| self.with_lanes(arg, code))
                    .collect(),
            ),
        };
        let wide = self
            .tables
            .define(code, info.ty.with_lanes(self.lanes), op, &args);
        self.tables[wide].speculative = info.speculative || mask.is_some();
        self.wide.insert(var, wide);
    }

    fn write(
        &mut self,
        written: &Slot,
        value: Var,
        mut kind: WriteKind,
        mask: Option<Var>,
        code: &mut Block,
    ) {
        let (slot, mut value) = (self.slot(written, mask, code), self.with_lanes(value, code));
        if let Some(mask) = mask {
            let ty = self.tables[value].ty;
            let unchanged = if kind == WriteKind::Add {
                self.tables.zero(ty)
            } else {
                self.tables.read(code, ty, &slot)
            };
            value = self
                .tables
                .apply(code, Op::Select, &[mask, value, unchanged]);
            kind = if kind == WriteKind::Add {
                kind
            } else {
                WriteKind::Set
            };
        }
        if !self.tables[slot.memory].ty.is_wide()
            && self.variance.access(written, self.tables) == Access::Same
        {
            value = self.tables.apply(code, Op::Total, &[value]);
        }
        code.push(Stmt::Write(slot, value, kind));
    }
}
