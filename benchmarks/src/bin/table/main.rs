//! Prints what derivatives cost in time and memory, after checking them.

mod layout;
mod options;
mod peer;
mod scaling;
mod speed;

use benchmarks::memory::CountingAllocator;
use benchmarks::problem::Workload;
use benchmarks::{Outcome, everyday, problems, reference};
use options::{Options, USAGE};
use std::path::Path;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn check_references(folder: &Path, options: &Options) -> Outcome {
    for module in problems::MODULES {
        // GradBench checks `hello` without a file.
        if module.name != "hello" && options.selects_module(module.name) {
            let file = folder.join(format!("{}.json", module.name));
            let count = reference::check(module, &file)
                .map_err(|why| format!("{}: {why}", file.display()))?;
            eprintln!("{}: all {count} reference outputs match", module.name);
        }
    }
    Ok(())
}

fn run() -> Outcome {
    let options = Options::parse(std::env::args().skip(1))?;
    if options.help {
        println!("{USAGE}");
        return Ok(());
    }
    let selected = |workload: &&Workload| options.selects(workload.name);
    let problems: Vec<_> = problems::WORKLOADS
        .iter()
        .copied()
        .flatten()
        .filter(selected)
        .collect();
    let everyday: Vec<_> = everyday::WORKLOADS.iter().filter(selected).collect();
    let all = [problems.as_slice(), &everyday].concat();
    let checks_module = options.reference.is_some()
        && problems::MODULES
            .iter()
            .any(|module| options.selects(module.name));
    if all.is_empty() && !checks_module {
        return Err("no row of this build has such a name".into());
    }

    if let Some(folder) = &options.reference {
        check_references(folder, &options)?;
    }
    if options.check_only {
        return speed::check(&all, options.python);
    }
    if cfg!(debug_assertions) {
        return Err("timings need an optimised build: pass --release".into());
    }
    if options.scaling {
        return scaling::print(&all);
    }
    speed::print(&problems, &everyday, options.python)
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            eprintln!("error: {why}");
            ExitCode::FAILURE
        }
    }
}
