use differentiate::prelude::*;

struct Queue;

impl Queue {
    fn take(&self) {}
}

#[differentiate]
fn emptied(slot: &mut Option<f64>) -> bool {
    match slot {
        Some(value) => std::mem::take(value) > 0.0,
        None => false,
    }
}

fn main() {}
