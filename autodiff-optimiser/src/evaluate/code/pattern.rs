//! Patterns: each binds its names, and gives the condition under which it matches.

use quote::ToTokens;
use syn::{Pat, PatIdent, RangeLimits};

use super::expr::is_place;
use crate::evaluate::model::signature::Passing;
use crate::evaluate::model::types::Layout;
use crate::evaluate::model::value::{Binding, Callee, Place, Value};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{Op, Var};
use crate::source::words;

fn is_rest(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Rest(_))
        || matches!(pattern, Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) if matches!(**inner, Pat::Rest(_)))
}

fn has_alternatives(pattern: &Pat) -> bool {
    pattern.to_token_stream().to_string().contains('|')
}

fn has_ref_mut(pattern: &Pat) -> bool {
    words(pattern.to_token_stream())
        .windows(2)
        .any(|pair| pair == ["ref", "mut"])
}

impl<'a> Evaluator<'a> {
    /// What `patterns` are matched against.
    pub fn scrutinee(
        &mut self,
        expr: &'a syn::Expr,
        patterns: impl IntoIterator<Item = &'a Pat>,
    ) -> Outcome<Place<'a>> {
        let is_exclusive = is_place(expr) && patterns.into_iter().any(has_ref_mut);
        self.place(expr, is_exclusive)
    }

    /// For a pattern that always matches.
    pub fn bind(&mut self, pattern: &'a Pat, place: Place<'a>) -> Outcome<()> {
        self.pattern(pattern, place, Passing::Value).map(drop)
    }

    pub fn test(&mut self, pattern: &'a Pat, place: Place<'a>) -> Outcome<Var> {
        let (pattern, guard) = match pattern {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            other => (other, None),
        };
        // The names are bound before it is known whether their elements exist.
        let is_match = self.leniently(|this| this.pattern(pattern, place, Passing::Value));
        match guard {
            Some(guard) => self
                .at_site("guard", |this| {
                    // Rust tries the guard for each alternative that matches.
                    let mut check = |this: &mut Self| match has_alternatives(pattern) {
                        true => this.quietly(|this| this.expr(guard)),
                        false => this.expr(guard),
                    };
                    this.branch(is_match?, &mut check, &mut |this| {
                        Ok(Value::Scalar(this.truth(false)))
                    })
                })?
                .scalar(),
            None => is_match,
        }
    }

    /// `let name;`
    pub fn bind_uninitialised(&mut self, pattern: &'a Pat) -> Outcome<()> {
        match pattern {
            Pat::Ident(binder) => {
                let variable =
                    self.at_site(std::ptr::from_ref(binder), |this| this.variable(None))?;
                self.scope.bind(&binder.ident, Binding::Variable(variable));
                Ok(())
            }
            Pat::Type(typed) if let Pat::Ident(binder) = &*typed.pat => {
                let (own, written) = (
                    self.at_site(std::ptr::from_ref(binder), |this| {
                        this.type_at_site("variable")
                    }),
                    self.written_type(&typed.ty)?,
                );
                self.types.agree(own, written)?;
                self.pending.escaped_types.push(own);
                self.bind_uninitialised(&typed.pat)
            }
            Pat::Tuple(tuple) => tuple
                .elems
                .iter()
                .try_for_each(|field| self.bind_uninitialised(field)),
            _ => Err(decline("it declares a pattern without a value")),
        }
    }

    /// `mode` is Rust's default binding mode.
    fn pattern(&mut self, pattern: &'a Pat, place: Place<'a>, mode: Passing) -> Outcome<Var> {
        self.at_site(std::ptr::from_ref(pattern), |this| match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Ok(this.truth(true)),
            Pat::Paren(inner) => this.pattern(&inner.pat, place, mode),
            // As in mathematics, a variable may be a capital.
            Pat::Ident(binder)
                if binder.ident.to_string().starts_with(char::is_uppercase)
                    && this.is_binder(&binder.ident.to_string()) =>
            {
                this.binder(binder, place, mode)
            }
            Pat::Ident(binder) if !binder.ident.to_string().starts_with(char::is_uppercase) => {
                let may_fail = this.mode.is_lenient && this.is_in_users_code();
                if may_fail && !this.is_binder(&binder.ident.to_string()) {
                    return Err(decline(
                        "it may match a constant whose name is in lower case",
                    ));
                }
                this.binder(binder, place, mode)
            }
            Pat::Type(typed) if has_ref_mut(&typed.pat) => {
                Err(decline("it has `ref mut` in a pattern with a type"))
            }
            Pat::Type(typed) => {
                let value = this.take(&place)?;
                let value = this.ascribe(value, &typed.ty)?;
                this.pattern(&typed.pat, Place::Value(value), mode)
            }
            Pat::Reference(reference) => {
                let target = this
                    .dereference(&place)?
                    .ok_or_else(|| decline("it has a `&` pattern that is not known here"))?;
                this.note_stripped(&target);
                this.pattern(&reference.pat, target, Passing::Value)
            }
            Pat::Or(choices) => {
                let (outer, mut any) = (this.scope.clone(), this.truth(false));
                for choice in &choices.cases {
                    let is_match = this.pattern(choice, place.clone(), mode)?;
                    any = this.arithmetic(Op::Or, any, is_match)?;
                }
                if this.scope.is_same(&outer) {
                    Ok(any)
                } else {
                    Err(decline("it binds names in an or-pattern"))
                }
            }
            _ => {
                let (target, mode) = this.through_references(place, mode)?;
                this.without_witnesses(|this| this.structure(pattern, &target, mode))
            }
        })
    }

    fn through_references(
        &mut self,
        mut place: Place<'a>,
        mut mode: Passing,
    ) -> Outcome<(Place<'a>, Passing)> {
        while let Some(target) = self.dereference(&place)? {
            let is_exclusive =
                mode != Passing::Shared && matches!(self.read(&place)?, Value::Exclusive(_));
            (place, mode) = (
                target,
                if is_exclusive {
                    Passing::Exclusive
                } else {
                    Passing::Shared
                },
            );
        }
        Ok((place, mode))
    }

    fn binder(&mut self, binder: &'a PatIdent, place: Place<'a>, mode: Passing) -> Outcome<Var> {
        let is_variable = binder.mutability.is_some() && binder.by_ref.is_none();
        let value = match (binder.by_ref, mode) {
            (Some(_), _) => self.borrow(place.clone(), binder.mutability.is_some())?,
            (None, Passing::Shared | Passing::Exclusive) if !is_variable => {
                self.borrow(place.clone(), mode == Passing::Exclusive)?
            }
            _ if is_variable => {
                let value = self.read(&place)?;
                self.with_own_arrays(value, true)?
            }
            _ => self.take(&place)?,
        };
        let own = if is_variable {
            self.variable(Some(value))?
        } else {
            Place::Value(value)
        };
        self.scope.bind(&binder.ident, Binding::Variable(own));
        match &binder.subpat {
            Some((_, inner)) => self.pattern(inner, place, mode),
            None => Ok(self.truth(true)),
        }
    }

    fn structure(&mut self, pattern: &'a Pat, place: &Place<'a>, mode: Passing) -> Outcome<Var> {
        match pattern {
            Pat::Tuple(tuple) => self.positional(tuple.elems.iter().collect(), place, mode),
            Pat::Slice(slice) => self.slice_pattern(slice.elems.iter().collect(), place, mode),
            Pat::TupleStruct(written) => {
                self.variant_pattern(&written.path, place, &mut |this, _, payload| {
                    this.positional(written.elems.iter().collect(), payload, mode)
                })
            }
            Pat::Struct(written) => {
                self.variant_pattern(&written.path, place, &mut |this, fields, payload| {
                    let positions = written.fields.iter().map(|field| {
                        Some((
                            super::expr::field_position(fields, &field.member)?,
                            &*field.pat,
                        ))
                    });
                    let parts: Option<Vec<_>> = positions.collect();
                    this.parts(
                        parts.ok_or_else(|| decline("it names a field that is not known here"))?,
                        payload,
                        mode,
                    )
                })
            }
            Pat::Lit(literal) => {
                let expected = self.written_literal(&literal.lit)?;
                self.equals(place, expected)
            }
            Pat::Path(path) => self
                .item_value(&path.path)
                .and_then(|expected| self.equals(place, expected)),
            Pat::Ident(name) => self
                .item_value(&name.ident.clone().into())
                .and_then(|expected| self.equals(place, expected)),
            Pat::Range(range) => {
                let (number, mut is_inside) = (self.read(place)?.scalar()?, self.truth(true));
                let upper = if matches!(range.limits, RangeLimits::Closed(_)) {
                    Op::LessOrEqual
                } else {
                    Op::Less
                };
                for (end, is_upper) in [(&range.start, false), (&range.end, true)] {
                    let Some(end) = end else { continue };
                    let end = self.expr(end)?.scalar()?;
                    let holds = if is_upper {
                        self.compare(upper.clone(), number, end)?
                    } else {
                        self.compare(Op::LessOrEqual, end, number)?
                    };
                    is_inside = self.both(is_inside, holds)?;
                }
                Ok(is_inside)
            }
            _ => Err(decline("it has a pattern that is not known here")),
        }
    }

    fn equals(&mut self, place: &Place<'a>, expected: Value<'a>) -> Outcome<Var> {
        let value = self.read(place)?;
        self.equal(value, expected)
    }

    /// Compares as a derived `PartialEq` does.
    pub fn equal(&mut self, left: Value<'a>, right: Value<'a>) -> Outcome<Var> {
        let is_bare = |variants: &[Option<Value>]| {
            variants
                .iter()
                .flatten()
                .all(|payload| matches!(payload, Value::Record(_, fields) if fields.is_empty()))
        };
        match (self.peeled(left)?, self.peeled(right)?) {
            (Value::Scalar(left), Value::Scalar(right)) => self.compare(Op::Equal, left, right),
            (
                Value::Enum {
                    name,
                    tag: left,
                    variants: own,
                },
                Value::Enum {
                    name: other,
                    tag: right,
                    variants,
                },
            ) if name == other && (is_bare(&own) || is_bare(&variants)) => {
                self.compare(Op::Equal, left, right)
            }
            (Value::Text(left), Value::Text(right)) => Ok(self.equal_texts(&left, &right)),
            (Value::Record(own, left), Value::Record(other, right)) if own == other => {
                self.all_equal(left, right)
            }
            (Value::Array(_, left), Value::Array(_, right)) if left.len() == right.len() => {
                self.all_equal(left, right)
            }
            _ => Err(decline("it compares values that are not numbers")),
        }
    }

    fn all_equal(&mut self, left: Vec<Value<'a>>, right: Vec<Value<'a>>) -> Outcome<Var> {
        let all = self.truth(true);
        left.into_iter()
            .zip(right)
            .try_fold(all, |all, (left, right)| {
                self.equal(left, right).and_then(|own| self.both(all, own))
            })
    }

    fn variant_pattern(
        &mut self,
        path: &syn::Path,
        place: &Place<'a>,
        inside: &mut dyn FnMut(&mut Self, &'a syn::Fields, &Place<'a>) -> Outcome<Var>,
    ) -> Outcome<Var> {
        match *self.constructor(path)? {
            Callee::Struct(_, item)
                if let ty = self.type_of_place(place)
                    && !self.is_object(ty) =>
            {
                inside(self, &item.fields, place)
            }
            Callee::Variant(entry, item, position)
                if let Value::Enum {
                    name,
                    tag,
                    variants,
                } = self.read(place)?
                    && name == entry.key() =>
            {
                let (Some(payload), Some(_)) = (self.part(place, position), &variants[position])
                else {
                    return Ok(self.truth(false));
                };
                let number = self.index(position);
                let (is_it, is_match) = (
                    self.compare(Op::Equal, tag, number)?,
                    inside(self, &item.variants[position].fields, &payload)?,
                );
                self.both(is_it, is_match)
            }
            _ => Err(crate::evaluate::names::path::unknown(path)),
        }
    }

    /// The struct or the variant that a path names.
    pub fn constructor(&mut self, path: &syn::Path) -> Outcome<std::rc::Rc<Callee<'a>>> {
        if let Some(callee) = self.constructor_of(path)? {
            return Ok(callee.into());
        }
        match self.plain_value(path)? {
            Value::Function(callee) => Ok(callee),
            _ => Err(crate::evaluate::names::path::unknown(path)),
        }
    }

    fn positional(
        &mut self,
        patterns: Vec<&'a Pat>,
        place: &Place<'a>,
        mode: Passing,
    ) -> Outcome<Var> {
        let Value::Record(_, fields) = self.read(place)? else {
            return Err(decline("it takes apart a value that is not known here"));
        };
        let rest = patterns
            .iter()
            .position(|pattern| is_rest(pattern))
            .unwrap_or(patterns.len());
        let position = |(own, pattern)| {
            (
                if own < rest {
                    own
                } else {
                    fields.len() + own - patterns.len()
                },
                pattern,
            )
        };
        self.parts(
            patterns
                .iter()
                .copied()
                .enumerate()
                .filter(|(own, _)| *own != rest)
                .map(position)
                .collect(),
            place,
            mode,
        )
    }

    fn parts(
        &mut self,
        patterns: Vec<(usize, &'a Pat)>,
        place: &Place<'a>,
        mode: Passing,
    ) -> Outcome<Var> {
        let mut all = self.truth(true);
        for (position, pattern) in patterns {
            let part = self
                .part(place, position)
                .ok_or_else(|| decline("it takes apart a value that is not known here"))?;
            let is_match = self.pattern(pattern, part, mode)?;
            all = self.both(all, is_match)?;
        }
        Ok(all)
    }

    fn slice_pattern(
        &mut self,
        patterns: Vec<&'a Pat>,
        place: &Place<'a>,
        mode: Passing,
    ) -> Outcome<Var> {
        let rest = patterns.iter().position(|pattern| is_rest(pattern));
        let (length, named) = (
            self.length(place)?,
            self.index(patterns.len() - usize::from(rest.is_some())),
        );
        let mut all = self.compare(
            if rest.is_some() {
                Op::LessOrEqual
            } else {
                Op::Equal
            },
            named,
            length,
        )?;
        if self.tables.whole(all) == Some(0) {
            return Ok(all);
        }
        let spare = self.arithmetic(Op::Subtract, length, named)?;
        for (position, pattern) in patterns.into_iter().enumerate() {
            let index =
                self.index(position - usize::from(rest.is_some_and(|rest| rest < position)));
            let part = match rest {
                Some(rest) if rest == position => {
                    let is_ref_mut = matches!(pattern, Pat::Ident(binder) if binder.by_ref.and(binder.mutability).is_some());
                    // The rest of an array is a shorter one, in the same region.
                    let whole = self.type_of_place(place);
                    if !matches!(self.types.layout(whole), Layout::Registers(_)) {
                        self.types.learn(whole, |region| region.count = None)?;
                    }
                    self.slice(
                        place,
                        index,
                        spare,
                        is_ref_mut || mode == Passing::Exclusive,
                    )?
                }
                Some(rest) if rest < position => self
                    .arithmetic(Op::Add, index, spare)
                    .and_then(|index| self.element(place, index))?,
                _ => self.element(place, index)?,
            };
            let is_match = self.pattern(pattern, part, mode)?;
            all = self.both(all, is_match)?;
        }
        Ok(all)
    }
}
