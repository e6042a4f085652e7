//! Has the borrow checker refuse a write that code copied as it stands makes unseen.

use autodiff_source::visit::{self, Visit};
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{Expr, Ident, spanned::Spanned};

use crate::ir::Ty;
use crate::known::Fact;
use crate::lower::context::Lower;
use crate::lower::model::scope::Binding;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{bare, variable_name};
use crate::lower::syntax::uses::Uses;
use crate::lower::syntax::{aliases, macros};

impl Lower<'_> {
    /// Makes it a compile error for `code` to change a differentiated variable, which a macro or a
    /// method of unknown type could do without showing it.
    pub fn guard_against_writes(&self, expr: &Expr, code: TokenStream) -> TokenStream {
        let uses = Uses::of(expr);
        let mut watched = Watched {
            lower: self,
            borrows: Vec::new(),
            free: &uses.names,
            inside_macro: false,
        };
        Visit::visit_expr(&mut watched, expr);
        let mut borrows = watched.borrows;
        let written = aliases::written_through(expr);
        let aliased = written
            .iter()
            .filter(|it| it.is_renamed && !it.is_part)
            .map(|it| &it.name);
        let handed = (uses.handed.iter().filter_map(variable_name))
            .chain(aliased.filter(|name| uses.names.contains(name)));
        let values = handed.filter_map(|name| self.scope.get(name)?.value());
        borrows.extend(values.filter_map(|value| self.hidden_borrow(value)));
        watching(&borrows, code, expr.span())
    }

    /// Whether it names a closure's parameter or a part of one, and so may be a `&mut` that no text shows.
    fn may_be_hidden_borrow(&self, value: &Value) -> bool {
        value.ty == Ty::Unknown
            && value.var.is_some()
            && !value.writable
            && self.is_in_untyped_parameter(value)
    }

    pub fn hidden_borrow(&self, value: &Value) -> Option<TokenStream> {
        self.may_be_hidden_borrow(value)
            .then(|| if_exclusive(&value.code, None))
    }
}

/// Borrows `name`, or its `field`, if it is a `&mut` that leads to floats. Anything else stays free to move.
fn if_exclusive(name: &TokenStream, field: Option<&TokenStream>) -> TokenStream {
    let (part, field) = (field.unwrap_or(name), field.iter());
    quote_spanned!(name.span()=> (&&__rt::Probe::of(&(&#name, #(&#field)*))).watch_if_exclusive(&#part))
}

/// `code`, with `borrows` held while it runs.
pub fn watching(borrows: &[TokenStream], code: TokenStream, span: Span) -> TokenStream {
    if borrows.is_empty() {
        return code;
    }
    quote_spanned!(span=> ({
        let __watch = __rt::differentiate_cannot_see_this_change_so_write_it_out_as_a_statement((#(#borrows,)*));
        #code
    }))
}

/// Collects the writable, differentiated places that macros and methods of unknown types are given.
struct Watched<'a> {
    lower: &'a Lower<'a>,
    free: &'a [Ident],
    borrows: Vec<TokenStream>,
    inside_macro: bool,
}

impl Watched<'_> {
    /// Returns whether `place` was a variable or a field of one.
    fn watch(&mut self, place: &Expr) -> bool {
        let mut start = bare(place);
        while let Expr::Field(field) = start {
            start = bare(&field.base);
        }
        let Some(name) = variable_name(start) else {
            return false;
        };
        let value = self.lower.scope.get(name).and_then(Binding::value);
        if let Some(value) = value.filter(|value| self.free.contains(name) && value.is_active()) {
            let code = self.lower.verbatim(place).code;
            if value.writable {
                self.borrows.push(quote_spanned!(code.span()=> &#code));
            } else if self.lower.may_be_hidden_borrow(value) {
                let field = variable_name(place).is_none().then_some(&code);
                self.borrows.push(if_exclusive(&value.code, field));
            }
        }
        true
    }
}

impl<'a> Visit<'a> for Watched<'_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        if self.inside_macro && self.watch(expr) {
            return;
        }
        // Even a slice or a number is borrowed mutably by a method that asks for it.
        if let Expr::MethodCall(call) = expr
            && (self.lower.infer(&call.receiver).is_unknown()
                || !Fact::OnlyReads.holds_for(&call.method))
        {
            let mut receiver = bare(&call.receiver);
            while let Expr::Index(index) = receiver {
                receiver = bare(&index.expr);
            }
            self.watch(receiver);
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        let outer = std::mem::replace(&mut self.inside_macro, true);
        for argument in macros::arguments(call).unwrap_or_default() {
            Visit::visit_expr(self, &argument);
        }
        self.inside_macro = outer;
    }
}
