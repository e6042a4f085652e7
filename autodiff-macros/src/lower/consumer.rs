//! The methods that end an iterator chain.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Result, spanned::Spanned};

use super::chain::is_named_as_iterator;
use super::scope::Binding;
use super::stream::Stream;
use super::syntax::{bare, given_type, is_place};
use super::{Lower, Shadow, Value, refuse};
use crate::foreign::HAS_ARRAYS;
use crate::ir::{Arm, Block, Branch, FlowKind, Form, Int, Place, ShadowType, Step, Stmt, Ty};
use crate::words::among;

/// No other type of std has these, so whatever they follow is an iterator.
const CONSUMERS: &str = "sum product fold try_fold collect for_each reduce count unzip partition max_by min_by max_by_key \
    min_by_key find find_map position any all";

/// A consumer as a loop over `items`. Its closure is `f`, and any argument before that is `a`.
fn as_loop(name: &str, span: Span) -> Option<TokenStream> {
    let keep_best = |replaces: TokenStream| {
        quote_spanned!(span=> let mut best = None;
            for item in items {
                __plain!(__rt::holds(&best, &item));
                let replaces: bool = __plain!(match &best { Some(old) => #replaces, None => true });
                if replaces { best = Some(item); }
            }
            best)
    };
    let keep_best_key = |replaces: TokenStream| {
        quote_spanned!(span=> let (mut best, mut best_key) = (None, None);
            for item in items {
                __plain!(__rt::holds(&best, &item));
                let replaces: bool = __plain!({
                    let key = Some(__rt::key(&item, f));
                    let replaces = matches!(best_key, None) || #replaces;
                    if replaces { best_key = key; }
                    replaces
                });
                if replaces { best = Some(item); }
            }
            best)
    };
    Some(match name {
        "fold" => {
            quote_spanned!(span=> let mut folded = a; for item in items { folded = f(folded, item); } folded)
        }
        "for_each" => quote_spanned!(span=> for item in items { f(item); }),
        "count" => {
            quote_spanned!(span=> let mut count = 0usize; for _ in items { count += 1; } count)
        }
        "last" => {
            quote_spanned!(span=> let mut last = None; for item in items { last = Some(item); } last)
        }
        "reduce" => quote_spanned!(span=> let mut folded = None;
            for item in items {
                __plain!(__rt::holds(&folded, &item));
                folded = Some(match folded { Some(so_far) => f(so_far, item), None => item });
            }
            folded),
        "try_fold" => quote_spanned!(span=> 'tried: {
            let mut folded = a;
            for item in items {
                let attempt = f(folded, item);
                match __view!(__rt::try_step(attempt), Some(attempt[0])) {
                    Ok(next) => folded = next,
                    Err(failed) => break 'tried failed,
                }
            }
            __view!(__rt::FromSuccess::from_success(folded), Some(folded))
        }),
        "max_by" => keep_best(quote_spanned!(span=> __rt::compare(old, &item, f).is_le())),
        "min_by" => keep_best(quote_spanned!(span=> __rt::compare(old, &item, f).is_gt())),
        "max_by_key" => keep_best_key(quote_spanned!(span=> best_key <= key)),
        "min_by_key" => keep_best_key(quote_spanned!(span=> best_key > key)),
        "max" => keep_best(quote_spanned!(span=> *old <= item)),
        "min" => keep_best(quote_spanned!(span=> *old > item)),
        "find" => {
            quote_spanned! {span=>
                'found: {
                    for item in items { let is_it: bool = f(&item); if is_it { break 'found Some(item); } }
                    None
                }
            }
        }
        "find_map" => {
            quote_spanned!(span=> 'found: { for item in items { if let Some(it) = f(item) { break 'found Some(it); } } None })
        }
        "nth" => {
            quote_spanned!(span=> 'found: { for item in items.skip(a) { break 'found Some(item); } None })
        }
        "position" => quote_spanned!(span=> 'found: {
            for (i, item) in items.enumerate() { let is_it: bool = f(item); if is_it { break 'found Some(i); } }
            None
        }),
        "any" => {
            quote_spanned! {span=>
                'found: {
                    for item in items { let is_it: bool = f(item); if is_it { break 'found true; } }
                    false
                }
            }
        }
        "all" => {
            quote_spanned! {span=>
                'found: {
                    for item in items { let is_it: bool = f(item); if !is_it { break 'found false; } }
                    true
                }
            }
        }
        "unzip" => {
            quote_spanned!(span=> let (mut firsts, mut seconds) = (__rt::Vec::new(), __rt::Vec::new());
            for (first, second) in items { firsts.push(first); seconds.push(second); }
            (firsts, seconds))
        }
        "partition" => {
            quote_spanned!(span=> let (mut yes, mut no) = (__rt::Vec::new(), __rt::Vec::new());
            for item in items { let is_it: bool = f(&item); if is_it { yes.push(item); } else { no.push(item); } }
            (yes, no))
        }
        _ => return None,
    })
}

impl Lower<'_> {
    /// Lowers `call` if it is a method of `Iterator`.
    pub(super) fn iterator_method(
        &mut self,
        call: &ExprMethodCall,
        expected: &Ty,
    ) -> Result<Option<Value>> {
        let (name, span, whole) = (
            call.method.to_string(),
            call.method.span(),
            Expr::MethodCall(call.clone()),
        );
        if self.is_stream(&whole) {
            return self.iterator_value(&whole).map(Some);
        }
        if !self.follows_iterator(call) {
            return Ok(None);
        }
        if among(
            &name,
            "count position rposition any all len size_hint contains is_sorted",
        ) && self.only_observes(&whole)
        {
            return Ok(Some(self.observed(&whole)));
        }
        let resumes = among(
            &name,
            "next next_back peek nth find find_map position any all try_fold len",
        ) && is_place(&call.receiver);
        let stream = if resumes || name.starts_with("next") {
            self.held_stream(&call.receiver)?
        } else {
            self.stream(&call.receiver)?
        };
        let value = match name.as_str() {
            "sum" | "product" => self.total(&stream, call, expected)?,
            "collect" => self.collect_as(stream, call, expected)?,
            "next" | "next_back" => {
                let (source, name) = (&stream.source, &call.method);
                self.next(&stream, quote_spanned!(span=> (#source).#name()))?
            }
            "last" if stream.stages.is_empty() && !stream.item.calls_closure() => {
                let source = &stream.source;
                self.next(&stream, quote_spanned!(span=> __rt::last_item(#source)))?
            }
            "peek" => {
                let source = &stream.source;
                let peeked =
                    self.next(&stream, quote_spanned!(span=> (#source).peek().cloned()))?;
                self.template(
                    quote_spanned!(span=> __view!(peeked.as_ref(), Some(&peeked[0]))),
                    [("peeked", peeked.into())],
                )?
            }
            "len" => {
                let source = &stream.source;
                self.evaluate(
                    quote!(::core::iter::ExactSizeIterator::len(#source)),
                    Ty::Int,
                )
            }
            _ => {
                let way_out = "collect the iterator first, or use a `for` loop";
                let code = as_loop(&name, span)
                    .ok_or_else(|| refuse(&call.method, "through this iterator method", way_out))?;
                let mut operands: Vec<(&str, Binding)> = vec![("items", stream.into())];
                for (position, arg) in call.args.iter().enumerate() {
                    operands.push(if position + 1 == call.args.len() && name != "nth" {
                        ("f", self.callable(arg)?.into())
                    } else {
                        ("a", self.expr(arg)?.into())
                    });
                }
                self.template(code, operands)?
            }
        };
        Ok(Some(value))
    }

    fn follows_iterator(&self, call: &ExprMethodCall) -> bool {
        let (name, receiver) = (call.method.to_string(), bare(&call.receiver));
        if name == "collect" || self.is_stream(receiver) {
            return true;
        }
        let Expr::MethodCall(inner) = receiver else {
            return false;
        };
        // `x.map(f).sum()` suits arrays too, so rustc is left to choose. It would finish each
        // `map` of an iterator before the next, which only a side effect could tell.
        if name == "sum" && call.turbofish.is_none() && !self.suggests_iterator(receiver) {
            let is_map =
                |expr: &Expr| matches!(expr, Expr::MethodCall(call) if call.method == "map");
            let earlier = bare(&inner.receiver);
            return is_map(receiver) && is_map(earlier) && !self.only_observes(earlier);
        }
        let is_named = is_named_as_iterator(&inner.method.to_string());
        among(&name, CONSUMERS) && (is_named || self.may_be_stream(receiver))
    }

    /// An iterator that leaves the function or meets another: its items are computed now.
    pub(super) fn iterator_value(&mut self, expr: &Expr) -> Result<Value> {
        let stream = self.stream(expr)?;
        let items = self.collect_ahead(&stream)?;
        let (code, ty) = (
            items.code.clone(),
            Ty::Iterator(Box::new(items.ty.element())),
        );
        Ok(self.derived(
            quote_spanned!(expr.span()=> ::core::iter::IntoIterator::into_iter(#code)),
            ty,
            items,
            FlowKind::Move,
        ))
    }

    /// A variable that a loop builds up. It has a shadow from the start.
    pub(super) fn accumulator(&mut self, start: TokenStream, ty: Ty) -> Value {
        let start = self.evaluate(start, ty);
        self.scratch(start)
    }

    /// The accumulator's final value. It is constant unless something flowed into it.
    fn finished(&mut self, accumulator: Value, is_active: bool) -> Value {
        let ty = accumulator
            .var
            .map_or(Ty::Unknown, |var| self.vars[var].ty.clone());
        let value = Value {
            ty,
            fresh: true,
            ..accumulator
        };
        self.copy(if is_active { value } else { value.constant() })
    }

    fn total(&mut self, stream: &Stream, call: &ExprMethodCall, expected: &Ty) -> Result<Value> {
        let (span, given, is_sum) = (call.method.span(), given_type(call), call.method == "sum");
        let written = given.map_or(Ty::Unknown, |ty| self.ty(ty));
        if let Ty::Optional(_) = written {
            return Err(refuse(
                call,
                "through a sum of options or results",
                "collect them first, then sum",
            ));
        }
        let (start, given) = (
            if is_sum {
                quote!(empty_sum)
            } else {
                quote!(empty_product)
            },
            given.iter(),
        );
        let ty = if expected.is_float() {
            written.refined(expected.peeled())
        } else {
            written
        };
        let total = self.accumulator(quote_spanned!(span=> __rt::#start #(::<#given>)* ()), ty);
        let (Some(var), mut is_active) = (total.var, false) else {
            return Ok(total);
        };
        self.drive(stream, &mut |this, item, _| {
            is_active |= item.is_active();
            this.vars[var].ty = this.vars[var].ty.clone().refined(item.ty.peeled());
            let total = Value {
                ty: this.vars[var].ty.clone(),
                ..total.clone()
            };
            let code = match (is_sum, total.ty.is_float()) {
                (true, true) => quote_spanned!(span=> total = total + item),
                (true, false) => quote_spanned!(span=> __add!(total, item)),
                (false, true) => quote_spanned!(span=> total = total * item),
                (false, false) => {
                    quote_spanned!(span=> total = total * __view!(__rt::number(&total, item), item))
                }
            };
            this.template(code, [("total", total.into()), ("item", item.into())])
                .map(drop)
        })?;
        Ok(self.finished(total, is_active))
    }

    /// The items in a `Vec`.
    pub(super) fn collect(&mut self, stream: &Stream) -> Result<Value> {
        let stream = self.stored(stream.clone());
        let (source, span) = (&stream.source, stream.span);
        let start = if stream.stages.is_empty() {
            quote!(__rt::room_for(&#source))
        } else {
            quote!(__rt::Vec::new())
        };
        let items = self.accumulator(start, Ty::Unknown.sequence());
        let (Some(var), mut is_active) = (items.var, false) else {
            return Ok(items);
        };
        self.drive(&stream, &mut |this, mut item, labels| {
            is_active |= item.is_active();
            this.vars[var].ty = item.ty.clone().sequence();
            let position = if stream.stages.is_empty() {
                Int::Var(labels.counter)
            } else {
                this.length(&items)
            };
            let (from, kind) = (this.place_of(&mut item), item.flow_kind());
            let (list, code) = (&items.code, &item.code);
            this.emit_plain(quote_spanned!(span=> #list.push(#code);));
            if let Some(from) = from {
                this.flow_into(
                    Place::from(var).then(Step::Index(position)),
                    &Shadow::At(from),
                    kind,
                    item.ty.has_exclusive(),
                    span,
                );
            }
            Ok(())
        })?;
        Ok(self.finished(items, is_active))
    }

    fn collect_as(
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
            let code = quote_spanned!(span=> let all: #given = 'tried: {
                let mut all = __rt::Vec::new();
                for item in items {
                    match __view!(__rt::Fallible::split(item), Some(item[0])) {
                        Ok(next) => all.push(next),
                        Err(failure) => break 'tried __rt::Retry::again(failure),
                    }
                }
                __view!(__rt::FromSuccess::from_success(all), Some(all))
            }; all);
            return self.template(code, [("items", stream.into())]);
        }
        let items = self.collect(&stream)?;
        let code = &items.code;
        if !items.is_active() {
            let ty = if written.is_sequence() {
                written.refined(&items.ty)
            } else {
                written
            };
            return Ok(self.evaluate(
                quote_spanned!(span=> ::core::iter::Iterator::collect::<#given>(#code.into_iter())),
                ty,
            ));
        }
        let is_map = |token: proc_macro2::TokenTree| among(&token.to_string(), "HashMap BTreeMap");
        if given
            .clone()
            .into_iter()
            .take_while(|token| token.to_string() != "<")
            .any(is_map)
        {
            return Err(refuse(
                &call.method,
                "into a map",
                "collect into a `Vec`, and keep positions in the map",
            ));
        }
        // An array of another crate has none of a slice's methods.
        let ty = if HAS_ARRAYS && !written.is_sequence() {
            written
        } else {
            items.ty.clone().refined(&written)
        };
        let code = quote_spanned!(span=> __rt::collected::<#given, _>(#code));
        Ok(self.derived(code, ty, items, FlowKind::Move))
    }

    /// The user's item, if `tagged` gives one of the stream's.
    fn next(&mut self, stream: &Stream, tagged: TokenStream) -> Result<Value> {
        let span = stream.span;
        let join = self.open_join(Ty::Unknown, span);
        let some = |item: Value| {
            let code = &item.code;
            Value::aggregate(
                quote!(__rt::Some(#code)),
                item.ty.clone().optional(),
                &[(vec![Step::PAYLOAD], item.clone())],
            )
        };
        let found = self.item_arm(join, quote!(Some), &stream.item, some)?;
        let block = Block {
            stmts: Vec::new(),
            tail: quote!(__rt::None),
        };
        let ended = Arm {
            flag: self.temporary("took", Ty::Discrete, span),
            pattern: quote!(_),
            block,
        };
        let form = Form::Match(tagged);
        Ok(self.close_join(
            join,
            Stmt::Branch(Branch {
                result: self.joins[join].var,
                form,
                arms: vec![found, ended],
            }),
        ))
    }

    /// `array.map(f)`, `option.map(f)` or `array::from_fn(f)`. `opened` is a builder of the result
    /// and the arguments for `f`, whose derivatives are the elements of `source`.
    pub(super) fn build_each(
        &mut self,
        opened: TokenStream,
        source: Option<&Value>,
        closure: &Expr,
        wrap: fn(Ty) -> Ty,
    ) -> Result<Value> {
        let (span, closure) = (closure.span(), self.callable(closure)?);
        let opened = self.evaluate(opened, Ty::Unknown).code;
        let builder = self.evaluate(quote!(#opened.0), Ty::Unknown).code;
        let builder_var = self.vars.newest();
        self.vars[builder_var].mutable = true;
        let stream = match source {
            Some(source) => {
                let ty = Ty::Iterator(Box::new(source.ty.element()));
                self.stream_over(source.clone().seen_as(quote!(#opened.1), ty))
            }
            None => self.stream(&syn::parse_quote_spanned!(span=> 0..__plain!(#opened.1)))?,
        };
        let (result, mut is_active) = (self.temporary("v", Ty::Unknown, span), false);
        self.stmts.push(Stmt::Declare(result, None));
        self.drive(&stream, &mut |this, item, labels| {
            let position = Int::Var(labels.counter);
            let mut value = this.apply(&closure, vec![item], &Ty::Unknown)?;
            this.vars[result].ty = wrap(value.ty.clone());
            let from = this.place_of(&mut value);
            let code = &value.code;
            this.emit_plain(quote_spanned!(span=> __rt::Builder::put(&mut #builder, #code);));
            if let Some(from) = from {
                is_active = true;
                let kind = value.flow_kind();
                this.flow_into(
                    Place::from(result).then(Step::Index(position)),
                    &Shadow::At(from),
                    kind,
                    value.ty.has_exclusive(),
                    span,
                );
            }
            Ok(())
        })?;
        let code = quote_spanned!(span=> __rt::Builder::finish(#builder));
        self.stmts.push(Stmt::define(result, code));
        let name = self.name(result);
        self.stmts
            .push(Stmt::Link(result, ShadowType::OfValue(quote!(#name))));
        Ok(self.fresh_value(result, is_active))
    }
}
