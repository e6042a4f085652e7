//! Functions whose derivatives are given: the crate's scalar rules, and `libm`.
//!
//! Each is called on constants, and its result is then tied to its arguments by their slopes.

use autodiff_facts::libm::{self, LibmFunction};
use syn::{FnArg, Pat};

use crate::evaluate::model::types::Class;
use crate::evaluate::model::value::{Function, Place, Scope, TUPLE, Value};
use crate::evaluate::names::resolve::Origin;
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{self, Op, Scalar, Var};
use crate::source::{Definition, Entry, Namespace, WrittenRule, names_of};

impl<'a> Evaluator<'a> {
    /// For a function that has a derivative of the library's, which a rule that was not found may replace.
    pub fn rule_out_rules(&mut self, path: &syn::Path) -> Outcome<()> {
        let (Origin::Libm | Origin::Library, own) = self.resolve(path, Namespace::Values) else {
            return Ok(());
        };
        let written = names_of(path);
        let is_in_doubt = match self.first_name(&written[0], Namespace::Types) {
            Ok(Some(Origin::Own(start))) => {
                let found = self.source.follow(start, &written[1..], Namespace::Types);
                matches!(found, Err(_) | Ok(Some((Definition::Rule(_), _))))
            }
            found => found.is_err(),
        };
        match [own.last(), written.last()]
            .into_iter()
            .flatten()
            .find(|name| is_in_doubt || self.source.survey.may_have_rule(name))
        {
            Some(name) => Err(decline(&format!(
                "`{name}` may have a rule that is not known here"
            ))),
            None => Ok(()),
        }
    }

    /// A function may shadow another, and leave the rule of that in sight.
    pub fn rule_for(&mut self, path: &syn::Path) -> Option<&'static Entry> {
        let entry = self.rule_named(path)?;
        let (called, of) = (
            self.resolve(path, Namespace::Values),
            WrittenRule::on(entry)?.of,
        );
        let target = self.in_scope(Scope::of(entry.module), |this| {
            this.resolve(&of.path, Namespace::Values)
        });
        let is_same = match (called.0, target.0) {
            (Origin::Own(one), Origin::Own(other)) => one == other,
            origins => matches!(
                origins,
                (Origin::Libm, Origin::Libm) | (Origin::Library, Origin::Library)
            ),
        };
        (is_same && called.1 == target.1).then_some(entry)
    }

    /// The general path finds a rule as a type by the function's path, and so does this.
    fn rule_named(&self, path: &syn::Path) -> Option<&'static Entry> {
        if !self.is_in_users_code() {
            return None;
        }
        let names = names_of(path);
        let Origin::Own(start) = self.first_name(&names[0], Namespace::Types).ok()?? else {
            return None;
        };
        match self
            .source
            .follow(start, &names[1..], Namespace::Types)
            .ok()??
        {
            (Definition::Rule(entry), []) => Some(entry),
            _ => None,
        }
    }

    pub fn ruled_call(
        &mut self,
        entry: &'static Entry,
        args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let (function, rule) = (
            self.function(entry)?,
            WrittenRule::on(entry)
                .ok_or_else(|| decline("it has a rule that is not known here"))?,
        );
        let target = self.in_scope(Scope::of(entry.module), |this| {
            this.plain_value(&rule.of.path)
        })?;
        let name = names_of(&rule.of.path).join("::");
        if !rule.is_scalar || self.orders() == 0 {
            args.iter()
                .try_for_each(|arg| self.must_be_constant(arg, &name))?;
            return self.apply(&target, args);
        }
        let (mut inputs, mut constants) = (Vec::new(), Vec::new());
        for (arg, parameter) in args.iter().zip(&function.signature.inputs) {
            let FnArg::Typed(typed) = parameter else {
                continue;
            };
            let is_listed = |wrt: &Vec<syn::Ident>| matches!(&*typed.pat, Pat::Ident(own) if wrt.contains(&own.ident));
            let arg = self.ascribe_in(function.scope.clone(), arg.clone(), typed, &function)?;
            constants.push(match arg {
                Value::Scalar(number)
                    if self.types.class(self.var_types[number.0]) == Some(Class::Float)
                        && rule.wrt.as_ref().is_none_or(is_listed) =>
                {
                    inputs.push(number);
                    Value::Scalar(self.detached(number))
                }
                other => self.must_be_constant(&other, &name).map(|()| other)?,
            });
        }
        let value = self
            .at_site("value", |this| {
                this.with_orders(0, |this| this.apply(&target, constants.clone()))
            })?
            .scalar()?;
        let mut result = value;
        // The second time round, the slopes themselves get their derivatives.
        for (orders, mut given) in (0..self.orders()).zip([constants, args]) {
            given.extend(rule.takes_result.then_some(Value::Scalar(result)));
            let function = Function {
                is_plain: false,
                ..function.clone()
            };
            let slopes = match self.at_site(orders, |this| {
                this.with_orders(orders, |this| this.inline(&function, &[], given))
            })? {
                Value::Record(name, slopes) if *name == *TUPLE => slopes,
                slope => vec![slope],
            };
            if slopes.len() != inputs.len() {
                return Err(decline(&format!("the rule of `{name}` is not known here")));
            }
            result = value;
            for (&input, slope) in inputs.iter().zip(slopes) {
                result = self.with_slope(result, input, slope.scalar()?)?;
            }
        }
        Ok(Value::Scalar(result))
    }

    /// Gives an argument its parameter's type, which tells whether a literal is a float.
    fn ascribe_in(
        &mut self,
        scope: Scope<'a>,
        arg: Value<'a>,
        typed: &'a syn::PatType,
        function: &Function<'a>,
    ) -> Outcome<Value<'a>> {
        self.in_scope(scope, |this| {
            this.bind_generics(&function.signature.generics, &[]);
            this.ascribe(arg, &typed.ty)
        })
    }

    pub fn libm_call(&mut self, name: &str, mut args: Vec<Value<'a>>) -> Outcome<Value<'a>> {
        let unknown = || decline(&format!("it calls `libm::{name}`, which is not known here"));
        let LibmFunction { float, kind, .. } = LibmFunction::named(name).ok_or_else(unknown)?;
        let ty = self.types.scalar(Scalar::Float(float));
        match (kind, &args[..]) {
            (libm::Kind::Method(method), [_, ..]) => {
                args.iter()
                    .try_for_each(|arg| self.types.unify(ty, self.var_types[arg.scalar()?.0]))?;
                let receiver = Place::Value(args.remove(0));
                self.method(receiver, method, args)
            }
            (libm::Kind::Special, &[Value::Scalar(number)]) => {
                self.types.unify(ty, self.var_types[number.0])?;
                let (constant, one) = (self.detached(number), self.small_number(ty, 1));
                let mut call =
                    |path: String, args: &[Var]| self.define(ty, Op::Function(path.into()), args);
                let value = call(format!("::libm::{name}"), &[constant]);
                let mut slope = call(
                    format!("__rt::integrations::libm::{name}_slope"),
                    &[constant],
                );
                let curvature = call(
                    format!("__rt::integrations::libm::{name}::hvp"),
                    &[constant, one],
                );
                if !cfg!(feature = "libm") {
                    self.must_be_constant(&args[0], name)?;
                    return Ok(Value::Scalar(value));
                }
                if self.orders() == 2 {
                    slope = self.with_slope(slope, number, curvature)?;
                }
                self.with_slope(value, number, slope).map(Value::Scalar)
            }
            _ => Err(unknown()),
        }
    }

    fn detached(&mut self, number: Var) -> Var {
        self.define(self.var_types[number.0], Op::Detach, &[number])
    }

    fn with_slope(&mut self, value: Var, input: Var, slope: Var) -> Outcome<Var> {
        let ty = self.var_types[value.0];
        [input, slope]
            .iter()
            .try_for_each(|own| self.types.unify(ty, self.var_types[own.0]))?;
        Ok(self.define(ty, Op::Rule(ir::Rule::WITH_SLOPE), &[value, input, slope]))
    }

    /// How many derivatives are taken of the current code.
    pub fn orders(&self) -> usize {
        if self.calls.iter().any(|caller| caller.is_plain) {
            0
        } else {
            self.mode.orders
        }
    }

    fn with_orders<T>(&mut self, orders: usize, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode.orders, orders);
        let outcome = inside(self);
        self.mode.orders = outer;
        outcome
    }
}
