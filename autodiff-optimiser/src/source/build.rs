//! How the user's crate is being compiled. A macro runs inside the compiler, whose command line has
//! this under any build tool.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

const LIBRARY: &str = "differentiate";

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
    /// What `#[cfg]` may ask for, without spaces.
    pub options: HashSet<String>,
    /// The other crates that a path may begin with.
    pub crates: HashSet<String>,
    /// What the crate calls `differentiate`.
    pub library: String,
    /// Whether imports begin at the crate's root.
    pub is_of_2015: bool,
}

impl Build {
    pub fn of(arguments: &[String]) -> Build {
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
        let values = |flag: &'static str| {
            arguments
                .windows(2)
                .filter_map(move |pair| match pair[0] == flag {
                    true => Some(&*pair[1]),
                    false => pair[1].strip_prefix(flag)?.strip_prefix('='),
                })
        };
        let is_test = arguments.iter().any(|argument| argument == "--test");
        let options = values("--cfg").chain(is_test.then_some("test"));
        let crates =
            values("--extern").filter_map(|given| given.split('=').next()?.rsplit(':').next());
        let is_library = |(_, file): &(&str, &str)| {
            let stem = Path::new(file).file_stem().and_then(|stem| stem.to_str());
            stem.is_some_and(|stem| stem.split('-').next() == Some("libdifferentiate"))
        };
        let library = values("--extern")
            .filter_map(|given| given.split_once('='))
            .filter(is_library);
        let library = library.filter_map(|(name, _)| name.rsplit(':').next());
        Build {
            library: library
                .min_by_key(|name| *name != LIBRARY)
                .unwrap_or(LIBRARY)
                .to_owned(),
            options: options.map(|option| option.replace(' ', "")).collect(),
            crates: crates
                .chain(["std", "core", "alloc"])
                .map(str::to_owned)
                .collect(),
            is_of_2015: values("--edition").all(|edition| edition == "2015"),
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
