//! `Err(..)` of a differentiated value, which is a constant from there on.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Result, spanned::Spanned};

use crate::ir::{ErrorFate, ShadowType, Ty};
use crate::known::Fact;
use crate::lower::context::Lower;
use crate::lower::model::value::{Goal, Value, value_type};
use crate::lower::syntax::forms::{bare, field_path, variable_name};
use crate::lower::syntax::paths::names_function;

impl Lower<'_> {
    /// Lowers `call` if it makes the error that the function returns.
    pub fn returned_error(
        &mut self,
        path: &syn::Path,
        call: &syn::ExprCall,
    ) -> Result<Option<Value>> {
        let is_returned =
            |name: &syn::Ident| name == "Err" && self.error_fates.at(name) == ErrorFate::Returned;
        if self.goal != Goal::Derivative
            || call.args.len() != 1
            || !path.get_ident().is_some_and(is_returned)
        {
            return Ok(None);
        }
        let (span, error) = (call.span(), self.reported(&call.args[0])?);
        let code = quote_spanned!(span=> ::core::convert::identity::<::core::result::Result<_, _>>(#path(#error)));
        Ok(Some(Value::plain(
            self.ir.evaluate(code, Ty::Unknown).code,
            Ty::Unknown,
        )))
    }

    /// The code of an error. Each differentiated part panics if a caller may read it.
    fn reported(&mut self, expr: &Expr) -> Result<TokenStream> {
        let mut built = bare(expr).clone();
        let parts: Vec<&mut Expr> = match &mut built {
            Expr::Call(syn::ExprCall { func, args, .. }) if matches!(&**func, Expr::Path(path) if !names_function(path) && self.scope.binding_of(func).is_none()) => {
                args.iter_mut().collect()
            }
            Expr::Tuple(tuple) => tuple.elems.iter_mut().collect(),
            Expr::Struct(literal) if literal.rest.is_none() => {
                let fields = literal.fields.iter_mut();
                fields
                    .map(|field| {
                        field.colon_token.get_or_insert_default();
                        &mut field.expr
                    })
                    .collect()
            }
            _ => return self.reported_part(expr),
        };
        for part in parts {
            *part = Expr::Verbatim(self.reported(part)?);
        }
        Ok(built.into_token_stream())
    }

    fn reported_part(&mut self, expr: &Expr) -> Result<TokenStream> {
        let value = self.expr(expr)?;
        // As a copy that may be written, it has rustc check that no derivative was lost on the way here.
        let part = self.ir.copy(Value {
            writable: true,
            ..value
        });
        if let (true, ShadowType::OfValue(code)) = (part.is_active(), value_type(&part)) {
            self.confirm_unread(&has_no_floats(&code), ErrorFate::Returned, expr.span());
        }
        Ok(part.code)
    }

    /// For `ok_or`, `ok_or_else` and `map_err`, whose argument runs as plain code: whether the
    /// error that it makes is free of differentiated floats. `None` if it surely is.
    pub fn error_without_floats(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let makes_error = matches!(
            &*call.method.to_string(),
            "ok_or" | "ok_or_else" | "map_err"
        );
        let error = match bare(call.args.first().filter(|_| makes_error)?) {
            Expr::Closure(closure) => &closure.body,
            other => other,
        };
        let mut tests = Vec::new();
        let mut pending = vec![error];
        while let Some(part) = pending.pop() {
            match bare(part) {
                _ if !self.scope.is_active(part) || self.infer(part).is_inert() => {}
                Expr::Call(inner) if self.scope.binding_of(&inner.func).is_none() => {
                    pending.extend(&inner.args)
                }
                Expr::Struct(literal) if literal.rest.is_none() => {
                    pending.extend(literal.fields.iter().map(|it| &it.expr))
                }
                Expr::Tuple(tuple) => pending.extend(&tuple.elems),
                Expr::Block(inner)
                    if let [syn::Stmt::Expr(tail, None)] = &inner.block.stmts[..] =>
                {
                    pending.push(tail)
                }
                Expr::MethodCall(inner) if inner.method == "into" => pending.push(&inner.receiver),
                Expr::MethodCall(inner)
                    if Fact::Length.holds_for(&inner.method) || inner.method == "to_string" => {}
                _ if field_path(part).is_some()
                    && self
                        .scope
                        .root_of(part)
                        .is_some_and(|it| !it.is_borrow() || variable_name(part).is_none()) =>
                {
                    tests.push(has_no_floats(&self.verbatim(part).code));
                }
                _ => tests.push(quote!(false)),
            }
        }
        let is_wanted = !tests.is_empty()
            && self.goal == Goal::Derivative
            && self.error_fates.at(&call.method) != ErrorFate::Dropped;
        is_wanted.then(|| self.ir.evaluate(quote!(#(#tests)&&*), Ty::Discrete).code)
    }

    /// Panics if the error in `result`, which `call` has made, has such floats and may be read.
    pub fn confirm_made_error(
        &mut self,
        call: &ExprMethodCall,
        result: &Value,
        has_no_floats: &TokenStream,
    ) {
        let (result, fate) = (&result.code, self.error_fates.at(&call.method));
        let is_harmless = quote!(#has_no_floats || !__rt::confirm::may_hold_reported(&#result));
        self.confirm_unread(&is_harmless, fate, call.method.span());
    }

    fn confirm_unread(&mut self, is_harmless: &TokenStream, fate: ErrorFate, span: Span) {
        self.marks.reports_floats = true;
        let is_read = match fate {
            ErrorFate::Returned => quote!(__depth.is_error_read()),
            _ => quote!(true),
        };
        self.ir
            .emit_plain(quote_spanned!(span=> __rt::confirm::may_report(#is_harmless, #is_read);));
    }
}

pub fn has_no_floats(place: &TokenStream) -> TokenStream {
    quote!((&__rt::Probe::of(&#place)).shadow::<__rt::Single>().is_inert())
}
