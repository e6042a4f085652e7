//! Finds the buffers that are allocated before a loop, but that each iteration fills before it reads
//! them. Declared anew in the loop, they no longer tie its iterations together.

use std::collections::BTreeMap;

use crate::ir::{
    Block, Definitions, Linear, Loop, Memory, Op, Program, Stmt, Tables, Var, WriteKind,
    declared_in, defined_in, growths, walk, written_in,
};

pub fn privatise(program: &mut Program) {
    let known = Known {
        definitions: Definitions::of(&program.body),
        lengths: growths(&program.body),
    };
    in_block(&mut program.tables, &mut program.body, &known, &|_| true);
}

struct Known {
    definitions: Definitions,
    /// Those that each array grows to.
    lengths: BTreeMap<Memory, Vec<Var>>,
}

impl Known {
    /// By how much each length of `array` exceeds `count`, where that is a constant.
    fn margins(&self, array: Memory, count: Var, tables: &Tables) -> Vec<Option<i64>> {
        let of = |var| Linear::of(var, tables, &self.definitions);
        let lengths = self.lengths.get(&array).into_iter().flatten();
        let margins = lengths.map(|&length| of(length).plus(&of(count), -1));
        Vec::from_iter(margins.map(|margin| margin.terms.is_empty().then_some(margin.constant)))
    }
}

/// `dies` tells the arrays whose contents nothing after `block` reads.
fn in_block(tables: &mut Tables, block: &mut Block, known: &Known, dies: &dyn Fn(Memory) -> bool) {
    for position in (0..block.len()).rev() {
        let (earlier, later) = block.split_at_mut(position + 1);
        let dies_here = |array| dies(array) && !later.iter().any(|stmt| stmt.touches(array));
        let Stmt::Loop(repeat) = &mut earlier[position] else {
            earlier[position]
                .blocks_mut()
                .into_iter()
                .for_each(|inner| in_block(tables, inner, known, &dies_here));
            continue;
        };
        let (inner, own, mut checks) = (
            defined_in(&repeat.body),
            declared_in(&repeat.body),
            Vec::new(),
        );
        // What a turn appends lies beyond what the next one fills.
        let grown = growths(&repeat.body);
        for array in &written_in(&repeat.body) - &own {
            if tables[array].is_array()
                && !grown.contains_key(&array)
                && dies_here(array)
                && let Some(count) = fill_count(array, &repeat.body, &known.definitions)
                    .filter(|count| !inner.contains(count) && *count != repeat.counter)
                && let margins = known.margins(array, count, tables)
                // What is never filled may be a boundary that the turns read.
                && margins.iter().flatten().all(|&margin| margin <= 0)
            {
                let length = tables.apply(&mut checks, Op::Length(array), &[]);
                let is_filled = tables.apply(&mut checks, Op::LessOrEqual, &[length, count]);
                match margins.contains(&None) {
                    true => require_filled(tables, &mut repeat.body, array, count, is_filled),
                    false => checks.push(Stmt::Require(is_filled)),
                }
                repeat
                    .body
                    .splice(..0, [Stmt::Declare(array), Stmt::Grow(array, length)]);
            }
        }
        in_block(tables, &mut repeat.body, known, &|array| {
            own.contains(&array)
        });
        block.splice(position..position, checks);
    }
}

/// A buffer may be longer than its `count`, so long as the rest is not read.
fn require_filled(
    tables: &mut Tables,
    block: &mut Block,
    array: Memory,
    count: Var,
    is_whole: Var,
) {
    for mut stmt in std::mem::take(block) {
        for inner in stmt.blocks_mut() {
            require_filled(tables, inner, array, count, is_whole);
        }
        if let Some(slot) = stmt.slot().filter(|_| stmt.reads() == Some(array)) {
            let is_within = tables.apply(block, Op::Less, &[slot.indices[0], count]);
            let either = tables.apply(block, Op::Or, &[is_whole, is_within]);
            block.push(Stmt::Require(either));
        }
        block.push(stmt);
    }
}

/// How many elements, from the first, `block` overwrites before it does anything else with `array`.
fn fill_count(array: Memory, block: &Block, definitions: &Definitions) -> Option<Var> {
    let mut users = block.iter().filter(|stmt| stmt.touches(array));
    match users.next()? {
        Stmt::Loop(fill) if fills(array, fill, definitions) => Some(fill.count),
        // It may not run, so nothing after it may use the array.
        only if users.next().is_none() => match only
            .blocks()
            .into_iter()
            .filter(|inner| inner.iter().any(|stmt| stmt.touches(array)))
            .collect::<Vec<_>>()[..]
        {
            [inner] => fill_count(array, inner, definitions),
            _ => None,
        },
        _ => None,
    }
}

/// Whether each turn first sets the element at its counter, and uses none beyond that.
fn fills(array: Memory, fill: &Loop, definitions: &Definitions) -> bool {
    let first = fill.body.iter().find(|stmt| stmt.touches(array));
    let sets = matches!(first, Some(Stmt::Write(slot, _, WriteKind::Set)) if slot.indices == [fill.counter]);
    let (mut reached, mut stays) = (vec![fill.counter], true);
    walk(&fill.body, &mut |stmt| match stmt {
        Stmt::Loop(inner) if definitions.is_at_most(inner.count, fill.counter) => {
            reached.push(inner.counter)
        }
        _ if stmt.reads().or(stmt.writes()) == Some(array) => {
            stays &= stmt
                .slot()
                .is_some_and(|slot| reached.contains(&slot.indices[0]))
        }
        _ => {}
    });
    sets && stays && fill.stop.is_none()
}
