//! The free functions of std that move floats about, and `detach`.

use proc_macro2::Span;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprCall, ExprPath, Ident, Result, parse_quote_spanned, spanned::Spanned};

use super::library::OBSERVERS;
use super::method_names::{exposes_bits, only_reads};
use super::scope::Binding;
use super::syntax::bare;
use super::{Lower, Value, refuse};
use crate::foreign::is_array;
use crate::ir::{FlowKind, Ty, float_method_arity};
use crate::words::among;

/// The last two names of a path, the first of them empty if there is only one.
fn last_names(path: &ExprPath) -> (String, String) {
    let mut names = path
        .path
        .segments
        .iter()
        .rev()
        .map(|segment| segment.ident.to_string());
    let name = names.next().unwrap_or_default();
    (names.next().unwrap_or_default(), name)
}

/// The name of the function of `std::iter` that is called, if one is.
pub fn iterator_function(call: &ExprCall) -> Option<&'static str> {
    let Expr::Path(path) = bare(&call.func) else {
        return None;
    };
    let (module, name) = last_names(path);
    let known = [
        "zip",
        "once",
        "repeat",
        "repeat_n",
        "repeat_with",
        "successors",
    ]
    .into_iter()
    .find(|known| *known == name)?;
    let arity = if among(known, "once repeat repeat_with") {
        1
    } else {
        2
    };
    (call.args.len() == arity && (module == "iter" || module.is_empty())).then_some(known)
}

impl Lower<'_> {
    /// Lowers `call` if it is one of the functions that the compiler knows.
    pub(super) fn library_function(
        &mut self,
        path: &ExprPath,
        call: &ExprCall,
    ) -> Result<Option<Value>> {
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
        let in_module = |module: &str| owner == module || owner.is_empty() && path.qself.is_none();
        let borrows = |arg: &Expr| owner == "mem" || matches!(self.infer(arg), Ty::Exclusive(_));
        Ok(Some(match (name.as_str(), &args[..]) {
            _ if iterator_function(call).is_some() => {
                self.iterator_value(&Expr::Call(call.clone()))?
            }
            ("detach", [arg]) if !super::call::is_associated(path) => self.detach(path, arg)?,
            _ if super::arrays::is_function(&name, &args) && in_module("ndarray") => {
                self.array_function(path, call)?
            }
            ("zeros" | "ones" | "eye" | "identity", _) if is_array(&owner) => {
                self.constant_array(path, &args, None)?
            }
            ("from_elem" | "from_element" | "repeat", [sizes @ .., value])
                if is_array(&owner) && !self.is_active(value) =>
            {
                self.constant_array(path, sizes, Some(value))?
            }
            ("from_fn", [closure]) if in_module("array") => {
                self.check_is_std(&call.func, "from_fn");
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
                self.check_is_std(&call.func, &name);
                self.exchange(&method, &args)?
            }
            ("drop" | "black_box" | "identity", [arg]) | ("new" | "from" | "clone", [arg])
                if among(&owner, "Box Rc Arc Vec VecDeque Clone") && name != "drop"
                    || among(&owner, "mem hint convert")
                    || name == "drop" && owner.is_empty() =>
            {
                if among(&name, "drop black_box identity") {
                    self.check_is_std(&call.func, &name);
                }
                let value = self.expr(arg)?;
                let value = self.whole(value);
                let original = value.clone();
                let code = value.code.clone();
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
                let result = self.derived(
                    quote_spanned!(span=> #path(#code)),
                    ty,
                    source,
                    FlowKind::Copy,
                );
                if matches!(original.ty, Ty::Shared(_)) && among(&name, "clone from") {
                    self.confirm_clone(&original, &result, span);
                }
                result
            }
            ("with_capacity", [count]) if among(&owner, "Vec VecDeque String") => {
                let (count, ty) = (
                    self.discard_derivative(count)?.code,
                    self.infer(&Expr::Call(call.clone())),
                );
                self.evaluate(quote_spanned!(span=> #path(#count)), ty)
            }
            (_, [arg])
                if float.is_float()
                    && (name == "from"
                        || among(&name, "from_f64 from_f32 from_usize from_i32")) =>
            {
                let value = self.expr(arg)?;
                let code = &value.code;
                let code = quote_spanned!(span=> #path(#code));
                if among(&owner, "f32 f64") && name == "from" {
                    self.derived(code, float, value, FlowKind::Convert)
                } else {
                    self.converted(code, float, value)
                }
            }
            (_, [receiver, rest @ ..])
                if (float.is_float() || owner == "Float")
                    && float_method_arity(&name) == Some(rest.len()) =>
            {
                let receiver = self.expecting(receiver, &float)?;
                let receiver = self.as_float(receiver, &float);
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
                    || float.is_float() && among(&name, OBSERVERS)
                    || among(&owner, "Vec Option") && only_reads(&name) =>
            {
                self.expr(&parse_quote_spanned!(span=> (#receiver).#method(#(#rest),*)))?
            }
            _ if exposes_bits(&name) || name == "transmute" => {
                return Err(refuse(
                    call,
                    "into its bits",
                    "use float arithmetic, or call this on `detach(..)` of the value",
                ));
            }
            _ => return Ok(None),
        }))
    }

    /// `mem::swap`, `mem::replace` or `mem::take`
    pub(super) fn exchange(&mut self, name: &Ident, args: &[&Expr]) -> Result<Value> {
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

    pub(super) fn detach(&mut self, path: &ExprPath, arg: &Expr) -> Result<Value> {
        let value = self.discard_derivative_keeping_writes(arg)?;
        let ty = if value.ty.has_exclusive() {
            Ty::Unknown
        } else {
            self.infer(arg)
        };
        let code = &value.code;
        Ok(self.evaluate(
            quote_spanned!(path.span()=> __rt::detached(#path, #code)),
            ty.refined(&value.ty),
        ))
    }

    /// What is lent mutably to constant code is a constant from then on.
    pub(super) fn discard_derivative_keeping_writes(&mut self, arg: &Expr) -> Result<Value> {
        let value = self.expecting(arg, &Ty::Discrete)?;
        let value = self.beyond_repointing(value, arg)?;
        if matches!(value.ty, Ty::Exclusive(_)) {
            self.flow_over(&value.shadow, None, FlowKind::Copy, false, arg.span());
        }
        Ok(value.constant())
    }

    /// A compile error unless the path names the function of std that it seems to.
    pub(super) fn check_is_std(&mut self, function: &Expr, name: &str) {
        let Expr::Path(written) = bare(function) else {
            return;
        };
        let mut path = written.path.clone();
        path.segments
            .iter_mut()
            .for_each(|segment| segment.arguments = syn::PathArguments::None);
        let (module, types) = match name {
            "swap" | "replace" | "take" | "drop" => (quote!(mem), quote!(u8)),
            "black_box" => (quote!(hint), quote!(u8)),
            "identity" => (quote!(convert), quote!(u8)),
            "from_fn" => (quote!(array), quote!(u8, 0, fn(usize) -> u8)),
            "zip" => (quote!(iter), quote!([u8; 0], [u8; 0])),
            "repeat_with" => (quote!(iter), quote!(u8, fn() -> u8)),
            "successors" => (quote!(iter), quote!(u8, fn(&u8) -> Option<u8>)),
            _ => (quote!(iter), quote!(u8)),
        };
        let name = Ident::new(name, Span::call_site());
        if !path
            .segments
            .first()
            .is_some_and(|first| first.ident == "std" || first.ident == "core")
        {
            self.emit_plain(quote_spanned!(function.span()=> __rt::is_std(#path::<#types>, ::core::#module::#name::<#types>);));
        }
    }
}
