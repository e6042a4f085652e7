//! Has the borrow checker refuse a write that code copied as it stands makes unseen.

use autodiff_source::visit::{self, Visit};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident, spanned::Spanned};

use crate::ir::Ty;
use crate::known::Fact;
use crate::lower::context::Lower;
use crate::lower::model::scope::Binding;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{bare, variable_name};
use crate::lower::syntax::uses::Uses;
use crate::lower::syntax::{aliases, macros};
use crate::words::without_self;

/// What code must leave as it is.
#[derive(Default)]
struct Unwritten {
    /// These are held while it runs.
    borrows: Vec<TokenStream>,
    /// The variables whose `&mut`s it may pass on, and so could not be held.
    lenders: Vec<Value>,
}

impl Lower<'_> {
    /// Makes it a compile error for `code` to change a differentiated variable, which a macro or a
    /// method of unknown type could do without showing it.
    pub fn guard_against_writes(&mut self, expr: &Expr, code: TokenStream) -> TokenStream {
        let mut unwritten = Unwritten::default();
        self.note_unwritten(expr, &mut unwritten);
        unwritten.by(code, expr.span())
    }

    /// The same, for the closures that `expr` names.
    pub fn guard_closures_against_writes(&mut self, expr: &Expr, code: TokenStream) -> TokenStream {
        let mut unwritten = Unwritten::default();
        self.note_unwritten_by_closures(&Uses::of(expr), &mut unwritten);
        unwritten.by(code, expr.span())
    }

    fn note_unwritten(&mut self, expr: &Expr, unwritten: &mut Unwritten) {
        let uses = Uses::of(expr);
        let mut watched = Watched {
            lower: self,
            borrows: Vec::new(),
            free: &uses.names,
            inside_macro: false,
        };
        Visit::visit_expr(&mut watched, expr);
        unwritten.borrows.extend(watched.borrows);
        let passed = aliases::passed_on(expr);
        for name in &uses.names {
            let Some(value) = self.scope.get(name).and_then(Binding::value) else {
                continue;
            };
            // A borrow gives the clearer error.
            let is_handed = (uses.handed.iter()).any(|it| variable_name(it) == Some(name));
            if is_handed && let Some(borrow) = self.hidden_borrow(value) {
                unwritten.borrows.push(borrow);
                continue;
            }
            let holds_borrow = value.ty.references() == 0 && value.ty.has_exclusive();
            if value.is_active()
                && value.var.is_some()
                && (holds_borrow || self.may_be_exclusive(value) && passed.contains(name))
                && !unwritten.lenders.iter().any(|it| it.var == value.var)
            {
                unwritten.lenders.push(value.clone());
            }
        }
        self.note_unwritten_by_closures(&uses, unwritten);
    }

    fn note_unwritten_by_closures(&mut self, uses: &Uses, unwritten: &mut Unwritten) {
        for binding in self.scope.resolve(&uses.names) {
            if let Binding::Closure(closure) = binding {
                self.in_scope(closure.scope.clone(), |this| {
                    this.note_unwritten(&closure.expr, unwritten)
                });
            }
        }
    }

    fn may_be_exclusive(&self, value: &Value) -> bool {
        value.var.is_some()
            && (matches!(value.ty, Ty::Exclusive(_))
                || value.ty == Ty::Unknown && self.ir.is_in_untyped_parameter(value))
    }

    /// Whether it names a closure's parameter or a part of one, and so may be a `&mut` that no text shows.
    fn may_be_hidden_borrow(&self, value: &Value) -> bool {
        value.ty == Ty::Unknown
            && value.var.is_some()
            && !value.writable
            && self.ir.is_in_untyped_parameter(value)
    }

    pub fn hidden_borrow(&self, value: &Value) -> Option<TokenStream> {
        self.may_be_hidden_borrow(value)
            .then(|| if_exclusive(&value.code, None))
    }
}

impl Unwritten {
    /// `code`, beside a copy that never runs and has shared references in place of the lenders' `&mut`s.
    fn by(self, code: TokenStream, span: Span) -> TokenStream {
        if self.lenders.is_empty() {
            return watching(&self.borrows, code, span);
        }
        let stand_ins = self.lenders.iter().map(|Value { code, ty, .. }| {
            // In code that cannot be reached, nothing is borrowed to learn the type.
            let shared = read_only(quote!(__rt::confirm::like(__rt::Probe::of(&#code))), ty);
            let name = without_self(code.clone());
            quote!(let #name = if true { __rt::never() } else { loop {}; #shared };)
        });
        let copy = match self.lenders.iter().any(|it| it.code.to_string() == "self") {
            true => without_self(code.clone()),
            false => code.clone(),
        };
        let both = quote_spanned!(span=> (if false { #(#stand_ins)* #copy } else { #code }));
        watching(&self.borrows, both, span)
    }
}

/// `value`, with a shared reference for each `&mut` in it that leads to floats.
fn read_only(value: TokenStream, ty: &Ty) -> TokenStream {
    match ty {
        Ty::Exclusive(_) if ty.has_floats() => quote!(&*#value),
        Ty::Exclusive(_) | Ty::Unknown => {
            quote!(match #value { __whole => (&&__rt::Probe::of(&__whole)).read_only(__whole) })
        }
        Ty::Optional(held) if held.has_exclusive() => {
            let held = read_only(quote!(__whole), held);
            quote!(#value.map(|__whole| #held))
        }
        Ty::Tuple(fields) if ty.has_exclusive() => {
            let positions = (0..).map(syn::Index::from);
            let fields = (positions.zip(fields)).map(|(at, ty)| read_only(quote!(__whole.#at), ty));
            quote!(match #value { __whole => (#(#fields,)*) })
        }
        _ => value,
    }
}

/// Whether only its name, such as `is_done`, says that it reads. A trait may give it to a type of std.
pub fn may_hide_a_write(call: &ExprMethodCall) -> bool {
    let name = &call.method;
    Fact::Predicate.holds_for(name)
        && !Fact::SurelyReads.holds_for(name)
        && !Fact::Consumer.holds_for(name)
        && aliases::answer_if_empty(call).is_none()
        && !["is_some", "is_none", "is_ok", "is_err"]
            .iter()
            .any(|it| name == it)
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
        // A pattern borrows mutably from a `&mut`, even to read. That is left to the check of lenders.
        if let Expr::Match(choice) = expr
            && let Some(value) =
                (self.lower.scope.binding_of(&choice.expr)).and_then(Binding::value)
            && self.lower.may_be_exclusive(value)
        {
            return choice.arms.iter().for_each(|arm| self.visit_arm(arm));
        }
        // Even a slice or a number is borrowed mutably by a method that asks for it.
        if let Expr::MethodCall(call) = expr
            && (self.lower.infer(&call.receiver).is_unknown()
                || !Fact::OnlyReads.holds_for(&call.method)
                || may_hide_a_write(call))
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
