//! The manifests of the scratch project, whose settings decide what a program costs to build.

use crate::options::Options;
use std::io;
use std::path::{self, Path};

/// Each with its directory in the project.
pub fn manifests(options: &Options) -> io::Result<Vec<(&'static str, String)>> {
    let (library, here) = (
        path::absolute(&options.library)?,
        Path::new(env!("CARGO_MANIFEST_DIR")),
    );
    let oracle = format!("oracle = {{ path = {:?} }}", here.join("oracle"));
    let with_features = |path: &Path| {
        format!("{{ path = {path:?}, default-features = false, features = [\"rayon\"] }}")
    };
    let (differentiate, profiles) = match (options.optimiser, options.profile) {
        (false, _) => (with_features(&library), ""),
        (true, "release") => (
            r#"{ package = "stand-in", path = "stand-in", features = ["release"] }"#.into(),
            QUICK_MACROS,
        ),
        (true, _) => (
            r#"{ package = "stand-in", path = "stand-in" }"#.into(),
            QUICK_MACROS,
        ),
    };
    let batch = format!(
        "{}differentiate = {differentiate}\n{oracle}\nrayon = \"1\"\n\
         references = {{ path = \"references\" }}\n{PROFILES}{profiles}",
        package("batch")
    );
    let stand_in = format!(
        "{}autodiff-optimiser = {{ path = {:?} }}\nautodiff-runtime = {}\n\
         stand-in-macros = {{ path = {:?} }}\n\n[lib]\npath = {:?}\n\n[features]\nrelease = []\n",
        package("stand-in"),
        library.join("autodiff-optimiser"),
        with_features(&library.join("autodiff-runtime")),
        here.join("stand-in"),
        here.join("stand-in/src/library.rs"),
    );
    Ok(vec![
        (".", batch),
        ("references", format!("{}{oracle}\n", package("references"))),
        ("stand-in", stand_in),
    ])
}

fn package(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[dependencies]\n")
}

/// The optimiser checks its own work where it is built with debug assertions.
const PROFILES: &str = r#"
[workspace]

[profile.dev]
debug = false
incremental = false
package.oracle.opt-level = 2

[profile.fast-path]
inherits = "release"
opt-level = 0
overflow-checks = true
package.oracle.opt-level = 2
package.autodiff-optimiser.debug-assertions = true

[profile.optimiser]
inherits = "fast-path"
overflow-checks = false
codegen-units = 1
panic = "abort"

[profile.release]
package.autodiff-optimiser.debug-assertions = true
package.references.opt-level = 0
"#;

const QUICK_MACROS: &str = "
[profile.dev.build-override]
opt-level = 2

[profile.release.build-override]
opt-level = 2
";
