//! Describing a function of std by a few lines of Rust, which are lowered in its place.

use std::rc::Rc;

use proc_macro2::TokenStream;
use syn::{Error, Expr, Ident, Macro, Result, spanned::Spanned};

use crate::ir::{FlowKind, Ty};
use crate::known::Intrinsic;
use crate::lower::context::Lower;
use crate::lower::expressions::place::Purpose;
use crate::lower::model::scope::{Binding, Closure, Scope};
use crate::lower::model::value::{Shadow, Value};
use crate::lower::syntax::aliases::Hints;
use crate::lower::syntax::forms::{root, variable_name};
use crate::lower::syntax::macros;
use crate::lower::syntax::refusal::refuse;
use crate::lower::syntax::uses::Uses;

impl Lower<'_> {
    /// Lowers `code`, in which nothing is in scope but `operands`.
    pub fn template<'n>(
        &mut self,
        code: TokenStream,
        operands: impl IntoIterator<Item = (&'n str, Binding)>,
    ) -> Result<Value> {
        let mut scope = Scope::default();
        for (name, operand) in operands {
            // The method has taken its copy of a closure, and the code only lends that.
            let operand = match operand {
                Binding::Closure(it) if it.has_state => Binding::Closure(Rc::new(Closure {
                    expr: it.expr.clone(),
                    scope: it.scope.clone(),
                    has_state: false,
                })),
                other => other,
            };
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

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, call: &Macro) -> Result<Value> {
        match (intrinsic, &macros::arguments(call).unwrap_or_default()[..]) {
            (Intrinsic::Plain, [code]) => self
                .check_closures_only_look(code)
                .map(|()| self.with_observing_closures(code)),
            (Intrinsic::View, [code, shape]) => {
                self.check_closures_only_look(code)?;
                let (shape, value) = (self.shape(shape)?, self.with_observing_closures(code));
                if let Some(var) = value.var {
                    self.ir.vars[var].ty = shape.ty.clone();
                }
                let shadow = if shape.ty.is_inert() {
                    Shadow::None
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
            (Intrinsic::Add, [total, term]) => {
                let (term, place) = (self.expr(term)?, self.place(total, true)?);
                self.write_shadow(total, &place, &term);
                let (sum, code) = (&place.code, term.code.clone());
                let number = Value {
                    code: quote::quote_spanned!(call.span()=> __rt::number(&#sum, #code)),
                    ..term
                };
                self.ir.accumulate(
                    &place,
                    syn::BinOp::AddAssign(syn::Token![+=](call.span())),
                    number,
                    FlowKind::Add,
                );
                Ok(Value::unit())
            }
            (Intrinsic::Swap, [first, second]) => {
                let (mut first, mut second) = (self.shape(first)?, self.shape(second)?);
                if first.ty.has_exclusive() {
                    self.repoint(&first, &second);
                    self.repoint(&second, &first);
                } else {
                    self.ir.swap_shadows(&mut first, &mut second, call.span());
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
                let kind = if intrinsic == Intrinsic::Shift {
                    FlowKind::Move
                } else {
                    FlowKind::Copy
                };
                // A constant has no shadow by which a trace could learn its value.
                if intrinsic == Intrinsic::Flow
                    && !value.is_active()
                    && value.ty.is_float()
                    && variable_name(source).is_some()
                {
                    self.ir.emit_assignment(
                        &Value {
                            code: value.code.clone(),
                            ..place.clone()
                        },
                        TokenStream::new(),
                        None,
                    );
                }
                let from = self.ir.place_of(&mut value);
                self.ir.flow_over(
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
        for binding in self.scope.resolve(&Uses::of(code).names) {
            let holds_floats = |capture: &Binding| {
                capture
                    .value()
                    .is_some_and(|value| value.writable && !value.ty.is_inert())
            };
            if let Binding::Closure(closure) = binding
                && self.changes_captures(&closure, Hints::Taken)
                && closure.captures().iter().any(holds_floats)
            {
                let way_out = "make the change in a `for` loop of its own";
                return Err(refuse(
                    &closure.expr,
                    "through a test or a comparison that may change a variable",
                    way_out,
                ));
            }
        }
        Ok(())
    }

    fn write_shadow(&mut self, target: &Expr, place: &Value, value: &Value) {
        if value.is_active() && root(target).is_some_and(|name| self.scope.variable(name).is_some())
        {
            self.vary(target, place, true);
        }
    }

    /// The derivative and the type of an expression that is never run.
    fn shape(&mut self, shape: &Expr) -> Result<Value> {
        match shape {
            Expr::Tuple(tuple) => tuple
                .elems
                .iter()
                .map(|field| self.shape(field))
                .collect::<Result<_>>()
                .map(Value::tuple),
            Expr::Call(some) => self
                .shape(&some.args[0])
                .map(|held| Value::holding(held.code.clone(), held)),
            other => self.place_for(Purpose::Describe, other, true),
        }
    }
}
