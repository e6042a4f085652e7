//! Replaces jumps by flags, which leaves only branches and loops that can be run backwards.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Block, Label, Memory, Op, Program, Stmt, Tables, Type, Var, WriteKind};

pub fn remove(program: &mut Program) {
    Flags {
        tables: &mut program.tables,
        of_label: BTreeMap::new(),
    }
    .block(&mut program.body);
}

struct Flags<'t> {
    tables: &'t mut Tables,
    of_label: BTreeMap<Label, Memory>,
}

impl Flags<'_> {
    /// Returns the labels outside `block` that it may leave for.
    fn block(&mut self, block: &mut Block) -> BTreeSet<Label> {
        let mut rest = std::mem::take(block).into_iter();
        while let Some(mut stmt) = rest.next() {
            if let Stmt::If(_, then, otherwise) = &mut stmt {
                match [&then, &otherwise].map(|arm| matches!(arm.last(), Some(Stmt::Leave(_)))) {
                    [true, false] => otherwise.extend(&mut rest),
                    [false, true] => then.extend(&mut rest),
                    _ => {}
                }
            }
            let mut exits = self.statement(stmt, block);
            if !exits.is_empty() {
                let (has_left, mut rest) = (self.has_left(&exits, block), rest.collect());
                exits.extend(self.block(&mut rest));
                block.push(Stmt::If(has_left, Vec::new(), rest));
                return exits;
            }
        }
        BTreeSet::new()
    }

    fn statement(&mut self, stmt: Stmt, block: &mut Block) -> BTreeSet<Label> {
        match stmt {
            Stmt::Leave(label) => {
                block.push(Stmt::Write(
                    self.of_label[&label].into(),
                    self.tables.truth(true),
                    WriteKind::Set,
                ));
                [label].into()
            }
            Stmt::Labelled(label, mut inner) => {
                self.of_label
                    .insert(label, self.tables.declare_cell(block, Type::BOOL));
                let mut exits = self.block(&mut inner);
                block.extend(inner);
                exits.remove(&label);
                exits
            }
            Stmt::Loop(mut repeat) => {
                let exits = self.block(&mut repeat.body);
                if !exits.is_empty() {
                    let (stop, has_left) = (
                        self.tables.declare_cell(block, Type::BOOL),
                        self.has_left(&exits, &mut repeat.body),
                    );
                    repeat
                        .body
                        .push(Stmt::Write(stop.into(), has_left, WriteKind::Set));
                    repeat.stop = Some(stop);
                }
                block.push(Stmt::Loop(repeat));
                exits
            }
            mut other => {
                let exits = other
                    .blocks_mut()
                    .into_iter()
                    .flat_map(|inner| self.block(inner))
                    .collect();
                block.push(other);
                exits
            }
        }
    }

    fn has_left(&mut self, exits: &BTreeSet<Label>, block: &mut Block) -> Var {
        exits.iter().fold(self.tables.truth(false), |any, label| {
            let flag = self.tables.read_cell(block, self.of_label[label]);
            self.tables.apply(block, Op::Or, &[any, flag])
        })
    }
}
