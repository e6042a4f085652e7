//! Building an expression from others.

use autodiff_source::visit_mut::{self, VisitMut};
use syn::Expr;

pub fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::PLACEHOLDER)
}

/// `template` with its `__0`, `__1` and so on replaced. Quoting the parts would parse them again at every depth.
pub fn filled<const N: usize>(mut template: Expr, parts: [Expr; N]) -> Expr {
    struct Fill<const N: usize>([Expr; N]);
    impl<const N: usize> VisitMut for Fill<N> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            let name = if let Expr::Path(path) = expr {
                path.path.get_ident()
            } else {
                None
            };
            match name.and_then(|name| name.to_string().strip_prefix("__")?.parse::<usize>().ok()) {
                Some(position) => *expr = take(&mut self.0[position]),
                None => visit_mut::visit_expr_mut(self, expr),
            }
        }
    }
    Fill(parts).visit_expr_mut(&mut template);
    template
}
