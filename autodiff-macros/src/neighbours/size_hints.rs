//! What annotated functions may call, and which would notice if an iterator's items were computed ahead.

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
    reaches(names, is_annotated, reads_size_hint)
}

/// Whether one of these names is `target`, or that of a function which may come to call it.
pub fn may_reach(names: Vec<String>, target: &Ident) -> bool {
    let target = target.to_string();
    let is_followed = |it: &Declaration| it.is_annotated || it.is_nested && !it.is_in_impl;
    reaches(names, is_followed, |it| it.name == target)
}

fn reaches(
    names: impl IntoIterator<Item = String>,
    is_followed: impl Fn(&Declaration) -> bool,
    is_sought: impl Fn(&Declaration) -> bool,
) -> bool {
    let (all, mut pending, mut seen) = (whole_crate(), Vec::from_iter(names), HashSet::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        let found = all.named(&name);
        for function in found.filter(|it| it.keyword == Keyword::Fn && is_followed(it)) {
            if is_sought(function) {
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
