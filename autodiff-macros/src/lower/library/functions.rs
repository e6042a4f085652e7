//! The free functions of std that move floats about, and `detach`.

use quote::{quote, quote_spanned};
use syn::{Expr, ExprCall, ExprPath, Ident, Result, parse_quote_spanned, spanned::Spanned};

use super::arrays::is_array_function;
use crate::foreign::{is_array, is_namesake};
use crate::ir::{FlowKind, Ty};
use crate::known::{ArrayConstructor, Fact, FloatFunction, StdType, float_method_arity};
use crate::lower::context::Lower;
use crate::lower::model::scope::Binding;
use crate::lower::model::value::Value;
use crate::lower::syntax::paths::{is_associated, iterator_function, last_names};
use crate::lower::syntax::refusal::refuse_bits;
use crate::signature::types;

impl Lower<'_> {
    /// Lowers `call` if it is one of the functions that the compiler knows.
    pub fn library_function(&mut self, path: &ExprPath, call: &ExprCall) -> Result<Option<Value>> {
        // `<f64>::exp`, as a macro has to write it.
        if let Some(owner) = path.qself.as_ref().filter(|it| it.as_token.is_none())
            && let Some(float) = types::ident(&owner.ty).filter(|_| self.ty(&owner.ty).is_float())
        {
            let member = &path.path.segments;
            return self.library_function(&syn::parse_quote!(#float::#member), call);
        }
        let ((owner, name), span) = (last_names(path), call.span());
        let args: Vec<&Expr> = call.args.iter().collect();
        let method = Ident::new(name.trim_start_matches("r#"), path.span());
        let float = path
            .path
            .segments
            .iter()
            .rev()
            .nth(1)
            .map_or(Ty::Unknown, |owner| {
                Ty::named(&owner.ident, &self.signature.floats)
            });
        let is_slice = path
            .qself
            .as_ref()
            .is_some_and(|owner| matches!(*owner.ty, syn::Type::Slice(_)));
        let owner_type = StdType::named(&owner);
        // An array's sizes are no floats, so a type that is given one there is the user's.
        let is_size = |arg: &&Expr| !self.infer(arg).has_floats();
        let constructor = ArrayConstructor::named(&name)
            .filter(|_| is_array(&owner) && !is_namesake(&path.path, 1));
        let in_module = |module: &str| owner == module || owner.is_empty() && path.qself.is_none();
        let borrows = |arg: &Expr| owner == "mem" || matches!(self.infer(arg), Ty::Exclusive(_));
        Ok(Some(match (name.as_str(), &args[..]) {
            _ if iterator_function(call).is_some() => {
                self.iterator_value(&Expr::Call(call.clone()))?
            }
            ("detach", [arg]) if !is_associated(path) => self.detach(path, arg)?,
            _ if is_array_function(&name, &args)
                && in_module("ndarray")
                && !is_namesake(&path.path, 0) =>
            {
                self.array_function(path, call)?
            }
            _ if constructor == Some(ArrayConstructor::FromSizes) && args.iter().all(is_size) => {
                self.constant_array(path, &args, None)?
            }
            (_, [sizes @ .., value])
                if constructor == Some(ArrayConstructor::FromSizesAndElement)
                    && sizes.iter().all(is_size)
                    && !self.scope.is_active(value) =>
            {
                self.constant_array(path, sizes, Some(value))?
            }
            ("from", [arg]) if self.has_own_from(&owner) => {
                let value = self.expr(arg)?;
                self.made_from(path, value)
            }
            ("from_fn", [closure]) if in_module("array") => {
                self.ir.check_is_std(&call.func, "from_fn");
                let turbofish = path
                    .path
                    .segments
                    .last()
                    .map(|last| &last.arguments)
                    .filter(|given| !given.is_none());
                let turbofish = turbofish.map_or(quote!(::<_, _, _>), |given| quote!(#given));
                self.build_each(
                    quote_spanned!(span=> __rt::new_array #turbofish (())),
                    None,
                    closure,
                    Ty::sequence,
                )?
            }
            ("swap", [first, _]) | ("replace", [first, _]) | ("take", [first])
                if in_module("mem") && borrows(first) =>
            {
                self.ir.check_is_std(&call.func, &name);
                self.exchange(&method, &args)?
            }
            ("drop" | "black_box" | "identity", [arg]) | ("new" | "from" | "clone", [arg])
                if owner_type.is_some_and(StdType::wraps) && name != "drop"
                    || matches!(&*owner, "mem" | "hint" | "convert")
                    || name == "drop" && owner.is_empty() =>
            {
                self.ir.check_is_std(&call.func, &name);
                let value = self.expr(arg)?;
                let value = self.ir.whole(value);
                let original = value.clone();
                let code = value.code.clone();
                // The result may hold the `&mut`. Only one that is handed straight back can be followed.
                if value.ty.has_exclusive() && name != "drop" && name != "clone" && owner != "Vec" {
                    let ty = match owner_type {
                        Some(_) => Ty::Unknown,
                        None => value.ty.clone(),
                    };
                    let value = Value {
                        writable: true,
                        ..value
                    };
                    let call = quote_spanned!(span=> #path(#code));
                    return Ok(Some(self.ir.copy(value.seen_as(call, ty))));
                }
                let source = if name == "drop" {
                    value.constant()
                } else {
                    value
                };
                let ty = if owner == "Vec" {
                    Ty::Unknown.sequence().refined(source.ty.peeled())
                } else {
                    Ty::Unknown
                };
                let result = self.ir.derived(
                    quote_spanned!(span=> #path(#code)),
                    ty,
                    source,
                    FlowKind::Copy,
                );
                if matches!(original.ty, Ty::Shared(_)) && (name == "clone" || name == "from") {
                    self.ir.confirm_clone(&original, &result, span);
                }
                if name == "from" {
                    self.ir.confirm_std_copy(&method, &original, &result);
                }
                result
            }
            ("from" | "from_iter", [pairs]) if owner_type == Some(StdType::Map) => {
                let (pairs, mut new) = (self.stream(pairs)?, path.clone());
                if let Some(last) = new.path.segments.last_mut() {
                    last.ident = Ident::new("new", last.ident.span());
                }
                self.collect_map(
                    &pairs,
                    quote_spanned!(span=> #new()),
                    Ty::Map(Box::default()),
                )?
            }
            ("with_capacity", [count]) if owner_type.is_some_and(StdType::has_capacity) => {
                let (count, ty) = (
                    self.discard_derivative(count)?.code,
                    self.infer(&Expr::Call(call.clone())),
                );
                self.ir.evaluate(quote_spanned!(span=> #path(#count)), ty)
            }
            (_, [arg])
                if float.is_float()
                    && matches!(
                        FloatFunction::named(&name),
                        Some(FloatFunction::From | FloatFunction::FromPrimitive)
                    ) =>
            {
                let value = self.expr(arg)?;
                let code = &value.code;
                let code = quote_spanned!(span=> #path(#code));
                if owner_type == Some(StdType::Float) && name == "from" {
                    self.ir.derived(code, float, value, FlowKind::Convert)
                } else {
                    self.converted(code, float, value)
                }
            }
            (_, [receiver, rest @ ..])
                if (float.is_float() || owner == "Float")
                    && float_method_arity(&name) == Some(rest.len()) =>
            {
                let receiver = self.expecting(receiver, &float)?;
                let receiver = self.ir.as_float(receiver, &float);
                let (named, ty) = (
                    if let Ty::Float(name) = &float {
                        name.as_ref()
                    } else {
                        None
                    },
                    receiver.ty.clone().refined(&float),
                );
                self.float_method(named, &method, Value { ty, ..receiver }, rest)?
            }
            (_, [receiver, rest @ ..])
                if is_slice
                    || float.is_float() && Fact::Observes.holds_for(&name)
                    || matches!(owner_type, Some(StdType::Vec | StdType::Option))
                        && Fact::OnlyReads.holds_for(&name) =>
            {
                self.expr(&parse_quote_spanned!(span=> (#receiver).#method(#(#rest),*)))?
            }
            _ if Fact::ExposesBits.holds_for(&name) || name == "transmute" => {
                return Err(refuse_bits(call));
            }
            _ => return Ok(None),
        }))
    }

    /// `mem::swap`, `mem::replace` or `mem::take`
    pub fn exchange(&mut self, name: &Ident, args: &[&Expr]) -> Result<Value> {
        let (span, values) = (name.span(), self.operands(args.iter().copied())?);
        let any_active = values.iter().any(Value::is_active);
        for (arg, value) in args
            .iter()
            .zip(&values)
            .take(if name == "swap" { 2 } else { 1 })
            .filter(|_| any_active)
        {
            self.vary(arg, value, true);
        }
        if any_active && name == "replace" && values[1].ty.has_exclusive() {
            self.will_point_into(self.lenders(args[1]), args[1]);
        }
        let code = match name.to_string().as_str() {
            "swap" => quote_spanned!(span=> __plain!(::core::mem::swap(a, b)); __swap!(*a, *b);),
            "replace" => {
                quote_spanned! {span=>
                    let mut new = b;
                    let mut old = __view!(::core::mem::replace(a, new), *a);
                    __shift!(*a, new);
                    old
                }
            }
            _ => {
                quote_spanned!(span=> let mut old = __view!(::core::mem::take(a), *a); __flow!(*a, ()); old)
            }
        };
        self.template(
            code,
            ["a", "b"]
                .into_iter()
                .zip(values.into_iter().map(Binding::from)),
        )
    }

    pub fn detach(&mut self, path: &ExprPath, arg: &Expr) -> Result<Value> {
        let value = self.discard_derivative_keeping_writes(arg)?;
        let ty = if value.ty.has_exclusive() {
            Ty::Unknown
        } else {
            self.infer(arg)
        };
        let code = &value.code;
        Ok(self.ir.evaluate(
            quote_spanned!(path.span()=> __rt::detached(#path, #code)),
            ty.refined(&value.ty),
        ))
    }

    /// What is lent mutably to constant code is a constant from then on.
    pub fn discard_derivative_keeping_writes(&mut self, arg: &Expr) -> Result<Value> {
        let value = self.expecting(arg, &Ty::Discrete)?;
        let value = self.beyond_repointing(value, arg)?;
        if matches!(value.ty, Ty::Exclusive(_)) {
            self.ir
                .flow_over(&value.shadow, None, FlowKind::Copy, false, arg.span());
        }
        Ok(value.constant())
    }
}
