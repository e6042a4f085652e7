//! The types that the user wrote. Each is checked against its value, so that a guess of the
//! evaluator's, such as that `collect` makes a `Vec`, cannot go unnoticed.

use quote::ToTokens;
use syn::{Fields, GenericArgument, GenericParam, Generics, Item, PathArguments, Type};

use crate::among;
use crate::evaluate::model::collection::Collection;
use crate::evaluate::model::types::{Length, Region, Shape, TypeId};
use crate::evaluate::model::value::{Binding, Place, Scope, TUPLE, Value};
use crate::evaluate::names::resolve::Origin;
use crate::evaluate::{Evaluator, Outcome, Stop, decline};
use crate::ir::Scalar;
use crate::source::{Definition, Entry, ModuleId, Namespace};

impl<'a> Evaluator<'a> {
    /// Applies the coercions that the type asks for.
    pub fn ascribe(&mut self, value: Value<'a>, ty: &'a Type) -> Outcome<Value<'a>> {
        if let Type::Infer(_) = ty {
            return Ok(value);
        }
        let written = self.written_type(ty)?;
        let value = match *self.types.shape(written) {
            Shape::Reference {
                target,
                is_exclusive,
            } if !matches!(self.types.shape(target), Shape::Reference { .. }) => {
                // The library makes a copy where `try_into` may give a reference.
                if is_exclusive && !matches!(value, Value::Exclusive(_)) {
                    return Err(decline("it converts a slice to a `&mut` array"));
                }
                let (place, wanted) = (Place::Value(value), target);
                // A type parameter may stand for a reference itself.
                let is_open = matches!(self.types.shape(target), Shape::Unknown);
                let target = if is_open {
                    self.dereference(&place)?.unwrap_or(place)
                } else {
                    self.peel(place)?
                };
                let target = match self.is_object(wanted) {
                    true => self.unsized_place(target, is_exclusive)?,
                    false => target,
                };
                self.borrow(target, is_exclusive)?
            }
            _ => value,
        };
        self.pending.absent_payloads.clear();
        let own = self.type_of(&value);
        self.pending
            .dropped_types
            .append(&mut self.pending.absent_payloads);
        if self.is_in_users_code() {
            self.pending.escaped_types.push(own);
        }
        self.revise_collect(own, written)?;
        // Of all references, only these say that no array was coerced to a slice.
        if matches!(ty, Type::Reference(to) if matches!(*to.elem, Type::Array(_))) {
            self.types
                .agree(self.referent(own), self.referent(written))?;
        }
        self.types.agree(own, written)?;
        match value {
            Value::Awaited(ty) => self.stand_in(ty),
            _ => Ok(value),
        }
    }

    /// Any value of an awaited type. With it the pass goes on to learn the other such types, and is then repeated.
    fn stand_in(&mut self, ty: TypeId) -> Outcome<Value<'a>> {
        match self.types.shape(ty) {
            Shape::Unknown => Ok(Value::Awaited(ty)),
            _ if !self.types.regions(ty).is_empty() => Err(Stop::Retry),
            _ => {
                let cells = self.declared_cells(ty);
                self.read(&cells)
            }
        }
    }

    /// `given` are the arguments other than lifetimes, as far as they are known.
    pub fn bind_generics(&mut self, generics: &Generics, given: &[TypeId]) {
        let mut given = given.iter().copied();
        for parameter in &generics.params {
            match parameter {
                GenericParam::Type(parameter) => {
                    let ty = given
                        .next()
                        .unwrap_or_else(|| self.types.add(Shape::Unknown));
                    self.scope
                        .bind(&parameter.ident, Binding::TypeParameter(ty));
                }
                GenericParam::Const(parameter) => {
                    let count = given
                        .next()
                        .unwrap_or_else(|| self.types.add(Shape::Unknown));
                    let written = Scalar::named(&parameter.ty.to_token_stream().to_string());
                    self.scope
                        .bind(&parameter.ident, Binding::ConstParameter(count, written));
                }
                GenericParam::Lifetime(_) => {}
            }
        }
    }

    pub fn written_type(&mut self, ty: &'a Type) -> Outcome<TypeId> {
        let shape = match ty {
            Type::Paren(inner) => return self.written_type(&inner.elem),
            Type::Path(path) if path.qself.is_none() => return self.named_type(&path.path),
            Type::Reference(to) => Shape::Reference {
                target: self.written_type(&to.elem)?,
                is_exclusive: to.mutability.is_some(),
            },
            Type::Slice(slice) => Shape::Sequence(Region::new(
                self.written_type(&slice.elem)?,
                Length::Dynamic,
            )),
            Type::Array(array) => {
                let count = self.written_count(&array.len)?;
                let element = self.written_type(&array.elem)?;
                Shape::Sequence(self.array_region(element, count))
            }
            Type::Tuple(tuple) => Shape::Record(
                TUPLE.into(),
                tuple
                    .elems
                    .iter()
                    .map(|field| self.written_type(field))
                    .collect::<Outcome<_>>()?,
            ),
            Type::TraitObject(object) if let Some(ty) = self.object_type(object) => return Ok(ty),
            Type::Infer(_) | Type::ImplTrait(_) | Type::Never(_) => Shape::Unknown,
            other => {
                self.pending.has_function_pointer |= matches!(other, Type::FnPtr(_));
                // A closure may be behind it, whose parameters it types.
                self.note_types_inside(other)?;
                Shape::Opaque
            }
        };
        Ok(self.types.add(shape))
    }

    /// Those of the last name in `path` that has any.
    pub fn path_arguments(&mut self, path: &'a syn::Path) -> Outcome<Vec<TypeId>> {
        let given = path
            .segments
            .iter()
            .rev()
            .find_map(|segment| match &segment.arguments {
                PathArguments::AngleBracketed(given) => Some(&given.args),
                _ => None,
            });
        self.generic_arguments(given.into_iter().flatten())
    }

    pub fn generic_arguments(
        &mut self,
        given: impl Iterator<Item = &'a GenericArgument>,
    ) -> Outcome<Vec<TypeId>> {
        let of = |argument: &'a GenericArgument| match argument {
            GenericArgument::Type(Type::Path(named))
                if let Some(count) = self.named_count(named) =>
            {
                Some(count)
            }
            GenericArgument::Type(ty) => Some(self.written_type(ty)),
            GenericArgument::Const(value) => Some(self.written_count(value)),
            _ => None,
        };
        given.filter_map(of).collect()
    }

    fn named_type(&mut self, path: &'a syn::Path) -> Outcome<TypeId> {
        let first = path.segments[0].ident.to_string();
        match (
            self.scope.find(&first, Namespace::Types).cloned(),
            path.segments.len(),
        ) {
            (Some(Binding::TypeParameter(ty)), 1) => return Ok(ty),
            (Some(Binding::Type(own, scope)), 1) => {
                return self.in_scope(scope, |this| this.written_type(own));
            }
            (Some(owner @ (Binding::TypeParameter(_) | Binding::Type(..))), _) => {
                let name = path.segments[1].ident.to_string();
                return match self.scope.get(&format!("{first}::{name}")).cloned() {
                    _ if path.segments.len() > 2 => Ok(self.types.add(Shape::Opaque)),
                    Some(Binding::Type(own, scope)) => {
                        self.in_scope(scope, |this| this.written_type(own))
                    }
                    _ if let Binding::TypeParameter(ty) = owner
                        && !among(&name, "Item IntoIter Output")
                        && let Some(own) = self.associated_type(ty, &name)? =>
                    {
                        Ok(own)
                    }
                    // Those of std's traits follow from the values.
                    _ if among(&name, "Item IntoIter Output") => Ok(self.types.add(Shape::Unknown)),
                    _ => Ok(self.types.add(Shape::Opaque)),
                };
            }
            _ => {}
        }
        let ((origin, names), given) = (
            self.resolve(path, Namespace::Types),
            self.path_arguments(path)?,
        );
        let item = match (
            origin,
            &names.iter().map(String::as_str).collect::<Vec<_>>()[..],
            &given[..],
        ) {
            (Origin::Own(Definition::Item(entry)), [], _) => Some(entry),
            (Origin::Prelude | Origin::Std, &[name] | &["primitive", name], [])
                if let Some(scalar) = Scalar::named(name) =>
            {
                return Ok(self.types.scalar(scalar));
            }
            (Origin::Prelude, ["Vec"], &[element]) | (Origin::Std, ["vec", "Vec"], &[element]) => {
                return Ok(self.owned_sequence(element));
            }
            (Origin::Prelude, ["Box"], &[inner])
                if let Shape::Sequence(slice) = self.types.shape(inner)
                    && !slice.has_arrays
                    && !slice.is_declared =>
            {
                return Ok(self.owned_sequence(slice.element));
            }
            (Origin::Prelude, ["Box"], &[inner])
            | (Origin::Std, ["rc", "Rc"] | ["sync", "Arc"], &[inner])
                if self.is_object(inner) =>
            {
                return Ok(inner);
            }
            (Origin::Prelude, ["String"], []) => return Ok(self.types.text("String")),
            (_, _, []) if self.is_str(path) => return Ok(self.types.text("str")),
            (Origin::Std, &["collections", .., name], given)
                if Collection::named(name)
                    .is_some_and(|own| own.type_parameters() == given.len()) =>
            {
                self.source.library_entry(name)
            }
            (Origin::Std, ["marker", "PhantomData"], _) => {
                self.pending.dropped_types.extend(given);
                return Ok(self.types.add(Shape::Opaque));
            }
            // As with `impl Iterator`, the value tells.
            (
                Origin::Std,
                [
                    "slice",
                    "Iter" | "IterMut" | "Chunks" | "ChunksExact" | "Windows",
                ]
                | ["vec", "IntoIter"],
                _,
            ) => {
                self.pending.dropped_types.extend(given);
                return Ok(self.types.add(Shape::Unknown));
            }
            (Origin::Std, ["ops", "Range"], &[end]) => {
                return Ok(self
                    .types
                    .add(Shape::Record("__Range".into(), vec![end, end])));
            }
            (Origin::Prelude, &[name @ "Option"], [_])
            | (Origin::Prelude, &[name @ "Result"], [_, _])
            | (Origin::Std, &["cmp", name @ "Ordering"], _) => self.source.library_entry(name),
            _ => None,
        };
        match item {
            Some(item) => self
                .with_defaults(item, given)
                .and_then(|given| self.declared_type(item, &given)),
            None => {
                self.pending.has_foreign_types |= !among(&first, "String str");
                Ok(self.types.add(Shape::Opaque))
            }
        }
    }

    fn is_str(&self, path: &syn::Path) -> bool {
        path.is_ident("str")
            && matches!(self.first_name("str", Namespace::Types), Ok(None))
            && !self.source.survey.has_type("str")
    }

    /// Adds the type arguments that were left out.
    fn with_defaults(
        &mut self,
        entry: &'static Entry,
        mut given: Vec<TypeId>,
    ) -> Outcome<Vec<TypeId>> {
        let Some(generics) = self.source.generics(entry) else {
            return Ok(given);
        };
        let parameters = generics
            .params
            .iter()
            .filter(|own| !matches!(own, GenericParam::Lifetime(_)));
        for parameter in parameters.skip(given.len()) {
            let ty = match parameter {
                GenericParam::Type(own) if let Some((_, default)) = &own.default => {
                    self.in_declaration(entry, generics, &given, |this| this.written_type(default))?
                }
                GenericParam::Const(own) if let Some((_, default)) = &own.default => self
                    .in_declaration(entry, generics, &given, |this| this.written_count(default))?,
                _ => self.types.add(Shape::Unknown),
            };
            given.push(ty);
        }
        Ok(given)
    }

    fn owned_sequence(&mut self, element: TypeId) -> TypeId {
        self.types.add(Shape::Sequence(Region {
            is_declared: true,
            ..Region::new(element, Length::Dynamic)
        }))
    }

    pub fn declared_type(&mut self, entry: &'static Entry, given: &[TypeId]) -> Outcome<TypeId> {
        if self.open_types.contains(&entry) {
            // A value has only so many levels, and tells their types.
            let inner = self.types.add(Shape::Unknown);
            self.pending.dropped_types.extend(given);
            self.lessons.written_as.insert(inner, entry);
            return Ok(inner);
        }
        self.open_types.push(entry);
        let ty = self.spelled_out(entry, given);
        self.open_types.pop();
        ty
    }

    fn spelled_out(&mut self, entry: &'static Entry, given: &[TypeId]) -> Outcome<TypeId> {
        let shape = match self.source.item(entry) {
            Some(Item::Struct(item)) => Shape::Record(
                entry.key(),
                self.field_types(entry, &item.generics, given, &item.fields)?,
            ),
            Some(Item::Enum(item)) => {
                let mut variants = Vec::new();
                for variant in &item.variants {
                    let fields = self.field_types(entry, &item.generics, given, &variant.fields)?;
                    variants.push(self.types.add(Shape::Record(TUPLE.into(), fields)));
                }
                Shape::Enum(entry.key(), variants)
            }
            Some(Item::Type(alias)) => {
                return self.in_declaration(entry, &alias.generics, given, |this| {
                    this.written_type(&alias.ty)
                });
            }
            _ => Shape::Opaque,
        };
        Ok(self.types.add(shape))
    }

    fn in_declaration<T>(
        &mut self,
        entry: &Entry,
        generics: &Generics,
        given: &[TypeId],
        inside: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        self.in_scope(Scope::of(entry.module), |this| {
            this.bind_generics(generics, given);
            inside(this)
        })
    }

    fn field_types(
        &mut self,
        entry: &Entry,
        generics: &Generics,
        given: &[TypeId],
        fields: &'a Fields,
    ) -> Outcome<Vec<TypeId>> {
        self.in_declaration(entry, generics, given, |this| {
            fields
                .iter()
                .map(|field| this.written_type(&field.ty))
                .collect()
        })
    }

    /// Whether code in `viewer` may use this field of a record.
    pub fn sees_field(&self, ty: TypeId, position: usize, viewer: ModuleId) -> bool {
        let own = self
            .own_type(ty)
            .and_then(|entry| Some((entry, self.source.item(entry)?)));
        let Some((entry, Item::Struct(item))) = own else {
            return true;
        };
        let field = item.fields.iter().nth(position);
        field.and_then(|field| self.source.is_visible(&field.vis, entry.module, viewer))
            == Some(true)
    }

    /// The fields of a new struct or variant of `owner`.
    pub fn checked_fields(
        &mut self,
        owner: &'static Entry,
        generics: &'a Generics,
        fields: &'a Fields,
        values: Vec<Value<'a>>,
    ) -> Outcome<Vec<Value<'a>>> {
        self.refuse_destructor(&owner.key())?;
        self.note_bounds(owner.module, generics);
        self.in_declaration(owner, generics, &[], |this| {
            this.note_types_in_generics(generics)?;
            fields
                .iter()
                .zip(values)
                .map(|(field, value)| this.ascribe(value, &field.ty))
                .collect()
        })
    }
}
