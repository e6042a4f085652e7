//! Spells out the associated types that an impl names through `Self`. Siblings that stand outside
//! the block cannot name them so, and lowering would take `Self::Output { .. }` for a variant.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Data, ImplItem, ItemImpl, PathArguments, Type, parse::Parse};

use crate::neighbours;
use crate::signature::types;

pub struct AssociatedTypes(Vec<(Ident, Type)>);

impl AssociatedTypes {
    pub fn of(block: &ItemImpl) -> Self {
        let defined = block.items.iter().filter_map(|item| match item {
            ImplItem::Type(it) if it.generics.params.is_empty() => Some(it),
            _ => None,
        });
        let defined = Vec::from_iter(defined);
        // Under `#[cfg]`, a name may have several meanings.
        let is_alone = |name: &Ident| defined.iter().filter(|it| it.ident == *name).count() == 1;
        let certain = defined.iter().filter(|it| is_alone(&it.ident));
        Self(Vec::from_iter(
            certain.map(|it| (it.ident.clone(), it.ty.clone())),
        ))
    }

    /// Those that a body can mean: there, a variant of the same name comes first.
    pub fn in_bodies(block: &ItemImpl) -> Self {
        let mut all = Self::of(block);
        if !all.0.is_empty()
            && let Some(last) = types::last_segment(&block.self_ty)
            && let Some(Data::Enum(own)) = neighbours::type_named(&last.ident).map(|it| it.data)
        {
            (all.0).retain(|(name, _)| own.variants.iter().all(|it| it.ident != *name));
        }
        all
    }

    pub fn spell_out<T: Parse + ToTokens>(&self, syntax: &mut T) {
        if self.0.iter().any(|(name, _)| types::mentions(syntax, name))
            && let Ok(spelled) = syn::parse2(self.replaced(syntax.to_token_stream()))
        {
            *syntax = spelled;
        }
    }

    /// Works on tokens, so as to reach the arguments of macros.
    fn replaced(&self, code: TokenStream) -> TokenStream {
        let (tokens, mut replaced) = (Vec::from_iter(code), TokenStream::new());
        let (mut rest, mut has_own_self) = (&tokens[..], false);
        while let [first, after @ ..] = rest {
            rest = after;
            match first {
                TokenTree::Ident(word) if word == "Self" && !has_own_self => {
                    if let Some([TokenTree::Ident(name), after @ ..]) = after_separator(rest)
                        && let Some((_, ty)) = self.0.iter().find(|(own, _)| own == name)
                    {
                        replaced.extend(as_path(ty, after_separator(after).is_some()));
                        rest = after;
                        continue;
                    }
                }
                TokenTree::Ident(word) if word == "impl" || word == "trait" => {
                    has_own_self = rest.iter().any(is_block);
                }
                TokenTree::Group(_) if has_own_self => has_own_self = !is_block(first),
                TokenTree::Group(group) => {
                    let mut inner = Group::new(group.delimiter(), self.replaced(group.stream()));
                    inner.set_span(group.span());
                    inner.to_tokens(&mut replaced);
                    continue;
                }
                _ => {}
            }
            first.to_tokens(&mut replaced);
        }
        replaced
    }
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// What follows a leading `::`.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let is_colon = |it: &TokenTree| matches!(it, TokenTree::Punct(mark) if mark.as_char() == ':');
    let (separator, rest) = tokens.split_at_checked(2)?;
    separator.iter().all(is_colon).then_some(rest)
}

/// `ty` in a form that also suits an expression or a pattern.
fn as_path(ty: &Type, is_continued: bool) -> TokenStream {
    let Type::Path(mut named) = types::bare(ty).clone() else {
        return match is_continued {
            true => quote!(<#ty>),
            false => quote!(#ty),
        };
    };
    for segment in &mut named.path.segments {
        if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token.get_or_insert_default();
        }
    }
    named.into_token_stream()
}
