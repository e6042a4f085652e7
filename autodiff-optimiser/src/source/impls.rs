//! The `impl` blocks of the crate, by the type that each is for.

use std::rc::Rc;

use proc_macro2::{Delimiter, Group};
use syn::{GenericArgument, Generics, ImplItem, Item, ItemImpl, PathArguments, TraitItem, Type};

use super::survey::{may_provide, members_in};
use super::{Crate, Definition, Entry, Kind, ModuleId, Namespace, Unsure, names_of};
use crate::ir::Scalar;

/// Aliases are followed this far.
const MAX_ALIASES: usize = 8;

pub struct Impl {
    pub entry: &'static Entry,
    /// `None` for an inherent one. A trait of the prelude has an empty name for its crate.
    pub of_trait: Option<Result<Definition, Unsure>>,
    /// How many references its type has around `base`.
    pub borrows: usize,
    pub base: Base,
    /// The names that it may give items.
    members: Vec<String>,
}

/// A type without its arguments.
#[derive(Clone, PartialEq)]
pub enum Base {
    /// By its [key](Entry::key).
    Own(Rc<str>),
    Scalar(Scalar),
    /// A slice, an array or a `Vec`.
    Sequence,
    Tuple,
    Foreign,
    /// A type parameter, or what is not known.
    Any,
}

/// An item that an impl may have.
#[derive(Clone, Copy)]
pub struct Member {
    pub block: &'static Impl,
    /// `None` if its code is not known.
    pub item: Option<MemberItem>,
}

#[derive(Clone, Copy)]
pub enum MemberItem {
    Written(&'static ImplItem),
    /// By this trait.
    Provided(&'static Entry, &'static TraitItem),
}

impl Impl {
    pub fn own_trait(&self) -> Option<&'static Entry> {
        match self.of_trait {
            Some(Ok(Definition::Item(entry))) => Some(entry),
            _ => None,
        }
    }

    /// The last name of its trait, if that is std's.
    pub fn std_trait(&self) -> Option<&str> {
        match &self.of_trait {
            Some(Ok(Definition::Foreign(path))) if ["", "std", "core"].contains(&&*path[0]) => {
                Some(path.last()?)
            }
            _ => None,
        }
    }
}

/// What a type that is spelled `Box` holds, unless that is a trait object.
fn boxed(ty: &Type) -> Option<&Type> {
    let Type::Path(named) = ty else { return None };
    let last = named
        .path
        .segments
        .last()
        .filter(|last| last.ident == "Box")?;
    match &last.arguments {
        PathArguments::AngleBracketed(given)
            if let GenericArgument::Type(inner) = given.args.first()? =>
        {
            Some(inner).filter(|inner| !matches!(inner, Type::TraitObject(_)))
        }
        _ => None,
    }
}

impl Crate {
    pub fn impls(&'static self) -> &'static [Impl] {
        self.impls.get_or_init(|| {
            let blocks = self
                .entries
                .iter()
                .filter(|entry| entry.kind == Kind::Impl && entry.is_certain());
            blocks.map(|entry| self.read_impl(entry)).collect()
        })
    }

    fn read_impl(&self, entry: &'static Entry) -> Impl {
        let heading = entry.tokens[..entry.tokens.len() - 1].iter().cloned();
        let empty = Group::new(Delimiter::Brace, Default::default());
        let members = members_in(entry.body().unwrap_or_default());
        let Ok(heading) = syn::parse2::<ItemImpl>(heading.chain([empty.into()]).collect()) else {
            return Impl {
                entry,
                of_trait: Some(Err(Unsure)),
                borrows: 0,
                base: Base::Any,
                members,
            };
        };
        let of_trait = heading.trait_.as_ref().map(|(path, _)| {
            let names = names_of(path);
            let found = self.resolve(entry.module, &names, Namespace::Types)?;
            Ok(found.unwrap_or_else(|| Definition::Foreign([vec![String::new()], names].concat())))
        });
        let (borrows, base) = self.base_of(
            entry.module,
            &heading.generics,
            &heading.self_ty,
            MAX_ALIASES,
        );
        Impl {
            entry,
            of_trait,
            borrows,
            base,
            members,
        }
    }

    /// The references around a type in the heading of `block`, and what they lead to.
    pub fn base_in(&self, block: &Impl, generics: &Generics, ty: &Type) -> (usize, Base) {
        match ty {
            Type::Path(path) if path.path.is_ident("Self") => (block.borrows, block.base.clone()),
            Type::Reference(to) if to.mutability.is_none() => {
                let (borrows, base) = self.base_in(block, generics, &to.elem);
                (borrows + 1, base)
            }
            _ => self.base_of(block.entry.module, generics, ty, MAX_ALIASES),
        }
    }

    fn base_of(
        &self,
        module: ModuleId,
        generics: &Generics,
        ty: &Type,
        aliases: usize,
    ) -> (usize, Base) {
        if let Some(inner) = boxed(ty)
            && !self.survey.declares("Box")
            && let (0, base @ (Base::Sequence | Base::Any)) =
                self.base_of(module, generics, inner, aliases)
        {
            // The evaluator takes a boxed slice for a sequence, but knows no other box.
            return (0, base);
        }
        let path = match ty {
            Type::Paren(inner) => return self.base_of(module, generics, &inner.elem, aliases),
            Type::Reference(to) if to.mutability.is_none() => {
                let (borrows, base) = self.base_of(module, generics, &to.elem, aliases);
                return (borrows + 1, base);
            }
            Type::Slice(_) | Type::Array(_) => return (0, Base::Sequence),
            Type::Tuple(_) => return (0, Base::Tuple),
            Type::Path(path) if path.qself.is_none() => names_of(&path.path),
            _ => return (0, Base::Any),
        };
        let of_std = |name: &str| match name {
            "Vec" => Base::Sequence,
            _ => Scalar::named(name).map_or(Base::Foreign, Base::Scalar),
        };
        let base = match self.resolve(module, &path, Namespace::Types) {
            _ if generics.type_params().any(|own| own.ident == path[0]) => Base::Any,
            Ok(Some(Definition::Item(entry))) => match entry.kind {
                Kind::Struct | Kind::Enum => Base::Own(entry.key()),
                Kind::Alias
                    if aliases > 0
                        && let Some(Item::Type(alias)) = self.item(entry) =>
                {
                    return self.base_of(entry.module, &alias.generics, &alias.ty, aliases - 1);
                }
                _ => Base::Any,
            },
            Ok(Some(Definition::Foreign(path))) => of_std(&path[path.len() - 1]),
            Ok(None) => of_std(&path[0]),
            _ => Base::Any,
        };
        (0, base)
    }

    /// Whatever may be called `name` in the impls that `is_for` the type.
    pub fn members(&'static self, name: &str, is_for: impl Fn(&Base) -> bool) -> Vec<Member> {
        let blocks = self
            .impls()
            .iter()
            .filter(|block| block.base == Base::Any || is_for(&block.base));
        blocks
            .filter_map(|block| self.member_of(block, name))
            .collect()
    }

    pub fn member_of(&self, block: &'static Impl, name: &str) -> Option<Member> {
        let has_it = |members: &Vec<String>| self.survey.may_name(members, name);
        let may_have_it = has_it(&block.members)
            || match &block.of_trait {
                None => false,
                Some(Ok(Definition::Item(own))) => {
                    self.survey.traits.get(&own.name).is_some_and(has_it)
                }
                Some(Ok(Definition::Foreign(path))) => may_provide(&path[path.len() - 1], name),
                Some(_) => self.survey.traits.values().any(has_it),
            };
        let unknown = Some(Member { block, item: None });
        let Some(Item::Impl(parsed)) = may_have_it.then(|| self.item(block.entry))? else {
            return unknown;
        };
        let is_it = |item: &&ImplItem| match item {
            ImplItem::Fn(own) => own.sig.ident == name,
            ImplItem::Const(own) => own.ident == name,
            ImplItem::Type(own) => own.ident == name,
            _ => false,
        };
        let is_default = |item: &&TraitItem| match item {
            TraitItem::Fn(own) => own.sig.ident == name,
            TraitItem::Const(own) => own.ident == name,
            _ => false,
        };
        let has_macro = parsed
            .items
            .iter()
            .any(|item| matches!(item, ImplItem::Macro(_) | ImplItem::Verbatim(_)));
        let mut written = parsed.items.iter().filter(is_it);
        let item = match (written.next(), written.next(), block.own_trait()) {
            (Some(item), None, _) => MemberItem::Written(item),
            (None, _, None) if block.of_trait.is_none() && !has_macro => return None,
            (None, _, Some(own))
                if !has_macro
                    && let Some(Item::Trait(declared)) = self.item(own)
                    && let Some(item) = declared.items.iter().find(is_default) =>
            {
                MemberItem::Provided(own, item)
            }
            _ => return unknown,
        };
        Some(Member {
            block,
            item: Some(item),
        })
    }

    /// Whether a macro among the members of an impl for the type may have written any.
    pub fn has_written_members(&'static self, base: &Base) -> bool {
        let calls_macro = |block: &&Impl| block.members.iter().any(|own| own == "!");
        self.impls()
            .iter()
            .filter(calls_macro)
            .any(|block| block.base == *base)
    }
}
