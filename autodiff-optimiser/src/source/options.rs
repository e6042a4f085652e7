//! What the optimiser needs of rustc's command line.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use autodiff_facts::command_line::{COMMAND_LINE, CommandLine};

const LIBRARY: &str = "differentiate";

pub static BUILD: LazyLock<Build> = LazyLock::new(|| Build::of(&COMMAND_LINE));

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
    pub fn of(line: &CommandLine) -> Build {
        let (arguments, values) = (&line.0, |flag| line.values(flag));
        let sources = arguments
            .iter()
            .filter(|argument| argument.ends_with(".rs"));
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
            checks_overflow: line.checks_overflow(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Build, CommandLine};

    fn build(line: &str) -> Build {
        Build::of(&CommandLine(line.split(' ').map(str::to_owned).collect()))
    }

    #[test]
    fn the_root_is_the_source_file() {
        let root = build("rustc --out-dir site.rs src/lib.rs").crate_root;
        assert_eq!(root, Some("src/lib.rs".into()));
    }
}
