//! Data that is written out in full, and may be coerced to trait objects where it stands.

use syn::Expr;

use crate::lower::context::Lower;
use crate::lower::syntax::forms::{bare, is_literal};
use crate::lower::syntax::paths::{last_names, names_function};
use crate::neighbours;

impl Lower<'_> {
    /// Whether it is a constructor or an array of objects, and gives the same whenever it is evaluated.
    pub fn may_hold_fixed_objects(&self, expr: &Expr) -> bool {
        let may_be_object = |expr: &Expr| {
            matches!(
                bare(expr),
                Expr::Call(_) | Expr::Cast(_) | Expr::Reference(_) | Expr::Struct(_)
            )
        };
        let has_objects = match bare(expr) {
            Expr::Array(array) => array.elems.iter().any(may_be_object),
            other => may_be_object(other),
        };
        has_objects && self.is_fixed(expr) && neighbours::has_objects()
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Path(path) => {
                let mut names = path.path.segments.iter().rev().take(2);
                self.scope.binding_of(expr).is_none()
                    && !names_function(path)
                    && names.any(|it| neighbours::type_named(&it.ident).is_some())
            }
            Expr::Reference(borrow) => borrow.mutability.is_none() && self.is_fixed(&borrow.expr),
            Expr::Cast(cast) if neighbours::has_carrying_objects() => self.is_fixed(&cast.expr),
            Expr::Array(array) => array.elems.iter().all(|it| self.is_fixed(it)),
            Expr::Struct(literal) => {
                literal.rest.is_none() && literal.fields.iter().all(|it| self.is_fixed(&it.expr))
            }
            Expr::Call(call) if let Expr::Path(function) = bare(&call.func) => {
                let (owner, name) = last_names(function);
                let is_pointer = name == "new" && ["Box", "Rc", "Arc"].contains(&&*owner);
                (is_pointer || self.is_fixed(&call.func))
                    && call.args.iter().all(|it| self.is_fixed(it))
            }
            other => is_literal(other),
        }
    }
}
