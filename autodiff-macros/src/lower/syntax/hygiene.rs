//! Whether two identifiers that are spelled alike are one variable.

use syn::Ident;
use syn::ext::IdentExt;

/// The macro expansion that wrote a name. A span's debug text (`#4 bytes(..)`) is the one place
/// where stable Rust shows that.
fn context(name: &Ident) -> Option<String> {
    let text = format!("{:?}", name.span());
    Some(text.strip_prefix('#')?.split(' ').next()?.to_owned())
}

pub fn have_one_context(first: &Ident, second: &Ident) -> bool {
    context(first) == context(second)
}

/// Whether it is one of the compilers' own, which are unique or made in one context.
pub fn is_generated(name: &Ident) -> bool {
    name.to_string().starts_with("__")
}

/// Whether the name stands in a file as it is, so that no procedural macro made it.
pub fn is_written(name: &Ident) -> bool {
    let text = name.span().source_text().unwrap_or_default();
    name.unraw() == text.trim_start_matches("r#")
}

/// Whether a procedural macro gave the name the span of its own call, which hides it from nobody.
pub fn is_transparent(name: &Ident) -> bool {
    let text = name.span().source_text().unwrap_or_default();
    text.starts_with('#') || text.contains('!') && text.ends_with([')', ']', '}', ';'])
}
