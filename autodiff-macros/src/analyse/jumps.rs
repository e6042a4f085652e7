//! Turns jumps into something that can be run backwards.
//!
//! What follows a possible `break`, `continue` or `return` becomes a branch that records whether it
//! was reached. The jumps themselves stay as they are, and the backward sweep needs none.

use proc_macro2::Span;
use quote::{format_ident, quote};

use crate::ir::{Arm, Block, Branch, Form, Program, Stmt, Ty, Vars};

/// Each is a level of nesting in the backward sweep.
const MAX_JUMPS: usize = 200;

pub fn nest_after_jumps(program: &mut Program) -> syn::Result<()> {
    if depth_after_nesting(&program.function.body) > MAX_JUMPS {
        let message = format!(
            "more than {MAX_JUMPS} statements in a row may `return`, `break` or `continue`: \
             move some into another #[differentiate] function"
        );
        return Err(syn::Error::new(Span::call_site(), message));
    }
    nest(&mut program.function.body, &mut program.vars, &mut 0);
    Ok(())
}

fn depth_after_nesting(block: &Block) -> usize {
    let (mut jumps, mut deepest) = (0, 0);
    for stmt in &block.stmts {
        let inner = stmt
            .blocks()
            .into_iter()
            .chain(stmt.closures().map(|closure| &closure.body));
        deepest = deepest.max(jumps + inner.map(depth_after_nesting).max().unwrap_or(0));
        jumps += usize::from(!stmt.exits().is_empty());
    }
    deepest.max(jumps)
}

fn nest(block: &mut Block, vars: &mut Vars, count: &mut usize) {
    let mut rest = Vec::new();
    for mut stmt in std::mem::take(&mut block.stmts).into_iter().rev() {
        stmt.blocks_mut()
            .into_iter()
            .for_each(|inner| nest(inner, vars, count));
        if !stmt.exits().is_empty() && rest.iter().any(Stmt::is_linear) {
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
