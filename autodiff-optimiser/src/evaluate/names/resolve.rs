//! Where a path in a body leads. The crate's own names are known from its source. For any other, rustc
//! confirms that no other crate's glob or macro has it.

use autodiff_facts::constants::FLOAT_CONSTANTS;
use syn::{Block, Item, Stmt};

use crate::among;
use crate::assumptions::Venue;
use crate::evaluate::model::value::Binding;
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::Scalar;
use crate::source::{
    BUILD, Definition, Imports, Kind, ModuleId, Namespace, Surroundings, Unsure, has_attribute,
    names_of,
};

/// As in the runtime's `fast::prelude`.
const PRELUDE: &str = "Vec Box String drop Option None Some Result Err Ok Default Clone";

/// What a path leads to, or through.
#[derive(Clone)]
pub enum Origin<'a> {
    /// An item or a type of an enclosing body.
    Body(Binding<'a>),
    Own(Definition),
    /// Std's prelude, the primitive types, and the evaluator's own functions.
    Prelude,
    Std,
    /// `differentiate`, under any name.
    Library,
    Libm,
    Unknown,
}

impl<'a> Evaluator<'a> {
    /// The names are those that follow the origin.
    pub fn resolve(&mut self, path: &syn::Path, namespace: Namespace) -> (Origin<'a>, Vec<String>) {
        let names = names_of(path);
        let first = if names.len() > 1 {
            Namespace::Types
        } else {
            namespace
        };
        let (start, rest) = match self.first_name(&names[0], first) {
            Ok(Some(Origin::Own(start))) => (Some(start), &names[1..]),
            Ok(Some(other)) => return (other, names[1..].to_vec()),
            Ok(None) if names[0].is_empty() => (self.source.crate_named(&names[1]), &names[2..]),
            Ok(None) if self.is_of_prelude(&names[0]) => return (Origin::Prelude, names),
            Ok(None) => (self.outer_crate(&names[0]), &names[1..]),
            Err(Unsure) => (None, &names[..]),
        };
        match start.map(|start| self.source.follow(start, rest, namespace)) {
            Some(Ok(Some((Definition::Foreign(path), _)))) => {
                let origin = match path[0].as_str() {
                    "std" | "core" | "alloc" => Origin::Std,
                    "libm" => Origin::Libm,
                    name if name == BUILD.library => Origin::Library,
                    _ => Origin::Unknown,
                };
                (origin, path[1..].to_vec())
            }
            Some(Ok(Some((Definition::Item(entry), _))))
                if !self.source.exists(entry.module, self.home) =>
            {
                (Origin::Unknown, names)
            }
            Some(Ok(Some((found, rest)))) => (Origin::Own(found), rest.to_vec()),
            _ => (Origin::Unknown, names),
        }
    }

    /// `None` if neither a body nor the module has it.
    pub fn first_name(
        &self,
        name: &str,
        namespace: Namespace,
    ) -> Result<Option<Origin<'a>>, Unsure> {
        Ok(match self.scope.find(name, namespace) {
            Some(Binding::Import(_, definition)) => Some(Origin::Own(definition.clone())),
            Some(binding) => Some(Origin::Body(binding.clone())),
            // Desugaring writes such names.
            None if name.starts_with("__") && self.is_in_users_code() => {
                return if self.source.survey.names.contains(name) {
                    Err(Unsure)
                } else {
                    Ok(None)
                };
            }
            None => match self.source.in_module(self.scope.module, name, namespace) {
                // A module does not hide the primitive type of its name.
                Err(Unsure)
                    if Scalar::named(name).is_some() && !self.source.survey.declares(name) =>
                {
                    None
                }
                found => found?.map(Origin::Own),
            },
        })
    }

    fn is_of_prelude(&mut self, name: &str) -> bool {
        if !among(name, PRELUDE) || !self.is_in_users_code() {
            return among(name, PRELUDE) || Scalar::named(name).is_some() || name.starts_with("__");
        }
        // These are known to have their own, which is better declined than refused.
        let replaces_it = |import: &String| {
            among(name, "Result Ok")
                && import.ends_with("*;")
                && import
                    .split("::")
                    .any(|part| among(part, "anyhow eyre color_eyre miette io fmt thread"))
        };
        !self.surroundings().foreign.iter().any(replaces_it)
            && self
                .confirm(|assumptions, venue| assumptions.name_is_of_prelude(venue, name))
                .is_ok()
    }

    fn outer_crate(&mut self, name: &str) -> Option<Definition> {
        let found = self.source.crate_named(name)?;
        self.confirm(|assumptions, venue| assumptions.names_a_crate(venue, name))
            .ok()?;
        Some(found)
    }

    /// Those of the module, and what the enclosing bodies import.
    pub fn surroundings(&self) -> Surroundings {
        let mut all = self.source.surroundings(self.scope.module).clone();
        for binding in self.scope.bindings() {
            match binding {
                Binding::Import(_, definition) => all.add(definition),
                Binding::Glob(path) => all.add_glob(path),
                _ => {}
            }
        }
        all
    }

    /// Where to ask rustc about the current scope. `None` if nothing unknown is in it.
    pub fn venue(&self) -> Outcome<Option<Venue>> {
        let (all, is_rebuilt) = (self.surroundings(), self.scope.module != self.home);
        if is_rebuilt && all.is_incomplete {
            return Err(decline(
                "it uses a module whose macros or imports may declare anything",
            ));
        }
        let at_hand = &self.source.surroundings(self.home).foreign;
        let imports = all
            .foreign
            .iter()
            .filter(|own| is_rebuilt || !at_hand.contains(*own));
        let imports: String = imports.map(String::as_str).collect();
        Ok((!is_rebuilt || !imports.is_empty()).then_some(Venue {
            is_rebuilt,
            imports,
        }))
    }

    pub fn confirm(
        &mut self,
        ask: impl FnOnce(&mut crate::assumptions::Assumptions, &Venue),
    ) -> Outcome<()> {
        if let Some(venue) = self.venue()? {
            ask(&mut self.assumptions, &venue);
        }
        Ok(())
    }

    /// Whether a name in a pattern is a new variable, and no constant or variant.
    pub fn is_binder(&mut self, name: &str) -> bool {
        let may_be_constant = match self.first_name(name, Namespace::Values) {
            Ok(Some(Origin::Body(Binding::Item(item)))) => matches!(item, Item::Const(_)),
            Ok(Some(Origin::Body(_))) => return name != "Self",
            Ok(Some(Origin::Own(Definition::Item(entry)))) => entry.kind != Kind::Function,
            Ok(Some(Origin::Own(Definition::Foreign(path)))) => {
                name.starts_with(char::is_uppercase)
                    || !among(&path[0], "std core alloc") && path[0] != BUILD.library
            }
            Ok(None) => name == "None",
            _ => true,
        };
        !may_be_constant
            && self
                .confirm(|assumptions, venue| assumptions.pattern_binds(venue, name))
                .is_ok()
    }

    /// `None` unless the block's items are all of kinds that can be followed.
    pub fn bind_items(&mut self, block: &'a Block) -> Option<()> {
        let (outer, mut imports, mut items) = (self.scope.clone(), Imports::default(), Vec::new());
        for stmt in &block.stmts {
            match stmt {
                Stmt::Item(Item::Use(item)) => imports.add(item),
                Stmt::Item(item @ Item::Const(constant)) => items.push((&constant.ident, item)),
                Stmt::Item(item @ Item::Static(own))
                    if matches!(own.mutability, syn::StaticMutability::None) =>
                {
                    items.push((&own.ident, item))
                }
                Stmt::Item(item @ Item::Fn(function))
                    if !has_attribute(&function.attrs, "derivative", "") =>
                {
                    items.push((&function.sig.ident, item))
                }
                Stmt::Item(_) => return None,
                _ => {}
            }
        }
        // An import that begins with a name of a body is not followed.
        let is_local = |name: &String| {
            outer.get(name).is_some()
                || items.iter().any(|(own, _)| *own == name)
                || imports.names.iter().any(|(own, _)| own == name)
        };
        let paths = imports
            .globs
            .iter()
            .chain(imports.names.iter().map(|(_, path)| path));
        if paths.filter_map(|path| path.first()).any(is_local) {
            return None;
        }
        for glob in &imports.globs {
            let (target, names) = self.contents(glob)?;
            for name in names {
                self.import(&name, &[glob, std::slice::from_ref(&name)].concat())?;
            }
            if let Definition::Foreign(path) = target {
                self.scope.bind(&"*", Binding::Glob(path));
            }
        }
        for (name, path) in &imports.names {
            self.import(name, path)?;
        }
        for (name, item) in items {
            self.scope.bind(name, Binding::Item(item));
        }
        if !self.scope.is_same(&outer) {
            self.scope.bind(&"", Binding::EndOfItems);
        }
        Some(())
    }

    /// What a glob in a body leads to and imports, if all of that is known.
    fn contents(&self, glob: &[String]) -> Option<(Definition, Vec<String>)> {
        let target = self
            .source
            .resolve_import(self.scope.module, glob, Namespace::Types)
            .ok()??;
        let names = match &target {
            Definition::Item(entry) if let Item::Enum(item) = self.source.item(entry)? => item
                .variants
                .iter()
                .map(|own| own.ident.to_string())
                .collect(),
            &Definition::Module(module) => self.source.exports(module, self.scope.module)?,
            Definition::Foreign(path)
                if among(&path[0], "std core") && path.last()? == "consts" =>
            {
                // The newer ones are not known, but still hide other names.
                let all = FLOAT_CONSTANTS
                    .iter()
                    .copied()
                    .chain(["GOLDEN_RATIO", "EULER_GAMMA"]);
                all.map(str::to_owned).collect()
            }
            _ => return None,
        };
        Some((target, names))
    }

    fn import(&mut self, name: &str, path: &[String]) -> Option<()> {
        for namespace in [Namespace::Types, Namespace::Values] {
            let found = self
                .source
                .resolve_import(self.scope.module, path, namespace)
                .ok()?;
            found
                .into_iter()
                .for_each(|own| self.scope.bind(&name, Binding::Import(namespace, own)));
        }
        Some(())
    }

    pub fn is_in_users_code(&self) -> bool {
        self.scope.module != ModuleId::LIBRARY
    }
}
