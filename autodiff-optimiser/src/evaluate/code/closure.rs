//! Closures. All copies of one share what it has captured, which is right only while none changes that.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::ExprClosure;

use crate::evaluate::model::captures::SHARED_POSITION;
use crate::evaluate::model::value::is_storable;
use crate::evaluate::model::value::{Binding, Place, Scope, Value};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::Stmt;
use crate::source::words;

/// The variables that `closure` may capture.
fn captures<'a>(closure: &ExprClosure, scope: &Scope<'a>) -> Vec<(String, Place<'a>)> {
    let variable = |name: String| match scope.get(&name)? {
        Binding::Variable(place) => Some((name, place.clone())),
        _ => None,
    };
    let names = BTreeSet::from_iter(words(closure.body.to_token_stream()));
    names.into_iter().filter_map(variable).collect()
}

impl<'a> Evaluator<'a> {
    /// A `move` closure keeps the values that its variables have now.
    pub fn closure(&mut self, closure: &'a ExprClosure) -> Outcome<Value<'a>> {
        let mut scope = self.scope.clone();
        scope.bind(&"", Binding::Closure(self.captures.make(&self.loops)));
        if closure.capture.is_none() {
            return Ok(Value::Closure(closure, scope));
        }
        for (name, place) in captures(closure, &self.scope) {
            if self.is_in_users_code() {
                self.note_mention(&name, &place, self.stmts.len())?;
            }
            if matches!(&place, Place::Value(unchanging) if is_storable(unchanging)) {
                continue;
            }
            let value = self.at_site(&name, |this| this.take(&place))?;
            // With arrays alone it is `Copy`, and any use of it may be a copy.
            let ty = self.type_of(&value);
            let owned = self.types.owned_regions(ty).into_iter();
            self.regions
                .frozen
                .extend(owned.filter(|&region| self.types.region(region).has_arrays));
            scope.bind(&name, Binding::Variable(Place::Value(value)));
        }
        Ok(Value::Closure(closure, scope))
    }

    pub fn call_closure(
        &mut self,
        closure: &'a ExprClosure,
        scope: Scope<'a>,
        mut args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let own = scope.closures_up_to(None).next();
        self.captures.running.extend(own);
        for arg in &args {
            if let Value::Closure(..) = self.peeled(arg.clone())? {
                self.captures.with_callbacks.extend(own);
            }
        }
        let result = self.in_scope(scope, |this| {
            closure
                .inputs
                .iter()
                .zip(args.iter().cloned())
                .try_for_each(|(input, arg)| this.bind(input, Place::Value(arg)))?;
            let result = this.expr(&closure.body)?;
            let result = this.returned(result, &closure.output)?;
            if this.is_in_users_code() {
                this.note_escape(&result);
            }
            Ok(result)
        });
        self.captures.running.pop();
        if let Some(own) = own {
            args.extend(result.as_ref().ok().cloned());
            self.join_calls(own, &args);
        }
        result
    }

    /// `place` was reached from `variable` by the statements from `start` on.
    pub fn note_mention(&mut self, variable: &str, place: &Place<'a>, start: usize) -> Outcome<()> {
        let mut cells: Vec<_> = self.stmts[start..].iter().filter_map(Stmt::reads).collect();
        let mut target = place;
        // What a `&mut` leads to may be a reference, whose target is what the closure has captured.
        while let Place::Value(Value::Exclusive(inner)) = target {
            target = inner;
        }
        cells.extend(target.slots().map(|slot| slot.memory));
        for closure in self.scope.closures_up_to(Some(variable)) {
            cells
                .iter()
                .try_for_each(|&cell| self.captures.mention(closure, cell, &self.loops))?;
        }
        Ok(())
    }

    /// For a value that is cloned: declines in the end if anything that its closures may own is changed.
    pub fn freeze(&mut self, value: &Value<'a>) -> Outcome<()> {
        match value {
            Value::Closure(closure, scope) => {
                for (_, place) in captures(closure, scope) {
                    let ty = self.type_of_place(&place);
                    if !self.type_derives(ty, "Clone") {
                        return Err(decline(
                            "it clones a closure or an iterator that may hold a type without a derived `Clone`",
                        ));
                    }
                    self.regions.frozen.extend(self.types.owned_regions(ty));
                    if let Place::Value(inner) = &place {
                        self.freeze(inner)?;
                    }
                }
                Ok(())
            }
            _ if value.is_cursor() => Err(decline(SHARED_POSITION)),
            Value::Record(_, parts) | Value::Array(_, parts) => {
                parts.iter().try_for_each(|part| self.freeze(part))
            }
            Value::Enum { variants, .. } => variants
                .iter()
                .flatten()
                .try_for_each(|part| self.freeze(part)),
            _ => Ok(()),
        }
    }
}
