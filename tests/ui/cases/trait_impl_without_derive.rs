use differentiate::prelude::*;

#[differentiate]
trait Filter {
    fn step(&mut self, x: f64) -> f64;
}

struct Smoother { level: f64 }

#[differentiate]
impl Filter for Smoother {
    fn step(&mut self, x: f64) -> f64 {
        self.level = 0.5 * (self.level + x);
        self.level
    }
}

fn main() {}
