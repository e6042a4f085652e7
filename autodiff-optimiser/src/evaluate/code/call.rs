//! Calls. Every one is inlined.

use quote::ToTokens;
use syn::{Expr, FnArg, Pat, ReceiverKind, ReturnType};

use crate::evaluate::inference::escapes::desugared_name;
use crate::evaluate::model::types::{Layout, TypeId};
use crate::evaluate::model::value::{Binding, Callee, Function, Place, Value};
use crate::evaluate::names::path::unknown;
use crate::evaluate::names::resolve::Origin;
use crate::evaluate::names::rivals::contested;
use crate::evaluate::names::traits::Access;
use crate::evaluate::{Evaluator, Outcome, Passed, decline};
use crate::source::{Base, Definition, Entry, ModuleId, Namespace, words};

impl<'a> Evaluator<'a> {
    pub fn function_call(&mut self, call: &'a syn::ExprCall) -> Outcome<Value<'a>> {
        if let Some(Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Str(what),
            ..
        })) = call.args.first()
            && matches!(&*call.func, Expr::Path(path) if path.path.is_ident("__unsupported"))
        {
            return Err(decline(&format!("it has {}", what.value())));
        }
        // Text in a branch is most likely that of an error, and a loop is faster without that way out.
        if self.mode.is_conditional
            && matches!(&*call.func, Expr::Path(path) if path.path.is_ident("__format"))
        {
            return self.intrinsic("print", Vec::new());
        }
        let function = self.expr(&call.func)?;
        let desugared = desugared_name(call);
        if desugared.as_deref() == Some("__for") {
            self.expect_consumed(&call.args[0]);
        }
        let args = self.exprs(&call.args)?;
        if let Value::Function(callee) = &function
            && let (
                Callee::Conversion {
                    from: None,
                    is_optional,
                    ..
                },
                [Value::Scalar(number)],
            ) = (&**callee, &args[..])
            && words(call.args.to_token_stream()).is_empty()
            && (*is_optional || matches!(call.args[0], Expr::Lit(_)))
        {
            // Only literals make it, and either nothing else has a say in their type or it does not matter.
            self.settle_by_default(self.var_types[number.0]);
        }
        match desugared {
            _ if !self.is_in_users_code() => {}
            Some(name) => self.note_desugared(&name, &args),
            None if self.may_hide_types(&function) => {
                args.iter().for_each(|arg| self.note_escape(arg));
                return self
                    .apply(&function, args)
                    .inspect(|result| self.note_escape(result));
            }
            None => {}
        }
        self.apply(&function, args)
    }

    /// Gives a function the generic arguments in the path that names it. Any other value stays.
    pub fn instantiated(&mut self, value: Value<'a>, path: &'a syn::Path) -> Outcome<Value<'a>> {
        let Value::Function(callee) = &value else {
            return Ok(value);
        };
        let (Callee::Defined(function), given) = (&**callee, self.path_arguments(path)?) else {
            return Ok(value);
        };
        if given.is_empty() {
            return Ok(value);
        }
        let is_own = function.member.is_none()
            || path
                .segments
                .last()
                .is_some_and(|last| !last.arguments.is_none());
        if is_own {
            return Ok(Value::Function(
                Callee::Instance(function.clone(), given).into(),
            ));
        }
        if let Some((owner, entry)) = function.owner.and_then(|ty| Some((ty, self.own_type(ty)?))) {
            let written = self.named_owner(path, entry, &given)?;
            self.types.agree(owner, written)?;
        }
        Ok(value)
    }

    /// The type before the last name of `path`, with the arguments that it is given there.
    fn named_owner(
        &mut self,
        path: &syn::Path,
        entry: &'static Entry,
        given: &[TypeId],
    ) -> Outcome<TypeId> {
        match self.resolve(path, Namespace::Values).0 {
            Origin::Own(Definition::Item(alias)) => self.declared_type(alias, given),
            _ => self.declared_type(entry, &[]),
        }
    }

    pub fn apply(&mut self, function: &Value<'a>, args: Vec<Value<'a>>) -> Outcome<Value<'a>> {
        match self.peeled(function.clone())? {
            Value::Function(callee) => self.call(&callee, args),
            Value::Closure(closure, scope) => self.call_closure(closure, scope, args),
            _ => Err(decline("it calls a function whose body is not known")),
        }
    }

    pub fn returned(&mut self, result: Value<'a>, output: &'a ReturnType) -> Outcome<Value<'a>> {
        match output {
            ReturnType::Type(_, ty) => self.ascribe(result, ty),
            ReturnType::Default => Ok(result),
        }
    }

    pub fn call(&mut self, callee: &Callee<'a>, mut args: Vec<Value<'a>>) -> Outcome<Value<'a>> {
        Ok(match callee {
            Callee::Defined(function) => return self.inline(function, &[], args),
            Callee::Instance(function, given) => return self.inline(function, given, args),
            Callee::Intrinsic(name) => return self.intrinsic(name, args),
            Callee::Ruled(rule) => return self.ruled_call(rule, args),
            Callee::Libm(name) => return self.libm_call(name, args),
            Callee::Struct(entry, item) => Value::Record(
                entry.key(),
                self.checked_fields(entry, &item.generics, &item.fields, args)?,
            ),
            Callee::Variant(entry, item, position) => {
                let mut variants = vec![None; item.variants.len()];
                let fields = self.checked_fields(
                    entry,
                    &item.generics,
                    &item.variants[*position].fields,
                    args,
                )?;
                variants[*position] = Some(Value::tuple(fields));
                Value::Enum {
                    name: entry.key(),
                    tag: self.index(*position),
                    variants,
                }
            }
            Callee::OfTrait(entry, name) if let Some(receiver) = args.first() => {
                let ty = self.type_of(receiver);
                let member = self.member(self.referent(ty), name, Access::Trait(entry))?;
                // Only a receiver tells which type is meant.
                let method = member
                    .and_then(Function::of_member)
                    .filter(|own| own.signature.receiver().is_some());
                let method = method.ok_or_else(|| unknown(&format!("{}::{name}", entry.name)))?;
                if self.borrows(&Place::Value(receiver.clone()))?.concat() != method.borrows() {
                    return Err(contested(name));
                }
                return self.inline(&method, &[], args);
            }
            Callee::Method(name, owner) if !args.is_empty() => {
                let receiver = args.remove(0);
                let ty = self.type_of(&receiver);
                if owner.is_none() && self.has_rival(self.referent(ty), name) {
                    return Err(contested(name));
                }
                if let Some(owner) = owner {
                    let number = self.peeled(receiver.clone())?.scalar()?;
                    self.types.unify(*owner, self.var_types[number.0])?;
                }
                return self.method(Place::Value(receiver), name, args);
            }
            Callee::Conversion {
                to,
                is_optional: false,
                ..
            } if let [value @ (Value::Record(..) | Value::Enum { .. })] = &args[..] => {
                return self.converted(value.clone(), *to);
            }
            Callee::Narrowing(to) => {
                args.push(Value::Scalar(self.small_number(*to, 0)));
                return self.library_call("__narrowed", args);
            }
            Callee::Conversion {
                from,
                to,
                is_optional,
            } if let [number] = &args[..] => {
                if let Some(from) = from {
                    self.types
                        .unify(*from, self.var_types[number.scalar()?.0])?;
                }
                let converted = Value::Scalar(self.cast(number.scalar()?, *to));
                if *is_optional {
                    self.library_call("__some", vec![converted])?
                } else {
                    converted
                }
            }
            Callee::Default(ty) => return self.default_of(*ty),
            Callee::Constant(value) => value.clone(),
            _ => return Err(decline("it calls a function of std that is not known here")),
        })
    }

    pub fn library_call(&mut self, name: &str, args: Vec<Value<'a>>) -> Outcome<Value<'a>> {
        let function = self
            .library_function(name)
            .ok_or_else(|| decline("it uses a part of std that is not known here"))?;
        self.inline(&function, &[], args)
    }

    /// `given` are the types in a turbofish.
    pub fn inline(
        &mut self,
        function: &Function<'a>,
        given: &[TypeId],
        args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let signature = function.signature;
        if let Some(result) = self.recursive_call(function, given, &args)? {
            return Ok(result);
        }
        if signature.inputs.len() != args.len() {
            return Err(decline(&format!(
                "it calls `{}` in a way that is not known here",
                signature.ident
            )));
        }
        if function.is_plain && !self.calls.iter().any(|caller| caller.is_plain) {
            let name = signature.ident.to_string();
            args.iter()
                .try_for_each(|arg| self.must_be_constant(arg, &name))?;
        }
        if self.is_routine(function) {
            return self.at_site("routine", |this| this.routine(function, given, args));
        }
        self.run(function, given, args)
    }

    pub fn run(
        &mut self,
        function: &Function<'a>,
        given: &[TypeId],
        args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let signature = function.signature;
        let mut scope = match function.member {
            Some(member) => self.member_scope(member, function.owner)?,
            None => function.scope.clone(),
        };
        if function.scope.module != ModuleId::LIBRARY {
            scope.context = Some(self.context_of(function)?);
        }
        self.calls.push(function.clone());
        let result = self.in_scope(scope, |this| {
            if let Some(member) = function.member {
                let generics = &this.impl_block(member.block)?.generics;
                this.remember_counts(generics)?;
                this.note_types_in_generics(generics)?;
            }
            this.bind_generics(&signature.generics, given);
            this.remember_counts(&signature.generics)?;
            signature
                .inputs
                .iter()
                .zip(args)
                .try_for_each(|(input, arg)| this.bind_parameter(input, arg))?;
            this.note_types_in_bounds(signature)?;
            let result = this.block(function.body)?;
            if let (Some(syn::Stmt::Expr(last, None)), ReturnType::Type(_, ty)) =
                (function.body.stmts.last(), &signature.output)
            {
                this.confirm_number(last, ty)?;
            }
            this.returned(result, &signature.output)
        });
        self.calls.pop();
        result
    }

    fn bind_parameter(&mut self, input: &'a FnArg, arg: Value<'a>) -> Outcome<()> {
        match input {
            FnArg::Typed(typed) => {
                let mut arg = self.ascribe(arg, &typed.ty)?;
                if matches!(&*typed.pat, Pat::Ident(own) if own.mutability.is_some()) {
                    arg = self.as_passed(input, arg)?;
                }
                self.bind(&typed.pat, Place::Value(arg))
            }
            FnArg::Receiver(receiver) => {
                let arg = match &receiver.kind {
                    ReceiverKind::Typed(_, ty) => self.ascribe(arg, ty)?,
                    _ => arg,
                };
                self.bind_own_parameters(&arg)?;
                let place = if receiver.mutability.is_some() {
                    self.variable(Some(arg))?
                } else {
                    Place::Value(arg)
                };
                self.scope.bind(&"self", Binding::Variable(place));
                Ok(())
            }
        }
    }

    /// The receiver of a generic impl tells what its type parameters are.
    fn bind_own_parameters(&mut self, receiver: &Value<'a>) -> Outcome<()> {
        let Some(member) = self.calls.last().and_then(|function| function.member) else {
            return Ok(());
        };
        let is_generic = self
            .impl_block(member.block)?
            .generics
            .type_params()
            .next()
            .is_some();
        let is_plain_type =
            matches!(&member.block.base, Base::Own(key) if !self.has_instances(key));
        let written = match self.scope.get("Self").cloned() {
            _ if !is_generic && is_plain_type => return Ok(()),
            Some(Binding::Type(own, scope)) => {
                self.in_scope(scope, |this| this.written_type(own))?
            }
            Some(Binding::TypeParameter(ty)) => ty,
            _ => return Ok(()),
        };
        let target = self.peeled(receiver.clone())?;
        let own = self.type_of(&target);
        self.types.agree(own, self.referent(written))
    }

    /// Notes what goes into a plain function. If it is differentiated after all, the function has a rule.
    pub fn must_be_constant(&mut self, value: &Value<'a>, callee: &str) -> Outcome<()> {
        let (callee, at) = (callee.to_owned(), self.at);
        let has_rule = |what| {
            decline(&format!(
                "it passes {what} to `{callee}`, which has neither #[differentiate] nor a scalar rule"
            ))
        };
        match self.peeled(value.clone())? {
            Value::Scalar(value) => {
                self.pending
                    .constant_numbers
                    .push(Passed { value, callee, at })
            }
            Value::Closure(..) => return Err(has_rule("a closure")),
            Value::Sequence(sequence) => {
                for value in self.types.regions(sequence.region) {
                    if matches!(self.types.layout(value), Layout::Input(path) if path.is_differentiated)
                    {
                        return Err(has_rule("a differentiated value"));
                    }
                    self.pending.constant_regions.push(Passed {
                        value,
                        callee: callee.clone(),
                        at,
                    });
                }
            }
            compound => drop(
                compound
                    .map_parts(&mut |part| self.must_be_constant(&part, &callee).map(|()| part))?,
            ),
        }
        Ok(())
    }
}
