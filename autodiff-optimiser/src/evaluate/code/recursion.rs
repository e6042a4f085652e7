//! A function that calls itself is inlined to a fixed depth, unless that takes too many copies: it then
//! becomes a routine. A plain one of numbers stays a call, if it is pure.

use std::collections::{BTreeSet, HashMap};

use syn::{FnArg, ReturnType};

use super::routine::Routine;
use crate::evaluate::model::types::TypeId;
use crate::evaluate::model::value::{Function, Value};
use crate::evaluate::{Evaluator, Outcome, Stop};
use crate::ir::{Op, Var};
use crate::source::ModuleId;

/// A deeper call is left to the general path. This is enough for a function that calls itself from a
/// loop, or on half its data.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Recursion<'a> {
    /// Those that are being evaluated.
    pub routines: Vec<Routine<'a>>,
    /// The counters of the routines, and of the loops in which they call themselves.
    pub loops: BTreeSet<Var>,
    /// How many calls of the current recursion have been inlined.
    inlined: usize,
    is_pure: HashMap<*const syn::Signature, bool>,
    pub calls_for_real: bool,
    /// A panic in a real call would come before a `&mut` argument is written back.
    pub must_not_panic: bool,
}

impl<'a> Evaluator<'a> {
    /// `None` if the call is to be inlined.
    pub fn recursive_call(
        &mut self,
        function: &Function<'a>,
        given: &[TypeId],
        args: &[Value<'a>],
    ) -> Outcome<Option<Value<'a>>> {
        let is_users = function.scope.module != ModuleId::LIBRARY;
        let is_it =
            |caller: &&Function| is_users && std::ptr::eq(caller.signature, function.signature);
        match self.calls.iter().filter(is_it).count() {
            0 if self.recursion.inlined > 0 && !self.is_recursing() => self.recursion.inlined = 0,
            0 => {}
            _ if let Some(result) = self.real_call(function, args)? => return Ok(Some(result)),
            _ if self.is_routine(function) => return self.recur(function, given, args).map(Some),
            MAX_DEPTH => return Err(self.fail()),
            _ if self.recursion.inlined == 2 * MAX_DEPTH => {
                self.lessons.routines.insert(self.most_recursive(function));
                return Err(Stop::Retry);
            }
            _ => self.recursion.inlined += 1,
        }
        Ok(None)
    }

    pub fn is_routine(&self, function: &Function) -> bool {
        self.lessons
            .routines
            .contains(&std::ptr::from_ref(function.signature))
    }

    /// The function with the most calls under way, and of those the outermost.
    fn most_recursive(&self, callee: &Function) -> *const syn::Signature {
        let calls = |signature| {
            let all = self
                .users_calls()
                .chain([std::ptr::from_ref(callee.signature)]);
            all.filter(|own| *own == signature).count()
        };
        let most = self.users_calls().rev().max_by_key(|&own| calls(own));
        most.expect("a function has called itself")
    }

    fn users_calls(&self) -> impl DoubleEndedIterator<Item = *const syn::Signature> {
        let calls = self.calls.iter();
        calls
            .filter(|call| call.scope.module != ModuleId::LIBRARY)
            .map(|call| std::ptr::from_ref(call.signature))
    }

    /// Whether some function of the user's is among its own callers.
    fn is_recursing(&self) -> bool {
        let mut seen = BTreeSet::new();
        !self.users_calls().all(|own| seen.insert(own))
    }

    fn real_call(
        &mut self,
        function: &Function<'a>,
        args: &[Value<'a>],
    ) -> Outcome<Option<Value<'a>>> {
        let signature = function.signature;
        // Quiet code may run where the user's does not.
        let may_call = function.is_plain
            && self.mode.quiet_below == 0
            && !self.recursion.must_not_panic
            && signature.generics.params.is_empty();
        let path = function
            .entry
            .filter(|_| may_call)
            .and_then(|entry| self.source.path_to(entry, self.home));
        let numbers: Outcome<Vec<_>> = args.iter().map(Value::scalar).collect();
        let (Some(path), Ok(numbers), ReturnType::Type(_, output)) =
            (path, numbers, &signature.output)
        else {
            return Ok(None);
        };
        let ty = self.in_scope(function.scope.clone(), |this| {
            for (input, arg) in signature.inputs.iter().zip(args) {
                if let FnArg::Typed(typed) = input {
                    this.ascribe(arg.clone(), &typed.ty)?;
                }
            }
            this.written_type(output)
        })?;
        if self.types.settled(ty).is_none() || !self.is_pure(function, &numbers)? {
            return Ok(None);
        }
        self.recursion.calls_for_real = true;
        Ok(Some(Value::Scalar(self.define(
            ty,
            Op::Foreign(path.into()),
            &numbers,
        ))))
    }

    /// Evaluates it on unknown arguments, which reaches all its code unless that gives up somewhere.
    fn is_pure(&mut self, function: &Function<'a>, numbers: &[Var]) -> Outcome<bool> {
        let key = std::ptr::from_ref(function.signature);
        if let Some(&known) = self.recursion.is_pure.get(&key) {
            return Ok(known);
        }
        self.recursion.is_pure.insert(key, true);
        let give_ups = self.give_ups;
        self.nested(|this| {
            let unknown = |number: &Var| {
                Value::Scalar(this.define(this.var_types[number.0], Op::Foreign("".into()), &[]))
            };
            let unknowns = numbers.iter().map(unknown).collect();
            this.at_site("proof", |this| this.run(function, &[], unknowns))
        })?;
        self.recursion
            .is_pure
            .insert(key, self.give_ups == give_ups);
        Ok(self.give_ups == give_ups)
    }
}
