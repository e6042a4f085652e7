//! Partial derivatives whose division is left for later.
//!
//! The slope of `a / b` by `b` overflows long before `a / b` does, and the tangent or adjoint that
//! it meets is then usually as small as the slope is large.

use crate::protocol::{Bundle, Chain, Pair, Real, chain};

/// `1 / self.0`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reciprocal<X>(pub X);

/// `self.0 / self.1`. A rule splits it alike for floats and for pairs, since the fast path takes
/// the parts from one and their tangents from the other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ratio<X>(pub X, pub X);

/// A number that every kind of partial derivative in `X` can multiply.
pub trait Scaled<X>: Chain<X> + Chain<Reciprocal<X>> + Chain<Ratio<X>> {}

impl<X, N: Chain<X> + Chain<Reciprocal<X>> + Chain<Ratio<X>>> Scaled<X> for N {}

impl<F: Real> Chain<Reciprocal<F>> for F {
    #[inline(always)]
    fn chain(self, Reciprocal(divisor): Reciprocal<F>) -> F {
        let quotient = self / divisor;
        if (self == F::zero()) | (divisor.abs() == F::infinity()) {
            F::zero()
        } else {
            quotient
        }
    }
}

impl<F: Real> Chain<Ratio<F>> for F {
    /// If the product leaves the range of floats and the result does not, then dividing first stays inside.
    #[inline(always)]
    fn chain(self, Ratio(factor, divisor): Ratio<F>) -> F {
        let product = self * factor;
        let fits = (product.abs() >= F::min_positive_value()) & (product.abs() <= F::max_value());
        let first = if fits { product } else { self };
        let last = if fits { F::one() } else { factor };
        let result = first / divisor * last;
        if (self == F::zero()) | (factor == F::zero()) | (divisor.abs() == F::infinity()) {
            F::zero()
        } else {
            result
        }
    }
}

impl<F: Real> Chain<Reciprocal<Pair<F>>> for Pair<F> {
    #[inline]
    fn chain(self, Reciprocal(divisor): Reciprocal<Self>) -> Self {
        let mut result = chain(self, Reciprocal(divisor.value));
        result.tangent -= chain(divisor.tangent, Ratio(result.value, divisor.value));
        result
    }
}

impl<F: Real> Chain<Ratio<Pair<F>>> for Pair<F> {
    #[inline]
    fn chain(self, Ratio(factor, divisor): Ratio<Self>) -> Self {
        let mut result = chain(self, Ratio(factor.value, divisor.value));
        result.tangent += chain(self.value, Ratio(factor.tangent, divisor.value))
            - chain(divisor.tangent, Ratio(result.value, divisor.value));
        result
    }
}

macro_rules! lanewise {
    ($($number:ident by $slope:ident),*) => {$(
        impl<F: Real> Chain<$slope<F>> for $number<F> {
            #[inline]
            fn chain(self, slope: $slope<F>) -> Self {
                Self::from_fn(|i| chain(crate::protocol::Number::lane(&self, i), slope))
            }
        }
    )*};
}
lanewise!(Pair by Reciprocal, Pair by Ratio, Bundle by Reciprocal, Bundle by Ratio);
