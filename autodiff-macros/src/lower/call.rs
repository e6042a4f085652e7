//! Calls: sorting them into those that the compiler knows, and those that go to a sibling.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Result, spanned::Spanned};

use super::argument::{Argument, plain_arguments};
use super::library::takes_optional;
use super::method_names::{can_smuggle, exposes_bits, only_reads};
use super::names::is_capitalised;
use super::scope::Binding;
use super::syntax::{bare, root, variable_name};
use super::verbatim::watching;
use super::{Lower, Shadow, Value, refuse};
use crate::ir::{
    Call, Callee, FlowKind, Locate, Locator, Route, Step, Stmt, Ty, float_method_arity,
};
use crate::signature::Role;
use crate::words::among;

/// Whether the path is `Type::name` rather than that of a free function.
pub fn is_associated(path: &ExprPath) -> bool {
    let owner = path
        .path
        .segments
        .iter()
        .rev()
        .nth(1)
        .map(|segment| &segment.ident);
    path.qself.is_some()
        || owner.is_some_and(|owner| is_capitalised(owner) || Ty::named(owner, &[]) != Ty::Unknown)
}

/// Whether the path is an entry point, as in `energy::grad`.
fn is_entry_point(path: &ExprPath) -> bool {
    let name = path
        .path
        .segments
        .last()
        .map(|last| last.ident.to_string())
        .unwrap_or_default();
    path.path.segments.len() > 1
        && among(
            &name,
            "grad value_and_grad grad_into vjp jvp jacobian hvp hessian",
        )
}

/// Whether a call's result is a `&mut`, which its name or its use must tell.
fn returns_borrow(name: &syn::Ident, expected: &Ty) -> bool {
    name.to_string().ends_with("_mut") || matches!(expected, Ty::Exclusive(_))
}

/// The `f` of `x.map(f)` as `|item| f(item)`, which also suits functions without siblings of their own.
fn path_as_closure(call: &ExprMethodCall) -> Option<Expr> {
    let maps = among(&call.method.to_string(), "map mapv mapv_into mapv_inplace");
    match &call.args.iter().map(bare).collect::<Vec<_>>()[..] {
        [Expr::Path(path)] if maps => {
            Some(syn::parse_quote_spanned!(path.span()=> |__item| #path(__item)))
        }
        _ => None,
    }
}

pub fn callee_at(path: &ExprPath) -> Callee {
    if is_associated(path) || is_entry_point(path) {
        Callee::Associated(path.clone())
    } else {
        Callee::Function(path.path.clone())
    }
}

impl Lower<'_> {
    pub(super) fn call(&mut self, call: &ExprCall, expected: &Ty) -> Result<Value> {
        let args: Vec<&Expr> = call.args.iter().collect();
        let binding = variable_name(&call.func)
            .and_then(|name| self.scope.get(name))
            .cloned();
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
                    output,
                    call.span(),
                ));
            }
            (_, Some(Binding::Variable(variable))) => {
                return Err(self.inline_next_time(&variable, &call.func));
            }
            (Expr::Path(path), None) => path,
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
        if is_capitalised(name) {
            return self.construct(&path.path, call);
        }
        let arguments = self.arguments(None, &args)?;
        if returns_borrow(name, expected) {
            return self.accessor_call(callee_at(path), arguments, call.span());
        }
        let plain =
            plain_arguments(&arguments).map(|args| quote_spanned!(call.span()=> #path(#(#args),*)));
        Ok(self.emit_call(callee_at(path), arguments, plain, Ty::Unknown, call.span()))
    }

    /// A closure may write what it has captured through each `&mut` that it takes.
    fn lend_to_closure(&mut self, closure: &Value, arguments: &[Argument]) {
        let mut parameters = self.parameters.iter().zip(&self.signature.params);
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

    pub(super) fn method_call(&mut self, call: &ExprMethodCall, expected: &Ty) -> Result<Value> {
        if let Some(fused) = super::arrays::without_mutable_view(call) {
            return self.method_call(&fused, expected);
        }
        let (name, text, turbofish) = (&call.method, call.method.to_string(), &call.turbofish);
        let is_static = matches!(bare(&call.receiver), Expr::Path(path)
            if path.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)));
        if is_static && can_smuggle(&text) && call.args.iter().any(|arg| self.is_active(arg)) {
            return Err(refuse(
                call,
                "into a static or a thread-local",
                "pass it as an argument, or store `detach(..)` of it",
            ));
        }
        if exposes_bits(&text) {
            return Err(refuse(
                call,
                "into its bits",
                "use float arithmetic, or call this on `detach(..)` of the value",
            ));
        }
        let lenders = self.lenders(&call.receiver);
        let outer = std::mem::replace(&mut self.item_lenders, lenders);
        let consumed = self.iterator_method(call, expected);
        self.item_lenders = outer;
        if let Some(value) = consumed? {
            return Ok(value);
        }
        let closure = path_as_closure(call).filter(|_| self.is_callable(&call.args[0]));
        let args: Vec<&Expr> = closure
            .as_ref()
            .map_or(call.args.iter().collect(), |f| vec![f]);
        let receiver = match bare(&call.receiver) {
            Expr::MethodCall(inner) if inner.method == "map" && takes_optional(&text) => {
                self.expecting(&call.receiver, &Ty::Unknown.optional())?
            }
            _ => self.place(&call.receiver, float_method_arity(&text).is_some())?,
        };
        if receiver.ty.is_float() && float_method_arity(&text) == Some(args.len()) {
            return self.float_method(None, name, receiver, &args);
        }
        let receiver = match among(
            &text,
            "take replace insert get_or_insert as_mut as_deref_mut",
        ) {
            true => self.own_temporary(&call.receiver, receiver),
            false => receiver,
        };
        self.check_not_repointed(&receiver, &args);
        self.confirm_receiver(call, &receiver);
        if let Some(value) = self.library_method(call, &receiver, expected)? {
            return Ok(value);
        }
        let receiver = self.named_borrow(&call.receiver, receiver, &args);
        let route = self.route(&call.receiver, &receiver, call);
        let may_change = receiver.writable
            || receiver.fresh && receiver.ty.references() == 0 && !only_reads(&text);
        let is_read_only = (receiver.is_active() || matches!(receiver.ty, Ty::Shared(_)))
            && !may_change
            && !receiver.writable
            && !receiver.ty.has_exclusive();
        let route = match route {
            Route::Direct if is_read_only => Route::ReadOnly,
            other => other,
        };
        let was_fresh = receiver.fresh;
        let receiver = if may_change && was_fresh {
            self.scratch(receiver)
        } else {
            receiver
        };
        let receiver = Value {
            writable: may_change,
            ..receiver
        };
        // A receiver that is passed by value is read only after the arguments, so they must not change it.
        let may_change = |arg: &&Expr| {
            self.may_write(arg)
                || self.may_change_unseen(&receiver, arg)
                || self.may_borrow_unseen(&receiver, arg)
        };
        let is_exposed = receiver.writable && !was_fresh && args.iter().any(may_change);
        let code = &receiver.code;
        let watch = is_exposed.then(|| {
            self.evaluate(quote_spanned!(name.span()=> &#code), Ty::Discrete)
                .code
        });
        let element = self.expected_element(&receiver);
        let original = receiver.clone();
        let arguments = self.arguments(Some((&call.receiver, receiver)), &args)?;
        if let Some(watch) = watch {
            self.emit_plain(quote_spanned!(name.span()=> __rt::Probe::of(#watch);));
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
        let is_value_used = self.is_value_used;
        self.is_value_used =
            is_value_used && !can_smuggle(&text) && arguments[0].arg.shadow.is_some();
        let value = self.emit_call(callee, arguments, plain, Ty::Unknown, name.span());
        self.is_value_used = is_value_used;
        if text == "to_vec" {
            self.confirm_clone(&original, &value, name.span());
        }
        Ok(value)
    }

    /// How to borrow a receiver that may have no derivative at all: a skipped field, a generator.
    fn route(&self, expr: &Expr, receiver: &Value, call: &ExprMethodCall) -> Route {
        let Some(variable) = root(expr).and_then(|name| self.scope.variable(name)) else {
            return Route::Direct;
        };
        if !receiver.is_active()
            || !receiver.ty.is_unknown()
            || call
                .args
                .iter()
                .any(|arg| self.is_active(arg) || self.is_callable(arg))
        {
            return Route::Direct;
        }
        let is_field = matches!(bare(expr), Expr::Field(_));
        let consumes = call.method.to_string().starts_with("into");
        match variable.value.ty {
            Ty::Shared(_) => Route::Shared,
            _ if self.viewed.contains(&variable.var) && !variable.starts_constant
                || only_reads(&call.method.to_string())
                || crate::foreign::only_reads(&call.method.to_string()) =>
            {
                Route::Direct
            }
            Ty::Exclusive(_) if is_field => Route::Exclusive,
            _ if variable.starts_constant && self.vars[variable.var].mutable && !consumes => {
                Route::Exclusive
            }
            _ => Route::Direct,
        }
    }

    /// Calls an operator's rule. `plain` is the operator itself.
    pub(super) fn call_sibling(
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
        let is_value_used = std::mem::replace(&mut self.is_value_used, true);
        let value = self.emit_call(callee, arguments, plain, Ty::Unknown, span);
        self.is_value_used = is_value_used;
        value
    }

    fn emit_call(
        &mut self,
        callee: Callee,
        arguments: Vec<Argument>,
        plain: Option<TokenStream>,
        ty: Ty,
        span: Span,
    ) -> Value {
        let has_shadows = arguments
            .iter()
            .any(|argument| argument.arg.shadow.is_some());
        if let Some(plain) = plain.clone().filter(|_| !has_shadows) {
            return self.evaluate(plain, ty);
        }
        let writes = arguments.iter().any(|argument| argument.arg.written);
        let watched = arguments
            .iter()
            .filter_map(|argument| argument.watched.clone());
        let watched: Vec<_> = watched
            .filter(|_| !matches!(callee, Callee::Operator(_)))
            .collect();
        let as_plain = plain
            .filter(|_| self.is_accessor || self.is_value_used && !writes)
            .map(|plain| watching(&watched, plain, span));
        let certain = arguments.iter().any(|argument| argument.is_certain);
        let (args, write_backs): (Vec<_>, Vec<_>) = arguments
            .into_iter()
            .map(|argument| (argument.arg, argument.write_back))
            .unzip();
        let checks = self.fingerprint_parameters(&callee, &args, span);
        let result = self.described(&super::names::callee_words(&callee), ty, span);
        self.call_results.push(result);
        self.stmts.push(Stmt::Call(Call {
            result,
            callee,
            args,
            certain,
            tolerant: self.signature.tolerant,
            as_plain,
            span,
        }));
        checks.into_iter().for_each(|check| self.emit_plain(check));
        for (shadow, from) in write_backs.into_iter().flatten() {
            self.flow_over(&shadow, Some(from), FlowKind::Copy, false, span);
        }
        self.fresh_value(result, true)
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
            self.temporary("at", Ty::Unknown, span),
            self.temporary("which", Ty::Int, span),
        );
        let result = self.temporary("v", Ty::Unknown.borrowed(true), span);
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
        self.stmts.push(Stmt::Locate(Locate {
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
            ..self.variable_value(result, false)
        })
    }
}
