//! The expression that runs a callee's sibling.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, spanned::Spanned};

use super::lending::or_nothing;
use crate::analyse::Path;
use crate::emit::callee::{import_twin, sibling_name, sibling_path, split_turbofish};
use crate::emit::guards::has_names_to_confirm;
use crate::emit::{Emitter, Side};
use crate::ir::{Arg, ArgValue, Call, Callable, Callee, ErrorFate, Route};
use crate::mode::Mode;

impl Emitter<'_> {
    pub(super) fn invocation(
        &self,
        call: &Call,
        in_loop: bool,
        tangents: Option<&TokenStream>,
    ) -> TokenStream {
        let span = call.span;
        // A trace listens on one thread, so a parallel sum is one operation in it.
        let path = if self.path == Path::Traced && is_parallel(&call.callee) {
            Path::Usual
        } else {
            self.path
        };
        let mut args: Vec<_> = call
            .args
            .iter()
            .map(|arg| self.argument(arg, path))
            .collect();
        let captures = match &call.callee {
            Callee::Closure(_, place) if self.mode.has_tangents() => {
                Some(self.borrow(Side::Tangent, place, span))
            }
            _ => None,
        };
        let kept = self
            .mode
            .has_pullback()
            .then(|| self.kept(Side::Tangent, call))
            .flatten();
        let depth = Ident::new("__depth", Span::call_site().located_at(span));
        let context = match (captures, kept, self.mode == Mode::Forward) {
            (None, None, false) => quote_spanned!(span=> #depth.call()),
            (None, None, true) => quote_spanned!(span=> #depth.call_as::<__K>()),
            (captures, kept, _) => {
                let (kind, (captures, kept)) =
                    (self.kind(Side::Tangent), or_nothing(captures, kept));
                quote_spanned!(span=> __rt::Call::<#kind, _>::new(#captures, #kept).within(#depth))
            }
        };
        let traced = self.traced();
        let repeated = in_loop.then(|| quote!(.repeated()));
        let element = match &call.callee {
            Callee::Method {
                element: Some(element),
                ..
            } if self.path != Path::Listed => Some(quote!(.element(#element))),
            _ => None,
        };
        let identity = (matches!(call.callee, Callee::Function(_))
            && (call.plain_arguments().is_some() || has_names_to_confirm(call))
            && self.path != Path::Listed)
            .then(|| quote_spanned!(span=> .callee(::core::any::type_name_of_val(&__callee))));
        let error = match call.error {
            _ if self.path == Path::Listed => None,
            ErrorFate::Dropped => Some(quote!(.error_read(false))),
            ErrorFate::Returned => Some(quote!(.error_read(#depth.is_error_read()))),
            ErrorFate::Read => None,
        };
        args.push(quote!(#context #error #repeated #element #identity #traced));
        args.extend(tangents.cloned());
        let closures = call
            .args
            .iter()
            .filter(|arg| matches!(arg.value, ArgValue::Callable { .. }))
            .count();
        let extras = match self.mode {
            Mode::Reverse => 2 * closures,
            Mode::Forward => closures + 1,
            Mode::Second => 3 * closures,
        };
        self.with_fallbacks(call, args, |args| {
            self.invoke(
                &call.callee,
                self.mode.word(),
                &vec![quote!(_); extras],
                args,
                call.args.len(),
                span,
            )
        })
    }

    pub(in crate::emit) fn accessor_call(
        &self,
        callee: &Callee,
        args: &[TokenStream],
        kind: &TokenStream,
    ) -> TokenStream {
        let span = args.first().map_or(Span::call_site(), Spanned::span);
        let extras = std::slice::from_ref(kind);
        let call = self.invoke(callee, "lens", extras, args, args.len(), span);
        let (Callee::Function(path), false) = (callee, self.path == Path::Listed) else {
            return call;
        };
        // A plain function may shadow an imported one, and leave its twin visible.
        let (twin, import) = (split_turbofish(path).0, import_twin(path));
        let check = quote_spanned! {twin.span()=>
            #import
            let (__plain, __own) = (::core::any::type_name_of_val(&__callee), ::core::any::type_name::<__twin>());
            __rt::check_callee(::core::panic::Location::caller(), __plain, __own);
        };
        let callee = quote_spanned!(twin.span()=> let __callee = #path; if false { __callee(#(#args),*); loop {} });
        quote!({ { use __rt::Plain0 as __twin; #callee { #check } } #call })
    }

    /// Calls the sibling with this prefix. `extras` are its generic arguments after the user's.
    fn invoke(
        &self,
        callee: &Callee,
        prefix: &str,
        extras: &[TokenStream],
        args: &[TokenStream],
        arity: usize,
        span: Span,
    ) -> TokenStream {
        let turbofish = |given: Option<&syn::AngleBracketedGenericArguments>| {
            let given: Vec<_> = given.iter().flat_map(|given| &given.args).collect();
            (!given.is_empty() || prefix == "lens").then(|| quote!(::<#(#given,)* #(#extras),*>))
        };
        match callee {
            _ if self.path == Path::Listed
                && let Some(call) = resolved(callee, prefix, args) =>
            {
                call
            }
            Callee::Function(_) | Callee::Associated(_) => {
                let (imports, path, given) = sibling_path(callee, prefix, arity);
                let turbofish = turbofish(given.as_ref());
                imports.into_iter().rev().fold(
                    quote_spanned!(span=> #path #turbofish(#(#args),*)),
                    |inner, import| quote!({ #import #inner }),
                )
            }
            Callee::Method {
                name,
                turbofish: given,
                route,
                ..
            } => {
                let (sibling, turbofish) = (sibling_name(prefix, name), turbofish(given.as_ref()));
                let (receiver, args) = (&args[0], &args[1..]);
                let receiver = match route {
                    Route::Direct | Route::ReadOnly => receiver.clone(),
                    Route::Shared => {
                        quote_spanned!(span=> (&__rt::Probe::of(&#receiver)).route().shared(&#receiver))
                    }
                    Route::Skipped => quote_spanned!(span=> __rt::ToOpaque.shared(&#receiver)),
                    Route::Object => {
                        quote_spanned!(span=> (&__rt::Probe::of(&#receiver)).route_object().shared(&#receiver))
                    }
                    Route::ObjectMut => {
                        quote_spanned!(span=> (&__rt::Probe::of(&#receiver)).route_object().exclusive(#receiver.__reborrow()))
                    }
                    Route::Exclusive => {
                        quote_spanned!(span=> (&__rt::Probe::of(&#receiver)).route().exclusive(&mut #receiver))
                    }
                };
                let call = quote_spanned!(span=> #receiver.#sibling #turbofish(#(#args),*));
                if prefix != "lens" {
                    // Bound first, so that the error points at the method's name in every mode.
                    quote_spanned!(span=> match #call { __results => __rt::refusal::of_method(__results) })
                } else {
                    call
                }
            }
            Callee::Operator(marker) => {
                let method = format_ident!("{prefix}", span = span);
                let (kind, (operands, rest)) = (self.kind(Side::Tangent), args.split_at(2));
                quote_spanned! {span=>
                    match (#(#operands),*) {
                        __operands => {
                            let __rule = (&__rt::refusal::Operation::<__rt::op::#marker, #kind, _, _>::on(&__operands)).__rule();
                            let __results = __rule.#method(__operands, #(#rest),*);
                            __rt::refusal::of_operator(__results)
                        }
                    }
                }
            }
            Callee::Closure(closure, _) => quote_spanned!(span=> #closure(#(#args),*)),
        }
    }

    fn argument(&self, arg: &Arg, path: Path) -> TokenStream {
        let (borrow, callable) = match &arg.value {
            ArgValue::Plain(code) => return code.clone(),
            ArgValue::Callable {
                borrow, callable, ..
            } => (borrow, callable),
        };
        let callable = match callable {
            Callable::Parameter(name) => name.clone(),
            Callable::Closure(function) => {
                Emitter::new(self.vars, function, self.mode, path).closure()
            }
            Callable::Named(callee) => {
                let (imports, path, given) = sibling_path(callee, self.mode.word(), 1);
                imports.into_iter().rev().fold(
                    quote!(#path #given),
                    |inner, import| quote!({ #import #inner }),
                )
            }
        };
        quote!(#borrow #callable)
    }
}

fn is_parallel(callee: &Callee) -> bool {
    let (Callee::Function(path) | Callee::Associated(syn::ExprPath { path, .. })) = callee else {
        return false;
    };
    path.segments[0].ident == "__rt"
        && path
            .segments
            .last()
            .is_some_and(|last| last.ident == "sum_of_terms")
}

/// What a call comes to once rustc has found its sibling.
fn resolved(callee: &Callee, prefix: &str, args: &[TokenStream]) -> Option<TokenStream> {
    Some(match callee {
        Callee::Function(path) => {
            let ((path, given), sibling) = (split_turbofish(path), format_ident!("__{prefix}"));
            quote!(#path::#sibling #given(#(#args),*))
        }
        Callee::Method {
            name, turbofish, ..
        } => {
            let (sibling, receiver, args) = (sibling_name(prefix, name), &args[0], &args[1..]);
            quote!(#receiver.#sibling #turbofish(#(#args),*))
        }
        Callee::Operator(marker) => {
            let method = format_ident!("{prefix}");
            quote!(__rt::op::#marker::#method(#(#args),*))
        }
        Callee::Associated(_) | Callee::Closure(..) => return None,
    })
}
