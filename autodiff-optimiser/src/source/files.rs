//! Reading the crate: from its root, through `mod`, `include!` and its own macros.

use std::path::{Path, PathBuf};

use autodiff_source::Folders;
use proc_macro2::{TokenStream, TokenTree};

use super::attributes::is_inert;
use super::conditions::is_off;
use super::entry::split;
use super::lex::lex;
use super::module::{Declaration, Import, Module};
use super::survey::written_paths;
use super::{Crate, Entry, Imports, Kind, ModuleId, WrittenRule, has_attribute, names_of};

/// A `#[path]` under a condition may lead in a circle.
const MAX_FILES: usize = 100_000;

impl Crate {
    pub(super) fn read(root: &Path, detached: Option<&PathBuf>) -> Crate {
        let mut source = Crate::default();
        source.modules.resize_with(3, Module::default);
        let library = concat!(
            include_str!("../evaluate/builtins/library.rs.in"),
            include_str!("../evaluate/builtins/collections.rs.in")
        )
        .parse();
        for tokens in split(library.expect("the library is Rust")).1 {
            let entry = source.add_entry(ModuleId::LIBRARY, tokens, false);
            source.declare(entry, &entry.name, Declaration::Item(entry));
        }
        if let Some(file) = detached {
            let folders = match file.with_extension("").is_dir() {
                true => Folders::below(file),
                false => Folders::beside(file),
            };
            source.read_file(ModuleId::DETACHED, file, &folders);
            source.macros.end_scope(0);
        }
        source.read_file(ModuleId::ROOT, root, &Folders::beside(root));
        source.survey.finish();
        source.modules[ModuleId::DETACHED.0].is_partial =
            detached.is_some_and(|file| source.survey.included.contains(file));
        source
    }

    /// Returns whether it could be read.
    fn read_file(&mut self, module: ModuleId, path: &Path, folders: &Folders) -> bool {
        let (Some(tokens), Ok(canonical)) = (lex(path), path.canonicalize()) else {
            return false;
        };
        if self.files.len() == MAX_FILES {
            return false;
        }
        self.survey.files.insert(canonical.clone());
        let first = tokens.clone().into_iter().next();
        self.files
            .extend(first.map(|token| (token.span().file(), canonical)));
        self.read_items(module, tokens, folders, false);
        true
    }

    fn add_entry(
        &mut self,
        module: ModuleId,
        tokens: Vec<TokenTree>,
        is_expanded: bool,
    ) -> &'static Entry {
        let entry = Box::leak(Box::new(Entry::new(self.entries.len(), module, tokens)));
        entry.is_expanded = is_expanded;
        // A call that an expansion has left has lost the bounds of its fragments.
        if !is_expanded {
            entry.macros = self.macros.clone();
        }
        self.entries.push(entry);
        entry
    }

    fn declare(&mut self, entry: &Entry, name: &str, declaration: Declaration) {
        let declarations = &mut self.modules[entry.module.0].declarations;
        declarations
            .entry(name.to_owned())
            .or_default()
            .push(declaration);
    }

    fn read_items(
        &mut self,
        module: ModuleId,
        tokens: TokenStream,
        folders: &Folders,
        is_expanded: bool,
    ) {
        let (inner, items) = split(tokens);
        self.modules[module.0].is_conditional |= has_attribute(&inner, "cfg", "");
        self.modules[module.0].lends_macros |= has_attribute(&inner, "macro_use", "");
        for tokens in items {
            let entry = self.add_entry(module, tokens, is_expanded);
            if is_off(&entry.attributes) {
                self.entries.pop();
                continue;
            }
            let is_read = match entry.kind {
                Kind::Module => self.read_module(entry, folders),
                Kind::MacroCall => self.include(entry, folders) || self.expand(entry, folders),
                _ if let Some(name) = entry.macro_name() => {
                    self.define_macro(name, entry, folders);
                    true
                }
                _ => false,
            };
            if !is_read {
                if entry.kind == Kind::Module && entry.words().iter().any(|own| own == "macro_use")
                {
                    self.macros.forget();
                }
                self.survey.add(entry, folders);
                self.add_declarations(entry);
            }
        }
    }

    fn read_module(&mut self, entry: &'static Entry, folders: &Folders) -> bool {
        let is_known = |own: &syn::Attribute| is_inert(own) || own.path().is_ident("cfg");
        if !entry.attributes.iter().all(is_known) {
            return false;
        }
        let id = ModuleId(self.modules.len());
        self.modules.push(Module {
            parent: Some(entry.module),
            name: entry.name.clone(),
            is_conditional: !entry.is_certain(),
            lends_macros: has_attribute(&entry.attributes, "macro_use", ""),
            ..Module::default()
        });
        let outer_macros = self.macros.count();
        let path = written_paths(&entry.tokens).next();
        let is_read = match entry.body() {
            Some(body) => {
                let inner = folders.inside(&entry.name, path.as_deref());
                self.read_items(id, body, &inner, entry.is_expanded);
                true
            }
            None => (folders.module_files(&entry.name, path.as_deref()).iter())
                .any(|(file, inner)| self.read_file(id, file, inner)),
        };
        match &self.modules[id.0] {
            own if !own.lends_macros => self.macros.end_scope(outer_macros),
            own if own.is_conditional => self.macros.forget(),
            _ => {}
        }
        if is_read {
            self.survey.names.insert(entry.name.clone());
            self.declare(entry, &entry.name, Declaration::Module(entry, id));
        }
        is_read
    }

    fn define_macro(&mut self, name: String, definition: &'static Entry, folders: &Folders) {
        let is_known = |own: &syn::Attribute| is_inert(own) || own.path().is_ident("macro_export");
        let is_certain = definition.attributes.iter().all(is_known);
        self.survey.postpone(&name, definition, folders);
        self.macros
            .define(name, definition.arguments().filter(|_| is_certain));
    }

    /// A call that an expansion has left, as in a module of its own, would lose the bounds of its fragments.
    fn expand(&mut self, call: &Entry, folders: &Folders) -> bool {
        let items = (call.is_certain() && !call.is_expanded)
            .then(|| self.macros.expand(call.bare_stream()))
            .flatten();
        let Some(items) = items else { return false };
        self.read_items(call.module, items, folders, true);
        true
    }

    fn include(&mut self, call: &Entry, folders: &Folders) -> bool {
        let is_of_std = call.name == "include" && !self.survey.macros.contains("include");
        let path = call.arguments().map(syn::parse2::<syn::LitStr>);
        let (true, Some(Ok(path))) = (is_of_std && call.is_certain(), path) else {
            return false;
        };
        let (path, inner) = folders.included_file(&path.value());
        self.survey.included.extend(path.canonicalize());
        self.read_file(call.module, &path, &inner)
    }

    fn add_declarations(&mut self, entry: &'static Entry) {
        match entry.kind {
            Kind::Impl => {}
            Kind::Use if let Ok(item) = syn::parse2(entry.stream()) => {
                let mut imports = Imports::default();
                imports.add(&item);
                for (name, path) in imports.names {
                    self.declare(entry, &name, Declaration::Import(Import::new(entry, path)));
                }
                let globs = imports
                    .globs
                    .into_iter()
                    .map(|path| Import::new(entry, path));
                self.modules[entry.module.0].globs.extend(globs);
            }
            Kind::Use | Kind::Other | Kind::MacroCall => {
                self.modules[entry.module.0].macro_calls.push(entry)
            }
            _ => self.declare(entry, &entry.name, Declaration::Item(entry)),
        }
        if let Some(WrittenRule {
            of,
            is_of_method: false,
            ..
        }) = WrittenRule::on(entry)
        {
            let path = names_of(&of.path);
            let name = path[path.len() - 1].clone();
            self.declare(entry, &name, Declaration::Rule(entry));
            if path.len() > 1 {
                self.declare(entry, &name, Declaration::Import(Import::new(entry, path)));
            }
        }
    }
}
