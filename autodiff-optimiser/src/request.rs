//! What `#[differentiate]` asks for, and the items that it gets.

use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{FnArg, ItemFn, LitBool, Pat, Path, Signature, Token};

use crate::assumptions::Assumptions;
use crate::compile::{Body, Compiled, Derivative, Job, Wanted, compile};

/// `runtime [true false ..] function header; header;`
pub struct Request {
    runtime: Path,
    /// For each parameter.
    differentiated: Vec<bool>,
    function: ItemFn,
    /// Their names tell which derivatives are wanted.
    headers: Vec<Signature>,
}

impl Parse for Request {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (runtime, mut differentiated) = (input.parse()?, Vec::new());
        let flags;
        syn::bracketed!(flags in input);
        while !flags.is_empty() {
            differentiated.push(flags.parse::<LitBool>()?.value);
        }
        let function = input.parse()?;
        Ok(Request {
            runtime,
            differentiated,
            function,
            headers: input
                .parse_terminated(Signature::parse, Token![;])?
                .into_iter()
                .collect(),
        })
    }
}

impl Request {
    /// The functions return `None` to leave a call to the general path.
    pub fn answer(&self) -> TokenStream {
        let (runtime, headers) = (&self.runtime, &self.headers);
        let (outcome, has_loops, bodies, tables) = self.outcome_and_bodies().unwrap_or_else(|reason| {
            (
                quote!(::core::result::Result::Err(#reason)),
                false,
                vec![quote!(__f::None); headers.len()],
                TokenStream::new(),
            )
        });
        let imports = quote!(use #runtime::{self as __rt, fast as __f};);
        quote! {
            #[allow(unreachable_code, overflowing_literals)]
            pub const FAST_PATH: ::core::result::Result<(), &'static str> = { #imports #outcome };
            const __HAS_LOOPS: bool = #has_loops;
            #tables
            #(#[inline] #headers { #imports Self::FAST_PATH.ok()?; #bodies })*
        }
    }

    fn outcome_and_bodies(&self) -> Result<(TokenStream, bool, Vec<TokenStream>, TokenStream), String> {
        let job = Job {
            name: &self.function.sig.ident,
            differentiated: &self.differentiated,
            wanted: &Vec::from_iter(self.headers.iter().map(wanted)),
        };
        // The general path is always there, so a fault of the optimiser's need not stop a build.
        let Compiled {
            bodies,
            assumptions: Assumptions { conditions, checks, tables },
            has_loops,
        } = catch_unwind(AssertUnwindSafe(|| compile(&job))).map_err(|panic| {
            let said = panic.downcast_ref::<String>().map(String::as_str);
            bug(said.or(panic.downcast_ref().copied()).unwrap_or_default())
        })??;

        let checks = tokens(&String::from_iter(checks))?;
        let mut outcome = quote!(let _ = || { #checks };);
        for (condition, reason) in conditions {
            // A replay is written in the user's edition.
            let condition = respanned(tokens(&condition)?, job.name.span());
            outcome.extend(quote!(if !#condition { ::core::result::Result::Err(#reason) } else));
        }
        outcome.extend(quote!({ ::core::result::Result::Ok(()) }));

        let wrap = |Body {
                        code,
                        is_dispatched,
                    }| {
            let code = tokens(&code)?;
            Ok(if is_dispatched {
                quote!(__f::dispatch(#[inline(always)] move |__isa| { #code }))
            } else {
                code
            })
        };
        Ok((
            outcome,
            has_loops,
            bodies
                .into_iter()
                .map(wrap)
                .collect::<Result<_, String>>()?,
            tokens(&String::from_iter(tables))?,
        ))
    }
}

fn wanted(header: &Signature) -> Wanted {
    let name = |input: &FnArg| match input {
        FnArg::Typed(typed) if let Pat::Ident(name) = &*typed.pat => Some(name.ident.to_string()),
        _ => None,
    };
    Wanted {
        derivative: match header.ident.to_string().as_str() {
            "__fast_product" => Derivative::Product,
            "__fast_tangent" => Derivative::Tangent,
            "__fast_columns" => Derivative::Columns,
            "__fast_work" => Derivative::Work,
            _ => Derivative::Gradient,
        },
        parameters: header.inputs.iter().filter_map(name).collect(),
    }
}

fn tokens(code: &str) -> Result<TokenStream, String> {
    code.parse().map_err(|_| bug("its code does not parse"))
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
