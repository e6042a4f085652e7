//! Prints what the derivatives of gmm and llsq cost in time and memory, after checking them.

mod gmm;
mod llsq;
mod problem;

use benchmarks::memory::{CountingAllocator, peak_bytes};
use benchmarks::timing::best_seconds;
use benchmarks::{Outcome, reference};
use gmm::Gmm;
use llsq::Llsq;
use problem::{Problem, check_against_differences, direction};
use std::hint::black_box;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const HEADINGS: [&str; 7] = [
    "problem",
    "plain, ms",
    "gradient ÷ plain",
    "jvp ÷ plain",
    "hvp ÷ gradient",
    "gradient KiB at n",
    "KiB at 10n",
];

fn print_row(cells: [impl AsRef<str>; 7]) {
    print!("| {:<18} |", cells[0].as_ref());
    for (cell, heading) in cells.iter().zip(HEADINGS).skip(1) {
        print!(" {:>1$} |", cell.as_ref(), heading.chars().count());
    }
    println!();
}

fn gradient_kibibytes(problem: &impl Problem) -> f64 {
    peak_bytes(|| drop(black_box(problem.gradient(problem.start())))) as f64 / 1024.0
}

/// Adds a row for the problem that `with_points` builds for `n` data points.
fn measure<P: Problem>(name: &str, n: usize, with_points: impl Fn(usize) -> P) -> Outcome {
    let name = format!("{name} n{n}");
    let problem = with_points(n);
    check_against_differences(&problem).map_err(|why| format!("{name}: {why}"))?;

    let (x, v) = (problem.start(), &direction(&problem));
    let [plain, gradient, jvp, hvp] = best_seconds([
        &|| _ = black_box(problem.value(black_box(x))),
        &|| _ = black_box(problem.gradient(black_box(x))),
        &|| _ = black_box(problem.jvp(black_box(x), v)),
        &|| _ = black_box(problem.hvp(black_box(x), v)),
    ]);
    print_row([
        name,
        format!("{:.3}", 1e3 * plain),
        format!("{:.2}", gradient / plain),
        format!("{:.2}", jvp / plain),
        format!("{:.2}", hvp / gradient),
        format!("{:.1}", gradient_kibibytes(&problem)),
        format!("{:.1}", gradient_kibibytes(&with_points(10 * n))),
    ]);
    Ok(())
}

fn main() -> ExitCode {
    benchmarks::run(|folder| {
        if folder.is_some() {
            reference::check(folder, "gmm", gmm::judge)?;
            reference::check(folder, "llsq", llsq::judge)?;
        }
        if cfg!(debug_assertions) {
            return Err("timings need an optimised build: pass --release".into());
        }
        print_row(HEADINGS);
        print_row(HEADINGS.map(|heading| "-".repeat(heading.chars().count())));
        measure("gmm d10 k5", 1000, |n| Gmm::random(10, 5, n))?;
        measure("gmm d32 k50", 1000, |n| Gmm::random(32, 50, n))?;
        measure("llsq m128", 256, |n| Llsq::random(128, n))?;
        measure("llsq m128", 16392, |n| Llsq::random(128, n))
    })
}
