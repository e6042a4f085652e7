//! Counters, such as `let mut n = 0; .. n += 1; .. n as f64`. Nothing but literals meets one, so it has
//! the default type without rustc being asked, which a generic function would not allow.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Ident, Item, Pat};

use super::replay::entry_of;
use super::words;

/// Whether the literal with the suffix `tag` starts a counter.
pub fn starts_counter(item: &Item, tag: &str) -> bool {
    let mut finder = Finder { tag, holds: false };
    finder.visit_item(item);
    finder.holds
}

struct Finder<'t> {
    tag: &'t str,
    holds: bool,
}

impl Visit<'_> for Finder<'_> {
    fn visit_block(&mut self, block: &syn::Block) {
        for stmt in &block.stmts {
            if let syn::Stmt::Local(local) = stmt
                && let Some(name) = local
                    .init
                    .as_ref()
                    .and_then(|init| bound(&local.pat, &init.expr, self.tag))
            {
                let mut uses = CountingUses { name, count: 0 };
                uses.visit_block(block);
                let mentions = words(block.to_token_stream())
                    .into_iter()
                    .filter(|word| name == word);
                self.holds = mentions.count() == 1 + uses.count;
            }
        }
        visit::visit_block(self, block);
    }
}

/// The variable that `pattern` binds to the literal with the suffix `tag`.
fn bound<'p>(pattern: &'p Pat, value: &Expr, tag: &str) -> Option<&'p Ident> {
    match (pattern, value) {
        (Pat::Ident(binder), Expr::Lit(literal))
            if literal.lit.suffix() == tag && binder.subpat.is_none() =>
        {
            Some(&binder.ident)
        }
        (Pat::Tuple(patterns), Expr::Tuple(values))
            if patterns.elems.len() == values.elems.len() =>
        {
            let mut pairs = patterns.elems.iter().zip(&values.elems);
            pairs.find_map(|(pattern, value)| bound(pattern, value, tag))
        }
        _ => None,
    }
}

struct CountingUses<'n> {
    name: &'n Ident,
    count: usize,
}

impl Visit<'_> for CountingUses<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        use BinOp::*;
        let operand = match expr {
            Expr::Cast(cast) => Some(&*cast.expr),
            Expr::Binary(syn::ExprBinary {
                left,
                op: AddAssign(_) | SubAssign(_) | Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_),
                right,
                ..
            }) if matches!(&**right, Expr::Lit(own) if entry_of(own.lit.suffix()).is_some()) => {
                Some(&**left)
            }
            _ => None,
        };
        self.count +=
            usize::from(matches!(operand, Some(Expr::Path(own)) if own.path.is_ident(self.name)));
        visit::visit_expr(self, expr);
    }
}
