//! Pathwise price of an Asian call: a plain stateful generator drawn inside nested loops, its draws multiplying differentiated values.
use differentiate::prelude::*;

struct Lcg(u64);

impl Lcg {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        ((self.0 >> 11) as f64 + 0.5) / (1u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}

#[differentiate(wrt(spot, rate, vol))]
fn average_price(spot: f64, rate: f64, vol: f64, steps: u32, rng: &mut Lcg) -> f64 {
    let dt = 1.0 / steps as f64;
    let (mut s, mut sum) = (spot, 0.0);
    for _ in 0..steps {
        s *= ((rate - 0.5 * vol * vol) * dt + vol * dt.sqrt() * rng.normal()).exp();
        sum += s;
    }
    sum * dt
}

#[differentiate]
pub fn f(x: &[f64], paths: usize) -> f64 {
    let mut rng = Lcg(2024);
    let mut payoff = 0.0;
    for _ in 0..paths {
        payoff += (average_price(x[0], x[1], x[2], 50, &mut rng) - x[3]).max(0.0);
    }
    (-x[1]).exp() * payoff / paths as f64
}
