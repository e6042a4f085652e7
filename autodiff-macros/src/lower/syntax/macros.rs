//! The arguments of the macros that are understood.

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Macro, Pat, Result, Token, parse_quote_spanned, spanned::Spanned};

use super::forms::variable_name;
use crate::known::{Intrinsic, StdMacro};

pub fn standard(call: &Macro) -> Option<StdMacro> {
    StdMacro::named(&call.path.segments.last()?.ident.to_string())
}

pub fn intrinsic(call: &Macro) -> Option<Intrinsic> {
    Intrinsic::named(&call.path.get_ident()?.to_string())
}

/// The key under which a local macro is in scope: macros do not share a namespace with variables.
pub fn binding_name(name: &Ident) -> Ident {
    format_ident!("__macro_{}", name, span = name.span())
}

/// The contents of `vec![..]`, as the array expression that they would be.
pub fn vec_contents(call: &Macro) -> Option<Expr> {
    let contents = &call.tokens;
    (standard(call) == Some(StdMacro::Vec))
        .then(|| syn::parse2(quote_spanned!(call.span()=> [#contents])).ok())?
}

/// What a standard macro is given, as expressions.
pub fn arguments(call: &Macro) -> Option<Vec<Expr>> {
    match standard(call) {
        Some(StdMacro::Vec) => Some(vec![vec_contents(call)?]),
        Some(StdMacro::Matches) => Some(vec![as_match.parse2(call.tokens.clone()).ok()?]),
        Some(StdMacro::Cfg) => Some(Vec::new()),
        None if intrinsic(call).is_none() => None,
        _ => Some(
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
                .ok()?
                .into_iter()
                .collect(),
        ),
    }
}

/// How many of its arguments it is sure to evaluate. The rest make a message that may not be needed.
pub fn always_evaluated(call: &Macro) -> usize {
    let name = call.path.segments.last().map(|it| it.ident.to_string());
    match name.as_deref() {
        Some("assert") => 1,
        Some("assert_eq" | "assert_ne") => 2,
        Some(log) if StdMacro::of_std(log).is_none() => 0,
        _ => usize::MAX,
    }
}

/// Its arguments, and the variables that its format string names.
pub fn operands(call: &Macro) -> Vec<Expr> {
    let mut operands = arguments(call).unwrap_or_default();
    for token in call.tokens.clone() {
        if let TokenTree::Literal(text) = token {
            let names = captured_names(&text).into_iter();
            operands.extend(names.map(|name| -> Expr { syn::parse_quote!(#name) }));
        }
    }
    operands
}

fn as_match(input: ParseStream) -> Result<Expr> {
    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard: Option<Expr> = input
        .parse::<Option<Token![if]>>()?
        .map(|_| input.parse())
        .transpose()?;
    input.parse::<Option<Token![,]>>()?;
    let guard = guard.iter();
    Ok(
        parse_quote_spanned!(value.span()=> match (#value) { #pattern #(if #guard)* => true, _ => false }),
    )
}

/// The inverse of [`arguments`].
pub fn with_arguments(call: &Macro, arguments: Vec<Expr>) -> TokenStream {
    match (standard(call), &arguments[..]) {
        (Some(StdMacro::Vec), [Expr::Array(array)]) => array.elems.to_token_stream(),
        (Some(StdMacro::Vec), [Expr::Repeat(syn::ExprRepeat { expr, len, .. })]) => {
            quote!(#expr; #len)
        }
        (Some(StdMacro::Matches), [Expr::Match(choice)]) => {
            let (value, pattern) = (&choice.expr, &choice.arms[0].pat);
            quote!(#value, #pattern)
        }
        (Some(StdMacro::Cfg), _) => call.tokens.clone(),
        _ => quote!(#(#arguments),*),
    }
}

/// The variables that a format string names, as in `{x:>width$}`.
pub fn captured_names(literal: &Literal) -> Vec<Ident> {
    let Ok(text) = syn::parse2::<syn::LitStr>(literal.to_token_stream()) else {
        return Vec::new();
    };
    let text = text.value().replace("{{", "");
    let mut names = Vec::new();
    for field in text
        .split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0))
    {
        let (argument, format) = field.split_once(':').unwrap_or((field, ""));
        let counts = format.rsplit('$').skip(1).filter_map(|before| {
            before
                .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        });
        names.extend(
            [argument.trim()]
                .into_iter()
                .chain(counts)
                .filter(|name| syn::parse_str::<Ident>(name).is_ok()),
        );
    }
    names
        .into_iter()
        .map(|name| Ident::new(name, literal.span()))
        .collect()
}

/// Named arguments that keep a format string's captures right after their variables are renamed.
pub fn captured_arguments(
    call: &Macro,
    renamed: impl Fn(&Ident) -> Option<TokenStream>,
) -> TokenStream {
    let is_named = |name: &Ident| {
        let names = |argument: &Expr| match argument {
            Expr::Assign(named) => variable_name(&named.left) == Some(name),
            _ => false,
        };
        arguments(call).iter().flatten().any(names)
    };
    let mut names: Vec<Ident> = Vec::new();
    for token in call
        .tokens
        .clone()
        .into_iter()
        .filter(|_| standard(call) != Some(StdMacro::Vec))
    {
        if let TokenTree::Literal(text) = token {
            names.extend(captured_names(&text));
        }
    }
    names.sort();
    names.dedup();
    let argument = |name: &Ident| {
        let code = renamed(name).filter(|code| *name != code.to_string() && !is_named(name))?;
        Some(quote!(, #name = #code))
    };
    names.iter().filter_map(argument).collect()
}
