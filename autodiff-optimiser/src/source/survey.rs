//! What the crate may declare where its modules cannot be read exactly: in macros, in bodies, by derives
//! and under unknown attributes. This goes by names alone, and errs on the side of seeing too much.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::files::{folder_of, lex};
use super::imports::Imports;
use super::{Entry, Kind, words};
use crate::among;
use crate::ir::Scalar;

#[derive(Default)]
pub struct Survey {
    /// Of items, and of imports from outside std.
    pub names: HashSet<String>,
    /// Those of the names that are in the body of a macro, or in a file for `include!`.
    pub generated: HashSet<String>,
    /// The names that `macro_rules!` or an import from outside std may give to a macro.
    pub macros: HashSet<String>,
    /// Those of `macro_rules!`.
    pub own_macros: HashSet<String>,
    /// Whether it has a `#[macro_use] extern crate`.
    pub has_unlisted_macros: bool,
    /// Whether a macro may write a `use`.
    pub has_generated_imports: bool,
    /// The items of the traits of each name.
    pub traits: HashMap<String, Vec<String>>,
    /// Those that are no item of a module that was read.
    impls: Vec<Impl>,
    unread_traits: Vec<String>,
    /// The names that other crates' macros and derives are given.
    handed_out: HashSet<String>,
    /// The functions that a `#[derivative]` may be for.
    ruled: Vec<String>,
    /// The words in the arguments of macros, any of which a `$` may stand for.
    arguments: HashSet<String>,
    /// Those of them that one macro gives another.
    pub(super) passed_on: HashSet<String>,
    /// Whether a macro may name an item after one of its arguments.
    pub(super) has_given_names: bool,
    has_unread_files: bool,
    values: HashSet<String>,
    types: HashSet<String>,
    pub aliases: HashSet<String>,
    pub(super) files: HashSet<PathBuf>,
    pub(super) included: HashSet<PathBuf>,
}

/// An `impl` block, or a derive.
struct Impl {
    /// `$` if a macro supplies it.
    trait_name: Option<String>,
    /// The name of the type, if it is written as one.
    target: Option<String>,
    methods: Vec<String>,
}

/// The methods that std's traits have beyond those that an impl must write.
const PROVIDED: [(&str, &str); 5] = [
    ("Ord", "cmp max min clamp"),
    ("PartialOrd", "partial_cmp lt le gt ge"),
    ("PartialEq", "eq ne"),
    ("Clone", "clone clone_from to_owned clone_into"),
    ("Display", "to_string"),
];
const OF_EVERY_TYPE: &str = "into try_into borrow borrow_mut type_id";

const STD_MACROS: &str = "vec assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne matches panic \
    unreachable todo unimplemented print println eprint eprintln format write writeln dbg";

const KNOWN_DERIVES: &str = "derive Clone Copy Debug Default PartialEq Eq PartialOrd Ord Hash Differentiable \
    differentiate serde Serialize Deserialize";

/// Whether a trait of std has such a method without its impls writing it.
pub fn may_provide(trait_name: &str, method: &str) -> bool {
    let provides = |(own, methods): &(&str, &str)| *own == trait_name && among(method, methods);
    trait_name == "Iterator" || PROVIDED.iter().any(provides)
}

impl Survey {
    pub(super) fn add(&mut self, entry: &Entry, place: Place) {
        let (first, first_trait) = (self.impls.len(), self.unread_traits.len());
        self.tokens(entry.stream(), place, Level::Items);
        if entry.kind == Kind::Impl && entry.is_certain() && self.impls.len() > first {
            self.impls.remove(first);
        }
        if entry.kind == Kind::Trait && entry.is_certain() && self.unread_traits.len() > first_trait
        {
            self.unread_traits.remove(first_trait);
        }
    }

    /// Whether an item somewhere has this name. An import is none.
    pub fn declares(&self, name: &str) -> bool {
        self.has_type(name) || self.traits.contains_key(name) || self.values.contains(name)
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.types.contains(name) || self.aliases.contains(name)
    }

    pub fn may_have_rule(&self, function: &str) -> bool {
        self.may_name(&self.ruled, function)
    }

    /// Whether code that was not even surveyed may give this type methods.
    pub fn may_be_extended(&self, owner: &str) -> bool {
        self.has_unread_files || self.handed_out.contains(owner)
    }

    /// Whether one of these, as [`members_in`] lists them, may be `name`.
    pub fn may_name(&self, members: &[String], name: &str) -> bool {
        members
            .iter()
            .any(|own| own == name || own == "*" || own == "$" && self.arguments.contains(name))
    }

    /// The impls that may be for the struct or enum `owner`, or else for a type of std.
    fn impls_for(&self, owner: Option<&str>) -> impl Iterator<Item = &Impl> {
        let is_own = move |name: &&str| {
            self.types.contains(*name)
                && !self.aliases.contains(*name)
                && (owner.is_some() || !among(name, "Vec Option Result Range Ordering"))
        };
        self.impls.iter().filter(move |block| {
            let target = block.target.as_deref();
            if target.is_some_and(|name| {
                name == "[]" || Scalar::named(name).is_some() && !self.has_type(name)
            }) {
                return owner.is_none();
            }
            let target = target.filter(is_own);
            target.is_none() || target == owner
        })
    }

    /// How many impls of traits may give `owner` a method of this name.
    /// `may_see` tells which of the traits that were read may be in scope.
    pub fn trait_methods(
        &self,
        owner: Option<&str>,
        name: &str,
        may_see: &dyn Fn(&str) -> bool,
    ) -> usize {
        let has_it = |methods: &Vec<String>| self.may_name(methods, name);
        let offers = |block: &&Impl| match block.trait_name.as_deref() {
            None => false,
            Some(hidden) if hidden == "$" || self.aliases.contains(hidden) => {
                let may_be_it = |own: &String| {
                    hidden != "$"
                        || own == "$"
                        || self.arguments.contains(own)
                        || self.is_given_a_renamed_import()
                };
                has_it(&block.methods)
                    || self
                        .traits
                        .iter()
                        .any(|(own, methods)| has_it(methods) && may_be_it(own))
            }
            Some(own) if let Some(methods) = self.traits.get(own) => {
                has_it(methods)
                    && (may_see(own) || self.unread_traits.iter().any(|other| other == own))
            }
            Some(own)
                if self.arguments.contains(own) && self.traits.get("$").is_some_and(has_it) =>
            {
                true
            }
            // The orphan rule keeps other crates' traits off the types of std.
            Some(_) if owner.is_none() => false,
            Some(foreign) => has_it(&block.methods) || may_provide(foreign, name),
        };
        let is_universal = owner.is_some() && among(name, OF_EVERY_TYPE);
        self.impls_for(owner).filter(offers).count() + usize::from(is_universal)
    }

    fn is_given_a_renamed_import(&self) -> bool {
        self.aliases
            .iter()
            .any(|alias| self.macros.contains(alias) && self.arguments.contains(alias))
    }

    /// How many inherent impls may give `owner` a function of this name.
    pub fn inherent_methods(&self, owner: &str, name: &str) -> usize {
        let has_it =
            |block: &&Impl| block.trait_name.is_none() && self.may_name(&block.methods, name);
        self.impls_for(Some(owner)).filter(has_it).count()
    }

    pub fn may_implement(&self, owner: Option<&str>, trait_name: &str) -> bool {
        self.impls_for(owner)
            .any(|block| self.may_name(block.trait_name.as_slice(), trait_name))
    }

    /// `children` is the folder of the modules that it declares.
    fn file(&mut self, path: &Path, children: &Path) {
        let is_new = path
            .canonicalize()
            .is_ok_and(|path| self.files.insert(path));
        if is_new && let Some(tokens) = lex(path) {
            let folder = folder_of(path);
            let place = Place {
                folder,
                paths: folder,
                children,
            };
            self.tokens(tokens, place, Level::Items);
        }
    }

    fn tokens(&mut self, tokens: TokenStream, place: Place, level: Level) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let texts: Vec<String> = tokens.iter().map(text).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        // Where the current item begins.
        let mut start = 0;
        for (at, token) in tokens.iter().enumerate() {
            let (item, heading) = (&tokens[start..=at], &texts[start..at]);
            match token {
                TokenTree::Ident(name) => self.name(item, heading, name.to_string(), level),
                TokenTree::Group(group) => self.group(group, item, heading, place, level),
                _ if texts[at] == ";" => self.short_item(item, heading, place),
                _ => {}
            }
            if texts[at] == ";" || texts[at] == "{}" && !is_import(heading) {
                start = at + 1;
            }
        }
    }

    fn name(&mut self, item: &[TokenTree], before: &[&str], name: String, level: Level) {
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
    fn short_item(&mut self, item: &[TokenTree], heading: &[&str], place: Place) {
        match *heading {
            [.., "mod", "$", _] => self.has_unread_files = true,
            [.., "mod", name] => {
                let name = name.trim_start_matches("r#");
                for path in written_paths(item).map(|path| place.paths.join(path)) {
                    self.file(&path, path.parent().unwrap_or(place.paths));
                }
                let children = place.children.join(name);
                self.file(&children.with_extension("rs"), &children);
                self.file(&children.join("mod.rs"), &children);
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
            if super::imports::target(&path).last() != Some(&name) {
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
        place: Place,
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
            && (self.own_macros.contains(name) || !among(name, STD_MACROS))
        {
            self.arguments.extend(words(group.stream()));
        }
        match *heading {
            [.., "include", "!"] if let Ok(path) = syn::parse2::<syn::LitStr>(group.stream()) => {
                let path = place.folder.join(path.value());
                self.included.extend(path.canonicalize());
                self.generating(|this| this.file(&path, path.parent().unwrap_or(place.folder)));
            }
            [.., "include", "!"] => self.has_unread_files |= level != Level::Code,
            [.., "mod", name] if is_body => {
                let written = written_paths(item)
                    .next()
                    .map(|path| place.paths.join(path));
                let children = &written.unwrap_or_else(|| place.children.join(name));
                let inner = Place {
                    paths: children,
                    children,
                    ..place
                };
                self.tokens(group.stream(), inner, Level::Items);
            }
            [.., "macro_rules", "!", _] => {
                self.has_generated_imports |= words(group.stream()).iter().any(|own| own == "use");
                self.generating(|this| this.tokens(group.stream(), place, Level::Items))
            }
            [.., name, "!"] if level == Level::Items => {
                if !self.own_macros.contains(name) {
                    self.handed_out.extend(words(group.stream()));
                }
                self.names.extend(bare_arguments(group.stream()));
                self.tokens(group.stream(), place, Level::Items);
            }
            _ if !is_body || heading.contains(&"fn") => {
                self.tokens(group.stream(), place, Level::Code)
            }
            _ if let Some([name, ..]) = after("trait") => {
                self.unread_traits.push((*name).to_owned());
                let methods = self.traits.entry((*name).to_owned()).or_default();
                methods.extend(members_in(group.stream()));
                self.tokens(group.stream(), place, Level::Members);
            }
            _ if let Some(header) = after("impl") => {
                self.impls
                    .push(Impl::new(header, members_in(group.stream())));
                self.tokens(group.stream(), place, Level::Members);
            }
            _ => self.tokens(group.stream(), place, Level::Code),
        }
    }
}

/// Where the files that some tokens name are looked for.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    /// Of the file itself, for `include!`.
    pub folder: &'p Path,
    /// For `#[path]`.
    pub paths: &'p Path,
    pub children: &'p Path,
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
            trait_name: sides.next(),
            methods,
        }
    }
}

/// The names in each `of = path` in an attribute.
fn ruled_in(attribute: TokenStream) -> Vec<String> {
    let (mut names, texts) = (
        Vec::new(),
        Vec::from_iter(attribute.clone().into_iter().map(|token| text(&token))),
    );
    for argument in texts.split(|text| text == ",") {
        match &Vec::from_iter(argument.iter().map(String::as_str))[..] {
            ["of", "=", .., "$", _] => names.push("$".to_owned()),
            ["of", "=", path @ ..] => names.extend(path.iter().map(|&name| name.to_owned())),
            _ => {}
        }
    }
    for token in attribute {
        if let TokenTree::Group(inner) = token {
            names.extend(ruled_in(inner.stream()));
        }
    }
    names
}

/// `use<..>` is a bound.
fn is_import(heading: &[&str]) -> bool {
    let after = heading.iter().position(|word| *word == "use");
    after.is_some_and(|at| heading.get(at + 1) != Some(&"<"))
}

/// A group stands as its brackets.
pub fn text(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => "{}".to_owned(),
        TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => "[]".to_owned(),
        TokenTree::Group(_) => "()".to_owned(),
        other => other.to_string(),
    }
}

/// Looks into macro calls and repetitions too. A macro call among them adds `!`, a name that a macro is
/// given `$`, and one that it puts together `*`.
pub fn members_in(body: TokenStream) -> Vec<String> {
    fn nested(tokens: TokenStream, members: &mut Vec<String>) {
        let mut previous = String::new();
        for token in tokens {
            let is_name = among(
                &std::mem::replace(&mut previous, text(&token)),
                "fn const type",
            );
            match token {
                TokenTree::Group(group) if is_name && group.delimiter() == Delimiter::Bracket => {
                    members.push("*".to_owned())
                }
                TokenTree::Group(group) => nested(group.stream(), members),
                _ if is_name => members.push(previous.clone()),
                _ => {}
            }
        }
    }
    let texts: Vec<String> = body.clone().into_iter().map(|token| text(&token)).collect();
    let is_call = |pair: &[String]| pair[0] == "!" && among(&pair[1], "() [] {}");
    let is_given = |at: usize| texts[at] == "$" && (at == 0 || among(&texts[at - 1], "; {}"));
    let mut members = Vec::from_iter(texts.windows(2).any(is_call).then(|| "!".to_owned()));
    members.extend((0..texts.len()).any(is_given).then(|| "$".to_owned()));
    nested(body, &mut members);
    members
}

/// The identifiers that a macro may declare, because they are given to it alone.
fn bare_arguments(arguments: TokenStream) -> Vec<String> {
    let texts: Vec<String> = arguments.into_iter().map(|token| text(&token)).collect();
    let alone = texts
        .split(|text| among(text, ", ; = >"))
        .filter_map(|argument| match argument {
            [only] if Scalar::named(only).is_none() => Some(only.clone()),
            _ => None,
        });
    alone.collect()
}

fn attributes(item: &[TokenTree]) -> impl Iterator<Item = TokenStream> {
    item.windows(2).filter_map(|pair| match pair {
        [TokenTree::Punct(mark), TokenTree::Group(group)] if mark.as_char() == '#' => {
            Some(group.stream())
        }
        _ => None,
    })
}

fn attribute_words(item: &[TokenTree]) -> impl Iterator<Item = Vec<String>> {
    attributes(item).map(words)
}

/// What `#[path]` gives, also inside `#[cfg_attr]`.
pub fn written_paths(item: &[TokenTree]) -> impl Iterator<Item = String> {
    fn paths(attribute: TokenStream) -> Vec<String> {
        let tokens: Vec<TokenTree> = attribute.into_iter().collect();
        let at = |at: usize| match &tokens[at..] {
            [TokenTree::Group(inner), ..] => paths(inner.stream()),
            [TokenTree::Ident(key), _, TokenTree::Literal(path), ..]
                if key == "path"
                    && let syn::Lit::Str(path) = syn::Lit::new(path.clone()) =>
            {
                vec![path.value()]
            }
            _ => Vec::new(),
        };
        (0..tokens.len()).flat_map(at).collect()
    }
    attributes(item).flat_map(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survey(text: &str) -> Survey {
        let (mut survey, folder) = (Survey::default(), Path::new(""));
        let place = Place {
            folder,
            paths: folder,
            children: folder,
        };
        survey.tokens(text.parse().unwrap(), place, Level::Items);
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
