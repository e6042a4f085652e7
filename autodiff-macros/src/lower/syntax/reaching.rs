//! The part of a statement whose writes the code after it can see.

use autodiff_source::visit_mut::{self, VisitMut};
use quote::quote;
use syn::{Block, Expr, Lifetime, Stmt, parse_quote};

use super::forms::root;
use super::uses::Uses;

/// What `stmt` does on the paths that reach its end.
pub fn to_end(stmt: &Stmt) -> Uses {
    pruned(parse_quote!({ #stmt }), None)
}

/// What `stmt` does on the paths that reach its next turn, if it is a loop.
pub fn to_next_turn(stmt: &Stmt) -> Option<Uses> {
    let Stmt::Expr(
        Expr::Loop(syn::ExprLoop { label, body, .. })
        | Expr::While(syn::ExprWhile { label, body, .. })
        | Expr::ForLoop(syn::ExprForLoop { label, body, .. }),
        _,
    ) = stmt
    else {
        return None;
    };
    // The head stays for the names that it declares.
    let turn = match stmt {
        Stmt::Expr(Expr::ForLoop(syn::ExprForLoop { pat, .. }), _) => {
            parse_quote!({ let #pat; #body })
        }
        Stmt::Expr(Expr::While(syn::ExprWhile { cond, .. }), _) => parse_quote!({ if #cond #body }),
        _ => body.clone(),
    };
    Some(pruned(turn, Some(name(label))))
}

fn pruned(mut block: Block, turn_of: Option<Option<Lifetime>>) -> Uses {
    let mut pruner = Pruner {
        turn_of,
        inner: Vec::new(),
        staying: 0,
    };
    pruner.visit_block_mut(&mut block);
    Uses::of_block(&block)
}

fn name(label: &Option<syn::Label>) -> Option<Lifetime> {
    label.as_ref().map(|label| label.name.clone())
}

/// Empties the blocks that always leave.
struct Pruner {
    /// The label of the loop whose `continue` does not leave.
    turn_of: Option<Option<Lifetime>>,
    /// The labels of the loops and labelled blocks around the current expression.
    inner: Vec<Option<Lifetime>>,
    /// How many jumps so far do not leave.
    staying: usize,
}

impl Pruner {
    /// `None` for what is no jump.
    fn leaves(&self, expr: &Expr) -> Option<bool> {
        let is_inner =
            |label: &Option<Lifetime>| self.inner.iter().any(|it| label.is_none() || it == label);
        let is_turn =
            |label: &Option<Lifetime>| self.turn_of.iter().any(|it| label.is_none() || it == label);
        match expr {
            Expr::Return(_) => Some(true),
            Expr::Break(jump) => Some(!is_inner(&jump.label)),
            Expr::Continue(jump) => Some(!is_inner(&jump.label) && !is_turn(&jump.label)),
            _ => None,
        }
    }

    fn always_leaves(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Macro(syn::StmtMacro { mac, .. })
            | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _) => {
                mac.path.is_ident("panic") || mac.path.is_ident("unreachable")
            }
            // A branch that always leaves has been pruned to a `return`.
            Stmt::Expr(expr, _) => self.ends(expr),
            _ => false,
        }
    }

    fn ends(&self, expr: &Expr) -> bool {
        let block_ends = |block: &Block| block.stmts.iter().any(|it| self.always_leaves(it));
        match expr {
            Expr::Block(inner) => inner.label.is_none() && block_ends(&inner.block),
            Expr::If(choice) => {
                block_ends(&choice.then_branch)
                    && choice.else_branch.iter().any(|(_, other)| self.ends(other))
            }
            Expr::Match(choice) => choice.arms.iter().all(|arm| self.ends(&arm.body)),
            other => self.leaves(other) == Some(true),
        }
    }
}

impl VisitMut for Pruner {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let staying = self.staying;
        visit_mut::visit_block_mut(self, block);
        if self.staying == staying && block.stmts.iter().any(|it| self.always_leaves(it)) {
            *block = parse_quote!({ return });
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.staying += usize::from(self.leaves(expr) == Some(false));
        let entered = match expr {
            Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. })
            | Expr::ForLoop(syn::ExprForLoop { label, .. }) => Some(name(label)),
            Expr::Block(block) => name(&block.label).map(Some),
            // It writes only its own copies, but one of those may be a `&mut`.
            Expr::Closure(literal) if literal.capture.is_some() => {
                let uses = Uses::of(expr);
                let changed = uses
                    .written
                    .iter()
                    .chain(uses.handed.iter().filter_map(root));
                let read = uses
                    .places
                    .iter()
                    .map(|(name, path)| quote!(#name #(.#path)*));
                return *expr = parse_quote!((#(#changed,)* #(#read,)*));
            }
            Expr::Closure(_) => return,
            _ => None,
        };
        let outer = self.inner.len();
        self.inner.extend(entered);
        visit_mut::visit_expr_mut(self, expr);
        self.inner.truncate(outer);
    }
}
