//! A temporary shares the shadows of what it is made from, which is right only while nothing writes it or them.

use proc_macro2::Span;
use syn::Expr;

use super::syntax::{bare, is_place, variable_name};
use super::{Hold, Lower, Shadow, Value};
use crate::ir::{Flow, FlowKind, ShadowType, Step, Stmt, Ty, VarId};

fn is_shared_borrow(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Reference(borrow) if borrow.mutability.is_none())
}

pub fn is_only_references(ty: &Ty) -> bool {
    match ty {
        Ty::Tuple(fields) => fields.iter().all(is_only_references),
        Ty::Optional(held) => is_only_references(held),
        other => other.references() > 0,
    }
}

impl Lower<'_> {
    /// The value of `written`, with a shadow of its own if it is a temporary such as `(a, b)`, `Some(a)` or `&v[1..]`.
    pub(super) fn own_temporary(&mut self, written: &Expr, value: Value) -> Value {
        let is_temporary = !is_place(written) || is_shared_borrow(written);
        if !is_temporary || value.var.is_some() || !value.is_active() || value.ty.has_exclusive() {
            return value;
        }
        let copy = self.copy(value);
        self.scratch(copy)
    }

    /// A block or a closure yields a copy of the variable that it ends in, and a method may change that copy.
    pub(super) fn apart_from_variable(&mut self, written: &Expr, value: Value) -> Value {
        let is_inlined = match written {
            Expr::Block(_) => true,
            Expr::Call(call) => match variable_name(&call.func) {
                Some(name) => self.scope.get(name).is_some(),
                None => !matches!(bare(&call.func), Expr::Path(_)),
            },
            _ => false,
        };
        if is_inlined && value.writable && !value.fresh && !value.ty.has_exclusive() {
            self.copy(value)
        } else if value.hold == Hold::Owned && !is_only_references(&value.ty) {
            // A borrow of a copy, such as `&held.unwrap()`, keeps no writer from the original.
            Value {
                hold: Hold::Volatile,
                ..value
            }
        } else {
            value
        }
    }

    /// Names a receiver such as `&v[1..]`, so that no method can point it elsewhere and take the shadow of `v` along.
    pub(super) fn named_borrow(
        &mut self,
        written: &Expr,
        receiver: Value,
        args: &[&Expr],
    ) -> Value {
        if !is_shared_borrow(written) || !receiver.is_active() {
            return receiver;
        }
        let receiver = self.before(receiver, args);
        let named = self.evaluate(receiver.code.clone(), receiver.ty.clone());
        Value {
            code: named.code,
            var: named.var,
            fresh: false,
            ..receiver
        }
    }

    /// A tuple that holds a `&mut` is never copied, so it copies its other fields as it is made.
    pub(super) fn tuple(&mut self, fields: Vec<Value>) -> Value {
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
    pub(super) fn with_writable_parts(&mut self, value: &Value) -> Shadow {
        if !value.ty.has_exclusive() && !value.is_active() && value.ty.has_floats() {
            let part = self.temporary("part", value.ty.clone(), value.span());
            self.stmts.push(Stmt::Declare(
                part,
                Some(ShadowType::OfValue(value.code.clone())),
            ));
            return Shadow::At(part.into());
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

    /// Declares the shadow of `var` ahead of `construct` if that does, since it leaves beside a `&mut`.
    pub(super) fn declare_before(&mut self, construct: &mut Stmt, var: VarId) {
        if !self.is_accessor
            && self.vars[var].pointer.is_none()
            && clear_instead(construct, var, self.name(var).span())
        {
            self.stmts.push(Stmt::Declare(var, None));
        }
    }
}

/// Replaces the declaration of a shadow by zeroing it, for each turn of a loop. Returns whether there was one.
fn clear_instead(construct: &mut Stmt, var: VarId, span: Span) -> bool {
    construct.blocks_mut().into_iter().any(|block| {
        let is_it = |stmt: &Stmt| matches!(stmt, Stmt::Declare(own, _) if *own == var);
        let Some(position) = block.stmts.iter().position(is_it) else {
            return block
                .stmts
                .iter_mut()
                .any(|inner| clear_instead(inner, var, span));
        };
        for stmt in &mut block.stmts {
            // The transpose of a flow that fills may read its adjoint late, after the clearing's has run.
            if let Stmt::Flow(flow) = stmt {
                flow.fills &= flow.to.root != var;
            }
        }
        let clearing = Stmt::Flow(Flow {
            to: var.into(),
            from: None,
            kind: FlowKind::Copy,
            checked: false,
            fills: false,
            span,
        });
        if let Stmt::Declare(_, Some(ty)) = std::mem::replace(&mut block.stmts[position], clearing)
        {
            block.stmts.insert(position, Stmt::Link(var, ty));
        }
        true
    })
}
