//! The command line.

use benchmarks::Outcome;
use std::path::PathBuf;

pub const USAGE: &str = "\
usage: table [OPTIONS] [NAME]...

  NAME                only the rows whose name starts with this, such as `gmm` or `det 9`
  --no-python         leave out JAX and PyTorch
  --reference FOLDER  first check against the reference outputs in this folder
  --scaling           show how time and memory grow with ten times the work
  --check             check results, and time nothing";

#[derive(Default)]
pub struct Options {
    names: Vec<String>,
    pub python: bool,
    pub reference: Option<PathBuf>,
    pub scaling: bool,
    pub check_only: bool,
    pub help: bool,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Outcome<Self> {
        let mut options = Self {
            python: true,
            ..Self::default()
        };
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--no-python" => options.python = false,
                "--reference" => {
                    let folder = arguments.next().ok_or("--reference needs a folder")?;
                    options.reference = Some(folder.into());
                }
                "--scaling" => options.scaling = true,
                "--check" => options.check_only = true,
                "--help" | "-h" => options.help = true,
                flag if flag.starts_with('-') => {
                    return Err(format!("unknown option {flag}\n\n{USAGE}"));
                }
                _ => options.names.push(argument),
            }
        }
        Ok(options)
    }

    pub fn selects(&self, row: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| row.starts_with(name))
    }

    /// The names of a module's rows start with its own.
    pub fn selects_module(&self, module: &str) -> bool {
        self.selects(module) || self.names.iter().any(|name| name.starts_with(module))
    }
}
