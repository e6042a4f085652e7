//! Prepares a nest in which each iteration has a row of data to itself.

use std::collections::BTreeSet;

use crate::ir::{
    Block, Definitions, Expr, Loop, Memory, MemoryKind, Op, Slot, Stmt, Tables, Type, Var,
    WriteKind, defined_in, walk, written_in,
};

/// What a loop's body is made of.
struct Nest {
    counter: Var,
    definitions: Definitions,
    inner: BTreeSet<Var>,
    written: BTreeSet<Memory>,
}

impl Nest {
    fn of(repeat: &Loop) -> Nest {
        Nest {
            counter: repeat.counter,
            definitions: Definitions::of(&repeat.body),
            inner: defined_in(&repeat.body),
            written: written_in(&repeat.body),
        }
    }

    /// The statements that compute `var` from what is `given`, if they read nothing that the nest changes.
    fn recipe(&self, var: Var, given: &dyn Fn(Var) -> bool) -> Option<Block> {
        let recipe = self.definitions.slice(var, given)?;
        recipe
            .iter()
            .filter_map(Stmt::reads)
            .all(|memory| !self.written.contains(&memory))
            .then_some(recipe)
    }

    /// `var` and whatever in the nest it is computed from.
    fn sources(&self, mut pending: Vec<Var>) -> BTreeSet<Var> {
        let mut sources = BTreeSet::new();
        while let Some(var) = pending.pop() {
            if sources.insert(var) {
                pending.extend(
                    self.definitions
                        .get(var)
                        .into_iter()
                        .flat_map(|expr| &expr.args),
                );
            }
        }
        sources
    }
}

/// Gives every row the length of the first. If `code` finds one that differs, the loop has no iterations.
pub fn assume_equal_lengths(tables: &mut Tables, repeat: &mut Loop, code: &mut Block) {
    let (nest, mut lengths) = (Nest::of(repeat), Vec::new());
    walk(&repeat.body, &mut |stmt| {
        lengths.extend(matches!(stmt, Stmt::Loop(_) | Stmt::Grow(..)).then(|| stmt.operands()[0]))
    });
    let mut differences = Vec::new();
    let differs = tables.declare_cell(code, Type::BOOL);
    for length in nest.sources(lengths) {
        let is_length = nest
            .definitions
            .get(length)
            .is_some_and(|expr| match &expr.op {
                Op::Read { memory, .. } => tables[*memory].kind == MemoryKind::Lengths,
                Op::Method(name) => &**name == "min",
                other => matches!(other, Op::Length(_)),
            });
        let Some(recipe) = nest
            .recipe(length, &|var| !nest.inner.contains(&var))
            .filter(|_| is_length)
        else {
            continue;
        };
        code.push(Stmt::Let(
            nest.counter,
            Expr {
                op: Op::Copy,
                args: vec![tables.position(0)],
            },
        ));
        code.extend(recipe.clone());
        let first = tables.apply(code, Op::Copy, &[length]);
        differences.extend(recipe);
        let is_equal = tables.apply(&mut differences, Op::Equal, &[length, first]);
        differences.push(Stmt::If(
            is_equal,
            Vec::new(),
            vec![Stmt::Write(
                differs.into(),
                tables.truth(true),
                WriteKind::Set,
            )],
        ));
        redefine(
            &mut repeat.body,
            length,
            &Expr {
                op: Op::Copy,
                args: vec![first],
            },
        );
    }
    code.push(Stmt::Loop(Loop::counted(
        nest.counter,
        repeat.count,
        differences,
    )));
    let (differs, none) = (tables.read_cell(code, differs), tables.position(0));
    repeat.count = tables.apply(code, Op::Select, &[differs, none, repeat.count]);
}

fn redefine(block: &mut Block, var: Var, new: &Expr) {
    for stmt in block {
        match stmt {
            Stmt::Let(own, expr) if *own == var => *expr = new.clone(),
            other => other
                .blocks_mut()
                .into_iter()
                .for_each(|inner| redefine(inner, var, new)),
        }
    }
}

/// Copies a row that is read again and again into a private array, where the lanes' elements lie side by side.
pub fn transpose(tables: &mut Tables, repeat: &mut Loop) {
    transpose_in(tables, &Nest::of(repeat), &mut repeat.body);
}

fn transpose_in(tables: &mut Tables, nest: &Nest, block: &mut Block) {
    for mut stmt in std::mem::take(block) {
        if let Stmt::Loop(outer) = &mut stmt {
            let mut changing = defined_in(&outer.body);
            changing.insert(outer.counter);
            for (read, copying) in reread_rows(nest, outer, &changing) {
                let Some(count) = longest(tables, nest, outer, copying.count, &changing, block)
                else {
                    continue;
                };
                let (array, mut body) = (
                    tables.memory(tables[read].ty, MemoryKind::Array),
                    copying.body,
                );
                let slot = Slot::at(array, copying.counter);
                body.push(Stmt::Write(slot.clone(), read, WriteKind::Initialise));
                block.extend([
                    Stmt::Declare(array),
                    Stmt::Grow(array, count),
                    Stmt::Loop(Loop {
                        body,
                        count,
                        ..copying
                    }),
                ]);
                redefine(
                    &mut outer.body,
                    read,
                    &Expr {
                        op: slot.read(),
                        args: slot.indices,
                    },
                );
            }
        }
        stmt.blocks_mut()
            .into_iter()
            .for_each(|inner| transpose_in(tables, nest, inner));
        block.push(stmt);
    }
}

/// The reads that run over the same row in every turn of `outer`, each with a loop that does so once.
/// One that a turn may skip could cost far less than its copy.
fn reread_rows(nest: &Nest, outer: &Loop, changing: &BTreeSet<Var>) -> Vec<(Var, Loop)> {
    let whole_rows = outer.body.iter().filter_map(|stmt| match stmt {
        Stmt::Loop(inner) if inner.stop.is_none() => Some(inner),
        _ => None,
    });
    let mut rows = Vec::new();
    for inner in whole_rows {
        for stmt in &inner.body {
            if let Stmt::Let(
                read,
                Expr {
                    op: Op::Read { memory, .. },
                    ..
                },
            ) = stmt
                && nest
                    .definitions
                    .get(*read)
                    .is_some_and(|expr| expr.op.memory() == Some(*memory))
                && nest.sources(vec![*read]).contains(&nest.counter)
                && let Some(recipe) = nest.recipe(*read, &|var| {
                    var == inner.counter || !changing.contains(&var)
                })
            {
                rows.push((*read, Loop::counted(inner.counter, inner.count, recipe)));
            }
        }
    }
    rows
}

/// The most that `count` is in a turn of `outer`, computed in `code`.
fn longest(
    tables: &mut Tables,
    nest: &Nest,
    outer: &Loop,
    count: Var,
    changing: &BTreeSet<Var>,
    code: &mut Block,
) -> Option<Var> {
    if !changing.contains(&count) {
        let none = tables.position(0);
        let is_unused = tables.apply(code, Op::Equal, &[outer.count, none]);
        return Some(tables.apply(code, Op::Select, &[is_unused, none, count]));
    }
    let is_given = |var| var == outer.counter || !changing.contains(&var);
    let mut body = nest
        .recipe(count, &is_given)
        .filter(|_| outer.stop.is_none())?;
    let most = tables.declare_cell(code, Type::INDEX);
    let so_far = tables.read_cell(&mut body, most);
    let larger = tables.apply(&mut body, Op::Method("max".into()), &[so_far, count]);
    body.push(Stmt::Write(most.into(), larger, WriteKind::Set));
    code.push(Stmt::Loop(Loop::counted(outer.counter, outer.count, body)));
    Some(tables.read_cell(code, most))
}
