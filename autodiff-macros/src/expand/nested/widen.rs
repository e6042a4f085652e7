//! `wrt` only selects the result of a nested derivative: its caller's derivative also flows through
//! the other parameters. For that the body is compiled once more, with those differentiated too.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};
use syn::{Block, Type, Visibility, parse_quote};

use crate::compile::compile;
use crate::expand::sibling::Siblings;
use crate::mode::Mode;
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
    let ty = match types::referent(&param.ty) {
        Type::Slice(slice) => types::bare(&slice.elem),
        other => other,
    };
    let mut wide = signature.clone();
    wide.params[position].role = Role::Differentiated;
    if !signature.is_float(ty) && !is_differentiated_already(signature, ty) {
        wide.uncertain
            .push((ty.to_token_stream().to_string(), probe(signature, ty)?));
    }
    Some(wide)
}

fn is_differentiated_already(signature: &Signature, ty: &Type) -> bool {
    let spelling = ty.to_token_stream().to_string();
    let mut carriers = signature
        .differentiated()
        .map(|param| &param.ty)
        .chain([&signature.output]);
    carriers.any(|carrier| {
        types::find(carrier, |part| {
            part.to_token_stream().to_string() == spelling
        })
        .is_some()
    })
}

/// A type that is `Differentiable` exactly if `ty` is, and that a constant expression may mention.
fn probe(signature: &Signature, ty: &Type) -> Option<Type> {
    let is_opaque = |part: &Type| matches!(part, Type::TraitObject(_) | Type::Reference(_));
    if !types::lifetimes(ty).is_empty() || types::find(ty, is_opaque).is_some() {
        return None;
    }
    let mut probe = ty.clone();
    types::rewrite(&mut probe, &mut |part| match part {
        Type::Array(array) => array.len = parse_quote!(1),
        _ if signature.is_float(part) => {
            *part = types::ident(part)
                .filter(|name| *name == "f32")
                .map_or(parse_quote!(f64), |_| parse_quote!(f32))
        }
        _ if signature
            .generics
            .const_params()
            .any(|param| types::ident(part) == Some(&param.ident)) =>
        {
            *part = Type::Verbatim(parse_quote!(1))
        }
        _ => {}
    });
    let mut generics = crate::expand::sibling::value_params(&signature.generics).into_iter();
    (!generics.any(|name| types::mentions(&probe, &name))).then_some(probe)
}
