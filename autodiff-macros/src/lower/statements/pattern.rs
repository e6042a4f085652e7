//! Patterns: Rust does the matching, and each name that it binds is traced to part of a shadow.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Ident, Pat, PatIdent, Result, spanned::Spanned};

use crate::ir::{Int, Step, Ty, VarId};
use crate::lower::checks::variants::confirm_matched;
use crate::lower::context::Lower;
use crate::lower::model::value::{Hold, Shadow, Value};
use crate::lower::syntax::paths::{is_capitalised, is_constant};
use crate::lower::syntax::patterns::{
    binders, holds_payload, may_be_imported_variant, variant_step,
};
use crate::lower::syntax::refusal::refuse;
use crate::neighbours::may_be_own_error;

/// A pattern under its final names, with the part of the value that each name takes.
pub struct Matched {
    pub code: TokenStream,
    pub names: Vec<(PatIdent, VarId, Value)>,
    /// Capitalised names that were taken for constants.
    pub constants: Vec<Ident>,
}

impl Lower<'_> {
    /// Renames the names of `pattern` and finds what each binds. Nothing is in scope yet.
    pub fn match_pattern(
        &mut self,
        pattern: &Pat,
        value: &Value,
        is_refutable: bool,
    ) -> Result<Matched> {
        let mut matched = Matched {
            code: quote!(),
            names: Vec::new(),
            constants: Vec::new(),
        };
        let mut pattern = pattern.clone();
        let mut walk = Walk {
            lower: self,
            matched: &mut matched,
            is_refutable,
            doubtful: Vec::new(),
        };
        walk.pattern(&mut pattern, value.clone(), None)?;
        if let doubtful @ [_, ..] = &walk.doubtful[..] {
            let checks = confirm_matched(&pattern, &syn::parse2(value.code.clone())?, doubtful);
            self.ir.emit_plain(checks);
        }
        Ok(Matched {
            code: pattern.into_token_stream(),
            ..matched
        })
    }
}

struct Walk<'w, 'a> {
    lower: &'w mut Lower<'a>,
    matched: &'w mut Matched,
    is_refutable: bool,
    /// The paths that lead to a differentiated name, and may be another variant's than they say.
    doubtful: Vec<String>,
}

/// Rust's default binding mode: `Some(exclusive)` once a pattern has looked through a reference.
type Borrow = Option<bool>;

impl Walk<'_, '_> {
    fn pattern(&mut self, pattern: &mut Pat, value: Value, borrow: Borrow) -> Result<()> {
        match pattern {
            Pat::Ident(binder) => self.binder(binder, value, borrow),
            Pat::Paren(inner) => self.pattern(&mut inner.pat, value, borrow),
            Pat::Type(typed) => {
                let ty = self.lower.ty(&typed.ty).refined(&value.ty);
                self.pattern(&mut typed.pat, Value { ty, ..value }, borrow)
            }
            Pat::Reference(inner) => {
                let (code, ty) = (value.code.clone(), value.ty.target());
                self.pattern(
                    &mut inner.pat,
                    Value {
                        writable: false,
                        ..self.lower.as_copied(value)
                    }
                    .seen_as(code, ty),
                    None,
                )
            }
            Pat::Or(or)
                if !binders(&Pat::Or(or.clone()))
                    .iter()
                    .all(|binder| is_constant(&binder.ident)) =>
            {
                Err(refuse(or, "through an `|` pattern here", "use a `match`"))
            }
            Pat::Macro(_) | Pat::Verbatim(_) if value.is_active() => Err(refuse(
                pattern,
                "through this pattern",
                "write the pattern out",
            )),
            Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Slice(_) => {
                let (value, borrow) = look_through(value, borrow);
                self.compound(pattern, value, borrow)
            }
            _ => Ok(()),
        }
    }

    fn binder(&mut self, binder: &mut PatIdent, value: Value, borrow: Borrow) -> Result<()> {
        let is_bare =
            binder.by_ref.is_none() && binder.mutability.is_none() && binder.subpat.is_none();
        if self.is_refutable && is_bare && is_constant(&binder.ident) {
            self.matched
                .constants
                .extend((binder.ident != "None").then(|| binder.ident.clone()));
            return Ok(());
        }
        if self.is_refutable && is_bare && is_capitalised(&binder.ident) {
            // Were it a constant, it could not be bound.
            let name = &binder.ident;
            self.lower.ir.emit_plain(quote!({ let ref #name = (); }));
        }
        let value = Value {
            fresh: value.fresh && binder.subpat.is_none(),
            ..value
        };
        let is_mut = binder.mutability.is_some();
        let taken = if binder.by_ref.is_some() {
            Some(is_mut)
        } else {
            borrow.filter(|_| !is_mut)
        };
        let ty = taken.map_or(value.ty.clone(), |exclusive| {
            value.ty.clone().borrowed(exclusive)
        });
        let name = self.lower.ir.names.variable(&binder.ident);
        let var = self.lower.ir.vars.add(name.clone(), ty.clone());
        self.lower.ir.vars[var].mutable = is_mut && binder.by_ref.is_none();
        let part = if taken.is_some() {
            value.clone().seen_as(value.code.clone(), ty)
        } else {
            value.clone()
        };
        self.matched.names.push((binder.clone(), var, part));
        binder.ident = name;
        binder
            .subpat
            .iter_mut()
            .try_for_each(|(_, inner)| self.pattern(inner, value.clone(), borrow))
    }

    fn compound(&mut self, pattern: &mut Pat, value: Value, borrow: Borrow) -> Result<()> {
        let part =
            |value: &Value, step: Step, ty: Ty| value.clone().part(step, value.code.clone(), ty);
        let is_followed = value.is_active() && !binders(pattern).is_empty();
        match pattern {
            Pat::TupleStruct(held) if holds_payload(&held.path) => {
                if is_followed {
                    self.lower.confirm_payload(&held.path);
                }
                let payload = part(&value, Step::PAYLOAD, value.ty.element());
                held.elems
                    .iter_mut()
                    .try_for_each(|inner| self.pattern(inner, payload.clone(), borrow))
            }
            Pat::TupleStruct(error) if error.path.is_ident("Err") && !may_be_own_error() => {
                if is_followed {
                    let path = &error.path;
                    self.lower.ir.emit_plain(quote_spanned!(path.span()=> if false { __rt::confirm::is_stds_error(#path); }));
                }
                let constant = Value::plain(&value.code, Ty::Unknown);
                error
                    .elems
                    .iter_mut()
                    .try_for_each(|inner| self.pattern(inner, constant.clone(), borrow))
            }
            Pat::TupleStruct(variant) => {
                let inside = self.inside_variant(&value, &variant.path, is_followed)?;
                self.positions(&mut variant.elems, &inside, borrow)
            }
            Pat::Tuple(tuple) => self.positions(&mut tuple.elems, &value, borrow),
            Pat::Struct(record) => {
                let inside = self.inside_variant(&value, &record.path, is_followed)?;
                record.fields.iter_mut().try_for_each(|field| {
                    field.colon_token.get_or_insert_default();
                    self.pattern(
                        &mut field.pat,
                        part(&inside, Step::field(&field.member), Ty::Unknown),
                        borrow,
                    )
                })
            }
            Pat::Slice(slice) => self.elements(&mut slice.elems, value, borrow),
            _ => Ok(()),
        }
    }

    fn positions<P>(
        &mut self,
        parts: &mut Punctuated<Pat, P>,
        value: &Value,
        borrow: Borrow,
    ) -> Result<()> {
        let (count, mut skipped) = (parts.len(), Some(0));
        for (position, part) in parts.iter_mut().enumerate() {
            if let Pat::Rest(_) = part {
                skipped = if let Ty::Tuple(fields) = &value.ty {
                    (fields.len() + 1).checked_sub(count)
                } else {
                    None
                }
                .map(|n| n as isize - 1);
                continue;
            }
            let field = match skipped {
                Some(skipped) => {
                    let position = position.wrapping_add_signed(skipped);
                    let known = value
                        .fields
                        .as_ref()
                        .and_then(|fields| fields.get(position))
                        .cloned();
                    known.unwrap_or_else(|| {
                        value.clone().part(
                            Step::position(position),
                            value.code.clone(),
                            value.ty.field(position),
                        )
                    })
                }
                None if value.is_active() && !binders(part).is_empty() => {
                    return Err(refuse(
                        part,
                        "to a field after `..`",
                        "write `_` for each field before it",
                    ));
                }
                None => Value::plain(&value.code, Ty::Unknown),
            };
            self.pattern(part, field, borrow)?;
        }
        Ok(())
    }

    fn elements<P>(
        &mut self,
        parts: &mut Punctuated<Pat, P>,
        value: Value,
        borrow: Borrow,
    ) -> Result<()> {
        let is_rest = |part: &Pat| match part {
            Pat::Ident(PatIdent {
                subpat: Some((_, inner)),
                ..
            }) => matches!(**inner, Pat::Rest(_)),
            other => matches!(other, Pat::Rest(_)),
        };
        let (count, rest) = (parts.len(), parts.iter().position(is_rest));
        let counts_from_end = rest.is_some_and(|rest| {
            parts
                .iter()
                .skip(rest)
                .any(|part| !binders(part).is_empty())
        });
        // The length is read before the match, which only the matched value itself allows.
        let len = match (counts_from_end && value.is_active(), value.var) {
            (false, _) => Int::Literal(count),
            (true, Some(_)) => self.lower.length(&Value {
                ty: Ty::Unknown,
                ..value.clone()
            }),
            (true, None) => {
                return Err(refuse(
                    parts.iter().next(),
                    "to the end of this slice pattern",
                    "bind the slice with `let` and match on that",
                ));
            }
        };
        for (position, part) in parts.iter_mut().enumerate() {
            let (step, ty) = match rest {
                Some(rest) if position == rest => (
                    Step::Range(Int::Literal(rest), len.clone() - Int::Literal(count - 1)),
                    value.ty.element().sequence(),
                ),
                Some(rest) if position > rest => (
                    Step::Index(len.clone() - Int::Literal(count - position)),
                    value.ty.element(),
                ),
                _ => (Step::Index(Int::Literal(position)), value.ty.element()),
            };
            self.pattern(
                part,
                value.clone().part(step, value.code.clone(), ty),
                borrow,
            )?;
        }
        Ok(())
    }

    fn inside_variant(
        &mut self,
        value: &Value,
        path: &syn::Path,
        is_followed: bool,
    ) -> Result<Value> {
        let step = variant_step(path);
        let is_error = matches!(&step, Step::Variant(name) if name == "Err");
        // What is kept apart is the payload of a `Some` or an `Ok`, and rustc never sees this step into it.
        if matches!(value.shadow, Shadow::Parts(_)) && !is_error {
            return Err(refuse(
                path,
                "through this pattern",
                "write it as `Some(..)` or `Ok(..)`",
            ));
        }
        // A pattern that cannot fail has no other variant to be taken for.
        let is_kept_whole = !matches!(value.shadow, Shadow::Parts(_));
        if is_followed && is_kept_whole && self.is_refutable && may_be_imported_variant(path) {
            self.doubtful.push(path.to_token_stream().to_string());
        }
        Ok(value.clone().part(step, value.code.clone(), Ty::Unknown))
    }
}

/// Steps through the references around a value that a pattern takes apart.
fn look_through(mut value: Value, mut borrow: Borrow) -> (Value, Borrow) {
    while let Ty::Shared(inner) | Ty::Exclusive(inner) = value.ty.clone() {
        borrow = Some(matches!(value.ty, Ty::Exclusive(_)) && borrow != Some(false));
        value = Value {
            ty: *inner,
            fields: None,
            ..value
        };
    }
    if value.ty == Ty::Unknown && value.hold == Hold::Owned {
        value.hold = Hold::Volatile;
    }
    (value, borrow)
}
