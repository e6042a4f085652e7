//! The two sweeps of a block. Each block inside it has a tape of its own, with a record for each time that it ran.

use std::collections::BTreeSet;

use super::Reverse;
use super::plan::Plan;
use crate::activity::Node;
use crate::ir::{Block, Expr, Loop, MemoryKind, Op, Slot, Stmt, Type, Var, WriteKind, walk};

struct Sweeps<'s> {
    plan: &'s Plan,
    fused: &'s BTreeSet<Var>,
    /// What the enclosing backward blocks have computed again so far.
    recalled: Vec<Var>,
    /// Outside every loop, cells do for a tape. These are their declarations.
    cells: Option<Block>,
}

#[derive(Default)]
pub struct Pair {
    pub forward: Block,
    pub backward: Block,
}

impl Reverse<'_> {
    /// `block`, then `seed`, then the transpose of `block`.
    pub(super) fn both_sweeps(&mut self, block: &[Stmt], seed: Block) -> Block {
        let fused = if self.fused.is_some() {
            BTreeSet::new()
        } else {
            self.loops_to_fuse(block)
        };
        let plan = self.plan(block, &fused);
        let mut sweeps = Sweeps {
            plan: &plan,
            fused: &fused,
            recalled: Vec::new(),
            cells: Some(Vec::new()),
        };
        let (Pair { forward, backward }, _) = self.statements(block, &mut sweeps);
        [
            sweeps.cells.unwrap_or_default(),
            forward,
            self.grow_adjoints(block),
            self.declare_adjoints(block),
            seed,
            backward,
        ]
        .concat()
    }

    fn grow_adjoints(&mut self, block: &[Stmt]) -> Block {
        let (mut arrays, mut code) = (BTreeSet::new(), Vec::new());
        walk(block, &mut |stmt| {
            arrays.extend(
                stmt.writes()
                    .filter(|&memory| self.active.memory(memory) && self.tables[memory].is_array()),
            )
        });
        for array in arrays {
            let length = self.tables.apply(&mut code, Op::Length(array), &[]);
            code.push(Stmt::Grow(self.adjoint(Node::Memory(array)), length));
        }
        code
    }

    fn declare_adjoints(&mut self, block: &[Stmt]) -> Block {
        let nodes: Vec<Node> = block
            .iter()
            .filter_map(|stmt| match stmt {
                Stmt::Let(var, _) if self.active.var(*var) => Some(Node::Var(*var)),
                Stmt::Declare(cell)
                    if self.active.memory(*cell) && self.tables[*cell].is_cell() =>
                {
                    Some(Node::Memory(*cell))
                }
                _ => None,
            })
            .collect();
        nodes
            .into_iter()
            .map(|node| Stmt::Declare(self.adjoint(node)))
            .collect()
    }

    /// Also returns the values that the backward sweep expects to find.
    fn statements(&mut self, block: &[Stmt], sweeps: &mut Sweeps) -> (Pair, Vec<Var>) {
        let (outer, mut forwards, mut backward, mut saved) =
            (sweeps.recalled.len(), Vec::new(), Vec::new(), Vec::new());
        for stmt in block.iter().rev() {
            saved.extend(
                stmt.defines()
                    .iter()
                    .filter(|var| sweeps.plan.taped.contains(var)),
            );
            let mut forward = Vec::new();
            let own = match stmt {
                Stmt::Loop(repeat) if sweeps.fused.contains(&repeat.counter) => self.fuse(repeat),
                Stmt::Loop(repeat) => self.repeat(repeat, sweeps),
                Stmt::If(condition, then, otherwise) => {
                    let (then, otherwise) =
                        (self.nested(then, sweeps), self.nested(otherwise, sweeps));
                    let has_work = !then.backward.is_empty() || !otherwise.backward.is_empty();
                    let backward =
                        has_work.then_some(Stmt::If(*condition, then.backward, otherwise.backward));
                    Pair {
                        forward: vec![Stmt::If(*condition, then.forward, otherwise.forward)],
                        backward: backward.into_iter().collect(),
                    }
                }
                _ => {
                    let mut backward = Vec::new();
                    if let (Stmt::Write(slot, value, _), true) =
                        (stmt, sweeps.plan.undone.contains(&std::ptr::from_ref(stmt)))
                    {
                        let old = self.tables.read(&mut forward, self.tables[*value].ty, slot);
                        saved.push(old);
                        backward.push(Stmt::Write(slot.clone(), old, WriteKind::Set));
                    }
                    self.transpose(stmt, &mut backward);
                    Pair {
                        forward: vec![stmt.clone()],
                        backward,
                    }
                }
            };
            if !own.backward.is_empty()
                && !stmt
                    .defines()
                    .iter()
                    .any(|counter| sweeps.fused.contains(counter))
            {
                self.values_needed(stmt)
                    .into_iter()
                    .for_each(|var| sweeps.recall(var, &mut backward));
            }
            backward.extend(own.backward);
            forward.extend(own.forward);
            forwards.push(forward);
        }
        sweeps.recalled.truncate(outer);
        (
            Pair {
                forward: forwards.into_iter().rev().flatten().collect(),
                backward,
            },
            saved,
        )
    }

    fn nested(&mut self, block: &[Stmt], sweeps: &mut Sweeps) -> Pair {
        let (
            Pair {
                mut forward,
                mut backward,
            },
            saved,
        ) = self.statements(block, sweeps);
        if !backward.is_empty() {
            backward.splice(..0, self.declare_adjoints(block));
        }
        if let Some(declarations) = &mut sweeps.cells {
            for var in saved {
                let cell = Slot::from(self.tables.declare_cell(declarations, self.tables[var].ty));
                backward.insert(
                    0,
                    Stmt::Let(
                        var,
                        Expr {
                            op: cell.read(),
                            args: Vec::new(),
                        },
                    ),
                );
                forward.push(Stmt::Write(cell, var, WriteKind::Set));
            }
        } else if !saved.is_empty() {
            let tape = self.tables.memory(Type::INDEX, MemoryKind::Tape);
            forward.push(Stmt::Push(tape, saved.clone()));
            backward.insert(0, Stmt::Pop(tape, saved));
        }
        Pair { forward, backward }
    }

    fn repeat(&mut self, repeat: &Loop, sweeps: &mut Sweeps) -> Pair {
        let cells = sweeps.cells.take();
        let body = self.nested(&repeat.body, sweeps);
        sweeps.cells = cells;
        let forward = vec![Stmt::Loop(Loop {
            body: body.forward,
            ..*repeat
        })];
        if body.backward.is_empty() {
            return Pair {
                forward,
                backward: Vec::new(),
            };
        }
        let mut keeps_books = false;
        walk(&body.backward, &mut |stmt| {
            keeps_books |= matches!(stmt, Stmt::Pop(..))
        });
        let back = Stmt::Loop(Loop {
            reversed: true,
            ..Loop::counted(repeat.counter, self.turns(repeat), body.backward)
        });
        let Some(total) = self.only_sum(repeat).filter(|_| !keeps_books) else {
            return Pair {
                forward,
                backward: vec![back],
            };
        };
        // Behind a `min` or a `relu`, many sums do not count at all.
        let mut backward = Vec::new();
        let seed = self.read_adjoint(&total.into(), self.tables[total].ty, &mut backward);
        let vanishes = self.tables.apply(&mut backward, Op::Vanishes, &[seed]);
        backward.push(Stmt::If(vanishes, Vec::new(), vec![back]));
        Pair { forward, backward }
    }

    pub(super) fn turns(&self, repeat: &Loop) -> Var {
        self.partials
            .turns
            .get(&repeat.counter)
            .copied()
            .unwrap_or(repeat.count)
    }
}

impl Sweeps<'_> {
    fn recall(&mut self, var: Var, code: &mut Block) {
        if let (Some(expr), false) = (self.plan.redone.get(&var), self.recalled.contains(&var)) {
            expr.args.iter().for_each(|&arg| self.recall(arg, code));
            code.push(Stmt::Let(var, expr.clone()));
            self.recalled.push(var);
        }
    }
}
