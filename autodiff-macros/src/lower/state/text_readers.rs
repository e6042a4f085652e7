//! The calls that may read floats back from text.

use autodiff_source::visit_mut::{self, VisitMut};
use quote::quote_spanned;
use syn::{Expr, Macro, parse_quote_spanned, spanned::Spanned};

use super::findings::Findings;
use super::text_flow::readers;
use crate::lower::model::scope::Site;
use crate::lower::syntax::macros;
use crate::lower::syntax::paths::name_of;

/// The calls that are given text which a differentiated value was written into.
pub struct TextReaders(Vec<Site>);

impl TextReaders {
    pub fn of(body: &syn::Block, findings: &Findings) -> TextReaders {
        TextReaders(readers(body, findings))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, call: &Expr) -> bool {
        !self.is_empty() && name_of(call).is_some_and(|name| self.0.contains(&Site::of(name)))
    }

    /// Has rustc check the readers in code that is copied as it stands.
    pub fn check(&self, expr: &mut Expr) {
        if !self.is_empty() {
            Checks(self).visit_expr_mut(expr);
        }
    }
}

/// `result`, if it holds no float.
pub fn without_floats(reader: &Expr, result: &Expr) -> Expr {
    let Some(name) = name_of(reader) else {
        return result.clone();
    };
    let span = name.span();
    Expr::Verbatim(
        if name == "parse" && matches!(reader, Expr::MethodCall(_)) {
            quote_spanned!(span=> __rt::confirm::parsed(#result))
        } else {
            quote_spanned!(span=> (match #result {
                __read => { __rt::confirm::not_a_float((&&&__rt::Probe::of(&__read)).sample()); __read }
            }))
        },
    )
}

struct Checks<'r>(&'r TextReaders);

impl VisitMut for Checks<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if self.0.has(&Expr::Path(path.clone())) => {
                let span = path.span();
                let call = parse_quote_spanned!(span=> #path(__text));
                let call = without_floats(&call, &call);
                *expr = parse_quote_spanned!(span=> |__text| #call);
                return;
            }
            Expr::Call(call) => call
                .args
                .iter_mut()
                .for_each(|arg| self.visit_expr_mut(arg)),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if matches!(expr, Expr::Call(_) | Expr::MethodCall(_)) && self.0.has(expr) {
            *expr = without_floats(expr, expr);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if let Some(mut contents) = macros::vec_contents(call) {
            self.visit_expr_mut(&mut contents);
            call.tokens = macros::with_arguments(call, vec![contents]);
        }
    }
}
