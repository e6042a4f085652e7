//! From Rust syntax to the IR.
//!
//! An expression that mentions no differentiated variable is copied as it stands. Any other is
//! taken apart, and yields a [`Value`]: plain code, and where that code's derivative is kept.

mod argument;
mod arrays;
mod assign;
mod assumptions;
mod bind;
mod call;
mod captures;
mod chain;
mod checkpoint;
mod choice;
mod closure;
mod compound;
mod consumer;
mod control;
mod drive;
mod effects;
mod expr;
mod functions;
mod getter;
mod infer;
mod join;
mod library;
mod lookahead;
mod macros;
mod method_names;
mod names;
mod operator;
mod order;
mod parallel;
mod pattern;
mod place;
mod reaching;
mod repoint;
mod scope;
mod source;
mod statement;
mod std_methods;
mod stream;
mod syntax;
mod template;
mod temporary;
mod text;
mod value;
mod verbatim;

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Ident, Lifetime, Pat, Result, spanned::Spanned};

use crate::ir::{Accessor, Block, Function, Getter, Param, Place, Program, Stmt, Ty, VarId, Vars};
use crate::signature::{Role, Signature};
use join::Join;
use names::Names;
use scope::{Binding, Scope, Site, Variable};
use value::{Hold, Shadow, Value};

/// Past this depth of expressions the compiler's own stack is at risk.
const MAX_NESTING: usize = 400;

/// Past this many intermediate values, rustc takes minutes.
const MAX_STEPS: usize = 50_000;

pub fn function(signature: &Signature, body: &syn::Block) -> Result<Program> {
    let (lower, function) = settle(signature, body, |lower| lower.function(body))?;
    Ok(lower.into_program(function))
}

pub fn accessor(signature: &Signature, body: &syn::Block) -> Result<Accessor> {
    let (lower, (function, selector, places)) =
        settle(signature, body, |lower| lower.accessor(body))?;
    let is_slice = |ty: &syn::Type| matches!(ty, syn::Type::Reference(to) if matches!(*to.elem, syn::Type::Slice(_)));
    let is_on_slice = signature
        .params
        .get(signature.first_lender())
        .is_some_and(|first| is_slice(&first.ty));
    Ok(Accessor {
        program: lower.into_program(function),
        selector,
        places,
        is_on_slice,
    })
}

pub fn getter(signature: &Signature, body: &syn::Block) -> Option<Getter> {
    let (lower, getter) = settle(signature, body, |lower| lower.getter(body)).ok()?;
    getter.map(|(function, selection)| Getter {
        program: lower.into_program(function),
        selection,
    })
}

/// The names that `code`, a list of statements, uses and does not declare.
pub fn free_names(code: &TokenStream) -> Vec<Ident> {
    effects::Uses::of(&syn::parse_quote!({ #code })).names
}

/// A variable that starts constant may be given a differentiated value later, perhaps by the
/// previous turn of a loop. So lowering repeats until it discovers no more of those.
fn settle<'a, T>(
    signature: &'a Signature,
    body: &'a syn::Block,
    pass: impl Fn(&mut Lower) -> Result<T>,
) -> Result<(Lower<'a>, T)> {
    let mut known = HashSet::new();
    loop {
        let mut lower = Lower::new(signature, body, known.clone());
        let lowered = pass(&mut lower);
        if lower.varied.len() == known.len() {
            return lower
                .lost_write
                .take()
                .map_or(lowered, Err)
                .map(|lowered| (lower, lowered));
        }
        known = lower.varied;
    }
}

struct Lower<'a> {
    signature: &'a Signature,
    body: &'a syn::Block,
    vars: Vars,
    names: Names,
    scope: Scope,
    /// The statements of the block being built.
    stmts: Vec<Stmt>,
    /// Indices read from parameters, which are the same throughout, by their text.
    fixed_indices: Vec<(String, VarId)>,
    parameters: Vec<VarId>,
    items: TokenStream,
    /// The loops, blocks and functions that a jump can leave, outermost first.
    targets: Vec<Target>,
    joins: Vec<Join>,
    /// The variables that are assigned a differentiated value after their declaration.
    varied: HashSet<Site>,
    /// A differentiated value that was written where no shadow is. The next pass may have one.
    lost_write: Option<Error>,
    /// Whether the value of the current expression is used, rather than only its effects.
    is_value_used: bool,
    /// Whether shared references are followed through branches, as exclusive ones always are.
    is_accessor: bool,
    /// The latest variable that holds a constant of unknown type.
    may_be_guard: Option<VarId>,
    /// The variables that hold a closure which is copied as it stands.
    plain_closures: Vec<VarId>,
    /// Whether places are only being described, so that every container counts as one of std.
    is_shape: bool,
    /// Whether this is a term of a parallel sum.
    is_parallel: bool,
    /// Whether the current place is being assigned to.
    is_target: bool,
    /// The variables that the items of the current iterator chain may hold a `&mut` into.
    item_lenders: Vec<std::rc::Rc<Variable>>,
    /// The variables in `varied` that no differentiated value has come near yet.
    untouched: Vec<VarId>,
    /// The variables that a named shared reference points into.
    viewed: Vec<VarId>,
    /// The `mut` variables so far that hold a `&mut`.
    borrowers: Vec<std::rc::Rc<Variable>>,
    /// What the closures without `move` use of variables that can change.
    borrowed: Vec<captures::Borrowed>,
    /// Those of `borrowed` with a place that may have been assigned on the way to the current statement.
    replaced: Vec<(captures::Borrowed, captures::Change)>,
    call_results: Vec<VarId>,
    /// The parameters of closures that only rustc knows not to be `&mut`s.
    untyped_parameters: Vec<VarId>,
    /// The selectors of the choices of a `&mut` that may fall on a constant, with what that may lie in.
    partial_choices: Vec<(VarId, Vec<std::rc::Rc<Variable>>)>,
    /// The calls that are given text which a differentiated value was written into.
    text_readers: Vec<Site>,
    depth: usize,
    /// How many items the blocks lowered so far declare.
    inner_items: usize,
}

struct Target {
    kind: TargetKind,
    written_label: Option<Lifetime>,
    label: Lifetime,
    /// Where `continue` goes: an iterator chain can be several loops.
    next: Lifetime,
    join: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum TargetKind {
    Function,
    Loop,
    Block,
}

impl<'a> Lower<'a> {
    fn new(signature: &'a Signature, body: &'a syn::Block, varied: HashSet<Site>) -> Self {
        let mut text = body.to_token_stream();
        signature
            .params
            .iter()
            .for_each(|param| text.extend([param.pat.to_token_stream()]));
        // Variables outlive their blocks here, so none may hide a function that the body calls.
        let mut names = Names::avoiding(text);
        effects::Uses::of_block(body)
            .names
            .iter()
            .for_each(|item| names.reserve(item));
        Lower {
            signature,
            body,
            text_readers: text::readers(body, &varied),
            vars: Vars::default(),
            names,
            scope: Scope::default(),
            stmts: Vec::new(),
            fixed_indices: Vec::new(),
            parameters: Vec::new(),
            items: TokenStream::new(),
            targets: Vec::new(),
            joins: Vec::new(),
            varied,
            lost_write: None,
            is_value_used: false,
            is_accessor: false,
            may_be_guard: None,
            plain_closures: Vec::new(),
            is_shape: false,
            is_parallel: false,
            is_target: false,
            item_lenders: Vec::new(),
            untouched: Vec::new(),
            viewed: Vec::new(),
            borrowers: Vec::new(),
            borrowed: Vec::new(),
            replaced: Vec::new(),
            call_results: Vec::new(),
            untyped_parameters: Vec::new(),
            partial_choices: Vec::new(),
            depth: 0,
            inner_items: 0,
        }
    }

    fn function(&mut self, body: &syn::Block) -> Result<Function> {
        let params = self.parameters()?;
        let stmts = self.hoist_items(body);
        let output = &self.signature.output;
        let value = self.returning(self.ty(output), body.span(), |this| {
            this.statements(&stmts, &this.ty(output))
        })?;
        let result = self.own_result(value, Some(output));
        Ok(Function {
            params,
            environment: None,
            body: self.finish_body(),
            result,
        })
    }

    fn finish_body(&mut self) -> Block {
        Block {
            stmts: std::mem::take(&mut self.stmts),
            tail: quote!(),
        }
    }

    fn into_program(self, function: Function) -> Program {
        Program {
            function,
            vars: self.vars,
            items: self.items,
            erase: self.signature.erase,
        }
    }

    /// Items go where the backward sweep sees them too. A macro stays: it can name variables.
    fn hoist_items(&mut self, body: &syn::Block) -> Vec<syn::Stmt> {
        let is_item = |stmt: &syn::Stmt| matches!(stmt, syn::Stmt::Item(item) if !matches!(item, syn::Item::Macro(_)));
        let (items, stmts): (Vec<_>, Vec<_>) = body.stmts.iter().cloned().partition(is_item);
        for item in &items {
            if let syn::Stmt::Item(syn::Item::Const(constant)) = item {
                self.scope
                    .bind(&constant.ident, Binding::Constant(self.ty(&constant.ty)));
            }
        }
        self.items.extend(quote!(#(#items)*));
        stmts
    }

    fn parameters(&mut self) -> Result<Vec<Param>> {
        let mut params = Vec::new();
        for param in &self.signature.params {
            let ty = self.ty(&param.ty).refined(&self.bounded_type(&param.ty));
            self.names.reserve(&param.name);
            let var = self.vars.add(param.name.clone(), ty.clone());
            self.vars[var].label = matches!(&param.pat, Pat::Ident(_)).then(|| param.name.clone());
            let written = matches!(ty, Ty::Exclusive(_));
            let is_slice = crate::signature::types::fixed_slice(&param.ty).is_some();
            params.push(Param {
                var,
                written,
                is_slice,
            });
            self.parameters.push(var);
            if let Role::Closure(closure) = &param.role {
                self.scope.bind(
                    &param.name,
                    Binding::ClosureParameter(
                        self.variable_value(var, true).into(),
                        self.ty(&closure.output),
                    ),
                );
                continue;
            }
            let mut value = self.variable_value(var, matches!(param.role, Role::Differentiated));
            if matches!(&ty, Ty::Shared(floats) if floats.is_floats()) {
                value.origin = Some(var.into());
            }
            match &param.pat {
                Pat::Ident(plain)
                    if plain.mutability.is_none() || plain.ident == "self" && written =>
                {
                    let constant_parameter = written && !value.is_active();
                    let variable = Variable {
                        constant_parameter,
                        ..Variable::new(var, value, &plain.ident)
                    };
                    self.scope
                        .bind(&plain.ident, Binding::Variable(variable.into()));
                }
                Pat::Ident(advanced) if matches!(ty, Ty::Iterator(_)) && value.is_active() => {
                    let stream = self.stream_over(value);
                    self.bind_stream_value(advanced, stream)?;
                }
                pattern => self.bind_let(pattern, value, Vec::new())?,
            }
        }
        Ok(params)
    }

    /// What the bounds of a type parameter tell of it.
    fn bounded_type(&self, ty: &syn::Type) -> Ty {
        let generics = &self.signature.generics;
        let is_named = |name: &dyn ToTokens| {
            name.to_token_stream().to_string() == ty.to_token_stream().to_string()
        };
        let inline = generics
            .type_params()
            .filter(|param| is_named(&param.ident))
            .flat_map(|param| &param.bounds);
        let predicates = generics
            .where_clause
            .iter()
            .flat_map(|clause| &clause.predicates);
        let separate = predicates.filter_map(|predicate| match predicate {
            syn::WherePredicate::Type(bounded) if is_named(&bounded.bounded_ty) => {
                Some(&bounded.bounds)
            }
            _ => None,
        });
        Ty::of_bounds(inline.chain(separate.flatten()), &self.signature.floats)
    }

    fn ty(&self, ty: &syn::Type) -> Ty {
        Ty::of(ty, &self.signature.floats)
    }

    fn temporary(&mut self, stem: &str, ty: Ty, span: Span) -> VarId {
        let name = self.names.temporary(stem, span);
        self.vars.add(name, ty)
    }

    fn described(&mut self, words: &[String], ty: Ty, span: Span) -> VarId {
        let name = self.names.described(words, span);
        self.vars.add(name, ty)
    }

    /// Notes that the code about to be written is the only use of `value`, if it is a temporary.
    fn use_up(&mut self, value: &Value) -> Option<VarId> {
        let var = value.var.filter(|_| value.fresh)?;
        self.vars[var].uses = Some(1);
        Some(var)
    }

    /// Notes that nothing uses `value`, if it is a temporary.
    fn discard(&mut self, value: &Value) {
        if let Some(var) = value.var.filter(|&var| {
            value.fresh && !value.is_active() && self.is_unmentioned_since_defined(var)
        }) {
            self.vars[var].uses = Some(0);
        }
    }

    fn name(&self, var: VarId) -> Ident {
        self.vars[var].name.clone()
    }

    /// A variable as an operand, with its own shadow or with none.
    fn variable_value(&self, var: VarId, tracked: bool) -> Value {
        let info = &self.vars[var];
        let hold = if !info.mutable && !info.ty.has_exclusive() {
            Hold::Frozen
        } else if info.ty.any(&|ty| matches!(ty, Ty::Unknown | Ty::Shared(_))) {
            Hold::Volatile
        } else {
            Hold::Owned
        };
        let shadow = if tracked && !info.ty.is_inert() {
            Shadow::At(Place::from(var))
        } else {
            Shadow::None
        };
        let writable = info.mutable || info.ty.has_exclusive();
        Value {
            shadow,
            hold,
            writable,
            var: Some(var),
            ..Value::plain(&info.name, info.ty.clone())
        }
    }

    fn emit_plain(&mut self, code: TokenStream) {
        self.stmts.push(Stmt::plain(code));
    }

    /// Builds a block in a scope of its own. `build` returns the block's plain value.
    fn nested(&mut self, build: impl FnOnce(&mut Self) -> Result<TokenStream>) -> Result<Block> {
        let (outer, scope) = (std::mem::take(&mut self.stmts), self.scope.clone());
        let replaced = self.replaced.len();
        let tail = build(self);
        self.replaced.truncate(replaced);
        let stmts = std::mem::replace(&mut self.stmts, outer);
        self.scope = scope;
        Ok(Block { stmts, tail: tail? })
    }

    fn in_scope<T>(&mut self, scope: Scope, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let lowered = lower(self);
        self.scope = outer;
        lowered
    }

    /// `span` is only asked for on an error: that of an expression takes as long as printing it.
    fn deeper<T>(
        &mut self,
        span: impl FnOnce() -> Span,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.vars.len() > MAX_STEPS {
            let advice = "each call of a closure counts as its whole body, so make large ones #[differentiate] functions";
            return Err(Error::new(
                self.signature.name.span(),
                format!("this function has more than {MAX_STEPS} steps: {advice}"),
            ));
        }
        if self.depth == MAX_NESTING {
            let advice = "move part of it into a `let` or another #[differentiate] function";
            return Err(Error::new(
                span(),
                format!("this is nested more than {MAX_NESTING} levels deep: {advice}"),
            ));
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }
}

/// The error for a construct that a differentiated value cannot pass through.
fn refuse(at: impl ToTokens, what: &str, way_out: &str) -> Error {
    Error::new_spanned(
        at,
        format!("#[differentiate] cannot follow a differentiated value {what}: {way_out}"),
    )
}
