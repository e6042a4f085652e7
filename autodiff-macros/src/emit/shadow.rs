//! Names, types and paths of shadows.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

use super::Emitter;
use crate::analyse::{Path, Slot};
use crate::ir::{Flow, Int, Place, ShadowType, Step, Ty, VarId};
use crate::mode::Mode;

/// The two shadows that a value can have.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Tangent,
    Adjoint,
}

impl Emitter<'_> {
    /// A name made from a variable's. Its hygiene keeps it apart from all of the user's.
    pub(super) fn derived_name(&self, prefix: &str, var: VarId) -> Ident {
        let name = &self.vars[var].name;
        let own = name.to_string();
        let stem = own.trim_start_matches("r#");
        let stem = stem
            .strip_prefix("__")
            .filter(|short| !self.taken.contains(*short))
            .unwrap_or(stem);
        let mut text = format!("{prefix}_{stem}");
        // Printed code has no hygiene.
        while self.taken.contains(&text) {
            text.insert_str(0, &prefix[..1]);
        }
        Ident::new(&text, Span::mixed_site().located_at(name.span()))
    }

    pub(super) fn shadow_name(&self, side: Side, var: VarId) -> TokenStream {
        let name = self.derived_name(if side == Side::Tangent { "t" } else { "d" }, var);
        quote!(#name)
    }

    pub(super) fn type_token(&self, side: Side, var: VarId) -> Ident {
        self.derived_name(
            if side == Side::Tangent {
                "tangent_type"
            } else {
                "type"
            },
            var,
        )
    }

    pub(super) fn kind(&self, side: Side) -> TokenStream {
        match (self.mode, side) {
            (Mode::Forward, _) => quote!(__K),
            (Mode::Second, Side::Adjoint) => quote!(__rt::Dual),
            _ => quote!(__rt::Single),
        }
    }

    /// The type of a float's shadow, if the float's own type has a name.
    pub(super) fn number_type(&self, side: Side, var: VarId) -> Option<TokenStream> {
        let Ty::Float(Some(float)) = self.vars[var].ty.peeled() else {
            return None;
        };
        let kind = self.kind(side);
        let is_single =
            self.mode == Mode::Reverse || self.mode == Mode::Second && side == Side::Tangent;
        Some(if is_single {
            quote!(#float)
        } else {
            quote!(<#kind as __rt::Kind>::Of<#float>)
        })
    }

    /// An expression for a type token of the type.
    pub(super) fn shadow_type(&self, side: Side, ty: &ShadowType) -> TokenStream {
        let kind = self.kind(side);
        match ty {
            ShadowType::OfValue(value) => quote!((&__rt::Probe::of(&#value)).shadow::<#kind>()),
            ShadowType::OfShadow(place) => self.closure_shadow_type(side, place),
            ShadowType::List(types) => types.iter().rev().fold(
                quote!(__rt::TypeToken::<__rt::NoGradient>::new()),
                |rest, first| {
                    let first = self.shadow_type(side, first);
                    quote!(__rt::pair(#first, #rest))
                },
            ),
        }
    }

    /// The captures of a closure parameter are a parameter's shadow, or a slot among other captures.
    fn closure_shadow_type(&self, side: Side, place: &Place) -> TokenStream {
        if let Some(position) = self.position_of(place.root) {
            let ports = if side == Side::Tangent {
                quote!(__tangent_ports)
            } else {
                quote!(__ports)
            };
            return quote!(__rt::port_type(&#ports.#position));
        }
        let whole = self.type_token(side, place.root);
        let half = |pair, step: &Step| {
            if *step == Step::position(0) {
                quote!(__rt::first(#pair))
            } else {
                quote!(__rt::second(#pair))
            }
        };
        place.path.iter().fold(quote!(#whole), half)
    }

    /// The declaration of an adjoint, as zero.
    pub(super) fn declare_adjoint(&self, var: VarId) -> TokenStream {
        let (name, type_token) = (
            self.shadow_name(Side::Adjoint, var),
            self.type_token(Side::Adjoint, var),
        );
        match self.number_type(Side::Adjoint, var) {
            Some(ty) if ["f32", "f64"].contains(&ty.to_string().as_str()) => {
                quote!(let mut #name: #ty = 0.0;)
            }
            Some(ty) => quote!(let mut #name: #ty = __rt::Shadow::zero();),
            None if self.path == Path::Listed => quote!(let mut #name = __rt::Shadow::zero();),
            None => quote!(let mut #name = #type_token.zero();),
        }
    }

    /// Whether the shadow's name is bound to a `&mut` rather than to the shadow.
    pub(super) fn is_lent(&self, var: VarId) -> bool {
        self.position_of(var).is_some() || self.function.environment == Some(var)
    }

    /// A `&mut` to the shadow at `place`.
    pub(super) fn borrow(&self, side: Side, place: &Place, span: Span) -> TokenStream {
        let name = self.shadow_name(side, place.root);
        let whole = if self.is_lent(place.root) {
            quote_spanned!(span=> &mut *#name)
        } else {
            quote_spanned!(span=> &mut #name)
        };
        let mut receiver = name;
        place.path.iter().fold(whole, |borrow, step| {
            receiver = self.step(side, step, &borrow, &receiver, span);
            receiver.clone()
        })
    }

    pub(super) fn step(
        &self,
        side: Side,
        step: &Step,
        borrow: &TokenStream,
        receiver: &TokenStream,
        span: Span,
    ) -> TokenStream {
        let at = |index: TokenStream| quote_spanned!(span=> __rt::at(#borrow, #index));
        let method = |name: Ident| quote_spanned!(span=> #receiver.#name());
        match step {
            Step::Field(name) => method(format_ident!("field_{name}", span = span)),
            Step::Variant(name) => method(format_ident!("as_{name}", span = span)),
            Step::Index(index) => at(self.index(side, index, span)),
            Step::Range(start, len) => {
                let (start, len) = (self.index(side, start, span), self.index(side, len, span));
                at(quote_spanned!(span=> __rt::run(#start, #len)))
            }
            Step::Located(locator) => {
                let (name, slot) = (
                    self.plain_name(*locator),
                    self.slot_name(Slot::Locator(*locator)),
                );
                let locator_code = match side {
                    Side::Adjoint => quote_spanned!(span=> __rt::saved(&#slot)),
                    _ if self.vars[*locator].mutable => quote_spanned!(span=> __rt::saved(&#name)),
                    Side::Tangent => quote_spanned!(span=> &#name),
                };
                if self.vars[*locator].is_view {
                    quote_spanned!(span=> __rt::through(#borrow, #locator_code))
                } else {
                    at(locator_code)
                }
            }
        }
    }

    /// `slice = &slice[range]` in place, or its transpose.
    pub(super) fn narrowing(&self, side: Side, flow: &Flow) -> Option<TokenStream> {
        let ((start, len), span) = (flow.narrows_to()?, flow.span);
        let (slice, start, len) = (
            self.borrow(side, &flow.to, span),
            self.index(side, start, span),
            self.index(side, len, span),
        );
        Some(match side {
            Side::Tangent => quote_spanned!(span=> __rt::Narrow::narrow(#slice, #start, #len);),
            Side::Adjoint => quote_spanned!(span=> __rt::Narrow::widen(#slice, #start, #len);),
        })
    }

    /// The shadow at `place`, as an operand or the target of an assignment.
    pub(super) fn number(&self, side: Side, place: &Place, span: Span) -> TokenStream {
        if place.path.is_empty() {
            let name = self.shadow_name(side, place.root);
            return if self.is_lent(place.root) {
                quote!(*#name)
            } else {
                name
            };
        }
        if let [Step::Index(index)] = &place.path[..]
            && self
                .function
                .params
                .iter()
                .any(|param| param.var == place.root && param.is_slice)
            && self.vars[place.root].ty.is_sequence()
        {
            let (name, index) = (
                self.shadow_name(side, place.root),
                self.index(side, index, span),
            );
            return quote!(#name[#index]);
        }
        let borrow = self.borrow(side, place, span);
        quote!(*#borrow)
    }

    /// An index as the sweep that uses `side` sees it.
    pub(super) fn index(&self, side: Side, index: &Int, span: Span) -> TokenStream {
        let code = match side {
            Side::Tangent => index.code(self.vars, span),
            Side::Adjoint => index
                .expanded(self.vars)
                .code_with(span, &|var| self.slot_name(Slot::Index(var))),
        };
        // Left alone, a literal could be any integer.
        if let Int::Literal(number) = index {
            quote!(#number)
        } else if index.reads().is_empty() || index.expanded(self.vars).reads().is_empty() {
            quote!((#code) as usize)
        } else {
            code
        }
    }

    /// The elements of `root`, a parameter's floats, that `origin` names.
    pub(super) fn elements(&self, side: Side, root: TokenStream, origin: &Place) -> TokenStream {
        let span = Span::call_site();
        origin.path.iter().fold(root, |base, step| match step {
            Step::Index(index) => {
                let index = self.index(side, index, span);
                quote!(#base[#index])
            }
            Step::Range(start, len) => {
                let (start, len) = (self.index(side, start, span), self.index(side, len, span));
                quote!(#base[__rt::run(#start, #len)])
            }
            _ => base,
        })
    }
}
