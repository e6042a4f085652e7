//! Everything that a module's imports bring into scope, named or not: what may give a value methods, or
//! hide a name of the prelude.

use std::collections::{BTreeSet, HashSet};

use super::module::Declaration;
use super::{BUILD, Crate, Definition, Entry, Kind, ModuleId, Namespace, Unsure};
use crate::among;

#[derive(Clone, Default)]
pub struct Surroundings {
    /// The crate's own traits that may be in scope.
    pub traits: Vec<&'static Entry>,
    /// `use` declarations for what comes from crates that are not known here.
    pub foreign: BTreeSet<String>,
    /// Whether there may be more of either.
    pub is_incomplete: bool,
}

impl Surroundings {
    pub fn add(&mut self, definition: &Definition) {
        match definition {
            Definition::Item(entry) if entry.kind == Kind::Trait => self.traits.push(entry),
            Definition::Foreign(path)
                if !among(&path[0], "std core alloc") && path[0] != BUILD.library =>
            {
                self.foreign
                    .insert(format!("use ::{} as _;", path.join("::")));
            }
            _ => {}
        }
    }

    pub fn add_glob(&mut self, path: &[String]) {
        let is_known = path[0] == BUILD.library
            || among(&path[0], "std core")
                && path
                    .last()
                    .is_some_and(|last| among(last, "consts ops Ordering collections"));
        if !is_known {
            self.foreign
                .insert(format!("use ::{}::*;", path.join("::")));
        }
    }
}

impl Crate {
    pub fn surroundings(&self, module: ModuleId) -> &Surroundings {
        self.module(module).surroundings.get_or_init(|| {
            let mut found = Surroundings::default();
            found.is_incomplete |= self
                .gather(module, &mut vec![module], &mut HashSet::new(), &mut found)
                .is_err();
            found
        })
    }

    /// Adds what the `viewers` get through a glob of `module`.
    fn gather(
        &self,
        module: ModuleId,
        viewers: &mut Vec<ModuleId>,
        visited: &mut HashSet<(ModuleId, ModuleId)>,
        found: &mut Surroundings,
    ) -> Result<(), Unsure> {
        let own = self.module(module);
        if !visited.insert((module, self.around(viewers))) {
            return Ok(());
        }
        found.is_incomplete |= own.is_partial
            || self.is_open(module)
            || !own.macro_calls.is_empty() && self.survey.has_generated_imports;
        for declaration in own.declarations.values().flatten() {
            let entry = declaration.entry();
            let target = match declaration {
                _ if !self.all_see(viewers, entry)? => continue,
                Declaration::Import(import) => match self.imported(import, Namespace::Types) {
                    // What the crate's own macros declare is the survey's to know.
                    Err(Unsure)
                        if let Some(name) = super::imports::target(&import.path).last()
                            && self.survey.declares(name)
                            && !(self.survey.aliases.contains(name)
                                && self.survey.macros.contains(name)) =>
                    {
                        let is_it = |own: &&&Entry| own.kind == Kind::Trait && own.name == *name;
                        found.traits.extend(self.entries.iter().filter(is_it));
                        continue;
                    }
                    other => other,
                },
                _ => Ok(Some(Definition::Item(entry))),
            };
            match target {
                // Its crate may be missing.
                Ok(Some(Definition::Foreign(path)))
                    if !entry.is_certain() && !among(&path[0], "std core alloc") =>
                {
                    found.is_incomplete = true
                }
                Ok(target) => target.iter().for_each(|target| found.add(target)),
                Err(Unsure) => found.is_incomplete = true,
            }
        }
        viewers.push(module);
        for glob in &own.globs {
            match self.imported(glob, Namespace::Types) {
                _ if !self.all_see(viewers, glob.entry)? => {}
                Ok(Some(Definition::Module(target))) => {
                    self.gather(target, viewers, visited, found)?
                }
                Ok(Some(Definition::Foreign(path))) if glob.entry.is_certain() => {
                    found.add_glob(&path)
                }
                Ok(Some(Definition::Item(_))) => {}
                _ => found.is_incomplete = true,
            }
        }
        viewers.pop();
        Ok(())
    }
}
