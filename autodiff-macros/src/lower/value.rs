//! The result of lowering an expression, and moving derivatives between such results.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;

use super::Lower;
use crate::ir::{
    Arm, Block, Branch, Flow, FlowKind, Form, Place, ShadowType, Step, Stmt, Ty, VarId,
};

#[derive(Clone, Default)]
pub struct Value {
    /// A variable, a literal, a place, or a constructor or borrow of those. It has no side effect.
    pub code: TokenStream,
    pub ty: Ty,
    pub shadow: Shadow,
    pub hold: Hold,
    /// Whether it can be assigned to or borrowed mutably.
    pub writable: bool,
    /// The variable that `code` is.
    pub var: Option<VarId>,
    /// Whether `var` is a temporary that nothing else refers to.
    pub fresh: bool,
    /// Where it lies within a sequence of floats.
    pub origin: Option<Place>,
    /// The fields of a tuple that has not been built yet, or what such a `Some` holds if that has a `&mut`.
    pub fields: Option<Vec<Value>>,
}

/// Where a value's derivative is kept.
#[derive(Clone, Default)]
pub enum Shadow {
    #[default]
    None,
    At(Place),
    /// An aggregate whose parts are kept apart. Missing parts are constant.
    Parts(Vec<(Step, Shadow)>),
    /// A `&mut` chosen at run time: the variable holds one more than the index of the choice.
    Choice(VarId, Vec<Shadow>),
}

/// How long a shadow can stand for a value that was read from it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Hold {
    /// Always: it is never written.
    #[default]
    Frozen,
    /// While the value is borrowed, since the borrow checker keeps writers out.
    Owned,
    /// Until the next write: the value may be a reference that outlives its place.
    Volatile,
}

impl Value {
    pub fn plain(code: impl ToTokens, ty: Ty) -> Value {
        Value {
            code: code.into_token_stream(),
            ty,
            ..Value::default()
        }
    }

    pub fn unit() -> Value {
        Value::plain(quote!(()), Ty::UNIT)
    }

    /// Something built from `parts`, each at its own path.
    pub fn aggregate(code: TokenStream, ty: Ty, parts: &[(Vec<Step>, Value)]) -> Value {
        let mut shadow = Shadow::None;
        for (path, part) in parts {
            shadow.insert(path, part.shadow.clone());
        }
        let hold = parts
            .iter()
            .map(|(_, part)| part.hold)
            .fold(Hold::Frozen, |a, b| if a > b { a } else { b });
        Value {
            shadow,
            hold,
            ..Value::plain(code, ty)
        }
    }

    pub fn tuple(fields: Vec<Value>) -> Value {
        let codes = fields.iter().map(|field| &field.code);
        let ty = Ty::Tuple(fields.iter().map(|field| field.ty.clone()).collect());
        let parts: Vec<_> = fields
            .iter()
            .enumerate()
            .map(|(i, field)| (vec![Step::position(i)], field.clone()))
            .collect();
        Value {
            fields: Some(fields.clone()),
            ..Value::aggregate(quote!((#(#codes,)*)), ty, &parts)
        }
    }

    pub fn is_active(&self) -> bool {
        !matches!(self.shadow, Shadow::None)
    }

    /// How its derivative is handed on: nothing reads that of a temporary again.
    pub fn flow_kind(&self) -> FlowKind {
        if self.fresh {
            FlowKind::Move
        } else {
            FlowKind::Copy
        }
    }

    /// The same derivative under other code: a borrow, a dereference, a copy.
    pub fn seen_as(self, code: TokenStream, ty: Ty) -> Value {
        let shadow = if ty.is_inert() {
            Shadow::None
        } else {
            self.shadow
        };
        Value {
            code,
            ty,
            shadow,
            var: None,
            fresh: false,
            fields: None,
            ..self
        }
    }

    pub fn part(self, step: Step, code: TokenStream, ty: Ty) -> Value {
        let is_positional = matches!(step, Step::Index(_) | Step::Range(..));
        let origin = self
            .origin
            .clone()
            .filter(|_| is_positional)
            .map(|origin| origin.then(step.clone()));
        let shadow = self.shadow.clone().then(&step);
        Value {
            shadow,
            origin,
            ..self
        }
        .seen_as(code, ty)
    }

    pub fn constant(self) -> Value {
        Value {
            shadow: Shadow::None,
            fields: None,
            fresh: false,
            ..self
        }
    }

    pub fn span(&self) -> Span {
        self.code.span()
    }
}

impl Shadow {
    pub fn then(self, step: &Step) -> Shadow {
        match self {
            Shadow::None => Shadow::None,
            Shadow::At(place) => Shadow::At(place.then(step.clone())),
            Shadow::Parts(parts) => parts
                .into_iter()
                .find(|(at, _)| at == step)
                .map(|(_, part)| part)
                .unwrap_or_default(),
            Shadow::Choice(which, choices) => Shadow::Choice(
                which,
                choices
                    .into_iter()
                    .map(|choice| choice.then(step))
                    .collect(),
            ),
        }
    }

    pub fn with_roots(self, change: &mut impl FnMut(VarId) -> VarId) -> Shadow {
        match self {
            Shadow::None => Shadow::None,
            Shadow::At(Place { root, path }) => Shadow::At(Place {
                root: change(root),
                path,
            }),
            Shadow::Parts(parts) => Shadow::Parts(
                parts
                    .into_iter()
                    .map(|(step, part)| (step, part.with_roots(change)))
                    .collect(),
            ),
            Shadow::Choice(which, choices) => Shadow::Choice(
                which,
                choices
                    .into_iter()
                    .map(|choice| choice.with_roots(change))
                    .collect(),
            ),
        }
    }

    pub fn insert(&mut self, path: &[Step], part: Shadow) {
        let (Some((step, rest)), false) = (path.split_first(), matches!(part, Shadow::None)) else {
            if path.is_empty() {
                *self = part;
            }
            return;
        };
        if !matches!(self, Shadow::Parts(_)) {
            *self = Shadow::Parts(Vec::new());
        }
        let Shadow::Parts(parts) = self else { return };
        let position = parts
            .iter()
            .position(|(at, _)| at == step)
            .unwrap_or_else(|| {
                parts.push((step.clone(), Shadow::None));
                parts.len() - 1
            });
        parts[position].1.insert(rest, part);
    }

    pub fn places(&self) -> Vec<&Place> {
        match self {
            Shadow::None => Vec::new(),
            Shadow::At(place) => vec![place],
            Shadow::Parts(parts) => parts.iter().flat_map(|(_, part)| part.places()).collect(),
            Shadow::Choice(_, choices) => choices.iter().flat_map(Shadow::places).collect(),
        }
    }
}

impl Lower<'_> {
    /// Evaluates plain code now, into a temporary without a shadow.
    pub(super) fn evaluate(&mut self, code: TokenStream, ty: Ty) -> Value {
        let var = self.described(&super::names::key_words(&code), ty, code.span());
        self.stmts.push(Stmt::define(var, code));
        self.fresh_value(var, false)
    }

    pub(super) fn fresh_value(&self, var: VarId, tracked: bool) -> Value {
        Value {
            fresh: true,
            ..self.variable_value(var, tracked)
        }
    }

    /// Evaluates `value` now, into a temporary with its own copy of the derivative.
    pub(super) fn copy(&mut self, value: Value) -> Value {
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
    pub(super) fn give_shadow(&mut self, var: VarId, value: &Value) {
        let name = self.name(var);
        self.stmts
            .push(Stmt::Declare(var, Some(ShadowType::OfValue(quote!(#name)))));
        let kind = value.flow_kind();
        // A copy of unknown type may be a `&mut`, and writes through it would go unseen.
        let checked = value.writable && value.ty.has_unknown() || value.ty.has_exclusive();
        self.flow_into(var.into(), &value.shadow, kind, checked, name.span());
    }

    /// `value` in a variable, valid however long it is kept and whatever is written meanwhile.
    pub(super) fn keep(&mut self, value: Value) -> Value {
        let value = self.with_own_fields(value);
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

    /// A tuple that holds a `&mut` shares its fields' shadows, so the other fields need copies to share.
    pub(super) fn with_own_fields(&mut self, value: Value) -> Value {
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
    pub(super) fn whole(&mut self, value: Value) -> Value {
        if matches!(value.shadow, Shadow::Parts(_)) {
            self.copy(value)
        } else {
            value
        }
    }

    /// The one place that holds the derivative of `value` right now.
    pub(super) fn place_of(&mut self, value: &mut Value) -> Option<Place> {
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

    /// Fills a shadow that is still zero.
    pub(super) fn flow_into(
        &mut self,
        to: Place,
        from: &Shadow,
        kind: FlowKind,
        checked: bool,
        span: Span,
    ) {
        match from {
            Shadow::None => {}
            Shadow::At(from) => self.stmts.push(Stmt::Flow(Flow {
                fills: to.path.is_empty(),
                to,
                from: Some(from.clone()),
                kind,
                checked,
                span,
            })),
            Shadow::Parts(parts) => {
                for (step, part) in parts {
                    self.flow_into(
                        to.clone().then(step.clone()),
                        part,
                        FlowKind::Copy,
                        checked,
                        span,
                    );
                }
            }
            Shadow::Choice(which, choices) => self.for_choice(*which, choices, |this, choice| {
                this.flow_into(to.clone(), choice, kind, checked, span);
            }),
        }
    }

    /// Overwrites or adds to a shadow that is in use.
    pub(super) fn flow_over(
        &mut self,
        to: &Shadow,
        from: Option<Place>,
        kind: FlowKind,
        checked: bool,
        span: Span,
    ) {
        match to {
            Shadow::None => {}
            Shadow::At(to) => self.stmts.push(Stmt::Flow(Flow {
                fills: false,
                to: to.clone(),
                from,
                kind,
                checked,
                span,
            })),
            Shadow::Parts(parts) => {
                for (step, part) in parts {
                    self.flow_over(
                        part,
                        from.clone().map(|from| from.then(step.clone())),
                        kind,
                        checked,
                        span,
                    );
                }
            }
            Shadow::Choice(which, choices) => self.for_choice(*which, choices, |this, choice| {
                this.flow_over(choice, from.clone(), kind, checked, span);
            }),
        }
    }

    pub(super) fn for_choice(
        &mut self,
        which: VarId,
        choices: &[Shadow],
        mut build: impl FnMut(&mut Self, &Shadow),
    ) {
        let span = self.name(which).span();
        let mut arms = Vec::new();
        for (index, choice) in choices.iter().chain([&Shadow::None]).enumerate() {
            let outer = std::mem::take(&mut self.stmts);
            build(self, choice);
            let block = Block {
                stmts: std::mem::replace(&mut self.stmts, outer),
                tail: quote!(),
            };
            let number = Literal::usize_unsuffixed(index + 1);
            let pattern = if index < choices.len() {
                quote!(#number)
            } else {
                quote!(_)
            };
            arms.push(Arm {
                flag: self.temporary("took", Ty::Discrete, span),
                pattern,
                block,
            });
        }
        let result = self.temporary("v", Ty::UNIT, span);
        self.stmts.push(Stmt::Branch(Branch {
            result,
            form: Form::Match(self.name(which).into_token_stream()),
            arms,
        }));
    }
}

/// Whether a new immutable variable can share the shadow of `value` instead of copying it.
pub fn can_alias(value: &Value) -> bool {
    match &value.shadow {
        Shadow::None => true,
        _ if value.ty.has_exclusive() => true,
        Shadow::Parts(_) => false,
        _ => {
            value.hold == Hold::Frozen
                || value.hold == Hold::Owned && matches!(value.ty, Ty::Shared(_))
        }
    }
}

/// The type of the shadow of `value`, which is that of its target if it is a `&mut`.
pub fn value_type(value: &Value) -> ShadowType {
    let code = &value.code;
    ShadowType::OfValue(if matches!(value.ty, Ty::Exclusive(_)) {
        quote!(*#code)
    } else {
        quote!(#code)
    })
}
