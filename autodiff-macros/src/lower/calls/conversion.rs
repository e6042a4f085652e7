//! A closure that is handed to another function becomes a differentiated function itself, whose
//! captures are one more parameter.

use std::rc::Rc;

use syn::{ExprClosure, Result, ReturnType, spanned::Spanned};

use crate::ir::{FlowKind, Function, Param, Place, ShadowType, Step, Stmt, Ty, VarId};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Closure, Scope, Variable};
use crate::lower::model::value::{Hold, Shadow, Value, value_type};
use crate::lower::syntax::forms::root;
use crate::lower::syntax::refusal::refuse;
use crate::lower::syntax::uses::Uses;

/// A differentiated variable that a closure uses.
struct Capture {
    value: Value,
    slot: Place,
}

impl Capture {
    /// The fields that hold the `written` places, each with its slot. Rust captures only those, so
    /// another argument of the same call may write the others.
    fn written_parts(&self, written: &[Place]) -> Vec<(Shadow, Place)> {
        let inside = written
            .iter()
            .filter_map(|place| place.path.strip_prefix(&self.slot.path[..]));
        let mut paths: Vec<&[Step]> = inside.map(leading_fields).collect();
        paths.sort_by_key(|path| path.len());
        let mut parts: Vec<(Shadow, Place)> = Vec::new();
        for path in paths {
            let slot = self.slot.clone().along(path);
            if !parts.iter().any(|(_, it)| slot.path.starts_with(&it.path)) {
                parts.push((
                    path.iter().fold(self.value.shadow.clone(), Shadow::then),
                    slot,
                ));
            }
        }
        parts
    }
}

fn leading_fields(path: &[Step]) -> &[Step] {
    let is_fixed = |step: &&Step| matches!(step, Step::Field(_) | Step::Variant(_));
    let fixed = &path[..path.iter().take_while(is_fixed).count()];
    let last = fixed
        .iter()
        .rposition(|step| matches!(step, Step::Field(_)));
    &fixed[..last.map_or(0, |last| last + 1)]
}

impl Lower<'_> {
    /// Compiles a closure for another function to call. Returns it with what it may write of its captures.
    pub fn convert(
        &mut self,
        closure: &Closure,
        literal: &ExprClosure,
    ) -> Result<(Function, Vec<(Shadow, Place)>)> {
        self.captures
            .note_call(closure, &mut self.ir, &mut self.findings);
        let environment = self.ir.temporary("captured", Ty::Unknown, literal.span());
        let captures = self.gather_captures(closure, environment)?;
        let scope = relocate(&closure.scope, &captures, self.context.is_parallel);
        let outer = (
            std::mem::take(&mut self.ir.stmts),
            std::mem::take(&mut self.targets),
        );
        let function = self.in_scope(scope, |this| this.closure_function(literal, environment));
        (self.ir.stmts, self.targets) = outer;
        let function = function?;
        let mut written = Vec::new();
        function.body.walk(&mut |stmt| {
            written.extend(
                stmt.accesses()
                    .1
                    .into_iter()
                    .filter(|place| place.root == environment)
                    .cloned(),
            )
        });
        let parts = captures.iter().flat_map(|it| it.written_parts(&written));
        Ok((function, parts.collect()))
    }

    fn gather_captures(&mut self, closure: &Closure, environment: VarId) -> Result<Vec<Capture>> {
        let (mut captures, mut types): (Vec<Capture>, _) = (Vec::new(), Vec::new());
        let mut rest = Place::from(environment);
        for binding in closure
            .captures()
            .iter()
            .filter(|binding| binding.is_active())
        {
            let Some(value) = binding.value() else {
                return Err(refuse(
                    &closure.expr,
                    "from an iterator into this closure",
                    "collect the iterator first",
                ));
            };
            if captures
                .iter()
                .any(|capture| capture.value.code.to_string() == value.code.to_string())
            {
                continue;
            }
            types.push(match (binding, &value.shadow) {
                (Binding::ClosureParameter(..), Shadow::At(place)) => {
                    ShadowType::OfShadow(place.clone())
                }
                _ => value_type(value),
            });
            captures.push(Capture {
                value: value.clone(),
                slot: rest.clone().then(Step::position(0)),
            });
            rest = rest.then(Step::position(1));
        }
        self.ir
            .stmts
            .push(Stmt::Declare(environment, Some(ShadowType::List(types))));
        for Capture { value, slot } in &captures {
            self.ir.flow_into(
                slot.clone(),
                &value.shadow,
                FlowKind::Copy,
                false,
                closure.expr.span(),
            );
        }
        Ok(captures)
    }

    fn closure_function(&mut self, literal: &ExprClosure, environment: VarId) -> Result<Function> {
        let mut params = Vec::new();
        for input in &literal.inputs {
            let annotation = if let syn::Pat::Type(typed) = input {
                Some((*typed.ty).clone())
            } else {
                None
            };
            let var = self.ir.temporary(
                "argument",
                annotation.as_ref().map_or(Ty::Unknown, |ty| self.ty(ty)),
                input.span(),
            );
            self.ir.vars[var].is_untyped_parameter =
                self.ir.vars[var].ty == Ty::Unknown && !self.context.is_parallel;
            self.ir.vars[var].annotation = annotation;
            // One that is written through is a `&mut`, whatever its annotation leaves unsaid.
            let uses = Uses::of(&literal.body);
            let is_handed = |name| uses.handed.iter().any(|place| root(place) == Some(name));
            let is_written = match input {
                syn::Pat::Ident(name) if name.mutability.is_none() => {
                    uses.written.contains(&name.ident) || is_handed(&name.ident)
                }
                _ => false,
            };
            let value = Value {
                hold: if is_written {
                    Hold::Volatile
                } else {
                    self.ir.variable_value(var, true).hold
                },
                ..self.ir.variable_value(var, true)
            };
            params.push(Param {
                var,
                written: true,
                is_slice: false,
            });
            match input {
                syn::Pat::Ident(name) if is_written => self.declare(
                    &name.ident,
                    var,
                    Value {
                        writable: true,
                        ..value
                    },
                    Vec::new(),
                    false,
                ),
                _ => self.bind_let(input, value, Vec::new())?,
            }
        }
        let output = if let ReturnType::Type(_, ty) = &literal.output {
            Some(&**ty)
        } else {
            None
        };
        let expected = output.map_or(Ty::Unknown, |ty| self.ty(ty));
        let value = self.returning(expected.clone(), literal.span(), |this| {
            this.expecting(&literal.body, &expected)
        })?;
        let result = self.own_result(value, output);
        Ok(Function {
            params,
            environment: Some(environment),
            body: self.ir.finish_body(),
            reports_floats: false,
            result,
        })
    }
}

/// `scope`, with the shadows of `captures` moved to their slots. `is_kept` tells that the
/// closure's pullback can read the function's slices again.
fn relocate(scope: &Scope, captures: &[Capture], is_kept: bool) -> Scope {
    let moved = |value: &Value| {
        let capture = captures
            .iter()
            .find(|capture| capture.value.code.to_string() == value.code.to_string());
        let shadow = capture.map_or(Shadow::None, |capture| Shadow::At(capture.slot.clone()));
        Value {
            shadow,
            origin: value.origin.clone().filter(|_| is_kept),
            fields: None,
            ..value.clone()
        }
    };
    scope.mapped(&|binding| match binding {
        Binding::Variable(variable) => Binding::Variable(Rc::new(Variable {
            value: moved(&variable.value),
            ..(**variable).clone()
        })),
        Binding::Operand(value) => Binding::Operand(Rc::new(moved(value))),
        Binding::ClosureParameter(value, output) => {
            Binding::ClosureParameter(Rc::new(moved(value)), output.clone())
        }
        Binding::Closure(inner) if inner.captures().iter().any(Binding::is_active) => {
            Binding::Closure(Rc::new(Closure {
                has_state: inner.has_state,
                expr: inner.expr.clone(),
                scope: relocate(&inner.scope, captures, is_kept),
            }))
        }
        other => other.clone(),
    })
}
