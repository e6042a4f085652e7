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
            for (read, copying) in reread_rows(tables, nest, outer, &changing) {
                let (array, mut body) = (
                    tables.memory(tables[read].ty, MemoryKind::Array),
                    copying.body,
                );
                let slot = Slot::at(array, copying.counter);
                body.push(Stmt::Write(slot.clone(), read, WriteKind::Initialise));
                block.extend([
                    Stmt::Declare(array),
                    Stmt::Grow(array, copying.count),
                    Stmt::Loop(Loop { body, ..copying }),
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
fn reread_rows(
    tables: &Tables,
    nest: &Nest,
    outer: &Loop,
    changing: &BTreeSet<Var>,
) -> Vec<(Var, Loop)> {
    let mut rows = Vec::new();
    walk(&outer.body, &mut |stmt| {
        let Stmt::Loop(inner) = stmt else { return };
        let Some(count) = fixed_bound(inner.count, nest, changing)
            .filter(|&count| inner.stop.is_none() && tables[count].ty == Type::INDEX)
        else {
            return;
        };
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
                rows.push((*read, Loop::counted(inner.counter, count, recipe)));
            }
        }
    });
    rows
}

/// Something at least as large as `count` that is not among the `changing`.
fn fixed_bound(count: Var, nest: &Nest, changing: &BTreeSet<Var>) -> Option<Var> {
    match nest.definitions.get(count) {
        _ if !changing.contains(&count) => Some(count),
        Some(Expr {
            op: Op::Method(name),
            args,
        }) if &**name == "min" => args
            .iter()
            .find_map(|&arg| fixed_bound(arg, nest, changing)),
        _ => None,
    }
}
