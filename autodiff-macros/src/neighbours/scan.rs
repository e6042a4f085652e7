//! The declarations in a file. rustc's own lexer would report errors in files that are no part of the crate.

use std::collections::HashSet;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Keyword {
    Struct,
    Enum,
    Trait,
    Fn,
    /// A `const`, a `static` or a `type`.
    Other,
    Mod,
    Extern,
    Use,
    Impl,
    Macro,
    /// No declaration, but a mention of a trait object.
    Dyn,
    /// Nor this, a call of `include!`.
    Include,
}

pub struct Declaration {
    pub keyword: Keyword,
    /// Empty for what has none, and for `dyn`.
    pub name: String,
    /// The word after the keyword.
    pub root: String,
    pub line: usize,
    /// The innermost `mod name { .. }` around it.
    pub module: Option<Rc<Declaration>>,
    /// The `impl` block that it stands directly in.
    pub block: Option<Rc<Declaration>>,
    pub is_in_impl: bool,
    /// Whether a function or a trait is around it, or anything else but modules.
    pub is_nested: bool,
    /// Whether it is in a macro's rules or arguments, and so may come out changed.
    pub is_in_macro: bool,
    /// Whether it or its impl has `#[differentiate]`, without `skip`.
    pub is_annotated: bool,
    /// From its first attribute on. A function, a module or an impl ends before its body.
    pub text: String,
    /// What follows `text` in a function, a `const` or a `static`, from its `{` on.
    pub body: String,
    words: HashSet<String>,
}

impl Declaration {
    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// The words and the marks of `text`.
    pub fn head(&self) -> Vec<&str> {
        pieces(&self.text)
    }

    /// Those of `text` and `body`.
    pub fn pieces(&self) -> Vec<&str> {
        [self.head(), pieces(self.body.get(1..).unwrap_or_default())].concat()
    }

    /// What a module's attributes give as its `path`.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.text.split("path").filter_map(|rest| {
            let value = rest.trim_start().strip_prefix('=')?;
            value.split('"').nth(1)
        })
    }
}

/// A word or a mark.
struct Token<'a> {
    text: &'a str,
    start: usize,
    line: usize,
}

pub fn scan(source: &str) -> Vec<Rc<Declaration>> {
    let tokens = tokens(source);
    let text = |position: usize| tokens.get(position).map_or("", |token| token.text);
    let mut found: Vec<Rc<Declaration>> = Vec::new();
    // Where the current item starts, what it is, and what each block around it belongs to.
    let (mut start, mut current, mut blocks) = (0, None, Vec::<Option<usize>>::new());
    // For each of those blocks.
    let mut are_of_macros = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        let next = text(position + if token.text == "macro_rules" { 2 } else { 1 });
        let keyword = match token.text {
            "{" | "}" | ";" => {
                match token.text {
                    "{" => {
                        let is_back = |by, word| position >= by && text(position - by) == word;
                        are_of_macros
                            .push(is_back(1, "!") && !is_back(2, ">") || is_back(3, "macro_rules"));
                        blocks.push(current)
                    }
                    "}" => _ = (blocks.pop(), are_of_macros.pop()),
                    _ => {}
                }
                (start, current) = (position + 1, None);
                continue;
            }
            "struct" => Keyword::Struct,
            "enum" => Keyword::Enum,
            "trait" => Keyword::Trait,
            "fn" => Keyword::Fn,
            "const" | "static" | "type" if next != "fn" => Keyword::Other,
            "mod" => Keyword::Mod,
            "extern" if next == "crate" => Keyword::Extern,
            "use" if next != "<" => Keyword::Use,
            "impl" if position == start || matches!(text(position - 1), "]" | "unsafe") => {
                Keyword::Impl
            }
            "macro_rules" => Keyword::Macro,
            "dyn" => Keyword::Dyn,
            "include" if next == "!" => Keyword::Include,
            _ => continue,
        };
        current = current.or(Some(found.len()));
        let first = if matches!(keyword, Keyword::Dyn | Keyword::Include) {
            position
        } else {
            start
        };
        let last = end(&tokens, position, keyword);
        let own = &tokens[first..=last];
        let body = match (keyword, text(last)) {
            (Keyword::Fn | Keyword::Other, "{") if next != "(" => {
                &source[tokens[last].start..tokens[end_of_body(&tokens, last, keyword)].start + 1]
            }
            _ => "",
        };
        let has_name = !matches!(
            keyword,
            Keyword::Use | Keyword::Impl | Keyword::Dyn | Keyword::Include
        );
        let words: HashSet<String> = own.iter().map(|token| token.text.into()).collect();
        let around = |block: &Option<usize>| block.map(|at| &found[at]);
        let block = blocks
            .last()
            .and_then(around)
            .filter(|it| it.keyword == Keyword::Impl);
        let is_annotated =
            words.contains("differentiate") || block.is_some_and(|it| it.is_annotated);
        found.push(Rc::new(Declaration {
            keyword,
            name: if has_name { next.into() } else { String::new() },
            root: next.into(),
            line: token.line,
            module: blocks
                .iter()
                .filter_map(around)
                .rfind(|it| it.keyword == Keyword::Mod)
                .cloned(),
            block: block.cloned(),
            is_in_impl: block.is_some(),
            is_nested: !blocks
                .iter()
                .all(|it| around(it).is_some_and(|it| it.keyword == Keyword::Mod)),
            is_in_macro: are_of_macros.contains(&true),
            is_annotated: is_annotated && !words.contains("skip"),
            text: own
                .last()
                .map_or("", |last| {
                    &source[own[0].start..last.start + last.text.len()]
                })
                .into(),
            body: body.into(),
            words,
        }));
    }
    found
}

/// The position of the last token of the declaration whose keyword is at `start`.
fn end(tokens: &[Token], start: usize, keyword: Keyword) -> usize {
    let has_body = matches!(
        keyword,
        Keyword::Struct | Keyword::Enum | Keyword::Trait | Keyword::Use | Keyword::Macro
    );
    let mut depth = 0usize;
    for (position, token) in tokens.iter().enumerate().skip(start + 1) {
        match token.text {
            ">" | "," | "=" if keyword == Keyword::Dyn => return position,
            "{" if !has_body => return position,
            "{" | "(" | "[" => depth += 1,
            "}" if depth <= 1 => return position,
            ";" | ")" | "]" if depth == 0 => return position,
            "}" | ")" | "]" => depth -= 1,
            _ => {}
        }
    }
    tokens.len() - 1
}

/// The position of a function's last brace, or of the `;` after a value.
fn end_of_body(tokens: &[Token], brace: usize, keyword: Keyword) -> usize {
    let mut depth = 0isize;
    let ends = |token: &Token| {
        depth += isize::from(token.text == "{") - isize::from(token.text == "}");
        depth < 0 || depth == 0 && (keyword == Keyword::Fn || token.text == ";")
    };
    brace + tokens[brace..].iter().position(ends).unwrap_or(0)
}

pub fn pieces(source: &str) -> Vec<&str> {
    tokens(source).into_iter().map(|it| it.text).collect()
}

/// Without comments, strings and characters.
fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut line) = (Vec::new(), 0, 1);
    while start < source.len() {
        let (length, is_token) = piece(&source[start..]);
        let text = &source[start..start + length];
        if is_token {
            tokens.push(Token { text, start, line });
        } else {
            line += text.bytes().filter(|&byte| byte == b'\n').count();
        }
        start += length;
    }
    tokens
}

/// The length of what `rest` starts with, and whether that is a token.
fn piece(rest: &str) -> (usize, bool) {
    let past = |from: usize, closing: &str| {
        let found = rest[from..].find(closing);
        found.map_or(rest.len(), |at| from + at + closing.len())
    };
    let run = |test: fn(&u8) -> bool| rest.bytes().take_while(test).count();
    let word = run(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii());
    match rest.as_bytes() {
        [b'/', b'/', ..] => (past(2, "\n"), false),
        [b'/', b'*', ..] => (past(2, "*/"), false),
        [b'"', inside @ ..] => {
            let mut length = 0;
            while let Some(&byte) = inside.get(length).filter(|&&byte| byte != b'"') {
                length += if byte == b'\\' { 2 } else { 1 };
            }
            (rest.len().min(length + 2), false)
        }
        [b'\'', b'\\', escaped, ..] if escaped.is_ascii() => (past(3, "'"), false),
        [b'\'', ..] if rest.chars().nth(2) == Some('\'') => (past(1, "'"), false),
        [b'\'', b's', ..] if rest.starts_with("'static") => ("'static".len(), true),
        _ if word > 0 => {
            let hashes = rest[word..]
                .bytes()
                .take_while(|&byte| byte == b'#')
                .count();
            let is_raw = matches!(&rest[..word], "r" | "br" | "cr")
                && rest[word + hashes..].starts_with('"');
            match is_raw {
                true => (
                    past(word + hashes + 1, &format!("\"{}", "#".repeat(hashes))),
                    false,
                ),
                false => (word, true),
            }
        }
        _ => match run(u8::is_ascii_whitespace) {
            0 => (1, true),
            blank => (blank, false),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_declare_nothing() {
        let source = r##"
            // struct A;
            #[derive(Clone)] struct B([u8; 2]);
            impl B { fn c() -> char { let _ = ("fn d() {\"", r#"}"enum E"#); '}' } }
            fn f() {}
        "##;
        let found = scan(source);
        let summary = found
            .iter()
            .map(|it| (it.keyword, &*it.name, it.line, it.is_in_impl));
        assert_eq!(
            Vec::from_iter(summary),
            [
                (Keyword::Struct, "B", 3, false),
                (Keyword::Impl, "", 4, false),
                (Keyword::Fn, "c", 4, true),
                (Keyword::Fn, "f", 5, false),
            ]
        );
        assert_eq!(found[0].text, "#[derive(Clone)] struct B([u8; 2]);");
    }
}
