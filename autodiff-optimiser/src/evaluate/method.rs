//! Finding what a method call or an operator runs.

use quote::ToTokens;
use syn::{Expr, GenericArgument, Ident, Item, PathArguments, TraitItem, Type};

use super::call::Passing;
use super::names::{Namespace, Origin};
use super::path::{Function, base_name};
use super::rivals::contested;
use super::scope::Scope;
use super::types::{Class, Shape};
use super::value::{Place, Sequence, TUPLE, Value};
use super::{Evaluator, Outcome, decline};
use crate::among;
use crate::ir::{Literal, Scalar};
use crate::source::has_attribute;

/// Whether it is indexed by a range, which `desugar` has made a call.
fn is_slice(expr: &Expr) -> bool {
    let is_range = |call: &syn::ExprCall| {
        among(
            &call.func.to_token_stream().to_string(),
            "__Range __Closed __Endless __Prefix",
        )
    };
    matches!(expr, Expr::Index(index) if matches!(&*index.index, Expr::Call(call) if is_range(call)))
}

/// For what [`Evaluator::owner`] gives.
pub fn is_of_std(owner: &str) -> bool {
    owner.starts_with("__")
        || owner == TUPLE
        || among(
            owner,
            "float integer number bool sequence opaque Option Result Ordering",
        )
}

impl<'a> Evaluator<'a> {
    pub(super) fn method_call(&mut self, call: &'a syn::ExprMethodCall) -> Outcome<Value<'a>> {
        let name = call.method.to_string();
        let is_exclusive = name.ends_with("_mut")
            || self
                .library_function(&format!("sequence_{name}"))
                .is_some_and(|method| method.passing() == Passing::Exclusive);
        let indexings = self.own_indexings;
        let mut receiver = self.place(&call.receiver, is_exclusive)?;
        let is_temporary = !super::expr::is_place(&call.receiver);
        if !is_temporary && self.own_indexings > indexings {
            let value = self
                .peel(receiver.clone())
                .and_then(|target| self.read(&target))?;
            if is_exclusive != (self.passing(&value, &name) == Some(Passing::Exclusive)) {
                return Err(decline(&format!(
                    "it calls `{name}` on an element that `Index` or `IndexMut` may give"
                )));
            }
        }
        if !is_temporary
            && among(&name, "next next_back nth any all find find_map position")
            && self.is_in_users_code()
        {
            let target = self.peel(receiver.clone())?;
            if self.read(&target)?.is_iterator() {
                return Err(decline("it resumes an iterator"));
            }
        }
        if let Place::Value(value) = &receiver
            && is_temporary
            && matches!(
                value,
                Value::Record(..) | Value::Enum { .. } | Value::Array(..)
            )
            && self.passing(value, &name) == Some(Passing::Exclusive)
        {
            receiver = self.variable(Some(value.clone()))?;
        }
        let borrows = self.borrows(&receiver)?;
        if name.starts_with("into_") && borrows.is_empty() {
            match &*call.receiver {
                // A slice has no items to give away.
                slice if is_slice(slice) => receiver = Place::Value(self.borrow(receiver, false)?),
                Expr::Unary(_) => {
                    return Err(decline(&format!(
                        "it calls `{name}` on what may be a slice or an array"
                    )));
                }
                _ => {}
            }
        }
        if name == "clone" && borrows.len() > 1 && borrows[1] == "&" && self.is_in_users_code() {
            let reference = self.dereference(&receiver)?;
            return self.read(&reference.unwrap_or(receiver));
        }
        if !call.args.is_empty() {
            // An argument may change the variable, but by then it has been read.
            let value = self
                .peel(receiver.clone())
                .and_then(|target| self.read(&target))?;
            match self.passing(&value, &name) {
                Some(Passing::Exclusive) => {}
                Some(Passing::Value) => {
                    receiver = Place::Value(
                        self.at_site("receiver", |this| this.with_own_arrays(value, false))?,
                    )
                }
                _ => receiver = Place::Value(value),
            }
        }
        let args = self.exprs(&call.args)?;
        if self.is_in_users_code() {
            self.check_receiver(&receiver, &borrows, &name, &args)?;
        }
        let result = self.method(receiver, &name, args)?;
        match call.turbofish.as_ref().and_then(|given| given.args.first()) {
            None => Ok(result),
            Some(GenericArgument::Type(ty)) if among(&name, "sum product collect") => {
                self.ascribe(result, ty)
            }
            Some(_) => Err(decline(&format!("it gives `{name}` generic arguments"))),
        }
    }

    fn passing(&mut self, receiver: &Value<'a>, name: &str) -> Option<Passing> {
        let owner = self.owner(receiver);
        let method = self
            .find_method(&owner, name)
            .or_else(|| self.implementation(&owner, name).map(|(_, method)| method));
        method.map(|method| method.passing())
    }

    /// The prefix of the library's methods for a value, or the name of its own type.
    pub(super) fn owner(&mut self, value: &Value<'a>) -> String {
        match value {
            Value::Scalar(number) => match self.types.class(self.var_types[number.0]) {
                Some(Class::Float) => "float",
                Some(Class::Integer) => "integer",
                Some(Class::Any) => "number",
                None => "bool",
            },
            Value::Record(name, _) | Value::Enum { name, .. } => name,
            Value::Array(..) | Value::Sequence(_) => "sequence",
            _ => "opaque",
        }
        .to_owned()
    }

    fn find_method(&self, owner: &str, name: &str) -> Option<Function<'a>> {
        if !is_of_std(owner) {
            return self.inherent_method(owner, name);
        }
        let in_library = |prefix: &str| self.library_function(&format!("{prefix}_{name}"));
        let is_iterator = among(owner, "__Indexed __Pushed");
        in_library(owner.trim_start_matches('_'))
            .or_else(|| in_library("iterator").filter(|_| is_iterator))
    }

    pub(super) fn method(
        &mut self,
        receiver: Place<'a>,
        name: &str,
        mut args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let target = self.peel(receiver.clone())?;
        let value = self.read(&target)?;
        let owner = self.owner(&value);
        // Rust would have coerced it to the type of std that the library expects.
        if !self.is_in_users_code() && !is_of_std(&owner) && name != "into_iter" {
            return Err(decline(&format!("it gives `{owner}` to a function of std")));
        }
        let method = if self.is_in_users_code()
            && !is_of_std(&owner)
            && self.traits_declare(name)
            && self.inherent_method(&owner, name).is_none()
        {
            Some(self.trait_method(&owner, name)?)
        } else {
            self.find_method(&owner, name)
        };
        if let Some(method) = method {
            let receiver = match method.passing() {
                Passing::Value => self.take(&target)?,
                passing => self.borrow(target, passing == Passing::Exclusive)?,
            };
            args.insert(0, receiver);
            return self.inline(&method, &[], args);
        }
        match (&value, name) {
            (_, "into_iter") => {
                let items = self.take(&receiver)?;
                self.iterator(items)
            }
            (_, "into_par_iter") => {
                let items = self.take(&receiver)?;
                self.library_call("__parallel", vec![items])
            }
            // That of an array is an array, and that of its slice a `Vec`.
            (Value::Array(region, _) | Value::Sequence(Sequence { region, .. }), "to_owned")
                if self.types.region(*region).has_arrays =>
            {
                Err(decline(
                    "it calls `to_owned` on an array or its slice: `to_vec` is known here",
                ))
            }
            (_, "clone" | "to_owned") if self.derives(&value, "Clone") => {
                self.clone_value(value, false)
            }
            (Value::Scalar(number), _)
                if let Some(result) = self.number_method(*number, name, &args)? =>
            {
                Ok(Value::Scalar(result))
            }
            _ if among(&owner, "__Range __Closed __Endless") => {
                let items = self.iterator(value)?;
                self.method(Place::Value(items), name, args)
            }
            _ => Err(decline(&format!(
                "it calls the method `{name}`, which is not known here"
            ))),
        }
    }

    /// The method of the one trait of this module that has this name, as `owner` implements it.
    fn trait_method(&mut self, owner: &str, name: &str) -> Outcome<Function<'a>> {
        let (path, method) = self
            .implementation(owner, name)
            .ok_or_else(|| decline(&format!("`{name}` may be a trait's method")))?;
        if self.rivals(Some(owner), name) > 1 {
            return Err(contested(name));
        }
        // An inherent method would come first, and may be in any file.
        let (boolean, code) = (
            self.types.scalar(Scalar::Bool),
            format!("__f::is_same({owner}::{name}, <{owner} as {path}>::{name})"),
        );
        let is_the_traits = self.literal(boolean, Literal::Code(code.into()));
        self.require(is_the_traits).map(|()| method)
    }

    fn implementation(&self, owner: &str, name: &str) -> Option<(&'a Ident, Function<'a>)> {
        let blocks: Vec<_> = self.module.impls(owner).collect::<Option<_>>()?;
        let mut found = blocks.into_iter().filter_map(|block| {
            let Item::Trait(declared) = self
                .module
                .item(&block.trait_.as_ref()?.0.get_ident()?.to_string())?
            else {
                return None;
            };
            let required = declared.items.iter().find_map(|item| {
                if let TraitItem::Fn(method) = item
                    && method.sig.ident == name
                {
                    Some(method)
                } else {
                    None
                }
            })?;
            let is_plain = !has_attribute(&declared.attrs, "differentiate", "")
                || has_attribute(&required.attrs, "differentiate", "skip");
            let provided = required.default.as_ref().map(|body| Function {
                signature: &required.sig,
                body,
                scope: Scope::of(self.module),
                block: Some(block),
                is_plain,
            });
            let is_generic = !block.generics.params.is_empty()
                || !declared.generics.params.is_empty()
                || !required.sig.generics.params.is_empty()
                || required
                    .sig
                    .inputs
                    .to_token_stream()
                    .to_string()
                    .contains("impl ");
            let method = block
                .items
                .iter()
                .find_map(|item| self.method_in(block, item, name))
                .or(provided);
            let is_own = matches!(&*block.self_ty, Type::Path(path) if path.path.is_ident(owner));
            Some(
                method
                    .filter(|_| is_own && !is_generic)
                    .map(|method| (&declared.ident, method)),
            )
        });
        found.next()?.filter(|_| found.next().is_none())
    }

    pub(super) fn traits_declare(&mut self, name: &str) -> bool {
        *self
            .trait_methods
            .entry(name.to_owned())
            .or_insert_with(|| self.module.has_trait_method(name))
    }

    /// `IntoIterator`
    fn iterator(&mut self, items: Value<'a>) -> Outcome<Value<'a>> {
        let target = self.peeled(items.clone())?;
        let owner = self.owner(&target);
        let way = match items {
            _ if among(&owner, "__Indexed __Pushed") => return Ok(target),
            _ if self.module.declares(&owner) => {
                return Err(decline("it loops over a type of its own"));
            }
            Value::Exclusive(_) => "iter_mut",
            Value::Shared(_) => "iter",
            _ => "items",
        };
        self.library_call(
            &format!("{}_{way}", owner.trim_start_matches('_')),
            vec![items],
        )
    }

    /// The method of the operator trait `name` that this module implements for these operands.
    pub(super) fn operator_method(
        &mut self,
        name: &str,
        method: &str,
        left: &Value<'a>,
        right: Option<&Value<'a>>,
    ) -> Outcome<Function<'a>> {
        let missing = || {
            decline(&format!(
                "it uses `{name}` on types whose impl is not in the same module"
            ))
        };
        let blocks: Vec<_> = self
            .module
            .impls(name)
            .collect::<Option<_>>()
            .ok_or_else(missing)?;
        let mut found = Vec::new();
        for block in blocks {
            let Some((path, _)) = &block.trait_ else {
                continue;
            };
            let (origin, names) = self.in_scope(Scope::of(self.module), |this| {
                this.resolve(path, Namespace::Types)
            });
            let last = &path.segments[path.segments.len() - 1];
            if !matches!(origin, Origin::Std | Origin::Prelude)
                || names.last().is_none_or(|own| own != name)
            {
                continue;
            }
            let other = match &last.arguments {
                PathArguments::AngleBracketed(given)
                    if let Some(GenericArgument::Type(ty)) = given.args.first() =>
                {
                    ty
                }
                _ => &*block.self_ty,
            };
            let other = if base_name(other).is_some_and(|name| name == "Self")
                && !matches!(other, Type::Reference(_))
            {
                &*block.self_ty
            } else {
                other
            };
            if self.is_written_as(left, &block.self_ty, block)
                && right.is_none_or(|right| self.is_written_as(right, other, block))
            {
                found.extend(
                    block
                        .items
                        .iter()
                        .filter_map(|item| self.method_in(block, item, method)),
                );
            }
        }
        let method = found
            .pop()
            .filter(|_| found.is_empty())
            .ok_or_else(missing)?;
        let operands: Vec<_> = [Some(left), right].into_iter().flatten().collect();
        if self.may_have_closer_impl(name, &method, &operands) {
            return Err(missing());
        }
        Ok(method)
    }

    fn is_written_as(&mut self, value: &Value<'a>, ty: &Type, block: &syn::ItemImpl) -> bool {
        let name = base_name(ty).unwrap_or_default();
        match (value, ty) {
            (Value::Shared(target), Type::Reference(to)) => {
                to.mutability.is_none() && self.is_written_as(target, &to.elem, block)
            }
            (_, Type::Reference(_)) => false,
            (Value::Record(own, _), Type::Tuple(_)) => **own == *TUPLE,
            (Value::Record(own, _) | Value::Enum { name: own, .. }, _) => {
                **own == name
                    || name == "Self" && base_name(&block.self_ty).is_some_and(|name| **own == name)
            }
            (Value::Scalar(number), _) => match (
                self.types.shape(self.var_types[number.0]),
                Scalar::named(&name),
            ) {
                (Shape::Scalar(own), Some(written)) => *own == written,
                (Shape::Number(class), Some(written)) => {
                    (*class == Class::Float) == matches!(written, Scalar::Float(_))
                }
                _ => block
                    .generics
                    .type_params()
                    .any(|parameter| parameter.ident == name),
            },
            _ => false,
        }
    }
}
