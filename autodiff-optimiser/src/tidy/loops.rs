//! Takes out of loops the memory that ties one iteration to the next without need.

use std::collections::BTreeSet;

use crate::ir::{
    Block, Loop, Memory, Op, Program, Slot, Stmt, Tables, Type, Var, WriteKind, declared_in,
    defined_in, walk, written_in,
};

/// Returns whether anything changed.
pub fn free_variables(program: &mut Program) -> bool {
    in_block(&mut program.tables, &mut program.body)
}

fn in_block(tables: &mut Tables, block: &mut Block) -> bool {
    let mut changed = false;
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut()
            .into_iter()
            .for_each(|inner| changed |= in_block(tables, inner));
        let mut after = Vec::new();
        if let Stmt::Loop(repeat) = &mut stmt {
            let shared = &written_in(&repeat.body) - &declared_in(&repeat.body);
            let mut around = Around {
                inner: defined_in(std::slice::from_ref(&Stmt::Loop(repeat.clone()))),
                tables,
                repeat,
                before: block,
                after: &mut after,
            };
            for memory in shared {
                changed |= if around.tables[memory].is_cell() {
                    around.count_by_formula(memory)
                } else {
                    around.keep_in_cells(memory)
                };
            }
        }
        block.push(stmt);
        block.extend(after);
    }
    changed
}

struct Around<'l> {
    tables: &'l mut Tables,
    repeat: &'l mut Loop,
    inner: BTreeSet<Var>,
    before: &'l mut Block,
    after: &'l mut Block,
}

impl Around<'_> {
    /// A running index that each iteration advances by the same amount.
    fn count_by_formula(&mut self, cell: Memory) -> bool {
        let steps = self
            .repeat
            .body
            .iter()
            .filter(|stmt| written_in(std::slice::from_ref(stmt)).contains(&cell))
            .map(|stmt| match stmt {
                Stmt::Write(_, step, WriteKind::Add) if !self.inner.contains(step) => Some(*step),
                _ => None,
            });
        let (Some(steps), Type::INDEX, None) = (
            steps.collect::<Option<Vec<_>>>(),
            self.tables[cell].ty,
            self.repeat.stop,
        ) else {
            return false;
        };
        let tables = &mut *self.tables;
        let step = steps.into_iter().fold(tables.position(0), |sum, step| {
            tables.apply(self.before, Op::Add, &[sum, step])
        });
        let (start, mut opening) = (tables.read_cell(self.before, cell), Vec::new());
        let (own, so_far) = (
            tables.declare_cell(&mut opening, Type::INDEX),
            tables.apply(&mut opening, Op::Multiply, &[self.repeat.counter, step]),
        );
        let current = tables.apply(&mut opening, Op::Add, &[start, so_far]);
        opening.push(Stmt::Write(own.into(), current, WriteKind::Set));
        self.repeat
            .body
            .iter_mut()
            .for_each(|stmt| stmt.redirect(&|memory| if memory == cell { own } else { memory }));
        self.repeat.body.splice(..0, opening);
        self.inner.extend([so_far, current]);
        let total = tables.apply(self.after, Op::Multiply, &[self.repeat.count, step]);
        self.after
            .push(Stmt::Write(cell.into(), total, WriteKind::Add));
        true
    }

    /// Elements that stay the same throughout: all that the loop uses of an array, or some of one that it only adds to.
    fn keep_in_cells(&mut self, array: Memory) -> bool {
        let (mut slots, mut only_adds, mut grows) = (Vec::new(), true, false);
        walk(&self.repeat.body, &mut |stmt| {
            if stmt.reads().or(stmt.writes()) == Some(array) {
                only_adds &= matches!(stmt, Stmt::Write(_, _, WriteKind::Add));
                grows |= stmt.slot().is_none();
                slots.extend(stmt.slot().map(|slot| slot.indices[0]));
            }
        });
        let indices = BTreeSet::from_iter(slots);
        let fixed: Vec<Var> = indices.difference(&self.inner).copied().collect();
        if grows || fixed.is_empty() || !only_adds && indices.len() > 1 {
            return false;
        }
        for index in fixed {
            let (ty, slot) = (
                self.tables[array].ty,
                Slot {
                    lenient: true,
                    ..Slot::at(array, index)
                },
            );
            let cell = self.tables.declare_cell(self.before, ty);
            if !only_adds {
                let old = self.tables.read(self.before, ty, &slot);
                self.before
                    .push(Stmt::Write(cell.into(), old, WriteKind::Set));
            }
            move_to_cell(&mut self.repeat.body, &slot, cell);
            let new = self.tables.read_cell(self.after, cell);
            self.after.push(Stmt::Write(
                slot,
                new,
                if only_adds {
                    WriteKind::Add
                } else {
                    WriteKind::Set
                },
            ));
        }
        true
    }
}

fn move_to_cell(block: &mut Block, element: &Slot, cell: Memory) {
    for stmt in block {
        let is_it = stmt
            .slot()
            .is_some_and(|slot| (slot.memory, &slot.indices) == (element.memory, &element.indices));
        match stmt {
            Stmt::Let(_, expr) if is_it => {
                (expr.op, expr.args) = (Slot::from(cell).read(), Vec::new())
            }
            Stmt::Write(slot, ..) if is_it => *slot = cell.into(),
            other => other
                .blocks_mut()
                .into_iter()
                .for_each(|inner| move_to_cell(inner, element, cell)),
        }
    }
}
