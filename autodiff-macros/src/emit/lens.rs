//! An accessor: it returns its reference, and a lens that finds the same place in a shadow.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use super::{Emitter, Side, fallback};
use crate::ir::{Accessor, Int, Step};
use crate::mode::Mode;

pub fn lens(accessor: &Accessor) -> TokenStream {
    let (program, span) = (&accessor.program, Span::call_site());
    let (function, emitter) = (
        &program.function,
        Emitter::new(
            &program.vars,
            &program.function,
            Mode::Forward,
            crate::analyse::Path::Fastest,
        ),
    );
    let (items, accessors) = (
        &program.items,
        fallback::accessors(&accessor.places.iter().collect::<Vec<_>>()),
    );

    // The lens outlives the arguments, so it takes its indices by value, before the borrow begins.
    let (mut indices, mut arms) = (Vec::new(), Vec::new());
    for place in &accessor.places {
        let mut borrow = quote!(__whole);
        for step in &place.path {
            let mut index = |int: &Int| {
                let name = quote::format_ident!("__index{}", indices.len());
                let code = emitter.index(Side::Tangent, int, span);
                indices.push(quote!(let #name = #code;));
                name
            };
            borrow = match step {
                Step::Index(int) => {
                    let int = index(int);
                    quote!(__rt::at(#borrow, #int))
                }
                Step::Range(start, len) => {
                    let (start, len) = (index(start), index(len));
                    quote!(__rt::at(#borrow, __rt::run(#start, #len)))
                }
                other => emitter.step(Side::Tangent, other, &borrow, &borrow, span),
            };
        }
        arms.push(borrow);
    }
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
    let position = |place: &crate::ir::Place| {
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
        (#result, __rt::entry::lens_of(__lens_type, move |__whole| #focus)
            .into_parameter([#(#positions),*][#choice - 1], __lengths[#choice - 1]))
    }
}
