//! `wrt` only selects the result of a nested derivative: its caller's derivative also flows through
//! the other parameters. For that the body is compiled once more, with those differentiated too.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Block, Ident, Type, Visibility, parse_quote};

use super::reach::Reach;
use crate::compile::compile;
use crate::expand::entry::Entry;
use crate::expand::sibling::Siblings;
use crate::mode::Mode;
use crate::signature::uncertain::{self, Uncertain};
use crate::signature::{Param, Role, Signature, types};

pub const SIBLING: &str = "__second_widened";

pub struct Widened {
    /// With every parameter differentiated that safely can be. The others stay constant, so that
    /// passing them a differentiated value is a compile error.
    pub signature: Signature,
    /// Its second-order sibling, unless it is the function's own.
    pub sibling: Option<TokenStream>,
    /// The positions of the added parameters whose derivative a callee may lose.
    pub at_risk: Vec<usize>,
}

/// `body` is the function's, unless its derivatives come from a rule.
pub fn widen(signature: &Signature, body: Option<&Block>) -> Widened {
    let mut widened = Widened {
        signature: signature.clone(),
        sibling: None,
        at_risk: Vec::new(),
    };
    let has_constants = (0..signature.params.len())
        .any(|position| with_differentiated(signature, position).is_some());
    let Some(body) = body.filter(|_| has_constants) else {
        return widened;
    };
    let Ok(narrow) = compile(signature, body).map(|compiled| Reach::of(compiled.program())) else {
        return widened;
    };
    let mut is_wider = false;
    for (position, param) in signature.params.iter().enumerate() {
        let alone =
            with_differentiated(signature, position).and_then(|alone| compile(&alone, body).ok());
        let reach = alone.map(|compiled| Reach::of(compiled.program()));
        if let Some(reach) = reach.filter(|reach| reach.is_safe_after(&narrow, param, body))
            && let Some(wider) = with_differentiated(&widened.signature, position)
        {
            (widened.signature, is_wider) = (wider, true);
            widened
                .at_risk
                .extend(reach.passes_more_than(&narrow).then_some(position));
        }
    }
    widened.sibling = is_wider.then(|| sibling(&widened, body)).flatten();
    match widened.sibling {
        Some(_) => widened,
        None => widen(signature, None),
    }
}

/// The constant parameters that the ordinary siblings can differentiate too. A caller of `jacobian`
/// usually calls the function as well, on the same arguments. Only a few floats cost others nothing.
pub fn open_to_callers(signature: &Signature, body: &Block) -> Vec<usize> {
    let is_small = |ty: &Type| match types::shared_referent(ty).unwrap_or(ty) {
        Type::Array(array) => signature.is_float(&array.elem),
        other => signature.is_float(other),
    };
    let is_candidate = |param: &Param| matches!(param.role, Role::Constant) && is_small(&param.ty);
    let has_jacobian = signature.second_order
        && !signature.returns_place()
        && Entry::new(signature).may_have_rows();
    if !has_jacobian
        || !signature.params.iter().all(Param::is_repeatable)
        || !signature.params.iter().any(is_candidate)
    {
        return Vec::new();
    }
    let wide = widen(signature, Some(body));
    let is_safe = |position: &usize| {
        wide.signature.params[*position].is_differentiated() && !wide.at_risk.contains(position)
    };
    (0..signature.params.len())
        .filter(|&position| is_candidate(&signature.params[position]))
        .filter(is_safe)
        .collect()
}

/// It is handed the flag `__lost` as one more kept argument.
fn sibling(widened: &Widened, body: &Block) -> Option<TokenStream> {
    let mut signature = widened.signature.clone();
    signature.tolerant = !widened.at_risk.is_empty();
    signature.erase = true;
    let body = compile(&signature, body).ok()?.body(Mode::Second);
    let flag = signature.params.len();
    signature.name = format_ident!("widened");
    let mut siblings = Siblings::new(signature, &[], Visibility::Inherited);
    siblings.is_suffixed = true;
    siblings.guard = quote!(let __lost = __call.kept::<__rt::confirm::Loss>(#flag););
    Some(siblings.with_body(Mode::Second, &body))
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
