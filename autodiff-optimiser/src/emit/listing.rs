//! The text of `f::FAST_SOURCE`: the code that runs, laid out to be read.

/// One function's `code`, under a `title`.
pub fn listing(title: &str, code: &str) -> String {
    let (mut text, mut depth) = (format!("// {}\n", title.replace("__fast_", "")), 0);
    let code = code
        .replace("} else {\n}", "}")
        .replace(", )", ")")
        .replace("__", "");
    for line in code.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let own = depth - usize::from(line.starts_with('}'));
        text += &format!("{}{line}\n", "    ".repeat(own));
        depth = depth + line.matches('{').count() - line.matches('}').count();
    }
    text + "\n"
}
