//! A rule that gives the partial derivatives of a scalar function. They serve every mode; second
//! derivatives come from compiling the rule itself.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, FnArg, Ident, ItemFn, Pat, ReturnType, Type, parse_quote};

use super::UserRule;
use crate::compile::compile;
use crate::expand::Errors;
use crate::expand::entry::bare_or_tuple;
use crate::expand::entry::quantity::Quantity;
use crate::expand::ports::{any_kind, single};
use crate::expand::sibling::Siblings;
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{Options, Owner, OwnerKind, Signature, types};

pub fn target_signature(
    rule: &syn::Signature,
    result: Option<&Ident>,
) -> syn::Result<syn::Signature> {
    let mut target = rule.clone();
    let partial = match &rule.output {
        ReturnType::Type(_, ty) => match types::bare(ty) {
            Type::Tuple(partials) => partials.elems.first(),
            partial => Some(partial),
        },
        ReturnType::Default => None,
    };
    let is_collection = |ty: &&Type| matches!(ty, Type::Array(_)) || types::element(ty).is_some();
    let Some(partial) = partial.filter(|ty| !is_collection(ty)) else {
        let message = "a scalar rule returns one float for each differentiated parameter; for a \
                       function of slices or structs, write a `vjp` or `jvp` rule";
        return Err(Error::new_spanned(rule, message));
    };
    target.output = parse_quote!(-> #partial);

    if let Some(result) = result {
        let is_result = |input: &FnArg| match input {
            FnArg::Typed(typed) => matches!(&*typed.pat, Pat::Ident(pat) if pat.ident == *result),
            FnArg::Receiver(_) => false,
        };
        if !target.inputs.last().is_some_and(is_result) {
            return Err(Error::new(
                result.span(),
                format!("`{result}` must be the rule's last parameter"),
            ));
        }
        target.inputs.pop();
    }
    Ok(target)
}

/// Declares `__Partials`, with the forward sibling of the rule itself.
pub fn differentiate_partials(
    function: &ItemFn,
    rule: &UserRule,
    result: Option<&Ident>,
    errors: &mut Errors,
) -> TokenStream {
    let common = &rule.options.common;
    if !common.second_order {
        return TokenStream::new();
    }
    let wrt = common
        .wrt
        .as_ref()
        .map(|wrt| wrt.iter().chain(result).cloned().collect());
    let options = Options {
        wrt,
        ..Options::default()
    };
    let owner = Owner {
        kind: OwnerKind::Unseen,
        ..Owner::default()
    };
    let Some(signature) = errors.check(Signature::new(&function.sig, &options, &owner)) else {
        return TokenStream::new();
    };
    let compiled = errors.check(compile(&signature, &function.block));
    let mut siblings = Siblings::new(signature, &function.attrs, syn::Visibility::Inherited);
    siblings.is_suffixed = false;
    let forward = match compiled {
        Some(compiled) => siblings.with_body(Mode::Forward, &compiled.body(Mode::Forward)),
        None => siblings.stand_in(Mode::Forward),
    };
    quote!(enum __Partials {} impl __Partials { #forward })
}

pub fn body(rule: &UserRule, mode: Mode, takes_result: bool) -> TokenStream {
    let (rt, entry, name) = (runtime(), &rule.entry, rule.name);
    let (plain, arguments) = (rule.plain_function(), rule.arguments());
    let result = takes_result.then(|| quote!(__value));
    let locals = |purpose| {
        bare_or_tuple(
            entry
                .quantities
                .iter()
                .map(|quantity| quantity.local(purpose)),
        )
    };
    let partials = locals("partial");
    let mut body = quote! {
        #plain
        let __value = __plain(#arguments);
        let #partials = #name(#arguments #result);
    };

    if mode.has_tangents() {
        let kind = if mode == Mode::Forward {
            any_kind()
        } else {
            single()
        };
        let (tangents, pushed) = (
            entry.each(Quantity::read_tangent),
            entry.result.shadow_type(&kind),
        );
        let terms = entry.each(|quantity| {
            let (tangent, partial) = (quantity.local("tangent"), quantity.local("partial"));
            quote!(__pushed += #rt::chain(#tangent, #partial);)
        });
        body.extend(quote!(#tangents let mut __pushed = <#pushed as #rt::Shadow>::zero(); #terms));
    }
    if mode == Mode::Second {
        let lenders = entry.lender_list(|quantity| {
            let tangent = quantity.local("tangent");
            quote!(&mut #tangent)
        });
        let (result, result_lender) = takes_result
            .then(|| (quote!(__value,), quote!(&mut __pushed,)))
            .unzip();
        let curvatures = locals("curvature");
        body.extend(quote! {
            let (_, #curvatures) = __Partials::__forward(#arguments #result __call, (#(#lenders,)* #result_lender));
        });
        body.extend(entry.each(|quantity| {
            let (partial, curvature) = (quantity.local("partial"), quantity.local("curvature"));
            quote!(let #partial = #rt::Pair::new(#partial, #curvature);)
        }));
    }
    if mode.has_pullback() {
        body.extend(rule.pullback(&entry.each(|quantity| {
            let (target, partial) = (quantity.local("target"), quantity.local("partial"));
            quote!(*#target += #rt::chain(__seed, #partial);)
        })));
    }
    body
}
