//! The optimiser has the first look at a function with loops, and may give them a function of their own.
//! It then repeats the attribute, with a mark that holds its answer.

use autodiff_source::BUILD;
use autodiff_source::visit::{self, Visit};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, ItemFn};

use super::entry;
use crate::library_path::library;
use crate::signature::{Role, Signature};

pub enum Outline {
    NotAsked,
    NotNeeded,
    Made(Outlined),
}

pub struct Outlined {
    /// For the siblings.
    pub body: Block,
    /// The value of `FAST_PATH`.
    pub outcome: TokenStream,
}

/// Takes the mark off an item.
pub fn split(item: TokenStream) -> (Outline, TokenStream) {
    let mut tokens = item.clone().into_iter();
    let mark = match tokens.nth(1) {
        Some(TokenTree::Group(mark)) => Vec::from_iter(mark.stream().into_iter().take(2)),
        _ => Vec::new(),
    };
    match &mark[..] {
        [TokenTree::Ident(name), TokenTree::Group(answer)] if name == "__outlined" => {
            let outlined = |input: ParseStream| {
                let (body, outcome) = (input.parse()?, input.parse()?);
                Ok(Outline::Made(Outlined { body, outcome }))
            };
            let outline = outlined.parse2(answer.stream());
            (outline.unwrap_or(Outline::NotNeeded), tokens.collect())
        }
        _ => (Outline::NotAsked, item),
    }
}

/// As far as the build and the body tell, which is quicker to ask than the signature.
pub fn may_help(body: &Block) -> bool {
    !BUILD.has_debug_assertions && body.stmts.len() >= 2 && has_loop(body)
}

/// `None` if there is nothing to gain. `arguments` are the attribute's.
pub fn request(
    function: &ItemFn,
    signature: &Signature,
    arguments: &TokenStream,
) -> Option<TokenStream> {
    let may_be_whole = entry::may_be_fast(signature, function);
    // A nest is not generic, so it could only do worse than an instance.
    if may_be_whole && signature.type_params().next().is_some() {
        return None;
    }
    let (library, second_order) = (library(), signature.second_order);
    // A closure's captures may carry a derivative.
    let differentiated = signature
        .params
        .iter()
        .map(|own| !matches!(own.role, Role::Constant));
    Some(quote! {
        #library::__outline! { #library (#arguments) [#(#differentiated)*] #second_order #may_be_whole #function }
    })
}

/// A closure counts as one.
fn has_loop(block: &Block) -> bool {
    struct Find(bool);
    impl Visit<'_> for Find {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= matches!(
                expr,
                Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::Closure(_)
            );
            visit::visit_expr(self, expr);
        }
    }
    let mut find = Find(false);
    find.visit_block(block);
    find.0
}
