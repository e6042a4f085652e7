//! One item of a module. Only its heading is parsed until more is asked for.

use std::cell::OnceCell;
use std::rc::Rc;

use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Generics, ImplItem, Item, Visibility};

use super::attributes::is_inert;
use super::conditions::{is_mark, is_off};
use super::macros::Macros;
use super::{Crate, ModuleId, desugar, has_attribute, replay};
use crate::among;

pub struct Entry {
    pub id: usize,
    pub module: ModuleId,
    pub kind: Kind,
    pub name: String,
    /// Of its name.
    pub span: Span,
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    /// Whether one of the crate's macros wrote it.
    pub is_expanded: bool,
    /// Those that its bodies may call.
    pub(super) macros: Macros,
    pub(super) tokens: Vec<TokenTree>,
    parsed: OnceCell<Option<Item>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    Constant,
    Static,
    Struct,
    Enum,
    Alias,
    Trait,
    Impl,
    Module,
    Use,
    ExternCrate,
    /// A union, a block of external functions, or `macro_rules!`.
    Other,
    MacroCall,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.id == other.id
    }
}

impl Entry {
    pub(super) fn new(id: usize, module: ModuleId, tokens: Vec<TokenTree>) -> Entry {
        let (attributes, visibility, kind, name) = heading(&tokens);
        Entry {
            id,
            module,
            kind,
            name: name.as_ref().map(ToString::to_string).unwrap_or_default(),
            span: name.map_or(tokens[0].span(), |name| name.span()),
            attributes,
            visibility,
            is_expanded: false,
            macros: Macros::default(),
            tokens,
            parsed: OnceCell::new(),
        }
    }

    /// Whether no attribute can have changed or removed it.
    pub fn is_certain(&self) -> bool {
        self.attributes.iter().all(is_inert)
    }

    /// Of the macro that it defines.
    pub(super) fn macro_name(&self) -> Option<String> {
        let name = self
            .tokens
            .iter()
            .rev()
            .find(|own| matches!(own, TokenTree::Ident(_)));
        name.filter(|_| self.kind == Kind::Other && self.name == "macro_rules")
            .map(ToString::to_string)
    }

    pub fn is_annotated(&self) -> bool {
        has_attribute(&self.attributes, "differentiate", "")
            && !has_attribute(&self.attributes, "differentiate", "skip")
    }

    /// What the values of a struct or an enum go by. Only the user's have `::` in it.
    pub fn key(&self) -> Rc<str> {
        match self.module {
            ModuleId::LIBRARY => self.name.as_str().into(),
            _ => format!("{}::{}", self.id, self.name).into(),
        }
    }

    pub(super) fn stream(&self) -> TokenStream {
        self.tokens.iter().cloned().collect()
    }

    /// Without its attributes.
    pub(super) fn bare_stream(&self) -> TokenStream {
        let tokens = self.tokens.iter().skip(2 * self.attributes.len());
        tokens.cloned().collect()
    }

    /// Those of a macro call, or the rules of a macro.
    pub(super) fn arguments(&self) -> Option<TokenStream> {
        self.tokens.iter().rev().find_map(|token| match token {
            TokenTree::Group(arguments) => Some(arguments.stream()),
            _ => None,
        })
    }

    pub fn words(&self) -> Vec<String> {
        super::words(self.stream())
    }

    pub(super) fn body(&self) -> Option<TokenStream> {
        match self.tokens.last()? {
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => Some(body.stream()),
            _ => None,
        }
    }

    /// As it is written, but with the crate's macros expanded, and then a tag on each literal.
    pub(super) fn tagged(&self) -> Option<Item> {
        let (mut tokens, words) = (self.stream(), self.words());
        if words.iter().any(|word| self.macros.named(word).is_some()) {
            let mut item = syn::parse2(tokens).ok()?;
            self.macros.expand_bodies(&mut item);
            tokens = item.into_token_stream();
        }
        let mut item = syn::parse2(replay::tagged(tokens, self.id, &mut 0)).ok()?;
        if let Item::Impl(block) = &mut item {
            block.items.retain(|member| match member {
                ImplItem::Fn(own) => !is_off(&own.attrs),
                ImplItem::Const(own) => !is_off(&own.attrs),
                _ => true,
            });
        }
        if words.iter().any(|word| word == "cfg") {
            DropStatementsThatAreOff.visit_item_mut(&mut item);
        }
        Some(item)
    }
}

struct DropStatementsThatAreOff;

impl VisitMut for DropStatementsThatAreOff {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let heading = |input: ParseStream| {
            Ok((
                Attribute::parse_outer(input)?,
                input.parse::<TokenStream>()?,
            ))
        };
        block.stmts.retain(|stmt| {
            !heading
                .parse2(stmt.to_token_stream())
                .is_ok_and(|(own, _)| is_off(&own))
        });
        visit_mut::visit_block_mut(self, block);
    }
}

impl Crate {
    /// Desugared. `None` if an attribute may have changed it.
    pub fn item(&self, entry: &'static Entry) -> Option<&'static Item> {
        let is_of_std =
            |name: &str| entry.module == ModuleId::LIBRARY || !self.survey.macros.contains(name);
        let parse = || desugar::desugar(entry.tagged()?, &is_of_std);
        entry.parsed.get_or_init(parse).as_ref()
    }

    /// The inverse of [`Entry::key`].
    pub fn by_key(&self, key: &str) -> Option<&'static Entry> {
        match key.split_once("::") {
            Some((id, _)) => Some(self.entry(id.parse().ok()?)),
            None => self.library_entry(key),
        }
    }

    pub fn generics(&self, entry: &'static Entry) -> Option<&'static Generics> {
        match self.item(entry)? {
            Item::Struct(item) => Some(&item.generics),
            Item::Enum(item) => Some(&item.generics),
            Item::Trait(item) => Some(&item.generics),
            Item::Type(item) => Some(&item.generics),
            _ => None,
        }
    }
}

fn heading(tokens: &[TokenTree]) -> (Vec<Attribute>, Visibility, Kind, Option<TokenTree>) {
    let parse = |input: ParseStream| {
        let (attributes, visibility) = (Attribute::parse_outer(input)?, input.parse()?);
        Ok((attributes, visibility, input.parse::<TokenStream>()?))
    };
    let without_body = tokens.iter().filter(|token| !is_braced(token)).cloned();
    let Ok((attributes, visibility, rest)) = parse.parse2(without_body.collect()) else {
        return (Vec::new(), Visibility::Inherited, Kind::MacroCall, None);
    };
    let rest: Vec<TokenTree> = rest.into_iter().collect();
    let texts: Vec<String> = rest.iter().take(8).map(super::lex::text).collect();
    let is_qualifier =
        |text: &&String| among(text, "const async unsafe extern") || text.ends_with('"');
    let at = texts.iter().take_while(is_qualifier).count();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let (kind, name_at) = match texts.split_at(at) {
        (_, ["fn", ..]) => (Kind::Function, at + 1),
        (["const"], _) => (Kind::Constant, at),
        (_, ["static", "mut", ..]) => (Kind::Static, at + 2),
        (_, ["static", ..]) => (Kind::Static, at + 1),
        (_, ["struct", ..]) => (Kind::Struct, at + 1),
        (_, ["enum", ..]) => (Kind::Enum, at + 1),
        (_, ["type", ..]) => (Kind::Alias, at + 1),
        (_, ["trait", ..]) => (Kind::Trait, at + 1),
        (_, ["impl", ..]) => (Kind::Impl, at),
        (_, ["mod", ..]) => (Kind::Module, at + 1),
        (_, ["use", ..]) => (Kind::Use, at),
        (["extern"], ["crate", ..]) => (Kind::ExternCrate, rest.len() - 2),
        (_, [] | ["union" | "macro_rules", ..]) => (Kind::Other, at),
        // The last name of its path.
        _ => (
            Kind::MacroCall,
            texts
                .iter()
                .position(|text| *text == "!")
                .unwrap_or(1)
                .max(1)
                - 1,
        ),
    };
    (attributes, visibility, kind, rest.get(name_at).cloned())
}

fn is_braced(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// Cuts a module's tokens into its inner attributes and its items, without looking inside them.
pub fn split(tokens: TokenStream) -> (Vec<Attribute>, Vec<Vec<TokenTree>>) {
    let (mut inner, mut items, mut item) = (Vec::new(), Vec::new(), Vec::<TokenTree>::new());
    let mut angles = 0;
    for token in tokens {
        let is_arrow = matches!(item.last(), Some(TokenTree::Punct(own)) if own.as_char() == '-' && own.spacing() == Spacing::Joint);
        angles += i32::from(is_mark(&token, '<')) - i32::from(is_mark(&token, '>') && !is_arrow);
        let is_end = is_mark(&token, ';')
            || is_braced(&token)
                && angles == 0
                && !matches!(heading(&item).2, Kind::Use | Kind::Constant | Kind::Static);
        item.push(token);
        if is_end {
            angles = 0;
            items.push(std::mem::take(&mut item));
        } else if matches!(&item[..], [hash, bang, _] if is_mark(hash, '#') && is_mark(bang, '!')) {
            inner.extend(
                Attribute::parse_inner
                    .parse2(item.drain(..).collect())
                    .unwrap_or_default(),
            );
        }
    }
    (inner, items)
}
