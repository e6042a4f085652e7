//! A branch may choose between a `&mut` that has a shadow and one to a constant, which has none.

use quote::{quote, quote_spanned};
use syn::Expr;

use super::{Lower, Shadow};
use crate::ir::VarId;

fn selectors(shadow: &Shadow) -> Vec<VarId> {
    match shadow {
        Shadow::Choice(which, choices) => {
            let inner = choices.iter().flat_map(selectors);
            inner.chain([*which]).collect()
        }
        Shadow::Parts(parts) => parts.iter().flat_map(|(_, part)| selectors(part)).collect(),
        Shadow::None | Shadow::At(_) => Vec::new(),
    }
}

impl Lower<'_> {
    /// The positions of its choices in `partial_choices`.
    fn partial_choices_in(&self, shadow: &Shadow) -> Vec<usize> {
        let position = |which| self.partial_choices.iter().position(|it| it.0 == which);
        selectors(shadow).into_iter().filter_map(position).collect()
    }

    /// Notes what a constant that `expr` chose may lie in.
    pub(super) fn note_choice(&mut self, expr: &Expr, chosen: &Shadow) {
        for position in self.partial_choices_in(chosen) {
            let lenders = self.possible_lenders(expr);
            self.partial_choices[position].1.extend(lenders);
        }
    }

    /// Has the next pass give the constants shadows. Returns whether a constant may be chosen.
    pub(super) fn vary_choices(&mut self, target: &Shadow) -> bool {
        let positions = self.partial_choices_in(target);
        for &position in &positions {
            self.vary_all(self.partial_choices[position].1.clone());
        }
        !positions.is_empty()
    }

    /// A constant that can have no shadow is refused if it is chosen.
    pub(super) fn will_write_through(&mut self, target: &Shadow) {
        if let (true, Shadow::Choice(which, _)) = (self.vary_choices(target), target) {
            let (span, is_constant) = (self.name(*which).span(), self.chose_constant(target));
            self.emit_plain(quote_spanned!(span=> __rt::confirm::has_shadow(!(#is_constant));));
        }
    }

    fn chose_constant(&self, shadow: &Shadow) -> proc_macro2::TokenStream {
        let Shadow::Choice(which, choices) = shadow else {
            return quote!(false);
        };
        let which = self.name(*which);
        let numbered = (1usize..).zip(choices);
        let nested = numbered.filter(|(_, choice)| matches!(choice, Shadow::Choice(..)));
        let nested = nested.map(|(number, choice)| {
            let inner = self.chose_constant(choice);
            quote!(#which == #number && (#inner))
        });
        quote!(#which == 0 #(|| #nested)*)
    }
}
