//! rustc's arguments. A macro runs inside the compiler, so it has them under any build tool.

use std::{env, fs};

pub struct CommandLine(pub Vec<String>);

impl CommandLine {
    pub fn of_this_process() -> Self {
        let expand = |argument: String| match argument.strip_prefix('@').map(fs::read_to_string) {
            Some(Ok(listed)) => listed.lines().map(str::to_owned).collect(),
            _ => vec![argument],
        };
        let arguments = env::args_os().filter_map(|argument| argument.into_string().ok());
        CommandLine(arguments.flat_map(expand).collect())
    }

    /// Each value that follows a flag such as `--cfg`.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.0
            .windows(2)
            .filter_map(move |pair| match pair[0] == flag {
                true => Some(&*pair[1]),
                false => pair[1].strip_prefix(flag)?.strip_prefix('='),
            })
    }

    /// The last word on an option of `-C`.
    fn codegen(&self, wanted: &str) -> Option<&str> {
        self.0.windows(2).rev().find_map(|pair| {
            let option = match (&*pair[0], &*pair[1]) {
                (_, "-O") => "opt-level=3",
                ("-C" | "--codegen", option) => option,
                (_, joined) => (joined.strip_prefix("-C")).or(joined.strip_prefix("--codegen="))?,
            };
            let (name, value) = option.split_once('=').unwrap_or((option, "on"));
            (name.replace('_', "-") == wanted).then_some(value)
        })
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.codegen(name)
            .map(|value| matches!(value, "y" | "yes" | "on" | "true"))
    }

    pub fn has_debug_assertions(&self) -> bool {
        self.switch("debug-assertions")
            .unwrap_or_else(|| self.codegen("opt-level").is_none_or(|level| level == "0"))
    }

    pub fn checks_overflow(&self) -> bool {
        self.switch("overflow-checks") == Some(true)
    }
}

#[cfg(test)]
mod tests {
    fn line(text: &str) -> super::CommandLine {
        super::CommandLine(text.split(' ').map(str::to_owned).collect())
    }

    #[test]
    fn debug_assertions_are_on_unless_it_optimises() {
        let cases = [
            ("rustc a.rs", true),
            ("rustc -O a.rs", false),
            ("rustc -C opt-level=s", false),
            ("rustc --codegen=opt-level=3 -Cdebug_assertions", true),
            (
                "rustc -C debug-assertions=on --codegen debug-assertions=off",
                false,
            ),
            ("rustc -O -C opt-level=0", true),
        ];
        for (text, are_on) in cases {
            assert_eq!(line(text).has_debug_assertions(), are_on, "{text}");
        }
    }

    #[test]
    fn the_last_word_on_overflow_counts() {
        assert!(!line("rustc -C opt-level=3").checks_overflow());
        assert!(line("rustc -C overflow-checks=on").checks_overflow());
        assert!(line("rustc -C overflow-checks=off -Coverflow_checks").checks_overflow());
        assert!(!line("rustc -C overflow-checks --codegen=overflow-checks=no").checks_overflow());
    }
}
