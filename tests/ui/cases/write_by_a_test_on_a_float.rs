use differentiate::prelude::*;

trait Shrink {
    fn has_shrunk(&mut self) -> bool;
}

impl Shrink for f64 {
    fn has_shrunk(&mut self) -> bool {
        *self *= 0.5;
        true
    }
}

#[differentiate]
fn shrunk(mut x: f64) -> f64 {
    let is_done = x.has_shrunk();
    if is_done { x } else { 0.0 }
}

fn main() {}
