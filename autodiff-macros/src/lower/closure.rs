//! Closures. One that is called here is inlined; one that is handed to another function becomes a
//! differentiated function itself, whose captures are one more parameter.

use std::rc::Rc;

use quote::{format_ident, quote};
use syn::{
    Error, Expr, ExprClosure, PatIdent, Result, ReturnType, parse_quote_spanned, spanned::Spanned,
};

use super::effects::Uses;
use super::scope::{Binding, Scope, Site, Variable};
use super::syntax::{bare, root, variable_name};
use super::{Lower, Shadow, Value, refuse};
use crate::ir::{FlowKind, Function, Param, Place, ShadowType, Step, Stmt, Ty, VarId};

/// A closure literal or the path of a function, with the scope that it was written in.
pub struct Closure {
    pub expr: Expr,
    pub scope: Scope,
    /// Whether it is a `move` closure that changes its own copies of what it captures.
    pub has_state: bool,
}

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

impl Closure {
    pub fn literal(&self) -> Option<&ExprClosure> {
        if let Expr::Closure(literal) = &self.expr {
            Some(literal)
        } else {
            None
        }
    }

    /// What it mentions, with inlined closures replaced by what they mention.
    pub fn captures(&self) -> Vec<Binding> {
        let names = Uses::of(&self.expr).names;
        let expand = |binding: &Binding| match binding {
            Binding::Closure(inner) => inner.captures(),
            other => vec![other.clone()],
        };
        names
            .iter()
            .filter_map(|name| self.scope.get(name))
            .flat_map(expand)
            .collect()
    }
}

impl Lower<'_> {
    /// What an argument calls. Nothing runs, except that `move` takes its copies.
    pub(super) fn callable(&mut self, expr: &Expr) -> Result<Rc<Closure>> {
        match bare(expr) {
            Expr::Reference(borrow) => self.callable_in_place(&borrow.expr),
            Expr::Path(_) => {
                let closure = self.callable_in_place(expr)?;
                if !closure.has_state {
                    return Ok(closure);
                }
                // It is passed by value, and if it is `Copy` the original keeps its state.
                let scope = self.in_scope(closure.scope.clone(), |this| {
                    this.move_captures(&closure.expr)
                })?;
                Ok(Rc::new(Closure {
                    expr: closure.expr.clone(),
                    scope,
                    has_state: true,
                }))
            }
            _ => self.callable_in_place(expr),
        }
    }

    /// Like `callable`, for one that is called or borrowed where it is.
    pub(super) fn callable_in_place(&mut self, expr: &Expr) -> Result<Rc<Closure>> {
        let expr = bare(expr);
        if let Some(Binding::Closure(closure)) =
            variable_name(expr).and_then(|name| self.scope.get(name))
        {
            return Ok(closure.clone());
        }
        let mut closure = Closure {
            expr: expr.clone(),
            scope: self.scope.clone(),
            has_state: false,
        };
        match &mut closure.expr {
            Expr::Closure(literal) if literal.capture.is_some() => {
                literal.capture = None;
                closure.scope = self.move_captures(expr)?;
                closure.has_state = self.changes_captures(&closure);
            }
            Expr::Closure(_) => return self.borrowing_closure(closure),
            Expr::Path(_) => {}
            _ => {
                return Err(refuse(
                    expr,
                    "into a closure that is computed",
                    "write the closure in place, or name it with `let`",
                ));
            }
        }
        Ok(Rc::new(closure))
    }

    /// `let name = |..| ..;`, if the closure ever meets a differentiated value.
    pub(super) fn bind_closure(&mut self, binder: &PatIdent, init: &Expr) -> bool {
        let names_function = matches!(bare(init), Expr::Path(_))
            && variable_name(init).is_none_or(|name| self.scope.get(name).is_none());
        let is_alias = matches!(
            variable_name(init).and_then(|name| self.scope.get(name)),
            Some(Binding::Closure(_))
        );
        let is_called = self.varied.contains(&Site::of(&binder.ident).as_called());
        let is_literal = matches!(bare(init), Expr::Closure(_));
        if !(is_alias
            || is_literal && self.is_active(init)
            || is_called && (is_literal || names_function))
        {
            return false;
        }
        self.callable(init)
            .map(|closure| self.scope.bind(&binder.ident, Binding::Closure(closure)))
            .is_ok()
    }

    /// Notes that a variable is called with differentiated values, so that the next pass inlines it.
    pub(super) fn inline_next_time(&mut self, variable: &Variable, at: &Expr) -> Error {
        self.varied.insert(variable.site.as_called());
        let way_out = "write the closure in this function, or take it as an `impl Fn` parameter";
        refuse(at, "into a closure whose body it cannot see", way_out)
    }

    /// Inlines a call.
    pub(super) fn apply(
        &mut self,
        closure: &Closure,
        args: Vec<Value>,
        expected: &Ty,
    ) -> Result<Value> {
        let span = closure.expr.span();
        self.note_call(closure);
        self.in_scope(closure.scope.clone(), |this| {
            let Some(literal) = closure.literal() else {
                let names: Vec<_> = (0..args.len())
                    .map(|position| format_ident!("__argument{position}", span = span))
                    .collect();
                names
                    .iter()
                    .zip(args)
                    .for_each(|(name, arg)| this.scope.bind(name, Binding::Operand(arg.into())));
                let path = &closure.expr;
                return this.expecting(&parse_quote_spanned!(span=> #path(#(#names),*)), expected);
            };
            if literal.inputs.len() != args.len() {
                return Err(Error::new_spanned(
                    literal,
                    format!("this closure is called with {} arguments", args.len()),
                ));
            }
            let expected = match &literal.output {
                ReturnType::Type(_, ty) => this.ty(ty),
                ReturnType::Default => expected.clone(),
            };
            let value = this.returning(expected.clone(), span, |this| {
                literal
                    .inputs
                    .iter()
                    .zip(args)
                    .try_for_each(|(input, arg)| {
                        this.bind_let(input, arg, this.item_lenders.clone())
                    })?;
                this.expecting(&literal.body, &expected)
            })?;
            let ReturnType::Type(_, ty) = &literal.output else {
                return Ok(value);
            };
            let code = value.code.clone();
            Ok(this.copy(value.seen_as(quote!(::core::convert::identity::<#ty>(#code)), expected)))
        })
    }

    /// Compiles a closure for another function to call. Returns it with what it may write of its captures.
    pub(super) fn convert(
        &mut self,
        closure: &Closure,
        literal: &ExprClosure,
    ) -> Result<(Function, Vec<(Shadow, Place)>)> {
        self.note_call(closure);
        let environment = self.temporary("captured", Ty::Unknown, literal.span());
        let captures = self.gather_captures(closure, environment)?;
        let scope = relocate(&closure.scope, &captures, self.is_parallel);
        let outer = (
            std::mem::take(&mut self.stmts),
            std::mem::take(&mut self.targets),
        );
        let function = self.in_scope(scope, |this| this.closure_function(literal, environment));
        (self.stmts, self.targets) = outer;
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
                _ => super::value::value_type(value),
            });
            captures.push(Capture {
                value: value.clone(),
                slot: rest.clone().then(Step::position(0)),
            });
            rest = rest.then(Step::position(1));
        }
        self.stmts
            .push(Stmt::Declare(environment, Some(ShadowType::List(types))));
        for Capture { value, slot } in &captures {
            self.flow_into(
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
            let var = self.temporary(
                "argument",
                annotation.as_ref().map_or(Ty::Unknown, |ty| self.ty(ty)),
                input.span(),
            );
            self.vars[var].annotation = annotation;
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
                    super::Hold::Volatile
                } else {
                    self.variable_value(var, true).hold
                },
                ..self.variable_value(var, true)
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
            if self.vars[var].ty == Ty::Unknown && !self.is_parallel {
                self.untyped_parameters.push(var);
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
            body: self.finish_body(),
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
