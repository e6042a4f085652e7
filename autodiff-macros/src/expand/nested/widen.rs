//! `wrt` only selects the result of a nested derivative: its caller's derivative also flows through
//! the other parameters. For that the body is compiled once more, with those differentiated too.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::{Block, Ident, Type, Visibility, parse_quote};

use crate::compile::compile;
use crate::expand::sibling::Siblings;
use crate::mode::Mode;
use crate::signature::uncertain::{self, Uncertain};
use crate::signature::{Role, Signature, types};

pub const SIBLING: &str = "__second_widened";

/// The signature with every parameter differentiated that can be, and its second-order sibling.
/// The others stay constant, so that passing them a differentiated value is a compile error.
pub fn widen(signature: &Signature, body: &Block) -> Option<(Signature, TokenStream)> {
    let mut wide = signature.clone();
    let mut compiled = None;
    for position in 0..signature.params.len() {
        if let Some(wider) = with_differentiated(&wide, position)
            && let Ok(program) = compile(&wider, body)
        {
            (wide, compiled) = (wider, Some(program));
        }
    }
    let body = compiled?.body(Mode::Second);
    let mut siblings = Siblings::new(wide.clone(), &[], Visibility::Inherited);
    siblings.signature.name = format_ident!("widened");
    siblings.is_suffixed = true;
    Some((wide, siblings.with_body(Mode::Second, &body)))
}

fn with_differentiated(signature: &Signature, position: usize) -> Option<Signature> {
    let param = &signature.params[position];
    if param.is_differentiated() || types::is_discrete(&param.ty) {
        return None;
    }
    let mut wide = signature.clone();
    wide.params[position].role = Role::Differentiated;
    let ty = uncertain::core_of(&param.ty);
    let is_known = |other: &Type| types::spelling(uncertain::core_of(other)) == types::spelling(ty);
    // The nested siblings alone ask that a type parameter be `Differentiable`.
    let is_parameter =
        types::ident(ty).is_some_and(|name| signature.type_params().any(|param| param == name));
    if !signature.is_float(ty)
        && !is_parameter
        && !signature.differentiated().any(|other| is_known(&other.ty))
    {
        let (generics, answer) = (signature.generic_names(), signature.next_answer());
        wide.uncertain.push(Uncertain::optional(
            ty,
            probe(signature, ty),
            &generics,
            answer,
        )?);
    }
    Some(wide)
}

/// `ty` with its float and const parameters filled in, which cannot change whether it is `Differentiable`.
fn probe(signature: &Signature, ty: &Type) -> Type {
    let is_length = |name: &Ident| {
        let mut params = signature.generics.const_params();
        params.any(|param| param.ident == *name && types::is_named(&param.ty, &["usize"]))
    };
    let mut probe = ty.clone();
    types::rewrite(&mut probe, &mut |part| {
        if let Type::Array(array) = part {
            array.len = parse_quote!(1);
        } else if types::ident(part).is_some_and(|name| signature.floats.contains(name)) {
            *part = parse_quote!(f64);
        } else if types::ident(part).is_some_and(is_length) {
            *part = Type::Verbatim(parse_quote!(1));
        }
    });
    probe
}
