//! Timing on a noisy machine.

use std::time::{Duration, Instant};

const FEWEST_ROUNDS: usize = 5;
const BUDGET: Duration = Duration::from_secs(2);

/// The best time of each task, in seconds.
///
/// The tasks take turns, so a slow spell hits all of them and leaves their ratios alone.
pub fn best_seconds<const N: usize>(tasks: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    let start = Instant::now();
    let mut rounds = 0;
    while rounds < FEWEST_ROUNDS || start.elapsed() < BUDGET {
        for (task, best) in tasks.iter().zip(&mut best) {
            let before = Instant::now();
            task();
            *best = best.min(before.elapsed().as_secs_f64());
        }
        rounds += 1;
    }
    best
}
