//! The arguments of `#[differentiate(..)]`.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Attribute, Error, Ident, Meta, Token};

use super::{Param, types};

#[derive(Clone, Default)]
pub struct Options {
    pub wrt: Option<Vec<Ident>>,
    pub second_order: bool,
    pub skip: bool,
}

impl Options {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|meta| {
            if meta.path.is_ident("wrt") {
                options.parse_wrt(&meta)?;
            } else if meta.path.is_ident("second_order") {
                options.second_order = true;
            } else if meta.path.is_ident("skip") {
                options.skip = true;
            } else {
                return Err(meta.error("expected `wrt(..)`, `second_order` or `skip`"));
            }
            Ok(())
        });
        parser.parse2(arguments)?;
        Ok(options)
    }

    pub fn parse_wrt(&mut self, meta: &syn::meta::ParseNestedMeta) -> syn::Result<()> {
        if !meta.input.peek(syn::token::Paren) {
            return Err(meta.error("list the parameters in parentheses: `wrt(a, b)`"));
        }
        let list;
        syn::parenthesized!(list in meta.input);
        let names = list.parse_terminated(Ident::parse_any, Token![,])?;
        self.wrt.get_or_insert_default().extend(names);
        Ok(())
    }

    /// Removes a method's own `#[differentiate]`, and combines it with these, its block's options.
    pub fn for_method(&self, attrs: &mut Vec<Attribute>) -> syn::Result<Self> {
        let is_ours = |attr: &mut Attribute| {
            let last = attr.path().segments.last();
            last.is_some_and(|segment| segment.ident == "differentiate")
        };
        let own: Vec<Attribute> = attrs.extract_if(.., is_ours).collect();
        let mut combined = self.clone();
        for attr in own {
            if let Meta::Path(_) = attr.meta {
                continue;
            }
            let options = Self::parse(attr.meta.require_list()?.tokens.clone())?;
            combined.wrt = options.wrt.or(combined.wrt);
            combined.second_order |= options.second_order;
            combined.skip |= options.skip;
        }
        Ok(combined)
    }

    pub(super) fn differentiates(&self, param: &Param) -> bool {
        match &self.wrt {
            Some(names) => names.contains(&param.name),
            None => !types::is_discrete(&param.ty),
        }
    }

    pub(super) fn check_names(&self, params: &[Param]) -> syn::Result<()> {
        let names = self.wrt.as_deref().unwrap_or_default();
        let errors = names.iter().enumerate().filter_map(|(position, name)| {
            let message = match params.iter().find(|param| param.name == *name) {
                None => format!("`{name}` is not a parameter of this function"),
                Some(_) if names[..position].contains(name) => format!("`{name}` is listed twice"),
                Some(param) if types::is_discrete(&param.ty) => {
                    format!("`{name}` holds no floats, so it has no gradient; remove it from `wrt`")
                }
                Some(_) => return None,
            };
            Some(Error::new(name.span(), message))
        });
        let combined = errors.reduce(|mut all, next| {
            all.combine(next);
            all
        });
        combined.map_or(Ok(()), Err)
    }
}
