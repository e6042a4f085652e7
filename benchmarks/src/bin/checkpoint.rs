//! What `#[checkpoint]` saves and costs on a simulation of 1,000 values over 10,000 steps.

use benchmarks::memory::{CountingAllocator, peak_bytes};
use differentiate::prelude::*;
use std::hint::black_box;
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const CELLS: usize = 1_000;
const STEPS: usize = 10_000;
const ROUNDS: usize = 7;

/// A reaction-diffusion equation on a line, with `$mark` on its time loop.
macro_rules! simulation {
    ($name:ident $(, #[$mark:ident])?) => {
        #[differentiate]
        fn $name(start: &[f64], growth: f64, steps: usize) -> f64 {
            let mut u = start.to_vec();
            let mut next = u.clone();
            $(#[$mark])?
            for _ in 0..steps {
                for i in 1..u.len() - 1 {
                    let spread = 0.2 * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
                    next[i] = u[i] + spread + growth * u[i] * (1.0 - u[i]);
                }
                std::mem::swap(&mut u, &mut next);
            }
            u.iter().map(|u| u * u).sum()
        }
    };
}

simulation!(stored);
simulation!(checkpointed, #[checkpoint]);

fn main() {
    let start: Vec<f64> = (0..CELLS)
        .map(|i| 0.3 + 0.2 * (0.05 * i as f64).sin())
        .collect();
    let gradients: [&(dyn Fn() -> (Vec<f64>, f64) + Sync); 2] =
        [&|| stored::grad(black_box(&start), 1e-4, STEPS), &|| {
            checkpointed::grad(black_box(&start), 1e-4, STEPS)
        }];
    assert_eq!(gradients[0](), gradients[1](), "the gradients differ");

    // The two take turns, so a slow spell hits both.
    let mut seconds = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (gradient, best) in gradients.iter().zip(&mut seconds) {
            let before = Instant::now();
            black_box(gradient());
            *best = best.min(before.elapsed().as_secs_f64());
        }
    }
    let bytes = gradients.map(|gradient| peak_bytes(|| drop(gradient())) as f64);

    println!("{:14}{:>10}{:>14}", "", "time", "peak memory");
    for (row, name) in ["stored", "checkpointed"].iter().enumerate() {
        println!(
            "{name:14}{:7.1} ms{:11.1} MB",
            seconds[row] * 1e3,
            bytes[row] / 1e6
        );
    }
    println!(
        "the same gradient, in {:.2} times the time and 1/{:.0} of the memory",
        seconds[1] / seconds[0],
        bytes[0] / bytes[1]
    );
}
