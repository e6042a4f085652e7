//! The uses of cells, which can change behind a shared reference.

use autodiff_source::visit::{self, Visit};
use proc_macro2::LineColumn;
use syn::{Expr, ExprMethodCall, Ident};

use super::forms::bare;
use crate::known::Fact;

/// Variables, statics and fields, by their last names.
#[derive(Default)]
pub struct CellUses {
    /// Those that are used as only cells are.
    pub cells: Vec<Ident>,
    /// Every mention that is not a mere reading of a cell.
    pub others: Vec<(Ident, LineColumn)>,
}

impl<'a> Visit<'a> for CellUses {
    fn visit_expr_method_call(&mut self, call: &'a ExprMethodCall) {
        let arity = call.args.len().min(2);
        let reads = Fact::ReadsCell(arity).holds_for(&call.method);
        let may_write = Fact::WritesCell(arity).holds_for(&call.method);
        self.cells.extend(
            last_name(&call.receiver)
                .filter(|_| reads || may_write)
                .cloned(),
        );
        if !reads {
            visit::visit_expr_method_call(self, call);
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.others
            .extend(last_name(expr).map(|name| (name.clone(), name.span().start())));
        visit::visit_expr(self, expr);
    }
}

fn last_name(place: &Expr) -> Option<&Ident> {
    match bare(place) {
        Expr::Path(path) => path.path.segments.last().map(|last| &last.ident),
        Expr::Field(syn::ExprField {
            member: syn::Member::Named(name),
            ..
        }) => Some(name),
        Expr::Field(syn::ExprField { base: whole, .. })
        | Expr::Index(syn::ExprIndex { expr: whole, .. })
        | Expr::Unary(syn::ExprUnary { expr: whole, .. }) => last_name(whole),
        _ => None,
    }
}
