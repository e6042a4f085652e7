//! Gives syntax its final names, and points its jumps at their new labels.

use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, Ident, Lifetime, parse_quote_spanned, spanned::Spanned};

use crate::lower::model::scope::{Binding, Scope};
use crate::lower::state::joins::{Target, TargetKind};
use crate::lower::syntax::forms::variable_name;
use crate::lower::syntax::macros;
use crate::lower::syntax::uses::Uses;
use crate::words::identifiers;

/// `expr` under its final names, with the labels outside it that it jumps to.
pub fn copy_expr(scope: &Scope, targets: &[Target], expr: &Expr) -> (Expr, Vec<Lifetime>) {
    let (mut copier, mut copy) = (Copier::new(scope, targets, expr), expr.clone());
    copier.visit_expr_mut(&mut copy);
    (copy, copier.exits)
}

/// The same for the body of a macro.
pub fn copy_tokens(scope: &Scope, tokens: TokenStream) -> TokenStream {
    let free = Uses::of(&parse_quote_spanned!(tokens.span()=> any!(; #tokens))).names;
    let copier = Copier::new(scope, &[], &Expr::Verbatim(quote!()));
    Copier { free, ..copier }.rename_tokens(tokens)
}

/// Renames every occurrence of a free name, inner declarations of it too, which keeps the meaning
/// without tracking scopes.
struct Copier<'a> {
    scope: &'a Scope,
    free: Vec<Ident>,
    /// The names declared inside the copy that would capture a variable of what is pasted into it.
    clashing: Vec<Ident>,
    targets: &'a [Target],
    exits: Vec<Lifetime>,
    /// The loops and labelled blocks inside the copy that enclose the current expression.
    inner: Vec<(Option<Lifetime>, TargetKind)>,
}

impl<'a> Copier<'a> {
    fn new(scope: &'a Scope, targets: &'a [Target], expr: &Expr) -> Self {
        let Uses {
            names: free,
            declared,
            ..
        } = Uses::of(expr);
        let captures = |binder: &Ident, name: &Ident| {
            let own = scope
                .get(binder)
                .and_then(Binding::value)
                .filter(|_| free.contains(binder));
            let emitted = own.map_or(binder.to_string(), |value| value.code.to_string());
            let pasted = match scope.get(name) {
                Some(Binding::Closure(closure)) => closure.captures(),
                Some(operand @ Binding::Operand(_)) if own.is_none() => vec![operand.clone()],
                _ => return false,
            };
            let mut mentioned = pasted
                .iter()
                .filter_map(Binding::value)
                .flat_map(|value| identifiers(value.code.clone()));
            mentioned.any(|word| word == emitted)
        };
        let clashes = |binder: &Ident| free.iter().any(|name| captures(binder, name));
        Copier {
            scope,
            clashing: declared.into_iter().filter(clashes).collect(),
            free,
            targets,
            exits: Vec::new(),
            inner: Vec::new(),
        }
    }

    fn replacement(&self, name: &Ident) -> Option<TokenStream> {
        if !self.free.contains(name) {
            let renamed =
                || format_ident!("__inner_{}", name, span = name.span()).into_token_stream();
            return self.clashing.contains(name).then(renamed);
        }
        match self.scope.get(name)? {
            // Without scopes, the outer variable and the inner one cannot be told apart.
            Binding::Closure(_)
                if let Some(both) = self.clashing.iter().find(|own| self.free.contains(own)) =>
            {
                let message = format!(
                    "#[differentiate] cannot call this closure where `{both}` is declared again: rename one of the two"
                );
                Some(quote_spanned!(name.span()=> (::core::compile_error!(#message))))
            }
            Binding::Closure(closure) => {
                let mut code = closure.expr.clone();
                Copier::new(&closure.scope, &[], &closure.expr).visit_expr_mut(&mut code);
                Some(quote!((#code)))
            }
            binding => Some(respan(binding.value()?.code.clone(), name)),
        }
    }

    /// What stands for a name that is used by value. A closure then takes a copy of its state.
    fn moved(&self, name: &Ident) -> Option<TokenStream> {
        let code = self.replacement(name)?;
        let is_copied = self.free.contains(name)
            && matches!(self.scope.get(name), Some(Binding::Closure(it)) if it.owns_its_state());
        match is_copied.then(|| syn::parse2(code.clone())) {
            Some(Ok(syn::ExprParen { expr, .. })) if matches!(*expr, Expr::Closure(_)) => {
                Some(quote!((move #expr)))
            }
            _ => Some(code),
        }
    }

    fn rename_tokens(&self, tokens: TokenStream) -> TokenStream {
        let mut renamed = TokenStream::new();
        let (mut dots, mut in_path) = (0, false);
        for token in tokens {
            let is_member = dots == 1 || in_path;
            dots = if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '.') {
                dots + 1
            } else {
                0
            };
            in_path =
                matches!(&token, TokenTree::Punct(mark) if matches!(mark.as_char(), '$' | '\''));
            match token {
                TokenTree::Ident(name)
                    if !is_member && let Some(code) = self.replacement(&name) =>
                {
                    renamed.extend(code)
                }
                TokenTree::Group(group) => {
                    let mut copy =
                        Group::new(group.delimiter(), self.rename_tokens(group.stream()));
                    copy.set_span(group.span());
                    renamed.extend([TokenTree::Group(copy)]);
                }
                other => renamed.extend([other]),
            }
        }
        renamed
    }

    /// The label outside the copy that a jump goes to, if it leaves the copy.
    fn leave(&mut self, label: Option<&Lifetime>, kind: TargetKind) -> Option<&'a Target> {
        let matches = |written: Option<&Lifetime>, of: TargetKind| match label {
            Some(_) => written == label,
            None => of == kind,
        };
        if self
            .inner
            .iter()
            .any(|(written, of)| matches(written.as_ref(), *of) || *of == TargetKind::Function)
        {
            return None;
        }
        let target = self
            .targets
            .iter()
            .rev()
            .find(|target| matches(target.written_label.as_ref(), target.kind))?;
        Some(target)
    }

    fn redirect(&mut self, expr: &mut Expr) {
        let span = expr.span();
        match expr {
            Expr::Break(jump)
                if let Some(target) = self.leave(jump.label.as_ref(), TargetKind::Loop) =>
            {
                jump.label = Some(target.label.clone());
                self.exits.push(target.label.clone());
            }
            Expr::Continue(jump)
                if let Some(target) = self.leave(jump.label.as_ref(), TargetKind::Loop) =>
            {
                jump.label = Some(target.next.clone());
                self.exits.push(target.next.clone());
            }
            Expr::Return(jump)
                if let Some(Target { label, .. }) = self.leave(None, TargetKind::Function) =>
            {
                let value = jump.expr.iter();
                *expr = parse_quote_spanned!(span=> break #label #((#value))*);
                self.exits.push(label.clone());
            }
            Expr::Try(attempt)
                if let Some(Target { label, .. }) = self.leave(None, TargetKind::Function) =>
            {
                let attempt = &attempt.expr;
                *expr = parse_quote_spanned!(span=> (match __rt::Fallible::split(#attempt) {
                    ::core::result::Result::Ok(value) => value,
                    ::core::result::Result::Err(failure) => break #label __rt::FromFailure::from_failure(failure),
                }));
                self.exits.push(label.clone());
            }
            _ => {}
        }
    }
}

impl VisitMut for Copier<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Path(_) = expr
            && let Some(code) = variable_name(expr).and_then(|name| self.moved(name))
        {
            *expr = Expr::Verbatim(code);
            return;
        }
        if let Expr::Call(syn::ExprCall { func: lent, .. })
        | Expr::Reference(syn::ExprReference { expr: lent, .. }) = expr
            && let Some(code) = variable_name(lent).and_then(|name| self.replacement(name))
        {
            **lent = Expr::Verbatim(code);
        }
        crate::grouping::parenthesise(expr);
        let name = |label: &Option<syn::Label>| label.as_ref().map(|label| label.name.clone());
        let entered = match expr {
            Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. })
            | Expr::ForLoop(syn::ExprForLoop { label, .. }) => {
                Some((name(label), TargetKind::Loop))
            }
            Expr::Block(block) => Some((name(&block.label), TargetKind::Block)),
            Expr::Closure(_) | Expr::Async(_) => Some((None, TargetKind::Function)),
            _ => None,
        };
        let outer = self.inner.len();
        self.inner.extend(entered);
        visit_mut::visit_expr_mut(self, expr);
        self.inner.truncate(outer);
        self.redirect(expr);
    }

    fn visit_pat_ident_mut(&mut self, binder: &mut syn::PatIdent) {
        if let Some(Ok(name)) = self.replacement(&binder.ident).map(syn::parse2) {
            binder.ident = name;
        }
        visit_mut::visit_pat_ident_mut(self, binder);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_value_mut(self, field);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, field);
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        if let syn::Item::Macro(definition) = item {
            definition.mac.tokens = self.rename_tokens(definition.mac.tokens.clone());
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let captured = macros::captured_arguments(call, |name| self.replacement(name));
        call.tokens = match macros::arguments(call) {
            Some(mut arguments) => {
                arguments.iter_mut().for_each(|argument| match argument {
                    Expr::Assign(named) => self.visit_expr_mut(&mut named.right),
                    other => self.visit_expr_mut(other),
                });
                macros::with_arguments(call, arguments)
            }
            None => self.rename_tokens(call.tokens.clone()),
        };
        call.tokens.extend(captured);
    }
}

/// Points a lone name at its use, so that errors about it do.
fn respan(code: TokenStream, at: &Ident) -> TokenStream {
    match syn::parse2::<Ident>(code.clone()) {
        Ok(mut name) => {
            name.set_span(name.span().located_at(at.span()));
            name.into_token_stream()
        }
        Err(_) => code,
    }
}
