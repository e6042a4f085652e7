//! Expands `#[derivative(of = ..)]`: gives a plain function the siblings that `#[differentiate]`
//! would, around a hand-written rule instead of a compiled body.

mod closures;
mod options;
mod products;
mod scalar;
mod target;
mod user_rule;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, ItemFn};

use crate::expand::Errors;
use crate::expand::entry::Entry;
use crate::expand::sibling::Siblings;
use crate::mode::Mode;
use crate::signature::{Signature, types};
use options::{Form, RuleOptions};
use target::Target;
use user_rule::UserRule;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = syn::parse2(item.clone())
        .map_err(|error| Error::new(error.span(), "#[derivative] goes on a free function"))
        .and_then(|function| expand_rule(&RuleOptions::parse(arguments)?, function));
    expanded.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#item #error)
    })
}

fn expand_rule(options: &RuleOptions, mut function: ItemFn) -> syn::Result<TokenStream> {
    if let Some(receiver) = function.sig.receiver() {
        let message = "a rule is a free function: take the receiver as an ordinary first parameter";
        return Err(Error::new_spanned(receiver, message));
    }
    let written = match &options.form {
        Form::Partials { result } => scalar::target_signature(&function.sig, result.as_ref())?,
        Form::Vjp { .. } => products::vjp_target_signature(&mut function.sig, options)?,
        Form::Jvp => products::jvp_target_signature(&function.sig, options)?,
    };
    let target = Target::new(&options.of, written, &options.common)?;
    refuse_writes(&target.signature)?;
    let has_products = !matches!(options.form, Form::Partials { .. });
    closures::refuse_unsupported(&target.signature, &options.through, has_products)?;

    let mut errors = Errors::default();
    let mut siblings = target.siblings(&function);
    let rule = UserRule {
        entry: Entry::new(&target.signature),
        options,
        name: &function.sig.ident,
    };
    let mut private = TokenStream::new();
    let members = match &options.form {
        Form::Partials { result } => {
            private =
                scalar::differentiate_partials(&function, &rule, result.as_ref(), &mut errors);
            members(&mut siblings, |mode| {
                scalar::body(&rule, mode, result.is_some())
            })
        }
        Form::Vjp { .. } | Form::Jvp => {
            siblings.signature.erase = true;
            members(&mut siblings, |mode| products::body(&rule, mode))
        }
    };
    let holder = target.holder(&function, &siblings, &members, &private);
    let errors = errors.into_tokens();
    Ok(quote!(#function #holder #errors))
}

fn members(siblings: &mut Siblings, body: impl Fn(Mode) -> TokenStream) -> TokenStream {
    let member = |mode: Mode| {
        if !siblings.supports(mode) {
            return siblings.stand_in(mode);
        }
        let body = body(mode);
        let tangent = mode.has_tangents().then(|| quote!(__pushed,));
        let erase = siblings.signature.erase.then(|| quote!(.erased()));
        let pullback = mode.has_pullback().then(|| quote!(__pullback #erase));
        let (generics, needs) = (
            siblings.signature.generics.clone(),
            closures::needs(&siblings.signature, mode),
        );
        siblings
            .signature
            .generics
            .make_where_clause()
            .predicates
            .extend(needs);
        let member = siblings.with_body(mode, &quote!(#body (__value, #tangent #pullback)));
        siblings.signature.generics = generics;
        member
    };
    Mode::ALL.into_iter().map(member).collect()
}

fn refuse_writes(signature: &Signature) -> syn::Result<()> {
    let mut written = signature
        .params
        .iter()
        .map(|param| &param.ty)
        .chain([&signature.output]);
    if let Some(exclusive) = written.find(|ty| types::exclusive_referent(ty).is_some()) {
        let message = "a rule cannot follow writes through `&mut`; write it for a function that \
                       returns the new value";
        return Err(Error::new_spanned(exclusive, message));
    }
    Ok(())
}
