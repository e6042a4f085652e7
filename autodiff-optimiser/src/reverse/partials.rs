//! Adds to the function the values that only its backward sweep wants, so that `plan` can treat them as any other.

use std::collections::BTreeMap;

use crate::activity::Nodes;
use crate::ir::{Block, Expr, Op, Products, Stmt, Tables, Type, Var, WriteKind};
use crate::slope::Slope;

#[derive(Default)]
pub struct Partials {
    /// For a rule's result: each differentiated argument, with the derivative by it.
    pub of_rule: BTreeMap<Var, Vec<(Var, Slope)>>,
    /// For the counter of a loop that may stop early: how often it turned.
    pub turns: BTreeMap<Var, Var>,
    pub products: Products,
}

pub fn insert(
    tables: &mut Tables,
    block: &mut Block,
    active: &Nodes,
    products: Products,
) -> Partials {
    let mut partials = Partials {
        products,
        ..Partials::default()
    };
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
                    let values = [&args[..], &[*result]].concat();
                    for (position, &arg) in
                        args.iter().enumerate().filter(|(_, arg)| active.var(**arg))
                    {
                        let slope =
                            Slope::of(tables, &mut after, *rule, position, &values, self.products);
                        self.of_rule.entry(*result).or_default().push((arg, slope));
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
