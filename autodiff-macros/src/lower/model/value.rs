//! The result of lowering an expression: plain code, and where its derivative is kept.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;

use crate::ir::{FlowKind, Place, ShadowType, Step, Ty, VarId};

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

    /// `code` is a `Some` or an `Ok` of `held`.
    pub fn holding(code: TokenStream, held: Value) -> Value {
        Value::aggregate(
            code,
            held.ty.clone().optional(),
            &[(vec![Step::PAYLOAD], held)],
        )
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

/// What a body is lowered for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Derivative,
    /// The place that it returns a reference to. Shared references are then followed through
    /// branches, as exclusive ones always are.
    Place,
}
