//! What the benchmark programs share.

pub mod memory;
pub mod random;
pub mod reference;
pub mod timing;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// A result whose error is a message for the person at the terminal.
pub type Outcome<T = ()> = Result<T, String>;

/// Runs a program that takes one optional argument, the folder of reference outputs.
pub fn run(program: impl FnOnce(Option<&Path>) -> Outcome) -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let outcome = match arguments.as_slice() {
        [] => program(None),
        [folder] => program(Some(folder)),
        _ => Err("expected at most one argument, a folder of reference outputs".into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("error: {problem}");
            ExitCode::FAILURE
        }
    }
}
