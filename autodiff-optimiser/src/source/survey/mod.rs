//! What the crate may declare where its modules cannot be read exactly: in macros, in bodies, by derives
//! and under unknown attributes. This goes by names alone, and errs on the side of seeing too much.

mod scan;
mod tokens;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use autodiff_source::Folders;

use super::Entry;
use crate::among;
use crate::ir::Scalar;
pub use tokens::{members_in, written_paths};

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
    /// The names that follow a `dyn`, and once the survey is whole, their supertraits. `$` if a macro supplies one.
    objects: HashSet<String>,
    /// The words in the heading of each trait, from its name on.
    trait_headings: Vec<Vec<String>>,
    /// The items of the traits of each name.
    pub traits: HashMap<String, Vec<String>>,
    /// Those that are no item of a module that was read.
    impls: Vec<Impl>,
    unread_traits: Vec<String>,
    /// The names that other crates' macros and derives are given.
    handed_out: HashSet<String>,
    /// The functions that a `#[derivative]` may be for, other than those of the rules that were read.
    ruled: Vec<String>,
    /// The words in the arguments of macros, any of which a `$` may stand for.
    arguments: HashSet<String>,
    /// Those of them that one macro gives another.
    pub(super) passed_on: HashSet<String>,
    /// Whether a macro may name an item after one of its arguments.
    pub(super) has_given_names: bool,
    has_unread_files: bool,
    /// The macros that are surveyed only if something other than an expanded call mentions them.
    postponed: Vec<Postponed>,
    mentioned: HashSet<String>,
    values: HashSet<String>,
    types: HashSet<String>,
    pub aliases: HashSet<String>,
    pub(super) files: HashSet<PathBuf>,
    pub(super) included: HashSet<PathBuf>,
}

/// A macro, with the folders in force at its definition.
struct Postponed {
    name: String,
    definition: &'static Entry,
    folders: Folders,
}

/// An `impl` block, or a derive.
struct Impl {
    /// `$` if a macro supplies it.
    trait_name: Option<String>,
    /// The name of the type, if it is written as one.
    target: Option<String>,
    /// Known once the survey is whole. Every operator and method call asks for it.
    kind: OnceCell<Target>,
    methods: Vec<String>,
}

enum Target {
    OfStd,
    Own,
    /// The crate has a type with the name of one of std's.
    OwnOrOfStd,
    Any,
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

/// Whether a trait of std has such a method without its impls writing it.
pub fn may_provide(trait_name: &str, method: &str) -> bool {
    let provides = |(own, methods): &(&str, &str)| *own == trait_name && among(method, methods);
    trait_name == "Iterator" || PROVIDED.iter().any(provides)
}

impl Survey {
    /// Whether an item somewhere has this name. An import is none.
    pub fn declares(&self, name: &str) -> bool {
        self.has_type(name) || self.traits.contains_key(name) || self.values.contains(name)
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.types.contains(name) || self.aliases.contains(name)
    }

    /// Whether a trait object may have the methods of this trait.
    pub fn may_be_object(&self, trait_name: &str) -> bool {
        let is_renamed = |own: &String| self.aliases.contains(own) && self.macros.contains(own);
        self.objects.contains(trait_name)
            || self.objects.contains("$") && self.arguments.contains(trait_name)
            || self.objects.iter().any(is_renamed)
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
        self.impls.iter().filter(move |block| {
            match (block.kind.get_or_init(|| self.kind_of(block)), owner) {
                (Target::Any, _) | (Target::OfStd | Target::OwnOrOfStd, None) => true,
                (Target::Own | Target::OwnOrOfStd, Some(_)) => block.target.as_deref() == owner,
                (Target::OfStd, Some(_)) | (Target::Own, None) => false,
            }
        })
    }

    fn kind_of(&self, block: &Impl) -> Target {
        match block.target.as_deref() {
            Some(name) if name == "[]" || Scalar::named(name).is_some() && !self.has_type(name) => {
                Target::OfStd
            }
            Some(name) if self.types.contains(name) && !self.aliases.contains(name) => {
                match among(name, "Vec Option Result Range Ordering")
                    || super::COLLECTIONS.contains(&name)
                {
                    true => Target::OwnOrOfStd,
                    false => Target::Own,
                }
            }
            _ => Target::Any,
        }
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

    /// Whether an impl for `owner` may spell out this method, as no derive does.
    pub fn may_write(&self, owner: &str, name: &str) -> bool {
        self.impls_for(Some(owner))
            .any(|block| self.may_name(&block.methods, name))
    }

    pub fn may_have_impl_of(&self, trait_name: &str) -> bool {
        self.impls
            .iter()
            .any(|block| self.may_name(block.trait_name.as_slice(), trait_name))
    }

    pub fn may_implement(&self, owner: Option<&str>, trait_name: &str) -> bool {
        self.impls_for(owner)
            .any(|block| self.may_name(block.trait_name.as_slice(), trait_name))
    }
}
