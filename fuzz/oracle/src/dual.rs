//! Hyper-dual numbers, with the part of `f64`'s interface that the generator uses.

use crate::watch;
use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// Operands closer than this, relatively, might compare the other way after different rounding.
const KINK_WIDTH: f64 = 1e-9;

/// `value + first[0] ε₀ + first[1] ε₁ + second ε₀ε₁`, where `ε₀² = ε₁² = 0`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dual {
    pub(crate) value: f64,
    pub(crate) first: [f64; 2],
    pub(crate) second: f64,
}

impl Dual {
    pub(crate) fn new(value: f64, first: [f64; 2], second: f64) -> Self {
        watch::result(value, first, second);
        Self {
            value,
            first,
            second,
        }
    }

    pub fn constant(value: f64) -> Self {
        Self::new(value, [0.0; 2], 0.0)
    }

    /// The value, for a cast to an integer.
    pub fn discrete(self) -> f64 {
        self.watch_for_tie(&Self::constant(self.value.round()));
        self.value
    }

    /// Applies a function, given its value and its two derivatives at `self.value`.
    fn chain(self, value: f64, slope: f64, curvature: f64) -> Self {
        let [a, b] = self.first;
        Self::new(
            value,
            [slope * a, slope * b],
            slope * self.second + curvature * a * b,
        )
    }

    pub fn sin(self) -> Self {
        let (sin, cos) = self.value.sin_cos();
        self.chain(sin, cos, -sin)
    }

    pub fn cos(self) -> Self {
        let (sin, cos) = self.value.sin_cos();
        self.chain(cos, -sin, -cos)
    }

    pub fn tanh(self) -> Self {
        let (tanh, slope) = (self.value.tanh(), self.value.cosh().powi(-2));
        self.chain(tanh, slope, -2.0 * tanh * slope)
    }

    pub fn atan(self) -> Self {
        let slope = 1.0 / (1.0 + self.value * self.value);
        self.chain(self.value.atan(), slope, -2.0 * self.value * slope * slope)
    }

    pub fn exp(self) -> Self {
        let exp = self.value.exp();
        self.chain(exp, exp, exp)
    }

    pub fn ln(self) -> Self {
        self.chain(self.value.ln(), self.value.recip(), -self.value.powi(-2))
    }

    pub fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.chain(root, 0.5 / root, -0.25 / (root * self.value))
    }

    pub fn recip(self) -> Self {
        let inverse = self.value.recip();
        self.chain(inverse, -inverse.powi(2), 2.0 * inverse.powi(3))
    }

    pub fn powi(self, power: i32) -> Self {
        let (x, n) = (self.value, f64::from(power));
        self.chain(
            x.powi(power),
            n * x.powi(power - 1),
            n * (n - 1.0) * x.powi(power - 2),
        )
    }

    pub fn powf(self, power: Self) -> Self {
        (self.ln() * power).exp()
    }

    pub fn hypot(self, other: Self) -> Self {
        (self * self + other * other).sqrt()
    }

    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    pub fn abs(self) -> Self {
        self.max(-self)
    }

    pub fn max(self, other: Self) -> Self {
        if self < other { other } else { self }
    }

    pub fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    pub fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    pub fn total_cmp(&self, other: &Self) -> Ordering {
        self.watch_for_tie(other);
        self.value.total_cmp(&other.value)
    }

    /// A tie between copies of one number is no kink: it stays a tie when the inputs move.
    fn watch_for_tie(&self, other: &Self) {
        let near = (self.value - other.value).abs() <= KINK_WIDTH * (1.0 + self.value.abs());
        if near && self != other {
            watch::kink();
        }
    }
}

impl PartialOrd for Dual {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.watch_for_tie(other);
        self.value.partial_cmp(&other.value)
    }
}

impl Neg for Dual {
    type Output = Self;
    fn neg(self) -> Self {
        self.chain(-self.value, -1.0, 0.0)
    }
}

fn sum(a: Dual, b: Dual) -> Dual {
    let first = [0, 1].map(|k| a.first[k] + b.first[k]);
    Dual::new(a.value + b.value, first, a.second + b.second)
}

fn difference(a: Dual, b: Dual) -> Dual {
    sum(a, -b)
}

fn product(a: Dual, b: Dual) -> Dual {
    let first = [0, 1].map(|k| a.first[k] * b.value + a.value * b.first[k]);
    let cross = a.first[0] * b.first[1] + a.first[1] * b.first[0];
    Dual::new(
        a.value * b.value,
        first,
        a.second * b.value + cross + a.value * b.second,
    )
}

fn quotient(a: Dual, b: Dual) -> Dual {
    Dual {
        value: a.value / b.value,
        ..product(a, b.recip())
    }
}

macro_rules! operator {
    ($Trait:ident $method:ident, $Assign:ident $assign:ident, $function:ident) => {
        operator!($Trait $method, $function: Dual, Dual; Dual, &Dual; &Dual, Dual; &Dual, &Dual);
        impl $Assign for Dual {
            fn $assign(&mut self, other: Dual) {
                *self = $function(*self, other);
            }
        }
    };
    ($Trait:ident $method:ident, $function:ident: $($Left:ty, $Right:ty);*) => {$(
        impl $Trait<$Right> for $Left {
            type Output = Dual;
            fn $method(self, other: $Right) -> Dual {
                $function(self.to_owned(), other.to_owned())
            }
        }
    )*};
}

operator!(Add add, AddAssign add_assign, sum);
operator!(Sub sub, SubAssign sub_assign, difference);
operator!(Mul mul, MulAssign mul_assign, product);
operator!(Div div, DivAssign div_assign, quotient);

impl Sum for Dual {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        // `f64` starts from negative zero too, which `total_cmp` can tell.
        terms.fold(Self::constant(-0.0), sum)
    }
}

impl<'a> Sum<&'a Dual> for Dual {
    fn sum<I: Iterator<Item = &'a Self>>(terms: I) -> Self {
        terms.copied().sum()
    }
}

impl Product for Dual {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::constant(1.0), product)
    }
}
