//! `checkpoint(|| ..)`, and `#[checkpoint]` on a block or a loop.

use autodiff_source::visit::{self, Visit};
use proc_macro2::Span;
use quote::{quote, quote_spanned};
use syn::{Error, Expr, ExprPath, Ident, Result, spanned::Spanned};

use crate::ir::{Arm, Block, Checkpoint, Form, Ty, VarId};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Closure};
use crate::lower::model::value::Value;
use crate::lower::state::findings::Finding;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::{
    attributes, bare, is_compound, is_mark, is_place, root, variable_name,
};
use crate::lower::syntax::paths::is_associated;
use crate::lower::syntax::uses::Uses;

impl Lower<'_> {
    /// The path and the closure of a call to `checkpoint`.
    pub fn as_checkpoint<'e>(&self, call: &'e syn::ExprCall) -> Option<(&'e ExprPath, &'e Expr)> {
        let (Expr::Path(path), 1) = (bare(&call.func), call.args.len()) else {
            return None;
        };
        let is_free = !is_associated(path)
            && variable_name(&call.func).is_none_or(|name| self.scope.get(name).is_none());
        (is_free
            && path.path.segments.last()?.ident == "checkpoint"
            && self.is_callable(&call.args[0]))
        .then(|| (path, &call.args[0]))
    }

    pub fn checkpoint_call(
        &mut self,
        path: &ExprPath,
        work: &Expr,
        expected: &Ty,
    ) -> Result<Value> {
        let span = path.span();
        self.ir.emit_plain(quote_spanned! {span=>
            __rt::checkpoint::is_same(__rt::checkpoint::instance(#path), __rt::checkpoint::<(), fn()>);
        });
        let closure = self.callable(work)?;
        self.checkpoint(&closure, expected, span, |this| {
            this.apply(&closure, Vec::new(), expected)
        })
    }

    pub fn marked(&mut self, expr: &Expr, expected: &Ty, span: Span) -> Result<Value> {
        let mut expr = expr.clone();
        attributes(&mut expr)
            .into_iter()
            .for_each(|attrs| attrs.retain(|attr| !is_mark(attr)));
        if !matches!(expr, Expr::Block(_)) {
            let segments = self.in_segments(&expr, span)?;
            return self.expr(&segments);
        }
        let code = Closure {
            has_state: false,
            expr,
            scope: self.scope.clone(),
        };
        self.checkpoint(&code, expected, span, |this| {
            this.expecting(&code.expr, expected)
        })
    }

    fn checkpoint(
        &mut self,
        code: &Closure,
        expected: &Ty,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        self.check_can_run_again(code, span)?;
        let join = self.joins.open(&mut self.ir, expected.clone(), span);
        let block = self.nested(|this| {
            let value = this.without_watches(lower)?;
            Ok(this.joins.yield_to(&mut this.ir, join, value))
        })?;
        if !block.exits().is_empty() {
            return Err(Error::new(
                span,
                "#[differentiate] cannot follow a `return`, a `?` or a jump to an outer label \
                 out of a checkpoint: set a variable, and test it afterwards",
            ));
        }
        let form = Form::Checkpoint(Checkpoint {
            changed: changed(code, &block),
            span,
        });
        let arms = vec![Arm {
            flag: self.ir.flag(span),
            pattern: quote!(),
            block,
        }];
        let value = self.joins.close_branch(&mut self.ir, join, form, arms);
        self.use_watches(code);
        Ok(value)
    }

    /// Refuses what the backward sweep could not have a copy of.
    fn check_can_run_again(&mut self, code: &Closure, span: Span) -> Result<()> {
        for binding in code.captures() {
            let (what, way_out) = match binding {
                Binding::ClosureParameter(..) => {
                    ("a closure parameter", "call an annotated function instead")
                }
                Binding::Stream(_) => ("an iterator", "make the iterator inside the checkpoint"),
                Binding::Macro(mentions) if !mentions.is_empty() => (
                    "the variables of a local macro",
                    "define the macro inside the checkpoint",
                ),
                // It may borrow, so the next pass writes it out in place.
                Binding::Variable(variable) if self.marks.has(Mark::PlainClosure, variable.var) => {
                    self.findings.note(Finding::Called, &variable.site);
                    continue;
                }
                _ => continue,
            };
            return Err(Error::new(
                span,
                format!(
                    "a checkpoint keeps a copy of what it uses, and #[differentiate] cannot copy {what}: {way_out}"
                ),
            ));
        }
        Ok(())
    }
}

/// The differentiated variables that `block` writes, and that are sure to be there afterwards.
fn changed(code: &Closure, block: &Block) -> Vec<VarId> {
    let mut written = Vec::new();
    block.walk(&mut |stmt| written.extend(stmt.accesses().1.iter().map(|place| place.root)));
    let mut names = Uses::of(&code.expr).names;
    names.sort();
    names.dedup();
    let changed = |name: &Ident| {
        let variable = code.scope.variable(name)?;
        let value = &variable.value;
        let is_written = value
            .shadow
            .places()
            .iter()
            .any(|place| written.contains(&place.root));
        let mut last_use = LastUse {
            name,
            is_borrow: value.ty.has_exclusive(),
            may_move: false,
        };
        last_use.visit_expr(&code.expr);
        (value.writable && is_written && (value.ty.is_float() || !last_use.may_move))
            .then_some(variable.var)
    };
    names.iter().filter_map(changed).collect()
}

/// Finds out whether the last use of a variable may move it.
struct LastUse<'a> {
    name: &'a Ident,
    /// A `&mut` is lent again where another value would be moved.
    is_borrow: bool,
    may_move: bool,
}

impl<'a> Visit<'a> for LastUse<'_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let is_it = |part: &Expr| variable_name(part) == Some(self.name);
        match expr {
            _ if is_it(expr) => self.may_move |= !self.is_borrow,
            Expr::Assign(assign) => {
                let is_refilled = root(&assign.left) == Some(self.name);
                self.visit_expr(&assign.right);
                self.may_move &= !is_refilled;
            }
            Expr::Binary(binary) if is_compound(&binary.op) => self.visit_expr(&binary.right),
            Expr::Reference(borrow) if is_place(&borrow.expr) => {}
            Expr::Index(_) => {}
            Expr::MethodCall(call)
                if is_it(&call.receiver) && call.method.to_string().starts_with("into") =>
            {
                self.may_move = true
            }
            // What a loop's body moves, it has to put back.
            Expr::ForLoop(repeat) if is_it(&repeat.expr) => self.may_move = true,
            Expr::ForLoop(repeat) => self.visit_expr(&repeat.expr),
            Expr::While(_) | Expr::Loop(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }
}
