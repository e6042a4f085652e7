//! The evaluator's types follow its values, so some written ones are dropped: that of a `None`, or those
//! in a bound. rustc infers from them too, and what it may have inferred so is in doubt.

use std::collections::BTreeSet;
use std::rc::Rc;

use quote::ToTokens;

use super::defaults::DEFAULTS;
use crate::among;
use crate::evaluate::model::captures::ClosureId;
use crate::evaluate::model::collection::Collection;
use crate::evaluate::model::types::{Class, Shape, TypeId};
use crate::evaluate::model::value::{Context, Value};
use crate::evaluate::{Evaluator, Outcome, Site, Stop};
use crate::ir::Scalar;
use crate::source::{Base, Impl, words};

/// The result of `collect`, `sum`, `into` or their kin, which the evaluator takes for `Vec`s or a number.
pub struct Guess<'a> {
    pub ty: TypeId,
    pub site: Site,
    /// The traits by which it could be something else.
    pub makers: &'static str,
    pub context: Option<Rc<Context<'a>>>,
    pub at: Option<proc_macro2::Span>,
}

impl<'a> Evaluator<'a> {
    /// Starts another pass if what a `collect` made is written as an `Option`, a `Result`, another collection or a type of the crate's.
    pub fn revise_collect(&mut self, made: TypeId, written: TypeId) -> Outcome<()> {
        let is_it = |own: &&Guess| {
            own.makers == "FromIterator" && self.types.root(own.ty) == self.types.root(made)
        };
        if let Shape::Enum(name, _) | Shape::Record(name, _) = self.types.shape(written)
            && (among(name, "Option Result")
                || Collection::named(name).is_some()
                || self.own_type(written).is_some() && !self.has_instances(name))
            && let Some(guess) = self.pending.guesses.iter().rfind(is_it)
            && self
                .lessons
                .collected_into
                .insert(guess.site, name.clone())
                .is_none()
        {
            return Err(Stop::Retry);
        }
        Ok(())
    }

    /// For an expression that was just evaluated, and whose type is written right beside it.
    pub fn confirm_number(&mut self, expr: &syn::Expr, ty: &'a syn::Type) -> Outcome<()> {
        let site = self.at_site(std::ptr::from_ref(expr), |this| this.site);
        if self
            .pending
            .guesses
            .last()
            .is_some_and(|own| own.site == site)
        {
            let written = self.written_type(ty)?;
            if let Shape::Scalar(_) = self.types.shape(written) {
                self.pending.guesses.pop();
            }
        }
        Ok(())
    }

    /// What a `Some` or an `Ok` of this type holds. Any other type stays.
    pub fn success_type(&self, ty: TypeId) -> TypeId {
        match self.types.shape(ty) {
            Shape::Enum(name, variants)
                if let Shape::Record(_, fields) =
                    self.types.shape(variants[usize::from(&**name == "Option")]) =>
            {
                fields[0]
            }
            _ => ty,
        }
    }

    /// For a type whose constructor is used, which does not keep its arguments.
    pub fn note_instance(&mut self, ty: TypeId) {
        let is_generic = matches!(self.types.shape(ty), Shape::Record(key, _) | Shape::Enum(key, _) if self.has_instances(key));
        self.pending.dropped_types.extend(is_generic.then_some(ty));
    }

    /// Only some callees take the generic arguments of their paths.
    pub fn note_arguments(&mut self, path: &'a syn::Path) -> Outcome<()> {
        for segment in &path.segments {
            if let syn::PathArguments::AngleBracketed(given) = &segment.arguments {
                let given = self.generic_arguments(given.args.iter())?;
                self.pending.dropped_types.extend(given);
            }
        }
        Ok(())
    }

    /// For a type that is not looked into. Any name in it may lead to a number.
    pub fn note_number_types(&mut self, ty: &syn::Type) {
        for word in words(ty.to_token_stream()) {
            let named = match self.source.survey.has_type(&word) {
                true => vec![Scalar::Float("f32"), Scalar::Int("u8")],
                false => Vec::from_iter(Scalar::named(&word)),
            };
            self.pending
                .dropped_types
                .extend(named.into_iter().map(|own| self.types.scalar(own)));
        }
    }

    /// For a value that shares its type with one that was not evaluated.
    pub fn unjoined(&mut self, value: Value<'a>) -> Value<'a> {
        let ty = self.type_of(&value);
        self.pending.unjoined_types.push(ty);
        value
    }

    /// A closure has the same types in every call. `values` are the arguments and the result of one.
    pub fn join_calls(&mut self, closure: ClosureId, values: &[Value<'a>]) {
        for (position, value) in values.iter().enumerate() {
            let (own, firsts) = (self.type_of(value), &mut self.pending.closure_types);
            let first = *firsts.entry((closure, position)).or_insert(own);
            self.types
                .join_numbers(first, own, &mut self.pending.unjoined_types);
        }
    }

    pub fn all_unjoined(&self) -> BTreeSet<TypeId> {
        let all = self.with_parts(&self.pending.unjoined_types);
        all.map(|ty| self.types.root(ty)).collect()
    }

    pub fn all_dropped(&self) -> impl Iterator<Item = TypeId> {
        self.with_parts(&self.pending.dropped_types)
    }

    fn with_parts(&self, types: &[TypeId]) -> impl Iterator<Item = TypeId> {
        let mut pending = types.to_vec();
        std::iter::from_fn(move || {
            let ty = pending.pop()?;
            match self.types.shape(ty) {
                Shape::Record(_, parts) | Shape::Enum(_, parts) => pending.extend(parts),
                Shape::Sequence(region) => pending.push(region.element),
                Shape::Reference { target, .. } => pending.push(*target),
                _ => {}
            }
            Some(ty)
        })
    }

    /// The classes of the literals to which a dropped type may have given another type than their default.
    pub fn classes_in_doubt(&self) -> Vec<Class> {
        let class = |ty| match self.types.shape(ty) {
            Shape::Scalar(own) if DEFAULTS.contains(&own.name()) => None,
            Shape::Scalar(Scalar::Int(_)) => Some(Class::Integer),
            Shape::Scalar(Scalar::Float(_)) => Some(Class::Float),
            _ => None,
        };
        self.all_dropped().filter_map(class).collect()
    }

    /// Whether the crate may implement this trait of std to make a type of its own from numbers.
    fn may_make_own_type(&self, name: &str) -> bool {
        let takes_numbers = |block: &Impl| {
            let operand = self.operand_of(block).map_or(Base::Any, |(_, base)| base);
            among(name, "FromIterator Extend")
                || [&operand, &block.base]
                    .iter()
                    .any(|own| matches!(own, Base::Scalar(_) | Base::Any))
                    && matches!(block.base, Base::Own(_) | Base::Any) != (name == "Into")
        };
        let mut blocks = self
            .source
            .impls()
            .iter()
            .filter(|block| block.std_trait() == Some(name));
        blocks.any(takes_numbers) || self.source.survey.may_have_impl_of(name)
    }

    /// Another type would have been noticed, unless only skipped code or a dropped type says so.
    pub fn confirm_guesses(&self) -> Result<(), String> {
        let own_dropped =
            BTreeSet::from_iter(self.all_dropped().filter(|&ty| self.own_type(ty).is_some()));
        let drops_collection = self.all_dropped().any(|ty| match self.types.shape(ty) {
            Shape::Opaque => self.pending.has_foreign_types,
            Shape::Record(name, _) => Collection::named(name).is_some(),
            _ => false,
        });
        let is_declared =
            |&ty: &TypeId| matches!(self.types.shape(ty), Shape::Sequence(own) if own.is_declared);
        let unjoined = self.all_unjoined();
        let is_unjoined = |&ty: &TypeId| unjoined.contains(&self.types.root(ty));
        let is_sure = |guess: &&Guess| {
            let makers = Vec::from_iter(
                guess
                    .makers
                    .split(' ')
                    .filter(|name| self.may_make_own_type(name)),
            );
            let is_made = |&ty: &TypeId| {
                self.own_type(ty) != self.own_type(guess.ty)
                    && makers
                        .iter()
                        .any(|&name| name == "Into" || self.may_implement(ty, name))
            };
            let is_seen = !own_dropped.iter().any(is_made)
                && guess
                    .context
                    .as_ref()
                    .is_some_and(|own| own.is_all_among(&self.pending.seen));
            let parts = match self.types.shape(guess.ty) {
                Shape::Number(_) | Shape::Scalar(_) => return makers.is_empty() || is_seen,
                Shape::Record(name, _) if Collection::named(name).is_some() => return true,
                Shape::Record(_, parts) => parts.clone(),
                _ => vec![guess.ty],
            };
            // A type of the crate's was found as the only one that such items make.
            let has_no_bounds = self.own_type(guess.ty).is_some()
                || (guess.context.as_ref())
                    .is_some_and(|own| !own.hides_types.get() && own.is_all_seen())
                    && !parts.iter().any(is_unjoined);
            parts.iter().all(is_declared) || is_seen && has_no_bounds && !drops_collection
        };
        match self.pending.guesses.iter().find(|own| !is_sure(own)) {
            Some(own) => Err(self.located(
                own.at,
                "the type of a `collect`, a `sum` or the like is not known here: write it out",
            )),
            None => Ok(()),
        }
    }
}
