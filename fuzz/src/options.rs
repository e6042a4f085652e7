//! The command line.

use crate::program::{Program, Style};
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub const USAGE: &str = "options: [--count N] [--seed N] [--batch N] [--second] [--release] \
    [--fast-path] [--optimiser] [--long] [--nests] [--print] [--tolerance X] [--library DIR] [--work DIR]";

pub struct Options {
    pub count: u64,
    pub seed: u64,
    pub batch: usize,
    pub second: bool,
    /// Cargo's name for it.
    pub profile: &'static str,
    /// Whether to compile and check the optimiser's code alone.
    pub optimiser: bool,
    pub style: Style,
    pub print: bool,
    pub tolerance: f64,
    pub library: PathBuf,
    pub work: PathBuf,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self, String> {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut options = Self {
            count: 200,
            seed: 0,
            batch: 50,
            second: false,
            profile: "dev",
            optimiser: false,
            style: Style::Short,
            print: false,
            tolerance: 1e-9,
            library: here.join(".."),
            work: here.join("target/work"),
        };
        while let Some(flag) = arguments.next() {
            match flag.as_str() {
                "--count" => options.count = value(&flag, arguments.next())?,
                "--seed" => options.seed = value(&flag, arguments.next())?,
                "--batch" => options.batch = value(&flag, arguments.next())?,
                "--second" => options.second = true,
                "--release" => options.profile = "release",
                "--fast-path" => options.profile = "fast-path",
                "--optimiser" => options.optimiser = true,
                "--long" => options.style = Style::Long,
                "--nests" => options.style = Style::Nests,
                "--print" => options.print = true,
                "--tolerance" => options.tolerance = value(&flag, arguments.next())?,
                "--library" => options.library = value(&flag, arguments.next())?,
                "--work" => options.work = value(&flag, arguments.next())?,
                _ => return Err(format!("unknown option {flag}")),
            }
        }
        if options.batch == 0 {
            return Err("--batch must be at least 1".into());
        }
        if options.optimiser && options.profile == "dev" {
            options.profile = "optimiser";
        }
        Ok(options)
    }

    pub fn program(&self, seed: u64) -> Program {
        Program::generate(seed, self.style, self.optimiser)
    }
}

fn value<T: FromStr>(flag: &str, text: Option<String>) -> Result<T, String> {
    let text = text.ok_or_else(|| format!("{flag} needs a value"))?;
    text.parse().map_err(|_| format!("{flag} cannot be {text}"))
}
