//! From Rust syntax to the IR.
//!
//! An expression that mentions no differentiated variable is copied as it stands. Any other is
//! taken apart, and yields a `Value`: plain code, and where that code's derivative is kept.
//!
//! `syntax`, `model`, `builder`, `state` and `context` are layers, and each imports only from those
//! before it. The other folders are the recursive descent, as methods of [`Lower`].

mod builder;
mod calls;
mod checks;
mod context;
mod control;
mod expressions;
mod iterators;
mod library;
mod model;
mod references;
mod state;
mod statements;
mod syntax;

use proc_macro2::TokenStream;
use syn::{Ident, Result};

use crate::ir::{Accessor, Getter, Program};
use crate::signature::Signature;
use context::Lower;
pub use control::accessor::not_an_accessor;
use model::value::Goal;
use state::findings::Findings;
use syntax::uses::Uses;

pub fn function(signature: &Signature, body: &syn::Block) -> Result<Program> {
    let (lower, function) = settle(signature, body, Goal::Derivative, |lower| {
        lower.function(body)
    })?;
    Ok(lower.into_program(function))
}

pub fn accessor(signature: &Signature, body: &syn::Block) -> Result<Accessor> {
    let (lower, (function, selector, places)) =
        settle(signature, body, Goal::Place, |lower| lower.accessor(body))?;
    let is_slice = |ty: &syn::Type| matches!(ty, syn::Type::Reference(to) if matches!(*to.elem, syn::Type::Slice(_)));
    let is_on_slice = signature
        .params
        .get(signature.first_lender())
        .is_some_and(|first| is_slice(&first.ty));
    Ok(Accessor {
        program: lower.into_program(function),
        selector,
        places,
        is_on_slice,
        gives_slice: is_slice(&signature.output),
    })
}

pub fn getter(signature: &Signature, body: &syn::Block) -> Option<Getter> {
    let (lower, getter) = settle(signature, body, Goal::Place, |lower| lower.getter(body)).ok()?;
    getter.map(|(function, selection)| Getter {
        program: lower.into_program(function),
        selection,
    })
}

/// The names that `code`, a list of statements, uses and does not declare.
pub fn free_names(code: &TokenStream) -> Vec<Ident> {
    Uses::of(&syn::parse_quote!({ #code })).names
}

/// A variable that starts constant may be given a differentiated value later, perhaps by the
/// previous turn of a loop. So lowering repeats until it discovers no more of those.
fn settle<'a, T>(
    signature: &'a Signature,
    body: &'a syn::Block,
    goal: Goal,
    pass: impl Fn(&mut Lower) -> Result<T>,
) -> Result<(Lower<'a>, T)> {
    let mut known = Findings::default();
    loop {
        let (count, mut lower) = (known.count(), Lower::new(signature, body, goal, known));
        let lowered = pass(&mut lower);
        let refusal = lower.findings.take_refusal();
        if lower.findings.count() == count {
            return refusal.map_or(lowered, Err).map(|lowered| (lower, lowered));
        }
        known = lower.findings;
    }
}
