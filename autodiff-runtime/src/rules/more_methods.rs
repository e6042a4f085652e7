//! The methods of `f32` and `f64` that `num_traits::Float` lacks, for generic siblings to call.

use crate::protocol::Real;

pub trait MoreMethods: Real {
    #[inline]
    fn midpoint(self, other: Self) -> Self {
        self.real_midpoint(other)
    }
    #[inline]
    fn next_up(self) -> Self {
        self.real_next_up()
    }
    #[inline]
    fn next_down(self) -> Self {
        -(-self).real_next_up()
    }

    #[inline]
    fn rem_euclid(self, divisor: Self) -> Self {
        let remainder = self % divisor;
        if remainder < Self::zero() {
            remainder + divisor.abs()
        } else {
            remainder
        }
    }

    #[inline]
    fn div_euclid(self, divisor: Self) -> Self {
        let quotient = (self / divisor).trunc();
        if self % divisor < Self::zero() {
            quotient - divisor.signum()
        } else {
            quotient
        }
    }

    #[inline]
    fn round_ties_even(self) -> Self {
        let half = Self::real_from_f64(0.5);
        if self.fract().abs() == half {
            (self * half).round() / half
        } else {
            self.round()
        }
    }
}

impl<F: Real> MoreMethods for F {}
