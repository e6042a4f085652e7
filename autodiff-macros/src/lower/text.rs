//! Floats that pass through text. Text is a constant, free to go anywhere, so this follows it by
//! name and only marks the calls that may read floats back from it.

mod flow;

use quote::{format_ident, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Ident, Macro, Pat, parse_quote_spanned, spanned::Spanned};

use super::effects::Uses;
use super::scope::Site;
use super::syntax::bare;
use super::{Lower, Value, macros, pattern};
use crate::ir::Ty;
use crate::signature::types;
use crate::words::among;
pub use flow::readers;

const FORMATTERS: &str = "format format_args write writeln";

/// The name that a call or a macro is known by, whatever lowering makes of its operands.
fn name_of(expr: &Expr) -> Option<&Ident> {
    let path = match bare(expr) {
        Expr::MethodCall(call) => return Some(&call.method),
        Expr::Call(call) => return name_of(&call.func),
        Expr::Macro(call) => &call.mac.path,
        Expr::Path(path) => &path.path,
        _ => return None,
    };
    path.segments.last().map(|last| &last.ident)
}

impl Lower<'_> {
    /// Notes, for the next pass, where `expr` writes a differentiated value into text.
    pub(super) fn note_formatting(&mut self, expr: &Expr) {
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
    pub(super) fn note_strings(&mut self, declared: &Pat, init: &Expr) {
        let Pat::Type(typed) = declared else { return };
        let is_copy = name_of(init)
            .is_none_or(|name| among(&name.to_string(), "clone to_owned to_string detach format"));
        if types::mentions(&typed.ty, &format_ident!("String")) && !is_copy && self.is_active(init)
        {
            let binders = pattern::binders(declared)
                .into_iter()
                .filter(|_| !self.ty(&typed.ty).has_floats());
            let sites: Vec<_> = binders
                .map(|binder| Site::of(&binder.ident).as_formatting())
                .collect();
            self.note_sites(sites);
        }
    }

    fn note_sites(&mut self, sites: Vec<Site>) {
        if !sites.is_empty() && (self.may_hand_out_text() || !self.text_readers.is_empty()) {
            self.emit_plain(quote!(__rt::confirm::note_text();));
        }
        self.varied.extend(sites);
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

    fn reads_text(&self, expr: &Expr) -> bool {
        !self.text_readers.is_empty()
            && name_of(expr).is_some_and(|name| self.text_readers.contains(&Site::of(name)))
    }

    /// Has rustc check the readers in code that is copied as it stands.
    pub(super) fn check_text_readers(&self, expr: &mut Expr) {
        if !self.text_readers.is_empty() {
            Checks(self).visit_expr_mut(expr);
        }
    }

    /// The same for a call that was taken apart, but turned out to be constant.
    pub(super) fn check_text_reader(&mut self, call: &Expr, result: Value) -> Value {
        if result.is_active() || matches!(call, Expr::Path(_)) || !self.reads_text(call) {
            return result;
        }
        // The error points at the argument, which must not be a bare temporary.
        let (span, code) = (name_of(call).span(), &result.code);
        let checked = checked(
            call,
            &parse_quote_spanned!(span=> ::core::convert::identity(#code)),
        );
        self.evaluate(quote!(#checked), result.ty)
    }
}

/// `result`, if it holds no float.
fn checked(reader: &Expr, result: &Expr) -> Expr {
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

struct Checks<'l>(&'l Lower<'l>);

impl VisitMut for Checks<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if self.0.reads_text(&Expr::Path(path.clone())) => {
                let span = path.span();
                let call = parse_quote_spanned!(span=> #path(__text));
                let call = checked(&call, &call);
                *expr = parse_quote_spanned!(span=> |__text| #call);
                return;
            }
            Expr::Call(call) => call
                .args
                .iter_mut()
                .for_each(|arg| self.visit_expr_mut(arg)),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if matches!(expr, Expr::Call(_) | Expr::MethodCall(_)) && self.0.reads_text(expr) {
            *expr = checked(expr, expr);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if let Some(mut contents) = macros::vec_contents(call) {
            self.visit_expr_mut(&mut contents);
            call.tokens = macros::with_arguments(call, vec![contents]);
        }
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
            _ => !self.lower.infer(shown).is_inert() && (self.lower.is_active(shown) || is_inner()),
        }
    }
}

impl<'a> Visit<'a> for Formatting<'_> {
    fn visit_expr_method_call(&mut self, call: &'a ExprMethodCall) {
        if call.method == "to_string" && self.is_differentiated(&call.receiver) {
            self.sites.push(Site::of(&call.method).as_formatting());
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        let (shown, name) = (macros::operands(call), macros::name(call));
        if among(&name, FORMATTERS) && shown.iter().any(|shown| self.is_differentiated(shown)) {
            let names = call.path.segments.last().map(|last| &last.ident);
            self.sites
                .extend(names.map(|name| Site::of(name).as_formatting()));
        }
        shown
            .iter()
            .for_each(|shown| Visit::visit_expr(self, shown));
    }
}
