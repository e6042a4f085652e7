//! `f::SOURCE`: the reverse sibling on its scalar path, printed without the guards that only rustc reads.

use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Stmt, parse_quote};

use super::{Emitter, is_erased};
use crate::analyse::Path;
use crate::ir::Program;
use crate::mode::Mode;

/// `written` is the function that `program` was compiled from.
pub fn listing(program: &Program, written: &syn::ItemFn) -> String {
    let body = Emitter::new(
        &program.vars,
        &program.function,
        Mode::Reverse,
        Path::Listed,
    )
    .function(is_erased(program, Mode::Reverse), None);
    let (
        items,
        syn::Signature {
            generics,
            inputs,
            output,
            ..
        },
    ) = (&program.items, &written.sig);
    let output = if let syn::ReturnType::Type(_, ty) = output {
        quote!(#ty)
    } else {
        quote!(())
    };
    let (inputs, where_clause) = (inputs.iter(), &generics.where_clause);
    let function = quote!(fn __reverse #generics(#(#inputs,)* __call: Call) -> (#output, Pullback) #where_clause { #items #body });
    let Ok(mut file) = syn::parse2::<syn::File>(function.clone()) else {
        return function.to_string();
    };
    Tidy.visit_file_mut(&mut file);
    with_comments(&prettyplease::unparse(&file), written)
}

/// Turns the emitter's marks into comments.
fn with_comments(code: &str, written: &syn::ItemFn) -> String {
    let braces = written.block.brace_token.span.join();
    let (source, first) = (
        braces.source_text().unwrap_or_default(),
        braces.start().line,
    );
    let (mut listing, mut current) = (String::new(), None);
    for line in code.lines() {
        let indent = &line[..line.len() - line.trim_start().len()];
        let mark = |name: &str| line.trim_start().strip_prefix(name)?.strip_suffix(");");
        let gap = if listing.ends_with("{\n") { "" } else { "\n" };
        if let Some(heading) = mark("__heading!(") {
            listing += &format!("{gap}{indent}// {}\n", heading.trim_matches('"'));
        } else if let Some(number) = mark("__line!(") {
            let number: usize = number.parse().unwrap_or_default();
            let text = number
                .checked_sub(first)
                .and_then(|at| source.lines().nth(at))
                .map(str::trim);
            // A function that a macro wrote has its lines elsewhere.
            if current.replace(number) != Some(number)
                && let Some(text) = text
            {
                listing += &format!("{indent}// {number}: {text}\n");
            }
        } else {
            current = current.filter(|_| !line.trim_start().starts_with('}'));
            listing += &format!("{line}\n");
        }
    }
    listing
}

/// Drops guards, and writes in the usual way what is spelled out against the user's own names.
struct Tidy;

/// The last name of the path that `expr` calls, if that is one of the runtime or of `core`.
fn known_call(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(syn::ExprPath { path, .. }) = &*call.func else {
        return None;
    };
    let is_known = path.segments[0].ident == "__rt"
        || path.leading_colon.is_some() && path.segments[0].ident == "core";
    is_known.then(|| {
        Some((
            path.segments.last()?.ident.to_string(),
            call.args.iter().collect(),
        ))
    })?
}

fn is_guard(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Expr(Expr::If(choice), _) if choice.else_branch.is_none() => {
            choice.cond.to_token_stream().to_string() == "false"
                || matches!(*choice.cond, Expr::Let(_))
                    && choice.then_branch.stmts.iter().all(is_guard)
        }
        Stmt::Expr(Expr::MethodCall(call), Some(_)) => call.method == "confirm_variant",
        Stmt::Item(syn::Item::Const(item)) => item.ident == "_",
        Stmt::Expr(Expr::Match(choice), _) => {
            matches!(&choice.arms[..], [only] if matches!(&*only.pat.to_token_stream().to_string(), "__clones" | "__source" | "__enum"))
        }
        Stmt::Expr(Expr::Block(block), _) => {
            matches!(block.block.stmts[..], [Stmt::Item(syn::Item::Use(_))])
        }
        Stmt::Expr(expr, Some(_)) => known_call(expr).is_some_and(|(name, _)| {
            matches!(
                name.as_str(),
                "is_std"
                    | "is_same"
                    | "is_pointer"
                    | "discrete"
                    | "holds"
                    | "same_element"
                    | "note_text"
            )
        }),
        Stmt::Local(local) => {
            let is_element = |init: &syn::LocalInit| {
                init.expr
                    .to_token_stream()
                    .to_string()
                    .contains("confirm :: Element")
            };
            local.pat.to_token_stream().to_string() == "__watch"
                || local.init.as_ref().is_some_and(is_element)
        }
        _ => false,
    }
}

impl Tidy {
    /// In `<T as Trait>::name`, the trait may come to end earlier.
    fn shorten(&mut self, owner: &mut Option<syn::QSelf>, path: &mut syn::Path) {
        let length = path.segments.len();
        self.visit_path_mut(path);
        if let Some(owner) = owner {
            self.visit_type_mut(&mut owner.ty);
            owner.position = owner.position.saturating_sub(length - path.segments.len());
        }
    }
}

impl VisitMut for Tidy {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain(|stmt| !is_guard(stmt));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // The printer puts back the parentheses that are needed.
        let plainer = match (&*expr, known_call(expr)) {
            (Expr::Paren(inner), _) => Some((*inner.expr).clone()),
            (Expr::If(choice), _)
                if choice.cond.to_token_stream().to_string() == "false"
                    && let Some((_, otherwise)) = &choice.else_branch
                    && let Expr::Block(block) = &**otherwise
                    && let [Stmt::Expr(only, None)] = &block.block.stmts[..] =>
            {
                Some(only.clone())
            }
            (Expr::Block(block), _)
                if let [first, Stmt::Expr(only, None)] = &block.block.stmts[..]
                    && is_guard(first)
                    && block.label.is_none() =>
            {
                Some(only.clone())
            }
            (_, Some((name, args))) => match (name.as_str(), &args[..]) {
                ("discrete" | "identity", [only])
                | ("number", [_, only])
                | ("inspected", [only, _]) => Some((*only).clone()),
                ("neg", [only]) => Some(parse_quote!(-(#only))),
                ("back" | "pull", [Expr::Reference(pullback), rest @ ..]) => {
                    Some(method(&pullback.expr, &name, rest))
                }
                (_, [receiver, rest @ ..])
                    if matches!(
                        name.as_str(),
                        "back"
                            | "pull"
                            | "erased"
                            | "into_iter"
                            | "enumerate"
                            | "zip"
                            | "rev"
                            | "skip"
                            | "take"
                            | "step_by"
                    ) && !(name == "take" && rest.is_empty()) =>
                {
                    Some(method(receiver, &name, rest))
                }
                _ => None,
            },
            _ => None,
        };
        match plainer {
            Some(plainer) => {
                *expr = plainer;
                self.visit_expr_mut(expr);
            }
            None if let Expr::Path(named) = expr => self.shorten(&mut named.qself, &mut named.path),
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        match ty {
            syn::Type::Path(named) => self.shorten(&mut named.qself, &mut named.path),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        visit_mut::visit_path_mut(self, path);
        let skipped = match &path.segments[0].ident {
            first if first == "__rt" => 1,
            first if first == "core" && path.leading_colon.take().is_some() => 2,
            _ => 0,
        };
        path.segments = path
            .segments
            .iter()
            .skip(skipped.min(path.segments.len() - 1))
            .cloned()
            .collect();
    }

    fn visit_lit_int_mut(&mut self, literal: &mut syn::LitInt) {
        if matches!(literal.suffix(), "usize" | "u32")
            && literal
                .span()
                .source_text()
                .is_none_or(|text| text != literal.to_string())
        {
            *literal = syn::LitInt::new(literal.base10_digits(), literal.span());
        }
    }
}

fn method(receiver: &Expr, name: &str, args: &[&Expr]) -> Expr {
    let name: TokenStream = name.parse().unwrap_or_default();
    parse_quote!((#receiver).#name(#(#args),*))
}
