use differentiate::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Metres(f64);

#[differentiate]
impl std::ops::Add for Metres {
    type Output = Metres;
    fn add(self, other: Metres) -> Metres { Metres(self.0 + other.0) }
}

#[differentiate(second_order)]
fn doubled(x: f64) -> f64 { (Metres(x) + Metres(x)).0 }

fn main() {}
