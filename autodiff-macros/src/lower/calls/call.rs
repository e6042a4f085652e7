//! Calls: sorting them into those that the compiler knows, and those that go to a sibling.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{Expr, ExprCall, ExprMethodCall, Result, spanned::Spanned};

use super::argument::{Argument, plain_arguments};
use crate::ir::{Call, Callee, ErrorFate, FlowKind, Locate, Locator, Route, Step, Stmt, Ty};
use crate::known::{Fact, float_method_arity};
use crate::lower::builder::names::callee_words;
use crate::lower::checks::unseen_writes::watching;
use crate::lower::context::{Context, Lower};

use crate::lower::model::scope::{Binding, initial_value};
use crate::lower::model::value::{Goal, Shadow, Value};
use crate::lower::state::findings::Finding;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::{bare, variable_name};
use crate::lower::syntax::paths::{callee_at, is_capitalised, names_function};
use crate::lower::syntax::refusal::{refuse, refuse_bits};
use crate::neighbours::{self, ObjectMethod};
use crate::signature::{OwnerKind, Role, types};

/// Whether a call's result is a `&mut`, which its name or its use must tell.
fn returns_borrow(name: &syn::Ident, expected: &Ty) -> bool {
    name.to_string().ends_with("_mut") || matches!(expected, Ty::Exclusive(_))
}

/// Whether it seems to call a function of another crate's, whose result has that crate's methods.
fn is_foreign_call(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Call(call) if matches!(&*call.func, Expr::Path(function)
        if function.path.segments.len() > 1 && !neighbours::starts_near(&function.path)))
}

/// The `f` of `x.map(f)` as `|item| f(item)`, which also suits functions without siblings of their own.
fn path_as_closure(call: &ExprMethodCall) -> Option<Expr> {
    let maps = Fact::MapsElements.holds_for(&call.method);
    match &call.args.iter().map(bare).collect::<Vec<_>>()[..] {
        [Expr::Path(path)] if maps => {
            Some(syn::parse_quote_spanned!(path.span()=> |__item| #path(__item)))
        }
        _ => None,
    }
}

impl Lower<'_> {
    pub fn call(&mut self, call: &ExprCall, expected: &Ty) -> Result<Value> {
        let args: Vec<&Expr> = call.args.iter().collect();
        let is_used = self.context.is_value_used;
        let binding = self.scope.binding_of(&call.func).cloned();
        let path = match (bare(&call.func), binding) {
            (_, Some(Binding::ClosureParameter(closure, output))) => {
                let Shadow::At(captures) = closure.shadow.clone() else {
                    return Ok(self.plain(&Expr::Call(call.clone())));
                };
                let arguments = self.arguments(None, &args)?;
                self.lend_to_closure(&closure, &arguments);
                return Ok(self.emit_call(
                    Callee::Closure(closure.code.clone(), captures),
                    arguments,
                    None,
                    is_used,
                    output,
                    call.span(),
                ));
            }
            (_, Some(Binding::Variable(variable))) => {
                if self.findings.has(Finding::Called, &variable.site)
                    && let Some(value) = self.call_through_pointer(call, expected)?
                {
                    return Ok(value);
                }
                return Err(self.inline_next_time(&variable, &call.func));
            }
            (Expr::Path(path), None) => path,
            (func, None)
                if !matches!(func, Expr::Closure(_))
                    && let Some(value) = self.call_through_pointer(call, expected)? =>
            {
                return Ok(value);
            }
            _ => {
                let (closure, values) = (self.callable_in_place(&call.func)?, self.operands(args)?);
                return self.apply(&closure, values, &Ty::Unknown);
            }
        };
        if let Some(value) = self.library_function(path, call)? {
            return Ok(value);
        }
        let Some(name) = path.path.segments.last().map(|last| &last.ident) else {
            return Ok(Value::unit());
        };
        if !names_function(path) {
            return self.construct(&path.path, call);
        }
        // Each sibling would report this again, with a count of its own.
        if let Some(count) = path.path.get_ident().and_then(neighbours::parameter_count)
            && count != args.len()
        {
            let message =
                format!("`{name}` is called with the wrong number of arguments: it takes {count}");
            return Err(syn::Error::new(name.span(), message));
        }
        let arguments = self.arguments_of(name, None, &args)?;
        if returns_borrow(name, expected) {
            return self.accessor_call(callee_at(path), arguments, call.span());
        }
        let plain =
            plain_arguments(&arguments).map(|args| quote_spanned!(call.span()=> #path(#(#args),*)));
        Ok(self.emit_call(
            callee_at(path),
            arguments,
            plain,
            is_used,
            Ty::Unknown,
            call.span(),
        ))
    }

    /// A closure may write what it has captured through each `&mut` that it takes.
    fn lend_to_closure(&mut self, closure: &Value, arguments: &[Argument]) {
        let mut parameters = self.marks[Mark::Parameter]
            .iter()
            .zip(&self.signature.params);
        let role = parameters.find(|(var, _)| closure.var == Some(**var));
        let Some(Role::Closure(signature)) = role.map(|(_, param)| &param.role) else {
            return;
        };
        for (input, argument) in signature.inputs.iter().zip(arguments) {
            if self.ty(input).has_exclusive() {
                self.will_write_through(&argument.source);
            }
        }
    }

    pub fn method_call(&mut self, call: &ExprMethodCall, expected: &Ty) -> Result<Value> {
        let text = call.method.to_string();
        let is_static = matches!(bare(&call.receiver), Expr::Path(path)
            if path.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)));
        if is_static
            && Fact::Smuggles.holds_for(&text)
            && call.args.iter().any(|arg| self.scope.is_active(arg))
        {
            return Err(refuse(
                call,
                "into a static or a thread-local",
                "pass it as an argument, or store `detach(..)` of it",
            ));
        }
        if Fact::ExposesBits.holds_for(&text) {
            return Err(refuse_bits(call));
        }
        if let Some(value) = self.builder_chain(call, expected)? {
            return Ok(value);
        }
        if let Some(value) = self.map_method(call)? {
            return Ok(value);
        }
        let lenders = self.lenders(&call.receiver);
        let context = Context {
            item_lenders: lenders.into(),
            ..self.context.clone()
        };
        let consumed = self.within(context, |this| this.iterator_method(call, expected));
        if let Some(value) = consumed? {
            return Ok(value);
        }
        let closure = path_as_closure(call).filter(|_| self.is_callable(&call.args[0]));
        let args: Vec<&Expr> = closure
            .as_ref()
            .map_or(call.args.iter().collect(), |f| vec![f]);
        let receiver = match bare(&call.receiver) {
            Expr::MethodCall(inner)
                if inner.method == "map" && Fact::OnlyOfOptional.holds_for(&text) =>
            {
                self.expecting(&call.receiver, &Ty::Unknown.optional())?
            }
            _ => self.place(&call.receiver, float_method_arity(&text).is_some())?,
        };
        self.method_on(receiver, call, args, expected)
    }

    /// A function of its own, so that its large frame is not on the stack once for each link of a chain.
    fn method_on(
        &mut self,
        receiver: Value,
        call: &ExprMethodCall,
        args: Vec<&Expr>,
        expected: &Ty,
    ) -> Result<Value> {
        let (name, text, turbofish) = (&call.method, call.method.to_string(), &call.turbofish);
        if receiver.ty.is_float() && float_method_arity(&text) == Some(args.len()) {
            return self.float_method(None, name, receiver, &args);
        }
        let receiver = match Fact::ChangesOption.holds_for(&text) {
            true if receiver.fresh
                && receiver.ty.references() == 0
                && Fact::PassesBorrow.holds_for(&text) =>
            {
                self.ir.scratch(receiver)
            }
            true => self.ir.own_temporary(&call.receiver, receiver),
            false => receiver,
        };
        self.check_not_repointed(&receiver, &args);
        self.ir.confirm_receiver(call, &receiver);
        if let Some(value) = self.library_method(call, &receiver, expected)? {
            return Ok(value);
        }
        if let Some(count) = self.plain_count(call, &receiver) {
            return Ok(count);
        }
        if let Some(method) = self.judging_method(&receiver, name) {
            let args = self.operands(args)?;
            let (args, code) = (args.iter().map(|it| &it.code), &receiver.code);
            let verdict =
                quote_spanned!(name.span()=> __rt::discrete(#method(&mut *#code, #(#args),*)));
            return Ok(self.ir.evaluate(verdict, Ty::Unknown));
        }
        let receiver = self.named_borrow(&call.receiver, receiver, &args);
        let route = self.route(&call.receiver, &receiver, call);
        let may_change = receiver.writable
            || receiver.fresh && receiver.ty.references() == 0 && !Fact::OnlyReads.holds_for(&text);
        let is_read_only = (receiver.is_active() || matches!(receiver.ty, Ty::Shared(_)))
            && !may_change
            && !receiver.writable
            && !receiver.ty.has_exclusive();
        let route = match (route, neighbours::object_method(name)) {
            (_, Some(ObjectMethod::Writes)) => Route::ObjectMut,
            (_, Some(ObjectMethod::Reads)) | (Route::Direct, Some(_)) => Route::Object,
            (Route::Direct, None) if is_read_only => Route::ReadOnly,
            (other, _) => other,
        };
        let was_fresh = receiver.fresh;
        let receiver = if may_change && was_fresh {
            self.ir.scratch(receiver)
        } else {
            receiver
        };
        let receiver = Value {
            writable: may_change,
            ..receiver
        };
        // A receiver that is passed by value is read only after the arguments, so they must not change it.
        let may_change = |arg: &&Expr| {
            self.scope.may_write(arg)
                || self.may_change_unseen(&receiver, arg)
                || self.may_borrow_unseen(&receiver, arg)
        };
        let is_exposed = receiver.writable && !was_fresh && args.iter().any(may_change);
        let code = &receiver.code;
        let watch = is_exposed.then(|| {
            self.ir
                .evaluate(quote_spanned!(name.span()=> &#code), Ty::Discrete)
                .code
        });
        let element = self.ir.expected_element(&receiver);
        let original = receiver.clone();
        let arguments = self.arguments_of(name, Some((&call.receiver, receiver)), &args)?;
        if let Some(watch) = watch {
            self.ir
                .emit_plain(quote_spanned!(name.span()=> __rt::Probe::of(#watch);));
        }
        let callee = Callee::Method {
            name: name.clone(),
            turbofish: turbofish.clone(),
            route,
            element,
        };
        if returns_borrow(name, expected) {
            return self.accessor_call(callee, arguments, name.span());
        }
        let plain = plain_arguments(&arguments).map(|args| {
            let (receiver, args) = (&args[0], &args[1..]);
            quote_spanned!(name.span()=> #receiver.#name #turbofish(#(#args),*))
        });
        let is_used = self.context.is_value_used
            && !Fact::Smuggles.holds_for(&text)
            && arguments[0].arg.shadow.is_some();
        let value = self.emit_call(callee, arguments, plain, is_used, Ty::Unknown, name.span());
        if text == "to_vec" {
            self.ir.confirm_clone(&original, &value, name.span());
        }
        Ok(value)
    }

    /// The result of a plain method that only looks at its receiver, and gives no float. rustc confirms both.
    fn plain_count(&mut self, call: &ExprMethodCall, receiver: &Value) -> Option<Value> {
        let (name, code) = (&call.method, &receiver.code);
        let is_on_self = variable_name(&call.receiver).is_some_and(|it| it == "self");
        let is_of_std = Fact::OnlyReads.holds_for(name) || Fact::Mutates.holds_for(name);
        let is_constant = |arg: &Expr| !self.scope.is_active(arg) && !self.scope.may_write(arg);
        if !receiver.is_active()
            || !receiver.ty.is_unknown()
            || is_of_std && !is_on_self
            || !call.args.iter().all(is_constant)
            || !neighbours::only_counts(name, is_on_self)
        {
            return None;
        }
        let (span, turbofish) = (name.span(), &call.turbofish);
        let args = Vec::from_iter(call.args.iter().map(|arg| self.plain(arg).code));
        let count = quote_spanned!(span=> __rt::discrete(#code.#name #turbofish(#(#args),*)));
        let count = watching(&[quote_spanned!(span=> &#code)], count, span);
        Some(self.ir.evaluate(count, Ty::Unknown))
    }

    /// `<dyn Trait>::name`, if the receiver is a constant `&mut dyn Trait` that only compares the arguments.
    fn judging_method(&self, receiver: &Value, name: &syn::Ident) -> Option<TokenStream> {
        let written = self
            .parameter_type(receiver)
            .filter(|_| !receiver.is_active())?;
        let syn::Type::TraitObject(object) = types::bare(types::exclusive_referent(written)?)
        else {
            return None;
        };
        let Some(syn::TypeParamBound::Trait(bound)) = object.bounds.first() else {
            return None;
        };
        let of = neighbours::judging_trait(&bound.path.segments.last()?.ident, name)?;
        Some(quote_spanned!(name.span()=> <dyn #of>::#name))
    }

    /// How to borrow a receiver that may have no derivative at all: a skipped field, a generator.
    fn route(&self, expr: &Expr, receiver: &Value, call: &ExprMethodCall) -> Route {
        let Some(variable) = self.scope.root_of(expr) else {
            return Route::Direct;
        };
        if !receiver.is_active()
            || !receiver.ty.is_unknown()
            || call
                .args
                .iter()
                .any(|arg| self.scope.is_active(arg) || self.is_callable(arg))
        {
            return Route::Direct;
        }
        // A provided method has the shadow of `self`, though `Self` need not be `Differentiable` there.
        if self.signature.owner.kind == OwnerKind::Trait
            && variable_name(expr).is_some_and(|name| name == "self")
            && matches!(receiver.ty, Ty::Shared(_))
        {
            return Route::Direct;
        }
        let is_field = matches!(bare(expr), Expr::Field(_));
        let may_read_array = crate::foreign::only_reads(&call.method.to_string());
        let is_from_afar =
            || !is_field && initial_value(self.body, &variable.site).is_some_and(is_foreign_call);
        let consumes = call.method.to_string().starts_with("into")
            || neighbours::takes_receiver(&call.method, call.args.len()) && !is_from_afar();
        match variable.value.ty {
            Ty::Shared(_) => Route::Shared,
            _ if may_read_array && self.is_skipped(expr) => Route::Skipped,
            _ if self.marks.has(Mark::Viewed, variable.var) && !variable.starts_constant
                || Fact::OnlyReads.holds_for(&call.method)
                || may_read_array =>
            {
                Route::Direct
            }
            Ty::Exclusive(_) if is_field => Route::Exclusive,
            _ if variable.starts_constant && self.ir.vars[variable.var].mutable && !consumes => {
                Route::Exclusive
            }
            _ => Route::Direct,
        }
    }

    /// Calls an operator's rule. `plain` is the operator itself.
    pub fn call_sibling(
        &mut self,
        callee: Callee,
        values: Vec<Value>,
        plain: Option<TokenStream>,
        span: Span,
    ) -> Value {
        let arguments = values
            .into_iter()
            .map(|value| {
                self.argument(Value {
                    writable: value.ty.has_exclusive(),
                    ..value
                })
            })
            .collect();
        self.emit_call(callee, arguments, plain, true, Ty::Unknown, span)
    }

    fn emit_call(
        &mut self,
        callee: Callee,
        arguments: Vec<Argument>,
        plain: Option<TokenStream>,
        is_used: bool,
        ty: Ty,
        span: Span,
    ) -> Value {
        let has_shadows = arguments
            .iter()
            .any(|argument| argument.arg.shadow.is_some());
        if let Some(plain) = plain.clone().filter(|_| !has_shadows) {
            return self.ir.evaluate(plain, ty);
        }
        let writes = arguments.iter().any(|argument| argument.arg.written);
        let watched = arguments
            .iter()
            .filter_map(|argument| argument.watched.clone());
        let watched: Vec<_> = watched
            .filter(|_| !matches!(callee, Callee::Operator(_)))
            .collect();
        let name = callee.name();
        let error = name.map_or(ErrorFate::Read, |name| self.error_fates.at(name));
        // Only the sibling knows whether the error has differentiated floats.
        let may_lose = error == ErrorFate::Read
            && self.error_fates.takes_errors_apart
            && name.is_some_and(neighbours::is_fallible);
        let gives_items = name.is_some_and(neighbours::returns_iterator);
        let ty = if gives_items {
            Ty::Iterator(Box::default())
        } else {
            ty
        };
        let as_plain = plain
            .filter(|_| !may_lose)
            .filter(|_| self.goal == Goal::Place || is_used && !writes)
            .map(|plain| watching(&watched, plain, span));
        let certain = arguments.iter().any(|argument| argument.is_certain);
        let (args, write_backs): (Vec<_>, Vec<_>) = arguments
            .into_iter()
            .map(|argument| (argument.arg, argument.write_back))
            .unzip();
        let checks = self.fingerprint_parameters(&callee, &args, span);
        let result = self.ir.described(&callee_words(&callee), ty, span);
        self.marks[Mark::CallResult].push(result);
        self.ir.stmts.push(Stmt::Call(Call {
            result,
            callee,
            args,
            certain,
            tolerant: self.signature.tolerant,
            as_plain,
            error,
            gives_items,
            span,
        }));
        checks
            .into_iter()
            .for_each(|check| self.ir.emit_plain(check));
        for (shadow, from) in write_backs.into_iter().flatten() {
            self.ir
                .flow_over(&shadow, Some(from), FlowKind::Copy, false, span);
        }
        self.ir.fresh_value(result, true)
    }

    /// A call that returns a `&mut` into one of its arguments.
    fn accessor_call(
        &mut self,
        callee: Callee,
        arguments: Vec<Argument>,
        span: Span,
    ) -> Result<Value> {
        let Some(args) = plain_arguments(&arguments) else {
            return Err(syn::Error::new(
                span,
                "#[differentiate] cannot follow a `&mut` out of a function that takes a closure: return an index instead",
            ));
        };
        let (locator, selector) = (
            self.ir.temporary("at", Ty::Unknown, span),
            self.ir.temporary("which", Ty::Int, span),
        );
        let result = self.ir.temporary("v", Ty::Unknown.borrowed(true), span);
        let inside = |argument: &Argument| match (&argument.source, &argument.arg.shadow) {
            _ if !argument.arg.written => Shadow::None,
            (chosen @ Shadow::Choice(..), _) => chosen.clone().then(&Step::Located(locator)),
            (_, Some(place)) => Shadow::At(place.clone().then(Step::Located(locator))),
            (_, None) => Shadow::None,
        };
        let mut choices: Vec<Shadow> = arguments.iter().map(inside).collect();
        let shadow = if arguments
            .iter()
            .filter(|argument| argument.arg.written)
            .count()
            > 1
        {
            Shadow::Choice(selector, choices)
        } else {
            choices.retain(|choice| !matches!(choice, Shadow::None));
            choices.pop().unwrap_or_default()
        };
        self.ir.stmts.push(Stmt::Locate(Locate {
            locator,
            by: Locator::Accessor {
                result,
                selector,
                callee,
                args,
            },
        }));
        Ok(Value {
            shadow,
            ..self.ir.variable_value(result, false)
        })
    }
}
