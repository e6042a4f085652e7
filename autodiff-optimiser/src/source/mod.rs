//! The user's crate. An attribute is shown only its own item, so everything that it names is read from
//! the crate's files, once for each build.

mod attributes;
mod conditions;
mod desugar;
mod entry;
mod files;
mod impls;
mod imports;
mod lex;
mod macros;
mod module;
mod naming;
mod replay;
mod resolve;
mod rule;
mod surroundings;
mod survey;
mod tables;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::Ident;

pub use attributes::{derives_by_std_name, has_attribute};
pub use autodiff_source::BUILD;
pub use entry::{Entry, Kind};
pub use impls::{Base, Impl, Member, MemberItem};
pub use imports::Imports;
use module::Module;
pub use module::{Definition, ModuleId, Namespace, Unsure};
pub use replay::{entry_of, replay, untagged};
pub use rule::WrittenRule;
pub use surroundings::Surroundings;
pub use survey::Survey;

/// It lasts as long as the compiler runs, and so do its parts.
#[derive(Default)]
pub struct Crate {
    modules: Vec<Module>,
    entries: Vec<&'static Entry>,
    /// Their ids follow those of the entries.
    nests: RefCell<Vec<&'static Entry>>,
    impls: OnceCell<Vec<Impl>>,
    pub survey: Survey,
    macros: macros::Macros,
    /// By the name that spans have for them.
    files: HashMap<String, PathBuf>,
}

/// Runs `inside` on the function that has this name at this place.
pub fn with_function<T>(
    name: &Ident,
    inside: impl FnOnce(&'static Crate, &'static Entry) -> Result<T, String>,
) -> Result<T, String> {
    let root = BUILD.crate_root.as_ref();
    let root = root.ok_or("its crate's root cannot be read")?;
    let file = name.span().local_file();
    let file = file.and_then(|path| path.canonicalize().ok());
    let (file, start) = (
        file.ok_or("its source file cannot be read")?,
        name.span().start(),
    );

    let _own_tokens = OwnTokens::begin();
    let find = |detached| {
        let source = Crate::cached(root, detached);
        let is_it = |entry: &&&Entry| {
            // One place in a macro may be that of several functions.
            entry.kind == Kind::Function
                && !entry.is_expanded
                && entry.span.start() == start
                && source.file_of(entry.span) == Some(&file)
        };
        let mut found =
            source.entries.iter().filter(is_it).filter(|entry| {
                detached.is_none() || source.top(entry.module) == ModuleId::DETACHED
            });
        Some((source, *found.next().filter(|_| found.next().is_none())?))
    };
    let is_declared =
        |source: &Crate| source.files.values().filter(|own| **own == file).count() == 1;
    let found = if is_declared(Crate::cached(root, None)) {
        find(None)
    } else {
        find(Some(&file))
    };
    let (source, function) = found.ok_or("it is not written out at the top level of a module")?;
    inside(source, function)
}

/// While this lives, new tokens are `proc_macro2`'s own. Unlike rustc's, they know their lines, and they
/// outlast one call of the macro.
struct OwnTokens;

impl OwnTokens {
    fn begin() -> OwnTokens {
        proc_macro2::fallback::force();
        OwnTokens
    }
}

impl Drop for OwnTokens {
    fn drop(&mut self) {
        proc_macro2::fallback::unforce();
    }
}

impl Crate {
    fn cached(root: &Path, detached: Option<&PathBuf>) -> &'static Crate {
        thread_local! {
            static READ: RefCell<HashMap<Option<PathBuf>, &'static Crate>> = RefCell::default();
        }
        READ.with_borrow_mut(|read| {
            *read
                .entry(detached.cloned())
                .or_insert_with(|| Box::leak(Box::new(Crate::read(root, detached))))
        })
    }

    pub fn entry(&self, id: usize) -> &'static Entry {
        match id.checked_sub(self.entries.len()) {
            Some(nest) => self.nests.borrow()[nest],
            None => self.entries[id],
        }
    }

    /// Reads `code` as a function beside `function`, which nothing can name. It knows none of the crate's
    /// macros, in which a `return` may hide.
    pub fn add_nest(&self, function: &Entry, code: &str) -> &'static Entry {
        let tokens = lex::lex_text(code).expect("it was written from tokens");
        let mut nests = self.nests.borrow_mut();
        let id = self.entries.len() + nests.len();
        let mut nest = Entry::new(id, function.module, tokens.into_iter().collect());
        nest.span = function.span;
        nests.push(Box::leak(Box::new(nest)));
        nests[nests.len() - 1]
    }

    /// No compiler has checked the code of a nest, which may rest on guessed types.
    pub fn is_nest(&self, entry: &Entry) -> bool {
        entry.id >= self.entries.len()
    }

    fn file_of(&self, span: Span) -> Option<&PathBuf> {
        self.files.get(&span.file())
    }

    /// The file and the line, as rustc would print them.
    pub fn location(&self, span: Span) -> Option<String> {
        let (file, here) = (self.file_of(span)?, Path::new(".").canonicalize().ok()?);
        let file = file.strip_prefix(here).unwrap_or(file);
        Some(format!("{}:{}", file.display(), span.start().line))
    }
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

/// The names of a path, after an empty one if it begins with `::`.
pub fn names_of(path: &syn::Path) -> Vec<String> {
    let names = path.segments.iter().map(|own| own.ident.to_string());
    let root = path.leading_colon.map(|_| String::new());
    root.into_iter().chain(names).collect()
}

/// Those of `std::collections` that the library defines.
pub const COLLECTIONS: [&str; 5] = ["VecDeque", "HashMap", "BTreeMap", "HashSet", "BTreeSet"];
