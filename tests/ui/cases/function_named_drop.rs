use differentiate::prelude::*;

#[differentiate]
fn drop(height: f64) -> f64 {
    height * height
}

#[differentiate]
fn fall(height: f64) -> f64 {
    drop(height) + height
}

fn main() {}
