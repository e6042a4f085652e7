//! Floats that pass through text. Text is a constant, free to go anywhere, so this follows it by
//! name and only marks the calls that may read floats back from it.

use autodiff_source::visit::{self, Visit};
use quote::{format_ident, quote};
use syn::{Expr, ExprMethodCall, Macro, Pat, parse_quote_spanned, spanned::Spanned};

use crate::ir::Ty;
use crate::known::{Fact, StdMacro};
use crate::lower::context::Lower;
use crate::lower::model::scope::Site;
use crate::lower::model::value::Value;
use crate::lower::state::findings::Finding;
use crate::lower::state::text_readers::without_floats;
use crate::lower::syntax::forms::bare;
use crate::lower::syntax::paths::name_of;
use crate::lower::syntax::uses::Uses;
use crate::lower::syntax::{macros, patterns};
use crate::signature::types;

impl Lower<'_> {
    /// Notes, for the next pass, where `expr` writes a differentiated value into text.
    pub fn note_formatting(&mut self, expr: &Expr) {
        let mut finder = Formatting {
            lower: self,
            whole: expr,
            sites: Vec::new(),
        };
        finder.visit_expr(expr);
        let sites = finder.sites;
        self.note_sites(sites);
    }

    /// A variable that is declared to hold strings is a constant, so its initialiser may call plain functions.
    pub fn note_strings(&mut self, declared: &Pat, init: &Expr) {
        let Pat::Type(typed) = declared else { return };
        let is_copy = name_of(init).is_none_or(|name| Fact::CopiesText.holds_for(name));
        if types::mentions(&typed.ty, &format_ident!("String"))
            && !is_copy
            && self.scope.is_active(init)
        {
            let binders = patterns::binders(declared)
                .into_iter()
                .filter(|_| !self.ty(&typed.ty).has_floats());
            let sites: Vec<_> = binders.map(|binder| Site::of(&binder.ident)).collect();
            self.note_sites(sites);
        }
    }

    fn note_sites(&mut self, sites: Vec<Site>) {
        if !sites.is_empty() && (self.may_hand_out_text() || !self.text_readers.is_empty()) {
            self.ir.emit_plain(quote!(__rt::confirm::note_text();));
        }
        for site in &sites {
            self.findings.note(Finding::Formatting, site);
        }
    }

    fn may_hand_out_text(&self) -> bool {
        let is_buffer = |ty: &syn::Type| {
            types::exclusive_referent(ty)
                .is_some_and(|to| !self.ty(to).has_floats() && !self.ty(to).is_int())
        };
        let output = self.ty(&self.signature.output);
        let gives_a_float =
            output.is_float() || matches!(&output, Ty::Optional(held) if held.is_float());
        !gives_a_float
            || self
                .signature
                .params
                .iter()
                .any(|param| is_buffer(&param.ty))
    }

    /// Has rustc check a reader of text that was taken apart, but turned out to be constant.
    pub fn check_text_reader(&mut self, call: &Expr, result: Value) -> Value {
        if result.is_active() || matches!(call, Expr::Path(_)) || !self.text_readers.has(call) {
            return result;
        }
        // The error points at the argument, which must not be a bare temporary.
        let (span, code) = (name_of(call).span(), &result.code);
        let checked = without_floats(
            call,
            &parse_quote_spanned!(span=> ::core::convert::identity(#code)),
        );
        self.ir.evaluate(quote!(#checked), result.ty)
    }
}

/// Finds what formats a differentiated value.
struct Formatting<'l> {
    lower: &'l Lower<'l>,
    whole: &'l Expr,
    sites: Vec<Site>,
}

impl Formatting<'_> {
    fn is_differentiated(&self, shown: &Expr) -> bool {
        // A name that the expression declares itself may be an item of a differentiated sequence.
        let is_inner = || {
            let declared = Uses::of(self.whole).declared;
            Uses::of(shown)
                .names
                .iter()
                .any(|name| declared.contains(name))
        };
        match bare(shown) {
            Expr::Assign(named) => self.is_differentiated(&named.right),
            Expr::Reference(borrow) => self.is_differentiated(&borrow.expr),
            Expr::Verbatim(_) => true,
            _ if name_of(shown).is_some_and(|name| name == "detach" || name == "len") => false,
            _ => {
                !self.lower.infer(shown).is_inert()
                    && (self.lower.scope.is_active(shown) || is_inner())
            }
        }
    }
}

impl<'a> Visit<'a> for Formatting<'_> {
    fn visit_expr_method_call(&mut self, call: &'a ExprMethodCall) {
        if call.method == "to_string" && self.is_differentiated(&call.receiver) {
            self.sites.push(Site::of(&call.method));
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        let shown = macros::operands(call);
        let formats =
            macros::standard(call).is_some_and(|it| it.gives_text() || it == StdMacro::Write);
        if formats && shown.iter().any(|shown| self.is_differentiated(shown)) {
            let names = call.path.segments.last().map(|last| &last.ident);
            self.sites.extend(names.map(Site::of));
        }
        shown
            .iter()
            .for_each(|shown| Visit::visit_expr(self, shown));
    }
}
