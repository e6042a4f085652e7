//! Whether the crate is being built for speed. Asking rustc's command line, and not a `#[cfg]`, spares
//! a debug build the writing and parsing of code that it would drop.

use std::sync::LazyLock;
use std::{env, fs};

pub fn has_debug_assertions() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| are_on(&compiler_arguments()));
    *ANSWER
}

/// A macro runs inside the compiler.
fn compiler_arguments() -> Vec<String> {
    let expand = |argument: String| match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(listed)) => listed.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    };
    env::args_os()
        .filter_map(|argument| argument.into_string().ok())
        .flat_map(expand)
        .collect()
}

/// The last word counts, and without one they are on unless the build is optimised.
fn are_on(arguments: &[String]) -> bool {
    let (mut stated, mut is_optimised) = (None, false);
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        let option = match argument {
            "-O" => Some("opt-level=3"),
            "-C" | "--codegen" => arguments.next(),
            _ => argument
                .strip_prefix("-C")
                .or(argument.strip_prefix("--codegen=")),
        };
        let option = option.unwrap_or_default();
        let (name, value) = option.split_once('=').unwrap_or((option, "on"));
        match &*name.replace('_', "-") {
            "debug-assertions" => stated = Some(matches!(value, "y" | "yes" | "on" | "true")),
            "opt-level" => is_optimised = value != "0",
            _ => {}
        }
    }
    stated.unwrap_or(!is_optimised)
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_the_command_line_as_rustc_does() {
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
        for (line, are_on) in cases {
            let arguments: Vec<String> = line.split(' ').map(str::to_owned).collect();
            assert_eq!(super::are_on(&arguments), are_on, "{line}");
        }
    }
}
