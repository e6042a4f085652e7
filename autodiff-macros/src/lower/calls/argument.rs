//! The arguments of a call to a sibling: what each lends, and what the callee may write.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Result, parse_quote_spanned};

use crate::ir::{Arg, ArgValue, Callable, Place, Step, Ty};
use crate::known::{Fact, float_method_arity};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Closure};
use crate::lower::model::value::{Hold, Shadow, Value};
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::{bare, field_path};
use crate::lower::syntax::paths::{callee_at, is_associated, names_function};
use crate::lower::syntax::refusal::refuse;
use crate::neighbours;

/// A lowered argument, with the shadows to update from it once the call has run.
pub struct Argument {
    pub arg: Arg,
    pub is_certain: bool,
    /// Its shadow as a branch chose it.
    pub source: Shadow,
    /// A borrow of it, if it may be a `&mut` though it is not taken to be written.
    pub watched: Option<TokenStream>,
    pub write_back: Vec<(Shadow, Place)>,
}

/// The arguments as the plain function takes them, unless one is a closure.
pub fn plain_arguments(arguments: &[Argument]) -> Option<Vec<TokenStream>> {
    arguments
        .iter()
        .map(|argument| argument.arg.plain().cloned())
        .collect()
}

/// A closure that calls `path`, if that is a trait's method: the port of its `&self` is no closure's.
fn calling_trait_method(path: &syn::ExprPath) -> Option<syn::ExprClosure> {
    let name = &path
        .path
        .segments
        .last()
        .filter(|_| is_associated(path))?
        .ident;
    let arity = neighbours::trait_method(name)?.inputs.len();
    let names: Vec<_> = (0..arity)
        .map(|at| quote::format_ident!("__x{at}", span = name.span()))
        .collect();
    Some(parse_quote_spanned!(name.span()=> |#(#names),*| #path(#(#names),*)))
}

impl Lower<'_> {
    pub fn arguments(
        &mut self,
        receiver: Option<(&Expr, Value)>,
        exprs: &[&Expr],
    ) -> Result<Vec<Argument>> {
        self.arguments_with(receiver, exprs, &[])
    }

    /// `pointers` has the position and the arity of each that is a `fn` pointer.
    pub(super) fn arguments_with(
        &mut self,
        receiver: Option<(&Expr, Value)>,
        exprs: &[&Expr],
        pointers: &[(usize, usize)],
    ) -> Result<Vec<Argument>> {
        let (mut values, mut callables) = (Vec::new(), Vec::new());
        let offset = usize::from(receiver.is_some());

        values.extend(receiver);
        for (position, expr) in exprs.iter().enumerate() {
            if self.is_callable(expr) {
                let early = self.callable_before(expr, &exprs[position + 1..])?;
                callables.push((position + offset, expr, early, None));
                continue;
            }
            if let Some(&(_, arity)) = pointers.iter().find(|it| it.0 == position) {
                let pointer = self.pointer_argument(expr, arity)?;
                callables.push((position + offset, expr, None, Some(pointer)));
                continue;
            }
            let value = self.with_value_used(true, |this| this.drawn_argument(expr))?;
            let value = self.before(value, &exprs[position + 1..]);
            let value = match &value.ty {
                Ty::Optional(held) if matches!(**held, Ty::Exclusive(_)) => Value {
                    shadow: value.shadow.then(&Step::PAYLOAD),
                    ..value
                },
                _ => value,
            };
            // By value, only a `&mut` lets the callee write.
            let writable = value.ty.has_exclusive()
                || !value.is_active()
                    && matches!(bare(expr), Expr::MethodCall(call) if Fact::ChangesOption.holds_for(&call.method) && Fact::PassesBorrow.holds_for(&call.method))
                || value.writable && value.ty == Ty::Unknown && self.may_be_borrow(expr, &value);
            values.push((expr, Value { writable, ..value }));
        }

        let active = callables.len() + values.iter().filter(|(_, it)| it.is_active()).count();
        let written: Vec<Place> = values
            .iter()
            .filter(|(_, value)| value.writable)
            .flat_map(|(_, value)| value.shadow.places())
            .cloned()
            .collect();
        let (mut arguments, mut chosen) = (Vec::new(), 0);
        for (position, (expr, value)) in values.into_iter().enumerate() {
            if value.writable && active > 0 {
                self.vary(expr, &value, false);
            }
            let is_exposed = value.writable
                && active > 1
                && (value.ty.has_exclusive() || !matches!(value.ty, Ty::Optional(_)));
            // A copy that is passed beside a `&mut` to its source must not share the source's shadow.
            let overlaps = value.shadow.places().iter().any(|place| {
                written
                    .iter()
                    .any(|other| self.ir.may_share_root(place, other))
            });
            let is_copy = !value.writable && value.ty.references() == 0 && position >= offset;
            let value = if overlaps && is_copy {
                self.ir.copy(value)
            } else {
                value
            };
            // The call is written out for each combination of choices.
            let is_chosen = matches!(value.shadow, Shadow::Choice(..));
            chosen += usize::from(is_chosen);
            let source = value.shadow.clone();
            let value = if is_chosen && chosen <= 2 {
                self.through_pointer(value, is_exposed)
            } else {
                value
            };
            if is_exposed {
                self.will_write_through(&value.shadow);
            }
            arguments.push(Argument {
                source,
                ..self.argument(value)
            });
        }
        for (position, expr, early, pointer) in callables {
            let argument = pointer.map_or_else(|| self.callable_argument(expr, early), Ok)?;
            arguments.insert(position, argument);
        }
        Ok(arguments)
    }

    pub fn may_be_borrow(&self, expr: &Expr, value: &Value) -> bool {
        let variable = self.scope.variable_of(expr);
        variable.is_some_and(|variable| {
            !variable.lenders.is_empty()
                || value.hold == Hold::Volatile && !self.ir.vars[variable.var].mutable
        })
    }

    pub fn argument(&mut self, mut value: Value) -> Argument {
        let (chosen, written) = (value.shadow.clone(), value.writable);
        let is_certain = value.is_active() && value.ty.has_floats();
        let watched = self.hidden_borrow(&value);
        let origin = value
            .origin
            .clone()
            .filter(|_| matches!(&value.ty, Ty::Shared(floats) if floats.is_floats()));
        let shadow = self.ir.place_of(&mut value);
        let write_back = shadow
            .clone()
            .filter(|_| written && matches!(chosen, Shadow::Choice(..)))
            .map(|gathered| (chosen.clone(), gathered));
        let arg = Arg {
            value: ArgValue::Plain(value.code),
            shadow,
            written,
            origin,
        };
        Argument {
            arg,
            is_certain,
            source: chosen,
            watched,
            write_back: write_back.into_iter().collect(),
        }
    }

    /// Whether an argument is a closure or the name of a function.
    pub fn is_callable(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Closure(_) => true,
            Expr::Reference(borrow) => self.is_callable(&borrow.expr),
            Expr::Path(path) => match self.scope.binding_of(expr) {
                Some(Binding::Variable(variable)) => {
                    self.marks.has(Mark::PlainClosure, variable.var)
                }
                Some(binding) => {
                    matches!(binding, Binding::Closure(_) | Binding::ClosureParameter(..))
                }
                None => names_function(path),
            },
            _ => false,
        }
    }

    /// Makes a closure in its turn, if one of the `later` arguments may change what it captures.
    fn callable_before(&mut self, expr: &Expr, later: &[&Expr]) -> Result<Option<Rc<Closure>>> {
        let target = match bare(expr) {
            Expr::Reference(borrow) => bare(&borrow.expr),
            other => other,
        };
        let binding = self.scope.binding_of(target);
        let is_local =
            matches!(target, Expr::Closure(_)) || matches!(binding, Some(Binding::Closure(_)));
        let is_call = |arg: &&Expr| !self.is_callable(arg) && field_path(arg).is_none();
        (is_local && later.iter().any(is_call))
            .then(|| self.callable(expr))
            .transpose()
    }

    pub fn callable_argument(
        &mut self,
        expr: &Expr,
        early: Option<Rc<Closure>>,
    ) -> Result<Argument> {
        let (borrow, target) = match bare(expr) {
            Expr::Reference(syn::ExprReference {
                and_token,
                mutability,
                expr,
                ..
            }) => (quote!(#and_token #mutability), bare(expr)),
            other => (quote!(), other),
        };
        let (callable, shadow, write_back) = match self.scope.binding_of(target).cloned() {
            Some(Binding::ClosureParameter(value, _)) => (
                Callable::Parameter(value.code.clone()),
                value.shadow.places().pop().cloned(),
                Vec::new(),
            ),
            Some(Binding::Variable(variable)) => {
                return Err(self.inline_next_time(&variable, target));
            }
            _ => {
                let closure = early.map_or_else(|| self.callable(expr), Ok)?;
                match (&closure.expr, self.as_literal(&closure.expr)) {
                    (_, Some(literal)) => {
                        let (function, written) = self.convert(&closure, &literal)?;
                        let environment = function.environment.map(Place::from);
                        (Callable::Closure(Box::new(function)), environment, written)
                    }
                    (Expr::Path(path), None) => {
                        (Callable::Named(Box::new(callee_at(path))), None, Vec::new())
                    }
                    _ => {
                        return Err(refuse(
                            expr,
                            "into this",
                            "pass a closure or the name of a function",
                        ));
                    }
                }
            }
        };
        let plain = self.plain_callable(target);
        let written = matches!(callable, Callable::Parameter(_)) || !write_back.is_empty();
        for (target, _) in &write_back {
            self.will_write_through(target);
        }
        let arg = Arg {
            value: ArgValue::Callable {
                borrow,
                callable,
                plain,
            },
            shadow,
            written,
            origin: None,
        };
        Ok(Argument {
            arg,
            is_certain: true,
            source: Shadow::None,
            watched: None,
            write_back,
        })
    }

    /// A closure literal, or one that stands for a float method such as `f64::tanh`.
    pub fn as_literal(&self, callable: &Expr) -> Option<syn::ExprClosure> {
        let path = match callable {
            Expr::Closure(literal) => return Some(literal.clone()),
            Expr::Path(path) if let Some(literal) = calling_trait_method(path) => {
                return Some(literal);
            }
            Expr::Path(path) => &path.path,
            _ => return None,
        };
        let (float, method) = (&path.segments.first()?.ident, &path.segments.last()?.ident);
        let arity = float_method_arity(&method.to_string())
            .filter(|_| Ty::named(float, &self.signature.floats).is_float())?;
        let names: Vec<_> = (0..=arity)
            .map(|position| quote::format_ident!("x{position}", span = method.span()))
            .collect();
        Some(parse_quote_spanned!(method.span()=> |#(#names: #float),*| #path(#(#names),*)))
    }

    /// Notes a constant closure in a variable, in case it is later handed to a differentiated call.
    pub fn note_plain_closure(&mut self, pattern: &syn::Pat, init: &Expr) {
        if let (syn::Pat::Ident(binder), Expr::Closure(_)) = (pattern, bare(init)) {
            self.marks[Mark::PlainClosure]
                .extend(self.scope.variable(&binder.ident).map(|it| it.var));
        }
    }
}
