//! The statements of one function, numbered in the order of its text.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::ir::{Block, Function, Loop, Stmt, VarId};

/// A position is an index into `stmts`. A statement comes before those inside it.
#[derive(Default)]
pub struct Numbering<'a> {
    pub stmts: Vec<&'a Stmt>,
    /// Outer before inner, each with the positions of its body.
    pub loops: Vec<(&'a Loop, Range<usize>)>,
    pub scopes: Scopes,
    /// For each statement, the position of the one that it is directly inside.
    parents: Vec<Option<usize>>,
}

/// Where each variable exists. A parameter has no entry.
#[derive(Default)]
pub struct Scopes(BTreeMap<VarId, Range<usize>>);

impl Scopes {
    pub fn start(&self, var: VarId) -> Option<usize> {
        self.0.get(&var).map(|scope| scope.start)
    }

    pub fn has_begun(&self, var: VarId, position: usize) -> bool {
        self.start(var) <= Some(position)
    }

    pub fn has_ended(&self, var: VarId, position: usize) -> bool {
        self.0.get(&var).is_some_and(|scope| scope.end <= position)
    }
}

impl<'a> Numbering<'a> {
    pub fn of(function: &'a Function) -> Self {
        let mut numbering = Numbering::default();
        numbering.add(&function.body, None);
        numbering.loops.sort_by_key(|(_, body)| body.start);
        numbering
    }

    fn add(&mut self, block: &'a Block, parent: Option<usize>) {
        let mut begun = Vec::new();
        for stmt in &block.stmts {
            let position = self.stmts.len();
            self.stmts.push(stmt);
            self.parents.push(parent);
            stmt.blocks()
                .into_iter()
                .for_each(|inner| self.add(inner, Some(position)));
            match stmt {
                Stmt::Loop(repeat) => {
                    let body = position + 1..self.stmts.len();
                    self.scopes.0.insert(repeat.counter, body.clone());
                    self.loops.push((repeat, body));
                }
                Stmt::Locate(locate) => begun.push((locate.locator, position)),
                _ => {}
            }
            let vars = stmt.declares().into_iter().chain(stmt.defines());
            begun.extend(vars.map(|var| (var, position)));
        }
        // A shadow begins at its declaration, which may come before or after that of its value.
        let declared =
            |&(var, position): &(VarId, usize)| self.stmts[position].declares() == Some(var);
        let (shadows, values): (Vec<_>, Vec<_>) = begun.into_iter().partition(declared);
        for (var, start) in values.into_iter().chain(shadows) {
            self.scopes.0.insert(var, start..self.stmts.len());
        }
    }

    /// The statements around `position`, innermost first.
    pub fn around(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[position], |&parent| self.parents[parent])
    }

    /// The loops around `position`, outermost first.
    pub fn loops_around(&self, position: usize) -> impl Iterator<Item = &(&'a Loop, Range<usize>)> {
        self.loops
            .iter()
            .filter(move |(_, body)| body.contains(&position))
    }

    /// The loops around `position` that `var` outlives, outermost first.
    pub fn loops_within(
        &self,
        var: VarId,
        position: usize,
    ) -> impl Iterator<Item = &(&'a Loop, Range<usize>)> {
        let start = self.scopes.start(var);
        self.loops_around(position)
            .filter(move |(_, body)| start < Some(body.start))
    }
}
