//! How a tangent or an adjoint meets a factor. An exact zero in either beats an infinity or a NaN in the other.

use proc_macro2::TokenStream;
use quote::quote;

use crate::analyse::Factor;
use crate::ir::{Atom, Operand};

/// `number` times `slope`, the code of `factor`. Only a literal other than zero can do without the zero rule.
pub(super) fn scaled(number: &TokenStream, slope: &TokenStream, factor: &Factor) -> TokenStream {
    match factor {
        Factor::Times(atom)
            if literal_value(atom).is_some_and(|value| (value as f32).is_normal()) =>
        {
            quote!(#number * #slope)
        }
        _ => quote!(__rt::chain(#number, #slope)),
    }
}

fn literal_value(atom: &Atom) -> Option<f64> {
    let Atom::Literal(literal) = atom else {
        return None;
    };
    let text = literal.to_string().replace([' ', '_', '(', ')'], "");
    text.split(['f', 'i']).next()?.parse().ok()
}

/// The function that gives the partial derivatives of the row `rule`.
pub(super) fn table_row(rule: &syn::Ident, operands: &[Operand]) -> TokenStream {
    let exponent = operands
        .last()
        .and_then(|last| literal_value(last.value.as_ref()?));
    if rule == "powi" && exponent.is_some_and(|exponent| exponent >= 0.0) {
        quote!(__rt::rules::natural_power)
    } else {
        quote!(__rt::rules::#rule)
    }
}
