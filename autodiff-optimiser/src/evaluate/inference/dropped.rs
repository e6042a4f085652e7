//! The evaluator's types follow its values, so some written ones are dropped: that of a `None`, or those
//! in a bound. rustc infers from them too, and what it may have inferred so is in doubt.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::among;
use crate::evaluate::model::captures::ClosureId;
use crate::evaluate::model::collection::Collection;
use crate::evaluate::model::types::{Shape, TypeId};
use crate::evaluate::model::value::{Context, Value};
use crate::evaluate::{Evaluator, Outcome, Site, Stop};
use crate::source::{Base, Impl};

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
        let site = self.site_of_value(expr);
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

    /// That of a block's last expression.
    fn site_of_value(&mut self, expr: &syn::Expr) -> Site {
        self.at_site(std::ptr::from_ref(expr), |this| match expr {
            syn::Expr::Block(own)
                if let Some(syn::Stmt::Expr(last, None)) = own.block.stmts.last() =>
            {
                this.site_of_value(last)
            }
            _ => this.site,
        })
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

    pub fn with_parts(&self, types: &[TypeId]) -> impl Iterator<Item = TypeId> {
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

    /// Whether what was collected into this sequence would also fill an `Option`, a `Result` or a `String`.
    fn has_other_collector(&self, ty: TypeId) -> bool {
        let Shape::Sequence(region) = self.types.shape(ty) else {
            return false;
        };
        match self.types.shape(self.referent(region.element)) {
            Shape::Enum(name, _) => among(name, "Option Result"),
            Shape::Opaque => self.types.has_string(),
            _ => false,
        }
    }

    /// rustc can have inferred another type only if skipped code mentions it, or the evaluator has met it.
    pub fn confirm_guesses(&self) -> Result<(), String> {
        let named = std::cell::LazyCell::new(|| self.types.all_named());
        let is_declared =
            |&ty: &TypeId| matches!(self.types.shape(ty), Shape::Sequence(own) if own.is_declared);
        let is_collection = |&ty: &TypeId| matches!(self.types.shape(ty), Shape::Record(name, _) if Collection::named(name).is_some());
        let is_sure = |guess: &&Guess| {
            let makers = Vec::from_iter(
                guess
                    .makers
                    .split(' ')
                    .filter(|name| self.may_make_own_type(name)),
            );
            let is_made = |&ty: &TypeId| {
                self.own_type(ty).is_some()
                    && makers
                        .iter()
                        .any(|&name| name == "Into" || self.may_implement(ty, name))
            };
            let Some(context) = &guess.context else {
                return false;
            };
            let makes_no_own_type =
                || context.is_all_among(&self.pending.seen) && !named.iter().any(is_made);
            let parts = match self.types.shape(guess.ty) {
                Shape::Number(_) | Shape::Scalar(_) => {
                    return makers.is_empty() || makes_no_own_type();
                }
                // It was written, or found as the only type that such items make.
                _ if is_collection(&guess.ty) || self.own_type(guess.ty).is_some() => return true,
                Shape::Record(_, parts) => parts.clone(),
                _ => vec![guess.ty],
            };
            let may_be_another = || {
                context.hides_types.get()
                    || self.pending.has_foreign_types
                    || named.iter().any(is_collection)
                    || parts.iter().any(|&own| self.has_other_collector(own))
            };
            parts.iter().all(is_declared) || makes_no_own_type() && !may_be_another()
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
