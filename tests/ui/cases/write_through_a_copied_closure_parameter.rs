use differentiate::prelude::*;

#[differentiate]
fn halve(value: &mut f64) -> bool {
    *value *= 0.5;
    true
}

#[differentiate]
fn apply(value: &mut f64, f: impl Fn(&mut f64) -> f64) -> f64 {
    f(value)
}

#[differentiate]
fn halved(mut x: f64) -> f64 {
    apply(&mut x, |value| {
        let held = Some(value);
        if held.is_some_and(|it| halve(it)) { 1.0 } else { 0.0 }
    });
    x
}

fn main() {}
