//! The tree of modules, what each declares, and who may see it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use syn::Visibility;

use super::{Crate, Entry, Surroundings, names_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(pub(super) usize);

impl ModuleId {
    /// The evaluator's own definitions of std.
    pub const LIBRARY: ModuleId = ModuleId(0);
    pub const ROOT: ModuleId = ModuleId(1);
    /// The function's own file, where that has no one known place in the crate, as when a macro declares it.
    pub const DETACHED: ModuleId = ModuleId(2);
}

#[derive(Default)]
pub struct Module {
    pub parent: Option<ModuleId>,
    pub name: String,
    /// Whether it has a `#[cfg]` that may or may not hold.
    pub is_conditional: bool,
    /// Whether it has `#[macro_use]`.
    pub lends_macros: bool,
    /// Whether its file may be only a part of it.
    pub is_partial: bool,
    pub declarations: HashMap<String, Vec<Declaration>>,
    pub globs: Vec<Import>,
    /// Also whatever else may declare names that are not in `declarations`.
    pub macro_calls: Vec<&'static Entry>,
    pub surroundings: OnceCell<Surroundings>,
}

pub enum Declaration {
    Item(&'static Entry),
    Module(&'static Entry, ModuleId),
    /// The type that `#[derivative]` declares for the function that this rule is of.
    Rule(&'static Entry),
    Import(Import),
}

pub struct Import {
    pub entry: &'static Entry,
    pub path: Vec<String>,
    /// For each namespace.
    pub progress: [RefCell<Progress>; 2],
}

#[derive(Clone, Default)]
pub enum Progress {
    #[default]
    Fresh,
    Begun,
    Done(Lookup),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Namespace {
    Types,
    Values,
}

#[derive(Clone, PartialEq)]
pub enum Definition {
    Module(ModuleId),
    Item(&'static Entry),
    Variant(&'static Entry, usize),
    /// The type by which the general path finds this rule.
    Rule(&'static Entry),
    /// A path that begins with another crate.
    Foreign(Vec<String>),
}

/// Something that was not read may have a say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unsure;

/// `None` if there is no such name.
pub type Lookup = Result<Option<Definition>, Unsure>;

impl Import {
    pub fn new(entry: &'static Entry, path: Vec<String>) -> Import {
        Import {
            entry,
            path,
            progress: Default::default(),
        }
    }
}

impl Declaration {
    pub fn entry(&self) -> &'static Entry {
        match self {
            Declaration::Item(entry) | Declaration::Module(entry, _) | Declaration::Rule(entry) => {
                entry
            }
            Declaration::Import(import) => import.entry,
        }
    }
}

impl Crate {
    pub(super) fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }

    /// Beginning with itself.
    pub(super) fn ancestors(&self, id: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(id), |&id| self.module(id).parent)
    }

    pub(super) fn top(&self, id: ModuleId) -> ModuleId {
        self.ancestors(id).last().unwrap_or(id)
    }

    pub(super) fn lies_in(&self, inner: ModuleId, outer: ModuleId) -> bool {
        outer == ModuleId::ROOT || self.ancestors(inner).any(|own| own == outer)
    }

    /// Whether what `home` declares with this visibility may be used in `viewer`. `None` if that is not known.
    pub fn is_visible(
        &self,
        visibility: &Visibility,
        home: ModuleId,
        viewer: ModuleId,
    ) -> Option<bool> {
        let path = match visibility {
            Visibility::Inherited => Vec::new(),
            Visibility::Restricted(within) => names_of(&within.path),
            _ => return Some(true),
        };
        if self.lies_in(viewer, home) {
            return Some(true);
        }
        let mut within = home;
        for name in &path {
            within = match name.as_str() {
                "self" => within,
                "crate" => ModuleId::ROOT,
                "super" => self.module(within).parent?,
                // It can only lead towards `home`.
                _ => self
                    .ancestors(home)
                    .find(|&own| self.module(own).parent == Some(within))?,
            };
        }
        let is_inside = self.lies_in(viewer, within);
        (is_inside || self.top(viewer) == self.top(within)).then_some(is_inside)
    }

    /// Whether `module` is compiled whenever `given` is.
    pub fn exists(&self, module: ModuleId, given: ModuleId) -> bool {
        self.ancestors(module)
            .all(|own| !self.module(own).is_conditional || self.lies_in(given, own))
    }

    /// Whether a macro of the crate's, or a file that includes this one, may have declared this name.
    pub(super) fn may_have_unseen(&self, module: ModuleId, name: &str) -> bool {
        let module = self.module(module);
        let is_argument = |call: &&Entry| call.words().iter().any(|own| own == name);
        let may_declare = |call: &&Entry| self.survey.generated.contains(name) || is_argument(call);
        let is_given = |call: &&Entry| {
            self.survey.own_macros.contains(&call.name)
                && (self.survey.passed_on.contains(name) || is_argument(call))
        };
        self.survey.names.contains(name)
            && (module.is_partial || module.macro_calls.iter().any(may_declare))
            || self.survey.has_given_names && module.macro_calls.iter().any(is_given)
    }

    /// Whether it calls another crate's macro, or includes a file that was not read, and so may have any name.
    pub fn is_open(&self, module: ModuleId) -> bool {
        let is_unknown = |call: &&Entry| {
            call.kind == super::Kind::MacroCall
                && call.name != "thread_local"
                && !self.survey.own_macros.contains(&call.name)
        };
        self.module(module).macro_calls.iter().any(is_unknown)
    }

    pub fn library_entry(&self, name: &str) -> Option<&'static Entry> {
        let declarations = self.module(ModuleId::LIBRARY).declarations.get(name)?;
        declarations.first().map(Declaration::entry)
    }
}
