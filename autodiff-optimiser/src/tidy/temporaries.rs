//! Computes an element where it is read, if one loop fills an array only for the next to read it once.
//! Neither sweep then passes over that array.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{
    Block, Definitions, Expense, Expr, Loop, Memory, Op, Output, Program, Slope, Stmt, Tables, Var,
    WriteKind, defined_in, growths, walk, written_in,
};

/// A longer recipe may gain more from lanes of its own, which its reader may not have.
const MAX_FLOAT_OPERATIONS: usize = 8;

/// Returns whether anything changed.
pub fn substitute(program: &mut Program) -> bool {
    let mut reads: BTreeMap<Memory, usize> = BTreeMap::new();
    walk(&program.body, &mut |stmt| {
        if let Some(memory) = stmt.reads() {
            *reads.entry(memory).or_default() += 1;
        }
    });
    let mut lengths = growths(&program.body);
    for memory in program.outputs.iter().flat_map(Output::memories) {
        lengths.remove(&memory);
    }
    let mut found = BTreeMap::new();
    find(&mut program.tables, &program.body, &lengths, &mut found);

    let (mut recipes, mut gone, mut moved) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for (array, own) in found {
        let sources = BTreeSet::from_iter(own.values().flatten().filter_map(Stmt::reads));
        // A chain loses one link in each round.
        if own.len() == reads[&array] && !moved.contains(&array) && sources.is_disjoint(&gone) {
            gone.insert(array);
            moved.extend(sources);
            recipes.extend(own);
        }
    }
    replace_reads(&mut program.body, &mut recipes);
    !gone.is_empty()
}

/// For the variable of each read, the statements that can stand for it.
type Recipes = BTreeMap<Var, Block>;

fn find(
    tables: &mut Tables,
    block: &[Stmt],
    lengths: &BTreeMap<Memory, Vec<Var>>,
    found: &mut BTreeMap<Memory, Recipes>,
) {
    for (position, stmt) in block.iter().enumerate() {
        if let Some(fill) = Fill::of(stmt, tables)
            && lengths
                .get(&fill.array)
                .is_some_and(|own| own.iter().all(|&length| length == fill.repeat.count))
            && let Some((read, index)) = fill.first_read(&block[position + 1..], tables)
        {
            let recipes = found.entry(fill.array).or_default();
            recipes.insert(read, fill.recipe(read, index, tables));
        }
        for inner in stmt.blocks() {
            find(tables, inner, lengths, found);
        }
    }
}

/// A loop that only sets the element at its counter.
struct Fill<'p> {
    repeat: &'p Loop,
    array: Memory,
    value: Var,
}

impl<'p> Fill<'p> {
    fn of(stmt: &'p Stmt, tables: &Tables) -> Option<Self> {
        let repeat = plain_loop(stmt)?;
        let (Stmt::Write(slot, value, kind), steps) = repeat.body.split_last()? else {
            return None;
        };
        let is_cheap = |step: &Stmt| match step {
            Stmt::Let(_, expr) => {
                expr.op.expense() == Expense::Instruction && step.reads() != Some(slot.memory)
            }
            other => matches!(other, Stmt::Require(_)),
        };
        let values = steps.iter().flat_map(Stmt::defines);
        let qualifies = *kind != WriteKind::Add
            && slot.indices == [repeat.counter]
            && steps.iter().all(is_cheap)
            && values.filter(|var| tables[**var].ty.is_float()).count() <= MAX_FLOAT_OPERATIONS;
        qualifies.then_some(Fill {
            repeat,
            array: slot.memory,
            value: *value,
        })
    }

    /// Its variable and index, if it steps through the array while all that the fill used is as it was.
    fn first_read(&self, later: &[Stmt], tables: &Tables) -> Option<(Var, Var)> {
        let position = later.iter().position(|stmt| stmt.touches(self.array))?;
        let reader = plain_loop(&later[position])?;
        let written = written_in(&later[..=position]);
        let used = self.repeat.body.iter().filter_map(Stmt::reads);
        let is_changed = used.chain([self.array]).any(|own| written.contains(&own));
        let is_read = |stmt: &&Stmt| stmt.reads() == Some(self.array);
        let read = reader.body.iter().find(is_read).filter(|_| !is_changed)?;
        let index = read.slot().filter(|slot| !slot.lenient)?.indices[0];
        let (inner, definitions) = (defined_in(&reader.body), Definitions::of(&reader.body));
        let is_fixed = |var| !inner.contains(&var);
        let slope = Slope::of(index, reader.counter, &is_fixed, tables, &definitions);
        matches!(slope, Slope::Known(1 | -1)).then(|| (read.defines()[0], index))
    }

    fn recipe(&self, read: Var, index: Var, tables: &mut Tables) -> Block {
        let copy = |to, from| {
            let (op, args) = (Op::Copy, vec![from]);
            Stmt::Let(to, Expr { op, args })
        };
        let steps = self.repeat.body.iter();
        let steps = steps.filter(|step| matches!(step, Stmt::Let(..))).cloned();
        let mut recipe = vec![copy(self.repeat.counter, index)];
        // An array that never shrinks may still have more elements from an earlier fill.
        let was_filled = tables.apply(&mut recipe, Op::Less, &[index, self.repeat.count]);
        recipe.push(Stmt::Require(was_filled));
        recipe.extend(steps.chain([copy(read, self.value)]));
        recipe
    }
}

fn plain_loop(stmt: &Stmt) -> Option<&Loop> {
    match stmt {
        Stmt::Loop(repeat) if repeat.stop.is_none() && !repeat.is_parallel => Some(repeat),
        _ => None,
    }
}

fn replace_reads(block: &mut Block, recipes: &mut Recipes) {
    for mut stmt in std::mem::take(block) {
        for inner in stmt.blocks_mut() {
            replace_reads(inner, recipes);
        }
        match stmt {
            Stmt::Let(var, _) if let Some(recipe) = recipes.remove(&var) => block.extend(recipe),
            other => block.push(other),
        }
    }
}
