//! Follows text from variable to variable, by name.

use std::collections::HashSet;

use autodiff_source::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprCall, ExprMethodCall, Ident, Macro, Pat};

use super::findings::{Finding, Findings};
use crate::known::{Fact, StdMacro};
use crate::lower::model::scope::Site;
use crate::lower::syntax::forms::{bare, is_compound, root, variable_name};
use crate::lower::syntax::paths::{is_capitalised, name_of};
use crate::lower::syntax::uses::Uses;
use crate::lower::syntax::{macros, patterns};

/// The calls of `body` that are given text from one of the `known` places that format, and whose results are used.
pub fn readers(body: &Block, known: &Findings) -> Vec<Site> {
    if !known.has_any(Finding::Formatting) {
        return Vec::new();
    }
    let mut flow = TextFlow {
        known,
        variables: Variables::default(),
        is_text: false,
        is_looking: false,
        results: Vec::new(),
        readers: Vec::new(),
    };
    // Twice or more, since a loop carries text backwards.
    loop {
        let before = flow.variables.with_text.len();
        flow.readers.clear();
        flow.visit_block(body);
        if flow.variables.with_text.len() == before {
            break;
        }
    }
    let is_used = |results: &[Site]| {
        results.is_empty()
            || results
                .iter()
                .any(|site| flow.variables.used.contains(site))
    };
    let readers = flow.readers.iter().filter(|(_, results)| is_used(results));
    readers.map(|(reader, _)| reader.clone()).collect()
}

#[derive(Default)]
struct Variables {
    in_scope: Vec<Ident>,
    with_text: HashSet<Site>,
    /// Those that are more than looked at.
    used: HashSet<Site>,
}

impl Variables {
    /// A parameter has no declaration in the body, so its name alone tells it.
    fn site(&self, name: &Ident) -> Site {
        let mut parameter = name.clone();
        parameter.set_span(proc_macro2::Span::call_site());
        Site::of(
            self.in_scope
                .iter()
                .rfind(|own| *own == name)
                .unwrap_or(&parameter),
        )
    }
}

struct TextFlow<'k> {
    known: &'k Findings,
    variables: Variables,
    /// Whether the expression so far holds such text.
    is_text: bool,
    /// Whether this is a condition, an assertion or the like, which no derivative leaves.
    is_looking: bool,
    /// The variables of the innermost `let`.
    results: Vec<Site>,
    readers: Vec<(Site, Vec<Site>)>,
}

impl TextFlow<'_> {
    fn gives_text(&mut self, expr: &Expr) -> bool {
        let outer = std::mem::take(&mut self.is_text);
        self.visit_expr(expr);
        std::mem::replace(&mut self.is_text, outer)
    }

    fn look_at(&mut self, expr: &Expr) -> bool {
        let outer = std::mem::replace(&mut self.is_looking, true);
        let is_text = self.gives_text(expr);
        self.is_looking = outer;
        is_text
    }

    /// A function that is the whole of a statement, a branch or a `return` is taken to report a failure.
    fn reporting(&mut self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Try(attempt) if matches!(bare(&attempt.expr), Expr::Call(_)) => {
                self.reporting(&attempt.expr)
            }
            Expr::Call(call) if name_of(expr).is_some_and(|name| name != "from_str") => {
                self.call(call, false)
            }
            Expr::Block(block) => self.block(&block.block, true),
            Expr::Closure(closure) => self.scoped(|this| {
                closure
                    .inputs
                    .iter()
                    .for_each(|input| this.bind(input, false));
                this.reporting(&closure.body)
            }),
            other => self.gives_text(other),
        }
    }

    fn scoped<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.in_scope.len();
        let result = visit(self);
        self.variables.in_scope.truncate(outer);
        result
    }

    fn bind(&mut self, pat: &Pat, is_text: bool) {
        for binder in patterns::binders(pat) {
            self.variables.in_scope.push(binder.ident.clone());
            let is_text = is_text
                || self
                    .known
                    .has(Finding::Formatting, &Site::of(&binder.ident));
            self.variables
                .with_text
                .extend(is_text.then(|| Site::of(&binder.ident)));
        }
    }

    fn fill(&mut self, place: &Expr) {
        let site = root(place).map(|name| self.variables.site(name));
        self.variables.with_text.extend(site);
    }

    fn note_reader(&mut self, reader: &Expr) {
        let name = name_of(reader).filter(|_| !self.is_looking);
        self.readers
            .extend(name.map(|name| (Site::of(name), self.results.clone())));
    }

    fn block(&mut self, block: &Block, is_branch: bool) -> bool {
        self.scoped(|this| {
            let mut is_text = false;
            for (position, stmt) in block.stmts.iter().enumerate() {
                let is_last = position + 1 == block.stmts.len();
                match stmt {
                    syn::Stmt::Local(local) => this.local(local),
                    syn::Stmt::Expr(tail, None) if is_last && !is_branch => {
                        is_text = this.gives_text(tail)
                    }
                    syn::Stmt::Expr(expr, semicolon) => {
                        is_text = this.reporting(expr) && semicolon.is_none()
                    }
                    syn::Stmt::Macro(call) => {
                        is_text = this.formats(&call.mac) && call.semi_token.is_none()
                    }
                    syn::Stmt::Item(_) => {}
                }
            }
            is_text
        })
    }

    fn local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else {
            return self.bind(&local.pat, false);
        };
        // Only a plain chain of calls surely has no other result than the variables.
        let is_pure =
            Uses::of(&init.expr).written.is_empty() && !Uses::of(&init.expr).jumps_with_value;
        let binders = patterns::binders(&local.pat)
            .into_iter()
            .filter(|_| is_pure);
        let outer = std::mem::replace(
            &mut self.results,
            binders.map(|binder| Site::of(&binder.ident)).collect(),
        );
        let is_text = self.gives_text(&init.expr);
        self.results = outer;
        init.diverge
            .iter()
            .for_each(|(_, otherwise)| _ = self.reporting(otherwise));
        self.bind(&local.pat, is_text);
    }

    fn formats(&mut self, call: &Macro) -> bool {
        let (kind, operands) = (macros::standard(call), macros::operands(call));
        let mut is_text = call
            .path
            .segments
            .iter()
            .any(|part| self.known.has(Finding::Formatting, &Site::of(&part.ident)));
        for operand in &operands {
            is_text |= match bare(operand) {
                Expr::Assign(named) => self.look_at(&named.right),
                _ if kind.is_some_and(StdMacro::passes_on) => self.gives_text(operand),
                _ => self.look_at(operand),
            };
        }
        if let (Some(StdMacro::Write), Some(buffer), true) = (kind, operands.first(), is_text) {
            self.fill(buffer);
        }
        is_text && kind.is_some_and(|it| it.gives_text() || it.passes_on())
    }

    fn call(&mut self, call: &ExprCall, may_read: bool) -> bool {
        let name = name_of(&call.func);
        let is_named = |wanted: &str| name.is_some_and(|name| name == wanted);
        if is_named("Err") {
            call.args.iter().for_each(|arg| _ = self.look_at(arg));
            return false;
        }
        let from_callee = self.gives_text(&call.func);
        let from_args: Vec<bool> = call.args.iter().map(|arg| self.gives_text(arg)).collect();
        if !from_args.contains(&true) || is_named("detach") {
            return from_callee;
        }
        let buffers = call
            .args
            .iter()
            .filter(|arg| matches!(bare(arg), Expr::Reference(_)));
        buffers.for_each(|buffer| self.fill(buffer));
        // A message comes last, and what is to be read comes first.
        let is_field = |arg: &Expr| matches!(bare(arg), Expr::Field(_));
        let is_wrapper =
            name.is_none_or(|name| is_capitalised(name) || Fact::TakesText.holds_for(name));
        if may_read && from_args[0] && !is_field(&call.args[0]) && !is_wrapper {
            self.note_reader(&call.func);
        }
        true
    }

    fn method_call(&mut self, call: &ExprMethodCall) -> bool {
        let (name, from_receiver) = (call.method.to_string(), self.gives_text(&call.receiver));
        let mut from_args = self.known.has(Finding::Formatting, &Site::of(&call.method));
        for arg in &call.args {
            from_args |= match bare(arg) {
                _ if Fact::ReportsFailure.holds_for(&name) => {
                    self.reporting(arg) && name == "unwrap_or_else"
                }
                Expr::Closure(closure) => self.scoped(|this| {
                    closure
                        .inputs
                        .iter()
                        .for_each(|input| this.bind(input, from_receiver));
                    this.gives_text(&closure.body)
                }),
                function @ Expr::Path(_) if from_receiver && Fact::HandsOnText.holds_for(&name) => {
                    if name_of(function).is_some_and(|name| {
                        !is_capitalised(name) && !Fact::ConvertsText.holds_for(name)
                    }) {
                        self.note_reader(function);
                    }
                    false
                }
                _ => self.gives_text(arg),
            };
        }
        if from_args && Fact::AppendsText.holds_for(&name) {
            self.fill(&call.receiver);
        }
        if from_receiver && name == "parse" {
            self.note_reader(&Expr::MethodCall(call.clone()));
            return false;
        }
        (from_receiver || from_args) && !Fact::MeasuresText.holds_for(&name)
    }

    fn assignment(&mut self, target: &Expr, source: &Expr) -> bool {
        if self.gives_text(source) {
            self.fill(target);
        }
        false
    }

    fn condition(&mut self, test: &Expr) {
        match bare(test) {
            Expr::Let(test) => {
                let is_text = self.gives_text(&test.expr);
                self.bind(&test.pat, is_text);
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                self.condition(&both.left);
                self.condition(&both.right);
            }
            other => _ = self.look_at(other),
        }
    }
}

impl<'a> Visit<'a> for TextFlow<'_> {
    fn visit_block(&mut self, block: &'a Block) {
        self.is_text |= self.block(block, false);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let is_text = match expr {
            Expr::Path(_) if let Some(name) = variable_name(expr) => {
                let site = self.variables.site(name);
                self.variables
                    .used
                    .extend((!self.is_looking).then(|| site.clone()));
                self.variables.with_text.contains(&site)
            }
            Expr::Path(_) => name_of(expr).is_some_and(|name| name == "to_string"),
            Expr::Macro(call) => self.formats(&call.mac),
            Expr::Call(call) => self.call(call, true),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Assign(syn::ExprAssign { left, right, .. }) => self.assignment(left, right),
            Expr::Binary(binary) if is_compound(&binary.op) => {
                self.assignment(&binary.left, &binary.right)
            }
            Expr::Return(jump) => {
                jump.expr.iter().for_each(|value| _ = self.reporting(value));
                false
            }
            Expr::If(choice) => {
                let first = self.scoped(|this| {
                    this.condition(&choice.cond);
                    this.block(&choice.then_branch, true)
                });
                first
                    | choice
                        .else_branch
                        .iter()
                        .any(|(_, other)| self.reporting(other))
            }
            Expr::While(repeat) => self.scoped(|this| {
                this.condition(&repeat.cond);
                this.block(&repeat.body, true)
            }),
            Expr::ForLoop(repeat) => self.scoped(|this| {
                let is_text = this.gives_text(&repeat.expr);
                this.bind(&repeat.pat, is_text);
                this.block(&repeat.body, true)
            }),
            Expr::Match(choice) => {
                let is_text = self.gives_text(&choice.expr);
                let arm = |arm: &syn::Arm| {
                    self.scoped(|this| {
                        this.bind(&arm.pat, is_text);
                        this.reporting(&arm.body)
                    })
                };
                choice
                    .arms
                    .iter()
                    .map(arm)
                    .fold(false, |any, own| any | own)
            }
            Expr::Closure(closure) => self.scoped(|this| {
                closure
                    .inputs
                    .iter()
                    .for_each(|input| this.bind(input, false));
                this.gives_text(&closure.body)
            }),
            _ => return visit::visit_expr(self, expr),
        };
        self.is_text |= is_text;
    }
}
