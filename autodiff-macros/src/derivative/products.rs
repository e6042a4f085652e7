//! Rules in the shape of the entry points `vjp` and `jvp`, written in terms of gradient types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, FnArg, ReturnType, Type, parse_quote};

use super::UserRule;
use super::closures;
use super::options::{Form, RuleOptions};
use crate::expand::entry::bare_or_tuple;
use crate::expand::entry::quantity::Quantity;
use crate::expand::ports::{any_kind, dual, single};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::types;

/// Also makes the pullback `'static`, so that a borrow in it is reported in the rule itself.
pub fn vjp_target_signature(
    rule: &mut syn::Signature,
    options: &RuleOptions,
) -> syn::Result<syn::Signature> {
    let target = returning_first(
        &without_closure_derivatives(rule, options),
        "a `vjp` rule returns `(result, impl Fn(cotangent) -> gradient)`",
    )?;
    if let ReturnType::Type(_, output) = &mut rule.output {
        types::rewrite(output, &mut |ty| {
            if let Type::ImplTrait(pullback) = ty
                && !pullback
                    .bounds
                    .iter()
                    .any(|bound| matches!(bound, syn::TypeParamBound::Lifetime(_)))
            {
                pullback.bounds.push(parse_quote!('static));
            }
        });
    }
    Ok(target)
}

pub fn jvp_target_signature(
    rule: &syn::Signature,
    options: &RuleOptions,
) -> syn::Result<syn::Signature> {
    let (rule, options) = (&without_closure_derivatives(rule, options), &options.common);
    let mut target = returning_first(
        rule,
        "a `jvp` rule returns `(result, tangent of the result)`",
    )?;
    let is_closure = |ty: &Type| {
        matches!(
            types::referent(ty),
            Type::ImplTrait(_) | Type::TraitObject(_)
        )
    };
    let carries_floats = |input: &&FnArg| matches!(input, FnArg::Typed(typed) if !types::is_discrete(&typed.ty) && !is_closure(&typed.ty));
    let with_floats = rule.inputs.iter().filter(carries_floats).count();
    let tangents = options.wrt.as_ref().map_or(with_floats / 2, Vec::len);
    if with_floats < 2 * tangents || options.wrt.is_none() && with_floats % 2 == 1 {
        let message =
            "a `jvp` rule takes the arguments, then one tangent for each differentiated one";
        return Err(Error::new_spanned(&rule.inputs, message));
    }
    target.inputs = rule
        .inputs
        .iter()
        .take(rule.inputs.len() - tangents)
        .cloned()
        .collect();
    Ok(target)
}

fn without_closure_derivatives(rule: &syn::Signature, options: &RuleOptions) -> syn::Signature {
    let kept = rule.inputs.len().saturating_sub(options.through.len());
    syn::Signature {
        inputs: rule.inputs.iter().take(kept).cloned().collect(),
        ..rule.clone()
    }
}

/// The signature of `rule`, returning only the first of its pair of results.
fn returning_first(rule: &syn::Signature, expected: &str) -> syn::Result<syn::Signature> {
    if let ReturnType::Type(_, output) = &rule.output
        && let Type::Tuple(pair) = types::bare(output)
        && pair.elems.len() == 2
    {
        let result = &pair.elems[0];
        return Ok(syn::Signature {
            output: parse_quote!(-> #result),
            ..rule.clone()
        });
    }
    Err(Error::new_spanned(rule, expected))
}

pub fn body(rule: &UserRule, mode: Mode) -> TokenStream {
    let (rt, plain, name, function) = (
        runtime(),
        rule.plain_function(),
        rule.name,
        rule.target_name(),
    );
    let missing = |mode: &str, option: &str| quote!(#rt::entry_points::missing_mode(__call.location(), #function, #mode, #option));
    let derivative = match (mode, &rule.options.form) {
        (Mode::Reverse, Form::Vjp { .. }) => reverse(rule),
        (Mode::Forward, Form::Jvp) => forward(rule, &quote!(#name)),
        (Mode::Forward, Form::Vjp { jvp: Some(jvp) }) => forward(rule, &quote!(#jvp)),
        (Mode::Second, Form::Vjp { jvp: Some(jvp) }) => second(rule, jvp),
        (Mode::Forward, _) => {
            let missing = missing("forward", "jvp = ..");
            quote!(let (__value, __pushed) = #missing;)
        }
        _ => {
            let missing = missing("reverse", "vjp");
            quote!(let (__value, __pullback): (_, #rt::Pullback<_, _, #rt::NoSweep>) = #missing;)
        }
    };
    let closures = closures::make_plain(rule.entry.signature, &rule.options.through, mode);
    quote!(#closures #plain #derivative)
}

fn reverse(rule: &UserRule) -> TokenStream {
    let (rt, entry, name, single) = (runtime(), &rule.entry, rule.name, single());
    let (zeros, result_zero) = (
        entry.each(Quantity::declare_gradient),
        entry.result.zero_gradient(),
    );
    let arguments = entry.signature.params.iter().map(|param| &param.name);
    let (cotangent, through) = (seed_lane(rule, &single, 0), rule.closure_derivatives());
    let pulled = bare_or_tuple(
        entry
            .quantities
            .iter()
            .map(|quantity| quantity.local("pulled")),
    );
    let additions = entry.each(|quantity| {
        let (target, zero, pulled) = (
            quantity.local("target"),
            quantity.local("gradient"),
            quantity.local("pulled"),
        );
        let (label, shadow) = (
            &quantity.label,
            quantity.shadow_of(&quote!(&#pulled), &single),
        );
        quote! {
            #rt::check_shape("rule's gradient", #label, &#zero, &#pulled);
            #rt::add(#target, #shadow);
        }
    });
    let pullback = rule.pullback(&quote!(let #pulled = __rule(#cotangent); #additions));
    quote! {
        #zeros
        let (__value, __rule) = #name(#(#arguments,)* #through);
        let __shape = #result_zero;
        #pullback
    }
}

fn seed_lane(rule: &UserRule, kind: &TokenStream, lane: usize) -> TokenStream {
    rule.entry.result.gradient_in(
        &quote!(::core::clone::Clone::clone(&__shape)),
        &quote!(__seed),
        kind,
        lane,
    )
}

/// One lane of the tangents, as the arguments of a `jvp` rule.
fn directions(rule: &UserRule, kind: &TokenStream, lane: &TokenStream) -> TokenStream {
    rule.entry.each(|quantity| {
        let direction = quantity.gradient_in(
            &quantity.zero_gradient(),
            &quantity.local("tangent"),
            kind,
            lane,
        );
        let borrow = types::shared_referent(quantity.ty).map(|_| quote!(&));
        let rt = runtime();
        quote!(#borrow #rt::for_lanes::<#kind, _>(#direction),)
    })
}

fn forward(rule: &UserRule, jvp: &TokenStream) -> TokenStream {
    let (rt, kind, result) = (runtime(), any_kind(), &rule.entry.result);
    let (tangents, arguments) = (rule.entry.each(Quantity::read_tangent), rule.arguments());
    let (directions, through) = (
        directions(rule, &kind, &quote!(__lane)),
        rule.closure_derivatives(),
    );
    let (check, result_type) = (
        result.check_shape("rule's tangent", &quote!(__direction)),
        result.owned_type(),
    );
    quote! {
        #tangents
        let mut __pushed = #rt::Shadow::zero();
        let mut __push = |__lane: usize| {
            let (__value, __direction) = #jvp(#arguments #directions #through);
            #check
            let __direction = #rt::from_lanes::<#kind, _>(__direction);
            <#result_type as #rt::Differentiable>::write_lane::<#kind>(&__direction, &mut __pushed, __lane);
            __value
        };
        let __value = (1..<#kind as #rt::Kind>::LANES).fold(__push(0), |_, __lane| __push(__lane));
    }
}

/// Reverse over the rule's forward mode. With the adjoint on the result's tangent and the adjoint's
/// tangent on the result, the directions receive the adjoints and the arguments their tangents.
fn second(rule: &UserRule, jvp: &syn::Path) -> TokenStream {
    let (rt, entry, single, dual) = (runtime(), &rule.entry, single(), dual());
    let (tangents, arguments) = (rule.entry.each(Quantity::read_tangent), rule.arguments());
    let directions = directions(rule, &single, &quote!(0));
    let (shape, pushed) = (
        entry.result.zero_gradient(),
        entry.result.shadow_of(&quote!(&__direction), &single),
    );
    let (adjoint, adjoint_tangent) = (seed_lane(rule, &dual, 0), seed_lane(rule, &dual, 1));
    let locals = |purpose| {
        entry
            .quantities
            .iter()
            .map(move |quantity| quantity.local(purpose))
    };
    let (of_arguments, of_directions) = (locals("of_argument"), locals("of_direction"));
    let additions = entry.each(|quantity| {
        let (target, of_argument, of_direction) = (
            quantity.local("target"),
            quantity.local("of_argument"),
            quantity.local("of_direction"),
        );
        let (ty, shadow) = (
            quantity.owned_type(),
            quantity.shadow_of(&quote!(&#of_direction), &dual),
        );
        quote! {
            let mut __adjoint = #shadow;
            <#ty as #rt::Differentiable>::write_lane::<#dual>(&#of_argument, &mut __adjoint, 1);
            #rt::add(#target, __adjoint);
        }
    });
    let pullback = rule.pullback(&quote! {
        let (#(#of_arguments,)* #(#of_directions,)*) = __rule((#adjoint_tangent, #adjoint));
        #additions
    });
    quote! {
        #tangents
        let ((__value, __direction), __rule) = #jvp::vjp(#arguments #directions);
        let (__shape, __pushed) = (#shape, #pushed);
        #pullback
    }
}
