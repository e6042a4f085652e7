//! The functions that the library is written in.

use crate::evaluate::model::types::{Class, Length, Shape, TypeId};
use crate::evaluate::model::value::{Place, TUPLE, Value};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{Literal, Memory, Op, Scalar, written_in};
use crate::source::BUILD;

impl<'a> Evaluator<'a> {
    pub fn intrinsic(&mut self, name: &str, args: Vec<Value<'a>>) -> Outcome<Value<'a>> {
        let name = name.trim_start_matches('_');
        if name.starts_with(char::is_uppercase) {
            return Ok(Value::Record(format!("__{name}").into(), args));
        }
        if let Some(result) = self.keyed_intrinsic(name, &args)? {
            return Ok(result);
        }
        let unit = |()| Value::unit();
        match (name, &args[..]) {
            ("fail", []) => Err(self.fail()),
            ("absent", []) => Ok(Value::Opaque.shared()),
            // The pass goes on, to learn the length.
            ("require", _) if self.pending.has_open_length => Ok(Value::unit()),
            ("checks_overflow", []) => Ok(Value::Scalar(self.truth(BUILD.checks_overflow))),
            ("require", [condition]) => {
                self.give_ups += 1;
                self.require(condition.scalar()?).map(unit)
            }
            ("repeat", [count, body]) => self
                .repeat(count.scalar()?, &mut |this, index| {
                    this.apply(body, vec![Value::Scalar(index)]).map(drop)
                })
                .map(unit),
            ("in_parallel", [count, body]) => self
                .repeat_in_parallel(count.scalar()?, &mut |this, index| {
                    this.apply(body, vec![Value::Scalar(index)]).map(drop)
                })
                .map(unit),
            ("print", []) => {
                self.pending.prints = true;
                Err(self.fail())
            }
            ("format", _) if self.formats_purely(&args) => Ok(Value::Opaque),
            ("format", _) => self.intrinsic("print", Vec::new()),
            ("compare", [left, right]) => self.order(left, right),
            ("forever", [body]) => {
                let endless = Value::Scalar(self.endless());
                self.intrinsic("repeat", vec![endless, body.clone()])?;
                Err(self.fail())
            }
            ("is_known", [number]) => Ok(Value::Scalar(
                self.truth(self.tables.whole(number.scalar()?).is_some()),
            )),
            ("endless", []) => Ok(Value::Scalar(self.endless())),
            ("has_effects", [body]) => self.has_effects(body),
            // The site of a `map`, unless that must take its items in order.
            ("map_site", []) => {
                let site = self.site;
                let (widest, is_free) = (
                    self.types.scalar(Scalar::Int("u64")),
                    !self.lessons.maps_in_order.contains(&site),
                );
                let site = self.literal(widest, Literal::Whole(site));
                Ok(Value::tuple(vec![
                    Value::Scalar(self.truth(is_free)),
                    Value::Scalar(site),
                ]))
            }
            ("mapped", [site, function, item]) => {
                self.mode.maps.extend(self.tables.whole(site.scalar()?));
                let mapped = self.apply(function, vec![item.clone()]);
                self.mode.maps.pop();
                mapped
            }
            ("boxed", [value]) => self.object_of(value.clone()),
            ("quietly", [body]) => self.quietly(|this| this.apply(body, Vec::new())),
            // An `Option` without a branch, so that it can hold a `&mut`.
            ("some_if", [condition, payload]) => self.some_if(condition, payload),
            ("empty_sum" | "empty_product", []) => {
                let (ty, number) = (
                    self.type_at_site("number"),
                    self.types.add(Shape::Number(Class::Any)),
                );
                self.types.unify(ty, number)?;
                Ok(Value::Scalar(self.literal(
                    ty,
                    Literal::Code(if name == "empty_sum" { "-0" } else { "1" }.into()),
                )))
            }
            ("add" | "multiply", [left, right]) => {
                let op = if name == "add" { Op::Add } else { Op::Multiply };
                let item = self.type_of(right);
                let right = self.peeled(right.clone())?.scalar();
                let right = right.inspect_err(|_| self.pending.unsummed = Some(item))?;
                self.users_arithmetic(op, left.scalar()?, right)
                    .map(Value::Scalar)
            }
            ("cast_like", [number, model]) => Ok(Value::Scalar(
                self.cast(number.scalar()?, self.var_types[model.scalar()?.0]),
            )),
            ("select", [condition, chosen, otherwise]) => self
                .select(condition.scalar()?, chosen.scalar()?, otherwise.scalar()?)
                .map(Value::Scalar),
            ("f32_from_bits" | "f64_from_bits", [bits]) => {
                let (float, whole) = if name.starts_with("f32") {
                    ("f32", "u32")
                } else {
                    ("f64", "u64")
                };
                let [ty, whole] =
                    [Scalar::Float(float), Scalar::Int(whole)].map(|own| self.types.scalar(own));
                self.types.unify(whole, self.var_types[bits.scalar()?.0])?;
                let function = Op::Function(format!("{float}::from_bits").into());
                Ok(Value::Scalar(self.define(ty, function, &[bits.scalar()?])))
            }
            ("settled", [number]) => {
                let ty = self.type_of(number);
                self.pending.must_be_settled.push((ty, Class::Integer));
                Ok(number.clone())
            }
            ("convert", [number]) => {
                let (to, from) = (self.type_at_site("number"), self.type_of(number));
                let number_type = match self.types.shape(from) {
                    // No other number can hold it.
                    Shape::Scalar(Scalar::Float("f64")) => from,
                    _ => self.types.add(Shape::Number(Class::Any)),
                };
                self.types.unify(to, number_type)?;
                Ok(Value::Scalar(self.define(
                    to,
                    Op::Cast,
                    &[number.scalar()?],
                )))
            }
            ("clone", [Value::Shared(value)]) if self.derives(value, "Clone") => {
                self.note_stripped(&Place::Value((**value).clone()));
                self.clone_value((**value).clone(), false)
            }
            ("default_like", [model]) => {
                let ty = self.type_of(model);
                self.default_of(ty)
            }
            ("default_element", [Value::Shared(sequence)]) => {
                let region = self.type_of(sequence);
                self.default_of(self.types.region(region).element)
            }
            ("default_inside", [option]) => {
                self.payload_type(option).and_then(|ty| self.default_of(ty))
            }
            // `Some` or `Ok`, whichever goes with the failure that `model` may hold.
            ("success_like", [model, value]) => {
                let failure = self.payload_type(model)?;
                match self.types.shape(failure).clone() {
                    Shape::Enum(name, _) => {
                        self.library_call(&format!("{name}___success"), vec![value.clone()])
                    }
                    _ => Err(decline("it tries something that cannot fail")),
                }
            }
            ("detach", [value]) => self.clone_value(value.clone(), true),
            ("listed", [Value::Array(_, elements)]) => {
                self.listed(elements.clone(), Length::Dynamic)
            }
            ("listed", [array]) => self.method(Place::Value(array.clone()), "to_vec", Vec::new()),
            ("vec", [length, element]) => {
                let (region, length, index) = (
                    self.region_at_site(Length::Dynamic),
                    length.scalar()?,
                    self.types.index(),
                );
                self.types.unify(index, self.var_types[length.0])?;
                self.build(region, length, &mut |this, index| {
                    this.apply(element, vec![Value::Scalar(index)])
                })
            }
            ("array", [element]) => self.array(element, None),
            ("array_like", [model, element]) => self.array(element, Some(model)),
            (_, [container, rest @ ..]) => self.sequence_intrinsic(name, container, rest),
            _ => Err(decline("it uses a part of std that is not known here")),
        }
    }

    /// Whether a closure changes anything that is there already. Its code is dropped.
    fn has_effects(&mut self, closure: &Value<'a>) -> Outcome<Value<'a>> {
        let older = Memory(self.tables.memories.len());
        let (code, _) = self.nested(|this| this.apply(closure, Vec::new()))?;
        let has_effects = written_in(&code).iter().any(|&memory| memory < older);
        Ok(Value::Scalar(self.truth(has_effects)))
    }

    /// Whether only std's own code would run.
    fn formats_purely(&mut self, args: &[Value<'a>]) -> bool {
        args.iter().all(|arg| {
            let ty = self.type_of(arg);
            match self.types.shape(self.referent(ty)) {
                Shape::Number(_) | Shape::Scalar(_) => true,
                Shape::Opaque => !self.pending.has_foreign_types,
                _ => false,
            }
        })
    }

    /// `Ord::cmp`, of integers, tuples, `Reverse`, and newtypes and enums that derive it.
    fn order(&mut self, left: &Value<'a>, right: &Value<'a>) -> Outcome<Value<'a>> {
        match (self.peeled(left.clone())?, self.peeled(right.clone())?) {
            (left @ Value::Scalar(_), right) => self.library_call("__order", vec![left, right]),
            (Value::Record(name, left), Value::Record(_, right)) if &*name == "__Reverse" => {
                self.order(&right[0], &left[0])
            }
            (Value::Record(name, ref left), Value::Record(_, ref right))
                if *name == *TUPLE
                    && let ([left @ .., own], [right @ .., other]) = (&left[..], &right[..]) =>
            {
                let last = self.order(own, other)?;
                if left.is_empty() {
                    return Ok(last);
                }
                let earlier =
                    self.order(&Value::tuple(left.to_vec()), &Value::tuple(right.to_vec()))?;
                self.library_call("Ordering_then", vec![earlier, last])
            }
            (left, right)
                if self.derives(&left, "Ord")
                    && self.derives(&left, "PartialOrd")
                    && let (Some(left), Some(right)) = (self.rank(&left)?, self.rank(&right)?) =>
            {
                self.order(&Value::Scalar(left), &Value::Scalar(right))
            }
            _ => Err(decline("it compares values that are not numbers")),
        }
    }

    /// What an `Option` may hold.
    fn payload_type(&mut self, option: &Value<'a>) -> Outcome<TypeId> {
        let ty = self.type_of(option);
        match self.types.shape(ty) {
            Shape::Enum(_, variants)
                if let Shape::Record(_, fields) = self.types.shape(variants[1]) =>
            {
                Ok(fields[0])
            }
            _ => Err(decline("what an `Option` would hold is not known here")),
        }
    }

    fn some_if(&mut self, condition: &Value<'a>, payload: &Value<'a>) -> Outcome<Value<'a>> {
        let (condition, index) = (condition.scalar()?, self.types.index());
        let payload = (self.tables.whole(condition) != Some(0))
            .then(|| self.leniently(|this| this.apply(payload, Vec::new())));
        let variants = vec![
            Some(Value::unit()),
            payload
                .transpose()?
                .map(|payload| Value::tuple(vec![payload])),
        ];
        Ok(Value::Enum {
            name: "Option".into(),
            tag: self.cast(condition, index),
            variants,
        })
    }

    /// An array as long as `model`, or as its use will tell.
    fn array(&mut self, element: &Value<'a>, model: Option<&Value<'a>>) -> Outcome<Value<'a>> {
        let of_model = model.map(|model| self.type_of(model));
        let (region, count) = match (model, of_model.and_then(|ty| self.types.region(ty).count)) {
            (_, Some(count)) => self.array_at_site(count)?,
            (Some(model), None) => {
                let region = self.region_at_site(Length::Dynamic);
                self.types
                    .learn(region, |region| region.has_arrays = true)?;
                (region, self.length(&Place::Value(model.clone()))?)
            }
            (None, None) => {
                let count = self.types.add(Shape::Unknown);
                self.array_at_site(count)?
            }
        };
        self.build(region, count, &mut |this, index| {
            this.apply(element, vec![Value::Scalar(index)])
        })
    }

    /// `extend` copies what a reference leads to, unless the `Vec` is one of references.
    fn extending(&mut self, vector: &Place<'a>, item: Value<'a>) -> Outcome<Value<'a>> {
        let (whole, own) = (self.type_of_place(vector), self.type_of(&item));
        let (Value::Shared(target), Shape::Sequence(region)) = (&item, self.types.shape(whole))
        else {
            return Ok(item);
        };
        match self.types.shape(region.element) {
            Shape::Unknown | Shape::Reference { .. } if self.types.regions(own).is_empty() => {
                Ok(item)
            }
            Shape::Unknown | Shape::Reference { .. } => {
                Err(decline("it extends a `Vec` by references to sequences"))
            }
            _ => self.clone_value((**target).clone(), false),
        }
    }

    fn sequence_intrinsic(
        &mut self,
        name: &str,
        container: &Value<'a>,
        args: &[Value<'a>],
    ) -> Outcome<Value<'a>> {
        let (is_exclusive, place) = (
            matches!(container, Value::Exclusive(_)),
            self.peel(Place::Value(container.clone()))?,
        );
        let part = match (name, args) {
            ("len", []) => return self.length(&place).map(Value::Scalar),
            ("push", [value]) => return self.push(&place, value).map(|()| Value::unit()),
            ("extend_by", [item]) => {
                let item = self.extending(&place, item.clone())?;
                return self.push(&place, &item).map(|()| Value::unit());
            }
            ("shorten", [length]) => {
                return self
                    .shorten(&place, length.scalar()?)
                    .map(|()| Value::unit());
            }
            ("element", [index]) => self.element(&place, index.scalar()?)?,
            ("slice", [start, length]) => {
                self.slice(&place, start.scalar()?, length.scalar()?, is_exclusive)?
            }
            _ => return Err(decline("it uses a part of std that is not known here")),
        };
        self.borrow(part, is_exclusive)
    }
}
