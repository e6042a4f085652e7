//! Checks the derivatives of random programs against hyper-dual numbers. See `README.md`.

mod campaign;
mod manifest;
mod options;
mod program;
mod project;
mod random;
mod tally;

use options::{Options, USAGE};
use std::process::ExitCode;

fn main() -> ExitCode {
    let options = match Options::parse(std::env::args().skip(1)) {
        Ok(options) => options,
        Err(problem) => {
            eprintln!("{problem}\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    let seeds: Vec<u64> = (options.seed..options.seed.saturating_add(options.count)).collect();
    if options.print {
        for seed in seeds {
            println!("{}", options.program(seed).annotated(options.second));
        }
        return ExitCode::SUCCESS;
    }
    match campaign::run(&options, &seeds) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(problem) => {
            eprintln!("{problem}");
            ExitCode::from(2)
        }
    }
}
