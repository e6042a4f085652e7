//! Adds to the function the values that only its backward sweep wants, so that `plan` can treat them as any other.

use std::collections::BTreeMap;

use crate::activity::Nodes;
use crate::ir::{Block, Expr, Op, Reads, Stmt, Tables, Type, Var, WriteKind};

#[derive(Default)]
pub struct Partials {
    /// For a rule's result: each differentiated argument, with the derivative by it.
    pub of_rule: BTreeMap<Var, Vec<(Var, Var)>>,
    /// For the counter of a loop that may stop early: how often it turned.
    pub turns: BTreeMap<Var, Var>,
}

pub fn insert(tables: &mut Tables, block: &mut Block, active: &Nodes) -> Partials {
    let mut partials = Partials::default();
    partials.block(tables, block, active);
    partials
}

impl Partials {
    fn block(&mut self, tables: &mut Tables, block: &mut Block, active: &Nodes) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| self.block(tables, inner, active));
            let mut after = Vec::new();
            match &mut stmt {
                Stmt::Let(
                    result,
                    Expr {
                        op: Op::Rule(rule),
                        args,
                    },
                ) if active.var(*result) => {
                    let ty = tables[*result].ty;
                    // NaN, so that a rule which does look at it cannot go unnoticed.
                    let ignored = tables.text(ty, &format!("{}::NAN", ty.scalar.name()));
                    for (position, &arg) in
                        args.iter().enumerate().filter(|(_, arg)| active.var(**arg))
                    {
                        let mut given = [&args[..], &[*result]].concat();
                        match (rule.name, position) {
                            ("div", 0) => (given[0], given[2]) = (ignored, ignored),
                            _ if rule.name == "div" || rule.reads == Reads::Result => {
                                given[0] = ignored
                            }
                            _ if rule.reads == Reads::Arguments => given[args.len()] = ignored,
                            _ => {}
                        }
                        let partial =
                            tables.define(&mut after, ty, Op::Partial(*rule, position), &given);
                        self.of_rule
                            .entry(*result)
                            .or_default()
                            .push((arg, partial));
                    }
                }
                Stmt::Loop(repeat) if repeat.stop.is_some() => {
                    let turns = tables.declare_cell(block, Type::INDEX);
                    repeat.body.push(Stmt::Write(
                        turns.into(),
                        tables.position(1),
                        WriteKind::Add,
                    ));
                    self.turns
                        .insert(repeat.counter, tables.read_cell(&mut after, turns));
                }
                _ => {}
            }
            block.push(stmt);
            block.extend(after);
        }
    }
}
