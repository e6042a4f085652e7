//! The derivatives of holomorphic functions, as complex numbers.

use crate::integrations::dense::names::*;
use crate::protocol::op;
use core::marker::PhantomData;
use core::ops::{Add, Mul, Neg};
use num_traits::Float;

/// A complex number whose parts may carry tangents.
#[derive(Clone, Copy)]
pub struct Z<X>(X, X);

impl<X: Smooth> Add for Z<X> {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Z(self.0 + other.0, self.1 + other.1)
    }
}

impl<X: Smooth> Neg for Z<X> {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Z(-self.0, -self.1)
    }
}

impl<X: Smooth> Mul for Z<X> {
    type Output = Self;
    #[inline]
    fn mul(self, Z(c, d): Self) -> Self {
        Z(
            self.0.times(c) - self.1.times(d),
            self.0.times(d) + self.1.times(c),
        )
    }
}

#[inline]
fn real<X: Smooth>(value: f64) -> Z<X> {
    Z(constant(value), constant(0.0))
}

impl<X: Smooth> Z<X> {
    /// A complex number, or a float, or an operand that is not read.
    #[inline]
    fn of(floats: &[X]) -> Self {
        let part = |i: usize| floats.get(i).copied().unwrap_or(constant(0.0));
        Z(part(0), part(1))
    }

    fn is_zero(self) -> bool {
        is_zero(self.0) && is_zero(self.1)
    }

    #[inline]
    fn inv(self) -> Self {
        let norm = self.0.hypot(self.1);
        if is_zero(norm) {
            return real(f64::INFINITY);
        }
        Z(self.0 / norm / norm, -self.1 / norm / norm)
    }

    fn times_i(self) -> Self {
        Z(-self.1, self.0)
    }

    fn cosh(self) -> Self {
        Z(self.0.cosh() * self.1.cos(), self.0.sinh() * self.1.sin())
    }

    fn sinh(self) -> Self {
        Z(self.0.sinh() * self.1.cos(), self.0.cosh() * self.1.sin())
    }

    fn ln(self) -> Self {
        let fixed = Z(X::from_value(self.0.value()), X::from_value(self.1.value()));
        // The quotient is 1, and has the tangent of the logarithm.
        let (angle, turn) = (
            Float::atan2(self.1.value(), self.0.value()),
            (self * fixed.inv()).1,
        );
        Z(
            self.0.hypot(self.1).ln(),
            X::from_value(angle) + (turn - X::from_value(turn.value())),
        )
    }

    fn power(self, n: i64) -> Self {
        match n {
            ..0 => self.inv().power(-n),
            0 => real(1.0),
            _ if n % 2 == 0 => (self * self).power(n / 2),
            _ => self * self.power(n - 1),
        }
    }

    /// The derivative of `y`, which is `self` to the power `p`, by the operand.
    fn power_slope(self, operand: usize, p: Self, y: Self) -> Self {
        match (operand, self.is_zero()) {
            (0, false) => p * y * self.inv(),
            // Only the powers 1 and 2 leave anything at zero, up to second order.
            (0, true) => match p.0.value().real_to_f64() {
                0.0 => real(0.0),
                ..1.0 => real(f64::INFINITY),
                1.0 => p,
                2.0 => p * self,
                _ => real(0.0),
            },
            (_, false) => y * self.ln(),
            (_, true) => real(0.0),
        }
    }
}

/// A function of one or two complex numbers or floats.
pub trait Holomorphic: 'static {
    const READS_OPERANDS: bool = true;
    const READS_RESULT: bool = false;

    fn slope<X: Smooth>(&self, operand: usize, arguments: [Z<X>; 2], result: Z<X>) -> Z<X>;
}

/// The rule of the function `H`.
pub struct Conformal<H>(pub H);

impl<H: Holomorphic> Conformal<H> {
    #[inline]
    fn slope<X: Smooth>(&self, at: &Point<X>) -> Z<X> {
        let argument = |i: usize| Z::of(at.operands.get(i).copied().unwrap_or_default());
        self.0
            .slope(at.operand, [argument(0), argument(1)], Z::of(at.result))
    }
}

/// Adds `factor` times `term` to `sum`. Either may be a float.
#[inline]
fn add_product<X: Coefficient, N: Along<X>>(sum: &mut [N], term: &[N], Z(a, b): Z<X>) {
    let (re, im) = (term[0], term.get(1).copied().unwrap_or(N::zero()));
    for (sum, part) in sum
        .iter_mut()
        .zip([re.chain(a) - im.chain(b), re.chain(b) + im.chain(a)])
    {
        *sum = *sum + part;
    }
}

impl<H: Holomorphic> DenseRule for Conformal<H> {
    const READS_OPERANDS: bool = H::READS_OPERANDS;
    const READS_RESULT: bool = H::READS_RESULT;

    #[inline]
    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]) {
        add_product(sum, tangent, self.slope(at));
    }

    #[inline]
    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]) {
        let Z(re, im) = self.slope(at);
        add_product(sum, seed, Z(re, -im));
    }
}

macro_rules! holomorphic {
    ($($Function:ty, |$operand:tt, $z:tt, $w:tt, $y:tt| $slope:expr $(, $flag:ident = $value:expr)*;)*) => {$(
        impl Holomorphic for $Function {
            $(const $flag: bool = $value;)*

            #[inline]
            fn slope<X: Smooth>(&self, $operand: usize, [$z, $w]: [Z<X>; 2], $y: Z<X>) -> Z<X> { $slope }
        }
    )*};
}

/// An operator, by its marker.
pub struct Operator<O>(pub PhantomData<O>);

holomorphic! {
    Operator<op::Neg>, |_, _, _, _| real(-1.0), READS_OPERANDS = false;
    Operator<op::Add>, |_, _, _, _| real(1.0), READS_OPERANDS = false;
    Operator<op::AddAssign>, |_, _, _, _| real(1.0), READS_OPERANDS = false;
    Operator<op::Sub>, |operand, _, _, _| real([1.0, -1.0][operand]), READS_OPERANDS = false;
    Operator<op::SubAssign>, |operand, _, _, _| real([1.0, -1.0][operand]), READS_OPERANDS = false;
    Operator<op::Mul>, |operand, z, w, _| [w, z][operand];
    Operator<op::MulAssign>, |operand, z, w, _| [w, z][operand];
    Operator<op::Div>, |operand, z, w, _| quotient_slope(operand, z, w);
    Operator<op::DivAssign>, |operand, z, w, _| quotient_slope(operand, z, w);
}

#[inline]
fn quotient_slope<X: Smooth>(operand: usize, z: Z<X>, w: Z<X>) -> Z<X> {
    if operand == 0 {
        w.inv()
    } else {
        -(z * w.inv() * w.inv())
    }
}

macro_rules! named {
    ($($Name:ident, |$operand:tt, $z:tt, $w:tt, $y:tt| $slope:expr;)*) => {$(
        pub struct $Name;
        holomorphic!($Name, |$operand, $z, $w, $y| $slope, READS_RESULT = true;);
    )*};
}

// The inverse functions' slopes are written in their results, which settle the branch.
named! {
    Inv, |_, _, _, y| -(y * y);
    Exp, |_, _, _, y| y;
    Ln, |_, z, _, _| z.inv();
    Log2, |_, z, _, _| z.inv() * real(core::f64::consts::LOG2_E);
    Log10, |_, z, _, _| z.inv() * real(core::f64::consts::LOG10_E);
    Sqrt, |_, _, _, y| (y + y).inv();
    Cbrt, |_, _, _, y| (real(3.0) * y * y).inv();
    Sin, |_, z, _, _| z.times_i().cosh();
    Cos, |_, z, _, _| z.times_i().sinh().times_i();
    Tan, |_, _, _, y| real(1.0) + y * y;
    Sinh, |_, z, _, _| z.cosh();
    Cosh, |_, z, _, _| z.sinh();
    Tanh, |_, _, _, y| real(1.0) + -(y * y);
    Asin, |_, _, _, y| y.times_i().cosh().inv();
    Acos, |_, _, _, y| y.times_i().sinh().times_i().inv();
    Atan, |_, z, _, _| (real(1.0) + z * z).inv();
    Asinh, |_, _, _, y| y.cosh().inv();
    Acosh, |_, _, _, y| y.sinh().inv();
    Atanh, |_, z, _, _| (real(1.0) + -(z * z)).inv();
    Pow, |operand, z, p, y| z.power_slope(operand, p, y);
    Cis, |_, _, _, y| y.times_i();
    FromPolar, |operand, _, angle, y| [Z(angle.0.cos(), angle.0.sin()), y.times_i()][operand];
}

pub struct WholePower(pub i64);

impl Holomorphic for WholePower {
    fn slope<X: Smooth>(&self, _: usize, [z, _]: [Z<X>; 2], _: Z<X>) -> Z<X> {
        real(self.0 as f64) * z.power(self.0 - 1)
    }
}
