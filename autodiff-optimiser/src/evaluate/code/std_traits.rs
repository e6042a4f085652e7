//! The crate's impls of std's traits that std itself calls: conversions, sums, iterators and `Deref`.

use std::rc::Rc;

use syn::ImplItem;

use crate::among;
use crate::evaluate::model::signature::Passing;
use crate::evaluate::model::types::{Shape, TypeId};
use crate::evaluate::model::value::{Callee, Function, Place, Value};
use crate::evaluate::{Evaluator, Name, Outcome, Stop, decline};

impl<'a> Evaluator<'a> {
    /// `From::from`, of a value that is no number.
    pub fn converted(&mut self, value: Value<'a>, to: TypeId) -> Outcome<Value<'a>> {
        let from = self.type_of(&value);
        if let Some(own) = self
            .own_type(from)
            .filter(|&own| self.own_type(to) == Some(own))
        {
            return match self.has_instances(&own.key()) {
                true => Err(decline("it converts between instances of a generic type")),
                false => Ok(value),
            };
        }
        let function = Function {
            owner: Some(to),
            ..self.method_of_std_trait("From", "from", &[to, from])?
        };
        self.inline(&function, &[], vec![value])
    }

    /// `Into::into`, whose use tells its type.
    pub fn converted_for_its_use(&mut self, value: Value<'a>) -> Outcome<Value<'a>> {
        let to = self.type_at_site("conversion");
        self.rule_out_coerced_type(to)?;
        match self.types.shape(to) {
            Shape::Unknown => self.default_of(to),
            _ => self.converted(value, to),
        }
    }

    /// `collect`, into the type of this name.
    pub fn collected(&mut self, owner: Name, items: &Place<'a>) -> Outcome<Value<'a>> {
        let items = vec![self.take(items)?];
        if !owner.contains("::") {
            return self.library_call(&format!("{owner}___collected"), items);
        }
        let ty = self.types.add(Shape::Record(owner, Vec::new()));
        let function = self.method_of_std_trait("FromIterator", "from_iter", &[ty])?;
        self.inline(&function, &[], items)
    }

    /// `sum` or `product`. Its items tell whose impl that is.
    pub fn total(&mut self, items: Place<'a>, name: &str) -> Outcome<Value<'a>> {
        let Some(&item) = self.lessons.summands.get(&self.site) else {
            let of_numbers = self.method(items, name, Vec::new());
            let Some(item) = self.pending.unsummed.take() else {
                return of_numbers;
            };
            self.lessons.summands.insert(self.site, item);
            return Err(Stop::Retry);
        };
        let items = self.take(&items)?;
        let total = match self.types.shape(item) {
            Shape::Enum(owner, _) if among(owner, "Option Result") => {
                self.library_call(&format!("{owner}___{name}"), vec![items])
            }
            _ => {
                let (of_trait, any) = (
                    if name == "sum" { "Sum" } else { "Product" },
                    self.types.add(Shape::Unknown),
                );
                let function = self.method_of_std_trait(of_trait, name, &[any, item])?;
                self.inline(&function, &[], vec![items])
            }
        };
        self.pending.unsummed = None;
        total
    }

    /// The sequence that a type of the crate's leads to through `Deref`, if only that has the method `name`.
    pub fn slice_behind(&mut self, place: &Place<'a>, name: &str) -> Outcome<Option<Place<'a>>> {
        let whole = self.type_of_place(place);
        let ty = self.referent(whole);
        let Some(own) = self
            .own_type(ty)
            .filter(|_| self.may_implement(ty, "Deref"))
        else {
            return Ok(None);
        };
        let only_reads = name == "index"
            || self
                .std_method("sequence", name)
                .is_some_and(|own| own.passing() == Passing::Shared);
        let (found, unread) = self.candidates(ty, name);
        let is_alone = found.is_empty()
            && unread == 0
            && !self.has_unread_inherent(own, name)
            && !self.source.survey.may_be_extended(&own.name)
            && (name == "index" || self.surroundings().foreign.is_empty());
        if !only_reads || !is_alone || among(name, "try_into") {
            return Ok(None);
        }
        let deref = self.method_of_std_trait("Deref", "deref", &[ty])?;
        let holder = self.peel(place.clone())?;
        let holder = self.borrow(holder, false)?;
        let target = self.at_site("deref", |this| this.inline(&deref, &[], vec![holder]))?;
        let ty = self.type_of(&target);
        let is_sequence = matches!(self.types.shape(self.referent(ty)), Shape::Sequence(_));
        match is_sequence {
            true => Ok(Some(Place::Value(target))),
            false => Err(decline(&format!("it calls `{name}` through `Deref`"))),
        }
    }

    /// `IntoIterator`, of a type of the crate's or a reference to one.
    pub fn own_items(&mut self, items: Value<'a>) -> Outcome<Value<'a>> {
        let ty = self.type_of(&items);
        if let Some(next) = self.own_next(ty) {
            let next = Value::Function(Rc::new(Callee::Defined(next)));
            return self.library_call("__stepping", vec![items, next]);
        }
        let into_iter = self.method_of_std_trait("IntoIterator", "into_iter", &[ty])?;
        let iterator = self.inline(&into_iter, &[], vec![items])?;
        self.at_site("iterator", |this| this.iterator(iterator))
    }

    /// Whether `name` can only be a method that `Iterator` provides, and takes this type by value.
    pub fn is_of_own_iterator(&mut self, ty: TypeId, name: &str) -> bool {
        let Some(own) = self.own_type(ty) else {
            return false;
        };
        let (found, unread) = self.candidates(ty, name);
        matches!(found[..], [only] if only.item.is_none() && only.block.std_trait() == Some("Iterator"))
            && unread == 0
            && !self.has_unread_inherent(own, name)
            && !self.source.survey.may_be_extended(&own.name)
            && self.std_method("__Pushed", name).is_some()
    }

    /// `None` unless `next` is the only way to its items.
    fn own_next(&mut self, ty: TypeId) -> Option<Function<'a>> {
        self.own_type(ty)?;
        let next = self.method_of_std_trait("Iterator", "next", &[ty]).ok()?;
        let is_plain = |item: &ImplItem| match item {
            ImplItem::Fn(own) => among(&own.sig.ident.to_string(), "next size_hint"),
            other => matches!(other, ImplItem::Type(_)),
        };
        let block = self.impl_block(next.member?.block).ok()?;
        (block.items.iter().all(is_plain) && !self.may_implement(ty, "DoubleEndedIterator"))
            .then_some(next)
    }
}
