//! A variant's shadow is found by the name that is written, which an import out of sight may have given to another.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Member, Pat, Path, parse_quote, spanned::Spanned};

use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::bare;
use crate::lower::syntax::patterns::{may_be_imported_variant, names_struct};
use crate::neighbours;

impl Lower<'_> {
    /// A compile error unless a lone `Some` or `Ok` is std's variant of that name.
    pub fn confirm_payload(&mut self, path: &Path) {
        // The shadow of the crate's own enum has no payload, which is a compile error too.
        let Some(name) = path.get_ident().filter(|it| !neighbours::is_variant(it)) else {
            return;
        };
        let sample = match name == "Ok" {
            true => quote!(__rt::confirm::OK),
            false => quote!(__rt::Some(())),
        };
        let check =
            quote_spanned!(name.span()=> const _: () = if let #name { 0: () } = #sample {};);
        self.scope.confirm_once(name.to_string(), check);
    }
}

/// `built`, which `path` makes of `fields`. It panics if that is another variant than it is called.
pub fn confirmed(path: &Path, built: TokenStream, fields: &[Value]) -> TokenStream {
    if !fields.iter().any(Value::is_active) || !may_be_imported_variant(path) {
        return built;
    }
    let value = parse_quote!(__built);
    let check = confirm_name(path, &value);
    quote_spanned!(path.span()=> __rt::confirm::inspected(#built, |#value| { #check }))
}

/// Statements that panic if one of the `doubtful` paths in `pattern` matches another variant than it is called.
/// They borrow no more of `matched` than they must, since the rest may be moved or lent.
pub fn confirm_matched(pattern: &Pat, matched: &Expr, doubtful: &[String]) -> TokenStream {
    let inside = |pattern: &Pat, matched: &Expr| confirm_matched(pattern, matched, doubtful);
    if let Expr::Reference(borrow) = bare(matched) {
        return inside(pattern, &borrow.expr);
    }
    let (path, parts): (_, Vec<&Pat>) = match pattern {
        Pat::Paren(syn::PatParen { pat, .. })
        | Pat::Reference(syn::PatReference { pat, .. })
        | Pat::Ident(syn::PatIdent {
            subpat: Some((_, pat)),
            ..
        }) => return inside(pat, matched),
        Pat::Tuple(tuple) => (None, tuple.elems.iter().collect()),
        Pat::Slice(slice) => (None, slice.elems.iter().collect()),
        Pat::TupleStruct(tuple) => (Some(&tuple.path), tuple.elems.iter().collect()),
        Pat::Struct(record) => (
            Some(&record.path),
            record.fields.iter().map(|it| &*it.pat).collect(),
        ),
        _ => return TokenStream::new(),
    };
    let mut checks = TokenStream::new();
    if let Some(path) = path.filter(|it| doubtful.contains(&it.to_token_stream().to_string())) {
        let check = confirm_name(path, matched);
        // For a struct the borrow cannot be reached, so parts of it may be moved.
        checks.extend(quote! {
            match if true { __rt::Probe::inferred() } else { loop {}; __rt::Probe::of(&#matched) } {
                __enum => if (&__enum).is_enum() {
                    (&__enum).only_for_enums();
                    if let #path { .. } = &#matched { #check }
                }
            }
        });
    }
    for (position, part) in parts.iter().enumerate() {
        if let Some(place) = part_of(matched, pattern, &parts, position) {
            checks.extend(inside(part, &place));
            continue;
        }
        let check = inside(part, &parse_quote!(__part));
        if !check.is_empty() {
            let pattern = naming_only(pattern, &parts, position);
            checks.extend(quote!(if let #pattern = &#matched { #check }));
        }
    }
    checks
}

fn confirm_name(path: &Path, value: &Expr) -> TokenStream {
    let name = path.segments.last().map(|it| it.ident.unraw().to_string());
    quote_spanned!(path.span()=> (&__rt::Probe::of(&#value)).confirm_variant(&#value, #name);)
}

fn is_rest(part: &Pat) -> bool {
    match part {
        Pat::Ident(binder) => binder.subpat.as_ref().is_some_and(|it| is_rest(&it.1)),
        other => matches!(other, Pat::Rest(_)),
    }
}

/// What the part of `pattern` at `position` is matched with, if that can be named without matching.
fn part_of(matched: &Expr, pattern: &Pat, parts: &[&Pat], position: usize) -> Option<Expr> {
    let is_after_rest = parts[..position].iter().copied().any(is_rest);
    let member = match (bare(matched), pattern) {
        // A tuple or a `Some` that has not been built yet would use up what it holds.
        (
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Call(syn::ExprCall { args: elems, .. }),
            _,
        ) => {
            return match is_after_rest {
                true => elems.iter().nth_back(parts.len() - 1 - position).cloned(),
                false => elems.iter().nth(position).cloned(),
            };
        }
        _ if is_after_rest => return None,
        (_, Pat::Tuple(_)) => Member::from(position),
        (_, Pat::TupleStruct(tuple)) if names_struct(&tuple.path) => Member::from(position),
        (_, Pat::Struct(record)) if names_struct(&record.path) => {
            record.fields[position].member.clone()
        }
        _ => return None,
    };
    Some(parse_quote!((#matched).#member))
}

/// `pattern`, with `__part` at `position` and no other condition or name.
fn naming_only(pattern: &Pat, parts: &[&Pat], position: usize) -> TokenStream {
    let parts = parts.iter().enumerate().map(|(at, part)| match at {
        _ if at == position => quote!(__part),
        _ if is_rest(part) => quote!(..),
        _ => quote!(_),
    });
    match pattern {
        Pat::Struct(syn::PatStruct { path, fields, .. }) => {
            let member = &fields[position].member;
            quote!(#path { #member: __part, .. })
        }
        Pat::TupleStruct(syn::PatTupleStruct { path, .. }) => quote!(#path(#(#parts),*)),
        Pat::Slice(_) => quote!([#(#parts),*]),
        _ => quote!((#(#parts,)*)),
    }
}
