//! Gathering items in a collection.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Result, spanned::Spanned};

use crate::foreign::HAS_ARRAYS;
use crate::ir::{FlowKind, Int, ShadowType, Stmt, Ty};
use crate::lower::context::Lower;
use crate::lower::model::scope::Stream;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::given_type;

impl Lower<'_> {
    /// The items in a `Vec`.
    pub fn collect(&mut self, stream: &Stream) -> Result<Value> {
        let stream = self.stored(stream.clone());
        let (source, span) = (&stream.source, stream.span);
        let start = if stream.stages.is_empty() {
            quote!(__rt::room_for(&#source))
        } else {
            quote!(__rt::Vec::new())
        };
        let items = self.ir.accumulator(start, Ty::Unknown.sequence());
        let (Some(var), mut is_active) = (items.var, false) else {
            return Ok(items);
        };
        self.drive(&stream, &mut |this, mut item, labels| {
            is_active |= item.is_active();
            this.ir.vars[var].ty = item.ty.clone().sequence();
            let position = if stream.stages.is_empty() {
                Int::Var(labels.counter)
            } else {
                this.length(&items)
            };
            let from = this.ir.place_of(&mut item);
            let (list, code) = (&items.code, &item.code);
            this.ir
                .emit_plain(quote_spanned!(span=> #list.push(#code);));
            this.ir.flow_into_element(var, position, from, &item, span);
            Ok(())
        })?;
        Ok(self.ir.finished(items, is_active))
    }

    pub fn collect_as(
        &mut self,
        stream: Stream,
        call: &ExprMethodCall,
        expected: &Ty,
    ) -> Result<Value> {
        let (span, given) = (call.method.span(), given_type(call));
        let written = given
            .map_or(Ty::Unknown, |ty| self.ty(ty))
            .refined(expected);
        let given = given.map_or(quote!(_), |ty| quote!(#ty));
        if let Ty::Optional(_) = written {
            return self.unless_one_fails(stream, call, None);
        }
        if let Ty::Map(_) = written {
            let start = quote_spanned!(span=> <#given as ::core::default::Default>::default());
            return self.collect_map(&stream, start, written);
        }
        let items = self.collect(&stream)?;
        let code = &items.code;
        if !items.is_active() {
            let ty = if written.is_sequence() {
                written.refined(&items.ty)
            } else {
                written
            };
            return Ok(self.ir.evaluate(
                quote_spanned!(span=> ::core::iter::Iterator::collect::<#given>(#code.into_iter())),
                ty,
            ));
        }
        // An array of another crate has none of a slice's methods.
        let ty = if HAS_ARRAYS && !written.is_sequence() {
            written
        } else {
            items.ty.clone().refined(&written)
        };
        let code = quote_spanned!(span=> __rt::collected::<#given, _>(#code));
        Ok(self.ir.derived(code, ty, items, FlowKind::Move))
    }

    /// The first failure among the items, or else a success of `all` that they hold, once `finish` has run.
    pub fn unless_one_fails(
        &mut self,
        stream: Stream,
        call: &ExprMethodCall,
        finish: Option<TokenStream>,
    ) -> Result<Value> {
        let span = call.method.span();
        let given = given_type(call).map_or(quote!(_), |ty| quote!(#ty));
        let code = quote_spanned!(span=> let all: #given = 'tried: {
            let mut all = __rt::Vec::new();
            for item in items {
                match __view!(__rt::Fallible::split(item), Some(item[0])) {
                    Ok(next) => all.push(next),
                    Err(failure) => break 'tried __rt::Retry::again(failure),
                }
            }
            #finish
                __view!(__rt::FromSuccess::from_success(all), Some(all))
        }; all);
        self.template(code, [("items", stream.into())])
    }

    /// `array.map(f)`, `option.map(f)` or `array::from_fn(f)`. `opened` is a builder of the result
    /// and the arguments for `f`, whose derivatives are the elements of `source`.
    pub fn build_each(
        &mut self,
        opened: TokenStream,
        source: Option<&Value>,
        closure: &Expr,
        wrap: fn(Ty) -> Ty,
    ) -> Result<Value> {
        let (span, closure) = (closure.span(), self.callable(closure)?);
        let opened = self.ir.evaluate(opened, Ty::Unknown).code;
        let builder = self.ir.evaluate(quote!(#opened.0), Ty::Unknown).code;
        let builder_var = self.ir.vars.newest();
        self.ir.vars[builder_var].mutable = true;
        let stream = match source {
            Some(source) => {
                let ty = Ty::Iterator(Box::new(source.ty.element()));
                self.stream_over(source.clone().seen_as(quote!(#opened.1), ty))
            }
            None => self.stream(&syn::parse_quote_spanned!(span=> 0..__plain!(#opened.1)))?,
        };
        let (result, mut is_active) = (self.ir.temporary("v", Ty::Unknown, span), false);
        self.ir.stmts.push(Stmt::Declare(result, None));
        self.drive(&stream, &mut |this, item, labels| {
            let position = Int::Var(labels.counter);
            let mut value = this.apply(&closure, vec![item], &Ty::Unknown)?;
            this.ir.vars[result].ty = wrap(value.ty.clone());
            let from = this.ir.place_of(&mut value);
            let code = &value.code;
            this.ir
                .emit_plain(quote_spanned!(span=> __rt::Builder::put(&mut #builder, #code);));
            is_active |= from.is_some();
            this.ir
                .flow_into_element(result, position, from, &value, span);
            Ok(())
        })?;
        let code = quote_spanned!(span=> __rt::Builder::finish(#builder));
        self.ir.stmts.push(Stmt::define(result, code));
        let name = self.ir.name(result);
        self.ir
            .stmts
            .push(Stmt::Link(result, ShadowType::OfValue(quote!(#name))));
        Ok(self.ir.fresh_value(result, is_active))
    }
}
