//! A getter: a function that returns a shared reference into its first parameter, and does nothing else.

use autodiff_source::visit::{self, Visit};

use crate::ir::lender_of;
use crate::ir::{
    Block, Callee, FlowKind, Function, Locate, Locator, Place, Relation, Selection, Step, Stmt, Ty,
    View,
};
use crate::known::{Fact, StdMacro};
use crate::lower::context::Lower;
use crate::lower::model::value::Shadow;
use crate::lower::syntax::macros;

/// Counts the calls and the macros that might have an effect, which running a getter twice would repeat.
#[derive(Default)]
struct Effects(usize);

impl Visit<'_> for Effects {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.0 += usize::from(match expr {
            syn::Expr::MethodCall(call) => !Fact::Harmless.holds_for(&call.method),
            syn::Expr::Call(call) => {
                !matches!(&*call.func, syn::Expr::Path(path) if path.path.is_ident("Some"))
            }
            syn::Expr::Unsafe(_) | syn::Expr::Try(_) => true,
            _ => false,
        });
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let only_checks = call.path.get_ident().is_some()
            && macros::standard(call).is_some_and(StdMacro::only_checks);
        match macros::arguments(call).filter(|_| only_checks) {
            Some(arguments) => arguments
                .iter()
                .for_each(|argument| self.visit_expr(argument)),
            None => self.0 += 1,
        }
    }
}

impl Lower<'_> {
    /// `None` if the body does more than find a place.
    pub fn getter(&mut self, body: &syn::Block) -> syn::Result<Option<(Function, Selection)>> {
        let (mut function, shadow) = self.reference_returned(body)?;
        let is_optional = matches!(self.ty(&self.signature.output), Ty::Optional(_));
        let shadow = if is_optional {
            shadow.then(&Step::PAYLOAD)
        } else {
            shadow
        };
        let mut effects = Effects::default();
        effects.visit_block(body);
        let selection = self.selection(shadow, &mut function, &mut effects);
        Ok((effects.0 == 0).then_some((function, selection)))
    }

    fn selection(
        &mut self,
        shadow: Shadow,
        function: &mut Function,
        effects: &mut Effects,
    ) -> Selection {
        match shadow {
            Shadow::At(mut place) => {
                while place.root != function.params[0].var {
                    match self.source_of(&place, &mut function.body, effects) {
                        Some(source) => place = source,
                        None => return Selection::Unknown,
                    }
                }
                Selection::Place(place)
            }
            Shadow::Choice(which, choices) => {
                let choices = choices
                    .into_iter()
                    .map(|choice| self.selection(choice, function, effects));
                Selection::Choice(which, choices.collect())
            }
            Shadow::None | Shadow::Parts(_) => Selection::Unknown,
        }
    }

    /// Where a temporary has its reference from: a copy, or another getter.
    fn source_of(
        &mut self,
        place: &Place,
        body: &mut Block,
        effects: &mut Effects,
    ) -> Option<Place> {
        let mut writes = 0;
        body.walk(&mut |stmt| {
            writes += stmt
                .accesses()
                .1
                .iter()
                .filter(|other| other.may_overlap(place))
                .count()
        });
        for (position, stmt) in body.stmts.iter().enumerate() {
            match stmt {
                Stmt::Flow(flow)
                    if writes == 1 && matches!(flow.kind, FlowKind::Copy | FlowKind::Move) =>
                {
                    if let Relation::Inside(rest) = place.relation_to(&flow.to) {
                        return Some(flow.from.clone()?.along(rest));
                    }
                }
                Stmt::Call(call) if call.result == place.root => {
                    let is_counted = !matches!(&call.callee, Callee::Method { name, .. } if Fact::Harmless.holds_for(name));
                    let lender = lender_of(call, &self.ir.vars)?.clone();
                    let is_payload = place.path.first() == Some(&Step::PAYLOAD);
                    let (lens, view) = View::of(call, is_payload, &mut self.ir.vars);
                    let found = self.ir.name(view.found);
                    let locate = Stmt::Locate(Locate {
                        locator: lens,
                        by: Locator::View(view),
                    });
                    let give_up =
                        Stmt::plain(quote::quote!(if #found == 0 { return __rt::View::NONE; }));
                    body.stmts.splice(position..position, [locate, give_up]);
                    effects.0 = effects.0.checked_sub(is_counted.into())?;
                    return Some(
                        lender
                            .then(Step::Located(lens))
                            .along(&place.path[is_payload.into()..]),
                    );
                }
                _ => {}
            }
        }
        None
    }
}
