//! What `#[differentiate]` asks for, and the items that it gets.
#![cfg_attr(debug_build, allow(dead_code))]

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{ItemFn, LitBool, Path, Signature, Token};

/// `runtime [true false ..] function header; header;`
pub struct Request {
    pub runtime: Path,
    /// For each parameter.
    pub differentiated: Vec<bool>,
    pub function: ItemFn,
    /// Their names tell which derivatives are wanted.
    pub headers: Vec<Signature>,
}

impl Parse for Request {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (runtime, differentiated) = (input.parse()?, flags(input)?);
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

/// What the optimiser has made of a request.
pub struct Answer {
    /// The value of `FAST_PATH`.
    pub outcome: TokenStream,
    pub has_loops: bool,
    /// One for each header.
    pub bodies: Vec<TokenStream>,
    pub tables: TokenStream,
    pub listing: String,
}

impl Request {
    /// The functions return `None` to leave a call to the general path. An error says why all of them do.
    pub fn items(&self, answer: Result<Answer, String>) -> TokenStream {
        let (runtime, headers) = (&self.runtime, &self.headers);
        let Answer {
            outcome,
            has_loops,
            bodies,
            tables,
            listing,
        } = answer.unwrap_or_else(|reason| Answer {
            outcome: quote!(::core::result::Result::Err(#reason)),
            has_loops: false,
            bodies: vec![quote!(__f::None); headers.len()],
            tables: TokenStream::new(),
            listing: String::new(),
        });
        let imports = quote!(use #runtime::{self as __rt, fast as __f};);
        // The rows of a small Jacobian then share their forward sweep.
        let inlining = if has_loops {
            quote!(#[inline])
        } else {
            quote!(#[inline(always)])
        };
        let listing = cfg!(feature = "inspect").then(|| {
            quote!(pub const FAST_SOURCE: &'static str = if Self::FAST_PATH.is_ok() { #listing } else { "" };)
        });
        quote! {
            #[allow(unreachable_code, overflowing_literals)]
            pub const FAST_PATH: ::core::result::Result<(), &'static str> = { #imports #outcome };
            const __HAS_LOOPS: bool = #has_loops;
            #tables
            #listing
            #(#inlining #headers { #imports Self::FAST_PATH.ok()?; #bodies })*
        }
    }
}

/// `library (arguments of the attribute) [true false ..] is_second_order may_be_whole function`
pub struct OutlineRequest {
    pub library: Path,
    pub arguments: TokenStream,
    /// For each parameter.
    pub differentiated: Vec<bool>,
    pub is_second_order: bool,
    /// Whether its signature is one that the optimiser takes.
    pub may_be_whole: bool,
    /// Exactly as it was written.
    pub item: TokenStream,
}

impl Parse for OutlineRequest {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (library, arguments) = (
            Path::parse_mod_style(input)?,
            input.parse::<proc_macro2::Group>()?,
        );
        Ok(OutlineRequest {
            library,
            arguments: arguments.stream(),
            differentiated: flags(input)?,
            is_second_order: input.parse::<LitBool>()?.value,
            may_be_whole: input.parse::<LitBool>()?.value,
            item: input.parse()?,
        })
    }
}

impl OutlineRequest {
    /// The attribute again. For a nest, its shell comes first, and a mark holds the new body and the value of `FAST_PATH`.
    pub fn items(&self, nest: Option<(TokenStream, TokenStream)>) -> TokenStream {
        let (library, arguments, item) = (&self.library, &self.arguments, &self.item);
        let (shell, mark) = nest.unwrap_or_default();
        quote!(#shell #[#library::differentiate(#arguments)] #[__outlined(#mark)] #item)
    }
}

/// Reads `[true false ..]`, which says of each parameter whether it is differentiated.
fn flags(input: ParseStream) -> syn::Result<Vec<bool>> {
    let mut flags = Vec::new();
    let listed;
    syn::bracketed!(listed in input);
    while !listed.is_empty() {
        flags.push(listed.parse::<LitBool>()?.value);
    }
    Ok(flags)
}
