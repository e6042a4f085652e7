//! The shell of a sibling: its signature, and the bindings that the compiled body starts from.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Block, Generics, Ident, Pat, Visibility, parse_quote};

use super::entry::Shortcuts;
use super::ports::{Channel, any_kind, kinds_of};
use super::{Errors, attributes, bounds, demands, guards, names};
use crate::compile;
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{OwnerKind, Receiver, Signature, types, value_params};

/// The library's own functions, such as a tensor's `softmax`, are single operations in a trace.
fn is_traceable() -> bool {
    cfg!(feature = "inspect")
        && !matches!(
            std::env::var("CARGO_CRATE_NAME").as_deref(),
            Ok("autodiff_runtime" | "autodiff_tensor")
        )
}

pub struct Siblings {
    pub signature: Signature,
    pub(super) attributes: TokenStream,
    pub(super) inlining: TokenStream,
    tracks_caller: bool,
    pub(super) visibility: Visibility,
    /// Whether the names end in the function's, as they must unless they sit alone on a twin.
    pub is_suffixed: bool,
    /// Whether they are the members of an operator's private trait.
    pub is_operator: bool,
    /// Statements that every body starts with.
    pub guard: TokenStream,
    pub shortcuts: Shortcuts,
}

impl Siblings {
    pub fn new(signature: Signature, attrs: &[Attribute], visibility: Visibility) -> Self {
        let is_suffixed = signature.owner.kind != OwnerKind::Module;
        // A twin has the rest already.
        let mut attributes = if is_suffixed {
            attributes::for_sibling(attrs)
        } else {
            attributes::allowances(attrs)
        };
        attributes.extend(attributes::caller_tracking(attrs));
        Self {
            is_suffixed,
            is_operator: false,
            signature,
            attributes,
            inlining: attributes::inlining(attrs),
            tracks_caller: !attributes::caller_tracking(attrs).is_empty(),
            visibility,
            guard: TokenStream::new(),
            shortcuts: Shortcuts::default(),
        }
    }

    pub fn name(&self, mode: Mode) -> Ident {
        if self.is_suffixed {
            mode.sibling(&self.signature.name)
        } else {
            format_ident!("__{}", mode.word())
        }
    }

    /// Compiles `block` into all siblings. After an error they are stand-ins, so that callers
    /// still compile and the mistake is reported once.
    pub fn define(&mut self, block: &Block, errors: &mut Errors) -> TokenStream {
        if self.signature.returns_place() {
            demands::drop_unused_bounds(&mut self.signature, None);
            return self.define_lens(block, errors);
        }
        self.signature.note_only_iterated(block);
        // The pullback of a recursive function would contain itself.
        self.signature.erase |= types::mentions(block, &self.signature.name);
        // Callers take a function of this name to end no recursion.
        self.signature.erase |= crate::foreign::is_libm_function(
            &self.signature.name.to_string(),
            self.signature.params.len(),
        );
        // The sweep of `+=` on a type parameter has no name without a lifetime.
        self.signature.erase |= bounds::operators(&self.signature)
            .iter()
            .any(|it| it.assigns());
        let compiled = errors.check(compile::compile(&self.signature, block));
        demands::drop_unused_bounds(
            &mut self.signature,
            compiled.as_ref().map(|it| it.program()),
        );
        if let Some(compiled) = &compiled {
            demands::note_associated_types(&mut self.signature, compiled.program());
        }
        self.signature.erase |= compiled.is_none();
        // The fast code would not ask whether a caller reads the error.
        let reports_floats = |it: &compile::Compiled| it.program().function.reports_floats;
        if types::is_named(&self.signature.output, &["Result"])
            || compiled.as_ref().is_some_and(reports_floats)
        {
            self.shortcuts = Shortcuts::default();
        }
        let sibling = |mode| match &compiled {
            Some(compiled)
                if mode == Mode::Reverse
                    && let Some(sibling) = self.traceable(compiled, block) =>
            {
                sibling
            }
            Some(compiled) if self.supports(mode) => self.with_body(mode, &compiled.body(mode)),
            _ => self.stand_in(mode),
        };
        let view = compiled.as_ref().and_then(|_| self.define_view(block));
        Mode::ALL.into_iter().map(sibling).chain(view).collect()
    }

    /// The reverse sibling as a choice of two bodies, which is always inlined and so costs its callers nothing.
    fn traceable(&self, compiled: &compile::Compiled, block: &Block) -> Option<TokenStream> {
        if !is_traceable() {
            return None;
        }
        // A closure cannot track its caller.
        let inlining = (!self.tracks_caller).then_some(&self.inlining);
        let body = compiled
            .traceable_body(&self.signature, block, inlining)
            .ok()?;
        let own = inlining.map_or(self.inlining.clone(), |_| quote!(#[inline(always)]));
        Some(self.with_inlining(Mode::Reverse, &body, &own))
    }

    /// The siblings of a trait's required method. Their bodies are only the guard, for plain impls.
    pub fn declare(&self) -> TokenStream {
        let (rt, attributes, guard) = (runtime(), &self.attributes, &self.guard);
        let headers = match self.signature.returns_place() {
            true => vec![self.lens_header(true)],
            false => Mode::ALL.map(|mode| self.header(mode, true)).into(),
        };
        quote!(#(#attributes #headers { #guard #rt::never() })*)
    }

    /// The same siblings, as members of a private trait that is implemented once.
    pub fn declare_all(&self) -> TokenStream {
        let headers = Mode::ALL.map(|mode| self.header(mode, false));
        quote!(#(#headers;)*)
    }

    fn is_erased(&self, mode: Mode) -> bool {
        // An opaque pullback needs named lenders, which callers' turbofishes would have to list.
        let is_generic = !value_params(&self.signature.generics).is_empty();
        self.signature.erase
            || self.signature.receiver != Receiver::Typed
            || !self.supports(mode)
            || mode == Mode::Second && (is_generic || self.is_operator)
    }

    pub fn supports(&self, mode: Mode) -> bool {
        self.signature.second_order || !matches!(mode, Mode::Second)
    }

    pub fn with_body(&self, mode: Mode, body: &TokenStream) -> TokenStream {
        self.with_inlining(mode, body, &self.inlining)
    }

    fn with_inlining(&self, mode: Mode, body: &TokenStream, inlining: &TokenStream) -> TokenStream {
        let Self {
            attributes, guard, ..
        } = self;
        let rt = runtime();
        let (header, receiver) = (
            self.header(mode, true),
            guards::against_another_element(&self.signature),
        );
        let body = match self.is_erased(mode) && !self.signature.erase {
            _ if self.signature.receiver != Receiver::Typed => {
                &self.behind_any_receiver(mode, body)
            }
            true => {
                &quote!(let (__value, __tangent, __pullback) = { #body }; (__value, __tangent, __pullback.erased()))
            }
            false => body,
        };
        let body = match self.shortcuts.of(mode) {
            Some(shortcut) => &self.after_shortcut(mode, shortcut, body),
            None => body,
        };
        let (tangent_kind, adjoint_kind) = kinds_of(mode);
        let tangent_ports =
            tangent_kind.map(|kind| self.bind_ports("__tangent_ports", &Channel::tangents(kind)));
        let ports = adjoint_kind.map(|kind| self.bind_ports("__ports", &Channel::adjoints(kind)));
        quote! {
            #attributes #inlining #header {
                use #rt as __rt;
                use #rt::methods::*;
                #guard
                #receiver
                #tangent_ports
                #ports
                #body
            }
        }
    }

    /// `body`, unless `shortcut` gives the answer.
    fn after_shortcut(
        &self,
        mode: Mode,
        shortcut: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream {
        let (rt, some) = (runtime(), quote!(::core::option::Option::Some));
        let (tangent_kind, adjoint_kind) = kinds_of(mode);
        let Some(kind) = adjoint_kind.filter(|_| !self.is_erased(mode)) else {
            return quote!(if let #some(__answer) = #shortcut { return __answer; } { #body });
        };
        let (output, tangent) = (
            &self.signature.output,
            tangent_kind.as_ref().map(|_| quote!(__tangent,)),
        );
        let tangent_type = tangent_kind
            .map(|kind| self.signature.shadow(output, &kind))
            .into_iter();
        let seed = self.signature.shadow(output, &kind);
        quote! {
            if let #some((__value, #tangent __pullback)) = #shortcut {
                return (__value, #tangent #rt::fast::Choice::fast(#rt::fast::Tries::<{ Self::__HAS_LOOPS }>, __pullback));
            }
            let (__value, #tangent __pullback): (#output, #(#tangent_type,)* #rt::Pullback<_, #seed, _>) = { #body };
            (__value, #tangent #rt::fast::Choice::general(__pullback))
        }
    }

    /// A sibling that never runs, because every use of it fails to compile.
    pub fn stand_in(&self, mode: Mode) -> TokenStream {
        let Signature {
            params, generics, ..
        } = &self.signature;
        // Most functions have this one, and its true signature is a twentieth of their cost.
        if self.signature.owner.kind == OwnerKind::Module
            && !self.is_suffixed
            && !self.supports(mode)
            && generics.params.is_empty()
        {
            let sibling =
                crate::emit::stand_in(&self.name(mode), params.len(), mode, Some("SecondOrder"));
            return quote!(pub #sibling);
        }
        let (rt, attributes, header) = (runtime(), &self.attributes, self.header(mode, true));
        quote!(#attributes #header { #rt::never() })
    }

    fn bind_ports(&self, name: &str, channel: &Channel) -> TokenStream {
        let (rt, name) = (runtime(), Ident::new(name, Span::call_site()));
        let ports = self.own_ports(channel);
        let arguments = self.signature.params.iter().map(|param| &param.name);
        quote!(let #name: (#(#ports,)*) = (#(#rt::port(&#arguments),)*);)
    }

    fn header(&self, mode: Mode, has_body: bool) -> TokenStream {
        let Self {
            signature,
            visibility,
            ..
        } = self;
        let rt = runtime();
        let mut generics = bounds::for_sibling(signature, mode);
        if !self.supports(mode) {
            let function = names::function(signature);
            let missing = parse_quote!(for<'__deferred> #function: #rt::entry_points::SecondOrder);
            generics.make_where_clause().predicates.push(missing);
        }

        let mutable = has_body.then(|| quote!(mut));
        let mut inputs = self.inputs(has_body);
        let mut results = vec![signature.output.to_token_stream()];
        let (tangent_kind, adjoint_kind) = kinds_of(mode);
        if let Some(kind) = tangent_kind {
            let ports = signature.ports(&Channel::tangents(kind.clone()));
            inputs.push(quote!(#mutable __call: #rt::Call<'_, #kind>));
            let lenders = ports.iter().enumerate().map(|(position, port)| {
                let bounds = quote!(#rt::Lend<#port> + ?::core::marker::Sized);
                if mode == Mode::Forward || self.is_erased(mode) {
                    return quote!((impl #bounds));
                }
                // `use<..>` has to name every type parameter.
                let lender = format_ident!("__Lender{position}");
                generics.params.push(parse_quote!(#lender: #bounds));
                quote!(#lender)
            });
            inputs.push(quote!(__tangents: (#(&mut #lenders,)*)));
            results.push(signature.shadow(&signature.output, &kind));
        } else {
            inputs.push(quote!(#mutable __call: #rt::Call<'_>));
        }
        if let Some(kind) = adjoint_kind {
            results.push(self.pullback(&kind, &generics, self.is_erased(mode)));
        }

        let (name, where_clause) = (self.name(mode), &generics.where_clause);
        quote!(#visibility fn #name #generics(#(#inputs),*) -> (#(#results),*) #where_clause)
    }

    pub(super) fn pullback(
        &self,
        kind: &TokenStream,
        generics: &Generics,
        is_erased: bool,
    ) -> TokenStream {
        let (rt, signature) = (runtime(), &self.signature);
        let ports = signature.ports(&Channel::adjoints(kind.clone()));
        let ports = quote!((#(#ports,)*));
        let seed = signature.shadow(&signature.output, kind);
        let sweep = if is_erased {
            quote!(#rt::Erased<#seed, #ports>)
        } else if self.is_operator {
            quote!(impl #rt::Sweep<#seed, #ports> + 'static)
        } else {
            let captured = [&signature.owner.generics, generics]
                .map(value_params)
                .concat();
            quote!(impl #rt::Sweep<#seed, #ports> + 'static + use<#(#captured),*>)
        };
        quote!(#rt::Pullback<#ports, #seed, #sweep>)
    }

    fn inputs(&self, has_body: bool) -> Vec<TokenStream> {
        let input = |param: &crate::signature::Param| {
            let (name, ty) = (&param.name, &param.ty);
            let mutability = match &param.pat {
                Pat::Ident(plain) if has_body && plain.ident == *name => plain.mutability,
                _ => None,
            };
            quote!(#mutability #name: #ty)
        };
        self.signature.params.iter().map(input).collect()
    }

    /// The one sibling of a function that selects a place.
    pub fn define_lens(&self, block: &Block, errors: &mut Errors) -> TokenStream {
        let (rt, attributes, inlining) = (runtime(), &self.attributes, &self.inlining);
        let guard = (self.signature.owner.kind == OwnerKind::Trait).then_some(&self.guard);
        let body = errors.check(compile::lens(&self.signature, block));
        let body = body.unwrap_or_else(|| quote!(#rt::never()));
        let (header, (whole, part)) = (self.lens_header(true), self.lens_ends());
        quote! {
            #attributes #inlining #header {
                use #rt as __rt;
                use #rt::methods::*;
                #guard
                let __lens_type = #rt::TypeToken::<#rt::Lens<#whole, #part>>::new();
                #body
            }
        }
    }

    /// The shadows that the lens leads from and to.
    pub fn lens_ends(&self) -> (TokenStream, TokenStream) {
        let (rt, signature, kind) = (runtime(), &self.signature, any_kind());
        let whole = match signature.params.get(signature.first_lender()) {
            Some(first) if first.is_differentiated() => signature.target(&first.ty, &kind),
            _ => quote!(#rt::NoGradient),
        };
        (whole, signature.target(&signature.output, &kind))
    }

    pub fn lens_header(&self, has_body: bool) -> TokenStream {
        let Self {
            signature,
            visibility,
            ..
        } = self;
        let rt = runtime();
        let name = if self.is_suffixed {
            format_ident!("__lens_{}", signature.name)
        } else {
            format_ident!("__lens")
        };
        let generics = bounds::for_sibling(signature, Mode::Forward);
        let (inputs, output) = (self.inputs(has_body), &signature.output);
        let (whole, part) = self.lens_ends();
        let where_clause = &generics.where_clause;
        quote! {
            #visibility fn #name #generics(#(#inputs),*) -> (#output, #rt::Lens<#whole, #part>)
            #where_clause
        }
    }
}
