//! A trait object, with the box around it, is an enum. Its variants are the types that implement one of the
//! crate's annotated traits, and a method call is a `match`.

use syn::{TypeParamBound, TypeTraitObject};

use crate::among;
use crate::evaluate::model::signature::is_annotated;
use crate::evaluate::model::types::{Shape, TypeId};
use crate::evaluate::model::value::{Function, OBJECT, Place, Value};
use crate::evaluate::names::resolve::Origin;
use crate::evaluate::names::rivals::contested;
use crate::evaluate::names::traits::{Access, OF_PRELUDE};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{Op, Path, Step, Var};
use crate::source::{Base, Definition, Entry, Kind, Namespace};

fn is_annotated_trait(entry: &Entry) -> bool {
    entry.kind == Kind::Trait && is_annotated(&entry.attributes, &[])
}

impl<'a> Evaluator<'a> {
    /// Of one trait, or of any. Instances of a generic type would share a variant, so they have none.
    fn implementors(&self, only: Option<&'static Entry>) -> Vec<&'static Entry> {
        let mut all = Vec::new();
        for block in self.source.impls() {
            if let (Some(of_trait), Base::Own(key), 0) =
                (block.own_trait(), &block.base, block.borrows)
                && is_annotated_trait(of_trait)
                && only.is_none_or(|only| only == of_trait)
                && self.source.exists(block.entry.module, self.home)
                && !self.has_instances(key)
                && let Some(own) = self.source.by_key(key).filter(|own| !all.contains(own))
            {
                all.push(own);
            }
        }
        all
    }

    pub fn is_object(&self, ty: TypeId) -> bool {
        matches!(self.types.shape(ty), Shape::Enum(name, _) if **name == *OBJECT)
    }

    /// `None` unless its trait is an annotated one. The values tell the variants' types.
    pub fn object_type(&mut self, written: &TypeTraitObject) -> Option<TypeId> {
        let of_trait = written.bounds.iter().find_map(|bound| match bound {
            TypeParamBound::Trait(bound)
                if bound
                    .path
                    .segments
                    .iter()
                    .all(|own| own.arguments.is_none())
                    && let (Origin::Own(Definition::Item(entry)), _) =
                        self.resolve(&bound.path, Namespace::Types) =>
            {
                is_annotated_trait(entry).then_some(entry)
            }
            _ => None,
        })?;
        self.pending.has_foreign_types = true;
        let count = self.implementors(None).len();
        let variants = (0..count).map(|_| self.types.add(Shape::Unknown)).collect();
        let ty = self.types.add(Shape::Enum(OBJECT.into(), variants));
        self.lessons
            .written_as
            .insert(self.types.root(ty), of_trait);
        Some(ty)
    }

    /// `payload` is a value of the type, or a `&mut` to one.
    pub fn object_of(&mut self, payload: Value<'a>) -> Outcome<Value<'a>> {
        let (ty, all) = (self.type_of(&payload), self.implementors(None));
        let own = self
            .own_type(self.referent(ty))
            .filter(|_| !matches!(payload, Value::Shared(_)));
        let position = all
            .iter()
            .position(|&entry| Some(entry) == own)
            .ok_or_else(|| {
                decline("it boxes a value that is generic, or implements no annotated trait")
            })?;
        let mut variants = vec![None; all.len()];
        variants[position] = Some(Value::tuple(vec![payload]));
        Ok(Value::Enum {
            name: OBJECT.into(),
            tag: self.index(position),
            variants,
        })
    }

    /// The target of a `&dyn` or a `&mut dyn` that is made from a reference to `place`.
    pub fn unsized_place(&mut self, place: Place<'a>, is_exclusive: bool) -> Outcome<Place<'a>> {
        let ty = self.type_of_place(&place);
        let payload = match is_exclusive {
            _ if self.is_object(ty) => return Ok(place),
            true => self.borrow(place, true)?,
            false => self.read(&place)?,
        };
        self.object_of(payload).map(Place::Value)
    }

    /// Asks the caller's object for each type that it may have. With any other, a call of it gives up.
    pub fn read_object(
        &mut self,
        ty: TypeId,
        mut path: Path,
        indices: &[Var],
    ) -> Outcome<Value<'a>> {
        let Shape::Enum(name, types) = self.types.shape(ty).clone() else {
            return Ok(Value::Opaque);
        };
        if std::mem::take(&mut path.is_differentiated) {
            let reason = "it reads a trait object in a differentiated argument";
            path.steps.push(Step::Hidden(self.located(None, reason)));
        }
        let of_trait = self.lessons.written_as.get(&self.types.root(ty)).copied();
        // An object inside an object would lead on for ever.
        let is_outermost = !path
            .steps
            .iter()
            .any(|own| matches!(own, Step::Downcast(_)));
        let possible = self.implementors(of_trait);
        let (mut tag, mut variants) = (self.index(types.len()), vec![None; types.len()]);
        for (position, entry) in self.implementors(None).into_iter().enumerate() {
            let (Some(of_trait), Some(named), true) = (
                of_trait,
                self.source.path_to(entry, self.home),
                possible.contains(&entry) && is_outermost,
            ) else {
                continue;
            };
            let cast = format!(
                "__erased_{}().downcast::<{named}>()",
                of_trait.name.trim_start_matches("r#")
            );
            let written = self.declared_type(entry, &[])?;
            let Value::Enum {
                tag: found,
                variants: answer,
                ..
            } = self.answer(written, path.then(Step::Downcast(cast)), indices)?
            else {
                continue;
            };
            let Some(Value::Record(_, payload)) = &answer[1] else {
                continue;
            };
            let payload = Value::tuple(vec![self.peeled(payload[0].clone())?]);
            let (one, number) = (self.index(1), self.index(position));
            let is_it = self.compare(Op::Equal, found, one)?;
            tag = self.select(is_it, number, tag)?;
            variants[position] = Some(payload);
        }
        if variants.iter().all(Option::is_none) {
            return Ok(Value::Opaque);
        }
        Ok(Value::Enum {
            name,
            tag,
            variants,
        })
    }

    pub fn object_call(
        &mut self,
        object: Place<'a>,
        call: &'a syn::ExprMethodCall,
    ) -> Outcome<Value<'a>> {
        let (name, ty) = (call.method.to_string(), self.type_of_place(&object));
        let (found, unread) = self.candidates(ty, &name);
        let is_of_box =
            among(&name, "as_ref as_mut") && self.source.members(&name, |_| true).is_empty();
        if !found.is_empty()
            || unread > 0
            || !self.surroundings().foreign.is_empty()
            || call.turbofish.is_some()
            || among(&name, OF_PRELUDE) && !is_of_box
        {
            return Err(contested(&name));
        }
        if is_of_box {
            return self.borrow(object, name == "as_mut");
        }
        let args = self.exprs(&call.args)?;
        self.dispatch(&object, 0, &name, &args)
    }

    /// Rust may have turned a reference to `ty` into one to an object, at a type that the evaluator dropped.
    /// A trait's method then comes before the one that was `found`, even if the trait is not in scope.
    pub fn rule_out_object(
        &self,
        call: &syn::ExprMethodCall,
        ty: TypeId,
        found: Option<&Function>,
    ) -> Outcome<()> {
        let is_self = matches!(&*call.receiver, syn::Expr::Path(own) if own.path.is_ident("self"));
        if is_self || !self.is_in_users_code() {
            return Ok(());
        }
        let (name, of_found) = (
            call.method.to_string(),
            found.and_then(|own| own.member?.block.own_trait()),
        );
        let members = self.source.members(&name, |base| self.may_be(ty, base));
        let mut traits = members.iter().filter_map(|own| own.block.own_trait());
        match traits.any(|own| Some(own) != of_found && self.source.survey.may_be_object(&own.name))
        {
            true => Err(contested(&name)),
            false => Ok(()),
        }
    }

    /// Tries the variants from `first` on.
    fn dispatch(
        &mut self,
        object: &Place<'a>,
        first: usize,
        name: &str,
        args: &[Value<'a>],
    ) -> Outcome<Value<'a>> {
        let Value::Enum { tag, variants, .. } = self.read(object)? else {
            return Err(contested(name));
        };
        let Some(position) = (first..variants.len()).find(|&own| variants[own].is_some()) else {
            return Err(self.fail());
        };
        let receiver = self
            .part(object, position)
            .and_then(|own| self.part(&own, 0));
        let receiver = receiver.ok_or_else(|| contested(name))?;
        let method = self.method_of_object(&receiver, name)?;
        let number = self.index(position);
        let is_it = self.compare(Op::Equal, tag, number)?;
        self.at_site(position, |this| {
            this.branch(
                is_it,
                &mut |this| this.call_method(&method, receiver.clone(), &[], args.to_vec()),
                &mut |this| this.dispatch(object, position + 1, name, args),
            )
        })
    }

    /// The value may never have become an object, so its type must have no other method of this name.
    fn method_of_object(&mut self, receiver: &Place<'a>, name: &str) -> Outcome<Function<'a>> {
        let whole = self.type_of_place(receiver);
        let ty = self.referent(whole);
        let member = match self.source.members(name, |base| self.may_be(ty, base))[..] {
            [only]
                if let Some((of_trait, own)) = only.block.own_trait().zip(self.own_type(ty))
                    && only.block.borrows == 0
                    && !self.has_unread_inherent(own, name)
                    && !self.source.survey.may_be_extended(&own.name) =>
            {
                self.member(ty, name, Access::Trait(of_trait))?
            }
            _ => None,
        };
        member
            .and_then(Function::of_member)
            .ok_or_else(|| contested(name))
    }
}
