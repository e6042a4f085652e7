//! One forward and backward step of three dense networks, in `f32` on one thread, beside three peers.

mod arrays;
mod candle;
mod contestant;
mod problem;
mod python;
mod tensors;

use contestant::{Contestant, Result};
use problem::Problem;
use std::env;
use std::time::{Duration, Instant};

const FEWEST_ROUNDS: usize = 10;
const BUDGET: Duration = Duration::from_secs(10);
/// Long enough for the clock, and short enough to fit between interruptions.
const TURN_SECONDS: f64 = 2e-3;
/// Relative to the largest entry.
const TOLERANCE: f64 = 1e-4;

type Named<'a> = (&'static str, Box<dyn Contestant + 'a>);

fn main() -> Result<()> {
    let interpreter = env::var("PYTHON").unwrap_or_else(|_| "python3".into());
    let filter = env::args().nth(1).unwrap_or_default();
    println!("| Network | Library | µs | ÷ best peer |\n|---|---|--:|--:|");
    for problem in Problem::all() {
        if problem.name().starts_with(&filter) {
            compare(&problem, &interpreter)?;
        }
    }
    Ok(())
}

fn compare(problem: &Problem, interpreter: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    problem.save(folder)?;
    let python = |library| python::Peer::start(interpreter, library, problem, folder);
    let mut contestants: Vec<Named> = vec![
        ("PyTorch", Box::new(python("torch")?)),
        ("JAX", Box::new(python("jax")?)),
        ("candle", Box::new(candle::Network::load(problem, folder)?)),
    ];
    let peers = contestants.len();
    contestants.push(("`Tensor`", Box::new(tensors::Network(problem))));
    if let Some(network) = arrays::Network::new(problem) {
        contestants.push(("plain arrays", Box::new(network)));
    }

    check_agreement(&mut contestants)?;
    let best = best_seconds(&mut contestants)?;
    let best_peer = best[..peers].iter().copied().fold(f64::INFINITY, f64::min);
    for ((name, _), seconds) in contestants.iter().zip(best) {
        let (network, ratio) = (problem.name(), seconds / best_peer);
        println!("| {network} | {name} | {:.2} | {ratio:.3} |", seconds * 1e6);
    }
    Ok(())
}

/// Compares every loss and gradient with the first contestant's.
fn check_agreement(contestants: &mut [Named]) -> Result<()> {
    let ((judge, first), others) = contestants.split_first_mut().ok_or("no contestants")?;
    let (loss, gradient) = first.outcome()?;
    for (name, other) in others {
        let found = other.outcome()?;
        if !agree(&[found.0], &[loss]) || !agree(&found.1, &gradient) {
            return Err(format!("{name} disagrees with {judge}").into());
        }
    }
    Ok(())
}

fn agree(found: &[f64], expected: &[f64]) -> bool {
    let largest = expected.iter().fold(0.0, |most, x| x.abs().max(most));
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= TOLERANCE * largest;
    found.len() == expected.len() && found.iter().zip(expected).all(is_close)
}

/// The contestants take turns, so a slow spell hits all of them and leaves their ratios alone.
fn best_seconds(contestants: &mut [Named]) -> Result<Vec<f64>> {
    let mut best = vec![f64::INFINITY; contestants.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < FEWEST_ROUNDS || start.elapsed() < BUDGET {
        for ((_, contestant), best) in contestants.iter_mut().zip(&mut best) {
            let steps = ((TURN_SECONDS / *best) as u32).max(1);
            // Refills the caches after the others' turns.
            contestant.seconds(1)?;
            *best = best.min(contestant.seconds(steps)? / f64::from(steps));
        }
        rounds += 1;
    }
    Ok(best)
}
