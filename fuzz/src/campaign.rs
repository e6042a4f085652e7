//! Runs seeds in batches, and lays each failure at one program's door.

use crate::options::Options;
use crate::project::Project;
use crate::tally::Tally;
use std::io;

const REPORTED_LINES: usize = 6;
const REPORTED_WIDTH: usize = 400;

/// Returns whether every program passed.
pub fn run(options: &Options, seeds: &[u64]) -> io::Result<bool> {
    let project = Project::create(options)?;
    // Otherwise a broken library would be blamed on every program in turn.
    if let Some(errors) = project.build(&[])? {
        return Err(io::Error::other(format!(
            "the library does not build:\n{errors}"
        )));
    }
    let mut tally = Tally::default();
    for batch in seeds.chunks(options.batch) {
        for &seed in batch {
            project.add(seed)?;
        }
        check(&project, batch, &mut tally)?;
        println!("{}", tally.progress(seeds.len()));
    }
    if options.profile != "dev" {
        print!("{}", tally.of_the_optimiser(options.optimiser));
    }
    Ok(tally.passed == seeds.len())
}

fn check(project: &Project, seeds: &[u64], tally: &mut Tally) -> io::Result<()> {
    if seeds.is_empty() {
        return Ok(());
    }
    let Some(errors) = project.build(seeds)? else {
        return seeds
            .iter()
            .try_for_each(|&seed| execute(project, seed, tally));
    };
    let mut remaining = Vec::new();
    for &seed in seeds {
        let mut own = errors_of(seed, &errors);
        if own.is_empty() && seeds.len() == 1 {
            own.clone_from(&errors);
        }
        if own.is_empty() {
            remaining.push(seed);
        } else {
            tally.not_compiling += 1;
            report("DOES NOT COMPILE", project, seed, &own);
        }
    }
    if remaining.len() < seeds.len() {
        return check(project, &remaining, tally);
    }
    // No error names a program, as when the compiler crashes: bisect.
    let (left, right) = seeds.split_at(seeds.len() / 2);
    check(project, left, tally)?;
    check(project, right, tally)
}

fn errors_of(seed: u64, errors: &str) -> String {
    let files = [format!("seed_{seed}.rs:"), format!("oracle_{seed}.rs:")];
    let own = |line: &&str| files.iter().any(|file| line.contains(file)) && line.contains("error");
    errors.lines().filter(own).collect::<Vec<_>>().join("\n")
}

fn execute(project: &Project, seed: u64, tally: &mut Tally) -> io::Result<()> {
    match project.execute(seed)? {
        Ok(verdict) => {
            tally.pass(verdict);
            project.remove(seed)?;
        }
        Err(details) => {
            tally.failed += 1;
            report("FAILED", project, seed, &details);
        }
    }
    Ok(())
}

fn report(verdict: &str, project: &Project, seed: u64, details: &str) {
    println!("{verdict} seed {seed}: {}", project.source(seed).display());
    for line in details.trim().lines().take(REPORTED_LINES) {
        println!("    {line:.REPORTED_WIDTH$}");
    }
}
