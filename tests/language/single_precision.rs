//! An `f32` alias, a const-generic struct behind a trait, and `Option` locals.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];
type Real = f32;

#[derive(Differentiable)]
struct Layer<const N: usize> {
    w: [Real; N],
    b: Option<Real>,
}

#[differentiate]
trait Module {
    fn run(&self, v: Real) -> Real;
    fn twice(&self, v: Real) -> Real {
        self.run(self.run(v))
    }
}

#[differentiate]
impl<const N: usize> Module for Layer<N> {
    fn run(&self, v: Real) -> Real {
        let mut s = self.b.unwrap_or(0.0);
        for w in self.w {
            s += 0.5 * w * v;
        }
        s
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut layer = Layer {
        w: [0.25, 0.5],
        b: None,
    };
    if let Some(b) = &mut layer.b {
        *b += 1.0;
    }
    let wide: f64 = layer.twice(1.0).into();
    let mut o: Option<f64> = None;
    for &v in x {
        o = Some(o.map_or(v, |p| p * v));
    }
    if let Some(ref mut v) = o {
        *v += x[0];
    }
    let [a, .., d] = [x[0], x[1], x[2], x[3]];
    wide * o.unwrap_or_default() + a * d + f64::from(u8::from(a > 0.0)) * sigmoid(d) + relu(a)
}
