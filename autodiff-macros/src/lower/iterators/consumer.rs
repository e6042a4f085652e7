//! The methods that end an iterator chain.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Result, spanned::Spanned};

use crate::ir::{Arm, Block, FlowKind, Form, Ty};
use crate::known::{Fact, Receiver, Template, WrittenArgument};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Stream};
use crate::lower::model::stream::Pace;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{given_type, is_place};
use crate::lower::syntax::refusal::refuse;

impl Lower<'_> {
    /// Lowers `call` if it is a method of `Iterator`.
    pub fn iterator_method(
        &mut self,
        call: &ExprMethodCall,
        expected: &Ty,
    ) -> Result<Option<Value>> {
        let (name, span, whole) = (
            call.method.to_string(),
            call.method.span(),
            Expr::MethodCall(call.clone()),
        );
        if crate::neighbours::returns_iterator(&call.method) {
            return Ok(None);
        }
        let is_drawn = self.drawn_variable(&call.receiver).is_some();
        match &*name {
            "next" if is_drawn => return self.draw(call).map(Some),
            "len" | "size_hint" | "peek" | "next_back" | "draw_item" if is_drawn => {
                return Ok(None);
            }
            _ => {}
        }
        if self.is_stream(&whole) {
            return self.iterator_value(&whole).map(Some);
        }
        if !self.follows_iterator(call) {
            return Ok(None);
        }
        if Fact::ObservesItems.holds_for(&name) && !is_drawn && self.scope.only_observes(&whole) {
            return Ok(Some(self.observed(&whole)));
        }
        let may_fail = matches!(expected, Ty::Optional(_))
            || given_type(call).is_some_and(|ty| matches!(self.ty(ty), Ty::Optional(_)));
        if Fact::Resumes.holds_for(&name) && name != "nth" {
            self.note_pace(&call.receiver, Pace::OneByOne);
        } else if Fact::Folds.holds_for(&name) && !may_fail {
            self.note_pace(&call.receiver, Pace::Folded);
        }
        let resumes = Fact::Resumes.holds_for(&name) && is_place(&call.receiver) && !is_drawn;
        let stream = if resumes || name.starts_with("next") {
            self.held_stream(&call.receiver)?
        } else {
            self.stream(&call.receiver)?
        };
        let stream = self.before_arguments(stream, &call.args);
        if name == "next_back" {
            super::chain::check_reversible(&stream, &call.method)?;
        }
        let value = match name.as_str() {
            "sum" | "product" | "collect"
                if let Some(total) = self.own_total(&stream, call, expected)? =>
            {
                total
            }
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
                self.ir.evaluate(
                    quote!(::core::iter::ExactSizeIterator::len(#source)),
                    Ty::Int,
                )
            }
            _ => {
                let way_out = "collect the iterator first, or use a `for` loop";
                let find = |name: &str| Template::find(name, call.args.len(), &[Receiver::Items]);
                let template = find(&format!("__{name}_into"))
                    .filter(|_| expected.has_floats())
                    .or_else(|| find(&name))
                    .ok_or_else(|| refuse(&call.method, "through this iterator method", way_out))?;
                let mut operands: Vec<(&str, Binding)> = vec![("items", stream.into())];
                for (&operand, arg) in template.operands.iter().zip(&call.args) {
                    operands.push((
                        operand,
                        match Template::is_closure(operand) {
                            true => self.callable(arg)?.into(),
                            false => self.expr(arg)?.into(),
                        },
                    ));
                }
                self.template(
                    template.write(&call.method, WrittenArgument::Other, quote!()),
                    operands,
                )?
            }
        };
        Ok(Some(value))
    }

    /// An iterator that leaves the function or meets another: its items are computed now.
    pub fn iterator_value(&mut self, expr: &Expr) -> Result<Value> {
        let stream = self.stream(expr)?;
        let stream = self.with_exact_length(stream, self.possible_takers())?;
        let items = self.collect_ahead(&stream)?;
        let (code, ty) = (
            items.code.clone(),
            Ty::Iterator(Box::new(items.ty.element())),
        );
        Ok(self.ir.derived(
            quote_spanned!(expr.span()=> ::core::iter::IntoIterator::into_iter(#code)),
            ty,
            items,
            FlowKind::Move,
        ))
    }

    fn total(&mut self, stream: &Stream, call: &ExprMethodCall, expected: &Ty) -> Result<Value> {
        let (span, given, is_sum) = (call.method.span(), given_type(call), call.method == "sum");
        let written = given.map_or(Ty::Unknown, |ty| self.ty(ty));
        if let Ty::Optional(number) = written.clone().refined(expected) {
            let (method, number) = (
                &call.method,
                match *number {
                    Ty::Float(Some(name)) => Some(quote_spanned!(span=> ::<#name>)),
                    _ => None,
                },
            );
            let finish = quote_spanned!(span=> let all = all.into_iter().#method #number());
            return self.unless_one_fails(
                stream.clone(),
                call,
                Some(quote_spanned!(span=> #finish;)),
            );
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
        let total = self
            .ir
            .accumulator(quote_spanned!(span=> __rt::#start #(::<#given>)* ()), ty);
        let (Some(var), mut is_active) = (total.var, false) else {
            return Ok(total);
        };
        self.drive(stream, &mut |this, item, _| {
            is_active |= item.is_active();
            this.ir.vars[var].ty = this.ir.vars[var].ty.clone().refined(item.ty.peeled());
            let total = Value {
                ty: this.ir.vars[var].ty.clone(),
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
        Ok(self.ir.finished(total, is_active))
    }

    /// The user's item, if `tagged` gives one of the stream's.
    fn next(&mut self, stream: &Stream, tagged: TokenStream) -> Result<Value> {
        let span = stream.span;
        let join = self.joins.open(&mut self.ir, Ty::Unknown, span);
        let some = |item: Value| {
            let code = &item.code;
            Value::holding(quote!(__rt::Some(#code)), item)
        };
        let found = self.item_arm(join, quote!(Some), &stream.item, some)?;
        let block = Block {
            stmts: Vec::new(),
            tail: quote!(__rt::None),
        };
        let ended = Arm {
            flag: self.ir.flag(span),
            pattern: quote!(_),
            block,
        };
        let form = Form::Match(tagged);
        Ok(self
            .joins
            .close_branch(&mut self.ir, join, form, vec![found, ended]))
    }
}
