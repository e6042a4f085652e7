//! A function that calls itself too often to be inlined is evaluated once, as a *routine*.
//!
//! Its arguments and its result pass through cells. An argument that every call only hands on needs
//! none, and so may be a closure or a `&mut`.

use std::rc::Rc;

use syn::{FnArg, Type};

use crate::evaluate::model::types::TypeId;
use crate::evaluate::model::value::{Function, Place, Value};
use crate::evaluate::{Evaluator, Outcome, Site, Stop, decline};
use crate::ir::{Stmt, WriteKind};

#[derive(Clone)]
pub struct Routine<'a> {
    function: Function<'a>,
    site: Site,
    parameters: Vec<Parameter<'a>>,
    result: Place<'a>,
    /// How many loops lie around it.
    outer_loops: usize,
    orders: usize,
    quiet_below: usize,
}

#[derive(Clone)]
enum Parameter<'a> {
    HandedOn(Value<'a>),
    Varying(Place<'a>),
}

fn is_same(one: &Value, other: &Value) -> bool {
    let are_same = |own: &[Value], others: &[Value]| {
        own.len() == others.len() && own.iter().zip(others).all(|(a, b)| is_same(a, b))
    };
    match (one, other) {
        (Value::Scalar(one), Value::Scalar(other)) => one == other,
        (Value::Record(name, own), Value::Record(other, others)) => {
            name == other && are_same(own, others)
        }
        (Value::Array(_, own), Value::Array(_, others)) => are_same(own, others),
        (
            Value::Enum { tag, variants, .. },
            Value::Enum {
                tag: other,
                variants: others,
                ..
            },
        ) => {
            let payloads = |all: &[_]| Vec::from_iter(all.iter().flat_map(Option::clone));
            tag == other && are_same(&payloads(variants), &payloads(others))
        }
        (Value::Sequence(one), Value::Sequence(other)) => one == other,
        (Value::Shared(one), Value::Shared(other)) => is_same(one, other),
        (Value::Exclusive(one), Value::Exclusive(other)) => match (&**one, &**other) {
            (Place::Value(one), Place::Value(other)) => is_same(one, other),
            (Place::Slots(_, one), Place::Slots(_, other)) => one == other,
            _ => false,
        },
        (Value::Closure(one, scope), Value::Closure(other, own)) => {
            std::ptr::eq(*one, *other) && scope.is_same(own)
        }
        (Value::Function(one), Value::Function(other)) => Rc::ptr_eq(one, other),
        (Value::Opaque, Value::Opaque) => true,
        (Value::Text(one), Value::Text(other)) => one == other,
        _ => false,
    }
}

/// The `&mut`s and the closures in a value: all through which a callee can change anything.
fn ways_out<'v, 'a>(value: &'v Value<'a>) -> Vec<&'v Value<'a>> {
    match value {
        Value::Exclusive(_) | Value::Closure(..) => vec![value],
        Value::Record(_, parts) | Value::Array(_, parts) => {
            parts.iter().flat_map(ways_out).collect()
        }
        Value::Enum { variants, .. } => variants.iter().flatten().flat_map(ways_out).collect(),
        _ => Vec::new(),
    }
}

impl<'a> Evaluator<'a> {
    /// The outermost call.
    pub fn routine(
        &mut self,
        function: &Function<'a>,
        given: &[TypeId],
        args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let mut parameters = Vec::new();
        for (position, arg) in args.into_iter().enumerate() {
            parameters.push(if self.lessons.varying.contains(&(self.site, position)) {
                let arg = self.as_passed(&function.signature.inputs[position], arg)?;
                let cells = self.at_site(position, |this| {
                    let ty = this.type_at_site("parameter");
                    this.store_in(ty, &arg).map(|()| this.declared_cells(ty))
                })?;
                self.write(&cells, &arg, WriteKind::Set)?;
                Parameter::Varying(cells)
            } else {
                Parameter::HandedOn(arg)
            });
        }
        let (ty, index) = (self.type_at_site("result"), self.types.index());
        let (result, counter) = (self.declared_cells(ty), self.var(index));
        self.recursion.routines.push(Routine {
            function: function.clone(),
            site: self.site,
            parameters: parameters.clone(),
            result: result.clone(),
            outer_loops: self.loops.len(),
            orders: self.orders(),
            quiet_below: self.mode.quiet_below,
        });
        self.recursion.loops.insert(counter);
        self.loops.push(counter);
        let body = self.nested(|this| {
            let arg = |parameter| match parameter {
                Parameter::HandedOn(value) => Ok(value),
                Parameter::Varying(cells) => this.read(&cells),
            };
            let args = parameters.into_iter().map(arg).collect::<Outcome<_>>()?;
            let value = this.run(function, given, args)?;
            this.write(&result, &value, WriteKind::Set)
        });
        self.recursion.routines.pop();
        self.stmts.push(Stmt::Routine(body?.0));
        self.loops.pop();
        self.read(&result)
    }

    /// A call inside the routine.
    pub fn recur(
        &mut self,
        function: &Function<'a>,
        given: &[TypeId],
        args: &[Value<'a>],
    ) -> Outcome<Value<'a>> {
        let ways_out = Vec::from_iter(args.iter().flat_map(ways_out));
        let block = |function: &Function| function.member.map(|own| own.block.entry.id);
        // Another call may have other constants, which its arguments need not show.
        let of_impl = function
            .member
            .map(|own| self.impl_block(own.block))
            .transpose()?;
        let is_one_instance = (of_impl.map(|own| &own.generics).into_iter())
            .chain([&function.signature.generics])
            .all(|own| own.const_params().next().is_none());
        let is_alike = |own: &&Routine| {
            std::ptr::eq(own.function.signature, function.signature)
                && block(&own.function) == block(function)
                && given.is_empty()
                && is_one_instance
                && own.orders == self.orders()
                && (own.quiet_below == self.mode.quiet_below || ways_out.is_empty())
                && !self.mode.is_lenient
        };
        let routine = self.recursion.routines.last().filter(is_alike).cloned();
        let routine = routine.ok_or_else(|| {
            decline(&format!(
                "`{}` calls itself in a way that is not known here",
                function.signature.ident
            ))
        })?;
        if let Some((own, other)) = routine.function.owner.zip(function.owner) {
            self.types.agree(own, other)?;
        }
        for (position, (parameter, arg)) in routine.parameters.iter().zip(args).enumerate() {
            match parameter {
                Parameter::HandedOn(own) if self.is_handed_on(own, arg)? => {}
                Parameter::HandedOn(_) => {
                    self.lessons.varying.insert((routine.site, position));
                    return Err(Stop::Retry);
                }
                Parameter::Varying(cells) => {
                    let arg = self.as_passed(&function.signature.inputs[position], arg.clone())?;
                    self.write(cells, &arg, WriteKind::Set)?;
                }
            }
        }
        for way in &ways_out {
            if let Value::Exclusive(place) = way {
                place
                    .slots()
                    .try_for_each(|slot| self.captures.change(slot.memory, &self.loops))?;
            }
        }
        self.recursion
            .loops
            .extend(&self.loops[routine.outer_loops..]);
        self.stmts.push(Stmt::Recur {
            has_effects: !ways_out.is_empty(),
        });
        self.read(&routine.result)
    }

    /// A coercion may have taken references off either.
    fn is_handed_on(&mut self, first: &Value<'a>, later: &Value<'a>) -> Outcome<bool> {
        match (first, later) {
            (Value::Shared(_), Value::Shared(_))
                if let Value::Sequence(first) = self.peeled(first.clone())? =>
            {
                Ok(is_same(
                    &Value::Sequence(first),
                    &self.peeled(later.clone())?,
                ))
            }
            _ => Ok(is_same(first, later)),
        }
    }

    /// Coerces an argument to a slice, which cells can hold.
    pub fn as_passed(&mut self, input: &FnArg, arg: Value<'a>) -> Outcome<Value<'a>> {
        let FnArg::Typed(typed) = input else {
            return Ok(arg);
        };
        match &*typed.ty {
            Type::Reference(to) if let Type::Slice(_) = *to.elem => match self.peeled(arg)? {
                Value::Array(region, _) => Err(self.spill(region)),
                slice => self.borrow(Place::Value(slice), to.mutability.is_some()),
            },
            _ => Ok(arg),
        }
    }
}
