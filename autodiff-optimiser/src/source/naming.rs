//! How the function's module can name an item, which generated code must to read it or call it.

use std::collections::{HashSet, VecDeque};

use autodiff_source::visit_mut::{self, VisitMut};
use quote::ToTokens;
use syn::{Generics, ImplItem, Item, parse_quote};

use super::{Base, Crate, Definition, Entry, Kind, ModuleId, Namespace, has_attribute, names_of};

impl Crate {
    /// A path that begins with `self`, `super` or `crate`. `None` if the item is private to another module.
    pub fn path_to(&self, entry: &'static Entry, viewer: ModuleId) -> Option<String> {
        let namespace = match entry.kind {
            Kind::Function | Kind::Constant | Kind::Static => Namespace::Values,
            _ => Namespace::Types,
        };
        let visible = |module, name: &str, namespace| {
            self.member(
                module,
                name,
                namespace,
                &mut vec![viewer],
                &mut HashSet::new(),
            )
            .ok()?
        };
        let outwards = self
            .ancestors(viewer)
            .enumerate()
            .map(|(steps, module)| match steps {
                0 => (module, "self".to_owned()),
                _ => (module, vec!["super"; steps].join("::")),
            });
        let mut pending: VecDeque<_> = outwards
            .chain([(ModuleId::ROOT, "crate".to_owned())])
            .collect();
        let mut visited = HashSet::new();
        while let Some((module, path)) = pending.pop_front() {
            if !visited.insert(module) {
                continue;
            }
            let mut names: Vec<_> = self
                .module(module)
                .declarations
                .keys()
                .filter(|name| *name != "_")
                .collect();
            names.sort();
            let is_it =
                |name: &&&String| visible(module, name, namespace) == Some(Definition::Item(entry));
            // Only a glob can have it by its own name without declaring that.
            if let Some(name) = [&entry.name].iter().chain(&names).find(is_it) {
                return Some(format!("{path}::{name}"));
            }
            for name in names {
                if let Some(Definition::Module(inner)) = visible(module, name, Namespace::Types)
                    && self.exists(inner, viewer)
                {
                    pending.push_back((inner, format!("{path}::{name}")));
                }
            }
        }
        None
    }

    /// A type's path and its generics, as `viewer` would write them. `spell` is given each path of the crate's.
    pub fn portable(
        &self,
        entry: &'static Entry,
        viewer: ModuleId,
        spell: &dyn Fn(&str) -> String,
        has_viewers_imports: bool,
    ) -> Option<(String, Generics)> {
        let mut generics = self.generics(entry)?.clone();
        let mut respelling = Respelling {
            parameters: generics
                .type_params()
                .map(|own| own.ident.to_string())
                .collect(),
            path_of: &|names| match self.resolve(entry.module, names, Namespace::Types).ok()? {
                Some(Definition::Item(own)) => Some(spell(&self.path_to(own, viewer)?)),
                // A module of std does not hide the primitive type of its name.
                _ if crate::ir::Scalar::named(&names.concat()).is_some() => {
                    Some(format!("::core::primitive::{}", names[0]))
                }
                Some(Definition::Foreign(path)) => Some(format!("::{}", path.join("::"))),
                None if entry.module == viewer && has_viewers_imports && names[0] != "Self"
                    || crate::among(
                        &names[0],
                        "Copy Clone Sized Default PartialEq PartialOrd Into From Fn Send Sync",
                    ) =>
                {
                    Some(names.join("::"))
                }
                _ => None,
            },
            is_whole: true,
        };
        respelling.visit_generics_mut(&mut generics);
        respelling
            .is_whole
            .then_some((spell(&self.path_to(entry, viewer)?), generics))
    }

    /// The path of a function that takes a reference to the struct, and gives one of its fields or a
    /// reference to that: the one that `Differentiable` derives, or else the user's own getter, if no
    /// `Deref` of the user's can come into it.
    pub fn getter(
        &'static self,
        owner: &'static Entry,
        (field, is_of_std, may_copy): (&str, bool, bool),
        viewer: ModuleId,
    ) -> Option<String> {
        let path = self.path_to(owner, viewer)?;
        if has_attribute(&owner.attributes, "derive", "Differentiable") {
            return Some(format!(
                "{path}::__field_{}",
                field.trim_start_matches("r#")
            ));
        }
        self.accessor(owner, viewer, &|block, output, body| {
            let declared = self
                .field_type(owner, field)
                .filter(|_| block == owner.module);
            let is_declared = |ty| {
                declared.as_deref() == Some(ty) && !declared.iter().any(|own| own.starts_with('&'))
            };
            // A reference to anything else may have come through `Deref`.
            let is_sequence =
                is_of_std && (output.starts_with("&[") || output.starts_with("&Vec<"));
            let is_number = is_of_std && crate::ir::Scalar::named(output).is_some();
            body == format!("self.{field}") && (is_number || may_copy && is_declared(output))
                || body == format!("&self.{field}")
                    && (is_sequence || output.strip_prefix('&').is_some_and(is_declared))
        })
    }

    /// The path of a method that only iterates over a field, which is a sequence of std's.
    pub fn lister(
        &'static self,
        owner: &'static Entry,
        field: &str,
        viewer: ModuleId,
    ) -> Option<String> {
        // `iter` is then the slice's own.
        let has_no_rival = |module| {
            let all = self.surroundings(module);
            !all.is_incomplete
                && all.foreign.is_empty()
                && self
                    .members("iter", |base| !matches!(base, Base::Own(_)))
                    .is_empty()
                && self.survey.trait_methods(None, "iter", &|_| true) == 0
        };
        self.accessor(owner, viewer, &|module, output, body| {
            body == format!("self.{field}.iter()")
                && (output.starts_with("implIterator<")
                    || output.starts_with("implExactSizeIterator<"))
                && has_no_rival(module)
        })
    }

    /// An inherent `fn(&self)` that `fits`, given its module, its result's type and its body without spaces.
    fn accessor(
        &'static self,
        owner: &'static Entry,
        viewer: ModuleId,
        fits: &dyn Fn(ModuleId, &str, &str) -> bool,
    ) -> Option<String> {
        let (path, generics) = (self.path_to(owner, viewer)?, self.generics(owner)?);
        let is_own = |block: &&super::Impl| {
            block.of_trait.is_none()
                && block.base == Base::Own(owner.key())
                && self.exists(block.entry.module, viewer)
                && generics.params.len() == generics.lifetimes().count()
        };
        self.impls().iter().filter(is_own).find_map(|block| {
            let (Item::Impl(parsed), module) = (block.entry.tagged()?, block.entry.module) else {
                return None;
            };
            parsed.items.iter().find_map(|item| match item {
                ImplItem::Fn(method)
                    if let Some((output, body)) = output_and_body(method)
                        && fits(module, &output, &body)
                        && self.is_visible(&method.vis, module, viewer)? =>
                {
                    Some(format!("{path}::{}", method.sig.ident))
                }
                _ => None,
            })
        })
    }

    /// As it is written, without spaces.
    fn field_type(&self, owner: &'static Entry, name: &str) -> Option<String> {
        let Item::Struct(item) = self.item(owner)? else {
            return None;
        };
        let mut fields = item.fields.members().zip(&item.fields);
        fields
            .find(|(member, _)| text(member) == name)
            .map(|(_, field)| text(&field.ty))
    }

    /// The types that meet those of `bounds` which are the crate's traits, as `viewer` names them.
    /// `None` if no bound is, or one of its types is generic or private.
    pub fn types_with(
        &'static self,
        bounds: &[Vec<String>],
        viewer: ModuleId,
    ) -> Option<Vec<String>> {
        // Only the derive gives a gradient the fields of its value.
        let needs_derive = bounds.iter().flatten().any(|own| own == "Differentiable");
        let name = |block: &super::Impl| match &block.base {
            _ if block.borrows > 0 => None,
            Base::Scalar(scalar) => Some(Some(scalar.name().to_owned())),
            Base::Own(key) => {
                let entry = self.by_key(key)?;
                self.generics(entry).filter(|own| own.params.is_empty())?;
                let fits =
                    !needs_derive || has_attribute(&entry.attributes, "derive", "Differentiable");
                Some(Some(self.path_to(entry, viewer)?).filter(|_| fits))
            }
            _ => None,
        };
        let implementors = |bound: &Vec<String>| {
            let Definition::Item(own) = self.resolve(viewer, bound, Namespace::Types).ok()?? else {
                return None;
            };
            let is_it = |block: &&super::Impl| {
                block.own_trait() == Some(own) && self.exists(block.entry.module, viewer)
            };
            let types: Option<Vec<_>> = self.impls().iter().filter(is_it).map(name).collect();
            Some(Vec::from_iter(types?.into_iter().flatten()))
        };
        bounds
            .iter()
            .filter_map(implementors)
            .reduce(|mut common, own| {
                common.retain(|ty| own.contains(ty));
                common
            })
    }

    /// What `module_path!()` ends with in this module, unless its place is not known.
    pub fn module_path(&self, module: ModuleId) -> Option<String> {
        let inner = self.ancestors(module).filter(|&own| own != ModuleId::ROOT);
        let path = inner.fold(String::new(), |path, own| {
            format!("::{}{path}", self.module(own).name)
        });
        (self.top(module) == ModuleId::ROOT).then_some(path)
    }
}

fn text(code: &dyn ToTokens) -> String {
    code.to_token_stream().to_string().replace(' ', "")
}

/// `None` unless it is a plain `fn(&self)` of one statement.
fn output_and_body(method: &syn::ImplItemFn) -> Option<(String, String)> {
    let mut bare: syn::Signature = parse_quote!(fn name(&self));
    (bare.ident, bare.output, bare.constness) = (
        method.sig.ident.clone(),
        method.sig.output.clone(),
        method.sig.constness,
    );
    let (syn::ReturnType::Type(_, output), [only]) = (&method.sig.output, &method.block.stmts[..])
    else {
        return None;
    };
    let is_plain =
        text(&bare) == text(&method.sig) && method.attrs.iter().all(super::attributes::is_inert);
    is_plain.then(|| (text(output), text(only)))
}

struct Respelling<'r> {
    parameters: Vec<String>,
    path_of: &'r dyn Fn(&[String]) -> Option<String>,
    is_whole: bool,
}

impl VisitMut for Respelling<'_> {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        visit_mut::visit_path_mut(self, path);
        let names = names_of(path);
        if self.parameters.contains(&names[0]) {
            return;
        }
        let arguments = path.segments.last().map(|last| &last.arguments);
        let own = (self.path_of)(&names).and_then(|own| syn::parse_str::<syn::Path>(&own).ok());
        match own {
            Some(mut own) => {
                own.segments
                    .last_mut()
                    .into_iter()
                    .zip(arguments)
                    .for_each(|(last, given)| last.arguments = given.clone());
                *path = own;
            }
            None => self.is_whole = false,
        }
    }
}
