//! Parameters of the type `Option<&mut T>`.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

#[derive(Differentiable)]
struct Total { sum: f64 }

#[differentiate]
impl Total {
    fn add(&mut self, x: f64) -> f64 { self.sum = self.sum * x + x; self.sum }
}

#[differentiate]
fn square(x: f64, total: Option<&mut Total>) -> f64 {
    match total {
        Some(total) => total.add(x) * x,
        None => x * x,
    }
}

#[differentiate]
fn twice(x: f64, mut total: Option<&mut Total>) -> f64 {
    let first = square(x, total.as_deref_mut());
    if total.is_none() { first } else { square(first, total) }
}

#[differentiate]
fn with_slopes(x: &[f64], slopes: Option<&mut [f64]>, last: Option<&mut f64>) -> f64 {
    if let Some(slopes) = slopes {
        for (slope, x) in slopes.iter_mut().zip(x) { *slope += x.cos(); }
    }
    if let Some(last) = last { *last = x[1] * x[1]; }
    x[0].sin()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (mut kept, mut plain) = (Some(Total { sum: 1.0 }), Total { sum: 2.0 });
    let squares = square(x[0], kept.as_mut()) + twice(x[1], None) + twice(x[1], Some(&mut plain));
    let (mut slopes, mut last) = (vec![0.0; 2], 0.0);
    let value = with_slopes(x, Some(&mut slopes[..]), Some(&mut last)) + with_slopes(x, None, None);
    squares * kept.unwrap().sum * plain.sum + value * slopes[0] * slopes[1] * last
}
