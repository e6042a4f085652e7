//! The arguments and the constants, which are read where the caller keeps them.

use std::rc::Rc;

use syn::Item;

use crate::evaluate::model::collection::Collection;
use crate::evaluate::model::types::{Layout, Shape, TypeId};
use crate::evaluate::model::value::{Sequence, Value};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{Memory, MemoryKind, Op, Path, Piece, Scalar, Slot, Step, Var};
use crate::source::{Entry, has_attribute};

impl<'a> Evaluator<'a> {
    /// A parameter, or a constant, of the written type.
    pub fn input(
        &mut self,
        ty: &'a syn::Type,
        root: Result<usize, String>,
        is_differentiated: bool,
    ) -> Outcome<Value<'a>> {
        let (own, written) = (self.type_at_site("input"), self.written_type(ty)?);
        // Two fields of type `T` lie in two places.
        let written = self.types.with_new_regions(written);
        self.types.agree(own, written)?;
        let is_parameter = root.is_ok();
        let value = self.read_input(
            own,
            Path {
                root,
                steps: Vec::new(),
                is_differentiated,
            },
            &[],
        )?;
        if is_parameter {
            self.own_what_is_needed(value, false)
        } else {
            Ok(value)
        }
    }

    /// Copies what the function may write, and nested differentiated sequences, whose adjoints then lie in flat arrays.
    fn own_what_is_needed(&mut self, value: Value<'a>, is_borrowed: bool) -> Outcome<Value<'a>> {
        match value {
            Value::Shared(target) => Ok(self.own_what_is_needed(*target, true)?.shared()),
            Value::Sequence(Sequence { region, .. }) => {
                let region = self.types.region(region);
                let is_differentiated = region
                    .input
                    .as_ref()
                    .is_some_and(|path| path.is_differentiated);
                let is_flat = matches!(self.types.shape(region.element), Shape::Scalar(_));
                if is_borrowed && (is_flat || !is_differentiated) {
                    Ok(value)
                } else {
                    self.owned_copy(value)
                }
            }
            Value::Record(ref name, _) if Collection::named(name).is_some() => Ok(value),
            other => {
                let is_array = matches!(other, Value::Array(..));
                if is_array && self.holds_sequences(&other) {
                    return self.owned_copy(other);
                }
                self.map_parts_apart(other, |this, part| {
                    this.own_what_is_needed(part, is_borrowed)
                })
            }
        }
    }

    pub fn holds_sequences(&mut self, value: &Value<'a>) -> bool {
        let ty = self.type_of(value);
        self.types
            .regions(ty)
            .into_iter()
            .any(|region| !matches!(self.types.layout(region), Layout::Registers(_)))
    }

    fn owned_copy(&mut self, value: Value<'a>) -> Outcome<Value<'a>> {
        let copy = self.clone_value(value, false)?;
        let ty = self.type_of(&copy);
        // What lies behind a reference inside it was not copied.
        let is_borrowed = |path: &Rc<Path>| path.is_differentiated;
        let regions = self.types.regions(ty);
        if regions.into_iter().any(
            |region| matches!(self.types.layout(region), Layout::Input(path) if is_borrowed(&path)),
        ) {
            return Err(decline(
                "a differentiated argument is a sequence of references",
            ));
        }
        Ok(copy)
    }

    fn input_memory(&mut self, ty: TypeId, path: Path) -> Memory {
        if let Some(&memory) = self.regions.inputs.get(&path) {
            return memory;
        }
        let memory = self.memory(ty, MemoryKind::Input(Rc::new(path.clone())));
        self.regions.inputs.insert(path, memory);
        memory
    }

    pub(super) fn read_number(&mut self, ty: TypeId, path: Path, indices: &[Var]) -> Var {
        let lenient = path.is_conditional();
        let slot = Slot {
            memory: self.input_memory(ty, path),
            indices: indices.to_vec(),
            lenient,
        };
        self.read_slot(&slot)
    }

    pub fn read_input(&mut self, ty: TypeId, path: Path, indices: &[Var]) -> Outcome<Value<'a>> {
        if let Some(entry) = self.written_entry(ty, &path, indices)? {
            return Ok(entry);
        }
        let is_private = |own: &&Entry| {
            self.source
                .is_visible(&own.visibility, own.module, self.home)
                != Some(true)
        };
        let path = match self.own_type(ty).filter(is_private) {
            Some(own) => path.then(self.private_type(own)),
            None => path,
        };
        Ok(match self.types.shape(ty).clone() {
            Shape::Scalar(_) => Value::Scalar(self.read_number(ty, path, indices)),
            Shape::Reference {
                is_exclusive: true, ..
            } => return Err(decline("it has a `&mut` parameter")),
            Shape::Reference { target, .. } => {
                let is_number = matches!(self.types.shape(target), Shape::Scalar(_));
                self.read_input(
                    target,
                    if is_number {
                        path.then(Step::Referent)
                    } else {
                        path
                    },
                    indices,
                )?
                .shared()
            }
            Shape::Record(name, parts) if Collection::named(&name).is_some() => {
                self.read_collection(name, &parts, path, indices)?
            }
            Shape::Record(name, types) => {
                let whole = ty;
                let declared = match self.declaration(&name) {
                    Some(Item::Struct(item)) => Some(&item.fields),
                    _ => None,
                };
                let mut fields = Vec::new();
                for (position, ty) in types.into_iter().enumerate() {
                    let field = declared.and_then(|fields| fields.iter().nth(position));
                    let own = match &*name {
                        "__Range" => ["start", "end"][position].to_owned(),
                        _ => member(field, position),
                    };
                    let step = match self.own_type(whole) {
                        Some(entry) if !self.sees_field(whole, position, self.home) => {
                            self.private_field(entry, own, ty, &path)
                        }
                        _ => Step::Field(own),
                    };
                    let mut path = path.then(step);
                    path.is_differentiated &=
                        !field.is_some_and(is_constant) && &*name != "__Range";
                    fields.push(self.read_input(ty, path, indices)?);
                }
                Value::Record(name, fields)
            }
            Shape::Unknown if let Some(own) = self.lessons.written_as.get(&ty) => {
                return Err(decline(&format!(
                    "an argument holds `{}`, which contains itself",
                    own.name
                )));
            }
            Shape::Enum(..) if self.is_object(ty) => self.read_object(ty, path, indices)?,
            Shape::Enum(name, types) => self.read_enum(name, &types, &path, indices)?,
            Shape::Sequence(_) => self.read_sequence(ty, path, indices)?,
            // An argument cannot use the variable that holds such a listing.
            _ if self.types.is_text(ty) && path.outer_listing().is_none() => {
                let path = Path {
                    is_differentiated: false,
                    ..path
                };
                Value::Text((Piece::Place(path), indices.to_vec()).into())
            }
            _ => Value::Opaque,
        })
    }

    fn private_field(&self, owner: &'static Entry, field: String, ty: TypeId, path: &Path) -> Step {
        let shape = self.types.shape(self.referent(ty));
        let is_of_std = matches!(shape, Shape::Scalar(_) | Shape::Sequence(_));
        let may_list = matches!(shape, Shape::Sequence(_)) && !path.is_differentiated;
        // A sequence in a copy would not outlive its statement.
        let may_copy = self.types.regions(ty).is_empty();
        match self.source.getter(owner, (&field, is_of_std, may_copy), self.home) {
            Some(getter) => Step::Private(field, getter),
            None if may_list && let Some(lister) = self.source.lister(owner, &field, self.home) => Step::Listed(lister),
            None => Step::Hidden(self.located(Some(owner.span), &format!(
                "the field `{field}` of `{}` is private to another module: derive `Differentiable`, or make it `pub(crate)`",
                owner.name
            ))),
        }
    }

    fn private_type(&self, own: &Entry) -> Step {
        let reason = format!(
            "an input holds `{}`, which is private to another module: make it `pub(crate)`",
            own.name
        );
        Step::Hidden(self.located(Some(own.span), &reason))
    }

    fn read_enum(
        &mut self,
        name: crate::evaluate::Name,
        types: &[TypeId],
        path: &Path,
        indices: &[Var],
    ) -> Outcome<Value<'a>> {
        let Some(Item::Enum(item)) = self.declaration(&name) else {
            return Ok(Value::Opaque);
        };
        let mut path = path.clone();
        let owner = match &*name {
            "Option" => "::core::option::Option".to_owned(),
            "Result" => "::core::result::Result".to_owned(),
            "Ordering" => "::core::cmp::Ordering".to_owned(),
            own => {
                let entry = self
                    .source
                    .by_key(own)
                    .ok_or_else(|| decline("it has an unknown enum"))?;
                self.source.path_to(entry, self.home).unwrap_or_else(|| {
                    path.steps.push(self.private_type(entry));
                    entry.name.clone()
                })
            }
        };
        // Only the derive gives a gradient the variants of its value, and an alias names it only without arguments.
        let gradient = match self.source.by_key(&name) {
            _ if &*name == "Option" => Some(owner.clone()),
            Some(entry)
                if has_attribute(&entry.attributes, "derive", "Differentiable")
                    && item.generics.params.is_empty() =>
            {
                Some(format!("__f::Gradient::<{owner}>"))
            }
            _ => None,
        };
        let (mut tag, mut variants) = (self.index(0), Vec::new());
        for (position, (variant, &ty)) in item.variants.iter().zip(types).enumerate() {
            let (variant_path, boolean) = (
                format!("{owner}::{}", variant.ident),
                self.types.scalar(Scalar::Bool),
            );
            let (is_it, number) = (
                self.read_number(boolean, path.then(Step::Is(variant_path.clone())), indices),
                self.index(position),
            );
            tag = self.select(is_it, number, tag)?;
            let Shape::Record(_, field_types) = self.types.shape(ty).clone() else {
                return Ok(Value::Opaque);
            };
            let mut fields = Vec::new();
            for (position, (field, ty)) in variant.fields.iter().zip(field_types).enumerate() {
                let mut path = path.then(Step::Payload {
                    variant: variant_path.clone(),
                    of_gradient: format!(
                        "{}::{}",
                        gradient.as_deref().unwrap_or_default(),
                        variant.ident
                    ),
                    field: member(Some(field), position),
                });
                path.is_differentiated &= !is_constant(field);
                if path.is_differentiated
                    && gradient.is_none()
                    && !matches!(
                        self.types.shape(ty),
                        Shape::Scalar(Scalar::Int(_) | Scalar::Bool)
                    )
                {
                    return Ok(Value::Opaque);
                }
                fields.push(self.read_input(ty, path, indices)?);
            }
            variants.push(Some(Value::tuple(fields)));
        }
        Ok(Value::Enum {
            name,
            tag,
            variants,
        })
    }

    fn read_sequence(&mut self, region: TypeId, path: Path, indices: &[Var]) -> Outcome<Value<'a>> {
        self.types
            .learn(region, |region| region.input = Some(Rc::new(path.clone())))?;
        let (index, element) = (self.types.index(), self.types.region(region).element);
        let whole = self.input_memory(index, path.clone());
        let length = match self.types.region(region).length {
            crate::evaluate::model::types::Length::Fixed(length) => self.index(length),
            _ => self.define(index, Op::Length(whole), indices),
        };
        if let Layout::Input(_) = self.types.layout(region) {
            return Ok(Value::Sequence(Sequence {
                region,
                rows: indices.to_vec(),
                start: self.index(0),
                length,
            }));
        }
        if indices.is_empty()
            && !self.loops.is_empty()
            && self.types.layout(region) == Layout::Memory
        {
            return Err(decline(
                "a loop chooses between a table and another sequence",
            ));
        }
        self.at_site("copy", |this| {
            this.build(region, length, &mut |this, index| {
                this.read_input(
                    element,
                    path.then(Step::Index),
                    &[indices, &[index]].concat(),
                )
            })
        })
    }
}

fn is_constant(field: &syn::Field) -> bool {
    let has = |word| has_attribute(&field.attrs, "differentiable", word);
    has("skip") || has("buffer")
}

fn member(field: Option<&syn::Field>, position: usize) -> String {
    field
        .and_then(|field| field.ident.as_ref())
        .map_or(position.to_string(), ToString::to_string)
}
