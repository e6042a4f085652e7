//! Where the backward sweep gets each value that it needs: it is still in scope, is computed again,
//! or goes on a tape.
//!
//! An element can be read again if its array is the same as it was. The backward sweep can see to
//! that by undoing the writes, which pays where they are fewer than the reads.

use std::collections::{BTreeMap, BTreeSet};

use super::Reverse;
use crate::ir::{Expense, Expr, Memory, Op, Scalar, Stmt, Var, WriteKind, declared_in, written_in};

/// How many operations are done again rather than one value saved. A fused loop's tape stays in the cache.
const MAX_REDONE: usize = 24;
const MAX_REDONE_IF_FUSED: usize = 6;
const MAX_REDONE_FOR_CONDITION: usize = 3;

#[derive(Default)]
pub struct Plan {
    pub taped: BTreeSet<Var>,
    pub redone: BTreeMap<Var, Expr>,
    pub undone: BTreeSet<*const Stmt>,
}

/// A statement, numbered in the order of the text.
struct Entry<'b> {
    stmt: &'b Stmt,
    parent: Option<usize>,
    /// The enclosing loops, outermost first.
    loops: Vec<usize>,
    /// The last statement inside it.
    end: usize,
}

struct Planner<'b, 'r> {
    reverse: &'r Reverse<'r>,
    entries: Vec<Entry<'b>>,
    /// Of the variables that are not in scope when the backward sweep begins.
    positions: BTreeMap<Var, usize>,
    /// The writes that may replace a value which was read.
    overwrites: BTreeMap<Memory, Vec<usize>>,
    /// The arrays whose writes are not undone.
    lost: BTreeSet<Memory>,
}

/// How a value could be computed again from nothing that is saved.
#[derive(Clone, Copy)]
struct Recipe {
    /// It is good for the statements before this one.
    until: usize,
    operations: usize,
}

impl Reverse<'_> {
    /// `fused` are the counters of the loops in `block` that take care of themselves.
    pub(super) fn plan(&self, block: &[Stmt], fused: &BTreeSet<Var>) -> Plan {
        let mut planner = Planner {
            reverse: self,
            entries: Vec::new(),
            positions: BTreeMap::new(),
            overwrites: BTreeMap::new(),
            lost: BTreeSet::new(),
        };
        if self.fused.is_some() {
            // The next iteration needs these as this one leaves them.
            planner.lost = &written_in(block) - &declared_in(block);
        }
        planner.number(block, None, &[], fused);
        planner.find_overwrites();
        loop {
            let (plan, undone) = planner.settle();
            match planner.not_worth_undoing(&plan, &undone) {
                Some(array) => _ = planner.lost.insert(array),
                None => {
                    return Plan {
                        undone: undone
                            .into_iter()
                            .map(|position| std::ptr::from_ref(planner.entries[position].stmt))
                            .collect(),
                        ..plan
                    };
                }
            }
        }
    }
}

impl<'b> Planner<'b, '_> {
    fn number(
        &mut self,
        block: &'b [Stmt],
        parent: Option<usize>,
        loops: &[usize],
        fused: &BTreeSet<Var>,
    ) {
        for stmt in block {
            let position = self.entries.len();
            self.entries.push(Entry {
                stmt,
                parent,
                loops: loops.to_vec(),
                end: position,
            });
            match stmt {
                Stmt::Let(var, _) if parent.is_some() => _ = self.positions.insert(*var, position),
                Stmt::Loop(repeat) if fused.contains(&repeat.counter) => {
                    self.lost.extend(written_in(&repeat.body))
                }
                Stmt::Loop(repeat) => self.number(
                    &repeat.body,
                    Some(position),
                    &[loops, &[position]].concat(),
                    fused,
                ),
                _ => stmt
                    .blocks()
                    .into_iter()
                    .for_each(|inner| self.number(inner, Some(position), loops, fused)),
            }
            self.entries[position].end = self.entries.len() - 1;
        }
    }

    fn find_overwrites(&mut self) {
        let reused: BTreeSet<Memory> = self
            .entries
            .iter()
            .filter(|entry| matches!(entry.stmt, Stmt::Declare(_)) && !entry.loops.is_empty())
            .filter_map(|entry| entry.stmt.writes())
            .collect();
        for (position, entry) in self.entries.iter().enumerate() {
            if let Stmt::Write(slot, _, kind) = entry.stmt
                && !slot.indices.is_empty()
                && (*kind != WriteKind::Initialise || reused.contains(&slot.memory))
            {
                self.overwrites
                    .entry(slot.memory)
                    .or_default()
                    .push(position);
            }
        }
    }

    /// The writes that may run after the read at `position`.
    fn overwrites_after(&self, position: usize, memory: Memory) -> impl Iterator<Item = usize> {
        let outermost = self.entries[position].loops.first();
        let is_later = move |write: &usize| {
            *write > position
                || outermost.is_some() && self.entries[*write].loops.first() == outermost
        };
        self.overwrites
            .get(&memory)
            .into_iter()
            .flatten()
            .copied()
            .filter(is_later)
    }

    /// Up to which statement the definition at `position` would give the same value again, given its arguments.
    fn lasts_until(&self, position: usize, expr: &Expr) -> usize {
        let tables = &*self.reverse.tables;
        let is_gather =
            expr.op.memory().is_some() && expr.args.iter().any(|&index| tables[index].ty.is_wide());
        let memory = match expr.op {
            _ if is_gather || expr.op.expense() != Expense::Instruction => return 0,
            Op::Length(memory) | Op::Read { memory, .. } if tables[memory].path().is_some() => {
                return usize::MAX;
            }
            Op::Read { memory, .. } if !tables[memory].is_cell() => memory,
            Op::Length(_) | Op::Read { .. } => return 0,
            _ => return usize::MAX,
        };
        if self.lost.contains(&memory) {
            return 0;
        }
        let own_loops = &self.entries[position].loops;
        let takes_effect = |write: usize| {
            self.entries[write]
                .loops
                .iter()
                .copied()
                .find(|repeat| !own_loops.contains(repeat))
                .unwrap_or(write)
        };
        self.overwrites_after(position, memory)
            .filter(|&write| write > position)
            .map(takes_effect)
            .min()
            .unwrap_or(usize::MAX)
    }

    fn recipes(&self) -> BTreeMap<Var, Recipe> {
        let mut recipes: BTreeMap<Var, Recipe> = BTreeMap::new();
        for (position, entry) in self.entries.iter().enumerate() {
            let (Stmt::Let(var, expr), Some(_)) = (entry.stmt, entry.parent) else {
                continue;
            };
            let operations = match &expr.op {
                _ if matches!(self.reverse.tables[*var].ty.scalar, Scalar::Int(_)) => 0,
                Op::Rule(rule) | Op::Partial(rule, _) if rule.name == "div" => 4,
                _ => 1,
            };
            let mut recipe = Recipe {
                until: self.lasts_until(position, expr),
                operations,
            };
            for (arg, own) in expr
                .args
                .iter()
                .filter_map(|arg| Some((arg, recipes.get(arg)?)))
            {
                // One from further out costs next to nothing, even if it is saved.
                if self.depth(*arg) == entry.loops.len() {
                    recipe.until = recipe.until.min(own.until);
                    recipe.operations = recipe.operations.saturating_add(own.operations);
                }
            }
            recipes.insert(*var, recipe);
        }
        recipes
    }

    fn depth(&self, var: Var) -> usize {
        self.positions
            .get(&var)
            .map_or(0, |&position| self.entries[position].loops.len())
    }

    /// Undoing a write needs its index, which may be read from an array in its turn.
    fn settle(&self) -> (Plan, BTreeSet<usize>) {
        let (recipes, mut undone) = (self.recipes(), BTreeSet::new());
        loop {
            let (plan, known) = (self.choose(self.needs(&undone), &recipes), undone.len());
            for (var, memory) in plan
                .redone
                .iter()
                .filter_map(|(var, expr)| Some((var, expr.op.memory()?)))
            {
                undone.extend(self.overwrites_after(self.positions[var], memory));
            }
            if undone.len() == known {
                return (plan, undone);
            }
        }
    }

    /// For each variable that the backward sweep uses, the last statement whose transpose does.
    fn needs(&self, undone: &BTreeSet<usize>) -> BTreeMap<Var, usize> {
        let (mut needs, mut has_work) = (BTreeMap::new(), vec![false; self.entries.len()]);
        for (position, entry) in self.entries.iter().enumerate().rev() {
            let is_fused = matches!(entry.stmt, Stmt::Loop(_)) && entry.end == position;
            if has_work[position]
                || undone.contains(&position)
                || is_fused
                || self.reverse.is_active(entry.stmt)
            {
                entry
                    .parent
                    .into_iter()
                    .for_each(|parent| has_work[parent] = true);
                for var in self
                    .reverse
                    .values_needed(entry.stmt)
                    .into_iter()
                    .filter(|_| !is_fused)
                {
                    let last = needs.entry(var).or_insert(entry.end);
                    *last = entry.end.max(*last);
                }
            }
        }
        needs
    }

    fn choose(&self, mut needs: BTreeMap<Var, usize>, recipes: &BTreeMap<Var, Recipe>) -> Plan {
        let (tables, mut plan) = (&*self.reverse.tables, Plan::default());
        for (position, entry) in self.entries.iter().enumerate().rev() {
            let (Stmt::Let(var, expr), Some(_)) = (entry.stmt, entry.parent) else {
                continue;
            };
            let Some(&last) = needs.get(var) else {
                continue;
            };
            let is_free = |var: &Var| recipes.get(var).is_none_or(|recipe| last < recipe.until);
            let is_at_hand = |arg: &&Var| {
                !recipes.contains_key(arg)
                    || needs.contains_key(arg)
                    || self.depth(**arg) < entry.loops.len()
            };
            let missing: BTreeSet<&Var> = expr.args.iter().filter(|arg| !is_at_hand(arg)).collect();
            let limit = match tables[*var].ty.scalar {
                Scalar::Bool => MAX_REDONE_FOR_CONDITION,
                _ if self.reverse.fused.is_some() => MAX_REDONE_IF_FUSED,
                _ => MAX_REDONE,
            };
            // Saving an argument in its place costs no more, and the argument may serve others too.
            let saved_instead: usize = missing
                .iter()
                .filter(|arg| !is_free(arg))
                .map(|&&arg| tables[arg].ty.bytes())
                .sum();
            let pays = missing.is_empty()
                || if is_free(var) {
                    recipes[var].operations <= limit
                } else {
                    // Unless another has to be computed again beside it.
                    let bytes = tables[*var].ty.bytes();
                    saved_instead < bytes || saved_instead == bytes && missing.len() == 1
                };
            if pays && last < self.lasts_until(position, expr) {
                expr.args.iter().for_each(|&arg| {
                    _ = needs
                        .entry(arg)
                        .and_modify(|own| *own = last.max(*own))
                        .or_insert(last)
                });
                plan.redone.insert(*var, expr.clone());
            } else {
                plan.taped.insert(*var);
            }
        }
        plan
    }

    fn not_worth_undoing(&self, plan: &Plan, undone: &BTreeSet<usize>) -> Option<Memory> {
        let weight = |position: usize| 8f64.powi(self.entries[position].loops.len() as i32);
        let mut balance: BTreeMap<Memory, f64> = BTreeMap::new();
        for &position in undone {
            *balance
                .entry(self.entries[position].stmt.writes()?)
                .or_default() -= weight(position);
        }
        for (var, memory) in plan
            .redone
            .iter()
            .filter_map(|(var, expr)| Some((var, expr.op.memory()?)))
        {
            *balance.entry(memory).or_default() += weight(self.positions[var]);
        }
        // At a tie, saving the reads spares the backward sweep a store.
        balance
            .into_iter()
            .find(|(memory, balance)| *balance <= 0.0 && !self.lost.contains(memory))
            .map(|(memory, _)| memory)
    }
}
