//! What a piece of syntax mentions and may do, found without lowering it.

use autodiff_source::visit::{self, Visit};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Expr, Ident, Member, Pat};

use super::forms::{bare, field_path, is_compound, root, variable_name};
use super::hygiene;
use super::{macros, patterns};
use crate::known::Fact;

/// The free names of an expression, with how it uses them.
#[derive(Default)]
pub struct Uses {
    pub names: Vec<Ident>,
    /// The variables that it mentions, each with the fields that follow.
    pub places: Vec<(Ident, Vec<Member>)>,
    /// The fields that a `let` binds of one of `places`, by its position.
    pub taken_apart: Vec<(usize, Vec<Member>)>,
    /// Roots of the places that it assigns to or borrows mutably.
    pub written: Vec<Ident>,
    /// The places that it assigns.
    pub assigned: Vec<Expr>,
    /// The places that it writes `&mut` before.
    pub borrowed_mutably: Vec<Expr>,
    /// Roots of the places that it holds a `&mut` into.
    pub lent: Vec<Ident>,
    /// What it hands whole to a function, or to a method that is not known to only read.
    pub handed: Vec<Expr>,
    /// Those that go to a method which may borrow them mutably.
    pub receivers: Vec<Expr>,
    /// What goes to a pattern, or to a method that only its name shows to read.
    pub shown: Vec<Expr>,
    /// The names that it calls.
    pub called: Vec<Ident>,
    pub has_macro: bool,
    /// The names that it gives to macros which are not understood.
    pub macro_names: Vec<Ident>,
    pub has_intrinsic: bool,
    /// Whether it calls something that could carry a float off unseen.
    pub smuggles: bool,
    /// Whether it has a `break`, a `continue` or a `return`, and whether one carries a value.
    pub jumps: bool,
    pub jumps_with_value: bool,
    /// Every name that its patterns declare.
    pub declared: Vec<Ident>,
    bound: Vec<Ident>,
}

impl Uses {
    /// A namesake from another macro expansion may be another variable, so it counts as free.
    fn is_bound(&self, name: &Ident) -> bool {
        let is_same =
            |own: &Ident| hygiene::is_generated(name) || hygiene::have_one_context(own, name);
        self.bound.iter().any(|own| own == name && is_same(own))
    }

    pub fn of(expr: &Expr) -> Uses {
        let mut uses = Uses::default();
        uses.visit_expr(expr);
        uses
    }

    pub fn of_block(block: &syn::Block) -> Uses {
        let mut uses = Uses::default();
        uses.visit_block(block);
        uses
    }

    /// The variables that a macro or a method may borrow mutably, even if they are numbers or shared references.
    pub fn borrowed_unseen(&self) -> impl Iterator<Item = &Ident> {
        let receivers = self.receivers.iter().filter_map(variable_name);
        self.macro_names.iter().chain(receivers)
    }

    /// The fields that follow each mention of a variable.
    pub fn paths_from(&self, name: &Ident) -> impl Iterator<Item = &Vec<Member>> {
        let places = self.places.iter().filter(move |(root, _)| root == name);
        places.map(|(_, fields)| fields)
    }

    fn note(&mut self, name: &Ident) {
        if !self.is_bound(name) {
            self.names.push(name.clone());
        }
    }

    fn note_write(&mut self, place: &Expr, lends: bool) {
        let parts: Vec<&Expr> = match bare(place) {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => elems.iter().collect(),
            Expr::Call(call) if !lends => call.args.iter().collect(),
            Expr::Struct(literal) if !lends => literal.fields.iter().map(|it| &it.expr).collect(),
            _ => Vec::new(),
        };
        parts
            .into_iter()
            .for_each(|part| self.note_write(part, lends));
        if let Some(root) = root(place).filter(|root| !self.is_bound(root)) {
            self.written.push(root.clone());
            self.assigned.extend((!lends).then(|| place.clone()));
            self.lent.extend(lends.then(|| root.clone()));
        }
    }

    fn note_handed(&mut self, place: &Expr) {
        if root(place).is_some_and(|root| !self.is_bound(root)) {
            self.handed.push(place.clone());
        }
    }

    fn note_shown(&mut self, place: &Expr) {
        if root(place).is_some_and(|root| !self.is_bound(root)) {
            self.shown.push(place.clone());
        }
    }

    fn note_tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.note(&name),
                TokenTree::Group(group) => self.note_tokens(group.stream()),
                TokenTree::Literal(text) => macros::captured_names(&text)
                    .iter()
                    .for_each(|name| self.note(name)),
                TokenTree::Punct(_) => {}
            }
        }
    }

    fn bind(&mut self, pat: &Pat) {
        for binder in patterns::binders(pat) {
            self.bound.push(binder.ident.clone());
            self.declared.push(binder.ident.clone());
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        visit(self);
        self.bound.truncate(outer);
    }

    fn visit_scrutinee(&mut self, pat: &Pat, scrutinee: &Expr) {
        if patterns::borrows_mutably(pat) {
            self.note_write(scrutinee, true);
        }
        self.note_shown(scrutinee);
    }
}

impl<'a> Visit<'a> for Uses {
    fn visit_expr(&mut self, expr: &'a Expr) {
        if let Some((name, fields)) = field_path(expr) {
            if !self.is_bound(name) {
                self.places.push((name.clone(), fields));
            }
            return self.note(name);
        }
        match expr {
            Expr::Assign(assign) => self.note_write(&assign.left, false),
            Expr::Binary(binary) if is_compound(&binary.op) => self.note_write(&binary.left, false),
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                if root(&borrow.expr).is_some_and(|root| !self.is_bound(root)) {
                    self.borrowed_mutably.push((*borrow.expr).clone());
                }
                self.note_write(&borrow.expr, true)
            }
            Expr::Continue(_) | Expr::Try(_) => self.jumps = true,
            Expr::Break(syn::ExprBreak { expr: value, .. })
            | Expr::Return(syn::ExprReturn { expr: value, .. }) => {
                self.jumps = true;
                self.jumps_with_value |= value.is_some();
            }
            Expr::RawAddr(_) | Expr::Unsafe(_) => self.smuggles = true,
            Expr::Call(call) => {
                self.called.extend(
                    variable_name(&call.func)
                        .filter(|name| !self.is_bound(name))
                        .cloned(),
                );
                call.args.iter().for_each(|arg| self.note_handed(arg));
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                self.smuggles |= Fact::Smuggles.holds_for(&name);
                if name.ends_with("_mut") || name == "as_mut_slice" || name == "entry" {
                    self.note_write(&call.receiver, true);
                } else if !Fact::OnlyReads.holds_for(&name)
                    || crate::neighbours::changes_receiver(&call.method)
                {
                    let known = self.handed.len();
                    self.note_handed(&call.receiver);
                    if !name.starts_with("into") {
                        self.receivers.extend_from_slice(&self.handed[known..]);
                    }
                    call.args.iter().for_each(|arg| self.note_handed(arg));
                } else if !Fact::SurelyReads.holds_for(&name) {
                    self.note_shown(&call.receiver);
                    call.args.iter().for_each(|arg| self.note_shown(arg));
                }
            }
            Expr::Let(test) => {
                self.visit_scrutinee(&test.pat, &test.expr);
                self.visit_expr(&test.expr);
                return self.bind(&test.pat);
            }
            Expr::Match(choice) => choice
                .arms
                .iter()
                .for_each(|arm| self.visit_scrutinee(&arm.pat, &choice.expr)),
            Expr::ForLoop(repeat) => {
                self.note_handed(&repeat.expr);
                self.visit_expr(&repeat.expr);
                return self.scoped(|this| {
                    this.bind(&repeat.pat);
                    this.visit_block(&repeat.body);
                });
            }
            Expr::If(choice) => {
                self.scoped(|this| {
                    this.visit_expr(&choice.cond);
                    this.visit_block(&choice.then_branch);
                });
                return choice
                    .else_branch
                    .iter()
                    .for_each(|(_, other)| self.visit_expr(other));
            }
            Expr::While(repeat) => {
                return self.scoped(|this| visit::visit_expr_while(this, repeat));
            }
            Expr::Closure(closure) => {
                return self.scoped(|this| {
                    closure.inputs.iter().for_each(|input| this.bind(input));
                    this.visit_expr(&closure.body);
                });
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        self.scoped(|this| {
            this.bind(&arm.pat);
            visit::visit_arm(this, arm);
        });
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        self.scoped(|this| visit::visit_block(this, block));
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        if let Some(init) = &local.init {
            self.visit_scrutinee(&local.pat, &init.expr);
            if let (Pat::Struct(record), Some((name, _))) = (&local.pat, field_path(&init.expr))
                && !self.is_bound(name)
            {
                let bound = record
                    .fields
                    .iter()
                    .filter(|field| !patterns::binders(&field.pat).is_empty());
                self.taken_apart.push((
                    self.places.len(),
                    bound.map(|field| field.member.clone()).collect(),
                ));
            }
            self.visit_local_init(init);
        }
        self.bind(&local.pat);
    }

    fn visit_item(&mut self, item: &'a syn::Item) {
        if let syn::Item::Macro(definition) = item {
            self.note_tokens(definition.mac.tokens.clone());
        }
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        self.has_macro = true;
        self.has_intrinsic |= macros::intrinsic(call).is_some();
        call.path
            .get_ident()
            .into_iter()
            .for_each(|name| self.note(&macros::binding_name(name)));
        match macros::arguments(call) {
            Some(arguments) => {
                arguments
                    .iter()
                    .for_each(|argument| Visit::visit_expr(self, argument));
                call.tokens
                    .clone()
                    .into_iter()
                    .filter(|token| matches!(token, TokenTree::Literal(_)))
                    .for_each(|text| {
                        self.note_tokens(text.into());
                    });
            }
            None => {
                let known = self.names.len();
                self.note_tokens(call.tokens.clone());
                self.macro_names.extend_from_slice(&self.names[known..]);
            }
        }
        self.smuggles |= macros::standard(call).is_none();
    }
}
