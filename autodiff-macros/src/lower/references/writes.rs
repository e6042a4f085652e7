//! What a write, or a `&mut`, may reach. The next pass gives all of that a shadow.

use std::rc::Rc;

use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Expr, Pat};

use crate::lower::context::Lower;
use crate::lower::model::scope::Variable;
use crate::lower::model::value::{Shadow, Value};
use crate::lower::syntax::forms::{root, variable_name};
use crate::lower::syntax::patterns;
use crate::lower::syntax::uses::Uses;

impl Lower<'_> {
    /// The variables that the names of `pattern` may hold a `&mut` into.
    pub fn lenders_of(&self, pattern: &Pat, matched: &Expr) -> Vec<Rc<Variable>> {
        let borrowed = root(matched)
            .filter(|_| patterns::borrows_mutably(pattern))
            .and_then(|name| self.scope.variable(name));
        self.lenders(matched)
            .into_iter()
            .chain(borrowed.cloned())
            .collect()
    }

    /// The variables that the value of `expr` may hold a `&mut` into.
    pub fn lenders(&self, expr: &Expr) -> Vec<Rc<Variable>> {
        let uses = Uses::of(expr);
        let variable = |name| self.scope.variable(name).cloned();
        let ty = self.infer(expr);
        if !ty.has_unknown() && !ty.has_exclusive() {
            return Vec::new();
        }
        let reborrowed = uses
            .handed
            .iter()
            .chain([expr])
            .filter_map(variable_name)
            .filter_map(variable)
            .filter(|it| it.is_borrow());
        uses.lent
            .iter()
            .filter_map(variable)
            .chain(reborrowed)
            .collect()
    }

    /// Records that `target` is given a differentiated value: `surely`, or if a callee so chooses.
    pub fn vary(&mut self, target: &Expr, place: &Value, surely: bool) {
        let mut pending: Vec<Rc<Variable>> =
            self.scope.root_of(target).cloned().into_iter().collect();
        if pending.is_empty() {
            pending = self.lenders(target);
        }
        let constant_parameter = self.findings.vary_all(pending);
        if surely && !place.ty.peeled().has_exclusive() {
            self.will_write_through(&place.shadow);
        }
        let advice = match constant_parameter {
            Some(var) => format!(
                "add `{}` to `wrt(..)` and derive `Differentiable` for its type, or write `detach(..)` of the value",
                self.ir.name(var)
            ),
            None => "a cell or a static keeps none, so use a local variable or a derived type, \
                     or write `detach(..)` of the value"
                .to_owned(),
        };
        let is_lost = !place.is_active() || constant_parameter.is_some();
        if surely && is_lost {
            let message = format!(
                "#[differentiate] would lose the derivative of what is written here: {advice}"
            );
            self.findings.refuse(Error::new_spanned(target, message));
        }
    }

    /// A constant that can have no shadow is refused if it is chosen.
    pub fn will_write_through(&mut self, target: &Shadow) {
        let is_partial = self.joins.vary_choices(target, &mut self.findings);
        if let Shadow::Choice(which, _) = target
            && (is_partial || has_constant_arm(target))
        {
            let (span, is_constant) = (self.ir.name(*which).span(), self.chose_constant(target));
            self.ir
                .emit_plain(quote_spanned!(span=> __rt::confirm::has_shadow(!(#is_constant));));
        }
    }

    fn chose_constant(&self, shadow: &Shadow) -> proc_macro2::TokenStream {
        let Shadow::Choice(which, choices) = shadow else {
            return matches!(shadow, Shadow::None).into_token_stream();
        };
        let which = self.ir.name(*which);
        let numbered = (1usize..).zip(choices);
        let nested =
            numbered.filter(|(_, choice)| matches!(choice, Shadow::Choice(..) | Shadow::None));
        let nested = nested.map(|(number, choice)| {
            let inner = self.chose_constant(choice);
            quote!(#which == #number && (#inner))
        });
        quote!(#which == 0 #(|| #nested)*)
    }
}

fn has_constant_arm(shadow: &Shadow) -> bool {
    let is_constant = |arm| matches!(arm, &Shadow::None) || has_constant_arm(arm);
    matches!(shadow, Shadow::Choice(_, arms) if arms.iter().any(is_constant))
}
