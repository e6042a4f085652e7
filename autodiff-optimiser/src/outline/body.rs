//! What the statements at the top of a body mention, and which of its variables may carry a derivative.
//! This goes by names alone, and errs on the side of seeing too much.

use std::collections::BTreeSet;

use autodiff_source::visit::{self, Visit};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, FnArg, Ident, Item, ItemFn, Pat, Stmt, Type};

use crate::among;
use crate::budget::Effort;
use crate::ir::Rule;
use crate::source::words;

/// As statements, they declare nothing.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
    print println eprint eprintln dbg trace debug info warn error";

pub struct Body<'f> {
    pub function: &'f ItemFn,
    /// Without the items.
    pub statements: Vec<Statement<'f>>,
    pub items: Vec<&'f Item>,
    /// In the order of their declarations.
    pub variables: Vec<Variable<'f>>,
    /// Of all trials of its parts.
    pub effort: Effort,
}

pub struct Statement<'f> {
    pub code: &'f Stmt,
    pub facts: Facts,
    /// Whether it mentions a variable that may carry a derivative.
    pub is_varied: bool,
}

impl Statement<'_> {
    /// Whether a derivative may pass through a loop in it or in a callee.
    pub fn may_be_costly(&self) -> bool {
        self.is_varied && (self.facts.has_loop || self.facts.has_call)
    }
}

pub struct Variable<'f> {
    pub name: String,
    /// With the hygiene of its declaration, but a place of its own.
    pub ident: Ident,
    /// `None` for a parameter.
    pub statement: Option<usize>,
    /// Also if it is declared without a value.
    pub is_mutable: bool,
    /// Only if it is written in full, and is that of the whole pattern.
    pub ty: Option<&'f Type>,
    /// Whether it may hold a `&mut`, or be changed.
    pub may_change: bool,
    /// The first statement before which it may carry a derivative.
    pub varied_from: Option<usize>,
    pub is_born_varied: bool,
}

#[derive(Default)]
pub struct Facts {
    /// Every word, also those in strings.
    pub mentions: BTreeSet<String>,
    /// The names that stand alone as expressions.
    pub uses: BTreeSet<String>,
    /// Those of them that are not just the start of a field, an element, a method call or a borrow.
    pub moves: BTreeSet<String>,
    /// Those of them that are not just the start of a field.
    pub uses_whole: BTreeSet<String>,
    /// By any pattern in it.
    pub binds: BTreeSet<String>,
    pub assigns: BTreeSet<String>,
    /// A closure counts as one.
    pub has_loop: bool,
    /// Other than of a float's methods, or of `Ok` and its kin.
    pub has_call: bool,
    pub may_return: bool,
    /// A literal or a call whose type another statement may decide.
    pub has_open_type: bool,
    /// If the expression to come is a base, whether it is that of a field.
    base: Option<bool>,
}

pub fn name_of(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Path(path) => path.path.get_ident().map(ToString::to_string),
        _ => None,
    }
}

fn all_words(tokens: TokenStream) -> Vec<String> {
    let of = |token| match token {
        TokenTree::Group(group) => all_words(group.stream()),
        other => other
            .to_string()
            .split(|own: char| own.is_ascii() && !own.is_alphanumeric() && own != '_' && own != '#')
            .map(str::to_owned)
            .collect(),
    };
    tokens.into_iter().flat_map(of).collect()
}

impl Visit<'_> for Facts {
    fn visit_item(&mut self, _: &Item) {}

    fn visit_pat_ident(&mut self, binder: &syn::PatIdent) {
        self.binds.insert(binder.ident.to_string());
        visit::visit_pat_ident(self, binder);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string();
        self.may_return |= text.contains("return") || text.contains(")?");
        self.has_loop |= text.contains('|');
        self.has_open_type = true;
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let base = match expr {
            Expr::Field(own) => name_of(&own.base),
            Expr::Index(own) => name_of(&own.expr),
            Expr::MethodCall(own) => name_of(&own.receiver),
            Expr::Reference(own) => name_of(&own.expr),
            _ => None,
        };
        self.uses.extend(name_of(expr));
        // The base is the next expression to be visited.
        let outer = std::mem::replace(&mut self.base, base.map(|_| matches!(expr, Expr::Field(_))));
        self.moves.extend(name_of(expr).filter(|_| outer.is_none()));
        self.uses_whole
            .extend(name_of(expr).filter(|_| outer != Some(true)));
        match expr {
            Expr::Assign(assign) => self.assigns.extend(match &*assign.left {
                Expr::Index(_) => Vec::new(),
                whole => words(whole.to_token_stream()),
            }),
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::Closure(_) => {
                self.has_loop = true
            }
            Expr::Return(_) | Expr::Try(_) => self.may_return = true,
            Expr::Lit(own) => self.has_open_type |= own.lit.suffix().is_empty(),
            // An index of a slice is a `usize`.
            Expr::Index(index) if let Expr::Lit(_) = *index.index => {
                return self.visit_expr(&index.expr);
            }
            Expr::Call(call) => {
                self.has_call |= !name_of(&call.func).is_some_and(|own| among(&own, "Ok Err Some"));
                self.has_open_type = true;
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let is_known = name == "len" || Rule::named(&name).is_some();
                self.has_call |= !is_known;
                self.has_open_type |= !is_known;
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

/// Each name, and whether it is `mut`.
fn binders(pattern: &Pat) -> Vec<(Ident, bool)> {
    struct Find(Vec<(Ident, bool)>);
    impl Visit<'_> for Find {
        fn visit_pat_ident(&mut self, binder: &syn::PatIdent) {
            let mut name = binder.ident.clone();
            name.set_span(name.span().located_at(Span::call_site()));
            let own = (name, binder.mutability.is_some());
            self.0.push(own);
            visit::visit_pat_ident(self, binder);
        }
    }
    let mut find = Find(Vec::new());
    find.visit_pat(pattern);
    find.0
}

fn is_one_name(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(own) if own.by_ref.is_none() && own.subpat.is_none())
}

impl<'f> Body<'f> {
    /// `None` if it may declare what cannot be seen here. `differentiated` is for each parameter.
    pub fn of(function: &'f ItemFn, differentiated: &[bool]) -> Option<Self> {
        let names = all_words(function.to_token_stream());
        let has_two_spellings = |raw: &String| {
            raw.strip_prefix("r#")
                .is_some_and(|bare| names.iter().any(|own| own == bare))
        };
        if names.iter().any(has_two_spellings) {
            return None;
        }
        let mut body = Body {
            function,
            statements: Vec::new(),
            items: Vec::new(),
            variables: Vec::new(),
            effort: Effort::default(),
        };
        for (input, &is_varied) in function.sig.inputs.iter().zip(differentiated) {
            let FnArg::Typed(typed) = input else {
                return None;
            };
            let may_change = words(typed.to_token_stream()).contains(&"mut".to_owned())
                || !matches!(*typed.ty, Type::Reference(_));
            body.declare(&typed.pat, Some(&typed.ty), None, may_change, is_varied);
        }
        for code in &function.block.stmts {
            match code {
                Stmt::Item(item @ (Item::Fn(_) | Item::Const(_))) => body.items.push(item),
                Stmt::Item(_) => return None,
                Stmt::Macro(call)
                    if !among(
                        &call.mac.path.segments.last()?.ident.to_string(),
                        PLAIN_MACROS,
                    ) =>
                {
                    return None;
                }
                _ => body.add(code),
            }
        }
        Some(body)
    }

    fn declare(
        &mut self,
        pattern: &Pat,
        ty: Option<&'f Type>,
        statement: Option<usize>,
        may_change: bool,
        is_varied: bool,
    ) {
        let variable = |(ident, is_mutable): (Ident, bool)| Variable {
            name: ident.to_string(),
            ident,
            statement,
            is_mutable,
            ty: ty.filter(|ty| {
                is_one_name(pattern) && !words(ty.to_token_stream()).contains(&"_".to_owned())
            }),
            may_change,
            varied_from: is_varied.then_some(0),
            is_born_varied: is_varied,
        };
        self.variables
            .extend(binders(pattern).into_iter().map(variable));
    }

    fn add(&mut self, code: &'f Stmt) {
        let (at, mut facts) = (self.statements.len(), Facts::default());
        facts.visit_stmt(code);
        let mut mentioned = match code {
            Stmt::Local(local) => Vec::from_iter(local.init.iter().flat_map(|init| {
                let otherwise = init.diverge.iter().map(|(_, own)| own);
                otherwise
                    .chain([&init.expr])
                    .flat_map(|own| all_words(own.to_token_stream()))
            })),
            other => all_words(other.to_token_stream()),
        };
        facts.mentions.extend(mentioned.iter().cloned());
        self.drop_lengths(code, &mut mentioned);
        let variables = || mentioned.iter().filter_map(|name| self.visible(name, at));
        let is_varied = variables().any(|own| own.varied_from.is_some());
        let may_change = variables().any(|own| own.may_change);
        for variable in &mut self.variables {
            if is_varied && may_change && variable.may_change {
                variable.varied_from.get_or_insert(at + 1);
            }
        }
        if let Stmt::Local(local) = code {
            let (pattern, ty) = match &local.pat {
                Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
                bare => (bare, None),
            };
            let may_change = may_change
                || local.init.is_none()
                || words(local.to_token_stream()).contains(&"mut".to_owned());
            let first = self.variables.len();
            self.declare(pattern, ty, Some(at), may_change, is_varied);
            for variable in &mut self.variables[first..] {
                variable.is_mutable |= local.init.is_none();
            }
        }
        self.statements.push(Statement {
            code,
            facts,
            is_varied,
        });
    }

    /// The length of a slice carries no derivative.
    fn drop_lengths(&self, code: &Stmt, mentioned: &mut Vec<String>) {
        struct Lengths(Vec<String>);
        impl Visit<'_> for Lengths {
            fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
                self.0
                    .extend(name_of(&call.receiver).filter(|_| call.method == "len"));
                visit::visit_expr_method_call(self, call);
            }
        }
        let mut lengths = Lengths(Vec::new());
        lengths.visit_stmt(code);
        for name in lengths.0 {
            if let Some(Type::Reference(to)) = self
                .visible(&name, self.statements.len())
                .and_then(|own| own.ty)
                && matches!(*to.elem, Type::Slice(_))
                && let Some(at) = mentioned.iter().position(|own| *own == name)
            {
                mentioned.remove(at);
            }
        }
    }

    /// What `name` stands for where the statement `at` begins.
    pub fn visible(&self, name: &str, at: usize) -> Option<&Variable<'f>> {
        let is_it = |own: &&Variable| own.name == name && own.statement < Some(at);
        self.variables.iter().rfind(is_it)
    }

    pub fn is_visible(&self, variable: &Variable, at: usize) -> bool {
        self.visible(&variable.name, at)
            .is_some_and(|own| std::ptr::eq(own, variable))
    }

    pub fn is_generic(&self, name: &str) -> bool {
        let generics = &self.function.sig.generics;
        generics.type_params().any(|own| own.ident == name)
            || generics.const_params().any(|own| own.ident == name)
    }

    /// Whether a type means the same outside the function.
    pub fn can_name(&self, ty: &Type) -> bool {
        let is_own = |word: &String| {
            let is_item = |item: &&Item| matches!(item, Item::Const(own) if own.ident == word);
            among(word, "impl dyn fn mut")
                || self.is_generic(word)
                || self.items.iter().any(is_item)
        };
        let tokens = ty.to_token_stream();
        !tokens.to_string().contains('\'') && !words(tokens).iter().any(is_own)
    }
}
