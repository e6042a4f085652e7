//! Answering a request for the fast functions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, Pat, Signature, Type};

use crate::assumptions::Assumptions;
use crate::budget::{Budget, Effort};
use crate::compile::{Body, compile, instances};
use crate::job::{Derivative, Job, Wanted};
use crate::protocol::{Answer, Request};
use crate::{emit, instance, outline};

impl Request {
    pub fn answer(&self) -> Result<Answer, String> {
        // The general path is always there, so a fault of the optimiser's need not stop a build.
        catch_unwind(AssertUnwindSafe(|| self.try_answer())).unwrap_or_else(|panic| {
            let said = panic.downcast_ref::<String>().map(String::as_str);
            Err(bug(said
                .or(panic.downcast_ref().copied())
                .unwrap_or_default()))
        })
    }

    fn try_answer(&self) -> Result<Answer, String> {
        let (name, first) = (&self.function.sig.ident, &self.headers[0]);
        let (wanted, types) = (
            Vec::from_iter(self.headers.iter().map(wanted)),
            argument_types(first),
        );
        let mut assumptions = Assumptions::default();
        let mut answer = Answer {
            outcome: TokenStream::new(),
            has_loops: false,
            bodies: vec![TokenStream::new(); wanted.len()],
            tables: TokenStream::new(),
            listing: String::new(),
        };
        let (mut budget, nest) = (Budget::default(), outline::code_of(&self.function));
        let effort = Effort::default();
        for instance in &instances(name, &first.generics)? {
            let job = Job {
                name,
                nest: nest.as_deref(),
                differentiated: &self.differentiated,
                types: &types,
                instance,
                wanted: &wanted,
                effort: &effort,
            };
            let compiled = compile(&job, &mut budget)
                .map_err(|reason| instance::qualified(instance, &reason))?;
            assumptions
                .conditions
                .extend(compiled.assumptions.conditions);
            assumptions.checks.extend(compiled.assumptions.checks);
            let tables = tokens(
                &compiled
                    .assumptions
                    .tables
                    .iter()
                    .map(String::as_str)
                    .collect::<String>(),
            )?;
            let gates = String::from_iter(compiled.assumptions.gates);
            assumptions.tables.extend(compiled.assumptions.tables);
            answer.has_loops |= compiled.has_loops;
            for ((all, header), body) in answer
                .bodies
                .iter_mut()
                .zip(&self.headers)
                .zip(compiled.bodies)
            {
                if cfg!(feature = "inspect") && header.ident != "__fast_check" {
                    answer.listing += &emit::listing(
                        &instance::qualified(instance, &header.ident.to_string()),
                        &body.code,
                    );
                }
                let body = wrapped(&gates, body)?;
                all.extend(match instance[..] {
                    [] => body,
                    _ => instance::branch(instance, header, &body, &tables),
                });
            }
        }
        if first.generics.type_params().next().is_some() {
            answer
                .bodies
                .iter_mut()
                .for_each(|body| body.extend(quote!(__f::None)));
        }
        answer.tables = tokens(&String::from_iter(std::mem::take(&mut assumptions.tables)))?;
        answer.outcome = outcome(assumptions, name.span())?;
        Ok(answer)
    }
}

fn outcome(
    Assumptions {
        conditions, checks, ..
    }: Assumptions,
    function: Span,
) -> Result<TokenStream, String> {
    let checks = tokens(&String::from_iter(checks))?;
    let mut outcome = quote!(let _ = || { #checks };);
    for (condition, reason) in conditions {
        // A replay is written in the user's edition.
        let condition = respanned(tokens(&condition)?, function);
        outcome.extend(quote!(if !#condition { ::core::result::Result::Err(#reason) } else));
    }
    outcome.extend(quote!({ ::core::result::Result::Ok(()) }));
    Ok(outcome)
}

fn wrapped(gates: &str, body: Body) -> Result<TokenStream, String> {
    let code = tokens(&(gates.to_owned() + &body.code))?;
    Ok(match body.dispatcher.map(|name| format_ident!("{name}")) {
        Some(dispatch) => quote!(__f::#dispatch(#[inline(always)] move |__isa| { #code })),
        None => code,
    })
}

/// A header borrows each argument.
fn argument_types(header: &Signature) -> Vec<String> {
    let mut types = Vec::new();
    for input in &header.inputs {
        if let FnArg::Typed(typed) = input
            && let Type::Reference(borrowed) = &*typed.ty
        {
            types.push(borrowed.elem.to_token_stream().to_string());
        }
    }
    types
}

fn wanted(header: &Signature) -> Wanted {
    let name = |input: &FnArg| match input {
        FnArg::Typed(typed) if let Pat::Ident(name) = &*typed.pat => Some(name.ident.to_string()),
        _ => None,
    };
    Wanted {
        derivative: match header.ident.to_string().as_str() {
            "__fast_product" => Derivative::Product,
            "__fast_both" => Derivative::Both,
            "__fast_tangent" => Derivative::Tangent,
            "__fast_columns" => Derivative::Columns,
            "__fast_work" => Derivative::Work,
            "__fast_check" => Derivative::Check,
            _ => Derivative::Gradient,
        },
        parameters: header.inputs.iter().filter_map(name).collect(),
    }
}

fn tokens(code: &str) -> Result<TokenStream, String> {
    // `proc_macro2` reads the text twice, the first time only to turn rustc's error into one of its own.
    let tokens = match cfg!(debug_assertions) {
        true => code.parse().ok(),
        false => code.parse::<proc_macro::TokenStream>().ok().map(Into::into),
    };
    tokens.ok_or_else(|| bug("its code does not parse"))
}

fn respanned(tokens: TokenStream, span: Span) -> TokenStream {
    let respan = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), respanned(group.stream(), span)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan).collect()
}

fn bug(symptom: &str) -> String {
    format!("the optimiser has a bug, so please report this function: {symptom}")
}
