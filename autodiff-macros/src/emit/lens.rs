//! An accessor: it returns its reference, and a lens that finds the same place in a shadow.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use super::{Emitter, Side, fallback};
use crate::ir::{Accessor, Int, Place, Step};
use crate::mode::Mode;

pub fn lens(accessor: &Accessor) -> TokenStream {
    let program = &accessor.program;
    let (function, emitter) = (
        &program.function,
        Emitter::new(
            &program.vars,
            &program.function,
            Mode::Forward,
            crate::analyse::Path::Usual,
        ),
    );
    let (items, accessors) = (
        &program.items,
        fallback::accessors(&accessor.places.iter().collect::<Vec<_>>()),
    );

    let mut indices = Vec::new();
    let arms: Vec<_> = accessor
        .places
        .iter()
        .map(|place| {
            let focus = emitter.focus(place, &mut indices);
            if !accessor.gives_slice || matches!(place.path.last(), Some(Step::Range(..))) {
                return focus;
            }
            let result = emitter.plain_name(function.result);
            indices.push(quote!(let __length = #result.len();));
            quote!(__rt::at(#focus, __rt::run(0, __length)))
        })
        .collect();
    let focus = match accessor
        .selector
        .map(|selector| emitter.plain_name(selector))
    {
        Some(selector) => {
            let numbers = (1..=arms.len()).map(Literal::usize_unsuffixed);
            quote!(match #selector { #(#numbers => #arms,)* _ => __rt::never() })
        }
        None => quote!(#(#arms)*),
    };
    let position = |place: &Place| {
        function
            .params
            .iter()
            .position(|param| param.var == place.root)
            .unwrap_or_default()
    };
    let positions = accessor.places.iter().map(position);
    let choice = accessor
        .selector
        .map_or(quote!(1), |selector| emitter.plain_name(selector));
    let lengths = accessor.places.iter().map(|place| {
        let name = emitter.plain_name(place.root);
        if accessor.is_on_slice {
            quote!(#name.len())
        } else {
            quote!(0)
        }
    });
    let (body, result) = (
        emitter.forward(&function.body, super::Within::default()),
        emitter.plain_name(function.result),
    );
    quote! {
        #items #accessors let __lengths = [#(#lengths),*];
        #body #(#indices)*
        (#result, __rt::lens_of(__lens_type, move |__whole| #focus)
            .into_parameter([#(#positions),*][#choice - 1], __lengths[#choice - 1]))
    }
}

impl Emitter<'_> {
    /// The way from `__whole` to `place`. A lens outlives the arguments, so it takes its indices by
    /// value, and `indices` gets the statements that compute them.
    pub(super) fn focus(&self, place: &Place, indices: &mut Vec<TokenStream>) -> TokenStream {
        let span = Span::call_site();
        let mut index = |int: &Int| {
            let name = quote::format_ident!("__index{}", indices.len());
            let code = self.index(Side::Tangent, int, span);
            indices.push(quote!(let #name = #code;));
            name
        };
        place
            .path
            .iter()
            .fold(quote!(__whole), |borrow, step| match step {
                Step::Index(int) => {
                    let int = index(int);
                    quote!(__rt::at(#borrow, #int))
                }
                Step::Range(start, len) => {
                    let (start, len) = (index(start), index(len));
                    quote!(__rt::at(#borrow, __rt::run(#start, #len)))
                }
                other => self.step(Side::Tangent, other, &borrow, &borrow, span),
            })
    }
}
