//! Std's macros, as calls to the evaluator's library.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Macro, Token, parse_quote};

use super::template::filled;

pub fn expanded(call: &Macro) -> Option<Expr> {
    if call.path.is_ident("format")
        && let Some(shown) = formatted(call.tokens.clone())
    {
        return Some(parse_quote!(__format(#(&(#shown)),*)));
    }
    let own = expansion(call)?;
    Some(match drops_code(call) {
        true => filled(parse_quote!(if true { __0 } else { __dropped }), [own]),
        false => own,
    })
}

/// The values that `format!` shows. `None` if one is a width or a precision, which may panic.
fn formatted(tokens: TokenStream) -> Option<Vec<Expr>> {
    let mut given = arguments(tokens)?.into_iter();
    let Expr::Lit(syn::ExprLit {
        lit: Lit::Str(text),
        ..
    }) = given.next()?
    else {
        return None;
    };
    let (text, mut names) = (text.value().replace("{{", ""), Vec::new());
    let mut shown = Vec::from_iter(given.map(|own| match own {
        Expr::Assign(named) => {
            names.push(named.left.to_token_stream().to_string());
            *named.right
        }
        positional => positional,
    }));
    for placeholder in text.split('{').skip(1) {
        let placeholder = placeholder.split_once('}')?.0;
        let name = placeholder.split(':').next()?.trim();
        if placeholder.contains(['$', '*']) {
            return None;
        } else if !name.chars().all(char::is_numeric) && !names.iter().any(|own| own == name) {
            shown.push(syn::parse_str(name).ok()?);
        }
    }
    Some(shown)
}

fn arguments(tokens: TokenStream) -> Option<Vec<Expr>> {
    Some(
        Punctuated::<Expr, Token![,]>::parse_terminated
            .parse2(tokens)
            .ok()?
            .into_iter()
            .collect(),
    )
}

/// Whether its expansion leaves out code that may have a say in a type.
fn drops_code(call: &Macro) -> bool {
    let kept = match call.path.to_token_stream().to_string().as_str() {
        "vec" | "matches" => return false,
        "assert" => 1,
        "assert_eq" | "assert_ne" => 2,
        _ => 0,
    };
    let is_inert = |argument: &Expr| matches!(argument, Expr::Lit(_));
    arguments(call.tokens.clone()).is_none_or(|all| !all.iter().skip(kept).all(is_inert))
}

fn expansion(call: &Macro) -> Option<Expr> {
    let tokens = &call.tokens;
    let first_two = || {
        arguments(tokens.clone())?
            .into_iter()
            .take(2)
            .collect::<Vec<_>>()
            .try_into()
            .ok()
    };
    Some(match call.path.get_ident()?.to_string().as_str() {
        "vec" => match syn::parse2(quote!([#tokens])).ok()? {
            Expr::Repeat(repeat) => filled(
                parse_quote!(__filled(__0, __1)),
                [*repeat.expr, *repeat.len],
            ),
            elements => filled(parse_quote!(__listed(__0)), [elements]),
        },
        "assert" => filled(
            parse_quote!(__require(__0)),
            [arguments(tokens.clone())?.into_iter().next()?],
        ),
        "assert_eq" => filled::<2>(parse_quote!(__require(__0 == __1)), first_two()?),
        "assert_ne" => filled::<2>(parse_quote!(__require(__0 != __1)), first_two()?),
        // The fast path exists only where these are off.
        "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => parse_quote!(()),
        "panic" | "unreachable" | "todo" | "unimplemented" => parse_quote!(__fail()),
        "print" | "println" | "eprint" | "eprintln" | "dbg" | "format" => parse_quote!(__print()),
        "matches" => {
            let split = |input: syn::parse::ParseStream| {
                Ok((
                    input.parse::<Expr>()?,
                    input.parse::<Token![,]>()?,
                    input.parse::<TokenStream>()?,
                ))
            };
            let (value, _, pattern) = split.parse2(tokens.clone()).ok()?;
            filled(
                syn::parse2(quote!(match __0 { #pattern => true, _ => false })).ok()?,
                [value],
            )
        }
        _ => return None,
    })
}
