//! Finds the buffers that are allocated before a loop, but that each iteration fills before it reads
//! them. Declared anew in the loop, they no longer tie its iterations together.

use std::collections::BTreeSet;

use crate::ir::{
    Block, Definitions, Expr, Loop, Memory, Op, Program, Stmt, Tables, Var, WriteKind, declared_in,
    defined_in, walk, written_in,
};

pub fn privatise(program: &mut Program) {
    let definitions = Definitions::of(&program.body);
    in_block(
        &mut program.tables,
        &mut program.body,
        &definitions,
        &|_| true,
    );
}

/// `dies` tells the arrays whose contents nothing after `block` reads.
fn in_block(
    tables: &mut Tables,
    block: &mut Block,
    definitions: &Definitions,
    dies: &dyn Fn(Memory) -> bool,
) {
    for position in (0..block.len()).rev() {
        let (earlier, later) = block.split_at_mut(position + 1);
        let dies_here = |array| dies(array) && !later.iter().any(|stmt| stmt.touches(array));
        let Stmt::Loop(repeat) = &mut earlier[position] else {
            earlier[position]
                .blocks_mut()
                .into_iter()
                .for_each(|inner| in_block(tables, inner, definitions, &dies_here));
            continue;
        };
        let (inner, own, mut checks) = (
            defined_in(&repeat.body),
            declared_in(&repeat.body),
            Vec::new(),
        );
        // What a turn appends lies beyond what the next one fills.
        let mut grown = BTreeSet::new();
        walk(&repeat.body, &mut |stmt| {
            grown.extend(stmt.writes().filter(|_| matches!(stmt, Stmt::Grow(..))))
        });
        for array in &written_in(&repeat.body) - &own {
            if tables[array].is_array()
                && !grown.contains(&array)
                && dies_here(array)
                && let Some(count) = fill_count(array, &repeat.body, definitions)
                    .filter(|count| !inner.contains(count) && *count != repeat.counter)
            {
                let length = tables.apply(&mut checks, Op::Length(array), &[]);
                let is_filled = tables.apply(&mut checks, Op::LessOrEqual, &[length, count]);
                checks.push(Stmt::Require(is_filled));
                repeat
                    .body
                    .splice(..0, [Stmt::Declare(array), Stmt::Grow(array, length)]);
            }
        }
        in_block(tables, &mut repeat.body, definitions, &|array| {
            own.contains(&array)
        });
        block.splice(position..position, checks);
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
    let is_within = |count: Var| {
        count == fill.counter
            || matches!(definitions.get(count), Some(Expr { op: Op::Method(name), args }) if &**name == "min" && args.contains(&fill.counter))
    };
    let (mut reached, mut stays) = (vec![fill.counter], true);
    walk(&fill.body, &mut |stmt| match stmt {
        Stmt::Loop(inner) if is_within(inner.count) => reached.push(inner.counter),
        _ if stmt.reads().or(stmt.writes()) == Some(array) => {
            stays &= stmt
                .slot()
                .is_some_and(|slot| reached.contains(&slot.indices[0]))
        }
        _ => {}
    });
    sets && stays && fill.stop.is_none()
}
