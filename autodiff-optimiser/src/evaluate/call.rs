//! Calls. Every one is inlined.

use syn::{FnArg, ImplItem, ReceiverKind, ReturnType};

use super::path::{Callee, Function};
use super::rivals::contested;
use super::scope::Binding;
use super::types::{Layout, Shape, TypeId};
use super::value::{Place, Value};
use super::{Evaluator, Outcome, decline};
use crate::ir::{Op, Scalar};

/// Recursion is inlined this deep, and a deeper call is left to the general path. That is enough for
/// a function that calls itself from a loop, or on half its data.
const MAX_RECURSION: usize = 16;

/// How a method takes its receiver.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Shared,
    Exclusive,
}

impl Function<'_> {
    pub fn passing(&self) -> Passing {
        let mutability = match self.signature.inputs.first() {
            Some(FnArg::Receiver(receiver)) => match &receiver.kind {
                ReceiverKind::Reference(_, _, mutability) => mutability,
                ReceiverKind::Typed(_, ty) if let syn::Type::Reference(reference) = &**ty => {
                    &reference.mutability
                }
                _ => return Passing::Value,
            },
            Some(FnArg::Typed(first)) if let syn::Type::Reference(reference) = &*first.ty => {
                &reference.mutability
            }
            _ => return Passing::Value,
        };
        if mutability.is_some() {
            Passing::Exclusive
        } else {
            Passing::Shared
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn apply(
        &mut self,
        function: &Value<'a>,
        args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        match self.peeled(function.clone())? {
            Value::Function(callee) => self.call(&callee, args),
            Value::Closure(closure, scope) => self.call_closure(closure, scope, args),
            _ => Err(decline("it calls a function whose body is not known")),
        }
    }

    pub(super) fn returned(
        &mut self,
        result: Value<'a>,
        output: &'a ReturnType,
    ) -> Outcome<Value<'a>> {
        match output {
            ReturnType::Type(_, ty) => self.ascribe(result, ty),
            ReturnType::Default => Ok(result),
        }
    }

    pub(super) fn call(
        &mut self,
        callee: &Callee<'a>,
        mut args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        Ok(match callee {
            Callee::Defined(function) => return self.inline(function, &[], args),
            Callee::Intrinsic(name) => return self.intrinsic(name, args),
            Callee::Struct(item) => {
                let name = item.ident.to_string();
                let fields = self.checked_fields(&name, &item.generics, &item.fields, args)?;
                Value::Record(name.into(), fields)
            }
            Callee::Variant(item, position) => {
                let (name, mut variants) =
                    (item.ident.to_string(), vec![None; item.variants.len()]);
                variants[*position] = Some(Value::tuple(self.checked_fields(
                    &name,
                    &item.generics,
                    &item.variants[*position].fields,
                    args,
                )?));
                Value::Enum {
                    name: name.into(),
                    tag: self.index(*position),
                    variants,
                }
            }
            Callee::Method(name, owner) if !args.is_empty() => {
                if owner.is_none() && self.rivals(None, name) > 0 {
                    return Err(contested(name));
                }
                let receiver = args.remove(0);
                if let Some(owner) = owner {
                    let number = self.peeled(receiver.clone())?.scalar()?;
                    self.types.unify(*owner, self.var_types[number.0])?;
                }
                return self.method(Place::Value(receiver), name, args);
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
            Callee::Default(name) => return self.default_of_struct(name),
            Callee::Literal(ty, number) => Value::Scalar(self.small_number(*ty, *number)),
            Callee::Foreign(path) if let [Value::Scalar(number)] = args[..] => {
                let double = self.types.scalar(Scalar::Float("f64"));
                self.types.unify(double, self.var_types[number.0])?;
                self.must_be_constant(&args[0])?;
                Value::Scalar(self.define(double, Op::Foreign(path.as_str().into()), &[number]))
            }
            _ => return Err(decline("it calls a function of std that is not known here")),
        })
    }

    pub(super) fn library_call(&mut self, name: &str, args: Vec<Value<'a>>) -> Outcome<Value<'a>> {
        let function = self
            .library_function(name)
            .ok_or_else(|| decline("it uses a part of std that is not known here"))?;
        self.inline(&function, &[], args)
    }

    /// `given` are the types in a turbofish.
    pub(super) fn inline(
        &mut self,
        function: &Function<'a>,
        given: &[TypeId],
        args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let signature = function.signature;
        let is_users = std::ptr::eq(function.scope.module, self.module);
        match self
            .calls
            .iter()
            .filter(|caller| is_users && std::ptr::eq(caller.signature, signature))
            .count()
        {
            0 => {}
            _ if function.is_plain => return self.recursive_call(function, &args),
            MAX_RECURSION => return Err(self.fail()),
            _ if self.recursions == 2 * MAX_RECURSION => {
                return Err(decline(&format!(
                    "`{}` calls itself in several places",
                    signature.ident
                )));
            }
            _ => self.recursions += 1,
        }
        if signature.inputs.len() != args.len() {
            return Err(decline(&format!(
                "it calls `{}` in a way that is not known here",
                signature.ident
            )));
        }
        if function.is_plain && !self.calls.iter().any(|caller| caller.is_plain) {
            args.iter().try_for_each(|arg| self.must_be_constant(arg))?;
        }
        if is_users {
            self.check_bounds(function)?;
        }
        self.calls.push(function.clone());
        let result = self.in_scope(function.scope.clone(), |this| {
            if let Some(block) = function.block {
                this.bind_generics(&block.generics, &[]);
                // To a trait's own code, `Self` is a parameter, whose items are not the type's.
                let is_in_block = |item: &ImplItem| matches!(item, ImplItem::Fn(own) if std::ptr::eq(&own.sig, signature));
                let own = if block.items.iter().any(is_in_block) {
                    Binding::Type(&block.self_ty)
                } else {
                    Binding::TypeParameter(this.written_type(&block.self_ty)?)
                };
                this.scope.bind(&"Self", own);
                for item in &block.items {
                    if let ImplItem::Type(own) = item {
                        this.scope.bind(&format!("Self::{}", own.ident), Binding::Type(&own.ty));
                    }
                }
            }
            this.bind_generics(&signature.generics, given);
            signature
                .inputs
                .iter()
                .zip(args)
                .try_for_each(|(input, arg)| this.bind_parameter(input, arg))?;
            let result = this.block(function.body)?;
            this.returned(result, &signature.output)
        });
        self.calls.pop();
        result
    }

    /// The outer call is being inlined, which shows that the function is pure. So this one can stay a call.
    fn recursive_call(
        &mut self,
        function: &Function<'a>,
        args: &[Value<'a>],
    ) -> Outcome<Value<'a>> {
        let (signature, name) = (function.signature, function.signature.ident.to_string());
        let is_nameable = matches!(self.module.item(&name), Some(syn::Item::Fn(own)) if std::ptr::eq(&own.sig, signature));
        let numbers: Outcome<Vec<_>> = args.iter().map(Value::scalar).collect();
        let (Ok(numbers), ReturnType::Type(_, output), true) = (
            numbers,
            &signature.output,
            is_nameable && signature.generics.params.is_empty(),
        ) else {
            return Err(decline(&format!("`{name}` is recursive")));
        };
        for (input, arg) in signature.inputs.iter().zip(args) {
            if let FnArg::Typed(typed) = input {
                self.ascribe(arg.clone(), &typed.ty)?;
            }
        }
        self.calls_for_real = true;
        let ty = self.written_type(output)?;
        Ok(Value::Scalar(self.define(
            ty,
            Op::Foreign(name.into()),
            &numbers,
        )))
    }

    fn bind_parameter(&mut self, input: &'a FnArg, arg: Value<'a>) -> Outcome<()> {
        match input {
            FnArg::Typed(typed) => {
                let arg = self.ascribe(arg, &typed.ty)?;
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
        let block = self.calls.last().and_then(|function| function.block);
        let Some(block) = block.filter(|block| block.generics.type_params().next().is_some())
        else {
            return Ok(());
        };
        let (target, mut written) = (
            self.peeled(receiver.clone())?,
            self.written_type(&block.self_ty)?,
        );
        while let Shape::Reference { target, .. } = self.types.shape(written) {
            written = *target;
        }
        let own = self.type_of(&target);
        self.types.agree(own, written)
    }

    /// Notes what goes into a plain function. If it is differentiated after all, the function has a rule.
    fn must_be_constant(&mut self, value: &Value<'a>) -> Outcome<()> {
        let has_rule = || {
            decline(
                "it passes a differentiated value or a closure to a function without #[differentiate]",
            )
        };
        match self.peeled(value.clone())? {
            Value::Scalar(number) => self.constant_numbers.push(number),
            Value::Closure(..) => return Err(has_rule()),
            Value::Sequence(sequence) => {
                for region in self.types.regions(sequence.region) {
                    if matches!(self.types.layout(region), Layout::Input(path) if path.is_differentiated)
                    {
                        return Err(has_rule());
                    }
                    self.constant_regions.push(region);
                }
            }
            compound => {
                drop(compound.map_parts(&mut |part| self.must_be_constant(&part).map(|()| part))?)
            }
        }
        Ok(())
    }
}
