use differentiate::prelude::*;

trait Halt {
    fn halts_at(&mut self, step: f64) -> bool;
}

impl Halt for f64 {
    fn halts_at(&mut self, step: f64) -> bool { *self = step; true }
}

#[differentiate]
fn stepped(x: f64, rule: &mut dyn Halt) -> f64 {
    let halts = rule.halts_at(x);
    if halts { x } else { 0.0 }
}

fn main() {}
