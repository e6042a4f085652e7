//! A derived `Clone` copies. Any other is checked at run time, which takes three more clones.

use std::fs;

use proc_macro2::Span;

/// Whether `Clone` is in the `#[derive(..)]` that is being expanded, or in one right beside it. rustc shows a derive
/// none of those, so this reads the file. An answer of `false` is always safe.
pub fn is_seen_to_be_derived() -> bool {
    let span = Span::call_site();
    let Some(file) = span
        .local_file()
        .and_then(|path| fs::read_to_string(path).ok())
    else {
        return false;
    };
    let lines: Vec<&str> = file.lines().map(str::trim).collect();
    span.start()
        .line
        .checked_sub(1)
        .is_some_and(|line| has_clone_around(&lines, line))
}

fn has_clone_around(lines: &[&str], line: usize) -> bool {
    // rustfmt gives each name of a long list its own line.
    let is_name = |text: &str| {
        text.chars()
            .all(|c| c.is_alphanumeric() || "_:, ".contains(c))
            && text.ends_with(',')
    };
    let is_attribute = |text: &&&str| {
        text.starts_with("#[") && text.ends_with([']', '(']) || **text == ")]" || is_name(text)
    };
    let Some((before, [own, after @ ..])) = lines.split_at_checked(line) else {
        return false;
    };
    // The item may follow on the same line, and then the lines below are another's.
    let (own, after) = match own.split_once(")]") {
        Some((list, item)) if !item.is_empty() => (list, &[][..]),
        _ => (*own, after),
    };
    let around = before
        .iter()
        .rev()
        .take_while(is_attribute)
        .chain(after.iter().take_while(is_attribute));
    let derives_clone = |text: &str| {
        let names = text
            .strip_prefix("#[derive(")
            .or(is_name(text).then_some(text));
        names.is_some_and(|names| names.split([',', ')']).any(|name| name.trim() == "Clone"))
    };
    own.contains("Differentiable") && (derives_clone(own) || around.copied().any(derives_clone))
}

#[cfg(test)]
mod tests {
    use super::has_clone_around;

    #[test]
    fn finds_clone_only_among_the_derives_of_the_same_item() {
        assert!(has_clone_around(
            &["#[derive(Clone, Differentiable)] struct A(f64);"],
            0
        ));
        assert!(has_clone_around(
            &["#[derive(Debug, Clone)]", "#[derive(Differentiable)]"],
            1
        ));
        assert!(has_clone_around(
            &["#[derive(", "Differentiable,", "Clone,", ")]"],
            1
        ));
        let apart = [
            "#[derive(Clone)] struct A;",
            "#[derive(Differentiable)] struct B(f64);",
            "#[derive(Clone)]",
        ];
        assert!(!has_clone_around(&apart, 1));
        assert!(!has_clone_around(
            &[
                "#[cfg_attr(test, derive(Clone))]",
                "#[derive(Differentiable)]"
            ],
            1
        ));
    }
}
