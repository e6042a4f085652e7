//! Timing on a noisy machine.

use crate::Outcome;
use std::hint::black_box;
use std::time::{Duration, Instant};

const FEWEST_ROUNDS: usize = 5;
const BUDGET: Duration = Duration::from_secs(2);
/// A short task repeats for this long, so that it is not timed in caches that another left cold.
const TURN: Duration = Duration::from_millis(10);

/// Does some work once and returns the seconds it took.
pub type Task<'a> = &'a dyn Fn() -> Outcome<f64>;

/// The time of one call, with the freeing of its result.
pub fn seconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    drop(black_box(black_box(work)()));
    start.elapsed().as_secs_f64()
}

/// The best time of each task that is present, in seconds.
///
/// The tasks take turns, so a slow spell hits all of them and leaves their ratios alone.
pub fn best_in_turns<const N: usize>(tasks: [Option<Task>; N]) -> Outcome<[Option<f64>; N]> {
    let mut best = [None::<f64>; N];
    let start = Instant::now();
    let mut rounds = 0;
    while rounds < FEWEST_ROUNDS || start.elapsed() < BUDGET {
        for (task, best) in tasks.iter().zip(&mut best) {
            let Some(task) = task else { continue };
            let turn = Instant::now();
            while best.is_none() || turn.elapsed() < TURN {
                *best = Some(task()?.min(best.unwrap_or(f64::INFINITY)));
            }
        }
        rounds += 1;
    }
    Ok(best)
}

/// [`best_in_turns`] for plain calls.
pub fn best_seconds<const N: usize>(calls: [&dyn Fn(); N]) -> [f64; N] {
    let tasks = calls.map(|call| move || Ok(seconds(call)));
    let best = best_in_turns(tasks.each_ref().map(|task| Some(task as Task)));
    best.expect("no task fails")
        .map(|best| best.expect("every task is present"))
}
