//! Where the variables that start empty are declared.
//!
//! rustc learns such a variable's type at its first use, and until then looks at it again at every step.
//! With all of them on top, checking a block would take time quadratic in its length.

use std::collections::HashMap;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use super::Emitter;
use crate::analyse::Path;

/// Up to so many steps, the top costs nothing and reads better.
const SHORT_BLOCK: usize = 100;

impl Emitter<'_> {
    /// `steps`, with each `let` of `declarations` somewhere before its first use.
    pub(super) fn after_declarations(
        &self,
        declarations: TokenStream,
        steps: &[TokenStream],
    ) -> TokenStream {
        if steps.len() <= SHORT_BLOCK || self.path == Path::Listed {
            return quote!(#declarations #(#steps)*);
        }
        let mut first_uses = FirstUses::default();
        for (position, step) in steps.iter().enumerate() {
            first_uses.note(step, position);
        }

        let mut before = vec![TokenStream::new(); steps.len()];
        let tokens = Vec::from_iter(declarations);
        let is_end =
            |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ';');
        // Last first, since one may use an earlier one.
        for declaration in tokens.split_inclusive(is_end).rev() {
            let name = declaration[1..]
                .iter()
                .map(TokenTree::to_string)
                .find(|word| word != "mut");
            let position = name
                .and_then(|name| first_uses.0.get(&name).copied())
                .unwrap_or(0);
            let (declaration, later) = (quote!(#(#declaration)*), &mut before[position]);
            first_uses.note(&declaration, position);
            *later = quote!(#declaration #later);
        }
        quote!(#(#before #steps)*)
    }
}

/// By word, the position of the first step that has it.
#[derive(Default)]
struct FirstUses(HashMap<String, usize>);

impl FirstUses {
    fn note(&mut self, code: &TokenStream, position: usize) {
        for word in code
            .to_string()
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        {
            if self.0.get(word).is_none_or(|&first| first > position) {
                self.0.insert(word.to_owned(), position);
            }
        }
    }
}
