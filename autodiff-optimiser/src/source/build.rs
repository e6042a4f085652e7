//! How the user's crate is being compiled. A macro runs inside the compiler, whose command line has
//! this under any build tool.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

pub static BUILD: LazyLock<Build> = LazyLock::new(|| {
    let expand = |argument: String| match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(listed)) => listed.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    };
    let arguments = env::args_os().filter_map(|argument| argument.into_string().ok());
    Build::of(&arguments.flat_map(expand).collect::<Vec<_>>())
});

pub struct Build {
    pub crate_root: Option<PathBuf>,
    pub checks_overflow: bool,
}

impl Build {
    fn of(arguments: &[String]) -> Build {
        let overflow_checks = |argument: &String| {
            let option = argument.replace('_', "-");
            let option = option
                .trim_start_matches("-C")
                .trim_start_matches("--codegen=");
            let value = option.strip_prefix("overflow-checks")?;
            Some(!["=n", "=no", "=off", "=false"].contains(&value))
        };
        let sources = arguments
            .iter()
            .filter(|argument| argument.ends_with(".rs"));
        Build {
            crate_root: sources.map(PathBuf::from).find(|path| path.is_file()),
            checks_overflow: arguments.iter().rev().find_map(overflow_checks) == Some(true),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Build;

    fn build(line: &str) -> Build {
        Build::of(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn the_last_word_on_overflow_counts() {
        assert!(!build("rustc -C opt-level=3").checks_overflow);
        assert!(build("rustc -C overflow-checks=on").checks_overflow);
        assert!(build("rustc -C overflow-checks=off -Coverflow_checks").checks_overflow);
        assert!(!build("rustc -C overflow-checks --codegen=overflow-checks=no").checks_overflow);
    }

    #[test]
    fn the_root_is_the_source_file() {
        let root = build("rustc --out-dir site.rs src/lib.rs").crate_root;
        assert_eq!(root, Some("src/lib.rs".into()));
    }
}
