//! What `#[differentiate]` asks for, and the items that it gets.

use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{ItemFn, LitBool, Path, Signature, Token};

use crate::compile::{Body, compile};

/// `runtime [true false ..] function header; header;`
pub struct Request {
    runtime: Path,
    /// For each parameter.
    differentiated: Vec<bool>,
    function: ItemFn,
    /// Of the gradient, and of the Hessian-vector product if that is wanted.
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
        let (outcome, bodies) = match self.bodies() {
            Ok(bodies) => (quote!(Ok(())), bodies),
            Err(reason) => (quote!(Err(#reason)), vec![quote!(__f::None); headers.len()]),
        };
        quote! {
            pub const FAST_PATH: ::core::result::Result<(), &'static str> = ::core::result::Result::#outcome;
            #(#[inline] #headers { use #runtime::{self as __rt, fast as __f}; #bodies })*
        }
    }

    fn bodies(&self) -> Result<Vec<TokenStream>, String> {
        let path = self
            .function
            .sig
            .ident
            .span()
            .local_file()
            .filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
        let file = path
            .and_then(|path| std::fs::read_to_string(path).ok())
            .ok_or("its source file cannot be read")?;
        let wrap = |Body { code, has_loops }| {
            let code: TokenStream = code.parse().map_err(|_| "its code does not parse")?;
            Ok(if has_loops {
                quote!(__f::dispatch(#[inline(always)] move |__isa| { #code }))
            } else {
                code
            })
        };
        // The general path is always there, so a fault of the optimiser's need not stop a build.
        let compiled = catch_unwind(AssertUnwindSafe(|| {
            compile(
                &self.function,
                &file,
                &self.differentiated,
                self.headers.len() > 1,
            )
        }));
        compiled
            .map_err(|_| "the optimiser has a bug: please report this function")??
            .into_iter()
            .map(wrap)
            .collect()
    }
}
