//! Finds the cells that only ever hold one index, such as the length of a `Vec` that each turn of a
//! loop replaces by another as long.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Block, Definitions, Expr, Memory, Op, Program, Stmt, Type, Var, WriteKind, walk};

/// Returns whether it found any.
pub fn replace_cells(program: &mut Program) -> bool {
    let definitions = Definitions::of(&program.body);
    let outermost: BTreeSet<Var> = program
        .body
        .iter()
        .filter(|stmt| matches!(stmt, Stmt::Let(..)))
        .flat_map(Stmt::defines)
        .copied()
        .collect();
    let is_fixed = |var: Var| outermost.contains(&var) || program.tables[var].literal.is_some();

    // `None` for a cell that holds different values. One that is absent has not been seen to hold any.
    let mut held: BTreeMap<Memory, Option<Var>> = BTreeMap::new();
    read_while_zero(&program.body, &mut |cell| _ = held.insert(cell, None));
    let mut known = None;
    while known.replace(held.clone()).as_ref() != Some(&held) {
        walk(&program.body, &mut |stmt| {
            let Stmt::Write(slot, value, kind) = stmt else {
                return;
            };
            let new = match definitions
                .get(*value)
                .and_then(Expr::slot)
                .filter(|source| program.tables[source.memory].is_cell())
            {
                _ if *kind != WriteKind::Set
                    || !slot.indices.is_empty()
                    || program.tables[*value].ty != Type::INDEX =>
                {
                    None
                }
                Some(source) if let Some(&copied) = held.get(&source.memory) => copied,
                Some(_) => return,
                None => is_fixed(*value).then_some(*value),
            };
            held.entry(slot.memory)
                .and_modify(|old| *old = old.filter(|&old| Some(old) == new))
                .or_insert(new);
        });
    }
    replace_reads(&mut program.body, &held)
}

/// Reports each memory whose first use after its declaration is not to be set.
fn read_while_zero(block: &Block, report: &mut dyn FnMut(Memory)) {
    for (position, stmt) in block.iter().enumerate() {
        if let Stmt::Declare(cell) = stmt
            && !matches!(
                block[position + 1..]
                    .iter()
                    .find(|later| later.touches(*cell)),
                Some(Stmt::Write(..))
            )
        {
            report(*cell);
        }
        stmt.blocks()
            .into_iter()
            .for_each(|inner| read_while_zero(inner, report));
    }
}

fn replace_reads(block: &mut Block, held: &BTreeMap<Memory, Option<Var>>) -> bool {
    let mut any = false;
    for stmt in block {
        if let Stmt::Let(_, expr) = stmt
            && let Some(&Some(value)) = expr.slot().and_then(|slot| held.get(&slot.memory))
        {
            (*expr, any) = (
                Expr {
                    op: Op::Copy,
                    args: vec![value],
                },
                true,
            );
        }
        stmt.blocks_mut()
            .into_iter()
            .for_each(|inner| any |= replace_reads(inner, held));
    }
    any
}
