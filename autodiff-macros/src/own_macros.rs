//! Expands the crate's own `macro_rules!`, for a body that cannot be differentiated as it stands.
//!
//! rustc cannot confirm an expansion. So a macro counts only if no `cfg` is on it, and either the body
//! itself declares it, or it stands outside any function and no other macro or import has its name.

use std::cell::Cell;

use autodiff_source::macro_rules::{self, Token};
use autodiff_source::visit::{self, Visit};
use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::parse::Parser;
use syn::{Block, Expr, Ident, Macro, Stmt, parse_quote_spanned};

use crate::grouping::parenthesise;
use crate::known::StdMacro;
use crate::neighbours;
use crate::signature::types;

/// rustc's own limit.
const MAX_DEPTH: usize = 128;

/// `None` if there is nothing to expand.
pub fn expand(body: &Block) -> Option<Block> {
    let (mut body, mut expander) = (body.clone(), Expander::default());
    expander.visit_block_mut(&mut body);
    (expander.count > 0).then_some(body)
}

/// The same, only if a macro declares one of the caller's variables. Lowering would not see that.
pub fn expand_declarations(body: &Block) -> Option<Block> {
    struct Find(bool);
    impl Visit<'_> for Find {
        fn visit_stmt(&mut self, stmt: &Stmt) {
            let Stmt::Macro(call) = stmt else {
                return visit::visit_stmt(self, stmt);
            };
            let name = neighbours::macro_name(&call.mac.path);
            self.0 |= name.is_some_and(|it| StdMacro::named(&it.to_string()).is_none());
        }
    }
    let mut find = Find(false);
    find.visit_block(body);
    let (mut body, mut expander) = (find.0.then(|| body.clone())?, Expander::default());
    expander.visit_block_mut(&mut body);
    expander.has_declared.then_some(body)
}

/// A macro that the body declares.
struct Local {
    name: Ident,
    /// `None` under an attribute.
    rules: Option<TokenStream>,
    /// How many variables were declared before it. Its rules cannot mean a later one.
    variables: usize,
}

#[derive(Default)]
struct Expander {
    /// The innermost is last.
    locals: Vec<Local>,
    /// All that have been declared so far.
    variables: Vec<Ident>,
    has_declared: bool,
    count: usize,
    depth: usize,
    /// Whether an outer macro has handed on tokens that rustc would keep from choosing a rule.
    has_shown_fragments: bool,
}

impl Expander {
    fn statements(&mut self, call: &Macro) -> Option<Vec<Stmt>> {
        let name = neighbours::macro_name(&call.path).filter(|_| self.depth < MAX_DEPTH)?;
        let is_called = |it: &&Local| call.path.is_ident(&it.name);
        let local = self.locals.iter().rfind(is_called);
        let rules = local.map_or_else(|| neighbours::own_macro(name), |it| it.rules.clone());
        let called = macro_rules::Macro::parse(rules?)?;
        if called.arm_count() > 1 && self.has_shown_fragments {
            return None;
        }
        let choice = called.choose(&macro_rules::read(call.tokens.clone()))?;
        // As for `macro_rules!`, this span hides the caller's variables.
        let span = Span::mixed_site().located_at(name.span());
        let shows_fragments = Cell::new(false);
        let fragment = |kind: &str, tokens| match kind {
            "expr" | "literal" => Group::new(Delimiter::None, tokens).into_token_stream(),
            _ => {
                shows_fragments.set(true);
                tokens
            }
        };
        let transcribe = |rename: &dyn Fn(&Ident) -> Ident| {
            // Those of a local macro already mean the variables around it.
            let span = local.is_none().then_some(span);
            let tokens =
                choice.transcribe(&mut |own, before| make_hygienic(own, before, span, rename))?;
            Block::parse_within
                .parse2(macro_rules::write(&tokens, &fragment))
                .ok()
        };
        // All expansions share that span, so each gets names of its own for its variables.
        let mut declared = Declared::default();
        transcribe(&Ident::clone)?
            .iter()
            .for_each(|stmt| declared.visit_stmt(stmt));
        let number = self.count;
        let later = local.map_or(&[][..], |it| &self.variables[it.variables..]);
        let is_shadowed = Cell::new(false);
        let mut statements = transcribe(&|word| {
            if declared.names.contains(word) {
                return format_ident!("__{}_in_macro{}", word, number, span = span);
            }
            is_shadowed.set(is_shadowed.get() || later.contains(word));
            word.clone()
        })
        .filter(|_| !is_shadowed.get())?;
        self.count += 1;
        self.depth += 1;
        let outer = self.has_shown_fragments;
        self.has_shown_fragments |= shows_fragments.get();
        self.expand_statements(&mut statements);
        self.has_shown_fragments = outer;
        self.depth -= 1;
        Some(statements)
    }

    fn expand_statements(&mut self, statements: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(statements) {
            if let Stmt::Macro(call) = &stmt
                && call.attrs.is_empty()
                && let Some(mut inner) = self.statements(&call.mac)
            {
                if let Some(Stmt::Expr(_, semicolon @ None)) = inner.last_mut() {
                    *semicolon = call.semi_token;
                }
                self.has_declared |= inner.iter().any(|it| declares_one_of(it, &call.mac));
                statements.append(&mut inner);
            } else {
                if let Stmt::Item(syn::Item::Macro(item)) = &stmt
                    && let Some(name) = item.ident.clone()
                {
                    let is_plain = item.attrs.iter().all(|it| it.path().is_ident("doc"));
                    self.locals.push(Local {
                        name,
                        rules: is_plain.then(|| item.mac.tokens.clone()),
                        variables: self.variables.len(),
                    });
                }
                self.visit_stmt_mut(&mut stmt);
                statements.push(stmt);
            }
        }
    }
}

impl VisitMut for Expander {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = self.locals.len();
        self.expand_statements(&mut block.stmts);
        self.locals.truncate(outer);
    }

    fn visit_pat_ident_mut(&mut self, binder: &mut syn::PatIdent) {
        self.variables.push(binder.ident.clone());
        visit_mut::visit_pat_ident_mut(self, binder);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr
            && let Some(statements) = self.statements(&call.mac)
        {
            let span = call.mac.bang_token.span;
            *expr = match &statements[..] {
                [Stmt::Expr(only, None)] => parse_quote_spanned!(span=> (#only)),
                _ => parse_quote_spanned!(span=> { #(#statements)* }),
            };
            return;
        }
        parenthesise(expr);
        visit_mut::visit_expr_mut(self, expr);
    }

    /// One that stays, such as `vec!`.
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        call.tokens = with_visible_groups(std::mem::take(&mut call.tokens));
        let contents = &call.tokens;
        if call.path.is_ident("vec")
            && let Ok(mut array) = syn::parse2::<Expr>(quote::quote!([#contents]))
        {
            self.visit_expr_mut(&mut array);
            if let Some(TokenTree::Group(brackets)) = quote::quote!(#array).into_iter().next() {
                call.tokens = brackets.stream();
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// Whether `stmt` is a `let` of a name that `call` was given.
fn declares_one_of(stmt: &Stmt, call: &Macro) -> bool {
    let mut declared = Declared::default();
    if let Stmt::Local(local) = stmt {
        declared.visit_pat(&local.pat);
    }
    (declared.names.iter()).any(|name| types::mentions(&call.tokens, name))
}

/// A token of the macro's own gets any `span`, and a word goes through `rename` unless it names a member.
fn make_hygienic(
    own: &mut Token,
    before: &[Token],
    span: Option<Span>,
    rename: &dyn Fn(&Ident) -> Ident,
) {
    let is_member = before
        .last()
        .is_some_and(|last| matches!(last.text(), "." | "::"));
    match own {
        Token::Leaf(_, trees) => {
            for tree in trees {
                if let (TokenTree::Ident(word), false) = (&mut *tree, is_member) {
                    *word = rename(word);
                }
                tree.set_span(span.unwrap_or(tree.span()));
            }
        }
        Token::Group(_, own, _) => *own = span.unwrap_or(*own),
        Token::Fragment(..) => {}
    }
}

fn with_visible_groups(tokens: TokenStream) -> TokenStream {
    let visible = |token| match token {
        TokenTree::Group(group) => {
            let delimiter = match group.delimiter() {
                Delimiter::None if group.stream().into_iter().count() > 1 => Delimiter::Parenthesis,
                other => other,
            };
            let mut visible = Group::new(delimiter, with_visible_groups(group.stream()));
            visible.set_span(group.span());
            visible.into()
        }
        other => other,
    };
    tokens.into_iter().map(visible).collect()
}

/// The variables and the labels.
#[derive(Default)]
struct Declared {
    names: Vec<Ident>,
    /// There, a capitalised name may be a constant or a variant.
    is_in_test: bool,
}

impl Declared {
    fn test(&mut self, pattern: &syn::Pat) {
        let outer = std::mem::replace(&mut self.is_in_test, true);
        self.visit_pat(pattern);
        self.is_in_test = outer;
    }
}

impl Visit<'_> for Declared {
    fn visit_label(&mut self, label: &syn::Label) {
        self.names.push(label.name.ident.clone());
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.test(&arm.pat);
        self.visit_expr(&arm.body);
    }

    fn visit_expr_let(&mut self, test: &syn::ExprLet) {
        self.test(&test.pat);
        self.visit_expr(&test.expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        match &local.init {
            Some(init) if init.diverge.is_some() => {
                self.test(&local.pat);
                self.visit_local_init(init);
            }
            _ => visit::visit_local(self, local),
        }
    }

    fn visit_pat_ident(&mut self, binder: &syn::PatIdent) {
        let is_capitalised = binder.ident.to_string().starts_with(char::is_uppercase);
        if !is_capitalised || !self.is_in_test || neighbours::is_symbol(&binder.ident) {
            self.names.push(binder.ident.clone());
        }
        visit::visit_pat_ident(self, binder);
    }
}
