//! Expressions: the dispatch on their kind, places, and literals of structs and arrays.

use std::rc::Rc;

use quote::ToTokens;
use syn::{Expr, Fields, Item, Member, UnOp};

use crate::evaluate::model::collection::Collection;
use crate::evaluate::model::types::{Length, Shape};
use crate::evaluate::model::value::{Binding, Callee, Place, Value};
use crate::evaluate::names::path::unknown;
use crate::evaluate::names::traits::Access;
use crate::evaluate::obstacles::span_of;
use crate::evaluate::{Evaluator, Outcome, Stop, decline};
use crate::ir::{Op, Var, changes};
use crate::source::Namespace;

pub fn is_place(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary {
                op: UnOp::Deref(_),
                ..
            })
    )
}

/// Of a place that a closure can capture by itself.
fn root_variable(expr: &Expr) -> Option<&syn::Ident> {
    match expr {
        Expr::Path(path) => path.path.get_ident(),
        Expr::Field(field) => root_variable(&field.base),
        Expr::Unary(unary) if is_place(expr) => root_variable(&unary.expr),
        _ => None,
    }
}

pub fn field_position(fields: &Fields, member: &Member) -> Option<usize> {
    fields.members().position(|own| own == *member)
}

impl<'a> Evaluator<'a> {
    pub fn expr(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        // After an obstacle, it stays where that was met.
        let outer = self.at;
        if self.is_in_users_code() {
            self.at = span_of(expr).or(outer);
        }
        let value = self.at_site(std::ptr::from_ref(expr), |this| {
            let value = this.deeper(|this| this.value(expr));
            if let Err(Stop::Diverged) = value {
                this.note_unfinished(expr);
            }
            value
        })?;
        self.at = outer;
        Ok(value)
    }

    pub fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Outcome<Vec<Value<'a>>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn value(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        match expr {
            _ if is_place(expr) => self.place(expr, false).and_then(|place| self.take(&place)),
            Expr::Array(array) => self
                .exprs(&array.elems)
                .and_then(|elements| self.listed(elements, Length::Fixed(array.elems.len()))),
            Expr::Assign(assign) => self
                .expr(&assign.right)
                .and_then(|value| self.assign_to(&assign.left, value))
                .map(|()| Value::unit()),
            Expr::Binary(binary) => self.operator(binary),
            Expr::Block(syn::ExprBlock {
                label: Some(label),
                block,
                ..
            }) => self
                .labelled(&label.name, block)
                .map(|value| self.unjoined(value)),
            Expr::Block(block) => self.block(&block.block),
            Expr::Break(syn::ExprBreak {
                label: Some(label),
                expr: Some(value),
                ..
            }) => self.expr(value).and_then(|value| self.leave(label, &value)),
            Expr::Call(call) => self.function_call(call),
            Expr::Cast(cast) => self.cast_expr(cast),
            Expr::Closure(closure) => self.closure(closure),
            Expr::If(choice) => self.choice(choice),
            Expr::Lit(literal) => {
                self.note_seen(expr);
                self.written_literal(&literal.lit)
            }
            Expr::Match(choice) => self
                .scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat))
                .and_then(|scrutinee| self.matching(&scrutinee, &choice.arms)),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Reference(borrow) => self.reference(borrow),
            Expr::Repeat(repeat) => self.repeated(repeat),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Tuple(tuple) => self.exprs(&tuple.elems).map(Value::tuple),
            Expr::Unary(unary) => self.unary(unary),
            _ => Err(decline(
                "it has a kind of expression that is not known here",
            )),
        }
    }

    /// One that `is_exclusive` is about to be written or lent as `&mut`.
    pub fn place(&mut self, expr: &'a Expr, is_exclusive: bool) -> Outcome<Place<'a>> {
        let (start, place) = (self.stmts.len(), self.projected(expr, is_exclusive)?);
        match root_variable(expr) {
            Some(name) if self.is_in_users_code() => self
                .note_mention(&name.to_string(), &place, start)
                .map(|()| place),
            _ => Ok(place),
        }
    }

    fn projected(&mut self, expr: &'a Expr, is_exclusive: bool) -> Outcome<Place<'a>> {
        match expr {
            Expr::Path(path) => {
                self.note_seen(expr);
                self.at_site(std::ptr::from_ref(path), |this| this.named_place(path))
            }
            Expr::Field(field) => {
                let base = self.projected(&field.base, is_exclusive)?;
                self.rule_out_coercion(&field.base, &base, true)?;
                let base = self.peel(base)?;
                let ty = self.type_of_place(&base);
                let position = match (self.types.shape(ty), &field.member) {
                    (Shape::Unknown, _) => return Err(self.fail()),
                    (Shape::Record(name, _), member)
                        if let Some(Item::Struct(item)) = self.declaration(name) =>
                    {
                        field_position(&item.fields, member)
                    }
                    (Shape::Record(..), Member::Unnamed(position)) => Some(position.index as usize),
                    (Shape::Record(name, _), Member::Named(end)) if &**name == "__Range" => {
                        Some(usize::from(end == "end"))
                    }
                    _ => None,
                };
                let name = field.member.to_token_stream();
                // Rust passes over a private field, to that of the `Deref` target.
                let position = position.filter(|&position| {
                    self.sees_field(ty, position, self.scope.module)
                        || !self.may_implement(ty, "Deref")
                });
                position
                    .and_then(|position| self.part(&base, position))
                    .ok_or_else(|| {
                        decline(&format!(
                            "it reads the field `{name}` of a type that is not known here"
                        ))
                    })
            }
            Expr::Index(index) => self.at_site(std::ptr::from_ref(index), |this| {
                this.indexed(index, is_exclusive)
            }),
            Expr::Unary(syn::ExprUnary {
                op: UnOp::Deref(_),
                expr: pointer,
                ..
            }) => {
                let (written, pointer) = (pointer, self.projected(pointer, is_exclusive)?);
                self.rule_out_coercion(written, &pointer, false)?;
                match self.dereference(&pointer)? {
                    Some(target) => {
                        self.note_stripped(&target);
                        Ok(target)
                    }
                    None if let ty = self.type_of_place(&pointer)
                        && self.is_object(ty) =>
                    {
                        Ok(pointer)
                    }
                    None if let Value::Sequence(slice) = self.read(&pointer)? => {
                        Ok(Place::Value(Value::Sequence(slice)))
                    }
                    None => Err(decline(
                        "it dereferences something that is not known to be a reference",
                    )),
                }
            }
            other => self.expr(other).map(Place::Value),
        }
    }

    fn named_place(&mut self, path: &'a syn::ExprPath) -> Outcome<Place<'a>> {
        if let Some(owner) = &path.qself {
            let value = self.qualified(path, owner)?;
            return self.instantiated(value, &path.path).map(Place::Value);
        }
        match path
            .path
            .get_ident()
            .and_then(|name| self.scope.get(&name.to_string()))
        {
            Some(Binding::Variable(place)) => Ok(place.clone()),
            Some(Binding::Blocked) => Err(Stop::Blocked),
            Some(&Binding::ConstParameter(count, ty)) => {
                Ok(Place::Value(Value::Scalar(self.count_value(count, ty)?)))
            }
            _ => {
                self.note_arguments(&path.path)?;
                let value = self.item_value(&path.path)?;
                self.instantiated(value, &path.path).map(Place::Value)
            }
        }
    }

    /// `<Type>::name` or `<Type as Trait>::name`
    fn qualified(&mut self, path: &'a syn::ExprPath, owner: &'a syn::QSelf) -> Outcome<Value<'a>> {
        let mut of_trait = path.path.clone();
        let name = of_trait
            .segments
            .pop()
            .ok_or_else(|| unknown(path))?
            .ident
            .to_string();
        if owner.position != of_trait.segments.len() {
            return Err(unknown(path));
        }
        if owner.position == 0 {
            let callee =
                matches!(*owner.ty, syn::Type::Slice(_)).then_some(Callee::Method(name, None));
            return callee
                .map(|own| Value::Function(Rc::new(own)))
                .ok_or_else(|| unknown(path));
        }
        let ty = self.written_type(&owner.ty)?;
        match self.resolve(&of_trait, Namespace::Types) {
            (
                crate::evaluate::names::resolve::Origin::Own(crate::source::Definition::Item(
                    entry,
                )),
                _,
            ) => self.associated_value(ty, &name, Access::Trait(entry), path),
            _ => Err(unknown(path)),
        }
    }

    fn indexed(&mut self, expr: &'a syn::ExprIndex, is_exclusive: bool) -> Outcome<Place<'a>> {
        let start = self.stmts.len();
        let mut base = self.place(&expr.expr, is_exclusive)?;
        if !is_exclusive && let Some(slice) = self.slice_behind(&base, "index")? {
            self.own_indexings += 1;
            base = slice;
        }
        self.rule_out_coercion(&expr.expr, &base, false)?;
        let base = self.peel(base)?;
        let middle = self.stmts.len();
        let (index, ty) = (self.expr(&expr.index)?, self.type_of_place(&base));
        // Rust finds an array only after it has the index.
        if changes(&self.stmts[middle..], &self.stmts[start..middle]) {
            return Err(decline("an index changes what it is an index of"));
        }
        if let Shape::Record(name, _) = self.types.shape(ty)
            && let Some(collection) = Collection::named(name)
        {
            let args = vec![self.borrow(base.clone(), false)?, index];
            if collection.family() == "map" {
                let value = self.library_call("map___index", args)?;
                return self
                    .dereference(&Place::Value(value))?
                    .ok_or_else(|| unknown(expr));
            }
            let position = self.library_call("__in_ring", args)?.scalar()?;
            let ring = self.part(&base, 0).ok_or_else(|| unknown(expr))?;
            return self.element(&ring, position);
        }
        if let Shape::Record(..) = self.types.shape(ty) {
            let (name, method) = if is_exclusive {
                ("IndexMut", "index_mut")
            } else {
                ("Index", "index")
            };
            self.own_indexings += 1;
            let container = self.read(&base)?;
            let (method, receiver) = (
                self.operator_method(name, method, &container, Some(&index))?,
                self.borrow(base, is_exclusive)?,
            );
            let element = self.inline(&method, &[], vec![receiver, index])?;
            return self
                .dereference(&Place::Value(element))?
                .ok_or_else(|| unknown(expr));
        }
        let length = self.length(&base)?;
        if let Value::Scalar(index) = index {
            // Otherwise the pass goes on, to learn the length.
            if !self.pending.has_open_length {
                let is_inside = self.compare(Op::Less, index, length)?;
                self.require(is_inside)?;
            }
            return self.element(&base, index);
        }
        match self.method(Place::Value(index), "__bounds", vec![Value::Scalar(length)])? {
            Value::Record(_, bounds) => self.slice(
                &base,
                bounds[0].scalar()?,
                bounds[1].scalar()?,
                is_exclusive,
            ),
            _ => Err(unknown(expr)),
        }
    }

    fn reference(&mut self, borrow: &'a syn::ExprReference) -> Outcome<Value<'a>> {
        let is_exclusive = borrow.mutability.is_some();
        let place = match self.place(&borrow.expr, is_exclusive)? {
            Place::Value(temporary) if is_exclusive && !is_place(&borrow.expr) => {
                self.variable(Some(temporary))?
            }
            place => place,
        };
        self.borrow(place, is_exclusive)
    }

    fn assign_to(&mut self, target: &'a Expr, value: Value<'a>) -> Outcome<()> {
        match (target, value) {
            (Expr::Infer(_), _) => Ok(()),
            (Expr::Tuple(syn::ExprTuple { elems, .. }), Value::Record(_, parts))
            | (Expr::Array(syn::ExprArray { elems, .. }), Value::Array(_, parts))
                if elems.len() == parts.len() =>
            {
                elems
                    .iter()
                    .zip(parts)
                    .try_for_each(|(target, part)| self.assign_to(target, part))
            }
            (_, value) if is_place(target) => self
                .place(target, true)
                .and_then(|place| self.assign(&place, &value)),
            _ => Err(decline(
                "it has a destructuring assignment that is not known here",
            )),
        }
    }

    fn choice(&mut self, choice: &'a syn::ExprIf) -> Outcome<Value<'a>> {
        let condition: Var = self.expr(&choice.cond)?.scalar()?;
        self.branch(
            condition,
            &mut |this| this.block(&choice.then_branch),
            &mut |this| match &choice.else_branch {
                Some((_, otherwise)) => this.expr(otherwise),
                None => Ok(Value::unit()),
            },
        )
    }

    fn repeated(&mut self, repeat: &'a syn::ExprRepeat) -> Outcome<Value<'a>> {
        let (element, count) = (self.expr(&repeat.expr)?, self.written_count(&repeat.len)?);
        let (region, count) = if let Shape::Opaque = self.types.shape(count) {
            let region = self.region_at_site(Length::Dynamic);
            self.types
                .learn(region, |region| region.has_arrays = true)?;
            let count = self
                .without_witnesses(|this| this.expr(&repeat.len))?
                .scalar()?;
            let index = self.types.index();
            self.types.unify(index, self.var_types[count.0])?;
            (region, count)
        } else {
            self.array_at_site(count)?
        };
        self.note_repeated(&element, count);
        self.build(region, count, &mut |this, _| {
            this.clone_value(element.clone(), false)
        })
    }

    /// `Default::default()`
    fn is_default(&mut self, call: &syn::ExprCall) -> bool {
        matches!(&*call.func, Expr::Path(own) if own.qself.is_none()
            && matches!(self.resolve(&own.path, Namespace::Values), (crate::evaluate::names::resolve::Origin::Prelude, names) if names == ["Default", "default"]))
    }

    fn struct_literal(&mut self, literal: &'a syn::ExprStruct) -> Outcome<Value<'a>> {
        self.note_arguments(&literal.path)?;
        let constructor = self.constructor(&literal.path)?;
        let fields = match *constructor {
            Callee::Struct(_, item) => &item.fields,
            Callee::Variant(_, item, position) => &item.variants[position].fields,
            _ => return Err(unknown(&literal.path)),
        };
        let mut values = vec![None; fields.len()];
        for field in &literal.fields {
            values
                [field_position(fields, &field.member).ok_or_else(|| unknown(&field.member))?] =
                Some(self.expr(&field.expr)?);
        }
        let base = literal.rest.as_deref().map(|base| match *constructor {
            Callee::Struct(entry, _)
                if let Expr::Call(call) = base
                    && self.is_default(call) =>
            {
                self.note_seen(&call.func);
                self.declared_type(entry, &[])
                    .and_then(|ty| self.default_of(ty))
            }
            _ => self.expr(base),
        });
        if let Some(Value::Record(_, base)) = base.transpose()? {
            values
                .iter_mut()
                .zip(base)
                .for_each(|(value, base)| _ = value.get_or_insert(base));
        }
        let values = values
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| unknown(&literal.path))?;
        self.call(&constructor, values)
    }
}
