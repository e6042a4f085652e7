//! Repeating an evaluation as often and as long as its input asks.

use super::Input;
use crate::Outcome;
use std::hint::black_box;
use std::time::{Duration, Instant};

const MOST_RUNS: usize = 100_000_000;
const MOST_SECONDS: f64 = 3600.0;

pub struct Runs {
    fewest: usize,
    shortest: Duration,
    timings: Vec<Duration>,
}

impl Runs {
    pub(super) fn asked_by(input: Input) -> Outcome<Self> {
        let mut runs = Self {
            fewest: 1,
            shortest: Duration::ZERO,
            timings: Vec::new(),
        };
        if input.has("min_runs") {
            runs.fewest = input.count("min_runs", 0..=MOST_RUNS)?;
        }
        if input.has("min_seconds") {
            let seconds = input.number("min_seconds")?;
            if !(0.0..=MOST_SECONDS).contains(&seconds) {
                return Err(format!("`min_seconds` must be from 0 to {MOST_SECONDS}"));
            }
            runs.shortest = Duration::from_secs_f64(seconds);
        }
        Ok(runs)
    }

    /// Runs `work` at least once, and returns its last result.
    pub fn time<R>(&mut self, work: impl Fn() -> R) -> R {
        let mut total = Duration::ZERO;
        loop {
            let start = Instant::now();
            let result = black_box(black_box(&work)());
            let elapsed = start.elapsed();
            self.timings.push(elapsed);
            total += elapsed;
            if self.timings.len() >= self.fewest && total >= self.shortest {
                return result;
            }
        }
    }

    pub(super) fn into_timings(self) -> Vec<Duration> {
        self.timings
    }
}
