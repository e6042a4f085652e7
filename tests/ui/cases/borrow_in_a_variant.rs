use differentiate::prelude::*;

enum Target<'a> {
    Gain(&'a mut f64),
}

fn damp(Target::Gain(gain): Target) -> bool {
    *gain *= 0.5;
    true
}

#[differentiate]
fn damped(mut x: f64) -> f64 {
    let is_done = damp(Target::Gain(&mut x));
    if is_done { x } else { 0.0 }
}

fn main() {}
