//! Filling the survey from tokens, without parsing them.

use std::path::Path;

use autodiff_facts::macros::StdMacro;
use autodiff_source::Folders;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::tokens::{
    attribute_words, bare_arguments, is_import, members_in, ruled_in, written_paths,
};
use super::{Impl, Postponed, Survey};
use crate::among;
use crate::source::imports::{self, Imports};
use crate::source::lex::{lex, text};
use crate::source::{Entry, Kind, WrittenRule, names_of, words};

const KNOWN_DERIVES: &str = "derive Clone Copy Debug Default PartialEq Eq PartialOrd Ord Hash Differentiable \
    differentiate serde Serialize Deserialize";

impl Survey {
    pub fn postpone(&mut self, name: &str, definition: &'static Entry, folders: &Folders) {
        self.macros.insert(name.to_owned());
        self.own_macros.insert(name.to_owned());
        self.postponed.push(Postponed {
            name: name.to_owned(),
            definition,
            folders: folders.clone(),
        });
    }

    /// Adds the macros that may have a call which was not expanded.
    pub fn finish(&mut self) {
        while let Some(at) = self
            .postponed
            .iter()
            .position(|own| self.has_unread_files || self.mentioned.contains(&own.name))
        {
            let own = self.postponed.remove(at);
            self.add(own.definition, &own.folders);
        }
        while let Some(at) =
            (self.trait_headings.iter()).position(|own| self.may_be_object(&own[0]))
        {
            self.objects.extend(self.trait_headings.swap_remove(at));
        }
    }

    pub fn add(&mut self, entry: &Entry, folders: &Folders) {
        let (first, first_trait) = (self.impls.len(), self.unread_traits.len());
        let rules = self.ruled.len();
        self.tokens(entry.stream(), folders, Level::Items);
        if let Some(rule) =
            WrittenRule::on(entry).filter(|rule| entry.is_certain() && !rule.is_of_method)
        {
            let own = names_of(&rule.of.path).pop();
            let at = self.ruled[rules..]
                .iter()
                .position(|name| Some(name) == own.as_ref());
            if let Some(at) = at {
                self.ruled.remove(rules + at);
            }
        }
        if entry.kind == Kind::Impl && entry.is_certain() && self.impls.len() > first {
            self.impls.remove(first);
        }
        if entry.kind == Kind::Trait && entry.is_certain() && self.unread_traits.len() > first_trait
        {
            self.unread_traits.remove(first_trait);
        }
    }

    /// `children` is the folder of the modules that it declares.
    fn file(&mut self, path: &Path, folders: &Folders) {
        let is_new = path
            .canonicalize()
            .is_ok_and(|path| self.files.insert(path));
        if is_new && let Some(tokens) = lex(path) {
            self.tokens(tokens, folders, Level::Items);
        }
    }

    fn tokens(&mut self, tokens: TokenStream, folders: &Folders, level: Level) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let texts: Vec<String> = tokens.iter().map(text).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        // Where the current item begins.
        let mut start = 0;
        for (at, token) in tokens.iter().enumerate() {
            let (item, heading) = (&tokens[start..=at], &texts[start..at]);
            match token {
                TokenTree::Ident(name) => self.name(item, heading, name.to_string(), level),
                TokenTree::Group(group) => self.group(group, item, heading, folders, level),
                _ if texts[at] == ";" => self.short_item(item, heading, folders),
                _ => {}
            }
            if texts[at] == ";" || texts[at] == "{}" && !is_import(heading) {
                start = at + 1;
            }
        }
    }

    fn name(&mut self, item: &[TokenTree], before: &[&str], name: String, level: Level) {
        if !self.mentioned.contains(&name) {
            self.mentioned.insert(name.clone());
        }
        let mut in_type = before.iter().rev().take_while(|own| !among(own, ", = >"));
        if in_type.any(|own| *own == "dyn") {
            let is_given = before.last() == Some(&"$");
            self.objects.insert(if is_given {
                "$".to_owned()
            } else {
                name.clone()
            });
        }
        let set = match before {
            _ if level == Level::Members => return,
            [
                ..,
                "struct" | "enum" | "type" | "const" | "static" | "fn" | "mod" | "trait" | "mut"
                | "as",
                "$",
            ] => {
                self.has_given_names = true;
                return;
            }
            [.., "macro_rules", "!"] => {
                self.macros.insert(name.clone());
                self.own_macros.insert(name);
                return;
            }
            [.., "struct" | "enum" | "union"] => {
                let derived =
                    attribute_words(item).filter(|words| words.contains(&"derive".into()));
                let derived: Vec<String> = derived.flatten().collect();
                if !derived.iter().all(|own| among(own, KNOWN_DERIVES)) {
                    self.handed_out.insert(name.clone());
                }
                self.impls.extend(derived.into_iter().map(|derived| Impl {
                    trait_name: Some(derived),
                    target: Some(name.clone()),
                    kind: Default::default(),
                    methods: Vec::new(),
                }));
                &mut self.types
            }
            [.., "'", "static"] | [.., "*", "const"] => return,
            [.., "type"] => &mut self.aliases,
            [.., "const" | "static" | "fn" | "mod"] | [.., "static", "mut" | "ref"] => {
                &mut self.values
            }
            [.., "trait"] => &mut self.names,
            _ => return,
        };
        set.insert(name.clone());
        self.names.insert(name);
    }

    /// An item that ends with a semicolon.
    fn short_item(&mut self, item: &[TokenTree], heading: &[&str], folders: &Folders) {
        match *heading {
            [.., "mod", "$", _] => self.has_unread_files = true,
            [.., "mod", name] => {
                for path in written_paths(item).map(Some).chain([None]) {
                    for (file, inner) in folders.module_files(name, path.as_deref()) {
                        self.file(&file, &inner);
                    }
                }
            }
            [.., "extern", "crate", name] | [.., "extern", "crate", name, "as", _]
                if !among(name, "std core alloc")
                    && attribute_words(item)
                        .flatten()
                        .any(|word| word == "macro_use") =>
            {
                self.has_unlisted_macros = true;
                // Such a crate most likely replaces these, and they are better declined than refused.
                let replaced = ["assert_eq", "assert_ne"].map(str::to_owned);
                self.macros
                    .extend(replaced.into_iter().filter(|_| name.contains("assert")));
            }
            _ if is_import(heading) => match syn::parse2(item.iter().cloned().collect()) {
                Ok(item) => self.imports(&item),
                // A macro fills it in.
                Err(_) => {
                    self.has_given_names = true;
                    self.names.extend(words(item.iter().cloned().collect()));
                }
            },
            _ => {}
        }
    }

    fn imports(&mut self, item: &syn::ItemUse) {
        let mut imports = Imports::default();
        imports.add(item);
        for (name, path) in imports.names {
            if imports::target(&path).last() != Some(&name) {
                self.aliases.insert(name.clone());
            } else if among(&path[0], "std core alloc") {
                continue;
            }
            self.macros.insert(name.clone());
            self.names.insert(name);
        }
    }

    /// Notes the names that `inside` finds as generated.
    fn generating(&mut self, inside: impl FnOnce(&mut Self)) {
        let (known, arguments) = (
            std::mem::take(&mut self.names),
            std::mem::take(&mut self.arguments),
        );
        inside(self);
        self.passed_on.extend(self.arguments.iter().cloned());
        self.arguments.extend(arguments);
        let found = std::mem::replace(&mut self.names, known);
        self.generated.extend(found.iter().cloned());
        self.names.extend(found);
    }

    fn group(
        &mut self,
        group: &proc_macro2::Group,
        item: &[TokenTree],
        heading: &[&str],
        folders: &Folders,
        level: Level,
    ) {
        let after = |keyword| Some(&heading[heading.iter().position(|own| *own == keyword)? + 1..]);
        let is_body = group.delimiter() == Delimiter::Brace;
        if let [.., "#"] = *heading {
            self.ruled.extend(ruled_in(group.stream()));
        }
        if let [.., name, "!"] = *heading
            && name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !among(name, "if while return match")
            && (self.own_macros.contains(name) || StdMacro::of_std(name).is_none())
        {
            self.arguments.extend(words(group.stream()));
        }
        match *heading {
            [.., "include", "!"] if let Ok(path) = syn::parse2::<syn::LitStr>(group.stream()) => {
                let (path, inner) = folders.included_file(&path.value());
                self.included.extend(path.canonicalize());
                self.generating(|this| this.file(&path, &inner));
            }
            [.., "include", "!"] => self.has_unread_files |= level != Level::Code,
            [.., "mod", name] if is_body => {
                let inner = folders.inside(name, written_paths(item).next().as_deref());
                self.tokens(group.stream(), &inner, Level::Items);
            }
            [.., "macro_rules", "!", _] => {
                self.has_generated_imports |= words(group.stream()).iter().any(|own| own == "use");
                self.generating(|this| this.tokens(group.stream(), folders, Level::Items))
            }
            [.., name, "!"] if level == Level::Items => {
                if !self.own_macros.contains(name) {
                    self.handed_out.extend(words(group.stream()));
                }
                self.names.extend(bare_arguments(group.stream()));
                self.tokens(group.stream(), folders, Level::Items);
            }
            _ if !is_body || heading.contains(&"fn") => {
                self.tokens(group.stream(), folders, Level::Code)
            }
            _ if let Some(words @ [name, ..]) = after("trait") => {
                let words = words.iter().map(|&own| own.to_owned());
                self.trait_headings.push(words.collect());
                self.unread_traits.push((*name).to_owned());
                let methods = self.traits.entry((*name).to_owned()).or_default();
                methods.extend(members_in(group.stream()));
                self.tokens(group.stream(), folders, Level::Members);
            }
            _ if let Some(header) = after("impl") => {
                self.impls
                    .push(Impl::new(header, members_in(group.stream())));
                self.tokens(group.stream(), folders, Level::Members);
            }
            _ => self.tokens(group.stream(), folders, Level::Code),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Items,
    /// Of a trait or an impl.
    Members,
    Code,
}

impl Impl {
    /// `header` lies between `impl` and the body.
    fn new(header: &[&str], methods: Vec<String>) -> Impl {
        let (mut depth, mut outer, mut parameters) = (0, Vec::new(), Vec::new());
        for (at, &word) in header
            .iter()
            .enumerate()
            .take_while(|(_, word)| **word != "where")
        {
            match (word, header[..at].last()) {
                (">", Some(&"-")) => {}
                ("<", _) => depth += 1,
                (">", _) => depth -= 1,
                _ if depth == 0 => outer.push(word),
                (_, Some(&("<" | ","))) if outer.is_empty() && depth == 1 => parameters.push(word),
                _ => {}
            }
        }
        let name = |path: &[&str]| match *path {
            [.., "$", _] | [] => "$".to_owned(),
            [.., last] => last.to_owned(),
        };
        let mut sides = outer.rsplit(|word| *word == "for").map(name);
        Impl {
            target: sides
                .next()
                .filter(|name| !parameters.contains(&name.as_str())),
            kind: Default::default(),
            trait_name: sides.next(),
            methods,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survey(text: &str) -> Survey {
        let (mut survey, folders) = (Survey::default(), &Folders::beside(Path::new("")));
        survey.tokens(text.parse().unwrap(), folders, Level::Items);
        survey
    }

    #[test]
    fn traits_reach_the_types_that_their_impls_may_be_for() {
        let survey = survey(
            "#[derive(PartialEq, Ord)] struct A; struct B; type C = B;
             trait Energy { fn energy(self) {} } impl Energy for &crate::A {}
             mod inner { trait Each { fn each(self); } impl<F: Fn() -> B> Each for F {} }
             macro_rules! sized { ($t:ty) => { impl Size for $t { fn size(self) {} } } }",
        );
        let counts = |name| {
            [Some("A"), Some("B"), None].map(|own| survey.trait_methods(own, name, &|_| true))
        };
        assert_eq!(counts("energy"), [1, 0, 0]);
        assert_eq!(counts("max"), [1, 0, 0]);
        assert_eq!(counts("each"), [1, 1, 1]);
        assert_eq!(counts("size"), [1, 1, 0]);
    }

    #[test]
    fn a_macro_may_write_a_rule_for_what_it_is_given() {
        let survey = survey(
            "macro_rules! flat { ($f:ident) => { #[derivative(of = $f)] fn slope() {} } } flat!(round);",
        );
        assert_eq!(
            ["round", "floor"].map(|name| survey.may_have_rule(name)),
            [true, false]
        );
    }

    #[test]
    fn names_are_those_of_items_and_not_of_methods() {
        let survey = survey(
            "impl Drop for A { fn drop(&mut self) {} } use std::vec::Vec; use a::{b::Some, c as Ok};
             make!(relu, f64, Option<f64>); macro_rules! vec { () => { fn sigmoid() {} } }",
        );
        let mut names = Vec::from_iter(&survey.names);
        names.sort();
        assert_eq!(names, ["Ok", "Some", "relu", "sigmoid"]);
        assert_eq!(survey.generated, ["sigmoid".to_owned()].into());
        assert!(survey.macros.contains("vec"));
    }
}
