//! A function that returns a reference, lowered to the places that it may return.

use syn::{Error, Result, spanned::Spanned};

use crate::ir::{Function, Place, Stmt, Ty, VarId};
use crate::lower::context::Lower;
use crate::lower::model::value::Shadow;
use crate::lower::state::marks::Mark;
use crate::signature::Signature;

impl Lower<'_> {
    /// Lowers a function that returns a reference, to the shadow of that.
    pub fn reference_returned(&mut self, body: &syn::Block) -> Result<(Function, Shadow)> {
        let (params, stmts, output) = (
            self.parameters()?,
            self.hoist_items(body),
            &self.signature.output,
        );
        let value = self.returning(self.ty(output), body.span(), |this| {
            this.statements(&stmts, &Ty::Unknown)
        })?;
        // A temporary takes the function's type, so that what it is made of is coerced.
        if let Some(var) = value.var.filter(|var| {
            !self.ir.vars[*var].is_named && !self.marks[Mark::Parameter].contains(var)
        }) {
            self.ir.vars[var]
                .annotation
                .get_or_insert_with(|| output.clone());
        }
        let result = self.ir.temporary("result", Ty::Unknown, value.span());
        self.ir.vars[result].annotation = Some(output.clone());
        self.ir.stmts.push(Stmt::define(result, value.code));
        let function = Function {
            params,
            environment: None,
            body: self.ir.finish_body(),
            reports_floats: false,
            result,
        };
        Ok((function, value.shadow))
    }

    /// Lowers a function that returns a `&mut` or is an `Index` impl, to the places that it may return.
    pub fn accessor(&mut self, body: &syn::Block) -> Result<(Function, Option<VarId>, Vec<Place>)> {
        let (function, shadow) = self.reference_returned(body)?;
        let (selector, choices) = match shadow {
            Shadow::Choice(selector, choices) => (Some(selector), choices),
            single => (None, vec![single]),
        };
        let is_in_parameter =
            |place: &Place| function.params.iter().any(|param| param.var == place.root);
        let in_parameter = |choice| match choice {
            Shadow::At(place) if is_in_parameter(&place) => Some(place),
            _ => None,
        };
        let places: Option<Vec<_>> = choices.into_iter().map(in_parameter).collect();
        let changes = function.body.any(|stmt| {
            matches!(stmt, Stmt::Flow(_)) && stmt.accesses().1.into_iter().any(is_in_parameter)
        });
        let Some(places) = places.filter(|_| !changes) else {
            return Err(not_an_accessor(self.signature));
        };
        Ok((function, selector, places))
    }
}

pub fn not_an_accessor(signature: &Signature) -> Error {
    let message = "#[differentiate] can follow a returned `&mut` or an `Index` impl only if it picks a field or an \
        element of a parameter and changes nothing: return an index or a value instead";
    Error::new_spanned(&signature.output, message)
}
