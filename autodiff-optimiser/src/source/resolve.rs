//! Where a path leads, by Rust's rules for modules, imports and globs.
//!
//! A name that a module spells out is certain, since rustc refuses a second one. So is one from a glob,
//! unless a macro may have declared it in the glob's way.

use std::collections::HashSet;

use syn::Item;

use autodiff_facts::constants::FLOAT_CONSTANTS;

use super::module::{Declaration, Definition, Import, Lookup, Namespace, Progress, Unsure};
use super::{BUILD, Crate, Entry, Kind, ModuleId, imports};
use crate::among;

impl Crate {
    /// What `name` is in the code of `module`. If nothing, it is a crate, of the prelude, or of a foreign glob.
    pub fn in_module(&self, module: ModuleId, name: &str, namespace: Namespace) -> Lookup {
        match name {
            "crate" => Ok(Some(Definition::Module(ModuleId::ROOT))),
            "" if BUILD.edition == 2015 => Ok(Some(Definition::Module(ModuleId::ROOT))),
            "self" if !self.module(module).is_partial => Ok(Some(Definition::Module(module))),
            "super" => self.inside(&Definition::Module(module), name, namespace),
            "self" => Err(Unsure),
            _ => self.member(
                module,
                name,
                namespace,
                &mut vec![module],
                &mut HashSet::new(),
            ),
        }
    }

    pub fn crate_named(&self, name: &str) -> Option<Definition> {
        let at_root = self.module(ModuleId::ROOT).declarations.get(name);
        let mut entries = at_root.into_iter().flatten().map(Declaration::entry);
        match entries.find(|entry| entry.kind == Kind::ExternCrate) {
            Some(entry) => extern_crate(entry),
            None => BUILD
                .crates
                .contains(name)
                .then(|| Definition::Foreign(vec![name.to_owned()])),
        }
    }

    /// Follows `names` from `start`. Those that are left belong to a type or a trait.
    pub fn follow<'n>(
        &self,
        mut start: Definition,
        names: &'n [String],
        namespace: Namespace,
    ) -> Result<Option<(Definition, &'n [String])>, Unsure> {
        for (at, name) in names.iter().enumerate() {
            let own = if at + 1 == names.len() {
                namespace
            } else {
                Namespace::Types
            };
            start = match (self.inside(&start, name, own)?, start) {
                (Some(inner), _) => inner,
                (None, Definition::Module(_)) => return Ok(None),
                (None, owner) => return Ok(Some((owner, &names[at..]))),
            };
        }
        Ok(Some((start, &[])))
    }

    /// Where a whole path in the code of `module` leads.
    pub fn resolve(&self, module: ModuleId, path: &[String], namespace: Namespace) -> Lookup {
        let [first, rest @ ..] = path else {
            return Ok(None);
        };
        let own = if rest.is_empty() {
            namespace
        } else {
            Namespace::Types
        };
        let (start, rest) = match (self.in_module(module, first, own)?, rest) {
            (Some(start), _) => (Some(start), rest),
            (None, [name, rest @ ..]) if first.is_empty() => (self.crate_named(name), rest),
            (None, _) => (
                self.crate_named(first).filter(|_| own == Namespace::Types),
                rest,
            ),
        };
        let found = start
            .map(|start| self.follow(start, rest, namespace))
            .transpose()?;
        match found {
            Some(Some((found, []))) => Ok(Some(found)),
            Some(None) => Ok(None),
            None if rest.is_empty() => Ok(None),
            _ => Err(Unsure),
        }
    }

    fn inside(&self, outer: &Definition, name: &str, namespace: Namespace) -> Lookup {
        match *outer {
            Definition::Module(module) if name == "super" => Ok(Some(Definition::Module(
                self.module(module).parent.ok_or(Unsure)?,
            ))),
            Definition::Module(module) => {
                let found = self.in_module(module, name, namespace)?;
                // Then another crate's glob or macro must have it.
                if found.is_none() && self.is_in_no_namespace(module, name) {
                    Err(Unsure)
                } else {
                    Ok(found)
                }
            }
            Definition::Item(entry) if entry.kind == Kind::Enum => {
                let Some(Item::Enum(item)) = self.item(entry) else {
                    return Err(Unsure);
                };
                let position = item.variants.iter().position(|own| own.ident == name);
                Ok(position.map(|position| Definition::Variant(entry, position)))
            }
            Definition::Foreign(ref path) => Ok(Some(Definition::Foreign(
                [path, &[name.to_owned()][..]].concat(),
            ))),
            _ => Ok(None),
        }
    }

    fn is_in_no_namespace(&self, module: ModuleId, name: &str) -> bool {
        [Namespace::Types, Namespace::Values]
            .into_iter()
            .all(|namespace| self.in_module(module, name, namespace) == Ok(None))
    }

    /// What `module` has by this name, if all the `viewers` may see it: the modules whose globs lead here.
    pub(super) fn member(
        &self,
        module: ModuleId,
        name: &str,
        namespace: Namespace,
        viewers: &mut Vec<ModuleId>,
        visited: &mut HashSet<(ModuleId, ModuleId)>,
    ) -> Lookup {
        if !visited.insert((module, self.around(viewers))) {
            return Ok(None);
        }
        let mut found = Vec::new();
        for declaration in self
            .module(module)
            .declarations
            .get(name)
            .into_iter()
            .flatten()
        {
            if let Some(definition) = self.declared(declaration, namespace)? {
                found.push((declaration.entry(), definition));
            }
        }
        // Of another crate's item it is not known which namespaces it takes, but it cannot share one.
        if found
            .iter()
            .any(|(_, own)| !matches!(own, Definition::Foreign(_)))
        {
            found.retain(|(_, own)| !matches!(own, Definition::Foreign(_)));
        }
        // A function beside a module of its name leaves that name to the module.
        if found
            .iter()
            .any(|(_, own)| matches!(own, Definition::Module(_)))
        {
            found.retain(
                |(_, own)| !matches!(own, Definition::Item(item) if item.kind == Kind::Function),
            );
        }
        match &found[..] {
            [] => {}
            // If it is not compiled, its name may lead elsewhere.
            &[(_, Definition::Module(inner))]
                if self.module(inner).is_conditional
                    && (self.crate_named(name).is_some()
                        || !self.module(module).globs.is_empty()) =>
            {
                return Err(Unsure);
            }
            [(entry, definition)] => {
                let is_seen = self.all_see(viewers, entry)?
                    && self.all_may_build(viewers, definition, namespace)?;
                return Ok(is_seen.then(|| definition.clone()));
            }
            _ => return Err(Unsure),
        }
        if self.may_have_unseen(module, name) {
            return Err(Unsure);
        }
        viewers.push(module);
        let through = self.through_globs(module, name, namespace, viewers, visited);
        viewers.pop();
        match through? {
            Some(_) if self.is_open(module) => Err(Unsure),
            other => Ok(other),
        }
    }

    /// What a glob of `module` gives `viewer`, if it spells all its names out, and none is visible only in part.
    pub fn exports(&self, module: ModuleId, viewer: ModuleId) -> Option<Vec<String>> {
        let own = self.module(module);
        let is_hidden = |glob: &Import| self.all_see(&[viewer], glob.entry) == Ok(false);
        if own.is_partial || !own.macro_calls.is_empty() || !own.globs.iter().all(is_hidden) {
            return None;
        }
        let mut names = Vec::new();
        for (name, declarations) in &own.declarations {
            let seen = declarations
                .iter()
                .map(|own| self.all_see(&[viewer], own.entry()).ok());
            let seen: Vec<bool> = seen.collect::<Option<_>>()?;
            let is_plain = |own: &Declaration| {
                !matches!(own, Declaration::Rule(_)) && own.entry().kind != Kind::Struct
            };
            match (seen.contains(&true), seen.contains(&false)) {
                (false, _) => {}
                (true, false) if name != "_" && declarations.iter().all(is_plain) => {
                    names.push(name.clone())
                }
                _ => return None,
            }
        }
        names.sort();
        Some(names)
    }

    fn through_globs(
        &self,
        module: ModuleId,
        name: &str,
        namespace: Namespace,
        viewers: &mut Vec<ModuleId>,
        visited: &mut HashSet<(ModuleId, ModuleId)>,
    ) -> Lookup {
        let (mut found, mut is_unsure) = (None, false);
        for glob in &self.module(module).globs {
            if !self.all_see(viewers, glob.entry)? {
                continue;
            }
            let own = match self.imported(glob, Namespace::Types) {
                Ok(Some(Definition::Module(target))) => {
                    self.member(target, name, namespace, viewers, visited)
                }
                Ok(Some(Definition::Foreign(path))) if !is_known_in(&path, name) => Ok(None),
                Ok(Some(target)) => self.inside(&target, name, namespace),
                Ok(None) => Ok(None),
                Err(Unsure) => Err(Unsure),
            };
            match own {
                Ok(None) => {}
                Ok(own) if glob.entry.is_certain() && (found.is_none() || found == own) => {
                    found = own
                }
                Ok(_) if glob.entry.is_certain() => return Err(Unsure),
                _ => is_unsure = true,
            }
        }
        // Whatever another glob had by this name would make it ambiguous.
        if found.is_none() && is_unsure {
            Err(Unsure)
        } else {
            Ok(found)
        }
    }

    /// The innermost module that they all lie in.
    pub(super) fn around(&self, modules: &[ModuleId]) -> ModuleId {
        let holds_all = |&outer: &ModuleId| modules.iter().all(|&own| self.lies_in(own, outer));
        self.ancestors(modules[0])
            .find(holds_all)
            .unwrap_or(ModuleId::ROOT)
    }

    pub(super) fn all_see(&self, viewers: &[ModuleId], entry: &Entry) -> Result<bool, Unsure> {
        viewers.iter().try_fold(true, |all, &viewer| {
            Ok(all
                && self
                    .is_visible(&entry.visibility, entry.module, viewer)
                    .ok_or(Unsure)?)
        })
    }

    /// A tuple struct is a function only to those who see its fields.
    fn all_may_build(
        &self,
        viewers: &[ModuleId],
        definition: &Definition,
        namespace: Namespace,
    ) -> Result<bool, Unsure> {
        let (&Definition::Item(entry), Namespace::Values) = (definition, namespace) else {
            return Ok(true);
        };
        let Some(Item::Struct(item)) = self.item(entry).filter(|_| entry.kind == Kind::Struct)
        else {
            return Ok(true);
        };
        let mut pairs = item
            .fields
            .iter()
            .flat_map(|field| viewers.iter().map(move |viewer| (field, *viewer)));
        pairs.try_fold(true, |all, (field, viewer)| {
            Ok(all
                && self
                    .is_visible(&field.vis, entry.module, viewer)
                    .ok_or(Unsure)?)
        })
    }

    pub(super) fn declared(&self, declaration: &Declaration, namespace: Namespace) -> Lookup {
        let (entry, is_type) = (declaration.entry(), namespace == Namespace::Types);
        let found = match (declaration, entry.kind) {
            (Declaration::Module(_, id), _) => {
                return Ok(is_type.then_some(Definition::Module(*id)));
            }
            (Declaration::Import(import), _) => self.imported(import, namespace)?,
            (Declaration::Rule(_), _) => is_type.then_some(Definition::Rule(entry)),
            (_, Kind::Module) if is_type => return Err(Unsure),
            (_, Kind::ExternCrate) => extern_crate(entry).filter(|_| is_type),
            (_, kind) => {
                let is_there = match kind {
                    // Its twin is a type.
                    Kind::Function => !is_type || entry.is_annotated(),
                    Kind::Constant | Kind::Static => !is_type,
                    Kind::Struct => is_type || entry.body().is_none(),
                    _ => is_type,
                };
                is_there.then_some(Definition::Item(entry))
            }
        };
        if found.is_some() && !entry.is_certain() {
            Err(Unsure)
        } else {
            Ok(found)
        }
    }

    pub(super) fn imported(&self, import: &Import, namespace: Namespace) -> Lookup {
        let progress = &import.progress[namespace as usize];
        let earlier = progress.borrow().clone();
        match earlier {
            Progress::Done(found) => return found,
            // An import cannot begin with itself.
            Progress::Begun => return Ok(None),
            Progress::Fresh => progress.replace(Progress::Begun),
        };
        let found = self.resolve_import(import.entry.module, &import.path, namespace);
        progress.replace(Progress::Done(found.clone()));
        found
    }

    pub fn resolve_import(
        &self,
        module: ModuleId,
        path: &[String],
        namespace: Namespace,
    ) -> Lookup {
        let (whole, path) = (path, imports::target(path));
        if path.len() < whole.len() && namespace == Namespace::Values {
            return Ok(None);
        }
        let Some(first) = path.first() else {
            return Err(Unsure);
        };
        let is_spelled_out = self.module(module).declarations.contains_key(first);
        let found = match BUILD.edition == 2015 {
            true if among(first, "self super") || first.is_empty() => {
                self.resolve(module, path, namespace)
            }
            true => self.resolve(ModuleId::ROOT, path, namespace),
            // rustc refuses an import whose first name is a crate's and also a glob's or a macro's.
            false if !is_spelled_out && self.crate_named(first).is_some() => {
                self.resolve(module, &[&[String::new()], path].concat(), namespace)
            }
            false => self.resolve(module, path, namespace),
        };
        // The attribute has the name of its crate, but is neither a type nor a value.
        let is_attribute = |own: &Definition| matches!(own, Definition::Foreign(path) if path.len() > 1 && path[path.len() - 1] == "differentiate");
        Ok(found?.filter(|own| !is_attribute(own)))
    }
}

fn extern_crate(entry: &Entry) -> Option<Definition> {
    let item: syn::ItemExternCrate = syn::parse2(entry.stream()).ok()?;
    Some(match item.ident.to_string() {
        own if own == "self" => Definition::Module(ModuleId::ROOT),
        other => Definition::Foreign(vec![other]),
    })
}

/// Whether a module of another crate surely has this name.
fn is_known_in(module: &[String], name: &str) -> bool {
    match &module.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["std" | "core", "f32" | "f64", "consts"] => FLOAT_CONSTANTS.contains(&name),
        ["std" | "core", "ops"] => {
            among(name.trim_end_matches("Assign"), "Add Sub Mul Div Rem")
                || among(name, "Neg Not Index IndexMut Range")
        }
        ["std", "collections"] => super::COLLECTIONS.contains(&name),
        ["std" | "core", "cmp", "Ordering"] => among(name, "Less Equal Greater"),
        [root] | [root, "prelude"] if *root == BUILD.library => {
            among(name, "relu sigmoid softplus detach Differentiable")
        }
        _ => false,
    }
}
