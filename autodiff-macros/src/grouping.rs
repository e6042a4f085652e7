//! `macro_rules!` wraps each `$expr` in an invisible group. rustc forgets what such a group binds
//! once a procedural macro has rebuilt it, so `x - $e` would change its meaning.

use autodiff_source::visit_mut::{self, VisitMut};
use syn::{Expr, Item, parse_quote};

pub fn make_visible(mut item: Item) -> Item {
    struct Groups;
    impl VisitMut for Groups {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            parenthesise(expr);
            visit_mut::visit_expr_mut(self, expr);
        }
    }
    Groups.visit_item_mut(&mut item);
    item
}

pub fn parenthesise(expr: &mut Expr) {
    if let Expr::Group(syn::ExprGroup { expr: inner, .. }) = expr
        && !matches!(**inner, Expr::Path(_) | Expr::Block(_))
    {
        *expr = parse_quote!((#inner));
    }
}
