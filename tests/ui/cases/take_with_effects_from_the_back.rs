use differentiate::prelude::*;

#[differentiate]
fn second(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    let mut front = v.iter_mut().map(|p| { *p *= 2.0; *p }).take(2);
    let last = front.next_back().unwrap();
    last * v[4]
}

fn main() {}
