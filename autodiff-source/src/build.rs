//! How the user's crate is being compiled.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::command_line::CommandLine;

const LIBRARY: &str = "differentiate";

pub static BUILD: LazyLock<Build> = LazyLock::new(|| Build::of(CommandLine::of_this_process().0));

pub struct Build {
    /// `None` in an editor, which runs macros outside rustc.
    pub crate_root: Option<PathBuf>,
    pub edition: u32,
    /// Asking here, and not a `#[cfg]`, spares a debug build the writing and parsing of code that it would drop.
    pub has_debug_assertions: bool,
    /// Of a build without debug assertions.
    pub checks_overflow: bool,
    /// What `#[cfg]` may ask for, without spaces.
    pub options: HashSet<String>,
    /// The other crates that a path may begin with.
    pub crates: HashSet<String>,
    /// What the crate calls `differentiate`. Unlike a manifest, this knows which target is being built.
    pub library: String,
}

impl Build {
    pub fn of(arguments: Vec<String>) -> Build {
        let line = CommandLine(arguments);
        let (arguments, values) = (&line.0, |flag| line.values(flag));
        let sources = arguments
            .iter()
            .filter(|argument| argument.ends_with(".rs"));
        let crate_root = sources.map(PathBuf::from).find(|path| path.is_file());
        let edition = values("--edition").find_map(|year| year.parse().ok());
        let is_test = arguments.iter().any(|argument| argument == "--test");
        let options = values("--cfg").chain(is_test.then_some("test"));
        let crates =
            values("--extern").filter_map(|given| given.split('=').next()?.rsplit(':').next());
        Build {
            edition: edition.unwrap_or(if crate_root.is_some() { 2015 } else { 2024 }),
            crate_root,
            has_debug_assertions: line.has_debug_assertions(),
            checks_overflow: line.checks_overflow(),
            options: options.map(|option| option.replace(' ', "")).collect(),
            crates: crates
                .chain(["std", "core", "alloc"])
                .map(str::to_owned)
                .collect(),
            library: library(&line).unwrap_or(LIBRARY).to_owned(),
        }
    }
}

/// The `name` of `--extern name=../libdifferentiate-hash.rlib`, preferring the package's own.
fn library(line: &CommandLine) -> Option<&str> {
    let is_library = |file: &str| {
        let stem = Path::new(file).file_stem().and_then(|stem| stem.to_str());
        stem.and_then(|stem| stem.strip_prefix("lib")?.split('-').next()) == Some(LIBRARY)
    };
    line.values("--extern")
        .filter_map(|given| given.split_once('='))
        .filter(|(_, file)| is_library(file))
        .filter_map(|(name, _)| name.rsplit(':').next())
        .min_by_key(|name| *name != LIBRARY)
}

#[cfg(test)]
mod tests {
    use super::Build;

    fn build(line: &str) -> Build {
        Build::of(line.split(' ').map(str::to_owned).collect())
    }

    #[test]
    fn the_root_is_the_source_file() {
        let root = build("rustc --out-dir site.rs src/lib.rs").crate_root;
        assert_eq!(root, Some("src/lib.rs".into()));
    }

    #[test]
    fn the_library_has_the_name_that_it_is_linked_under() {
        let renamed = "rustc --extern a=d/libdifferentiate_more-1.rlib --extern priv:ad=d/libdifferentiate-2.rmeta";
        assert_eq!(build(renamed).library, "ad");
        let both = "rustc --extern=old=libdifferentiate-1.rlib --extern=differentiate=libdifferentiate-2.rlib";
        assert_eq!(build(both).library, "differentiate");
        assert_eq!(build("rustc --extern proc_macro").library, "differentiate");
    }
}
