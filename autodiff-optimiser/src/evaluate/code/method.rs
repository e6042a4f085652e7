//! Method calls, and those of std among them.

use autodiff_facts::methods::Fact;
use quote::ToTokens;
use syn::{Expr, GenericArgument};

use crate::among;
use crate::evaluate::inference::dropped::Guess;
use crate::evaluate::model::collection::Collection;
use crate::evaluate::model::signature::Passing;
use crate::evaluate::model::types::{Class, Shape, TypeId};
use crate::evaluate::model::value::{Function, Place, Sequence, Value};
use crate::evaluate::names::rivals::contested;
use crate::evaluate::names::traits::Access;
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::source::Base;

/// Whether it is a method of iterators after which one can go on.
fn resumes(name: &str) -> bool {
    name == "by_ref" || Fact::Resumes.holds_for(name) && !Fact::Length.holds_for(name)
}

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

impl<'a> Evaluator<'a> {
    pub fn method_call(&mut self, call: &'a syn::ExprMethodCall) -> Outcome<Value<'a>> {
        let name = call.method.to_string();
        if let (Expr::Array(parts), "concat", true) =
            (&*call.receiver, &*name, call.turbofish.is_none())
        {
            return self.concatenated(parts);
        }
        let is_exclusive = name.ends_with("_mut")
            || self
                .library_function(&format!("sequence_{name}"))
                .is_some_and(|method| method.passing() == Passing::Exclusive);
        let indexings = self.own_indexings;
        let may_hide_types = self.is_in_users_code() && !self.hides_nothing(call, &name);
        let mut receiver = self.place(&call.receiver, is_exclusive)?;
        let is_temporary = !super::expr::is_place(&call.receiver);
        let mut borrows = self.borrows(&receiver)?;
        if let Some(slice) = self.slice_behind(&receiver, &name)? {
            (receiver, borrows) = (slice, vec!["&"]);
        }
        self.rule_out_coercion(&call.receiver, &receiver, false)?;
        let whole = self.type_of_place(&receiver);
        if !resumes(&name) && self.is_in_users_code() && self.is_of_own_iterator(whole, &name) {
            let items = self.take(&receiver)?;
            receiver = Place::Value(self.at_site("items", |this| this.own_items(items))?);
        }
        let target = self.peel(receiver.clone())?;
        let ty = self.type_of_place(&target);
        if self.is_object(ty) {
            return self.object_call(target, call);
        }
        let own = self.own_method(ty, &name, &borrows)?;
        if may_hide_types || own.is_some() {
            self.pending.escaped_types.push(ty);
        }
        if !borrows.is_empty() || !is_temporary && matches!(*call.receiver, Expr::Unary(_)) {
            self.rule_out_object(call, ty, own.as_ref())?;
        }
        let passing = match &own {
            Some(method) if method.member.is_some_and(|member| member.block.borrows > 0) => {
                Some(Passing::Shared)
            }
            Some(method) => Some(method.passing()),
            None => self
                .std_method(&self.owner_of(ty), &name)
                .map(|method| method.passing()),
        };
        if !is_temporary
            && self.own_indexings > indexings
            && is_exclusive != (passing == Some(Passing::Exclusive))
        {
            return Err(decline(&format!(
                "it calls `{name}` on an element that `Index` or `IndexMut` may give"
            )));
        }
        if !is_temporary && resumes(&name) && self.is_in_users_code() {
            let target = self.peel(receiver.clone())?;
            let items = self.read(&target)?;
            if items.is_iterator() && !items.is_cursor() {
                return Err(decline("it resumes an iterator"));
            }
        }
        if let Place::Value(cursor) = &target
            && cursor.is_cursor()
            && passing.is_none()
        {
            let is_lent = resumes(&name) || borrows.contains(&"&mut ");
            let way = if is_lent { "by_ref" } else { "items" };
            let items = self.at_site(way, |this| {
                this.library_call(&format!("Cursor_{way}"), vec![cursor.clone()])
            });
            (receiver, borrows) = (Place::Value(items?), Vec::new());
        }
        if let Place::Value(value) = &receiver
            && is_temporary
            && matches!(
                value,
                Value::Record(..) | Value::Enum { .. } | Value::Array(..) | Value::Scalar(_)
            )
            && passing == Some(Passing::Exclusive)
        {
            receiver = self.variable(Some(value.clone()))?;
        }
        if name.starts_with("into_") && own.is_none() && borrows.is_empty() {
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
            let reference = self.dereference(&receiver)?.unwrap_or(receiver);
            self.note_stripped(&reference);
            return self.read(&reference);
        }
        if !call.args.is_empty() {
            // An argument may change the variable, but by then it has been read.
            let target = self.peel(receiver)?;
            let value = self.read(&target)?;
            match passing {
                Some(Passing::Exclusive) => receiver = target,
                Some(Passing::Value) => {
                    receiver = Place::Value(
                        self.at_site("receiver", |this| this.with_own_arrays(value, false))?,
                    )
                }
                _ => receiver = Place::Value(value),
            }
        }
        let args = self.exprs(&call.args)?;
        if let Some(method) = own {
            let given = call.turbofish.iter().flat_map(|given| &given.args);
            let given = self.generic_arguments(given)?;
            return self.call_method(&method, receiver, &given, args);
        }
        if self.is_in_users_code() {
            self.check_receiver(&receiver, &borrows, &name, &args)?;
        }
        if may_hide_types {
            args.iter().for_each(|arg| self.note_escape(arg));
        }
        let result = match self.lessons.collected_into.get(&self.site) {
            Some(owner) => self.collected(owner.clone(), &receiver)?,
            None if name.contains("_chunk")
                && let Some(given) = &call.turbofish
                && let Some(method) = self.std_method(&self.owner_of(ty), &name) =>
            {
                let given = self.generic_arguments(given.args.iter())?;
                return self.call_method(&method, receiver, &given, args);
            }
            None if among(&name, "sum product") && self.is_in_users_code() => {
                self.total(receiver, &name)?
            }
            None => self.method(receiver, &name, args)?,
        };
        if may_hide_types {
            self.note_escape(&result);
        }
        let makers = match name.as_str() {
            _ if call.turbofish.is_some() && name != "collect" => "",
            "collect" => "FromIterator",
            "unzip" | "partition" => "Extend",
            "sum" => "Sum",
            "product" => "Product",
            "into" if self.types.class(ty).is_some() => "From Into",
            _ => "",
        };
        if self.is_in_users_code() && !makers.is_empty() {
            let (ty, context, at) = (self.type_of(&result), self.scope.context.clone(), self.at);
            self.pending.guesses.push(Guess {
                ty: self.success_type(ty),
                site: self.site,
                makers,
                context,
                at,
            });
        }
        match call.turbofish.as_ref().and_then(|given| given.args.first()) {
            None => Ok(result),
            Some(GenericArgument::Type(ty)) if among(&name, "sum product collect") => {
                self.ascribe(result, ty)
            }
            Some(_) => Err(decline(&format!("it gives `{name}` generic arguments"))),
        }
    }

    /// `[a, &[b]].concat()`. In one array, the parts would have to share a region.
    fn concatenated(&mut self, parts: &'a syn::ExprArray) -> Outcome<Value<'a>> {
        let parts = self.exprs(&parts.elems)?;
        parts.iter().for_each(|part| self.note_escape(part));
        let mut all = self.library_call("Vec_fn_new", Vec::new())?;
        for (position, part) in parts.into_iter().enumerate() {
            all = self.at_site(position, |this| {
                this.library_call("__appended", vec![all, part])
            })?;
        }
        self.check_receiver(&Place::Value(all.clone()), &[], "concat", &[])?;
        Ok(all)
    }

    /// The method of one of the crate's impls, unless std has one.
    fn own_method(
        &mut self,
        ty: TypeId,
        name: &str,
        borrows: &[&str],
    ) -> Outcome<Option<Function<'a>>> {
        let is_known = !matches!(self.types.shape(ty), Shape::Unknown);
        if !self.is_in_users_code()
            || !is_known
            || self.own_type(ty).is_none() && self.is_of_std(ty, name)
        {
            return Ok(None);
        }
        let Some(member) = self.member(ty, name, Access::Method(borrows))? else {
            return Ok(None);
        };
        let method = Function::of_member(member).ok_or_else(|| contested(name))?;
        // Which of the references would be its `Self` depends on its bounds.
        let is_blanket = member.block.base == Base::Any
            && !borrows.is_empty()
            && borrows.concat() != method.borrows();
        let is_plain_borrow = member.block.borrows == 0 || method.borrows() == "&";
        let is_borrowed_blanket = member.block.base == Base::Any
            && !borrows.is_empty()
            && method.passing() == Passing::Value;
        // A type parameter may stand for the reference itself.
        let may_copy_reference =
            among(name, "clone to_owned") && !borrows.is_empty() && self.is_in_generic_code();
        if is_blanket || is_borrowed_blanket || !is_plain_borrow || may_copy_reference {
            return Err(contested(name));
        }
        Ok(Some(method))
    }

    /// Whether it is a method that the evaluator knows for this type of std.
    pub fn is_of_std(&self, ty: TypeId, name: &str) -> bool {
        let owner = self.owner_of(ty);
        among(name, "clone to_owned into_iter into_par_iter")
            || self.is_primitive(ty, name)
            || self.std_method(&owner, name).is_some()
            || among(&owner, "__Range __Closed __Endless")
    }

    pub fn owner(&mut self, value: &Value<'a>) -> String {
        let ty = self.type_of(value);
        self.owner_of(ty)
    }

    /// The prefix of the library's methods for a type, or the key of the crate's own.
    fn owner_of(&self, ty: TypeId) -> String {
        match (self.types.shape(ty), self.types.class(ty)) {
            (_, Some(Class::Float)) => "float",
            (_, Some(Class::Integer)) => "integer",
            (_, Some(Class::Any)) => "number",
            (Shape::Scalar(_), _) => "bool",
            (Shape::Record(name, _), _) if let Some(own) = Collection::named(name) => own.family(),
            (Shape::Record(name, _) | Shape::Enum(name, _), _) => name,
            (Shape::Sequence(_), _) => "sequence",
            _ => "opaque",
        }
        .to_owned()
    }

    pub fn std_method(&self, owner: &str, name: &str) -> Option<Function<'a>> {
        let in_library = |prefix: &str| self.library_function(&format!("{prefix}_{name}"));
        let is_iterator = among(owner, "__Indexed __Pushed");
        in_library(owner.trim_start_matches('_'))
            .or_else(|| in_library("iterator").filter(|_| is_iterator))
    }

    pub fn call_method(
        &mut self,
        method: &Function<'a>,
        receiver: Place<'a>,
        given: &[TypeId],
        mut args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let target = self.peel(receiver)?;
        let receiver = match method.borrows().as_str() {
            "" => self.take(&target)?,
            borrow => self.borrow(target, borrow != "&")?,
        };
        args.insert(0, receiver);
        self.inline(method, given, args)
    }

    /// One of std.
    pub fn method(
        &mut self,
        receiver: Place<'a>,
        name: &str,
        args: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let target = self.peel(receiver.clone())?;
        let value = self.read(&target)?;
        let owner = self.owner(&value);
        if let Value::Scalar(number) = value {
            self.note_if_one_sided(self.var_types[number.0], name);
        }
        // Rust would have coerced it to the type of std that the library expects.
        if let Some((_, own)) = owner
            .split_once("::")
            .filter(|_| !self.is_in_users_code() && name != "into_iter")
        {
            return Err(decline(&format!("it gives `{own}` to a function of std")));
        }
        if let Some(method) = self.std_method(&owner, name) {
            return self.call_method(&method, target, &[], args);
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
            (Value::Record(..) | Value::Enum { .. } | Value::Array(..), "into")
                if self.dereference(&receiver)?.is_none() =>
            {
                let value = self.take(&receiver)?;
                self.converted_for_its_use(value)
            }
            (Value::Text(_), "as_str") => Ok(value.shared()),
            (Value::Text(text), "as_bytes") => self.bytes_of(text),
            (Value::Text(text), "bytes") => {
                let bytes = self.bytes_of(text)?;
                let items = self.iterator(bytes)?;
                self.method(Place::Value(items), "copied", args)
            }
            (Value::Text(text), "len" | "is_empty") => {
                let bytes = self.bytes_of(text)?;
                self.method(Place::Value(bytes), name, args)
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
                if let Some(result) = self.primitive(*number, name, &args)? =>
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

    /// `IntoIterator`
    pub fn iterator(&mut self, items: Value<'a>) -> Outcome<Value<'a>> {
        let target = self.peeled(items.clone())?;
        let owner = self.owner(&target);
        let way = match items {
            _ if among(&owner, "__Indexed __Pushed") => return Ok(target),
            _ if owner.contains("::") => return self.own_items(items),
            Value::Exclusive(_) => "iter_mut",
            Value::Shared(_) => "iter",
            _ => "items",
        };
        self.library_call(
            &format!("{}_{way}", owner.trim_start_matches('_')),
            vec![items],
        )
    }
}
