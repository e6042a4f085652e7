//! Writes through a `&mut` under another name, as in `if let Some(p) = slot { *p = 0.0 }`.

use autodiff_source::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, Ident, Pat};

use super::forms::{bare, is_compound, variable_name};
use super::paths::name_of;
use super::{macros, patterns};
use crate::known::Fact;
use crate::neighbours;

/// A variable that a value may have taken a `&mut` from.
#[derive(Clone, PartialEq)]
pub struct Origin {
    pub name: Ident,
    /// Whether only a part of it was taken, which is a copy unless that is itself a `&mut`.
    pub is_part: bool,
    /// Whether it lies in a tuple, an array or a struct, so that a part of the value may be all of it.
    is_wrapped: bool,
    /// Whether it is only the receiver of a test, such as `is_converged`.
    pub is_asked: bool,
}

/// Whether a call is taken to only read an argument, if the crate's functions of that name do.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Hints {
    #[default]
    Ignored,
    /// Only for code that goes through `guard_against_writes`.
    Taken,
}

/// The variables whose `&mut`s, if they have any, `expr` may write through. Namesakes count as one.
pub fn written_through(expr: &Expr, hints: Hints) -> Vec<Origin> {
    let mut aliases = Aliases {
        hints,
        ..Aliases::default()
    };
    aliases.visit_expr(expr);
    aliases.written
}

/// Whether `function` may write through a `&mut` in one of its parameters, from `first` on.
pub fn writes_parameters(function: &Expr, first: usize, hints: Hints) -> bool {
    let Expr::Closure(literal) = bare(function) else {
        return true;
    };
    let inputs = literal.inputs.iter().skip(first);
    let names = Vec::from_iter(inputs.flat_map(patterns::binders).map(|it| &it.ident));
    let written = written_through(&literal.body, hints);
    written.iter().any(|it| names.contains(&&it.name))
}

/// For a test that hands what an `Option` holds to its function: the answer if it holds nothing.
pub fn answer_if_empty(call: &ExprMethodCall) -> Option<bool> {
    match &*call.method.to_string() {
        "is_some_and" | "is_ok_and" if call.args.len() == 1 => Some(false),
        "is_none_or" if call.args.len() == 1 => Some(true),
        _ => None,
    }
}

/// The names that `expr` uses whole, other than as a receiver or an operand. A `&mut` among them may go anywhere.
pub fn passed_on(expr: &Expr) -> Vec<Ident> {
    struct Find(Vec<Ident>);
    impl Find {
        fn look_at(&mut self, expr: &Expr) {
            if variable_name(expr).is_none() {
                self.visit_expr(expr);
            }
        }
    }
    impl Visit<'_> for Find {
        fn visit_expr(&mut self, expr: &Expr) {
            match bare(expr) {
                _ if let Some(name) = variable_name(expr) => self.0.push(name.clone()),
                Expr::Field(syn::ExprField { base: seen, .. })
                | Expr::Unary(syn::ExprUnary { expr: seen, .. })
                | Expr::Reference(syn::ExprReference { expr: seen, .. }) => self.look_at(seen),
                Expr::Index(syn::ExprIndex {
                    expr: left,
                    index: right,
                    ..
                })
                | Expr::Binary(syn::ExprBinary { left, right, .. }) => {
                    self.look_at(left);
                    self.look_at(right);
                }
                Expr::MethodCall(call) => {
                    self.look_at(&call.receiver);
                    call.args.iter().for_each(|arg| self.visit_expr(arg));
                }
                other => visit::visit_expr(self, other),
            }
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            for argument in macros::arguments(call).unwrap_or_default() {
                self.look_at(&argument);
            }
        }
    }
    let mut find = Find(Vec::new());
    find.visit_expr(expr);
    find.0
}

#[derive(Default)]
struct Aliases {
    declared: Vec<(Ident, Vec<Origin>)>,
    written: Vec<Origin>,
    hints: Hints,
}

impl Aliases {
    fn origins(&self, value: &Expr) -> Vec<Origin> {
        let of_tail = |block: &syn::Block| match block.stmts.last() {
            Some(syn::Stmt::Expr(tail, None)) => self.origins(tail),
            _ => Vec::new(),
        };
        match bare(value) {
            _ if let Some(name) = variable_name(value) => {
                let mut origins = vec![Origin {
                    name: name.clone(),
                    is_part: false,
                    is_wrapped: false,
                    is_asked: false,
                }];
                let namesakes = self.declared.iter().filter(|it| it.0 == *name);
                for origin in namesakes.flat_map(|it| &it.1) {
                    origins.extend((!origins.contains(origin)).then(|| origin.clone()));
                }
                origins
            }
            _ if let Some(whole) = whole_of(value) => {
                let mut origins = self.origins(whole);
                origins
                    .iter_mut()
                    .for_each(|it| it.is_part |= !it.is_wrapped);
                origins
            }
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => wrapped(self.origins_of_all(elems)),
            Expr::Struct(literal) => {
                wrapped(self.origins_of_all(literal.fields.iter().map(|it| &it.expr)))
            }
            Expr::Cast(syn::ExprCast { expr, .. }) | Expr::Try(syn::ExprTry { expr, .. }) => {
                self.origins(expr)
            }
            Expr::Macro(call) => {
                self.origins_of_all(&macros::arguments(&call.mac).unwrap_or_default())
            }
            Expr::Block(block) => of_tail(&block.block),
            Expr::If(choice) => {
                let other = self.origins_of_all(choice.else_branch.iter().map(|it| &*it.1));
                [of_tail(&choice.then_branch), other].concat()
            }
            Expr::Match(choice) => self.origins_of_all(choice.arms.iter().map(|arm| &*arm.body)),
            // What goes to any other call counts as written, or cannot come back as a `&mut`.
            Expr::MethodCall(call) if Fact::GivesPayload.holds_for(&call.method) => {
                self.origins_of_all(call.args.iter().chain([&*call.receiver]))
            }
            _ => Vec::new(),
        }
    }

    fn origins_of_all<'e>(&self, values: impl IntoIterator<Item = &'e Expr>) -> Vec<Origin> {
        values.into_iter().flat_map(|it| self.origins(it)).collect()
    }

    fn write_in(&mut self, mut place: &Expr) {
        while let Some(whole) = whole_of(place) {
            place = whole;
        }
        self.written.extend(self.origins(place));
    }

    fn assign(&mut self, place: &Expr) {
        match bare(place) {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().for_each(|part| self.assign(part))
            }
            Expr::Call(call) => call.args.iter().for_each(|part| self.assign(part)),
            Expr::Struct(record) => record.fields.iter().for_each(|it| self.assign(&it.expr)),
            _ if whole_of(place).is_some() => self.write_in(place),
            _ => {}
        }
    }

    fn hand<'e>(&mut self, call: &Expr, first: usize, args: impl IntoIterator<Item = &'e Expr>) {
        for (position, arg) in (first..).zip(args) {
            let origins = self.origins(arg);
            if !origins.is_empty() && may_write(call, position, self.hints) {
                self.written.extend(origins);
            }
        }
    }

    fn bind(&mut self, pattern: &Pat, value: &Expr) {
        if patterns::borrows_mutably(pattern) {
            self.write_in(value);
        }
        let origins = self.origins(value);
        for binder in patterns::binders(pattern) {
            if !origins.is_empty() {
                self.declared.push((binder.ident.clone(), origins.clone()));
            }
        }
    }
}

fn wrapped(mut origins: Vec<Origin>) -> Vec<Origin> {
    origins.iter_mut().for_each(|it| it.is_wrapped = true);
    origins
}

fn whole_of(part: &Expr) -> Option<&Expr> {
    match bare(part) {
        Expr::Field(syn::ExprField { base: whole, .. })
        | Expr::Index(syn::ExprIndex { expr: whole, .. })
        | Expr::Unary(syn::ExprUnary { expr: whole, .. }) => Some(whole),
        _ => None,
    }
}

/// Whether `call` may write through what it is given at `position`.
fn may_write(call: &Expr, position: usize, hints: Hints) -> bool {
    let Some(name) = name_of(call) else {
        return true;
    };
    if !matches!(call, Expr::MethodCall(_)) || !Fact::OnlyReads.holds_for(name) {
        hints == Hints::Ignored
            || Fact::Mutates.holds_for(name)
            || !neighbours::only_reads_argument(name, position)
    } else if position > 0 || Fact::Predicate.holds_for(name) {
        neighbours::takes_exclusive(name, position)
    } else {
        neighbours::changes_receiver(name)
    }
}

impl<'a> Visit<'a> for Aliases {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Match(choice) => {
                self.visit_expr(&choice.expr);
                for arm in &choice.arms {
                    self.bind(&arm.pat, &choice.expr);
                    self.visit_arm(arm);
                }
                return;
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.bind(&repeat.pat, &repeat.expr);
                return self.visit_block(&repeat.body);
            }
            _ => visit::visit_expr(self, expr),
        }
        match expr {
            Expr::Let(test) => self.bind(&test.pat, &test.expr),
            Expr::Assign(assign) => {
                self.assign(&assign.left);
                self.written.extend(self.origins(&assign.right));
            }
            Expr::Binary(binary) if is_compound(&binary.op) => self.assign(&binary.left),
            Expr::Reference(borrow) if borrow.mutability.is_some() => self.write_in(&borrow.expr),
            // Where these values go is not followed.
            Expr::Break(syn::ExprBreak {
                expr: Some(value), ..
            })
            | Expr::Return(syn::ExprReturn {
                expr: Some(value), ..
            })
            | Expr::Closure(syn::ExprClosure { body: value, .. }) => {
                self.written.extend(self.origins(value))
            }
            Expr::Call(call) => self.hand(expr, 0, &call.args),
            Expr::MethodCall(call) if answer_if_empty(call).is_some() => {
                let held =
                    writes_parameters(&call.args[0], 0, self.hints).then_some(&*call.receiver);
                self.written.extend(self.origins_of_all(held));
            }
            Expr::MethodCall(call) => {
                self.hand(expr, 1, &call.args);
                if may_write(expr, 0, self.hints) {
                    let (known, is_asked) =
                        (self.written.len(), Fact::Predicate.holds_for(&call.method));
                    self.write_in(&call.receiver);
                    self.written[known..]
                        .iter_mut()
                        .for_each(|it| it.is_asked = is_asked);
                }
            }
            _ => {}
        }
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        if let Some(init) = &local.init {
            self.visit_local_init(init);
            self.bind(&local.pat, &init.expr);
        }
    }

    fn visit_item(&mut self, _: &'a syn::Item) {}

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        for argument in macros::arguments(call).unwrap_or_default() {
            Visit::visit_expr(self, &argument);
        }
    }
}
