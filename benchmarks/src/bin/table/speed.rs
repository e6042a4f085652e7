//! The main tables: each derivative beside its plain function and its rivals.

use crate::layout::{Table, figure, kibibytes, milliseconds};
use crate::peer::{Loaded, Peers};
use benchmarks::memory::{peak_bytes, warm_allocations};
use benchmarks::problem::{Objective, Problem, Scale, Workload};
use benchmarks::timing::{Task, best_in_turns, seconds};
use benchmarks::{Outcome, check, everyday};
use std::hint::black_box;

/// A peer that takes longer than this keeps the time of its checked run.
const SLOW_SECONDS: f64 = 2.0;

/// Best times in seconds, and uses of memory.
struct Measured {
    plain: f64,
    gradient: f64,
    /// By hand, JAX and PyTorch.
    rivals: [Option<f64>; 3],
    jvp_and_hvp: Option<(f64, f64)>,
    plain_bytes: usize,
    gradient_bytes: usize,
    /// Of the plain function and of `grad_into`.
    allocations: Option<(usize, usize)>,
}

fn checked<'a>(problem: &dyn Problem, peers: &'a Peers) -> Outcome<[Option<Loaded<'a>>; 2]> {
    problem.check_against_differences()?;
    peers.load_and_compare(problem)
}

fn allocations(objective: &dyn Objective) -> (usize, usize) {
    let x = objective.start();
    let mut gradient = vec![0.0; x.len()];
    (
        warm_allocations(|| _ = black_box(objective.value(x))),
        warm_allocations(|| _ = black_box(objective.grad_into(x, &mut gradient))),
    )
}

fn measure(problem: &dyn Problem, peers: &Peers) -> Outcome<Measured> {
    let loaded = checked(problem, peers)?;
    let peer_tasks = loaded.each_ref().map(|peer| {
        let peer = peer
            .as_ref()
            .filter(|peer| peer.first_seconds < SLOW_SECONDS)?;
        Some(|| peer.run())
    });
    let by_hand = problem
        .by_hand()
        .map(|_| || Ok(seconds(|| problem.by_hand())));
    let x = problem.objective().map_or(&[][..], Objective::start);
    let v = &check::direction(x.len());
    let products = problem.objective().and_then(Objective::products);
    let jvp = products.map(|products| || Ok(seconds(|| products.jvp(x, v))));
    let hvp = products.map(|products| || Ok(seconds(|| products.hvp(x, v))));

    let [plain, gradient, by_hand, jax, torch, jvp, hvp] = best_in_turns([
        Some(&|| Ok(seconds(|| problem.plain()))),
        Some(&|| Ok(seconds(|| problem.differentiate()))),
        task(&by_hand),
        task(&peer_tasks[0]),
        task(&peer_tasks[1]),
        task(&jvp),
        task(&hvp),
    ])?;
    let [jax_once, torch_once] = loaded
        .each_ref()
        .map(|peer| peer.as_ref().map(|peer| peer.first_seconds));
    Ok(Measured {
        plain: plain.expect("always timed"),
        gradient: gradient.expect("always timed"),
        rivals: [by_hand, jax.or(jax_once), torch.or(torch_once)],
        jvp_and_hvp: jvp.zip(hvp),
        plain_bytes: peak_bytes(|| _ = black_box(problem.plain())),
        gradient_bytes: peak_bytes(|| problem.differentiate()),
        allocations: problem.objective().map(allocations),
    })
}

fn task(work: &Option<impl Fn() -> Outcome<f64>>) -> Option<Task<'_>> {
    work.as_ref().map(|work| work as Task)
}

fn target_cell(ratio: f64, target: f64) -> String {
    format!("{target} {}", if ratio <= target { '✓' } else { '✗' })
}

fn print_rows(title: &str, workloads: &[&Workload], peers: &Peers) -> Outcome<Vec<Measured>> {
    let mut rows = Vec::new();
    if workloads.is_empty() {
        return Ok(rows);
    }
    let table = Table::begin(
        title,
        [
            "plain ms",
            "gradient ms",
            "÷ plain",
            "target",
            "by hand ms",
            "JAX ms",
            "PyTorch ms",
            "plain KiB",
            "gradient KiB",
            "plain allocs",
            "grad_into allocs",
        ],
    );
    for workload in workloads {
        let row = measure(&*(workload.build)(Scale::Usual), peers)
            .map_err(|why| format!("{}: {why}", workload.name))?;
        let ratio = row.gradient / row.plain;
        let [by_hand, jax, torch] = row
            .rivals
            .map(|time| time.map(milliseconds).unwrap_or_default());
        let counts = row
            .allocations
            .map(|(plain, gradient)| (plain.to_string(), gradient.to_string()));
        let (plain_allocations, gradient_allocations) = counts.unwrap_or_default();
        table.row(
            workload.name,
            [
                milliseconds(row.plain),
                milliseconds(row.gradient),
                figure(ratio),
                workload
                    .target
                    .map_or_else(String::new, |target| target_cell(ratio, target)),
                by_hand,
                jax,
                torch,
                kibibytes(row.plain_bytes),
                kibibytes(row.gradient_bytes),
                plain_allocations,
                gradient_allocations,
            ],
        );
        rows.push(row);
    }
    Ok(rows)
}

fn print_products(workloads: &[&Workload], rows: &[Measured]) {
    let mut table = None;
    for (workload, row) in workloads.iter().zip(rows) {
        if let Some((jvp, hvp)) = row.jvp_and_hvp {
            table
                .get_or_insert_with(|| {
                    Table::begin("Other modes", ["jvp ÷ plain", "hvp ÷ gradient"])
                })
                .row(
                    workload.name,
                    [figure(jvp / row.plain), figure(hvp / row.gradient)],
                );
        }
    }
}

pub fn print(problems: &[&Workload], programs: &[&Workload], python: bool) -> Outcome {
    let peers = Peers::start(python && !problems.is_empty());
    let rows = print_rows("GradBench", problems, &peers)?;
    print_products(problems, &rows);

    let rows = print_rows("Everyday", programs, &peers)?;
    if rows.len() > 1 {
        let logs = rows.iter().map(|row| (row.gradient / row.plain).ln());
        let mean = (logs.sum::<f64>() / rows.len() as f64).exp();
        let target = target_cell(mean, everyday::MEAN_TARGET);
        println!(
            "\nGeometric mean of {} ratios: {mean:.2}, target {target}",
            rows.len()
        );
    }
    Ok(())
}

/// The checks that come before the timings, alone.
pub fn check(workloads: &[&Workload], python: bool) -> Outcome {
    let peers = Peers::start(python && !workloads.is_empty());
    for workload in workloads {
        let loaded = checked(&*(workload.build)(Scale::Usual), &peers)
            .map_err(|why| format!("{}: {why}", workload.name))?;
        let names = loaded.iter().flatten().map(Loaded::name);
        let judges: Vec<&str> = ["finite differences"].into_iter().chain(names).collect();
        println!("{}: agrees with {}", workload.name, judges.join(", "));
    }
    Ok(())
}
