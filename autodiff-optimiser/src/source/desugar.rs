//! Leaves the evaluator less Rust to know: loops become calls, every jump a `break` out of a labelled
//! block, and std's macros and ranges calls to its library.

mod attributes;
mod std_macros;
mod template;

use autodiff_source::visit::Visit;
use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{
    Arm, Block, Expr, Item, Lifetime, Pat, ReturnType, Stmt, Token, parse_quote,
    parse_quote_spanned,
};

use crate::among;
use attributes::{Attributes, OutsideBodies, set_apart};
use template::{filled, take};

/// Past this depth of expressions the compiler's own stack is at risk.
const MAX_DEPTH: usize = 600;

/// `None` if an attribute may change what the item declares.
pub fn desugar(mut item: Item, is_macro_of_std: &dyn Fn(&str) -> bool) -> Option<Item> {
    let mut attributes = Attributes::default();
    if let Item::Impl(block) = &mut item {
        block.items.iter_mut().for_each(set_apart);
    }
    // A function's body answers for itself, but a rewrite would drop the attributes in a constant.
    OutsideBodies(&mut attributes).visit_item_mut(&mut item);
    let mut desugar = Desugar {
        is_macro_of_std,
        targets: Vec::new(),
        labels: 0,
        depth: 0,
        parameters: Vec::new(),
        knows_error: false,
    };
    desugar.visit_item_mut(&mut item);
    attributes.visit_item_mut(&mut item);
    (!attributes.may_act).then_some(item)
}

struct Desugar<'d> {
    is_macro_of_std: &'d dyn Fn(&str) -> bool,
    targets: Vec<Target>,
    labels: usize,
    depth: usize,
    /// The type parameters so far.
    parameters: Vec<String>,
    /// Whether the type of the error that a `?` would return is written out.
    knows_error: bool,
}

/// A place that a jump can go to.
struct Target {
    jump: Jump,
    written: Option<Lifetime>,
    label: Lifetime,
    is_used: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
    Return,
}

fn unsupported(what: &str) -> Expr {
    parse_quote!(__unsupported(#what))
}

fn as_expr(block: Block) -> Expr {
    Expr::Block(syn::ExprBlock {
        attrs: Vec::new(),
        label: None,
        block,
    })
}

fn as_block(expr: Expr) -> Block {
    Block {
        brace_token: Default::default(),
        stmts: vec![Stmt::Expr(expr, None)],
    }
}

/// What one step of desugaring made of an expression.
enum Rewrite {
    Simpler(Expr),
    Same(Expr),
}

impl Desugar<'_> {
    /// Desugars with a target in reach, and labels the result if something jumps there.
    fn around(
        &mut self,
        jump: Jump,
        written: Option<&syn::Label>,
        inside: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        self.labels += 1;
        let label = Lifetime::new(&format!("'to{}", self.labels), Span::call_site());
        let written = written.map(|label| label.name.clone());
        self.targets.push(Target {
            jump,
            written,
            label,
            is_used: false,
        });
        let inner = inside(self);
        match self.targets.pop() {
            Some(Target {
                label,
                is_used: true,
                ..
            }) => filled(parse_quote!(#label: { __0 }), [inner]),
            _ => inner,
        }
    }

    fn desugared(&mut self, mut expr: Expr) -> Expr {
        self.visit_expr_mut(&mut expr);
        expr
    }

    fn jump(&mut self, jump: Jump, written: Option<Lifetime>, value: Option<Box<Expr>>) -> Expr {
        let value = value.map_or_else(|| parse_quote!(()), |value| self.desugared(*value));
        let is_it = |target: &&mut Target| {
            target.jump == jump && (written.is_none() || target.written == written)
        };
        let Some(target) = self.targets.iter_mut().rev().find(is_it) else {
            return unsupported("this jump");
        };
        target.is_used = true;
        let label = &target.label;
        filled(parse_quote!(break #label __0), [value])
    }

    /// Tests at the end of the body, so that no turn is an empty one which the tapes would record.
    fn conditional(&mut self, label: Option<syn::Label>, condition: Expr, body: Expr) -> Expr {
        self.around(Jump::Break, label.as_ref(), |this| {
            let first = this.desugared(condition.clone());
            let body = this.around(Jump::Continue, label.as_ref(), |this| this.desugared(body));
            let test = this.desugared(filled(
                parse_quote!(if !__0 {
                    break;
                }),
                [condition],
            ));
            filled(
                parse_quote!(if __0 {
                    __forever(|_| {
                        __1;
                        __2
                    })
                }),
                [first, body, test],
            )
        })
    }

    fn endless(&mut self, label: Option<syn::Label>, body: Expr) -> Expr {
        self.around(Jump::Break, label.as_ref(), |this| {
            let body = this.around(Jump::Continue, label.as_ref(), |this| this.desugared(body));
            filled(parse_quote!(__forever(|_| __0)), [body])
        })
    }

    /// Rewrites in terms of other Rust, which is then desugared in its turn.
    fn rewritten(&self, expr: Expr) -> Rewrite {
        Rewrite::Simpler(match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                *expr
            }
            Expr::Macro(syn::ExprMacro { mac, .. }) => {
                let name = mac.path.to_token_stream().to_string();
                match std_macros::expanded(&mac).filter(|_| (self.is_macro_of_std)(&name)) {
                    Some(own) => own,
                    None => {
                        let what = format!("`{name}!`");
                        parse_quote_spanned!(mac.bang_token.span=> __unsupported(#what))
                    }
                }
            }
            Expr::Try(attempt) => {
                let split = if self.knows_error {
                    quote!(__split)
                } else {
                    quote!(__split_converting)
                };
                filled(
                    parse_quote!(match __0.#split() { Ok(value) => value, Err(failure) => return failure, }),
                    [*attempt.expr],
                )
            }
            Expr::If(choice) if matches!(*choice.cond, Expr::Let(_)) => {
                let Expr::Let(syn::ExprLet { pat, expr, .. }) = *choice.cond else {
                    unreachable!()
                };
                let otherwise = choice
                    .else_branch
                    .map_or_else(|| parse_quote!(()), |(_, otherwise)| *otherwise);
                filled(
                    parse_quote!(match __0 { #pat => __1, _ => __2 }),
                    [*expr, as_expr(choice.then_branch), otherwise],
                )
            }
            // The names that a chain binds must not reach its `else`.
            Expr::If(choice) if has_let(&choice.cond) => {
                let otherwise = choice
                    .else_branch
                    .map_or_else(|| parse_quote!(()), |(_, otherwise)| *otherwise);
                let then = filled(parse_quote!(Some(__0)), [as_expr(choice.then_branch)]);
                filled(
                    parse_quote!(match __0 {
                        Some(value) => value,
                        None => __1,
                    }),
                    [chained(*choice.cond, then), otherwise],
                )
            }
            Expr::Match(mut choice)
                if choice.arms.iter().any(|arm| alternatives(arm).is_some()) =>
            {
                let own_arms = |arm: Arm| match alternatives(&arm) {
                    Some(cases) => cases
                        .iter()
                        .map(|case| {
                            let mut own = arm.clone();
                            match &mut own.pat {
                                Pat::Guard(guarded) => *guarded.pat = case.clone(),
                                whole => *whole = case.clone(),
                            }
                            own
                        })
                        .collect(),
                    None => vec![arm],
                };
                choice.arms = choice.arms.into_iter().flat_map(own_arms).collect();
                Expr::Match(choice)
            }
            // It is known only as an index, where it begins at zero.
            Expr::Range(mut range) if range.start.is_none() => {
                range.start = Some(parse_quote!(0usize));
                filled(parse_quote!(__Prefix(__0)), [Expr::Range(range)])
            }
            Expr::Range(syn::ExprRange {
                start: Some(start),
                limits,
                end,
                ..
            }) => {
                let (is_closed, start) = (matches!(limits, syn::RangeLimits::Closed(_)), *start);
                match end {
                    Some(end) if is_closed => {
                        filled(parse_quote!(__Closed(__0, __1)), [start, *end])
                    }
                    Some(end) => filled(parse_quote!(__Range(__0, __1)), [start, *end]),
                    None => filled(parse_quote!(__Endless(__0)), [start]),
                }
            }
            other => return Rewrite::Same(other),
        })
    }

    /// Whether it is `Result<_, E>`, with no parameter in `E`.
    fn names_error(&self, output: &ReturnType) -> bool {
        let is_open = |word: &String| self.parameters.contains(word) || among(word, "impl Self _");
        if let ReturnType::Type(_, ty) = output
            && let syn::Type::Path(named) = &**ty
            && let Some(last) = named
                .path
                .segments
                .last()
                .filter(|last| last.ident == "Result")
            && let syn::PathArguments::AngleBracketed(given) = &last.arguments
            && let Some(error) = given.args.iter().nth(1)
        {
            return !super::words(error.to_token_stream()).iter().any(is_open);
        }
        false
    }

    fn function_body(&mut self, output: &ReturnType, body: &mut Block) {
        let knows_error = self.names_error(output);
        let outer = std::mem::replace(&mut self.knows_error, knows_error);
        let mut attributes = Attributes::default();
        attributes.visit_block_mut(body);
        let written = as_expr(std::mem::replace(body, as_block(Expr::PLACEHOLDER)));
        let written = if attributes.may_act {
            unsupported("an attribute in a body")
        } else {
            written
        };
        *body = as_block(self.around(Jump::Return, None, |this| this.desugared(written)));
        self.knows_error = outer;
    }
}

fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
            has_let(&both.left) || has_let(&both.right)
        }
        other => matches!(other, Expr::Let(_)),
    }
}

/// `then` if every link of the chain holds, and else `None`.
fn chained(condition: Expr, then: Expr) -> Expr {
    match condition {
        Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
            chained(*both.left, chained(*both.right, then))
        }
        link => filled(parse_quote!(if __0 { __1 } else { None }), [link, then]),
    }
}

fn binds(pattern: &Pat) -> bool {
    struct Find(bool);
    impl Visit<'_> for Find {
        fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
            self.0 |= !name.ident.to_string().starts_with(char::is_uppercase);
        }
    }
    let mut find = Find(false);
    find.visit_pat(pattern);
    find.0
}

/// The cases of an or-pattern that may bind names. Each gets an arm of its own.
fn alternatives(arm: &Arm) -> Option<&Punctuated<Pat, Token![|]>> {
    let pattern = if let Pat::Guard(guarded) = &arm.pat {
        &guarded.pat
    } else {
        &arm.pat
    };
    match pattern {
        Pat::Or(choices) if choices.cases.iter().any(binds) => Some(&choices.cases),
        _ => None,
    }
}

impl VisitMut for Desugar<'_> {
    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        self.visit_signature_mut(&mut function.sig);
        self.function_body(&function.sig.output, &mut function.block);
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut syn::ImplItemFn) {
        self.visit_signature_mut(&mut method.sig);
        self.function_body(&method.sig.output, &mut method.block);
    }

    fn visit_trait_item_fn_mut(&mut self, method: &mut syn::TraitItemFn) {
        self.visit_signature_mut(&mut method.sig);
        method
            .default
            .iter_mut()
            .for_each(|body| self.function_body(&method.sig.output, body));
    }

    fn visit_type_param_mut(&mut self, parameter: &mut syn::TypeParam) {
        self.parameters.push(parameter.ident.to_string());
        visit_mut::visit_type_param_mut(self, parameter);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        // The ends of a range pattern are no range expression.
        if !matches!(pattern, Pat::Range(_)) {
            visit_mut::visit_pat_mut(self, pattern);
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let macros = Vec::from_iter(
            block
                .stmts
                .iter()
                .map(|stmt| matches!(stmt, Stmt::Macro(_))),
        );
        visit_mut::visit_block_mut(self, block);
        // An unknown macro may declare items, which count even if it is never reached.
        let is_unknown = |at: &usize| {
            macros[*at]
                && matches!(&block.stmts[*at], Stmt::Expr(Expr::Call(call), _)
            if matches!(&*call.func, Expr::Path(own) if own.path.is_ident("__unsupported")))
        };
        if let Some(at) = (0..macros.len()).find(is_unknown) {
            block.stmts[..=at].rotate_right(1);
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro {
            attrs,
            mac,
            semi_token,
        }) = stmt
        {
            *stmt = Stmt::Expr(
                Expr::Macro(syn::ExprMacro {
                    attrs: attrs.clone(),
                    mac: mac.clone(),
                }),
                *semi_token,
            );
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.depth == MAX_DEPTH {
            *expr = unsupported("an expression that is too deeply nested");
            return;
        }
        self.depth += 1;
        *expr = match self.rewritten(take(expr)) {
            Rewrite::Simpler(simpler) => self.desugared(simpler),
            Rewrite::Same(Expr::Break(jump)) => self.jump(Jump::Break, jump.label, jump.expr),
            Rewrite::Same(Expr::Continue(jump)) => self.jump(Jump::Continue, jump.label, None),
            Rewrite::Same(Expr::Return(jump)) => self.jump(Jump::Return, None, jump.expr),
            Rewrite::Same(Expr::Loop(repeat)) => self.endless(repeat.label, as_expr(repeat.body)),
            Rewrite::Same(Expr::While(repeat)) if !has_let(&repeat.cond) => {
                self.conditional(repeat.label, *repeat.cond, as_expr(repeat.body))
            }
            Rewrite::Same(Expr::While(repeat)) => {
                let turn = filled(
                    parse_quote!(if __0 { __1 } else { break }),
                    [*repeat.cond, as_expr(repeat.body)],
                );
                self.endless(repeat.label, turn)
            }
            Rewrite::Same(Expr::ForLoop(repeat)) => {
                let (items, label, pattern) = (
                    self.desugared(*repeat.expr),
                    repeat.label.as_ref(),
                    &repeat.pat,
                );
                self.around(Jump::Break, label, |this| {
                    let body = this.around(Jump::Continue, label, |this| {
                        this.desugared(as_expr(repeat.body))
                    });
                    filled(parse_quote!(__for(__0, |(#pattern)| __1)), [items, body])
                })
            }
            Rewrite::Same(Expr::Block(block)) if block.label.is_some() => {
                self.around(Jump::Break, block.label.as_ref(), |this| {
                    this.desugared(as_expr(block.block))
                })
            }
            Rewrite::Same(Expr::Closure(mut closure)) => {
                let body = take(&mut closure.body);
                let knows_error = self.names_error(&closure.output);
                let outer = std::mem::replace(&mut self.knows_error, knows_error);
                *closure.body = self.around(Jump::Return, None, |this| this.desugared(body));
                self.knows_error = outer;
                Expr::Closure(closure)
            }
            Rewrite::Same(mut other) => {
                visit_mut::visit_expr_mut(self, &mut other);
                other
            }
        };
        self.depth -= 1;
    }
}
