//! Turns jumps into something that can be run backwards.
//!
//! What follows a possible `break`, `continue` or `return` becomes a branch that records whether it
//! was reached. The jumps themselves stay as they are, and the backward sweep needs none.

use proc_macro2::Span;
use quote::{format_ident, quote};

use crate::ir::{Arm, Block, Branch, Form, Program, Stmt, Ty, Vars};

pub fn nest_after_jumps(program: &mut Program) {
    nest(&mut program.function.body, &mut program.vars, &mut 0);
}

fn nest(block: &mut Block, vars: &mut Vars, count: &mut usize) {
    let mut rest = Vec::new();
    for mut stmt in std::mem::take(&mut block.stmts).into_iter().rev() {
        stmt.blocks_mut()
            .into_iter()
            .for_each(|inner| nest(inner, vars, count));
        if rest.iter().any(Stmt::is_linear) && !stmt.exits().is_empty() {
            *count += 1;
            let flag = vars.add(
                format_ident!("__reached{count}", span = Span::call_site()),
                Ty::Discrete,
            );
            let block = Block {
                stmts: rest.drain(..).rev().collect(),
                tail: quote!(),
            };
            rest.push(Stmt::Branch(Branch {
                result: flag,
                form: Form::Rest,
                arms: vec![Arm {
                    flag,
                    pattern: quote!(),
                    block,
                }],
            }));
        }
        rest.push(stmt);
    }
    block.stmts = rest.into_iter().rev().collect();
}
