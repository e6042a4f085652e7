//! Temporaries and adjoints that are used once, and so can be written where they are used.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use syn::Expr;

use crate::ir::{Block, FlowKind, Form, Function, Plain, ScalarOp, Stmt, Ty, VarId, Vars};

#[derive(Clone, Default)]
pub struct SingleUses<'a> {
    /// The temporaries that need no variable, each with the statement that would define it.
    pub values: BTreeMap<VarId, &'a Stmt>,
    /// The results of scalar steps whose adjoint has one term, which arises in the same block.
    pub adjoints: BTreeSet<VarId>,
}

impl<'a> SingleUses<'a> {
    /// With tangents, arithmetic stays in steps: the user's own index must be the first to panic.
    pub fn of(function: &'a Function, vars: &Vars, has_tangents: bool) -> Self {
        let mut terms: BTreeMap<VarId, usize> = BTreeMap::from([(function.result, 2)]);
        let mut blocks = vec![&function.body];
        function.body.walk(&mut |stmt| {
            blocks.extend(stmt.blocks());
            let places = match stmt {
                Stmt::Flow(flow) => flow.from.iter().chain([&flow.to]).collect(),
                other => other.places(),
            };
            places
                .iter()
                .for_each(|place| *terms.entry(place.root).or_default() += 1);
        });
        let mut uses = Self::default();
        for block in blocks {
            uses.note_conditions(block, vars);
            uses.note_adjoints(block, vars, &terms);
            if !has_tangents {
                uses.note_arithmetic(block, vars);
            }
        }
        uses
    }

    fn note_conditions(&mut self, block: &'a Block, vars: &Vars) {
        let mut stmts = block
            .stmts
            .iter()
            .filter(|stmt| !matches!(stmt, Stmt::Declare(_, None)))
            .peekable();
        while let Some(stmt) = stmts.next() {
            if let (
                Stmt::Plain(Plain {
                    result: Some(var),
                    exits,
                    ..
                }),
                Some(Stmt::Branch(branch)),
            ) = (stmt, stmts.peek())
                && let Form::If(condition) = &branch.form
                && vars[*var].uses == Some(1)
                && exits.is_empty()
                && vars[*var].name == condition.to_string()
            {
                self.values.insert(*var, stmt);
            }
        }
    }

    fn note_arithmetic(&mut self, block: &'a Block, vars: &Vars) {
        // Those since the last statement that could change what they read.
        let mut movable = BTreeMap::new();
        for stmt in &block.stmts {
            let used: Vec<VarId> = match stmt {
                Stmt::Scalar(scalar) => scalar
                    .operands
                    .iter()
                    .filter_map(|operand| operand.temporary)
                    .collect(),
                Stmt::Plain(plain) => plain.temporary.into_iter().collect(),
                _ => Vec::new(),
            };
            self.values
                .extend(used.iter().filter_map(|var| movable.remove_entry(var)));
            let is_float = |var: VarId| matches!(vars[var].ty, Ty::Float(Some(_)));
            match stmt {
                // A rule of the table reads its result.
                Stmt::Scalar(scalar)
                    if is_float(scalar.result) && !matches!(scalar.rule, ScalarOp::Table(_)) =>
                {
                    movable.insert(scalar.result, stmt);
                }
                Stmt::Plain(Plain {
                    result: Some(var),
                    code,
                    ..
                }) if is_float(*var) && only_reads(code) => {
                    movable.insert(*var, stmt);
                }
                // It needs the variable to tell its type.
                Stmt::Declare(var, _) => drop(movable.remove(var)),
                Stmt::Scalar(_) | Stmt::Flow(_) => {}
                _ => movable.clear(),
            }
        }
        let tail = movable.pop_last().filter(|(var, _)| {
            vars[*var].uses == Some(1) && vars[*var].name == block.tail.to_string()
        });
        self.values.extend(tail);
    }

    fn note_adjoints(&mut self, block: &Block, vars: &Vars, terms: &BTreeMap<VarId, usize>) {
        let mut results = BTreeSet::new();
        for stmt in &block.stmts {
            let read = match stmt {
                Stmt::Scalar(_) => stmt.places(),
                Stmt::Flow(flow)
                    if flow.kind != FlowKind::Convert && flow.to.ty(vars).is_float() =>
                {
                    flow.from.iter().collect()
                }
                _ => Vec::new(),
            };
            self.adjoints.extend(
                read.iter()
                    .map(|place| place.root)
                    .filter(|var| results.contains(var) && terms[var] == 1),
            );
            if let Stmt::Scalar(scalar) = stmt
                && matches!(vars[scalar.result].ty, Ty::Float(Some(_)))
            {
                results.insert(scalar.result);
            }
        }
    }
}

/// Whether it is arithmetic on variables and their parts.
fn only_reads(code: &TokenStream) -> bool {
    fn check(expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Cast(syn::ExprCast { expr: inner, .. })
            | Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => check(inner),
            Expr::Index(index) => check(&index.expr) && check(&index.index),
            Expr::Binary(binary) => {
                use syn::BinOp::{Add, Div, Mul, Rem, Sub};
                matches!(binary.op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_))
                    && check(&binary.left)
                    && check(&binary.right)
            }
            _ => false,
        }
    }
    syn::parse2(code.clone()).is_ok_and(|expr| check(&expr))
}
