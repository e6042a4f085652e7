//! Generic code: a crate's own `Real`, operators on a generic struct, `Sum` and `Into` as bounds.
use differentiate::prelude::*;
use std::iter::Sum;
use std::ops::{Add, Mul};

pub const X: &[f64] = &[0.7, 1.3, 0.4];

mod scalar {
    use differentiate::prelude::differentiate;
    use std::ops::{Add, Mul};

    #[differentiate]
    pub trait RealField: Copy + Add<Output = Self> + Mul<Output = Self> {
        fn exp(self) -> Self;
    }

    macro_rules! real {
        ($($float:ty),*) => {$(
            #[differentiate]
            impl RealField for $float {
                fn exp(self) -> Self { <$float>::exp(self) }
            }
        )*};
    }
    real!(f32, f64);

    #[differentiate]
    pub fn grown<R: RealField>(amount: R, rate: R) -> R { amount * (rate + rate).exp() }
}

#[derive(Clone, Copy, Differentiable)]
struct Planar<T> { x: T, y: T }

#[differentiate]
impl<T: Add<Output = T>> Add for Planar<T> {
    type Output = Self;
    fn add(self, other: Self) -> Self { Planar { x: self.x + other.x, y: self.y + other.y } }
}

#[differentiate]
impl<T: Mul<Output = T> + Copy> Mul<T> for Planar<T> {
    type Output = Self;
    fn mul(self, factor: T) -> Self { Planar { x: self.x * factor, y: self.y * factor } }
}

#[differentiate]
fn sum_of_squares<T: Copy + Mul<Output = T> + Sum>(terms: &[T]) -> T { terms.iter().map(|&term| term * term).sum() }

fn literal<F: num_traits::Float>(value: f64) -> F { F::from(value).unwrap() }

#[differentiate]
fn shifted<F: num_traits::Float>(x: F) -> F {
    let inner = x * x + literal(0.75);
    inner * x
}

#[differentiate]
fn swing(angle: impl Into<f64> + Copy) -> f64 { angle.into().sin() * angle.into() }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let point = Planar { x: x[0], y: x[1] };
    let moved = point + point * x[2];
    scalar::grown(moved.x, moved.y) * sum_of_squares(x) + shifted(x[0]) * swing(x[1]) * swing(3)
}
