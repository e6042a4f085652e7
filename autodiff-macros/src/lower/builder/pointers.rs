//! The shadows that stand for a `&mut` which may be pointed elsewhere.

use proc_macro2::Span;

use super::code::Builder;
use crate::ir::{Flow, FlowKind, Place, Pointer, Stmt, Ty, VarId};
use crate::lower::model::value::{Shadow, Value};

/// Whether the `&mut`s in a value can be changed through it, as through a `&mut &mut T`.
pub fn lends_references(ty: &Ty) -> bool {
    matches!(ty, Ty::Exclusive(inner) if inner.has_exclusive())
}

impl Builder {
    pub fn pointer(&mut self, ty: Ty, sort: Pointer, span: Span) -> VarId {
        let pointer = self.temporary("pointer", ty, span);
        self.vars[pointer].name.set_span(span);
        self.vars[pointer].pointer = Some(sort);
        self.stmts.push(Stmt::Declare(pointer, None));
        pointer
    }

    /// The shadow of a variable or of a template's operand, staying where it points now.
    pub fn as_it_points(&mut self, value: &Value, span: Span) -> Shadow {
        // An operand may be a place, as the receiver of `Option::insert` is, which the template has changed.
        let is_place = !matches!(value.ty, Ty::Exclusive(_)) || lends_references(&value.ty);
        value
            .shadow
            .clone()
            .with_roots(&mut |root| match self.vars[root].pointer {
                Some(Pointer::Variable) => self.pointer_like(root, Pointer::ReadFrom(root), span),
                Some(Pointer::ReadFrom(variable)) if is_place => {
                    self.pointer_like(variable, Pointer::ReadFrom(variable), span)
                }
                _ => root,
            })
    }

    pub fn pointer_like(&mut self, other: VarId, sort: Pointer, span: Span) -> VarId {
        let pointer = self.pointer(self.vars[other].ty.clone(), sort, span);
        self.point_at(pointer, &Shadow::At(other.into()), None, span);
        pointer
    }

    /// `constant` is the shadow to point at where `target` has none.
    pub fn point_at(
        &mut self,
        pointer: VarId,
        target: &Shadow,
        constant: Option<VarId>,
        span: Span,
    ) {
        if let Shadow::Choice(which, choices) = target {
            return self.for_choice(*which, choices, |this, choice| {
                this.point_at(pointer, choice, constant, span)
            });
        }
        self.stmts.push(Stmt::Flow(Flow {
            to: pointer.into(),
            from: target.places().pop().cloned().or(constant.map(Place::from)),
            kind: FlowKind::Point,
            checked: false,
            fills: false,
            span,
        }));
    }

    pub fn may_share_root(&self, one: &Place, other: &Place) -> bool {
        let is_pointer = |place: &Place| self.vars[place.root].pointer.is_some();
        one.shares_root(other) || is_pointer(one) && is_pointer(other)
    }
}
