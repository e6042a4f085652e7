//! Values with shadows of their own, and values that are kept for later.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;

use super::code::Builder;
use crate::ir::{FlowKind, Place, ShadowType, Step, Stmt, Ty, VarId};
use crate::lower::model::value::{Shadow, Value, can_alias, value_type};
use crate::lower::syntax::forms::{bare, is_place};

impl Builder {
    /// Evaluates `value` now, into a temporary with its own copy of the derivative.
    /// A `&mut` still has that of its target.
    pub fn copy(&mut self, value: Value) -> Value {
        if !value.is_active() || !matches!(value.ty, Ty::Exclusive(_)) {
            return self.with_own_shadow(value);
        }
        let copy = self.evaluate(value.code, value.ty);
        Value {
            shadow: value.shadow,
            fresh: false,
            ..copy
        }
    }

    fn with_own_shadow(&mut self, value: Value) -> Value {
        let copy = self.evaluate(value.code.clone(), value.ty.clone());
        match copy.var {
            Some(var) if value.is_active() => {
                self.vars[var].origin = value.origin.clone().filter(|_| value.ty.is_float());
                self.give_shadow(var, &value);
                self.fresh_value(var, true)
            }
            _ => copy,
        }
    }

    /// Declares the shadow of `var`, which has just been initialised from `value`.
    pub fn give_shadow(&mut self, var: VarId, value: &Value) {
        let name = self.name(var);
        self.stmts
            .push(Stmt::Declare(var, Some(ShadowType::OfValue(quote!(#name)))));
        let kind = value.flow_kind();
        let checked = self.may_hold_borrow(value);
        self.flow_into(var.into(), &value.shadow, kind, checked, name.span());
    }

    /// Writes through a copy of such a value would go unseen, so rustc must check the copy even if nothing needs it.
    pub fn may_hold_borrow(&self, value: &Value) -> bool {
        let is_named = value.var.is_some() || matches!(value.shadow, Shadow::Parts(_));
        value.ty.has_exclusive()
            || value.ty.has_unknown()
                && (value.writable || is_named && self.is_in_untyped_parameter(value))
    }

    pub fn is_in_untyped_parameter(&self, value: &Value) -> bool {
        let is_inside = |place: &&Place| self.vars[place.root].is_untyped_parameter;
        value.shadow.places().iter().any(is_inside)
    }

    /// `value` in a variable, valid however long it is kept and whatever is written meanwhile.
    pub fn keep(&mut self, value: Value) -> Value {
        let value = self.with_own_fields(value);
        if has_opaque_constant(&value) {
            let kept = self.evaluate(value.code.clone(), value.ty.clone());
            return self.with_copied_fields(kept, &value);
        }
        if !can_alias(&value) {
            return self.copy(value);
        }
        if value.var.is_some_and(|var| !self.vars[var].mutable) {
            return value;
        }
        let kept = self.evaluate(value.code.clone(), value.ty.clone());
        Value {
            code: kept.code,
            var: kept.var,
            fresh: false,
            fields: None,
            ..value
        }
    }

    /// `kept`, which has just been initialised from `tuple`, with a shadow for each field that had one.
    pub fn with_copied_fields(&mut self, kept: Value, tuple: &Value) -> Value {
        let shadow = self.copy_fields(&Value {
            code: kept.code.clone(),
            ..tuple.clone()
        });
        Value {
            shadow,
            fresh: false,
            ..kept
        }
    }

    fn copy_fields(&mut self, value: &Value) -> Shadow {
        let mut shadow = Shadow::None;
        if let (Shadow::Parts(_), Ty::Tuple(fields)) = (&value.shadow, &value.ty) {
            for position in 0..fields.len() {
                shadow.insert(
                    &[Step::position(position)],
                    self.copy_fields(&field_of(value, position)),
                );
            }
        } else if value.is_active() {
            let part = self.zero_part(value);
            let checked = value.writable && value.ty.has_unknown();
            self.flow_into(
                part.clone(),
                &value.shadow,
                FlowKind::Copy,
                checked,
                value.span(),
            );
            shadow = Shadow::At(part);
        }
        shadow
    }

    /// A tuple that holds a `&mut` shares its fields' shadows, so the other fields need copies to share.
    pub fn with_own_fields(&mut self, value: Value) -> Value {
        let is_mixed = matches!(value.ty, Ty::Tuple(_)) && value.ty.has_exclusive();
        let Some(fields) = value.fields.clone().filter(|_| is_mixed) else {
            return value;
        };
        let own = |field: Value| {
            if field.ty.has_exclusive() || field.ty.is_inert() {
                return self.with_own_fields(field);
            }
            let copy = self.copy(field);
            self.scratch(copy)
        };
        Value::tuple(fields.into_iter().map(own).collect())
    }

    /// `value` with its derivative in one place, which a run-time index can step into.
    pub fn whole(&mut self, value: Value) -> Value {
        if matches!(value.shadow, Shadow::Parts(_)) {
            self.copy(value)
        } else {
            value
        }
    }

    /// The one place that holds the derivative of `value` right now.
    pub fn place_of(&mut self, value: &mut Value) -> Option<Place> {
        match &value.shadow {
            Shadow::None => return None,
            Shadow::At(place) => return Some(place.clone()),
            Shadow::Parts(_) => *value = self.copy(value.clone()),
            Shadow::Choice(..) => {
                let gathered = self.temporary("chosen", value.ty.peeled().clone(), value.span());
                self.stmts
                    .push(Stmt::Declare(gathered, Some(value_type(value))));
                self.flow_into(
                    gathered.into(),
                    &value.shadow,
                    FlowKind::Copy,
                    false,
                    value.span(),
                );
                return Some(gathered.into());
            }
        }
        self.place_of(value)
    }

    /// A shadow that stays right while a loop runs over the value.
    pub fn keep_for_loop(&mut self, value: Value) -> Value {
        if can_alias(&value) && !matches!(value.shadow, Shadow::Parts(_)) {
            value
        } else {
            self.copy(value)
        }
    }

    /// Makes a temporary writable, as Rust's own are.
    pub fn scratch(&mut self, temporary: Value) -> Value {
        let Some(var) = temporary.var else {
            return temporary;
        };
        self.vars[var].mutable = true;
        if temporary.is_active() && matches!(temporary.ty, Ty::Exclusive(_)) {
            return temporary;
        }
        if !temporary.is_active() && !temporary.ty.is_inert() && !temporary.ty.has_exclusive() {
            self.give_shadow(var, &temporary);
        }
        self.variable_value(var, !temporary.ty.has_exclusive() || temporary.is_active())
    }

    /// The result of `code`, whose derivative is that of `source`.
    pub fn derived(
        &mut self,
        code: proc_macro2::TokenStream,
        ty: Ty,
        source: Value,
        kind: FlowKind,
    ) -> Value {
        let result = self.evaluate(code, ty);
        let Some(var) = result
            .var
            .filter(|_| source.is_active() && !result.ty.is_inert())
        else {
            return result;
        };
        self.stmts.push(Stmt::Declare(
            var,
            Some(ShadowType::OfValue(result.code.clone())),
        ));
        self.flow_into(var.into(), &source.shadow, kind, false, result.span());
        self.fresh_value(var, true)
    }

    /// A new struct or enum.
    pub fn record(
        &mut self,
        code: proc_macro2::TokenStream,
        fields: &[(Vec<Step>, Value)],
    ) -> Value {
        let lends = |(_, field): &(_, Value)| field.is_active() && field.ty.has_exclusive();
        let built = self.copy(Value {
            writable: fields.iter().any(lends),
            ..Value::aggregate(code, Ty::Unknown, fields)
        });
        if let Some(var) = built.var {
            let references = fields
                .iter()
                .filter(|(_, field)| field.ty.is_large_reference());
            self.vars[var].references = references.map(|(path, _)| path.clone()).collect();
        }
        built
    }

    /// The value of `written`, with a shadow of its own if it is a temporary such as `(a, b)`, `Some(a)` or `&v[1..]`.
    pub fn own_temporary(&mut self, written: &Expr, value: Value) -> Value {
        let is_temporary = !is_place(written) || is_shared_borrow(written);
        if !is_temporary || value.var.is_some() || !value.is_active() || value.ty.has_exclusive() {
            return value;
        }
        let copy = self.copy(value);
        self.scratch(copy)
    }

    /// `value` moved to a temporary, so that a `ref mut` does not reach what it was read from.
    pub fn moved(&mut self, value: Value) -> Value {
        if value.ty.has_exclusive() {
            return self.with_own_fields(value);
        }
        let copy = self.copy(value);
        match copy.var {
            // A shadow would keep plain methods from being called on it.
            Some(var) if !copy.is_active() && copy.ty.has_unknown() => {
                self.vars[var].mutable = true;
                self.variable_value(var, false)
            }
            _ => self.scratch(copy),
        }
    }

    /// A tuple that holds a `&mut` is never copied, so it copies its other fields as it is made.
    pub fn tuple(&mut self, fields: Vec<Value>) -> Value {
        if !fields.iter().any(|field| field.ty.has_exclusive()) {
            return Value::tuple(fields);
        }
        let own = |field: Value| {
            if field.ty.has_exclusive() || !field.is_active() {
                return field;
            }
            let copy = self.copy(field);
            self.scratch(copy)
        };
        Value::tuple(fields.into_iter().map(own).collect())
    }

    /// The shadow of a value that holds a `&mut`, in which constant floats have one too, since they may be written.
    pub fn with_writable_parts(&mut self, value: &Value) -> Shadow {
        if !value.ty.has_exclusive() && !value.is_active() && value.ty.has_floats() {
            return Shadow::At(self.zero_part(value));
        }
        let Some(fields) = value.fields.as_ref().filter(|_| value.ty.has_exclusive()) else {
            return value.shadow.clone();
        };
        let mut shadow = Shadow::None;
        for (position, field) in fields.iter().enumerate() {
            let step = match value.ty {
                Ty::Optional(_) => Step::PAYLOAD,
                _ => Step::position(position),
            };
            shadow.insert(&[step], self.with_writable_parts(field));
        }
        shadow
    }

    /// Gives a shadow to each constant field of a `tuple` that was chosen beside a `&mut`.
    /// Only the joined value shows the type of a field such as `None`.
    pub fn complete_choices(&mut self, tuple: &Value, path: &[Step], choices: &mut [Shadow]) {
        let Ty::Tuple(fields) = &tuple.ty else { return };
        for position in 0..fields.len() {
            let field = field_of(tuple, position);
            let path = [path, &[Step::position(position)]].concat();
            if field.ty.has_exclusive() || field.ty.is_inert() {
                self.complete_choices(&field, &path, choices);
                continue;
            }
            for choice in &mut *choices {
                if let Shadow::None = path.iter().fold(choice.clone(), Shadow::then) {
                    choice.insert(&path, Shadow::At(self.zero_part(&field)));
                }
            }
        }
    }

    fn zero_part(&mut self, value: &Value) -> Place {
        let part = self.temporary("part", value.ty.clone(), value.span());
        let ty = ShadowType::OfValue(value.code.clone());
        self.stmts.push(Stmt::Declare(part, Some(ty)));
        part.into()
    }

    /// A variable that a loop builds up. It has a shadow from the start.
    pub fn accumulator(&mut self, start: TokenStream, ty: Ty) -> Value {
        let start = self.evaluate(start, ty);
        self.scratch(start)
    }

    /// The accumulator's final value. It is constant unless something flowed into it.
    pub fn finished(&mut self, accumulator: Value, is_active: bool) -> Value {
        let ty = accumulator
            .var
            .map_or(Ty::Unknown, |var| self.vars[var].ty.clone());
        let value = Value {
            ty,
            fresh: true,
            ..accumulator
        };
        self.copy(if is_active { value } else { value.constant() })
    }
}

/// Whether it is a tuple with a constant of unknown type. A shadow of the whole might not exist,
/// and would keep plain methods from being called on that field.
pub fn has_opaque_constant(value: &Value) -> bool {
    let (Shadow::Parts(_), Ty::Tuple(fields)) = (&value.shadow, &value.ty) else {
        return false;
    };
    let is_or_has_one = |position| {
        let field = field_of(value, position);
        !field.is_active() && field.ty.is_unknown() || has_opaque_constant(&field)
    };
    !value.ty.has_exclusive() && (0..fields.len()).any(is_or_has_one)
}

fn field_of(tuple: &Value, position: usize) -> Value {
    let (code, index) = (&tuple.code, syn::Index::from(position));
    tuple.clone().part(
        Step::position(position),
        quote!(#code.#index),
        tuple.ty.field(position),
    )
}

pub fn is_shared_borrow(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Reference(borrow) if borrow.mutability.is_none())
}
