//! The code of a [`Kernel`]. Its slices are cut before the loop, which leaves no check or growth
//! inside it, and the runtime runs its backward sweep in lanes.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, Side, Within};
use crate::analyse::{Access, Kernel, Role, Slot};
use crate::ir::{Loop, Place, Step};

/// The sequence that `first` is an element of, and its index there.
fn split(first: &Place) -> (Place, crate::ir::Int) {
    let mut sequence = first.clone();
    match sequence.path.pop() {
        Some(Step::Index(start)) => (sequence, start),
        _ => (first.clone(), crate::ir::Int::ZERO),
    }
}

fn access_name(prefix: &str, position: usize) -> syn::Ident {
    format_ident!("{prefix}{position}", span = Span::mixed_site())
}

/// `(a, (b, ()))`
fn list(items: &[TokenStream]) -> TokenStream {
    items
        .iter()
        .rev()
        .fold(quote!(()), |rest, first| quote!((#first, #rest)))
}

impl Emitter<'_> {
    /// The tangent of a float, which in a kernel is an element of a slice or a local copy.
    pub(super) fn tangent(&self, place: &Place, within: Within) -> TokenStream {
        let found = within.cut.and_then(|(kernel, counter)| {
            Some((kernel, counter, kernel.access(place, self.vars)?))
        });
        let Some((kernel, counter, position)) = found.filter(|_| !place.path.is_empty()) else {
            return self.number(Side::Tangent, place, Span::call_site());
        };
        let (name, counter) = (access_name("t", position), self.plain_name(counter));
        if kernel.accesses[position].is_window() {
            quote!(#name[#counter])
        } else {
            quote!(#name)
        }
    }

    /// The forward loop that `run` writes, with room for its records and its tangents at hand.
    pub(super) fn with_slices_cut(
        &self,
        kernel: Option<&Kernel>,
        items: &TokenStream,
        tape: Option<&syn::Ident>,
        run: impl Fn(&TokenStream) -> TokenStream,
    ) -> TokenStream {
        let (mut copies, mut borrows, mut after) =
            (TokenStream::new(), TokenStream::new(), TokenStream::new());
        let has_path = |(_, access): &(usize, &Access)| {
            self.mode.has_tangents() && !access.first.path.is_empty()
        };
        for (position, Access { first, role }) in kernel
            .iter()
            .flat_map(|kernel| &kernel.accesses)
            .enumerate()
            .filter(has_path)
        {
            let (name, number) = (
                access_name("t", position),
                self.number(Side::Tangent, first, Span::call_site()),
            );
            let (sequence, start) = self.window_start(Side::Tangent, first);
            let window = quote!(__rt::Window::window(#sequence, #start, __count));
            match role {
                Role::Window => borrows.extend(quote!(let #name = #window;)),
                Role::OverlappingWindow => {
                    copies.extend(quote!(let #name = __rt::copy_of(#window);))
                }
                Role::Shared | Role::Total => copies.extend(quote!(let mut #name = #number;)),
            }
            after.extend((*role == Role::Total).then(|| quote!(#number = #name;)));
        }
        let (reserve, iterations) = (
            tape.map(|tape| quote!(#tape.reserve(__count);)),
            run(&quote!(__items)),
        );
        quote!(match #items {
            __items => {
                let __count = ::core::iter::Iterator::size_hint(&__items).0;
                if __count > 0 { #reserve #copies #borrows #iterations #after }
            }
        };)
    }

    /// After the forward loop: copies the floats that it read from parameters which may change.
    pub(super) fn copy_columns(&self, repeat: &Loop, kernel: &Kernel) -> TokenStream {
        let (tapes, start) = (self.tapes(repeat), Slot::Start(repeat.counter));
        let (records, start) = (
            &tapes[0],
            self.saves
                .needs(start)
                .then(|| self.slot_target(start))
                .into_iter(),
        );
        let count = quote!(let __count = #records.len() #(- #start)*;);
        let copy = |((_, first), copies): (&(_, Place), &syn::Ident)| {
            let (keeper, column) = (
                self.keeper(first.root),
                self.column(Side::Tangent, self.plain_name(first.root), first),
            );
            quote! {
                #count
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

    fn window_start(&self, side: Side, first: &Place) -> (TokenStream, TokenStream) {
        let ((sequence, start), span) = (split(first), Span::call_site());
        (
            self.borrow(side, &sequence, span),
            self.index(side, &start, span),
        )
    }

    fn window(&self, first: &Place) -> TokenStream {
        let (sequence, start) = self.window_start(Side::Adjoint, first);
        quote!(__rt::at(#sequence, __rt::run(#start, __count)))
    }

    pub(super) fn kernel_adjoint(
        &self,
        repeat: &Loop,
        kernel: &Kernel,
        records: TokenStream,
    ) -> TokenStream {
        let name = |position| access_name("d", position);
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
