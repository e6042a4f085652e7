//! Describing a function of std by a few lines of Rust, which are lowered in its place.
//!
//! A few intrinsics say what Rust cannot:
//!
//! - `__plain!(code)` runs code and touches no shadow.
//! - `__view!(code, shape)` is the value of `code`, whose derivative is laid out as that of `shape`.
//! - `__flow!(place, value)` and `__shift!(place, value)` copy or move a derivative alone.
//! - `__swap!(place, place)` exchanges two derivatives.
//! - `__add!(place, value)` is `+=` on numbers of any type.

use std::rc::Rc;

use proc_macro2::TokenStream;
use syn::{Error, Expr, Ident, Macro, Result, spanned::Spanned};

use super::effects::Uses;
use super::scope::{Binding, Scope};
use super::syntax::{root, variable_name};
use super::{Lower, Value, closure::Closure, macros, stream::Stream};
use crate::ir::{FlowKind, Stmt, Ty};

pub fn is_intrinsic(call: &Macro) -> bool {
    ["__plain", "__view", "__flow", "__shift", "__swap", "__add"]
        .iter()
        .any(|name| call.path.is_ident(name))
}

impl From<Value> for Binding {
    fn from(value: Value) -> Binding {
        Binding::Operand(Rc::new(value))
    }
}

impl From<Rc<Closure>> for Binding {
    fn from(closure: Rc<Closure>) -> Binding {
        Binding::Closure(closure)
    }
}

impl From<Stream> for Binding {
    fn from(stream: Stream) -> Binding {
        Binding::Stream(Rc::new(stream))
    }
}

impl Lower<'_> {
    /// Lowers `code`, in which nothing is in scope but `operands`.
    pub(super) fn template<'n>(
        &mut self,
        code: TokenStream,
        operands: impl IntoIterator<Item = (&'n str, Binding)>,
    ) -> Result<Value> {
        let mut scope = Scope::default();
        for (name, operand) in operands {
            scope.bind(&Ident::new(name, code.span()), operand);
        }
        let stmts = syn::parse::Parser::parse2(syn::Block::parse_within, code)?;
        let value = self.in_scope(scope, |this| this.statements(&stmts, &Ty::Unknown));
        value.map(|value| {
            if value.code.is_empty() {
                Value::unit()
            } else {
                value
            }
        })
    }

    pub(super) fn intrinsic(&mut self, call: &Macro) -> Result<Value> {
        let name = call
            .path
            .get_ident()
            .map(Ident::to_string)
            .unwrap_or_default();
        match (
            name.as_str(),
            &macros::arguments(call).unwrap_or_default()[..],
        ) {
            ("__plain", [code]) => self
                .check_closures_only_look(code)
                .map(|()| self.plain(code)),
            ("__view", [code, shape]) => {
                self.check_closures_only_look(code)?;
                let (shape, value) = (self.shape(shape)?, self.plain(code));
                if let Some(var) = value.var {
                    self.vars[var].ty = shape.ty.clone();
                }
                let shadow = if shape.ty.is_inert() {
                    super::Shadow::None
                } else {
                    shape.shadow
                };
                Ok(Value {
                    code: value.code,
                    var: value.var,
                    fresh: false,
                    fields: None,
                    shadow,
                    ..shape
                })
            }
            ("__add", [total, term]) => {
                let (term, place) = (self.expr(term)?, self.place(total, true)?);
                self.write_shadow(total, &place, &term);
                let (sum, code) = (&place.code, term.code.clone());
                let number = Value {
                    code: quote::quote_spanned!(call.span()=> __rt::number(&#sum, #code)),
                    ..term
                };
                self.accumulate(
                    &place,
                    syn::BinOp::AddAssign(syn::Token![+=](call.span())),
                    number,
                    FlowKind::Add,
                );
                Ok(Value::unit())
            }
            ("__swap", [first, second]) => {
                let (mut first, mut second) = (self.shape(first)?, self.shape(second)?);
                if first.ty.has_exclusive() {
                    self.repoint(&first, &second);
                    self.repoint(&second, &first);
                } else {
                    self.swap_shadows(&mut first, &mut second, call.span());
                }
                Ok(Value::unit())
            }
            (_, [target, source]) => {
                let (mut value, place) = (self.shape(source)?, self.shape(target)?);
                if place.ty.has_exclusive() {
                    // What is left empty points nowhere that can be read.
                    if value.ty != Ty::UNIT {
                        self.repoint(&place, &value);
                    }
                    return Ok(Value::unit());
                }
                self.write_shadow(target, &place, &value);
                let kind = if name == "__shift" {
                    FlowKind::Move
                } else {
                    FlowKind::Copy
                };
                // A constant has no shadow by which a trace could learn its value.
                if name == "__flow"
                    && !value.is_active()
                    && value.ty.is_float()
                    && variable_name(source).is_some()
                {
                    self.emit_assignment(
                        &Value {
                            code: value.code.clone(),
                            ..place.clone()
                        },
                        TokenStream::new(),
                        None,
                    );
                }
                let from = self.place_of(&mut value);
                self.flow_over(
                    &place.shadow,
                    from,
                    kind,
                    place.ty.has_unknown(),
                    call.span(),
                );
                Ok(Value::unit())
            }
            _ => Err(Error::new_spanned(
                call,
                "this macro is internal to #[differentiate]",
            )),
        }
    }

    /// A closure that runs as plain code could store a float of its argument's without the derivative.
    fn check_closures_only_look(&self, code: &Expr) -> Result<()> {
        for binding in self.resolve(&Uses::of(code).names) {
            let holds_floats = |capture: &Binding| {
                capture
                    .value()
                    .is_some_and(|value| value.writable && !value.ty.is_inert())
            };
            if let Binding::Closure(closure) = binding
                && self.changes_captures(&closure)
                && closure.captures().iter().any(holds_floats)
            {
                let way_out = "make the change in a `for` loop of its own";
                return Err(super::refuse(
                    &closure.expr,
                    "through a test or a comparison that may change a variable",
                    way_out,
                ));
            }
        }
        Ok(())
    }

    fn swap_shadows(&mut self, first: &mut Value, second: &mut Value, span: proc_macro2::Span) {
        let (Some(one), Some(other)) = (self.place_of(first), self.place_of(second)) else {
            return;
        };
        let spare = self.temporary("swapped", Ty::Unknown, span);
        self.stmts
            .push(Stmt::Declare(spare, Some(super::value::value_type(first))));
        self.flow_into(
            spare.into(),
            &super::Shadow::At(one),
            FlowKind::Move,
            false,
            span,
        );
        self.flow_over(&first.shadow, Some(other), FlowKind::Move, true, span);
        self.flow_over(
            &second.shadow,
            Some(spare.into()),
            FlowKind::Move,
            true,
            span,
        );
    }

    fn write_shadow(&mut self, target: &Expr, place: &Value, value: &Value) {
        if value.is_active() && root(target).is_some_and(|name| self.scope.variable(name).is_some())
        {
            self.vary(target, place, true);
        }
    }

    /// The derivative and the type of an expression that is never run.
    fn shape(&mut self, shape: &Expr) -> Result<Value> {
        let outer = std::mem::replace(&mut self.is_shape, true);
        let value = match shape {
            Expr::Tuple(tuple) => tuple
                .elems
                .iter()
                .map(|field| self.shape(field))
                .collect::<Result<_>>()
                .map(Value::tuple),
            Expr::Call(some) => self.shape(&some.args[0]).map(|held| {
                Value::aggregate(
                    held.code.clone(),
                    held.ty.clone().optional(),
                    &[(vec![crate::ir::Step::PAYLOAD], held)],
                )
            }),
            other => self.place(other, true),
        };
        self.is_shape = outer;
        value
    }
}
