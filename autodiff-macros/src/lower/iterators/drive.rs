//! Running a [`Stream`]: the loop, and the stages that each item passes.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Lifetime, Result};

use crate::ir::{Loop, Stmt, Ty, VarId};
use crate::known::{Receiver, Template, WrittenArgument};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Closure, Stage, Stream};
use crate::lower::model::value::Value;
use crate::lower::state::joins::{Target, TargetKind};
use crate::lower::syntax::uses::Uses;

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
    pub fn drive(&mut self, stream: &Stream, consume: Consumer<'_, 'a>) -> Result<()> {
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
        let (span, label) = (stream.span, self.ir.names.label("each"));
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
            self.ir.temporary("v", Ty::UNIT, span),
            self.ir.temporary("k", Ty::Int, span),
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
                    this.ir
                        .exit(quote!(if #left == 0 { break #stop; }), stop.clone());
                }
            }
            let item;
            (pattern, item) = this.unpack(&stream.item, Some(counter))?;
            this.pass(item, &stages, &labels, consume)?;
            Ok(quote!())
        })?;
        let items = Some((pattern, stream.source.clone()));
        self.ir.stmts.push(Stmt::Loop(Loop {
            result,
            label,
            counter,
            items,
            is_while: false,
            is_counted: stream.is_counted(),
            end: stream.end.clone(),
            body,
        }));
        Ok(())
    }

    pub fn start(&mut self, stage: &Stage) -> Option<Binding> {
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
        let copy = self.ir.copy(start);
        let state = self.ir.scratch(copy);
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
                self.ir.emit_plain(quote!(#flag = #truth;));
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
        let item = self.ir.keep(item);
        operands.push(("item", item.into()));
        let (label, next) = (running.stop.clone(), labels.next.clone());
        let join = self.joins.open(&mut self.ir, Ty::UNIT, span);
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
    fn apply_for_stream(&mut self, closure: &Closure, item: Value) -> Result<Stream> {
        let inlinable = closure
            .literal()
            .filter(|literal| literal.inputs.len() == 1 && !Uses::of(&literal.body).jumps);
        let Some(literal) = inlinable else {
            let value = self.apply(closure, vec![item], &Ty::Unknown)?;
            return Ok(self.stream_over(value));
        };
        self.captures
            .note_call(closure, &mut self.ir, &mut self.findings);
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
}

/// What an adapter does with `item`, given its closure `f`.
fn adapter(name: &syn::Ident) -> TokenStream {
    match Template::find(&name.to_string(), 1, &[Receiver::Item]) {
        Some(template) => template.write(name, WrittenArgument::Other, quote::quote!()),
        None => quote_spanned!(name.span()=> f(item)),
    }
}
