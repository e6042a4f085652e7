//! A getter: a function that returns a shared reference into its first parameter, and does nothing else.

use syn::visit::{self, Visit};

use super::{Lower, Shadow, macros};
use crate::analyse::lender_of;
use crate::ir::{
    Block, FlowKind, Function, Locate, Locator, Place, Relation, Selection, Step, Stmt, Ty, View,
};
use crate::words::among;

/// The methods that a getter may call besides other getters.
const HARMLESS: &str = "len is_empty is_some is_none min max div_ceil saturating_sub unwrap expect as_ref as_deref \
    split_at split_first split_last get first last";

/// Counts the calls and the macros that might have an effect, which running a getter twice would repeat.
#[derive(Default)]
struct Effects(usize);

impl Visit<'_> for Effects {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.0 += usize::from(match expr {
            syn::Expr::MethodCall(call) => !among(&call.method.to_string(), HARMLESS),
            syn::Expr::Call(call) => {
                !matches!(&*call.func, syn::Expr::Path(path) if path.path.is_ident("Some"))
            }
            syn::Expr::Unsafe(_) | syn::Expr::Try(_) => true,
            _ => false,
        });
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = call
            .path
            .get_ident()
            .map(ToString::to_string)
            .unwrap_or_default();
        let only_checks = name.contains("assert") || among(&name, "panic unreachable");
        match macros::arguments(call).filter(|_| only_checks && macros::is_standard(call)) {
            Some(arguments) => arguments
                .iter()
                .for_each(|argument| self.visit_expr(argument)),
            None => self.0 += 1,
        }
    }
}

impl Lower<'_> {
    /// `None` if the body does more than find a place.
    pub(super) fn getter(
        &mut self,
        body: &syn::Block,
    ) -> syn::Result<Option<(Function, Selection)>> {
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
                    let is_counted = !matches!(&call.callee, crate::ir::Callee::Method { name, .. } if among(&name.to_string(), HARMLESS));
                    let lender = lender_of(call, &self.vars)?.clone();
                    let is_payload = place.path.first() == Some(&Step::PAYLOAD);
                    let (lens, view) = View::of(call, is_payload, &mut self.vars);
                    let found = self.name(view.found);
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
