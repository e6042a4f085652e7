//! What an expression may do, given what its names stand for.

use std::rc::Rc;

use syn::{Expr, Ident, Macro, Pat};

use super::scope::{Binding, Scope, Variable};
use super::value::Value;
use crate::ir::Ty;
use crate::known::StdMacro;
use crate::lower::syntax::aliases::{self, Hints};
use crate::lower::syntax::forms::{root, variable_name};
use crate::lower::syntax::macros;
use crate::lower::syntax::uses::Uses;

impl Scope {
    pub fn resolve(&self, names: &[Ident]) -> Vec<Binding> {
        names
            .iter()
            .filter_map(|name| self.get(name))
            .cloned()
            .collect()
    }

    /// Whether a differentiated value can reach `expr`.
    pub fn is_active(&self, expr: &Expr) -> bool {
        let uses = Uses::of(expr);
        uses.has_intrinsic
            || self.calls_untyped_closure(&uses)
            || uses
                .names
                .iter()
                .filter_map(|name| self.get(name))
                .any(Binding::is_active)
    }

    /// Such a call must be inlined: rustc cannot infer the parameters of a closure that is called in place.
    fn calls_untyped_closure(&self, uses: &Uses) -> bool {
        let is_untyped = |literal: &syn::ExprClosure| {
            literal
                .inputs
                .iter()
                .any(|input| !matches!(input, Pat::Type(_)))
        };
        self.resolve(&uses.called)
            .iter()
            .any(|binding| match binding {
                Binding::Closure(closure) => closure.literal().is_some_and(is_untyped),
                _ => false,
            })
    }

    /// Whether `expr` may change a variable.
    pub fn may_write(&self, expr: &Expr) -> bool {
        self.may_write_if(expr, Hints::Ignored, &|_| true)
    }

    /// `is_acting` says which closure parameters count.
    pub fn may_write_if(
        &self,
        expr: &Expr,
        hints: Hints,
        is_acting: &dyn Fn(&Value) -> bool,
    ) -> bool {
        let uses = Uses::of(expr);
        let value = |name: &Ident| self.get(name).and_then(Binding::value);
        let is_handed_mutably = |place: &Expr| {
            let ty = variable_name(place)
                .and_then(value)
                .map_or(Ty::Unknown, |value| value.ty.clone());
            let is_copied = matches!(ty, Ty::Float(_) | Ty::Int | Ty::Discrete | Ty::Shared(_));
            !is_copied
                && root(place)
                    .and_then(value)
                    .is_some_and(|value| value.writable)
        };
        let acts = |binding: &Binding| match binding {
            Binding::Closure(closure) => {
                closure.scope.may_write_if(&closure.expr, hints, is_acting)
            }
            Binding::ClosureParameter(parameter, _) => is_acting(parameter),
            other => matches!(other, Binding::Stream(_) | Binding::Macro(_)),
        };
        !uses.written.is_empty()
            || uses.handed.iter().any(is_handed_mutably)
            || uses
                .names
                .iter()
                .filter_map(|name| self.get(name))
                .any(acts)
            || self.may_write_through_alias(expr, &uses, hints)
    }

    fn may_write_through_alias(&self, expr: &Expr, uses: &Uses, hints: Hints) -> bool {
        let holds_borrow = |name: &Ident, is_part: bool| {
            let value = self.get(name).and_then(Binding::value);
            value.is_some_and(|value| match &value.ty {
                Ty::Shared(_) => false,
                ty if is_part => ty.peeled().has_exclusive(),
                ty => ty.has_exclusive(),
            })
        };
        // A constant such as a stopping rule may look at differentiated values, and count its calls.
        let only_looks = |origin: &&aliases::Origin| {
            let value = self.get(&origin.name).and_then(Binding::value);
            hints == Hints::Taken && origin.is_asked && value.is_some_and(|it| !it.is_active())
        };
        uses.names.iter().any(|name| holds_borrow(name, false))
            && aliases::written_through(expr, hints)
                .iter()
                .filter(|it| !only_looks(it))
                .any(|it| uses.names.contains(&it.name) && holds_borrow(&it.name, it.is_part))
    }

    /// Whether `expr` only looks at differentiated values, so that it can run as it stands.
    pub fn only_observes(&self, expr: &Expr) -> bool {
        self.can_be_copied(expr) && !self.may_write_if(expr, Hints::Taken, &|_| true)
    }

    /// Whether `expr` could run as it stands, if it wrote nothing.
    pub fn can_be_copied(&self, expr: &Expr) -> bool {
        let uses = Uses::of(expr);
        !uses.smuggles && !uses.jumps_with_value && !self.calls_untyped_closure(&uses)
    }

    /// Like `lenders`, with every `&mut` that `expr` mentions.
    pub fn possible_lenders(&self, expr: &Expr) -> Vec<Rc<Variable>> {
        let uses = Uses::of(expr);
        let variable = |name| self.variable(name).cloned();
        let borrows = uses
            .names
            .iter()
            .filter_map(variable)
            .filter(|it| it.is_borrow());
        uses.lent
            .iter()
            .filter_map(variable)
            .chain(borrows)
            .collect()
    }

    pub fn is_local_macro(&self, call: &Macro) -> bool {
        let name = call.path.get_ident();
        name.is_some_and(|name| self.get(&macros::binding_name(name)).is_some())
    }

    pub fn is_format(&self, call: &Macro) -> bool {
        macros::standard(call) == Some(StdMacro::Format) && !self.is_local_macro(call)
    }
}
