//! A loop of the forward sweep.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, Pat};

use super::{Emitter, Within};
use crate::analyse::{Path, Slot};
use crate::ir::{Loop, Stmt};

impl Emitter<'_> {
    fn save_fixed_factor(&self, repeat: &Loop, slot: Slot) -> Option<TokenStream> {
        let factor = repeat
            .body
            .stmts
            .iter()
            .find_map(|stmt| match (stmt, slot) {
                (Stmt::Scalar(product), Slot::Partial(result, position))
                    if product.result == result =>
                {
                    Some(&product.operands[1 - position])
                }
                _ => None,
            })?;
        self.save(slot, || self.with_tangent(factor, Within::default()))
    }

    /// Gives a `for` or a `while` an exit after its body, which is never taken. The borrow checker then knows
    /// all that the loop does when it goes on; else it goes through the rest of the function again for each loop.
    pub(super) fn with_last_exit(&self, body: TokenStream) -> TokenStream {
        match self.path {
            Path::Listed => body,
            _ => quote!({ #body } if true { continue; } break;),
        }
    }

    pub(super) fn repeat(&self, repeat: &Loop, is_recorded: bool) -> TokenStream {
        let (label, counter, tape) = (
            &repeat.label,
            self.plain_name(repeat.counter),
            &self.tapes(repeat)[0],
        );
        let start = self.save(Slot::Start(repeat.counter), || quote!(#tape.len()));
        let kernel = self.saves.kernel(repeat);
        let cut = kernel
            .filter(|_| repeat.is_counted)
            .map(|kernel| (kernel, repeat.counter));
        let fixed_factors = kernel.map_or(&[][..], |kernel| &kernel.fixed_factors);
        let fixed: TokenStream = fixed_factors
            .iter()
            .filter_map(|&slot| self.save_fixed_factor(repeat, slot))
            .collect();
        let is_innermost = !repeat.body.any(|stmt| matches!(stmt, Stmt::Loop(_)));
        let runs_to_end =
            repeat.body.exits().is_empty() && !self.fusions.contains_key(&repeat.counter);
        let is_reserved = self.path == Path::Usual
            && repeat.is_counted
            && (cut.is_some() || is_recorded && is_innermost && runs_to_end);
        let (record, recorded) = is_recorded
            .then(|| self.record(repeat, is_reserved))
            .unzip();
        let mut steps = self.steps(
            &repeat.body,
            Within {
                is_loop: true,
                fixed_factors,
                cut,
            },
        );
        let (report, scope) = self.report_loop(repeat).unzip();
        let label = repeat
            .body
            .exits()
            .contains(&label)
            .then(|| quote!(#label:));
        let may_flush = self
            .fusions
            .get(&repeat.counter)
            .map(|fusion| self.may_flush(fusion))
            .into_iter();
        let start = quote!(#report #start #fixed #(let mut __flushes = #may_flush;)*);
        let flush = self
            .fusions
            .get(&repeat.counter)
            .map(|fusion| self.flush(repeat, fusion));
        let body = |steps: &[TokenStream]| {
            let steps = self.after_declarations(quote!(#record), steps);
            quote!(#scope #steps #recorded #flush)
        };
        let Some((pattern, items)) = &repeat.items else {
            let (assignment, body) = (self.assignment(repeat.result), body(&steps));
            let body = if repeat.is_while {
                self.with_last_exit(body)
            } else {
                body
            };
            return quote!(#start #assignment #label loop { #body };);
        };
        let text = body(&steps).to_string();
        let (pattern, items) = match (
            syn::parse::Parser::parse2(Pat::parse_single, pattern.clone()),
            syn::parse2(items.clone()),
        ) {
            (Ok(pattern), Ok(items)) => {
                let mut header = Header { pattern, items };
                untag(&mut header.pattern, &mut header.items, &text);
                header.absorb(&mut steps, &text);
                (
                    header.pattern.into_token_stream(),
                    header.items.into_token_stream(),
                )
            }
            _ => (pattern.clone(), items.clone()),
        };
        let (items, body) = (&items, body(&steps));
        let copies = kernel
            .filter(|_| is_recorded)
            .map(|kernel| self.copy_columns(repeat, kernel));
        let body = self.with_last_exit(body);
        let run = |items: &TokenStream| match occurrences(&text, &counter) {
            0 => quote!(#label for #pattern in (#items) { #body }),
            _ => {
                quote!(#label for (#counter, #pattern) in ::core::iter::Iterator::enumerate(#items) { #body })
            }
        };
        let iterations = if is_reserved {
            self.with_slices_cut(kernel, items, is_recorded.then_some(tape), run)
        } else {
            run(items)
        };
        quote!(#start #iterations #copies)
    }
}

/// How often `name` stands in `code` as a whole word.
pub fn occurrences(code: &str, name: &impl ToString) -> usize {
    let (name, is_in_word) = (name.to_string(), |letter: char| {
        letter.is_alphanumeric() || letter == '_'
    });
    let is_whole = |&(at, _): &(usize, &str)| {
        !code[..at].ends_with(is_in_word) && !code[at + name.len()..].starts_with(is_in_word)
    };
    code.match_indices(&name).filter(is_whole).count()
}

/// The header of a `for` loop. Lowering tags each item with its position and binds it to a
/// temporary, whether or not the body turns out to need either.
struct Header {
    pattern: Pat,
    items: Expr,
}

impl Header {
    /// Takes over the `let`s at the start of `steps` that only name an item.
    fn absorb(&mut self, steps: &mut [TokenStream], body: &str) {
        for step in steps.iter_mut().filter(|step| !step.is_empty()) {
            let tokens: Vec<TokenTree> = step.clone().into_iter().collect();
            let [
                TokenTree::Ident(keyword),
                written @ ..,
                TokenTree::Punct(_),
                TokenTree::Ident(item),
                TokenTree::Punct(_),
            ] = &tokens[..]
            else {
                return;
            };
            let written =
                syn::parse::Parser::parse2(Pat::parse_single, written.iter().cloned().collect());
            match (written, binder(&mut self.pattern, item)) {
                (Ok(written), Some(binder)) if keyword == "let" && occurrences(body, item) == 1 => {
                    *binder = written
                }
                _ => return,
            }
            *step = TokenStream::new();
        }
    }
}

/// Where `name` is in nested tuples.
fn binder<'p>(pattern: &'p mut Pat, name: &syn::Ident) -> Option<&'p mut Pat> {
    match pattern {
        Pat::Tuple(tuple) => tuple.elems.iter_mut().find_map(|part| binder(part, name)),
        _ => matches!(pattern, Pat::Ident(own) if own.ident == *name).then_some(pattern),
    }
}

/// Removes each `enumerate` whose count `body` does not use.
fn untag(pattern: &mut Pat, items: &mut Expr, body: &str) {
    let (Pat::Tuple(pair), Expr::Call(call)) = (&mut *pattern, &mut *items) else {
        return;
    };
    let Expr::Path(function) = &*call.func else {
        return;
    };
    let names: Vec<String> = function
        .path
        .segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .collect();
    if names == ["core", "iter", "Iterator", "zip"] {
        pair.elems
            .iter_mut()
            .zip(&mut call.args)
            .for_each(|(pattern, items)| untag(pattern, items, body));
    } else if names == ["core", "iter", "Iterator", "enumerate"] && pair.elems.len() == 2 {
        untag(&mut pair.elems[1], &mut call.args[0], body);
        if matches!(&pair.elems[0], Pat::Ident(tag) if occurrences(body, &tag.ident) == 0) {
            (*pattern, *items) = (pair.elems[1].clone(), call.args[0].clone());
        }
    }
}
