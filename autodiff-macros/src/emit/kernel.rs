//! The backward sweep of a [`Kernel`]: slices are cut before the loop, and the runtime runs its
//! body in lanes.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, Side};
use crate::analyse::{Kernel, Role, Slot};
use crate::ir::{Loop, Place, Step};

/// The sequence that `first` is an element of, and its index there.
fn split(first: &Place) -> (Place, crate::ir::Int) {
    let mut sequence = first.clone();
    match sequence.path.pop() {
        Some(Step::Index(start)) => (sequence, start),
        _ => (first.clone(), crate::ir::Int::ZERO),
    }
}

/// `(a, (b, ()))`
fn list(items: &[TokenStream]) -> TokenStream {
    items
        .iter()
        .rev()
        .fold(quote!(()), |rest, first| quote!((#first, #rest)))
}

impl Emitter<'_> {
    /// After the forward loop: copies the floats that it read from parameters which may change.
    pub(super) fn copy_columns(&self, repeat: &Loop, kernel: &Kernel) -> TokenStream {
        let (tapes, start) = (
            self.tapes(repeat),
            self.slot_name(Slot::Start(repeat.counter)),
        );
        let (records, start) = (
            &tapes[0],
            if self
                .saves
                .outside_loops
                .contains(&Slot::Start(repeat.counter))
            {
                start
            } else {
                quote!(*#start)
            },
        );
        let copy = |((_, first), copies): (&(_, Place), &syn::Ident)| {
            let (keeper, column) = (
                self.keeper(first.root),
                self.column(Side::Tangent, self.plain_name(first.root), first),
            );
            quote! {
                let __count = #records.len() - #start;
                if !#keeper.is_kept() && __count > 0 { #copies.extend_from_slice(#column); }
            }
        };
        kernel.columns.iter().zip(&tapes[1..]).map(copy).collect()
    }

    fn column(&self, side: Side, root: TokenStream, first: &Place) -> TokenStream {
        let (sequence, start) = split(first);
        let (sequence, start) = (
            self.elements(side, root, &sequence),
            self.index(side, &start, Span::call_site()),
        );
        quote!(&#sequence[__rt::run(#start, __count)])
    }

    fn window(&self, first: &Place) -> TokenStream {
        let ((sequence, start), span) = (split(first), Span::call_site());
        let (sequence, start) = (
            self.borrow(Side::Adjoint, &sequence, span),
            self.index(Side::Adjoint, &start, span),
        );
        quote!(__rt::at(#sequence, __rt::run(#start, __count)))
    }

    pub(super) fn kernel_adjoint(
        &self,
        repeat: &Loop,
        kernel: &Kernel,
        records: TokenStream,
    ) -> TokenStream {
        let name = |position: usize| format_ident!("d{position}", span = Span::mixed_site());
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        let (mut lanes, mut patterns) =
            (vec![quote!(__records)], vec![self.record_pattern(repeat)]);
        for ((var, first), copies) in kernel.columns.iter().zip(&self.tapes(repeat)[1..]) {
            let (keeper, column) = (
                self.keeper(first.root),
                self.column(Side::Adjoint, quote!(__kept), first),
            );
            let slot = self.slot_name(Slot::Number(*var));
            before.extend(quote! {
                let #slot = match #keeper.recall(&__call) {
                    __rt::Some(__kept) => #column,
                    __rt::None => __rt::last(&mut #copies, __count),
                };
            });
            lanes.push(slot.clone());
            patterns.push(quote!(&#slot));
        }
        for (position, access) in kernel.accesses.iter().enumerate() {
            let (name, first) = (name(position), &access.first);
            let number = || self.number(Side::Adjoint, first, Span::call_site());
            let (setup, lane, finish) = match access.role {
                Role::Window => (quote!(), Some(self.window(first)), quote!()),
                Role::OverlappingWindow => {
                    let window = self.window(first);
                    (
                        quote!(let mut #name = __rt::zeros_like(#window);),
                        Some(quote!(&mut #name[..])),
                        quote!(__rt::add_each(#window, &#name);),
                    )
                }
                Role::Shared => {
                    let number = number();
                    (
                        quote!(let mut #name = __rt::Sum::like(#number);),
                        Some(quote!(&mut #name)),
                        quote!(#number += #name.total();),
                    )
                }
                Role::Total => {
                    let number = number();
                    (quote!(let #name = &{ #number };), None, quote!())
                }
            };
            before.extend(setup);
            after.extend(finish);
            patterns.extend(lane.is_some().then(|| quote!(#name)));
            lanes.extend(lane);
        }
        let body = self.backward_with(&repeat.body, &|place| match kernel
            .access(place, self.vars)
            .map(name)
        {
            Some(name) => quote!(*#name),
            None => self.number(Side::Adjoint, place, Span::call_site()),
        });
        let (lanes, patterns) = (list(&lanes), list(&patterns));
        quote!({
            let __records = #records;
            let __count = __records.len();
            if __count > 0 {
                #before
                __rt::in_lanes(__count, #lanes, #[inline(always)] |#patterns| { #body });
                #after
            }
        })
    }
}
