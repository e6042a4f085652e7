//! Kinds of tangent that follow what an output depends on, whatever its slope happens to be.

use super::{products::LANES, random::GOLDEN};
use crate::protocol::{Chain, Kind, Number, Pair, Ratio, Real, Reciprocal, Shadow, Tracked, chain};
use core::marker::PhantomData;
use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

/// Tangents that never become zero again. They are otherwise true ones, so that they also pass
/// through tensors and hand-written rules, which work on the floats in each lane.
pub enum Reach {}

/// A set of groups, as the leading bits of a fraction. It does the work of [`Reach`] many times
/// faster, but only for code that does no arithmetic of its own on lanes.
pub enum Bits {}

impl Bits {
    /// As many as survive a cast to `f32`.
    pub(super) const GROUPS: usize = f32::MANTISSA_DIGITS as usize - 1;
    const LOWEST: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;

    /// The set of one group, which is empty if there is no such group.
    #[inline]
    pub(super) fn of(group: usize) -> f64 {
        match group < Self::GROUPS {
            true => f64::from_bits(1_f64.to_bits() | 1 << Self::LOWEST << group),
            false => 0.0,
        }
    }

    #[inline]
    pub(super) fn groups(set: f64) -> impl Iterator<Item = usize> {
        let mut rest = set.to_bits() >> Self::LOWEST & ((1 << Self::GROUPS) - 1);
        (0..rest.count_ones()).map(move |_| {
            let group = rest.trailing_zeros();
            rest &= rest - 1;
            group as usize
        })
    }
}

/// A checksum of the inputs that reach a float, and of how often each does. The inputs start from
/// random numbers, sums wrap around, and slopes have no effect.
pub enum Trail {}

/// Times 2⁵² it is an odd whole number, so sums are exact and doubling never leads to zero.
const MODULUS: f64 = 3_399_666_693_878_029.0 / (1_u64 << 52) as f64;

impl Trail {
    /// Small, so that a short sum does not wrap around. Never zero.
    pub(super) fn start(position: usize) -> f64 {
        (super::random::hash(position, 2) >> 16 | 1) as f64 * f64::EPSILON
    }
}

/// A checksum of the steps that lead to a float: how they are wired, and which of their slopes are
/// zero, one or a literal. A [`Trail`] cannot tell `a * b + c * d` from `a * c + b * d`, and a Hessian can.
pub enum Circuit {}

impl Circuit {
    /// A number in `1.0..2.0`. It is one to one in each argument, so a long sum forgets no difference.
    #[inline]
    fn mix<F: Real>(a: F, b: F) -> F {
        if a.is_nan() | b.is_nan() {
            return F::nan();
        }
        let width = match size_of::<F>() {
            4 => f32::MANTISSA_DIGITS - 1,
            _ => f64::MANTISSA_DIGITS - 1,
        };
        let (unused, mask) = (f64::MANTISSA_DIGITS - 1 - width, (1_u64 << width) - 1);
        let round = |state: u64, mark: F| {
            let bits = mark.real_to_f64().to_bits();
            let state = (state ^ bits >> unused ^ bits >> 52).wrapping_mul(GOLDEN) & mask;
            state ^ state >> (width / 2)
        };
        let state = round(round(round(0, a), b), F::one());
        F::real_from_f64(f64::from_bits(1_f64.to_bits() | state << unused))
    }

    /// A constant has no mark, and keeps none.
    #[inline]
    fn step<F: Real>(mark: F, label: f64) -> F {
        match mark == F::zero() {
            true => mark,
            false => Self::mix(mark, F::real_from_f64(label)),
        }
    }
}

/// The arithmetic of one lane.
pub trait Marking: Kind {
    fn sum<F: Real>(a: F, b: F) -> F;
    /// `_product` is what a true tangent would become.
    #[inline(always)]
    fn scaled<F: Real>(mark: F, _product: F) -> F {
        mark
    }
    /// The same, where the slope is written in the code.
    #[inline(always)]
    fn scaled_by_literal<F: Real>(mark: F, product: F) -> F {
        Self::scaled(mark, product)
    }
}

impl Marking for Reach {
    #[inline(always)]
    fn sum<F: Real>(a: F, b: F) -> F {
        Self::scaled(a, a + b)
    }

    #[inline(always)]
    fn scaled<F: Real>(mark: F, product: F) -> F {
        // Far from the subnormal numbers, which are slow.
        let tiny = F::min_positive_value().sqrt();
        let is_lost = (mark != F::zero()) & (product == F::zero());
        product + if is_lost { tiny } else { F::zero() }
    }
}

impl Marking for Bits {
    #[inline(always)]
    fn sum<F: Real>(a: F, b: F) -> F {
        F::real_from_f64(f64::from_bits(
            a.real_to_f64().to_bits() | b.real_to_f64().to_bits(),
        ))
    }
}

impl Marking for Trail {
    #[inline(always)]
    fn sum<F: Real>(a: F, b: F) -> F {
        let (sum, modulus) = (a + b, F::real_from_f64(MODULUS));
        if sum >= modulus {
            // A select would lengthen the chain of dependent operations threefold.
            core::hint::cold_path();
            return sum - modulus;
        }
        sum
    }
}

impl Marking for Circuit {
    #[inline]
    fn sum<F: Real>(a: F, b: F) -> F {
        match a == F::zero() || b == F::zero() {
            true => a + b,
            false => Self::mix(a, b),
        }
    }

    /// Where a slope is zero or one, a function may be straight, and bend further on.
    #[inline]
    fn scaled<F: Real>(mark: F, product: F) -> F {
        let label = match product.abs() {
            size if size == F::zero() => 1.125,
            size if size == mark.abs() => 1.25,
            _ => 1.375,
        };
        Self::step(mark, label)
    }

    #[inline]
    fn scaled_by_literal<F: Real>(mark: F, _: F) -> F {
        Self::step(mark, 1.5)
    }
}

macro_rules! kinds {
    ($($Kind:ty: $lanes:expr, has slopes: $has_slopes:literal;)*) => {$(
        impl Kind for $Kind {
            const LANES: usize = $lanes;
            const IS_DERIVATIVE: bool = false;
            const HAS_SLOPES: bool = $has_slopes;
            type Of<F: Real> = Marks<F, Self, { $lanes }>;
        }
    )*};
}
kinds! {
    Reach: LANES, has slopes: true;
    Bits: 1, has slopes: false;
    Trail: 1, has slopes: false;
    Circuit: 1, has slopes: false;
}

pub struct Marks<F, M, const N: usize>([F; N], PhantomData<fn() -> M>);

impl<F: Real, M: Marking, const N: usize> Marks<F, M, N> {
    #[inline(always)]
    fn scaled(mut self, product: impl Fn(F) -> F) -> Self {
        for mark in &mut self.0 {
            *mark = M::scaled(*mark, product(*mark));
        }
        self
    }
}

impl<F: Copy, M, const N: usize> Copy for Marks<F, M, N> {}

impl<F: Copy, M, const N: usize> Clone for Marks<F, M, N> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, M, const N: usize> Tracked for Marks<F, M, N> {}

impl<F: Real, M: Marking, const N: usize> Shadow for Marks<F, M, N> {
    const INERT: bool = false;
    const LANES: usize = N;

    #[inline]
    fn zero() -> Self {
        Self([F::zero(); N], PhantomData)
    }
    #[inline]
    fn accumulate(&mut self, other: Self) {
        *self += other;
    }
    #[inline]
    fn scale(&mut self, by: Pair<f64>) {
        *self = chain(*self, F::real_from_f64(by.value));
    }
    #[inline]
    fn lane_as_f64(&self, lane: usize) -> f64 {
        self.0[lane].real_to_f64()
    }
    #[inline]
    fn set_lane_from_f64(&mut self, lane: usize, value: f64) {
        // A mark must survive a cast to `f32`.
        let narrow = F::real_from_f64(value);
        let is_lost = value != 0.0 && narrow == F::zero();
        self.0[lane] = if is_lost { F::epsilon() } else { narrow };
    }
}

impl<F: Real, M: Marking, const N: usize> Number<F> for Marks<F, M, N> {
    #[inline]
    fn lane(&self, lane: usize) -> F {
        self.0[lane]
    }
    #[inline]
    fn lane_mut(&mut self, lane: usize) -> &mut F {
        &mut self.0[lane]
    }
}

macro_rules! slopes {
    ($($Slope:ty),*) => {$(
        impl<F: Real, M: Marking, const N: usize> Chain<$Slope> for Marks<F, M, N> {
            #[inline(always)]
            fn chain(self, slope: $Slope) -> Self { self.scaled(|mark| chain(mark, slope)) }
        }
    )*};
}
slopes!(F, Reciprocal<F>, Ratio<F>);

impl<F: Real, M: Marking, const N: usize> Mul<F> for Marks<F, M, N> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        let scaled = |mark| M::scaled_by_literal(mark, chain(mark, factor));
        Self(self.0.map(scaled), PhantomData)
    }
}

impl<F: Real, M: Marking, const N: usize> Neg for Marks<F, M, N> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.scaled(|mark| -mark)
    }
}

impl<F: Real, M: Marking, const N: usize> AddAssign for Marks<F, M, N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        for lane in 0..N {
            self.0[lane] = M::sum(self.0[lane], other.0[lane]);
        }
    }
}

impl<F: Real, M: Marking, const N: usize> SubAssign for Marks<F, M, N> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self += -other;
    }
}

impl<F: Real, M: Marking, const N: usize> Add for Marks<F, M, N> {
    type Output = Self;
    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl<F: Real, M: Marking, const N: usize> Sub for Marks<F, M, N> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}
