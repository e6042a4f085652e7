//! Unique names. Each variable gets its own, so code can move without capturing another.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Ident, Lifetime, ext::IdentExt};

pub struct Names {
    /// Every word of the user's text, with the places where it stands.
    written: HashMap<String, Vec<Span>>,
    taken: HashSet<String>,
    next_number: HashMap<String, usize>,
}

impl Names {
    pub fn avoiding(text: TokenStream) -> Names {
        let mut written: HashMap<_, Vec<_>> = HashMap::new();
        for word in words(text) {
            written
                .entry(word.unraw().to_string())
                .or_default()
                .push(word.span());
        }
        Names {
            written,
            taken: HashSet::new(),
            next_number: HashMap::new(),
        }
    }

    pub fn reserve(&mut self, name: &Ident) {
        self.taken.insert(name.unraw().to_string());
    }

    /// Whether the user wrote this very name, rather than a template.
    pub fn is_the_users(&self, name: &Ident) -> bool {
        let (places, start) = (
            self.written.get(&name.unraw().to_string()),
            name.span().start(),
        );
        places.is_some_and(|places| places.iter().any(|place| place.start() == start))
    }

    /// The user's own name, unless an earlier variable has it.
    pub fn variable(&mut self, name: &Ident) -> Ident {
        let text = name.unraw().to_string();
        if text != "self" && self.written.contains_key(&text) && self.taken.insert(text.clone()) {
            return name.clone();
        }
        Ident::new(&self.numbered(&format!("{text}_")), name.span())
    }

    pub fn temporary(&mut self, stem: &str, span: Span) -> Ident {
        Ident::new(&self.numbered(stem), Span::call_site().located_at(span))
    }

    pub fn label(&mut self, stem: &str) -> Lifetime {
        Lifetime::new(&format!("'{}", self.numbered(stem)), Span::call_site())
    }

    fn numbered(&mut self, stem: &str) -> String {
        let number = self.next_number.entry(stem.to_owned()).or_default();
        loop {
            *number += 1;
            let name = format!("{stem}{number}");
            if !self.written.contains_key(&name) && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// The identifiers in `tokens`, at any depth.
pub fn words(tokens: TokenStream) -> Vec<Ident> {
    let of = |token| match token {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of).collect()
}

/// By convention the name of a type, a variant or a constant.
pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}
