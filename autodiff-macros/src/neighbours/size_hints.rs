//! The annotated functions that would notice if an iterator's items were computed ahead.

use std::collections::HashSet;

use syn::Ident;

use super::files::whole_crate;
use super::scan::{Declaration, Keyword};

/// Whether a function with one of these names, or one that it may call, reads a `size_hint`.
pub fn reaches_size_hint(names: impl IntoIterator<Item = String>) -> bool {
    let all = whole_crate();
    let is_annotated = |it: &Declaration| it.keyword == Keyword::Fn && it.is_annotated;
    if !all
        .all(Keyword::Fn)
        .any(|it| is_annotated(it) && reads_size_hint(it))
    {
        return false;
    }
    let (mut pending, mut seen) = (Vec::from_iter(names), HashSet::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        for function in all.named(&name).filter(|it| is_annotated(it)) {
            if reads_size_hint(function) {
                return true;
            }
            pending.extend(function.pieces().into_iter().map(String::from));
        }
    }
    false
}

/// The names of the annotated functions that may call this one.
pub fn callers(name: &Ident) -> Vec<String> {
    let (name, all) = (name.to_string(), whole_crate());
    let calls = |it: &Declaration| {
        it.is_annotated && it.body.contains(&name) && it.pieces().contains(&&*name)
    };
    all.all(Keyword::Fn)
        .filter(|it| calls(it))
        .map(|it| it.name.clone())
        .collect()
}

/// Whether it does more with one than reserve room.
fn reads_size_hint(function: &Declaration) -> bool {
    if !function.body.contains("size_hint") {
        return false;
    }
    let pieces = function.pieces();
    let statements = || pieces.split(|it| matches!(*it, ";" | "{" | "}"));
    statements().any(|statement| match statement {
        _ if only_reserves(statement, "size_hint") => false,
        ["let", rest @ ..] => {
            let mut names = rest.iter().take_while(|it| !matches!(**it, "=" | ":"));
            names.any(|name| {
                name.contains(char::is_alphabetic)
                    && statements().any(|it| it != statement && !only_reserves(it, name))
            })
        }
        _ => true,
    })
}

/// Whether `word` comes, if at all, after the name of a function that reserves room.
fn only_reserves(statement: &[&str], word: &str) -> bool {
    let mut before = statement.iter().take_while(|it| **it != word);
    !statement.contains(&word) || before.any(|it| matches!(*it, "with_capacity" | "reserve"))
}
