//! A plain generator that is both lent to a differentiated function and called directly.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

pub struct Lcg(u64);

impl Lcg {
    fn next(&mut self) -> f64 {
        self.0 = self.0 * 5 % 13;
        self.0 as f64 / 13.0
    }
}

#[differentiate(wrt(v))]
fn jitter(v: f64, rng: &mut Lcg) -> f64 {
    v * rng.next()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut rng = Lcg(3);
    let mut s = 0.0;
    for v in x {
        let z = rng.next();
        s += z * jitter(*v, &mut rng).sin();
    }
    s
}
