//! Calls to siblings, and to the pullbacks that they return.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, PathArguments, spanned::Spanned};

use super::guards::is_rehearsed;
use super::{Emitter, Side, tolerance};
use crate::analyse::{Path, Slot};
use crate::ir::{Arg, ArgValue, Call, Callable, Callee, Place, Relation, Route, Step};
use crate::mode::Mode;
use crate::words::among;

/// The shadows that a call is lent. Of those that share a variable, all but one go by copy.
struct LentShadows {
    before: TokenStream,
    lenders: TokenStream,
    after: TokenStream,
}

/// Replaces each lender by the exact type that a closure takes.
fn lend_to_closure(call: &Call, lent_shadows: &mut LentShadows, lenders: &mut [TokenStream]) {
    for (position, (lender, argument)) in lenders
        .iter_mut()
        .zip(call.plain_arguments().unwrap_or_default())
        .enumerate()
    {
        let [ty, lent_shadow] = ["type", "lent_shadow"]
            .map(|name| format_ident!("{name}{position}", span = Span::mixed_site()));
        lent_shadows.before.extend(quote_spanned! {call.span=>
            let #ty = __rt::TypeToken::new();
            let mut #lent_shadow = __rt::lent_to_closure(#ty, #lender, &#argument);
        });
        let after = &lent_shadows.after;
        lent_shadows.after = quote!(::core::mem::drop(#lent_shadow); #after);
        *lender = quote!(__rt::lent(#ty, &mut #lent_shadow));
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

/// The arguments of `Call::new`.
fn or_nothing(
    captures: Option<TokenStream>,
    kept: Option<TokenStream>,
) -> (TokenStream, TokenStream) {
    (
        captures.unwrap_or(quote!(__rt::nothing())),
        kept.unwrap_or(quote!(&[])),
    )
}

/// Whether the plain function runs if no argument turns out to hold a float.
pub fn may_be_inert(call: &Call) -> bool {
    !call.certain
        && !matches!(call.callee, Callee::Operator(_) | Callee::Closure(..))
        && call.plain_arguments().is_some()
}

/// A path without the generic arguments of its last segment, and those arguments.
pub fn split_turbofish(
    path: &syn::Path,
) -> (syn::Path, Option<syn::AngleBracketedGenericArguments>) {
    let mut path = path.clone();
    match path
        .segments
        .last_mut()
        .map(|last| std::mem::take(&mut last.arguments))
    {
        Some(PathArguments::AngleBracketed(given)) => (path, Some(given)),
        _ => (path, None),
    }
}

impl Emitter<'_> {
    fn inertness(&self, call: &Call) -> Ident {
        self.derived_name("arguments", call.result)
    }

    pub(super) fn declare_inertness(&self, call: &Call) -> Option<TokenStream> {
        let type_token = self.inertness(call);
        (may_be_inert(call) && self.mode == Mode::Reverse && self.path != Path::Listed)
            .then(|| quote!(let #type_token = __rt::TypeToken::new();))
    }

    pub(super) fn call(&self, call: &Call, in_loop: bool) -> TokenStream {
        let slot = Slot::Pullback(call.result);
        let is_local = self.saves.local.contains(&slot);
        if is_local
            && self.mode == Mode::Reverse
            && self.path != Path::Traced
            && (self.vars[call.result].annotation.is_none() || self.path == Path::Listed)
        {
            let (value, mutability) = (
                self.plain_name(call.result),
                self.vars[call.result].mutable.then(|| quote!(mut)),
            );
            let (pullback, invocation) =
                (self.slot_name(slot), self.invocation(call, in_loop, None));
            let link = self.link(call.result, &self.own_type(call.result));
            return quote!(let (#mutability #value, #pullback) = #invocation; #link);
        }
        let declaration = is_local.then(|| self.slot_name(slot)).into_iter();
        let call = self.call_beside_plain(call, in_loop);
        quote!(#(let #declaration;)* #call)
    }

    fn call_beside_plain(&self, call: &Call, in_loop: bool) -> TokenStream {
        let (span, result, binding) = (call.span, call.result, self.binding(call.result));
        let (value, tangent, pullback) = ["value", "tangent", "pullback"]
            .map(|name| format_ident!("{name}", span = Span::mixed_site()))
            .into();
        let lent_shadows = self
            .mode
            .has_tangents()
            .then(|| self.lent_shadows(Side::Tangent, call));
        let (own_tangent, keep_tangent) = self
            .mode
            .has_tangents()
            .then(|| {
                let name = self.shadow_name(Side::Tangent, result);
                let ty = self.number_type(Side::Tangent, result).into_iter();
                (
                    quote!(let mut #name #(: #ty)* = __rt::Shadow::zero();),
                    quote!(#name = #tangent;),
                )
            })
            .unzip();
        let results = [
            Some(&value),
            self.mode.has_tangents().then_some(&tangent),
            self.mode.has_pullback().then_some(&pullback),
        ];
        let (results, keep_pullback) = (
            results.iter().flatten(),
            self.save(Slot::Pullback(result), || quote!(#pullback))
                .or_else(|| {
                    let seed = self.zero_adjoint(result);
                    (self.mode.has_pullback() && self.path != Path::Listed)
                        .then(|| quote!(#pullback.discard(|| #seed);))
                }),
        );
        let (before, after) = lent_shadows
            .as_ref()
            .map(|lent_shadows| (&lent_shadows.before, &lent_shadows.after))
            .unzip();
        let invocation = self.invocation(
            call,
            in_loop,
            lent_shadows
                .as_ref()
                .map(|lent_shadows| &lent_shadows.lenders),
        );
        let report = self.report_ports(call, &pullback);
        let ruled = quote_spanned! {span=>
            {
                #before
                let (#(#results),*) = #invocation;
                #after #report #keep_tangent #keep_pullback #value
            }
        };
        let link = self.link(result, &self.own_type(result));
        if let Some((preamble, plain)) = self.rehearsal(call) {
            return quote!(#own_tangent #preamble #binding = if false { loop {} #plain } else #ruled; #link);
        }
        let Some((preamble, plain)) = self.plain_call(call).filter(|_| self.path != Path::Listed)
        else {
            return quote!(#own_tangent #binding = #ruled; #link);
        };
        let is_inert = if !may_be_inert(call) {
            quote!(false)
        } else if self.mode == Mode::Reverse {
            let type_token = self.inertness(call);
            quote!(#type_token.is_inert())
        } else {
            let shadows = call
                .args
                .iter()
                .flat_map(|arg| &arg.shadow)
                .map(|place| self.borrow(Side::Tangent, place, span));
            quote!(true #(&& __rt::inert(#shadows))*)
        };
        let plain = self.reading_no_text(call, plain);
        let is_inert = tolerance::or_has_no_twin(call, is_inert);
        quote!(#own_tangent #preamble #binding = if #is_inert { #plain } else #ruled; #link)
    }

    /// The call as the user wrote it. Even where it never runs, it tells rustc the types, and a
    /// free function's sibling checks that it is this one's.
    fn plain_call(&self, call: &Call) -> Option<(TokenStream, TokenStream)> {
        let (span, args) = (call.span, call.plain_arguments()?);
        Some(match &call.callee {
            Callee::Function(path) => (
                quote_spanned!(span=> let __callee = #path;),
                quote_spanned!(span=> __callee(#(#args),*)),
            ),
            Callee::Associated(path) => (quote!(), quote_spanned!(span=> #path(#(#args),*))),
            Callee::Method {
                name, turbofish, ..
            } if may_be_inert(call) => {
                let (receiver, args) = (args[0], &args[1..]);
                (
                    quote!(),
                    quote_spanned!(span=> #receiver.#name #turbofish(#(#args),*)),
                )
            }
            _ => return None,
        })
    }

    fn invocation(
        &self,
        call: &Call,
        in_loop: bool,
        tangents: Option<&TokenStream>,
    ) -> TokenStream {
        let span = call.span;
        // A trace listens on one thread, so a parallel sum is one operation in it.
        let path = if self.path == Path::Traced && is_parallel(&call.callee) {
            Path::Fastest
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
            && (call.plain_arguments().is_some() || is_rehearsed(call))
            && self.path != Path::Listed)
            .then(|| quote_spanned!(span=> .callee(::core::any::type_name_of_val(&__callee))));
        args.push(quote!(#context #repeated #element #identity #traced));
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

    pub(super) fn accessor_call(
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
        let twin = split_turbofish(path).0;
        let check = quote_spanned! {twin.span()=>
            use #twin as __twin;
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

    /// The arguments that the pullback will be handed again.
    fn kept(&self, side: Side, call: &Call) -> Option<TokenStream> {
        let count = call
            .args
            .iter()
            .rposition(|arg| arg.origin.is_some())
            .filter(|_| self.path == Path::Fastest)?
            + 1;
        let kept = call.args[..count].iter().map(|arg| {
            let Some(origin) = &arg.origin else {
                return quote!(__rt::Kept::NONE);
            };
            let (keeper, elements) = (
                self.keeper(origin.root),
                self.elements(side, quote!(__kept), origin),
            );
            quote!(__rt::Kept::slice(#keeper.recall(&__call).map(|__kept| &#elements[..])))
        });
        Some(quote!(&[#(#kept),*]))
    }

    fn lent_shadows(&self, side: Side, call: &Call) -> LentShadows {
        let (span, mut lent_shadows) = (
            call.span,
            LentShadows {
                before: quote!(),
                lenders: quote!(),
                after: quote!(),
            },
        );
        let mut lent: Vec<&Place> = if let Callee::Closure(_, captures) = &call.callee {
            vec![captures]
        } else {
            Vec::new()
        };
        let mut lenders = vec![quote_spanned!(span=> __rt::nothing()); call.args.len()];
        let shadows = call.args.iter().enumerate();
        let mut shadows: Vec<_> = shadows
            .filter_map(|(position, arg)| Some((position, arg.shadow.as_ref()?)))
            .collect();
        // The larger of two shadows is the one to lend as it is.
        let is_slice = |place: &Place| matches!(place.path.last(), Some(Step::Range(..)));
        shadows.sort_by_key(|(_, place)| {
            (!is_slice(place) && !place.path.is_empty(), place.path.len())
        });
        for &(position, place) in &shadows {
            let borrow = self.borrow(side, place, span);
            if !lent.iter().any(|earlier| earlier.shares_root(place)) {
                lent.push(place);
                lenders[position] = self.lender(call, side, borrow);
                continue;
            }
            let copy = format_ident!("copy{position}", span = Span::mixed_site());
            let others = shadows
                .iter()
                .filter(|(other, _)| *other != position)
                .map(|(_, other)| other);
            let can_move =
                !is_slice(place) && !others.chain(&lent).any(|other| other.may_overlap(place));
            let put_back = Some(quote!(__rt::unchecked::set(#borrow, #copy);));
            let (taken, added) = (
                quote!(__rt::take(#borrow)),
                Some(quote!(__rt::add(#borrow, #copy);)),
            );
            // The callee may replace the reference that this was borrowed through, and then needs the adjoint that is there.
            let is_in_written = !call.args[position].written
                && shadows.iter().any(|&(other, whole)| {
                    call.args[other].written
                        && matches!(
                            place.relation_to(whole),
                            Relation::Inside(_) | Relation::Unclear
                        )
                });
            let (fetch, restore) = match side {
                Side::Adjoint if is_in_written => (
                    quote!(if false { #taken } else { __rt::Shadow::zero() }),
                    added,
                ),
                Side::Adjoint => (taken, added),
                Side::Tangent if can_move => (taken, put_back),
                Side::Tangent => (
                    quote!(__rt::read(#borrow)),
                    put_back.filter(|_| call.args[position].written),
                ),
            };
            lent_shadows.before.extend(quote!(let mut #copy = #fetch;));
            lent_shadows.after.extend(restore);
            lenders[position] = self.lender(call, side, quote_spanned!(span=> &mut #copy));
        }
        let is_closure = matches!(call.callee, Callee::Closure(..));
        for (position, place) in shadows {
            if self.vars[place.root].is_stand_in && !is_closure && self.path != Path::Listed {
                let lender = &lenders[position];
                lenders[position] =
                    quote_spanned!(span=> &mut __rt::confirm::Unwritten::new(#lender));
            }
        }
        if side == Side::Tangent && is_closure {
            lend_to_closure(call, &mut lent_shadows, &mut lenders);
        }
        LentShadows {
            lenders: quote_spanned!(span=> (#(#lenders,)*)),
            ..lent_shadows
        }
    }

    /// Only the reverse sibling checks what it lends, so that a mistake is reported once.
    fn lender(&self, call: &Call, side: Side, borrow: TokenStream) -> TokenStream {
        let span = call.span;
        let takes_targets = side == Side::Tangent && matches!(call.callee, Callee::Closure(..));
        if self.path == Path::Listed {
            borrow
        } else if call.tolerant || takes_targets {
            tolerance::lender(call, side, borrow)
        } else if self.mode == Mode::Reverse {
            // The block points the error at the call.
            quote_spanned!(span=> { #borrow })
        } else {
            quote_spanned!(span=> &mut __rt::unchecked::Lender(#borrow))
        }
    }

    /// The transpose of a call.
    pub(super) fn pull(&self, call: &Call) -> TokenStream {
        let (
            span,
            LentShadows {
                before,
                lenders,
                after,
            },
        ) = (call.span, self.lent_shadows(Side::Adjoint, call));
        let (slot, seed) = (
            self.slot_name(Slot::Pullback(call.result)),
            self.shadow_name(Side::Adjoint, call.result),
        );
        let captures = match &call.callee {
            Callee::Closure(_, place) => Some(self.borrow(Side::Adjoint, place, span)),
            _ => None,
        };
        let (kept, type_token) = (self.kept(Side::Adjoint, call), self.inertness(call));
        let lenders = if self.declare_inertness(call).is_some() {
            quote_spanned!(span=> __rt::with_type_token(#type_token, #lenders))
        } else {
            lenders
        };
        let is_option = self.is_option(Slot::Pullback(call.result));
        let pullback = if is_option {
            quote_spanned!(span=> __pullback)
        } else {
            quote_spanned!(span=> &#slot)
        };
        let pull = match (captures, kept) {
            (None, None) if self.path != Path::Traced => {
                quote_spanned!(span=> __rt::Pullback::back(#pullback, #seed, #lenders);)
            }
            (captures, kept) => {
                let ((captures, kept), traced) = (or_nothing(captures, kept), self.traced());
                quote_spanned!(span=> __rt::Pullback::pull(#pullback, #seed, #lenders, __rt::Call::new(#captures, #kept) #traced);)
            }
        };
        match (is_option, before.is_empty()) {
            (true, _) => {
                quote_spanned!(span=> if let __rt::Some(__pullback) = &#slot { #before #pull #after })
            }
            (false, true) => pull,
            (false, false) => quote!({ #before #pull #after }),
        }
    }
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

pub fn sibling_name(prefix: &str, name: &Ident) -> Ident {
    format_ident!(
        "__{prefix}_{}",
        syn::ext::IdentExt::unraw(name),
        span = name.span()
    )
}

/// The path of a function's sibling, the imports that it needs, and the user's generic arguments.
pub fn sibling_path(
    callee: &Callee,
    prefix: &str,
    arity: usize,
) -> (
    Vec<TokenStream>,
    TokenStream,
    Option<syn::AngleBracketedGenericArguments>,
) {
    match callee {
        Callee::Function(path) => {
            // The inner import brings the function's twin if there is one, and so hides the fallback.
            let (path, given) = split_turbofish(path);
            let span = path.span();
            let (fallback, sibling) = (
                format_ident!("Plain{arity}", span = span),
                format_ident!("__{prefix}", span = span),
            );
            // An import cannot choose between a glob's name and a macro's, and the prelude has these.
            if path
                .get_ident()
                .is_some_and(|name| among(&name.to_string(), "relu sigmoid softplus"))
            {
                return (Vec::new(), quote_spanned!(span=> #path::#sibling), given);
            }
            let imports = vec![
                quote_spanned!(span=> use __rt::#fallback as __twin;),
                quote_spanned!(span=> use #path as __twin;),
            ];
            (imports, quote_spanned!(span=> __twin::#sibling), given)
        }
        Callee::Associated(written) => {
            let (mut path, given) = split_turbofish(&written.path);
            path.segments
                .last_mut()
                .into_iter()
                .for_each(|last| last.ident = sibling_name(prefix, &last.ident));
            let path = syn::ExprPath {
                path,
                ..written.clone()
            };
            (Vec::new(), quote!(#path), given)
        }
        _ => (Vec::new(), quote!(), None),
    }
}
