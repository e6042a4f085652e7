//! Rust reads a reference before the arguments or the index that go with it, and these may point it elsewhere.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident};

use crate::ir::{Ty, target_of};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Stream};
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{bare, field_path, fields_overlap, outer_fields, root};
use crate::lower::syntax::uses::Uses;
use crate::words::identifiers;

/// Where a place pointed before the expressions that follow it.
pub struct Seen {
    place: TokenStream,
    target: TokenStream,
}

impl Lower<'_> {
    /// Reads a shared reference now, if one of the `later` expressions may replace it.
    pub fn before_replacing(&mut self, value: Value, later: &[&Expr]) -> Value {
        if matches!(value.ty, Ty::Shared(_)) && self.may_replace(&value, later) {
            self.ir.keep(value)
        } else {
            value
        }
    }

    /// Makes the source of a chain now, if an argument of its next link may replace what that is made of.
    pub fn before_arguments<'e>(
        &mut self,
        stream: Stream,
        args: impl IntoIterator<Item = &'e Expr>,
    ) -> Stream {
        let later = Vec::from_iter(args.into_iter().filter(|arg| !self.is_callable(arg)));
        let source = Value {
            writable: true,
            ..Value::plain(&stream.source, Ty::Unknown)
        };
        match self.may_replace(&source, &later) {
            true => self.stored(stream),
            false => stream,
        }
    }

    /// Notes where a place points, if only its type could tell that none of `later` replaces it.
    pub fn note_target(&mut self, value: &Value, later: &[&Expr]) -> Option<Seen> {
        let may_be_reference = value
            .ty
            .any(&|ty| matches!(ty, Ty::Unknown | Ty::Shared(_)));
        if !may_be_reference || !self.may_replace(value, later) {
            return None;
        }
        let place = value.code.clone();
        let target = self
            .ir
            .evaluate(target_of(&place, value.span()), Ty::Discrete)
            .code;
        Some(Seen { place, target })
    }

    /// `index` is given if the place is about to be indexed.
    pub fn confirm_target(&mut self, seen: Option<Seen>, index: Option<TokenStream>) {
        let Some(Seen { place, target }) = seen else {
            return;
        };
        let span = syn::spanned::Spanned::span(&place);
        let now = target_of(&place, span);
        self.ir.emit_plain(match index {
            Some(index) => quote_spanned!(span=> #target.confirm_indexed(#now, &#index);),
            None => quote!(#target.confirm(#now);),
        });
    }

    /// Whether a constant is reached through a variable that may be or hold a `&mut`, which one of `later` uses.
    pub fn is_behind_hidden_borrow(&self, value: &Value, later: &[&Expr]) -> bool {
        let is_part = || {
            syn::parse2(value.code.clone()).is_ok_and(|code| {
                matches!(
                    bare(&code),
                    Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)
                )
            })
        };
        let is_opaque = |name: &Ident| {
            self.scope
                .variable(name)
                .is_some_and(|it| it.value.ty.is_unknown() && it.value.ty.references() == 0)
        };
        !value.is_active()
            && !value.writable
            && value.var.is_none()
            && !later.is_empty()
            && is_part()
            && later.iter().any(|expr| {
                let uses = Uses::of(expr);
                let handed = uses.handed.iter().filter_map(root);
                let shown = uses.shown.iter().filter(|it| self.may_lend(it, value));
                let mut changed = (uses.written.iter().chain(&uses.macro_names))
                    .chain(handed)
                    .chain(shown.filter_map(root));
                changed.any(|name| is_opaque(name) && self.is_in(name, value))
            })
    }

    /// Whether a macro or a method in `expr` may write a variable of `value`.
    pub fn may_borrow_unseen(&self, value: &Value, expr: &Expr) -> bool {
        Uses::of(expr).borrowed_unseen().any(|name| {
            let variable = self.scope.variable(name);
            variable.is_some_and(|it| it.value.writable) && self.is_in(name, value)
        })
    }

    /// Whether `expr` may write `value` in a way that only types show: through a pattern that looks
    /// into a `&mut`, or a method that is named like a reader, such as `get` or `log`.
    pub fn may_change_unseen(&self, value: &Value, expr: &Expr) -> bool {
        let uses = Uses::of(expr);
        let mut places = uses.shown.iter().chain(&uses.handed);
        places.any(|place| self.may_lend(place, value))
    }

    /// Whether `place` overlaps `value`, and its type leaves open that what takes it writes it.
    fn may_lend(&self, place: &Expr, value: &Value) -> bool {
        let overlaps = || {
            let own = syn::parse2(value.code.clone()).map_or(Vec::new(), |it| outer_fields(&it));
            fields_overlap(&own, place)
        };
        self.is_open_to_writes(place)
            && root(place).is_some_and(|name| self.is_in(name, value))
            && overlaps()
    }

    pub fn is_open_to_writes(&self, place: &Expr) -> bool {
        let ty = self.infer(place);
        (ty.is_unknown() || ty.has_exclusive()) && !matches!(ty, Ty::Shared(_))
    }

    fn may_replace(&self, value: &Value, later: &[&Expr]) -> bool {
        let reaches = |name: &Ident| match self.scope.get(name) {
            Some(Binding::Variable(_)) => self.is_in(name, value),
            other => matches!(other, Some(Binding::Closure(_) | Binding::Macro(_))),
        };
        value.writable
            && later.iter().any(|expr| {
                let uses = Uses::of(expr);
                let is_only_a_place = field_path(expr).is_some();
                !is_only_a_place
                    && uses.names.iter().any(reaches)
                    && (self.scope.may_write(expr)
                        || self.lends_receiver(&uses)
                        || self.may_borrow_unseen(value, expr))
            })
    }

    /// A method may take a shared reference as `&mut self`.
    fn lends_receiver(&self, uses: &Uses) -> bool {
        let mut handed = uses.handed.iter().filter_map(root);
        handed.any(|name| {
            self.scope
                .variable(name)
                .is_some_and(|it| it.value.writable && !it.value.ty.is_inert())
        })
    }

    fn is_in(&self, name: &Ident, value: &Value) -> bool {
        let variable = self.scope.variable(name);
        variable
            .is_some_and(|it| identifiers(value.code.clone()).contains(&self.ir.vars[it.var].name))
    }
}
