//! Types without a derive that only ever hold constants.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

struct Euler {
    step: f64,
    elapsed: f64,
}

fn halved(step: f64) -> f64 {
    0.5 * step
}

#[differentiate]
impl Euler {
    fn new(step: f64) -> Self {
        Self { step, elapsed: 0.0 }
    }

    fn advance(&mut self, y: f64) -> f64 {
        self.elapsed += halved(2.0 * self.step);
        y - self.step * y * y * self.elapsed
    }
}

#[derive(Clone, Copy)]
enum Side {
    Above,
    Below,
}

struct Limits {
    level: f64,
}

#[differentiate]
fn side_of(y: f64, limits: &Limits) -> Side {
    if y > limits.level { Side::Above } else { Side::Below }
}

#[differentiate]
fn bent(y: f64, side: Side, limits: &Limits) -> f64 {
    match side {
        Side::Above => y * y * limits.level,
        Side::Below => y.sin(),
    }
}

#[differentiate(wrt(y))]
fn shrunk(y: f64, factor: &mut f64) -> f64 {
    *factor *= 0.5;
    y * y * *factor
}

#[derive(Differentiable)]
struct Norm {
    gain: f64,
    #[differentiable(skip)]
    momentum: f64,
    #[differentiable(skip)]
    running: f64,
}

#[differentiate]
impl Norm {
    fn forward(&mut self, y: f64) -> f64 {
        self.running = self.momentum * self.running + 0.1 * detach(y);
        self.running += halved(self.momentum * (detach(y) - self.running));
        self.gain * y * self.momentum
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (mut euler, limits) = (Euler::new(0.1), Limits { level: 1.0 });
    let (mut total, mut factor) = (0.0, 3.0);
    for &y in x {
        total += euler.advance(y) * bent(y, side_of(y, &limits), &limits);
        total += shrunk(y, &mut factor);
    }
    let mut norm = Norm { gain: x[1], momentum: 0.9, running: 0.0 };
    norm.forward(total) * factor
}
