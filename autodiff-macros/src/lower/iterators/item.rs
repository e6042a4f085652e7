//! Rebuilding the user's item, with its shadow, from a tagged one.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Result;

use crate::ir::{Arm, Form, Int, Plain, Step, Stmt, Ty, VarId};
use crate::lower::context::Lower;
use crate::lower::model::scope::Item;
use crate::lower::model::stream::{Run, View};
use crate::lower::model::value::{Hold, Value};
use crate::lower::state::joins::JoinId;

impl Lower<'_> {
    /// The pattern for a tagged item, and the user's item. `count` counts the earlier ones.
    pub fn unpack(&mut self, item: &Item, count: Option<VarId>) -> Result<(TokenStream, Value)> {
        match item {
            Item::Constant(ty) => {
                let value = self.received("item", ty.clone(), None);
                Ok((value.code.clone(), value))
            }
            Item::Integer(run) => {
                let value = self.received("i", Ty::Int, position(run, count));
                Ok((value.code.clone(), value))
            }
            Item::Element { of, view, run } => self.element_item(of, view, position(run, count)),
            Item::Pair(first, second) => {
                let ((a, first), (b, second)) =
                    (self.unpack(first, count)?, self.unpack(second, count)?);
                Ok((quote!((#a, #b)), Value::tuple(vec![first, second])))
            }
            Item::Mapped(inner, closure) => {
                let (pattern, argument) = self.unpack(inner, count)?;
                let mapped = self.apply(closure, vec![argument], &Ty::Unknown)?;
                let is_steady =
                    mapped.hold == Hold::Frozen && !mapped.writable || mapped.fields.is_some();
                Ok((
                    pattern,
                    if is_steady {
                        mapped
                    } else {
                        self.ir.keep(mapped)
                    },
                ))
            }
            Item::Copied(inner, name) => {
                let (pattern, borrowed) = self.unpack(inner, count)?;
                Ok((pattern, self.dereferenced(borrowed, name)))
            }
            Item::Either(first, second) => {
                let tagged = self.received("item", Ty::Unknown, None);
                let join = self.joins.open(&mut self.ir, Ty::Unknown, tagged.span());
                let arms = vec![
                    self.item_arm(join, quote!(Ok), first, |value| value)?,
                    self.item_arm(join, quote!(Err), second, |value| value)?,
                ];
                let form = Form::Match(tagged.code.clone());
                Ok((
                    tagged.code,
                    self.joins.close_branch(&mut self.ir, join, form, arms),
                ))
            }
        }
    }

    /// An arm that matches `variant(tagged item)` and yields the user's item, wrapped.
    pub fn item_arm(
        &mut self,
        join: JoinId,
        variant: TokenStream,
        item: &Item,
        wrap: impl FnOnce(Value) -> Value,
    ) -> Result<Arm> {
        let (flag, mut pattern) = (self.ir.flag(proc_macro2::Span::call_site()), quote!());
        let block = self.nested(|this| {
            let value;
            (pattern, value) = this.unpack(item, None)?;
            let value = this.ir.with_own_fields(value);
            Ok(this.joins.yield_to(&mut this.ir, join, wrap(value)))
        })?;
        Ok(Arm {
            flag,
            pattern: quote!(__rt::#variant(#pattern)),
            block,
        })
    }

    fn element_item(
        &mut self,
        of: &Value,
        view: &View,
        formula: Option<Int>,
    ) -> Result<(TokenStream, Value)> {
        let (View::One(ty) | View::Slice { ty, .. } | View::Entry { value: ty, .. }) = view;
        if let View::Entry { has_keys, .. } = view {
            return Ok(self.entry_item(of, ty, *has_keys));
        }
        let tag = self.received("i", Ty::Int, formula);
        let index = self.ir.as_index(tag.clone());
        let raw = self.received("item", ty.clone(), None);
        let step = match view {
            View::One(_) | View::Entry { .. } => Step::Index(index),
            View::Slice { stride, len, .. } => Step::Range(
                index * stride.clone(),
                len.clone().unwrap_or_else(|| self.length(&raw)),
            ),
        };
        let element = of.clone().part(step, raw.code.clone(), ty.clone());
        let (tag, code) = (tag.code, raw.code);
        Ok((
            quote!((#tag, #code)),
            Value {
                var: raw.var,
                writable: raw.writable,
                ..element
            },
        ))
    }

    fn entry_item(&mut self, map: &Value, ty: &Ty, has_key: bool) -> (TokenStream, Value) {
        let [slot, key] = ["slot", "key"].map(|stem| self.received(stem, Ty::Unknown, None));
        let raw = self.received("item", ty.clone(), None);
        let (slot, key_code, code) = (slot.code, &key.code, &raw.code);
        let pattern = quote!((#slot, #key_code, #code));
        let value = Value {
            var: raw.var,
            writable: raw.writable,
            ..self.entry_at(map, slot).seen_as(raw.code, raw.ty)
        };
        (
            pattern,
            if has_key {
                Value::tuple(vec![key, value])
            } else {
                value
            },
        )
    }

    /// A variable that the loop's pattern binds.
    fn received(&mut self, stem: &str, ty: Ty, formula: Option<Int>) -> Value {
        let var = self.ir.temporary(stem, ty, proc_macro2::Span::call_site());
        self.ir.vars[var].formula = formula;
        self.ir.stmts.push(Stmt::Plain(Plain {
            binds: vec![var],
            ..Plain::default()
        }));
        self.ir.variable_value(var, false)
    }

    /// What `copied` or `cloned` makes of an item.
    pub fn dereferenced(&mut self, borrowed: Value, name: &syn::Ident) -> Value {
        let (code, ty) = (borrowed.code.clone(), borrowed.ty.target());
        let is_copy = name == "copied" || matches!(ty, Ty::Float(_) | Ty::Int);
        let code = if is_copy {
            quote!((*#code))
        } else {
            quote_spanned!(name.span()=> ::core::clone::Clone::clone(#code))
        };
        let value = borrowed.clone().seen_as(code, ty);
        if is_copy && value.hold == Hold::Frozen {
            value
        } else if !is_copy {
            let copy = self.ir.keep(value);
            self.ir.confirm_clone(&borrowed, &copy, name.span());
            copy
        } else {
            self.ir.keep(value)
        }
    }
}

fn position(run: &Option<Run>, count: Option<VarId>) -> Option<Int> {
    Some(run.as_ref()?.at(Int::Var(count?)))
}
