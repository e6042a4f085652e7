//! The types of the numbers that nothing has settled. Rust makes them `i32` and `f64`, unless code that
//! the evaluator never saw says otherwise. So where that matters, rustc is asked. If it cannot be, all the
//! code around them must have been seen, and none of them may have escaped.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use autodiff_source::visit::{self, Visit};
use syn::Expr;

use super::escapes::desugared_name;
use crate::evaluate::Evaluator;
use crate::evaluate::model::types::{Class, Shape, TypeId};
use crate::evaluate::model::value::{Code, Context};
use crate::ir::Scalar;
use crate::source::{Entry, Kind, entry_of, replay};

const DEFAULTS: [&str; 2] = ["i32", "f64"];
const UNTYPED: &str = "the type of a number is not known here: write it out";

/// One evaluation of a literal without a suffix.
pub struct UntypedLiteral<'a> {
    pub ty: TypeId,
    pub tag: String,
    pub context: Option<Rc<Context<'a>>>,
    pub at: Option<proc_macro2::Span>,
}

/// Looks for a name or a literal that was not evaluated.
struct Unseen<'s> {
    seen: &'s BTreeSet<*const Expr>,
    is_found: bool,
}

impl Visit<'_> for Unseen<'_> {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_expr(&mut self, expr: &Expr) {
        self.is_found |= matches!(expr, Expr::Path(_) | Expr::Lit(_))
            && !self.seen.contains(&std::ptr::from_ref(expr));
        visit::visit_expr(self, expr);
    }
}

impl Context<'_> {
    /// By this call of it.
    pub fn is_all_seen(&self) -> bool {
        self.is_all_among(&self.seen.borrow())
    }

    pub fn is_all_among(&self, seen: &BTreeSet<*const Expr>) -> bool {
        let mut unseen = Unseen {
            seen,
            is_found: false,
        };
        match self.code {
            Code::Body(block) => unseen.visit_block(block),
            Code::Value(expr) => unseen.visit_expr(expr),
        }
        !unseen.is_found
    }

    fn took_all_arms(&self) -> bool {
        let arms = self.arms.borrow();
        arms.iter().all(|&(site, arm)| arms.contains(&(site, !arm)))
    }
}

impl Evaluator<'_> {
    pub fn note_seen(&mut self, expr: &Expr) {
        if let Some(context) = &self.scope.context {
            context.seen.borrow_mut().insert(expr);
            self.pending.seen.insert(expr);
        }
    }

    /// Of the branch at this site.
    pub fn note_arm(&self, arm: bool) {
        if let Some(context) = &self.scope.context {
            context.arms.borrow_mut().insert((self.site, arm));
        }
    }

    /// An expression that is sure to panic, such as the `unwrap` of a `None`, has a type all the same.
    pub fn note_unfinished(&self, expr: &Expr) {
        match expr {
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) | Expr::Break(_) => {}
            Expr::Call(call) if desugared_name(call).is_some() => {}
            _ => self.note_arm(false),
        }
    }

    /// Gives a number that is still open the type that Rust then would.
    pub fn settle_by_default(&mut self, ty: TypeId) {
        let scalar = match self.types.shape(ty) {
            Shape::Number(Class::Integer) => Scalar::Int("i32"),
            Shape::Number(Class::Float) => Scalar::Float("f64"),
            _ => return,
        };
        let default = self.types.scalar(scalar);
        _ = self.types.unify(ty, default);
    }

    /// For patterns and array lengths, whose literals cannot be asked about.
    pub fn without_witnesses<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.pending.untyped_literals.len();
        let outcome = inside(self);
        self.pending.untyped_literals.truncate(known);
        outcome
    }

    pub fn confirm_defaults(&mut self) -> Result<(), String> {
        self.confirm_guesses()?;
        let mut first_literals = BTreeMap::new();
        for literal in &self.pending.untyped_literals {
            first_literals
                .entry(self.types.root(literal.ty))
                .or_insert(literal);
        }
        let untyped = |ty| {
            self.located(
                first_literals
                    .get(&self.types.root(ty))
                    .and_then(|own| own.at),
                UNTYPED,
            )
        };
        let is = |ty, class| matches!(self.types.shape(ty), Shape::Number(own) if *own == class);
        if let Some(&(ty, _)) = self
            .pending
            .must_be_settled
            .iter()
            .find(|&&(ty, class)| is(ty, class))
        {
            return Err(untyped(ty));
        }
        let is_open = |&ty: &TypeId| {
            is(ty, Class::Integer) || is(ty, Class::Float) && first_literals.contains_key(&ty)
        };
        let computed = self.pending.widths_that_matter.iter();
        let open = BTreeSet::from_iter(computed.map(|&ty| self.types.root(ty)).filter(is_open));
        if open.is_empty() {
            return Ok(());
        }
        let (doubtful, mut of_entry) = (self.doubtful_types(), BTreeMap::new());
        for &ty in &open {
            let first = first_literals.get(&ty).ok_or_else(|| untyped(ty))?;
            let entry = entry_of(&first.tag).ok_or_else(|| untyped(ty))?;
            let (tags, doubt): &mut (BTreeSet<&str>, Option<TypeId>) =
                of_entry.entry(entry).or_default();
            tags.insert(&first.tag);
            *doubt = doubt.or(doubtful.contains(&ty).then_some(ty));
        }
        let mut conditions = Vec::new();
        for (entry, (tags, doubt)) in of_entry {
            let entry = self.source.entry(entry);
            // A closure that mentions a witness is no function pointer.
            let can_ask = entry.module == self.home
                && !self.source.is_nest(entry)
                && !self.pending.has_function_pointer
                && self.can_move_here(entry);
            match (can_ask.then(|| replay(entry, &tags)).flatten(), doubt) {
                (Some(replay), _) => {
                    conditions.push((replay.to_string(), self.located(Some(entry.span), UNTYPED)))
                }
                (None, Some(ty)) => return Err(untyped(ty)),
                (None, None) => {}
            }
        }
        self.assumptions.conditions.extend(conditions);
        open.into_iter().for_each(|ty| self.settle_by_default(ty));
        Ok(())
    }

    /// A macro is known only below its definition, and an alias cannot stand for `Self` everywhere.
    fn can_move_here(&self, entry: &'static Entry) -> bool {
        let (words, survey) = (entry.words(), &self.source.survey);
        let is_for_alias = |name: &String| {
            entry.kind == Kind::Impl
                && survey.aliases.contains(name)
                && !survey.macros.contains(name)
        };
        let mut heading = words.iter().take_while(|word| *word != "fn");
        !heading.any(is_for_alias)
            && (entry == self.function
                || !words.iter().any(|word| survey.own_macros.contains(word)))
    }

    /// The open types that rustc may have settled. It gives a literal one type, however often that is evaluated.
    fn doubtful_types(&self) -> BTreeSet<TypeId> {
        let (mut is_all_seen, mut in_doubt) = (BTreeMap::new(), self.all_unjoined());
        let escaped = self.with_parts(&self.pending.escaped_types);
        in_doubt.extend(escaped.map(|ty| self.types.root(ty)));
        let mut is_doubtful =
            |literal: &UntypedLiteral| match (self.types.shape(literal.ty), &literal.context) {
                (Shape::Scalar(own), _) => !DEFAULTS.contains(&own.name()),
                _ if in_doubt.contains(&self.types.root(literal.ty)) => true,
                (_, Some(context)) => !*is_all_seen
                    .entry(Rc::as_ptr(context).addr())
                    .or_insert_with(|| context.is_all_seen() && context.took_all_arms()),
                _ => true,
            };
        let literals = &self.pending.untyped_literals;
        let mut tags: BTreeSet<&str> = literals
            .iter()
            .filter(|own| is_doubtful(own))
            .map(|own| &*own.tag)
            .collect();
        loop {
            let with_tags = literals.iter().filter(|own| tags.contains(&*own.tag));
            let roots = with_tags.map(|own| self.types.root(own.ty));
            let types: BTreeSet<_> = roots
                .filter(|&ty| matches!(self.types.shape(ty), Shape::Number(_)))
                .collect();
            let known = tags.len();
            tags.extend(
                literals
                    .iter()
                    .filter(|own| types.contains(&self.types.root(own.ty)))
                    .map(|own| &*own.tag),
            );
            if tags.len() == known {
                return types;
            }
        }
    }
}
