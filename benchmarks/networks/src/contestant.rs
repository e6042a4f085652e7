//! What the benchmark asks of each library.

use cpu_time::ProcessTime;
use std::hint::black_box;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub trait Contestant {
    /// The loss, and its gradient by each layer's weight and bias in turn.
    fn outcome(&mut self) -> Result<(f64, Vec<f64>)>;
    /// The processor time that `steps` steps take.
    fn seconds(&mut self, steps: u32) -> Result<f64>;
}

pub fn time<R>(steps: u32, step: impl Fn() -> R) -> f64 {
    let start = ProcessTime::now();
    for _ in 0..steps {
        black_box(black_box(&step)());
    }
    start.elapsed().as_secs_f64()
}
