//! What a sibling or a pullback is handed beside the arguments: their shadows, and the slices kept for it.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::analyse::Path;
use crate::emit::{Emitter, Side, tolerance};
use crate::ir::{Call, Callee, Place, Relation, Step};
use crate::mode::Mode;

/// The shadows that a call is lent. Of those that share a variable, all but one go by copy.
pub struct LentShadows {
    pub before: TokenStream,
    pub lenders: TokenStream,
    pub after: TokenStream,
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

/// The arguments of `Call::new`.
pub fn or_nothing(
    captures: Option<TokenStream>,
    kept: Option<TokenStream>,
) -> (TokenStream, TokenStream) {
    (
        captures.unwrap_or(quote!(__rt::nothing())),
        kept.unwrap_or(quote!(&[])),
    )
}

impl Emitter<'_> {
    /// The arguments that the pullback will be handed again.
    pub(super) fn kept(&self, side: Side, call: &Call) -> Option<TokenStream> {
        let count = call
            .args
            .iter()
            .rposition(|arg| arg.origin.is_some())
            .filter(|_| self.path == Path::Usual)?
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

    pub(super) fn lent_shadows(&self, side: Side, call: &Call) -> LentShadows {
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
            if self.vars[place.root].is_blank
                && call.args[position].written
                && self.path != Path::Listed
            {
                let lender = &lenders[position];
                lenders[position] = quote_spanned!(span=> &mut __rt::confirm::Blank::new(#lender));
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
}
