//! The impls that have no code to evaluate: those that are derived, and the lack of a destructor.

use syn::Item;

use crate::among;
use crate::evaluate::model::types::{Length, Region, Shape, TypeId};
use crate::evaluate::model::value::{Callee, Function, Value};
use crate::evaluate::names::traits::Access;
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::source::{Definition, Impl, ModuleId, Namespace, derives_by_std_name, has_attribute};

impl<'a> Evaluator<'a> {
    pub fn refuse_destructor(&mut self, key: &crate::evaluate::Name) -> Outcome<()> {
        let ty = self.types.add(Shape::Record(key.clone(), Vec::new()));
        match self.own_type(ty) {
            Some(own) if self.may_implement(ty, "Drop") => {
                Err(decline(&format!("`{}` may have a destructor", own.name)))
            }
            _ => Ok(()),
        }
    }

    /// Whether dropping it may run other code than std's for numbers, texts and sequences.
    pub fn may_have_destructor(&mut self, value: &Value<'a>) -> bool {
        let mut pending = match value {
            Value::Opaque => return true,
            Value::Record(..) | Value::Enum { .. } | Value::Array(..) | Value::Sequence(_)
                if !value.is_iterator() =>
            {
                vec![self.type_of(value)]
            }
            _ => return false,
        };
        while let Some(ty) = pending.pop() {
            match self.types.shape(ty) {
                _ if self.own_type(ty).is_some() && self.may_implement(ty, "Drop") => return true,
                _ if self.is_object(ty) => return true,
                Shape::Opaque if self.pending.has_foreign_types => return true,
                Shape::Record(_, parts) | Shape::Enum(_, parts) => pending.extend(parts),
                Shape::Sequence(region) => pending.push(region.element),
                _ => {}
            }
        }
        false
    }

    /// `Default::default()`
    pub fn default_of(&mut self, ty: TypeId) -> Outcome<Value<'a>> {
        self.rule_out_coerced_type(ty)?;
        match self.types.shape(ty).clone() {
            Shape::Unknown => {
                self.pending.awaited.push(ty);
                Ok(Value::Awaited(ty))
            }
            Shape::Scalar(_) | Shape::Number(_) => Ok(Value::Scalar(self.small_number(ty, 0))),
            Shape::Enum(name, _) if &*name == "Option" => {
                self.pending.dropped_types.push(ty);
                self.library_call("__none", Vec::new())
            }
            Shape::Record(name, _) | Shape::Enum(name, _)
                if !self.declares_derive(&name, "Default")
                    && let Some(function) = self.written_default(ty) =>
            {
                self.inline(&function, &[], Vec::new())
            }
            Shape::Record(name, fields)
                if self.declares_derive(&name, "Default") && !name.starts_with("__") =>
            {
                self.refuse_destructor(&name)?;
                let fields = fields
                    .into_iter()
                    .enumerate()
                    .map(|(position, field)| self.at_site(position, |this| this.default_of(field)));
                Ok(Value::Record(name, fields.collect::<Outcome<_>>()?))
            }
            Shape::Enum(name, _)
                if self.declares_derive(&name, "Default")
                    && let Some(entry) = self.own_type(ty)
                    && let Some(Item::Enum(item)) = self.source.item(entry)
                    && let Some(position) = (item.variants.iter())
                        .position(|own| has_attribute(&own.attrs, "default", "")) =>
            {
                self.note_instance(ty);
                self.call(&Callee::Variant(entry, item, position), Vec::new())
            }
            Shape::Sequence(region) if !region.has_arrays => {
                let empty = self.listed(Vec::new(), Length::Dynamic)?;
                let (own, wanted) = (self.type_of(&empty), self.types.with_new_regions(ty));
                self.types.agree(own, wanted).map(|()| empty)
            }
            Shape::Sequence(Region {
                element,
                count: Some(count),
                ..
            }) => {
                let (region, count) = self.array_at_site(count)?;
                self.build(region, count, &mut |this, _| {
                    this.at_site("element", |this| this.default_of(element))
                })
            }
            _ => Err(decline("it uses a `Default` that is not known here")),
        }
    }

    fn written_default(&mut self, ty: TypeId) -> Option<Function<'a>> {
        let member = self.member(ty, "default", Access::Parameter).ok()??;
        let function =
            Function::of_member(member).filter(|_| member.block.std_trait() == Some("Default"))?;
        Some(Function {
            owner: Some(ty),
            ..function
        })
    }

    /// Tuples have no declaration, and every such trait.
    fn declares_derive(&self, owner: &str, name: &str) -> bool {
        self.source.by_key(owner).is_none_or(|entry| {
            let imported = self.source.in_module(entry.module, name, Namespace::Types);
            let is_of_std = |own: &Definition| matches!(own, Definition::Foreign(path) if among(&path[0], "std core"));
            let is_derived = derives_by_std_name(&entry.attributes, name) && imported.is_ok_and(|own| own.iter().all(is_of_std));
            if is_derived && entry.module != ModuleId::LIBRARY {
                self.pending.derives.borrow_mut().insert(name.to_owned());
            }
            is_derived
        })
    }

    /// Whether `value`'s own types all derive this trait, or are std's.
    pub fn derives(&mut self, value: &Value<'a>, name: &str) -> bool {
        let ty = self.type_of(value);
        self.type_derives(ty, name)
    }

    /// An impl for another right side, or for a reference, can stand beside a derived one.
    fn may_write_comparison(&self, ty: TypeId, name: &str) -> bool {
        let method = match name {
            "PartialEq" => "eq",
            "PartialOrd" => "partial_cmp",
            _ => return false,
        };
        let is_it = |block: &Impl| block.std_trait() == Some(name) && self.may_be(ty, &block.base);
        self.own_type(ty).is_some_and(|own| {
            self.source.impls().iter().any(is_it) || self.source.survey.may_write(&own.name, method)
        })
    }

    pub fn type_derives(&self, ty: TypeId, name: &str) -> bool {
        match self.types.shape(ty) {
            // The crate may have written this for the box.
            _ if self.is_object(ty) && self.may_implement(ty, name) => false,
            Shape::Record(owner, parts) | Shape::Enum(owner, parts) => {
                self.declares_derive(owner, name)
                    && !self.may_write_comparison(ty, name)
                    && parts.iter().all(|&part| self.type_derives(part, name))
            }
            Shape::Sequence(region) => self.type_derives(region.element, name),
            Shape::Reference { target, .. } => name == "Clone" || self.type_derives(*target, name),
            _ => true,
        }
    }
}
