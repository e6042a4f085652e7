//! The shadows of a single float, and the product that the chain rule uses.

use crate::protocol::{NoGradient, Real, Scaled, Shadow, Tracked};
use core::array;
use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

/// Chooses the shadow of a float, and through it every other shadow.
pub trait Kind: Sized + 'static {
    const LANES: usize;
    /// Whether its numbers are derivatives, which the fast path may compute in its own way.
    const IS_DERIVATIVE: bool = true;
    /// Whether slopes multiply its numbers, as they do derivatives.
    const HAS_SLOPES: bool = true;
    type Of<F: Real>: Number<F>;
}

/// One derivative per float.
pub enum Single {}
/// An adjoint together with its tangent, for second derivatives.
pub enum Dual {}
/// Several independent directions at once, for Jacobians.
pub enum Lanes {}

const DIRECTIONS: usize = 8;

impl Kind for Single {
    const LANES: usize = 1;
    type Of<F: Real> = F;
}

impl Kind for Dual {
    const LANES: usize = 2;
    type Of<F: Real> = Pair<F>;
}

impl Kind for Lanes {
    const LANES: usize = DIRECTIONS;
    type Of<F: Real> = Bundle<F>;
}

/// The shadow of the float `F`.
pub trait Number<F>:
    Tracked
    + Shadow
    + Copy
    + Scaled<F>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<F, Output = Self>
    + AddAssign
    + SubAssign
{
    fn lane(&self, lane: usize) -> F;
    fn lane_mut(&mut self, lane: usize) -> &mut F;
}

/// Multiplication by a partial derivative of type `P`; see [`chain`].
pub trait Chain<P> {
    fn chain(self, partial: P) -> Self;
}

/// `number * partial`, except that an exact zero in either factor beats an infinity or NaN in the other.
#[inline(always)]
pub fn chain<N: Chain<P>, P>(number: N, partial: P) -> N {
    number.chain(partial)
}

/// A float and its tangent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pair<F> {
    pub value: F,
    pub tangent: F,
}

impl<F> Pair<F> {
    #[inline]
    pub fn new(value: F, tangent: F) -> Self {
        Self { value, tangent }
    }
}

/// The tangents of a float in several directions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bundle<F>([F; DIRECTIONS]);

impl<F: Real> Chain<F> for F {
    #[inline(always)]
    fn chain(self, partial: F) -> F {
        let product = self * partial;
        // `|` rather than `||`: a select vectorises, a branch does not.
        if (self == F::default()) | (partial == F::default()) {
            F::default()
        } else {
            product
        }
    }
}

impl<F: Real> Chain<Pair<F>> for Pair<F> {
    #[inline]
    fn chain(self, partial: Self) -> Self {
        let tangent = chain(self.tangent, partial.value) + chain(self.value, partial.tangent);
        Pair::new(chain(self.value, partial.value), tangent)
    }
}

impl<P> Chain<P> for NoGradient {
    #[inline]
    fn chain(self, _: P) -> Self {
        self
    }
}

impl<F: Real> Mul for Pair<F> {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Pair::new(
            self.value * other.value,
            self.tangent * other.value + self.value * other.tangent,
        )
    }
}

impl<F: Real> Number<F> for F {
    #[inline]
    fn lane(&self, _: usize) -> F {
        *self
    }
    #[inline]
    fn lane_mut(&mut self, _: usize) -> &mut F {
        self
    }
}

impl<F: Real> Number<F> for Pair<F> {
    #[inline]
    fn lane(&self, lane: usize) -> F {
        if lane == 0 { self.value } else { self.tangent }
    }
    #[inline]
    fn lane_mut(&mut self, lane: usize) -> &mut F {
        if lane == 0 {
            &mut self.value
        } else {
            &mut self.tangent
        }
    }
}

impl<F: Real> Number<F> for Bundle<F> {
    #[inline]
    fn lane(&self, lane: usize) -> F {
        self.0[lane]
    }
    #[inline]
    fn lane_mut(&mut self, lane: usize) -> &mut F {
        &mut self.0[lane]
    }
}

impl<F: Real> Pair<F> {
    #[inline]
    pub(crate) fn from_fn(lane: impl Fn(usize) -> F) -> Self {
        Pair::new(lane(0), lane(1))
    }
}

impl<F: Real> Bundle<F> {
    #[inline]
    pub(crate) fn from_fn(lane: impl Fn(usize) -> F) -> Self {
        Bundle(array::from_fn(lane))
    }
}

macro_rules! lanewise_arithmetic {
    ($($number:ident),*) => {$(
        impl<F: Real> Add for $number<F> {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self { Self::from_fn(|i| self.lane(i) + other.lane(i)) }
        }

        impl<F: Real> Sub for $number<F> {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self { Self::from_fn(|i| self.lane(i) - other.lane(i)) }
        }

        impl<F: Real> Neg for $number<F> {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self { Self::from_fn(|i| -self.lane(i)) }
        }

        impl<F: Real> Mul<F> for $number<F> {
            type Output = Self;
            #[inline]
            fn mul(self, factor: F) -> Self { Self::from_fn(|i| self.lane(i) * factor) }
        }

        impl<F: Real> Chain<F> for $number<F> {
            #[inline]
            fn chain(self, partial: F) -> Self { Self::from_fn(|i| chain(self.lane(i), partial)) }
        }

        impl<F: Real> AddAssign for $number<F> {
            #[inline]
            fn add_assign(&mut self, other: Self) { *self = *self + other; }
        }

        impl<F: Real> SubAssign for $number<F> {
            #[inline]
            fn sub_assign(&mut self, other: Self) { *self = *self - other; }
        }
    )*};
}
lanewise_arithmetic!(Pair, Bundle);

macro_rules! number_shadows {
    ($($number:ty: $kind:ty, scaled by |$by:ident| $factor:expr;)*) => {$(
        impl<F: Real> Tracked for $number {}

        impl<F: Real> Shadow for $number {
            const INERT: bool = false;
            const LANES: usize = <$kind>::LANES;

            #[inline]
            fn zero() -> Self { Self::default() }
            #[inline]
            fn accumulate(&mut self, other: Self) { *self += other; }
            #[inline]
            fn scale(&mut self, $by: Pair<f64>) { *self = chain(*self, $factor); }
            #[cfg(feature = "inspect")]
            fn list_numbers(&mut self, collector: &mut impl crate::protocol::Collector) { crate::protocol::Visitor::scalar(collector, &Number::<F>::lane(self, 0)); }
            #[inline]
            fn lane_as_f64(&self, lane: usize) -> f64 { Number::<F>::lane(self, lane).real_to_f64() }
            #[inline]
            fn set_lane_from_f64(&mut self, lane: usize, value: f64) {
                *Number::<F>::lane_mut(self, lane) = F::real_from_f64(value);
            }
        }
    )*};
}
number_shadows! {
    F: Single, scaled by |by| F::real_factor(by.value);
    Pair<F>: Dual, scaled by |by| Pair::from_fn(|i| F::real_factor(by.lane(i)));
    Bundle<F>: Lanes, scaled by |by| F::real_factor(by.value);
}
