//! Drops whatever neither the result, an output, a gradient nor a check depends on.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Block, Memory, MemoryKind, Op, Output, Program, Stmt, Tables, Var};

pub fn prune(program: &mut Program) {
    let mut live = Live {
        tables: &program.tables,
        vars: [program.result].into(),
        memories: program.outputs.iter().flat_map(Output::memories).collect(),
        fields: BTreeMap::new(),
    };
    let mut known = None;
    while known.replace(live.size()) != Some(live.size()) {
        live.mark(&program.body);
    }
    live.sweep(&mut program.body);
}

struct Live<'t> {
    tables: &'t Tables,
    vars: BTreeSet<Var>,
    memories: BTreeSet<Memory>,
    /// Of each tape's records.
    fields: BTreeMap<Memory, Vec<bool>>,
}

impl Live<'_> {
    fn size(&self) -> usize {
        self.vars.len() + self.memories.len()
    }

    /// Leaves out the blocks inside `stmt`.
    fn is_needed(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Require(_) => true,
            // It may panic.
            Stmt::Let(_, expr) if matches!(expr.op, Op::Foreign(_)) => true,
            Stmt::Let(..) | Stmt::Pop(..) => {
                stmt.defines().iter().any(|var| self.vars.contains(var))
            }
            Stmt::Push(tape, _) => self
                .fields
                .get(tape)
                .is_some_and(|fields| fields.contains(&true)),
            _ => stmt.writes().is_some_and(|memory| {
                self.memories.contains(&memory)
                    || matches!(self.tables[memory].kind, MemoryKind::Gradient(_))
            }),
        }
    }

    /// Returns whether anything in `block` is needed.
    fn mark(&mut self, block: &Block) -> bool {
        let mut any = false;
        for stmt in block.iter().rev() {
            let is_needed = stmt
                .blocks()
                .into_iter()
                .fold(self.is_needed(stmt), |is_needed, inner| {
                    self.mark(inner) | is_needed
                });
            match stmt {
                Stmt::Pop(tape, vars) => drop(self.fields.insert(
                    *tape,
                    vars.iter().map(|var| self.vars.contains(var)).collect(),
                )),
                _ if !is_needed => {}
                Stmt::Push(tape, vars) => self.vars.extend(
                    vars.iter()
                        .zip(&self.fields[tape])
                        .filter(|(_, is_live)| **is_live)
                        .map(|(var, _)| var),
                ),
                _ => {
                    self.vars.extend(stmt.operands());
                    self.memories.extend(stmt.reads());
                }
            }
            any |= is_needed;
        }
        any
    }

    fn sweep(&self, block: &mut Block) {
        block.retain_mut(|stmt| {
            let is_needed = self.is_needed(stmt);
            if let (Stmt::Push(tape, vars) | Stmt::Pop(tape, vars), true) = (&mut *stmt, is_needed)
            {
                let mut fields = self.fields[tape].iter();
                vars.retain(|_| fields.next() == Some(&true));
            }
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| self.sweep(inner));
            is_needed || stmt.blocks().iter().any(|inner| !inner.is_empty())
        });
    }
}
