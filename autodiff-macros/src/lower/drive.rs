//! Running a [`Stream`]: the loop, each item, and the stages that it passes.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Lifetime, Result};

use super::scope::Binding;
use super::stream::{Item, Run, Stage, Stream, View};
use super::{Lower, Target, TargetKind, Value};
use crate::ir::{Arm, Branch, Form, Int, Loop, Plain, Step, Stmt, Ty, VarId};

#[derive(Clone)]
pub struct Labels {
    /// Leaves the whole chain.
    pub stop: Lifetime,
    /// Goes on to the next item.
    pub next: Lifetime,
    /// Counts the turns of the innermost loop.
    pub counter: VarId,
}

type Consumer<'c, 'a> = &'c mut dyn FnMut(&mut Lower<'a>, Value, &Labels) -> Result<()>;

/// A stage with the variable that it keeps between items.
struct Running<'s> {
    stage: &'s Stage,
    state: Option<Binding>,
    /// The loop that ends when this stage has had enough.
    stop: Lifetime,
}

impl<'a> Lower<'a> {
    /// Emits the loops that hand each item of `stream` to `consume`.
    pub(super) fn drive(&mut self, stream: &Stream, consume: Consumer<'_, 'a>) -> Result<()> {
        self.drive_into(stream, &[], None, consume)
    }

    /// `later` are the stages of an outer chain, which a flattened item's own items go on to.
    fn drive_into(
        &mut self,
        stream: &Stream,
        later: &[&Running],
        stop: Option<&Lifetime>,
        consume: Consumer<'_, 'a>,
    ) -> Result<()> {
        let mut all_stages = stream
            .stages
            .iter()
            .chain(later.iter().map(|running| running.stage));
        if all_stages.any(|stage| matches!(stage, Stage::Take(_)))
            && let Some(stream) = stream.on_demand()
        {
            return self.drive_into(&stream, later, stop, consume);
        }
        let (span, label) = (stream.span, self.names.label("each"));
        let mut own = Vec::new();
        for stage in &stream.stages {
            own.push(Running {
                stage,
                state: self.start(stage),
                stop: label.clone(),
            });
        }
        let stages: Vec<&Running> = own.iter().chain(later.iter().copied()).collect();
        let (result, counter) = (
            self.temporary("v", Ty::UNIT, span),
            self.temporary("k", Ty::Int, span),
        );
        let labels = Labels {
            stop: stop.unwrap_or(&label).clone(),
            next: label.clone(),
            counter,
        };
        let mut pattern = quote!();
        let body = self.nested(|this| {
            for running in &stages {
                if let (Stage::Take(_), Some(left)) = (
                    running.stage,
                    running.state.as_ref().and_then(Binding::value),
                ) {
                    let (left, stop) = (&left.code, &running.stop);
                    this.exit(quote!(if #left == 0 { break #stop; }), stop.clone());
                }
            }
            let item;
            (pattern, item) = this.unpack(&stream.item, Some(counter))?;
            this.pass(item, &stages, &labels, consume)?;
            Ok(quote!())
        })?;
        let items = Some((pattern, stream.source.clone()));
        self.stmts.push(Stmt::Loop(Loop {
            result,
            label,
            counter,
            items,
            is_counted: stream.is_counted(),
            end: stream.end.clone(),
            body,
        }));
        Ok(())
    }

    fn start(&mut self, stage: &Stage) -> Option<Binding> {
        let start = match stage {
            Stage::Scan(start, _) | Stage::Skip(start) | Stage::Take(start) => start.clone(),
            Stage::Enumerate | Stage::StepBy(_) => Value::plain(quote!(0usize), Ty::Int),
            Stage::Adapter(name, _) if name == "skip_while" => {
                Value::plain(quote!(true), Ty::Discrete)
            }
            Stage::Zip(other) | Stage::Pull(other) => {
                return Some(self.stored((**other).clone()).into());
            }
            _ => return None,
        };
        let copy = self.copy(start);
        let state = self.scratch(copy);
        Some(state.into())
    }

    /// Sends an item through the first of `stages`, and what comes out through the rest.
    fn pass(
        &mut self,
        item: Value,
        stages: &[&Running],
        labels: &Labels,
        consume: Consumer<'_, 'a>,
    ) -> Result<()> {
        let Some((running, rest)) = stages.split_first() else {
            return consume(self, item, labels);
        };
        let span = item.span();
        let mut operands: Vec<(&str, Binding)> = running
            .state
            .iter()
            .map(|state| ("state", state.clone()))
            .collect();
        let mut function = |closure: &std::rc::Rc<_>| {
            operands.push(("f", Binding::Closure(std::rc::Rc::clone(closure))))
        };
        let (code, flattens) = match running.stage {
            Stage::Adapter(name, closure) => {
                function(closure);
                (adapter(name), name == "flat_map")
            }
            Stage::Scan(_, closure) => {
                function(closure);
                (
                    quote_spanned!(span=> let Some(next) = f(&mut state, item) else { break }; next),
                    false,
                )
            }
            Stage::Flatten => (quote_spanned!(span=> item), true),
            Stage::Copied(name) => {
                let copied = self.dereferenced(item, name);
                return self.pass(copied, rest, labels, consume);
            }
            Stage::Enumerate => (
                quote_spanned!(span=> let i = state; state += 1; (i, item)),
                false,
            ),
            Stage::Skip(_) => (
                quote_spanned!(span=> if state > 0 { state -= 1; continue; } item),
                false,
            ),
            Stage::Take(_) => (quote_spanned!(span=> state -= 1; item), false),
            Stage::StepBy(step) => {
                operands.push(("step", step.clone().into()));
                (
                    quote_spanned!(span=> state += 1; if (state - 1) % step != 0 { continue; } item),
                    false,
                )
            }
            Stage::Set(flag, truth) => {
                self.emit_plain(quote!(#flag = #truth;));
                return self.pass(item, rest, labels, consume);
            }
            Stage::Fuse => return self.pass(item, rest, labels, consume),
            Stage::Flip => (quote_spanned!(span=> let (a, b) = item; (b, a)), false),
            Stage::Pull(_) => (
                quote_spanned!(span=> let Some(next) = state.next() else { break }; next),
                false,
            ),
            Stage::Zip(_) => (
                quote_spanned!(span=> let Some(other) = state.next() else { break }; (item, other)),
                false,
            ),
        };
        if let (Stage::Adapter(_, closure), true) = (running.stage, flattens) {
            let inner = self.apply_for_stream(closure, item)?;
            return self.drive_into(&inner, rest, Some(&labels.stop), consume);
        }
        let item = self.keep(item);
        operands.push(("item", item.into()));
        let (label, next) = (running.stop.clone(), labels.next.clone());
        let join = self.open_join(Ty::UNIT, span);
        self.targets.push(Target {
            kind: TargetKind::Loop,
            written_label: None,
            label,
            next,
            join,
        });
        let passed = self.template(code, operands)?;
        self.targets.pop();
        if flattens {
            let inner = self.stream_over(passed);
            return self.drive_into(&inner, rest, Some(&labels.stop), consume);
        }
        self.pass(passed, rest, labels, consume)
    }

    /// Inlines the closure of a `flat_map`, whose result stays a stream.
    fn apply_for_stream(
        &mut self,
        closure: &super::closure::Closure,
        item: Value,
    ) -> Result<Stream> {
        let inlinable = closure.literal().filter(|literal| {
            literal.inputs.len() == 1 && !super::effects::Uses::of(&literal.body).jumps
        });
        let Some(literal) = inlinable else {
            let value = self.apply(closure, vec![item], &Ty::Unknown)?;
            return Ok(self.stream_over(value));
        };
        self.in_scope(closure.scope.clone(), |this| {
            this.bind_let(&literal.inputs[0], item, Vec::new())?;
            if let syn::Expr::Block(body) = &*literal.body
                && let Some((syn::Stmt::Expr(tail, None), stmts)) = body.block.stmts.split_last()
            {
                this.statements(stmts, &Ty::UNIT)?;
                return this.stream(tail);
            }
            this.stream(&literal.body)
        })
    }

    /// The pattern for a tagged item, and the user's item. `count` counts the earlier ones.
    pub(super) fn unpack(
        &mut self,
        item: &Item,
        count: Option<VarId>,
    ) -> Result<(TokenStream, Value)> {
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
                let is_steady = mapped.hold == super::Hold::Frozen && !mapped.writable
                    || mapped.fields.is_some();
                Ok((pattern, if is_steady { mapped } else { self.keep(mapped) }))
            }
            Item::Copied(inner, name) => {
                let (pattern, borrowed) = self.unpack(inner, count)?;
                Ok((pattern, self.dereferenced(borrowed, name)))
            }
            Item::Either(first, second) => {
                let tagged = self.received("item", Ty::Unknown, None);
                let join = self.open_join(Ty::Unknown, tagged.span());
                let arms = vec![
                    self.item_arm(join, quote!(Ok), first, |value| value)?,
                    self.item_arm(join, quote!(Err), second, |value| value)?,
                ];
                let branch = Branch {
                    result: self.joins[join].var,
                    form: Form::Match(tagged.code.clone()),
                    arms,
                };
                Ok((tagged.code, self.close_join(join, Stmt::Branch(branch))))
            }
        }
    }

    /// An arm that matches `variant(tagged item)` and yields the user's item, wrapped.
    pub(super) fn item_arm(
        &mut self,
        join: usize,
        variant: TokenStream,
        item: &Item,
        wrap: impl FnOnce(Value) -> Value,
    ) -> Result<Arm> {
        let (flag, mut pattern) = (
            self.temporary("took", Ty::Discrete, proc_macro2::Span::call_site()),
            quote!(),
        );
        let block = self.nested(|this| {
            let value;
            (pattern, value) = this.unpack(item, None)?;
            Ok(this.yield_to(join, wrap(value)))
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
        let tag = self.received("i", Ty::Int, formula);
        let index = self.as_index(tag.clone());
        let (View::One(ty) | View::Slice { ty, .. }) = view;
        let raw = self.received("item", ty.clone(), None);
        let step = match view {
            View::One(_) => Step::Index(index),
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

    /// A variable that the loop's pattern binds.
    fn received(&mut self, stem: &str, ty: Ty, formula: Option<Int>) -> Value {
        let var = self.temporary(stem, ty, proc_macro2::Span::call_site());
        self.vars[var].formula = formula;
        self.stmts.push(Stmt::Plain(Plain {
            binds: vec![var],
            ..Plain::default()
        }));
        self.variable_value(var, false)
    }

    /// What `copied` or `cloned` makes of an item.
    fn dereferenced(&mut self, borrowed: Value, name: &syn::Ident) -> Value {
        let (code, ty) = (borrowed.code.clone(), borrowed.ty.target());
        let is_copy = name == "copied" || matches!(ty, Ty::Float(_) | Ty::Int);
        let code = if is_copy {
            quote!((*#code))
        } else {
            quote_spanned!(name.span()=> ::core::clone::Clone::clone(#code))
        };
        let value = borrowed.clone().seen_as(code, ty);
        if is_copy && value.hold == super::Hold::Frozen {
            value
        } else if !is_copy {
            let copy = self.keep(value);
            self.confirm_clone(&borrowed, &copy, name.span());
            copy
        } else {
            self.keep(value)
        }
    }
}

fn position(run: &Option<Run>, count: Option<VarId>) -> Option<Int> {
    Some(run.as_ref()?.at(Int::Var(count?)))
}

/// What an adapter does with `item`, given its closure `f`.
fn adapter(name: &syn::Ident) -> TokenStream {
    let span = name.span();
    match name.to_string().as_str() {
        "filter" => {
            quote_spanned!(span=> let wanted: bool = f(&item); if !wanted { continue; } item)
        }
        "take_while" => {
            quote_spanned!(span=> let wanted: bool = f(&item); if !wanted { break; } item)
        }
        "skip_while" => {
            quote_spanned!(span=> if state { let skips: bool = f(&item); if skips { continue; } state = false; } item)
        }
        "filter_map" => quote_spanned!(span=> let Some(next) = f(item) else { continue }; next),
        "map_while" => quote_spanned!(span=> let Some(next) = f(item) else { break }; next),
        "inspect" => quote_spanned!(span=> f(&item); item),
        _ => quote_spanned!(span=> f(item)),
    }
}
