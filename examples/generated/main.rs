//! Prints six short functions, each with the code that is generated for it.
//!
//! That code is also in this folder, as `NAME.generated.rs`. `--write` brings those files up to date.

mod branch;
mod call;
mod r#loop;
mod straight;
mod r#struct;
mod tensor;

use std::{fs, io, path::PathBuf};

const LISTINGS: [(&str, &str); 6] = [
    ("straight", straight::wave::SOURCE),
    ("branch", branch::huber::SOURCE),
    ("loop", r#loop::squared_error::SOURCE),
    ("struct", r#struct::force::SOURCE),
    ("call", call::distance::SOURCE),
    ("tensor", tensor::activity::SOURCE),
];

fn file(name: &str, extension: &str) -> PathBuf {
    format!(
        "{}/examples/generated/{name}.{extension}",
        env!("CARGO_MANIFEST_DIR")
    )
    .into()
}

fn main() -> io::Result<()> {
    let writes = std::env::args().any(|argument| argument == "--write");
    for (name, listing) in LISTINGS {
        println!("{}\n{listing}", fs::read_to_string(file(name, "rs"))?);
        if writes {
            fs::write(file(name, "generated.rs"), listing)?;
        }
    }
    Ok(())
}

#[test]
fn the_files_are_current() {
    for (name, listing) in LISTINGS {
        let stored = fs::read_to_string(file(name, "generated.rs")).unwrap();
        assert_eq!(stored, listing, "run this example with `--write`");
    }
}

#[test]
fn the_readme_is_current() {
    assert!(include_str!("../../README.md").contains(straight::wave::SOURCE));
}
