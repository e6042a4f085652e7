//! The state of lowering, and the ways of entering a part of the body.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Error, Expr, Result};

use crate::ir::{Block, Ty};
use crate::lower::builder::code::Builder;
use crate::lower::builder::names::Names;
use crate::lower::model::scope::{Scope, Variable};
use crate::lower::model::types::Types;
use crate::lower::model::value::Goal;
use crate::lower::state::captures::Captures;
use crate::lower::state::findings::Findings;
use crate::lower::state::joins::{Joins, Target};
use crate::lower::state::marks::Marks;
use crate::lower::state::text_readers::TextReaders;
use crate::lower::syntax::errors::ErrorFates;
use crate::lower::syntax::uses::Uses;
use crate::signature::Signature;

/// Past this depth of expressions the compiler's own stack is at risk.
const MAX_NESTING: usize = 400;

/// Past this many intermediate values, rustc takes minutes.
const MAX_STEPS: usize = 50_000;

/// One pass over one body.
pub struct Lower<'a> {
    pub signature: &'a Signature,
    pub body: &'a syn::Block,
    pub goal: Goal,
    pub ir: Builder,
    pub scope: Scope,
    pub context: Context,
    /// The loops, blocks and functions that a jump can leave, outermost first.
    pub targets: Vec<Target>,
    pub joins: Joins,
    pub marks: Marks,
    pub captures: Captures,
    pub findings: Findings,
    pub text_readers: TextReaders,
    pub error_fates: ErrorFates,
}

/// What the code around an expression tells it. It changes only through [`Lower::within`].
#[derive(Clone, Default)]
pub struct Context {
    /// Whether the value is used, rather than only the effects.
    pub is_value_used: bool,
    /// Whether this is a term of a parallel sum.
    pub is_parallel: bool,
    /// The variables that the items of the current iterator chain may hold a `&mut` into.
    pub item_lenders: Rc<[Rc<Variable>]>,
    pub depth: usize,
}

impl<'a> Lower<'a> {
    pub fn new(
        signature: &'a Signature,
        body: &'a syn::Block,
        goal: Goal,
        findings: Findings,
    ) -> Self {
        let mut text = body.to_token_stream();
        signature
            .params
            .iter()
            .for_each(|param| text.extend([param.pat.to_token_stream()]));
        // Variables outlive their blocks here, so none may hide a function that the body calls.
        let mut names = Names::avoiding(text);
        Uses::of_block(body)
            .names
            .iter()
            .for_each(|item| names.reserve(item));
        Lower {
            signature,
            body,
            goal,
            ir: Builder::new(names),
            scope: Scope::default(),
            context: Context::default(),
            targets: Vec::new(),
            joins: Joins::new(goal),
            marks: Marks::default(),
            captures: Captures::default(),
            text_readers: TextReaders::of(body, &findings),
            error_fates: ErrorFates::of(body),
            findings,
        }
    }

    pub fn ty(&self, ty: &syn::Type) -> Ty {
        match &self.signature.self_ty {
            Some(own) if self.signature.is_float(own) => {
                Ty::of(&self.signature.without_self(ty), &self.signature.floats)
            }
            _ => Ty::of(ty, &self.signature.floats),
        }
    }

    /// Builds a block in a scope of its own. `build` returns the block's plain value.
    pub fn nested(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<TokenStream>,
    ) -> Result<Block> {
        let (outer, scope) = (std::mem::take(&mut self.ir.stmts), self.scope.clone());
        let outside = self.captures.moment();
        let tail = build(self);
        self.captures.forget_since(outside);
        let stmts = std::mem::replace(&mut self.ir.stmts, outer);
        self.scope = scope;
        Ok(Block { stmts, tail: tail? })
    }

    pub fn in_scope<T>(&mut self, scope: Scope, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let lowered = lower(self);
        self.scope = outer;
        lowered
    }

    pub fn within<T>(&mut self, context: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let lowered = lower(self);
        self.context = outer;
        lowered
    }

    pub fn with_value_used<T>(
        &mut self,
        is_value_used: bool,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut context = self.context.clone();
        context.is_value_used = is_value_used;
        self.within(context, lower)
    }

    pub fn types(&self) -> Types<'_> {
        Types {
            scope: &self.scope,
            vars: &self.ir.vars,
            floats: &self.signature.floats,
        }
    }

    pub fn infer(&self, expr: &Expr) -> Ty {
        self.types().infer(expr)
    }

    /// `span` is only asked for on an error: that of an expression takes as long as printing it.
    pub fn deeper<T>(
        &mut self,
        levels: usize,
        span: impl FnOnce() -> Span,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.ir.vars.len() > MAX_STEPS {
            let advice = "each call of a closure counts as its whole body, so make large ones #[differentiate] functions";
            return Err(Error::new(
                self.signature.name.span(),
                format!("this function has more than {MAX_STEPS} steps: {advice}"),
            ));
        }
        if self.context.depth >= MAX_NESTING {
            let advice = "move part of it into a `let` or another #[differentiate] function";
            return Err(Error::new(
                span(),
                format!("this is nested more than {MAX_NESTING} levels deep: {advice}"),
            ));
        }
        let mut context = self.context.clone();
        context.depth += levels;
        self.within(context, lower)
    }
}
