//! Calls to the methods of std that the compiler knows.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Expr, ExprMethodCall, Ident, Result, spanned::Spanned};

use crate::ir::{FlowKind, Step, Ty};
use crate::known::{Fact, Receiver, Template, WrittenArgument};
use crate::lower::checks::unseen_writes::may_hide_a_write;
use crate::lower::context::Lower;
use crate::lower::model::scope::Binding;
use crate::lower::model::value::Value;
use crate::lower::syntax::aliases::{Hints, answer_if_empty, writes_parameters};
use crate::lower::syntax::forms::bare;
use crate::lower::syntax::paths::is_capitalised;

impl Lower<'_> {
    /// Lowers `call` if it is one of the methods that the compiler knows.
    pub fn library_method(
        &mut self,
        call: &ExprMethodCall,
        receiver: &Value,
        expected: &Ty,
    ) -> Result<Option<Value>> {
        let (name, text, span, arity) = (
            &call.method,
            call.method.to_string(),
            call.method.span(),
            call.args.len(),
        );
        let (ty, code) = (receiver.ty.peeled(), &receiver.code);
        if let Some(answer) = answer_if_empty(call)
            && matches!(ty, Ty::Optional(held) if held.has_exclusive())
            && writes_parameters(&call.args[0], 0, Hints::Taken)
        {
            let test = self.callable(&call.args[0])?;
            let code = quote_spanned!(span=> let is_so: bool = v.map_or(#answer, f); is_so);
            let operands = [("v", receiver.clone().into()), ("f", test.into())];
            return self.template(code, operands).map(Some);
        }
        if Fact::Observes.holds_for(&text)
            || !ty.is_unknown() && self.infer(&Expr::MethodCall(call.clone())).is_inert()
        {
            return Ok(self.observing_method(call, receiver));
        }
        if ty.is_unknown() && self.may_be_own(call, expected) {
            return Ok(None);
        }
        if Fact::Copies.holds_for(&text) && arity == 0 {
            self.check_is_std_into(name, receiver);
            if let Some(converted) = self.conversion(call, receiver) {
                return Ok(Some(converted));
            }
            let copy = self.copied_by(call, receiver);
            let is_borrowed = matches!(receiver.ty, Ty::Shared(_));
            if Fact::Clones.holds_for(&text) || text == "into" && is_borrowed {
                self.ir.confirm_clone(receiver, &copy, span);
            }
            return Ok(Some(copy));
        }
        let (is_sequence, is_optional) =
            (matches!(ty, Ty::Sequence(_)), matches!(ty, Ty::Optional(_)));
        match (text.as_str(), arity) {
            ("to_f64" | "to_f32", 0) => {
                let float = Ident::new(&text[3..], span);
                return Ok(Some(self.converted(
                    quote_spanned!(span=> #code.#name()),
                    Ty::Float(Some(float)),
                    receiver.clone(),
                )));
            }
            ("map", 1) if is_sequence || is_optional || ty.is_unknown() => {
                let wrap = if is_sequence {
                    Ty::sequence
                } else if is_optional {
                    Ty::optional
                } else {
                    |_| Ty::Unknown
                };
                let source = self.ir.keep(receiver.clone());
                let opened = &source.code;
                return self
                    .build_each(
                        quote_spanned!(span=> __rt::Mappable::open(#opened)),
                        Some(&source),
                        &call.args[0],
                        wrap,
                    )
                    .map(Some);
            }
            ("extend", 1) => return self.extend(call, receiver).map(Some),
            ("as_chunks", 0) => return self.as_chunks(call, receiver).map(Some),
            _ => {}
        }
        let receivers: &[Receiver] = match ty {
            Ty::Float(_) => &[Receiver::SureFloat, Receiver::Optional],
            Ty::Sequence(_) => &[Receiver::SureSequence, Receiver::Sequence],
            Ty::Optional(_) => &[Receiver::SureOptional, Receiver::Optional],
            Ty::Unknown => &[Receiver::Sequence, Receiver::Optional],
            _ => &[Receiver::Optional],
        };
        Template::find(&text, arity, receivers)
            .map(|template| self.templated_method(call, receiver, template))
            .transpose()
    }

    /// Runs a method that gives no float as it stands, unless it may write.
    fn observing_method(&mut self, call: &ExprMethodCall, receiver: &Value) -> Option<Value> {
        let (mut relowered, mut scope) = (call.clone(), self.scope.clone());
        let lends = receiver.ty.has_exclusive() && answer_if_empty(call).is_some();
        *relowered.receiver = if lends || receiver.writable && may_hide_a_write(call) {
            // The guards go by names.
            let name = Ident::new("__receiver", call.method.span());
            let named = match lends {
                true => self.ir.keep(receiver.clone()),
                false => receiver.clone(),
            };
            scope.bind(&name, named.into());
            syn::parse_quote!(#name)
        } else {
            Expr::Verbatim(receiver.code.clone())
        };
        let relowered = Expr::MethodCall(relowered);
        self.in_scope(scope, |this| {
            (this.scope.only_observes(&relowered)).then(|| this.observed(&relowered))
        })
    }

    fn templated_method(
        &mut self,
        call: &ExprMethodCall,
        receiver: &Value,
        template: &Template,
    ) -> Result<Value> {
        let (name, text, arity) = (&call.method, call.method.to_string(), call.args.len());
        let is_sequence = matches!(template.on, Receiver::Sequence | Receiver::SureSequence);
        let mut subject = if receiver.fresh && is_sequence && !Fact::OnlyReads.holds_for(&text) {
            self.ir.scratch(receiver.clone())
        } else {
            receiver.clone()
        };
        if is_sequence {
            subject = self.ir.whole(subject);
            self.ir.check_no_namesake(&subject, name);
        }
        if !is_sequence && Fact::EagerArgument.holds_for(&text) {
            subject = self.before(subject, &[&call.args[0]]);
        }
        let args: Vec<&Expr> = call
            .args
            .iter()
            .filter(|arg| is_sequence && !self.is_callable(arg))
            .collect();
        let mut subject = self.before_replacing(subject, &args);
        let seen = self.note_target(&subject, &args);
        if is_sequence && receiver.ty.is_unknown() {
            subject.ty = Ty::Unknown.sequence();
        }
        let error_test = self.error_without_floats(call);
        let mut operands: Vec<(&str, Binding)> = Vec::new();
        let named = template.operands.iter().copied().zip(&call.args);
        let (closures, values): (Vec<_>, Vec<_>) =
            named.partition(|(operand, _)| Template::is_closure(operand));
        let lowered = self.operands(values.iter().map(|(_, arg)| *arg))?;
        for ((operand, _), value) in values.into_iter().zip(lowered) {
            let value = self.ir.whole(value);
            self.ir.confirm_cloning_by(name, &value);
            if Fact::Stores.holds_for(&text) {
                self.note_written(call, &subject, &value);
                if subject.is_active() && subject.ty.element().has_exclusive() {
                    self.will_point_into(self.lenders(&call.args[arity - 1]), name);
                }
            }
            if text == "swap_with_slice" && subject.is_active() {
                self.vary(&call.args[0], &value, true);
            }
            operands.push((operand, value.into()));
        }
        self.confirm_target(seen, None);
        for (operand, closure) in closures {
            operands.push((operand, self.callable(closure)?.into()));
        }
        operands.push(("v", subject.into()));
        let first = match call.args.first().map(bare) {
            Some(Expr::Range(_)) => WrittenArgument::Range,
            Some(Expr::Closure(closure)) if !closure.inputs.is_empty() => {
                WrittenArgument::ClosureWithParameter
            }
            _ => WrittenArgument::Other,
        };
        let code = template.write(
            name,
            first,
            quote::ToTokens::to_token_stream(&call.turbofish),
        );
        let result = self.template(code, operands)?;
        if let Some(test) = error_test {
            self.confirm_made_error(call, &result, &test);
        }
        if text == "cloned" {
            self.ir.confirm_clone(receiver, &result, name.span());
        }
        Ok(result)
    }

    /// Whether a method on a receiver of unknown type is left for rustc to find, since other types
    /// than std's may have it. The runtime has siblings for those of std.
    fn may_be_own(&self, call: &ExprMethodCall, expected: &Ty) -> bool {
        let name = call.method.to_string();
        let last = call.args.last().map(bare);
        let is_constructor = matches!(last, Some(Expr::Path(path)) if path.path.segments.last()
            .is_some_and(|last| is_capitalised(&last.ident) && last.ident.to_string().contains(char::is_lowercase)));
        let takes_function = is_constructor || last.is_some_and(|last| self.is_callable(last));
        match name.as_str() {
            "to_vec" | "as_slice" => true,
            // Inlined where it is surely that of an `Option`, which is faster.
            "map" if takes_function => {
                let follows_optional = matches!(bare(&call.receiver), Expr::MethodCall(inner)
                    if Fact::GivesOptional.holds_for(&inner.method));
                !is_constructor && !follows_optional && !matches!(expected, Ty::Optional(_))
            }
            _ => Fact::NeedsFunction.holds_for(&name) && !takes_function,
        }
    }

    /// Records that a method stores `value` in its receiver.
    fn note_written(&mut self, call: &ExprMethodCall, receiver: &Value, value: &Value) {
        if value.is_active() {
            self.vary(&call.receiver, receiver, true);
        }
        if let (Some(var), "push") = (receiver.var, call.method.to_string().as_str()) {
            self.ir.vars[var].ty = self.ir.vars[var]
                .ty
                .clone()
                .refined(&value.ty.clone().sequence());
        }
    }

    fn extend(&mut self, call: &ExprMethodCall, receiver: &Value) -> Result<Value> {
        let (span, stream) = (call.method.span(), self.stream(&call.args[0])?);
        self.drive(&stream, &mut |this, item, _| {
            let (list, item) = (receiver.clone(), this.ir.whole(item));
            this.note_written(call, &list, &item);
            let code = quote_spanned!(span=> __flow!(v[__plain!(v.len())], item); __plain!(v.extend(::core::iter::once(item))););
            this.template(code, [("v", list.into()), ("item", item.into())]).map(drop)
        })?;
        Ok(Value::unit())
    }

    /// The arrays get copies of their floats' derivatives, and the rest shares its own.
    fn as_chunks(&mut self, call: &ExprMethodCall, receiver: &Value) -> Result<Value> {
        let (span, turbofish) = (call.method.span(), &call.turbofish);
        let (name, list) = (&call.method, self.ir.whole(receiver.clone()));
        let code = quote_spanned! {span=>
            let both = __plain!(v.#name #turbofish());
            let mut chunks = __plain!(__rt::chunks_of(&v[..], both));
            for i in 0..__plain!(chunks.len()) {
                let n: usize = __plain!(chunks[i].len());
                __flow!(chunks[i], v[i * n..i * n + n]);
            }
            let (start, end): (usize, usize) = (__plain!(v.len() - both.1.len()), __plain!(v.len()));
            (chunks, __view!(both.1, &v[start..end]))
        };
        self.template(code, [("v", list.into())])
    }

    /// `clone`, `into` and their like.
    fn copied_by(&mut self, call: &ExprMethodCall, receiver: &Value) -> Value {
        let (name, turbofish, receiver) = (
            &call.method,
            &call.turbofish,
            self.ir.whole(receiver.clone()),
        );
        self.ir.check_no_namesake(&receiver, name);
        let (code, ty) = (&receiver.code, receiver.ty.peeled());
        let code = quote_spanned!(name.span()=> #code.#name #turbofish());
        let is_single = receiver.ty.references() <= 1;
        let ty = match name.to_string().as_str() {
            "into" if ty.is_float() => {
                let result = self
                    .ir
                    .derived(code, Ty::Unknown, receiver, FlowKind::Convert);
                if result.is_active() {
                    self.ir.confirm_conversion(&result);
                }
                return result;
            }
            // The result's type may not be known until later, so its shadow stays the receiver's.
            "try_into" => {
                let result = self.ir.evaluate(code, Ty::Unknown.optional());
                let held = self.ir.confirm_trying(receiver, &result, name.span());
                return Value::aggregate(result.code, result.ty, &[(vec![Step::PAYLOAD], held)]);
            }
            "to_vec" => ty.element().sequence(),
            "clone" | "to_owned" if is_single => ty.clone(),
            _ => Ty::Unknown,
        };
        let copy = self.ir.derived(code, ty, receiver.clone(), FlowKind::Copy);
        self.ir.confirm_std_copy(name, &receiver, &copy);
        copy
    }

    /// `Some` of a float that `code` converts from `source`.
    pub fn converted(&mut self, code: TokenStream, float: Ty, source: Value) -> Value {
        let span = code.span();
        let converted = self.ir.derived(
            quote_spanned!(span=> __rt::converted(#code)),
            float.clone(),
            source,
            FlowKind::Convert,
        );
        let held = &converted.code;
        Value::aggregate(
            quote_spanned!(span=> Some(#held)),
            float.optional(),
            &[(vec![Step::PAYLOAD], converted.clone())],
        )
    }
}
