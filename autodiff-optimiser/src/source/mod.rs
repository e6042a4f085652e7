//! The source around a function. An attribute is shown only its own item, so the structs, constants
//! and callees that it names are read from its file.

mod build;
mod counter;
mod desugar;
mod imports;
mod replay;
mod survey;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Ident, Item, ItemFn, ItemImpl};

use crate::among;
pub use build::BUILD;
pub use imports::Imports;
pub use replay::untagged;
pub use survey::{Impl, SURVEY, Survey};

/// The items of one module, each parsed when it is first asked for.
pub struct Module {
    entries: Vec<Entry>,
    pub imports: Imports,
    /// Whether its file is part of a larger module, through `include!`.
    is_included: bool,
    /// Of the crate that it belongs to. The evaluator's library has none.
    survey: Option<&'static Survey>,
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
        Module {
            entries,
            imports,
            is_included: false,
            survey: None,
        }
    }

    /// The module that has the function of this name as an item of its own.
    pub fn around(name: &Ident, survey: &'static Survey) -> Result<Module, &'static str> {
        const MARK: &str = "__the_function";
        let is_source = |path: &std::path::PathBuf| path.extension().is_some_and(|own| own == "rs");
        let path = name.span().local_file().filter(is_source);
        let text = path.as_ref().and_then(|path| fs::read_to_string(path).ok());
        let (path, text) = path.zip(text).ok_or("its source file cannot be read")?;

        // Tokens that are read from text have no positions, so a mark goes where the name is.
        let (start, mut marked) = (name.span().start(), String::new());
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').split_inclusive('\n')) {
            let name_at = line
                .char_indices()
                .nth(start.column)
                .filter(|_| number == start.line);
            match name_at.map(|(at, _)| line.split_at(at)) {
                Some((before, after)) => marked.extend([before, MARK, " ", after]),
                None => marked.push_str(line),
            }
        }
        let (module, depth) = lex(&marked)
            .and_then(|tokens| Module::new(tokens).unmarked(MARK, &name.to_string()))
            .ok_or("it is not written out at the top level of a module")?;
        Ok(Module {
            is_included: depth == 0 && survey.is_included(&path),
            survey: Some(survey),
            ..module
        })
    }

    /// The module with `fn mark name`, without the mark, and how deep it lies in this one.
    fn unmarked(mut self, mark: &str, name: &str) -> Option<(Module, usize)> {
        let is_marked = |entry: &&mut Entry| {
            entry.keyword == "fn" && entry.words.iter().take(2).eq([mark, name])
        };
        if let Some(entry) = self.entries.iter_mut().find(is_marked) {
            entry.words.remove(0);
            entry
                .tokens
                .retain(|token| !matches!(token, TokenTree::Ident(own) if own == mark));
            return Some((self, 0));
        }
        let is_plain =
            |attribute: &Attribute| is_inert(attribute) || attribute.path().is_ident("cfg");
        let mut modules = self.entries.iter().filter(|entry| entry.keyword == "mod");
        modules.find_map(|entry| {
            let header = entry.tokens[..entry.tokens.len() - 1].iter().cloned();
            let header: syn::ItemMod =
                syn::parse2(header.chain(quote::quote!(;)).collect()).ok()?;
            let body = entry.body().filter(|_| header.attrs.iter().all(is_plain))?;
            let (module, depth) = Module::new(body).unmarked(mark, name)?;
            Some((module, depth + 1))
        })
    }

    /// The function that the module was found by, or any other.
    pub fn function(&self, name: &str) -> Option<&ItemFn> {
        let mut functions = self.named(name).filter(|entry| entry.keyword == "fn");
        match self.parsed(functions.next().filter(|_| functions.next().is_none())?)? {
            Item::Fn(function) => Some(function),
            _ => None,
        }
    }

    pub fn has_trait_method(&self, name: &str) -> bool {
        let traits = self.entries.iter().filter(|entry| entry.keyword == "trait");
        let mut methods = traits.filter_map(Entry::body).flat_map(split);
        methods.any(|method| method.keyword == "fn" && method.is_named(name))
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

    fn macro_calls(&self) -> impl Iterator<Item = &Entry> {
        let is_call = |entry: &&Entry| entry.keyword.is_empty() && entry.tokens.len() > 2;
        let declares_statics =
            |call: &Entry| call.is_named("thread_local") || call.is_named("crate");
        self.entries
            .iter()
            .filter(is_call)
            .filter(move |call| !declares_statics(call))
    }

    /// Whether a macro of the crate's, or a file that includes this one, may have declared this name.
    fn may_have_unseen(&self, name: &str) -> bool {
        self.survey.is_some_and(|survey| {
            let may_declare = |call: &Entry| {
                survey.generated.contains(name)
                    || words(call.stream()).iter().any(|own| own == name)
            };
            survey.names.contains(name) && (self.is_included || self.macro_calls().any(may_declare))
        })
    }

    /// Whether the crate has something of this name that the module may have without spelling it out.
    pub fn may_inherit(&self, name: &str) -> bool {
        let is_inward = |glob: &Vec<String>| {
            let root = &glob[0];
            among(root, "crate super self ?")
                || self.declares(root)
                || self.imports.path_of(root).is_some()
                || self
                    .survey
                    .is_some_and(|survey| survey.modules.contains(root))
        };
        let is_in_crate = self
            .survey
            .is_some_and(|survey| survey.names.contains(name));
        self.may_have_unseen(name) || is_in_crate && self.imports.globs.iter().any(is_inward)
    }

    /// Whether something unseen may have declared this name, which would hide a glob's.
    pub fn may_hide(&self, name: &str) -> bool {
        let is_own = |name| {
            self.survey
                .is_some_and(|survey| survey.own_macros.contains(name))
        };
        self.may_have_unseen(name)
            || !self
                .macro_calls()
                .all(|call| call.words.last().is_some_and(is_own))
    }

    /// Whether a trait of the crate's may be in scope.
    pub fn may_see(&self, name: &str) -> bool {
        let is_it = |own: &String| {
            own == name
                || self
                    .survey
                    .is_some_and(|survey| survey.aliases.contains(own))
        };
        let mut imported = self
            .imports
            .names
            .iter()
            .filter_map(|(_, path)| path.last());
        self.declares(name)
            || self.may_inherit(name)
            || self.macro_calls().next().is_some()
            || imported.any(is_it)
    }

    /// The item of this name, if there is just one and nothing can have changed it.
    pub fn item(&self, name: &str) -> Option<&Item> {
        let mut named = self.named(name);
        self.parsed(named.next().filter(|_| named.next().is_none())?)
    }

    fn parsed<'m>(&'m self, entry: &'m Entry) -> Option<&'m Item> {
        let is_of_std = |name: &str| {
            self.survey
                .is_none_or(|survey| !survey.macros.contains(name))
        };
        let parse = || {
            desugar::desugar(
                self.tagged(self.entries.element_offset(entry)?)?,
                &is_of_std,
            )
        };
        entry.parsed.get_or_init(parse).as_ref()
    }

    fn tagged(&self, position: usize) -> Option<Item> {
        let tokens = self.entries[position].stream();
        syn::parse2(replay::tagged(tokens, position, &mut 0)).ok()
    }

    /// Constant expressions that all hold if the literals with these suffixes have their default types.
    pub fn replays(&self, tags: &BTreeSet<&str>) -> Option<Vec<String>> {
        let mut of_entry: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
        for tag in tags {
            let entry = replay::entry_of(tag)?;
            if !counter::starts_counter(&self.tagged(entry)?, tag) {
                of_entry.entry(entry).or_default().insert(tag);
            }
        }
        let replay = |(entry, tags)| Some(replay::replay(&self.tagged(entry)?, &tags)?.to_string());
        of_entry.into_iter().map(replay).collect()
    }

    /// How many `impl` blocks have both words in their headers.
    pub fn impls_of(&self, one: &str, other: &str) -> usize {
        let has = |entry: &Entry, word| entry.words.iter().any(|own| own == word);
        let blocks = self.entries.iter().filter(|entry| entry.keyword == "impl");
        blocks
            .filter(|entry| has(entry, one) && has(entry, other))
            .count()
    }

    /// The `impl` blocks whose headers mention `word`. `None` stands for one that cannot be trusted.
    pub fn impls(&self, word: &str) -> impl Iterator<Item = Option<&ItemImpl>> {
        let mentions = move |entry: &&Entry| {
            entry.keyword == "impl" && entry.words.iter().any(|own| own == word)
        };
        self.entries
            .iter()
            .filter(mentions)
            .map(|entry| match self.parsed(entry)? {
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
}

/// rustc would report a byte order mark or a shebang as an error of the macro's.
fn lex(file: &str) -> Option<TokenStream> {
    let text = file.trim_start_matches('\u{feff}');
    let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let text = if has_shebang {
        text.split_once('\n')?.1
    } else {
        text
    };
    let tokens = text.replace("\r\n", "\n").parse().ok()?;
    Some(if text.contains("r#") || text.contains("gen") {
        spelled_alike(tokens)
    } else {
        tokens
    })
}

/// Makes an identifier raw only if it is a keyword, as `gen` is in generated code of any edition.
fn spelled_alike(tokens: TokenStream) -> TokenStream {
    let respell = |token: TokenTree| match token {
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), spelled_alike(group.stream())).into()
        }
        TokenTree::Ident(name) if name.unraw() == "gen" => {
            Ident::new_raw("gen", name.span()).into()
        }
        TokenTree::Ident(name)
            if name.unraw() != name
                && syn::parse2::<Ident>(name.unraw().into_token_stream()).is_ok() =>
        {
            name.unraw().into()
        }
        other => other,
    };
    tokens.into_iter().map(respell).collect()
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

/// The identifiers in `tokens`, at any depth.
pub fn words(tokens: TokenStream) -> Vec<String> {
    let of = |token| match token {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of).collect()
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
