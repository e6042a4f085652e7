//! Unique names. Each variable gets its own, so code can move without capturing another.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::{Ident, Lifetime};

use crate::ir::Callee;
use crate::known::OPERATOR_RESULTS;
use crate::words::identifiers;

pub struct Names {
    /// Every word of the user's text, with the places where it stands.
    written: HashMap<String, Vec<Span>>,
    taken: HashSet<String>,
    next_number: HashMap<String, usize>,
}

impl Names {
    pub fn avoiding(text: TokenStream) -> Names {
        let mut written: HashMap<_, Vec<_>> = HashMap::new();
        for word in identifiers(text) {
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

    /// A temporary named after `words`, if they are few and short.
    pub fn described(&mut self, words: &[String], span: Span) -> Ident {
        let stem = words.join("_").to_lowercase();
        if !(1..=2).contains(&words.len()) || stem.len() > 20 {
            return self.temporary("v", span);
        }
        // A word alone could be a keyword.
        let is_free = (words.len() == 2
            || stem == "result"
            || OPERATOR_RESULTS.iter().any(|(_, word)| stem == *word))
            && !self.written.contains_key(&stem)
            && self.taken.insert(stem.clone());
        if is_free {
            Ident::new(&stem, Span::call_site().located_at(span))
        } else {
            self.temporary(&format!("{stem}_"), span)
        }
    }

    pub fn result(&mut self, span: Span) -> Ident {
        self.described(&["result".into()], span)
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

/// The word for what an operator gives, or else the name of the operation itself.
pub fn result_of(operation: &str) -> String {
    let known = OPERATOR_RESULTS
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(operation));
    known.map_or(operation, |(_, word)| word).into()
}

/// The words that tell what `code` is: `w` and `len` of `w.len() as f64`. Longer code has none.
pub fn key_words(code: &TokenStream) -> Vec<String> {
    let text = code.to_string();
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let words = words.filter(|word| {
        word.starts_with(char::is_alphabetic)
            && !matches!(*word, "as" | "f32" | "f64" | "usize" | "mut" | "self")
    });
    if text.len() > 40 || !text.is_ascii() {
        Vec::new()
    } else {
        words.map(String::from).collect()
    }
}

pub fn callee_words(callee: &Callee) -> Vec<String> {
    let name = match callee {
        Callee::Operator(name) => Some(name),
        other => other.name(),
    };
    name.iter()
        .map(|name| result_of(&name.unraw().to_string()))
        .collect()
}
