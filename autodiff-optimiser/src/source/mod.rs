//! The source around a function. An attribute is shown only its own item, so the structs, constants
//! and callees that it names are read from its file.

mod desugar;
mod imports;

use std::cell::OnceCell;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Item, ItemFn, ItemImpl};

use crate::among;
pub use desugar::desugar;
pub use imports::Imports;

/// The items of one module, each parsed when it is first asked for.
pub struct Module {
    entries: Vec<Entry>,
    pub imports: Imports,
}

struct Entry {
    keyword: String,
    /// The identifiers between the keyword and the body. The first is the item's name.
    words: Vec<String>,
    tokens: Vec<TokenTree>,
    parsed: OnceCell<Option<Item>>,
}

impl Module {
    pub fn new(tokens: TokenStream) -> Module {
        let entries = split(tokens);
        let mut imports = Imports::default();
        for entry in entries.iter().filter(|entry| entry.keyword == "use") {
            if let Ok(item) = syn::parse2(entry.stream()) {
                imports.add(&item);
            }
        }
        Module { entries, imports }
    }

    /// The module of `file` that declares `function`, if there is no doubt about it.
    pub fn around(function: &ItemFn, file: &str) -> Option<Module> {
        let name = function.sig.ident.to_string();
        let mut modules = Vec::new();
        Module::new(file.parse().ok()?).collect_declaring(&name, &mut modules);
        // One of the same name inside a function or a macro would see other items.
        let heading = format!("fn {name}");
        let is_whole = |(at, _): &(usize, &str)| file[at + heading.len()..].starts_with(['(', '<']);
        let methods: usize = modules.iter().map(|(_, methods)| methods).sum();
        modules.retain(|(module, _)| module.declares(&name));
        if file.match_indices(&heading).filter(is_whole).count() != modules.len() + methods {
            return None;
        }
        let text = |function: &ItemFn| {
            format!(
                "{}{}",
                function.sig.to_token_stream(),
                function.block.to_token_stream()
            )
            .replace(char::is_whitespace, "")
        };
        let is_it = |entry: &Entry| {
            syn::parse2(entry.stream()).is_ok_and(|written| text(&written) == text(function))
        };
        let mut matching = modules
            .into_iter()
            .map(|(module, _)| module)
            .filter(|module| module.named(&name).any(is_it));
        matching.next().filter(|_| matching.next().is_none())
    }

    /// Collects this module and those inside it, each with its number of methods called `name`.
    fn collect_declaring(self, name: &str, modules: &mut Vec<(Module, usize)>) {
        for entry in self.entries.iter().filter(|entry| entry.keyword == "mod") {
            let header = entry.tokens[..entry.tokens.len() - 1]
                .iter()
                .cloned()
                .chain(quote::quote!(;));
            let is_plain = |item: syn::ItemMod| {
                item.attrs
                    .iter()
                    .all(|attr| is_inert(attr) || attr.path().is_ident("cfg"))
            };
            if let (Some(body), true) = (
                entry.body(),
                syn::parse2(header.collect()).is_ok_and(is_plain),
            ) {
                Module::new(body).collect_declaring(name, modules);
            }
        }
        let methods = self.methods_named(name, "impl trait");
        modules.push((self, methods));
    }

    /// How many methods of this name the blocks that begin with one of `keywords` have.
    pub fn methods_named(&self, name: &str, keywords: &str) -> usize {
        let blocks = self
            .entries
            .iter()
            .filter(|entry| among(&entry.keyword, keywords));
        let methods = blocks.filter_map(Entry::body).flat_map(split);
        methods
            .filter(|method| method.keyword == "fn" && method.is_named(name))
            .count()
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(move |entry| !among(&entry.keyword, "impl use") && entry.is_named(name))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    pub fn declares_constant(&self, name: &str) -> bool {
        self.named(name).any(|entry| entry.keyword == "const")
    }

    /// Whether a macro may have declared this name, which would hide a glob's.
    pub fn may_declare(&self, name: &str) -> bool {
        let is_foreign = |call: &Entry| {
            call.words
                .first()
                .is_none_or(|own| own != "thread_local" && !self.declares(own))
        };
        let mentions = |entry: &Entry| entry.stream().to_string().contains(name);
        let mut macros = self
            .entries
            .iter()
            .filter(|entry| entry.keyword.is_empty() || entry.keyword == "macro_rules");
        macros.any(|entry| entry.keyword.is_empty() && is_foreign(entry) || mentions(entry))
    }

    /// The item of this name, if there is just one and nothing can have changed it.
    pub fn item(&self, name: &str) -> Option<&Item> {
        let mut named = self.named(name);
        named.next().filter(|_| named.next().is_none())?.item()
    }

    /// The `impl` blocks whose headers mention `word`. `None` stands for one that cannot be trusted.
    pub fn impls(&self, word: &str) -> impl Iterator<Item = Option<&ItemImpl>> {
        let mentions = move |entry: &&Entry| {
            entry.keyword == "impl" && entry.words.iter().any(|own| own == word)
        };
        self.entries
            .iter()
            .filter(mentions)
            .map(|entry| match entry.item()? {
                Item::Impl(block) => Some(block),
                _ => None,
            })
    }
}

impl Entry {
    fn new(tokens: Vec<TokenTree>) -> Entry {
        const KEYWORDS: &str = "fn struct enum union type trait impl mod use static macro_rules";
        let words = tokens
            .iter()
            .filter(|token| matches!(token, TokenTree::Ident(_)));
        let mut words = words
            .map(ToString::to_string)
            .skip_while(|word| among(word, "pub unsafe async extern"))
            .peekable();
        let is_const = words.next_if_eq("const").is_some();
        let keyword = words.next_if(|word| among(word, KEYWORDS) || word == "unsafe");
        let keyword = keyword.unwrap_or_else(|| if is_const { "const" } else { "" }.to_owned());
        Entry {
            keyword,
            words: words.collect(),
            tokens,
            parsed: OnceCell::new(),
        }
    }

    fn is_named(&self, name: &str) -> bool {
        self.words.first().is_some_and(|own| own == name)
    }

    fn stream(&self) -> TokenStream {
        self.tokens.iter().cloned().collect()
    }

    fn body(&self) -> Option<TokenStream> {
        match self.tokens.last()? {
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => Some(body.stream()),
            _ => None,
        }
    }

    fn item(&self) -> Option<&Item> {
        self.parsed
            .get_or_init(|| desugar(syn::parse2(self.stream()).ok()?))
            .as_ref()
    }
}

/// Cuts a module's or a block's tokens into items, without looking inside them.
fn split(tokens: TokenStream) -> Vec<Entry> {
    let (mut entries, mut item) = (Vec::new(), Vec::new());
    let is_mark =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(own) if own.as_char() == mark);
    for token in tokens {
        let is_braced =
            matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        let is_end = is_mark(&token, ';')
            || is_braced && !among(&Entry::new(item.clone()).keyword, "use const static");
        item.push(token);
        if is_end {
            entries.push(Entry::new(std::mem::take(&mut item)));
        } else if matches!(&item[..], [hash, bang, _] if is_mark(hash, '#') && is_mark(bang, '!')) {
            item.clear();
        }
    }
    entries
}

/// Whether an attribute surely leaves its item's meaning as it is written.
fn is_inert(attribute: &Attribute) -> bool {
    const INERT: &str = "doc allow expect warn deny forbid inline cold must_use track_caller repr non_exhaustive \
        derive default serde skip differentiate differentiable";
    let name = attribute.path().segments.last();
    // The fields of a packed struct cannot be borrowed.
    name.is_some_and(|name| among(&name.ident.to_string(), INERT))
        && !has_attribute(std::slice::from_ref(attribute), "repr", "packed")
}

/// Whether there is an attribute of this name, and with `word` among its arguments unless that is empty.
pub fn has_attribute(attributes: &[Attribute], name: &str, word: &str) -> bool {
    let is_named = |attribute: &&Attribute| {
        attribute
            .path()
            .segments
            .last()
            .is_some_and(|last| last.ident == name)
    };
    let has_word = |attribute: &Attribute| {
        let arguments = attribute
            .meta
            .require_list()
            .into_iter()
            .flat_map(|list| list.tokens.clone());
        word.is_empty() || arguments.into_iter().any(|token| token.to_string() == word)
    };
    attributes.iter().filter(is_named).any(has_word)
}
