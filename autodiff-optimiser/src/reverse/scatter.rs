//! The transpose of a stencil adds into runs that overlap, and a load that straddles a recent store
//! stalls the processor. So each such run but the first is added by a loop of its own.
//!
//! `lanes` has made sure that what such a loop overwrites lies apart from all of those runs.

use crate::ir::{
    Block, Definitions, Linear, Loop, MemoryKind, Slot, Stmt, Tables, Type, Var, WriteKind,
    defined_in,
};

pub fn split_scatters(tables: &mut Tables, block: &mut Block) {
    for mut stmt in std::mem::take(block) {
        let later = match &mut stmt {
            Stmt::Loop(repeat) if repeat.reversed && repeat.is_innermost() => {
                defer_overlapping(tables, repeat)
            }
            other => {
                other
                    .blocks_mut()
                    .into_iter()
                    .for_each(|inner| split_scatters(tables, inner));
                Vec::new()
            }
        };
        block.push(stmt);
        block.extend(later);
    }
}

fn defer_overlapping(tables: &mut Tables, repeat: &mut Loop) -> Block {
    let (definitions, inner) = (Definitions::of(&repeat.body), defined_in(&repeat.body));
    let (mut kept, mut later): (Vec<(Slot, Linear)>, _) = (Vec::new(), Vec::new());
    for stmt in &mut repeat.body {
        let Stmt::Write(slot, value, WriteKind::Add) = stmt.clone() else {
            continue;
        };
        let (lanes, is_run) = (
            tables[value].ty.lanes as u64,
            !tables[slot.memory].ty.is_wide(),
        );
        let [index] = slot.indices[..] else { continue };
        let start = Linear::of(index, tables, &definitions);
        let overlaps = |(other, own): &(Slot, Linear)| {
            let distance = start.clone().plus(own, -1);
            other.memory == slot.memory
                && distance.terms.is_empty()
                && (1..lanes).contains(&distance.constant.unsigned_abs())
        };
        let recipe = definitions
            .slice(index, &|var: Var| !inner.contains(&var))
            .filter(|recipe| recipe.iter().all(|stmt| stmt.reads().is_none()));
        match recipe.filter(|_| is_run && kept.iter().any(overlaps)) {
            Some(mut body) => {
                let tape = tables.memory(Type::INDEX, MemoryKind::Tape);
                body.extend([
                    Stmt::Pop(tape, vec![value]),
                    std::mem::replace(stmt, Stmt::Push(tape, vec![value])),
                ]);
                later.push(Stmt::Loop(Loop::counted(
                    repeat.counter,
                    repeat.count,
                    body,
                )));
            }
            None => kept.push((slot, start)),
        }
    }
    later
}
