//! The siblings of the operators, methods and constructors of complex numbers.

use super::differentiable::{Cartesian, Two};
use super::functions::*;
use crate::integrations::dense::names::*;
use crate::protocol::op;
use crate::rules;
use core::marker::PhantomData;
use num_complex::Complex;
use num_traits::FloatConst;

pub enum Complexes {}

impl<F, O: 'static, L, R> Algebra<F, O, L, R> for Complexes
where
    Operator<O>: Holomorphic,
{
    type Rule = Conformal<Operator<O>>;

    #[inline]
    fn rule(_: &L, _: &R) -> Self::Rule {
        Conformal(Operator(PhantomData))
    }
}

/// What a complex number is combined with. An array is not: its crate defines that.
pub trait Operand<F>: Dense<F> {}

impl<F: Real> Operand<F> for () {}
impl<F: Real> Operand<F> for F {}
impl<F: Real> Operand<F> for &F {}
impl<F: Real> Operand<F> for Complex<F> {}
impl<F: Real> Operand<F> for &Complex<F> {}

negations! {
    [] Complex<F> => Complex<F>, |z| -z;
    [] &Complex<F> => Complex<F>, |z| -z;
}

operators! { Complexes:
    [R: Operand<F>, F: Real,] F: Complex<F>, R;
    ['a, R: Operand<F>, F: Real,] F: &'a Complex<F>, R;
    ['a, R: Operand<F>, F: Real,] F: &'a mut Complex<F>, R;
    ['a, F: Real,] F: F, &'a Complex<F>;
    [F: Real,] F: F, Complex<F>;
    // With `&F`, rustc would search all operators on references while a type is still unknown, without end.
    ['a,] f32: &'a f32, Complex<f32>;
    ['a, 'b,] f32: &'a f32, &'b Complex<f32>;
    ['a,] f64: &'a f64, Complex<f64>;
    ['a, 'b,] f64: &'a f64, &'b Complex<f64>;
}

/// The functions of a complex number that are not holomorphic.
pub enum Planar {
    Conjugate,
    Norm,
    SquaredNorm,
    SumOfMagnitudes,
    Argument,
    Polar,
}

impl DenseRule for Planar {
    entries!(|self, at, entry| {
        let [re, im] = [at.operands[0][0], at.operands[0][1]];
        let (zero, one) = (constant::<X>(0.0), constant::<X>(1.0));
        let mut slopes = |to, (by_re, by_im)| {
            entry(0, to, by_re);
            entry(1, to, by_im);
        };
        let (norm, argument) = (
            || rules::hypot(re, im, re.hypot(im)),
            || rules::Slopes::each_times(rules::atan2(im, re, zero), one),
        );
        match self {
            Self::Conjugate => [(one, zero), (zero, -one)]
                .into_iter()
                .enumerate()
                .for_each(|(to, row)| slopes(to, row)),
            Self::Norm => slopes(0, norm()),
            Self::SquaredNorm => slopes(0, (re + re, im + im)),
            Self::SumOfMagnitudes => slopes(0, (rules::abs(re, zero).0, rules::abs(im, zero).0)),
            Self::Argument => slopes(0, (argument()[1], argument()[0])),
            Self::Polar => [norm(), (argument()[1], argument()[0])]
                .into_iter()
                .enumerate()
                .for_each(|(to, row)| slopes(to, row)),
        }
    });
}

siblings! {
    trait Methods[][] for Complex<F>;

    fn conj(self: &Self as Cartesian) -> Complex<F> as Cartesian, Planar { (self.conj(), Planar::Conjugate) }
    fn norm(self: &Self as Cartesian) -> F as One, Planar { (self.norm(), Planar::Norm) }
    fn norm_sqr(self: &Self as Cartesian) -> F as One, Planar { (self.norm_sqr(), Planar::SquaredNorm) }
    fn l1_norm(self: &Self as Cartesian) -> F as One, Planar { (self.re.abs() + self.im.abs(), Planar::SumOfMagnitudes) }
    fn arg(self: &Self as Cartesian) -> F as One, Planar { (self.arg(), Planar::Argument) }
    fn to_polar(self: &Self as Cartesian) -> (F, F) as Two, Planar { (self.to_polar(), Planar::Polar) }

    fn scale(self: &Self as Cartesian, factor: F as One) -> Complex<F> as Cartesian, Conformal<Operator<op::Mul>> {
        (self.scale(factor), Conformal(Operator(PhantomData)))
    }
    fn unscale(self: &Self as Cartesian, divisor: F as One) -> Complex<F> as Cartesian, Conformal<Operator<op::Div>> {
        (self.unscale(divisor), Conformal(Operator(PhantomData)))
    }
    fn powi(self: &Self as Cartesian, n: i32) -> Complex<F> as Cartesian, Conformal<WholePower> { (self.powi(n), Conformal(WholePower(n.into()))) }
    fn powu(self: &Self as Cartesian, n: u32) -> Complex<F> as Cartesian, Conformal<WholePower> { (self.powu(n), Conformal(WholePower(n.into()))) }
    fn powf(self: &Self as Cartesian, p: F as One) -> Complex<F> as Cartesian, Conformal<Pow> { (self.powf(p), Conformal(Pow)) }
    fn powc(self: &Self as Cartesian, p: Complex<F> as Cartesian) -> Complex<F> as Cartesian, Conformal<Pow> { (self.powc(p), Conformal(Pow)) }
    fn log2(self: &Self as Cartesian) -> Complex<F> as Cartesian, Conformal<Log2> where [F: FloatConst] { (self.log2(), Conformal(Log2)) }
    fn log10(self: &Self as Cartesian) -> Complex<F> as Cartesian, Conformal<Log10> where [F: FloatConst] { (self.log10(), Conformal(Log10)) }
    fn finv(self: &Self as Cartesian) -> Complex<F> as Cartesian, Conformal<Inv> { (self.finv(), Conformal(Inv)) }
}

macro_rules! unary {
    ($($name:ident)*) => { pastey::paste! {
        siblings! {
            trait Functions[][] for Complex<F>;
            $(fn $name(self: &Self as Cartesian) -> Complex<F> as Cartesian, Conformal<[<$name:camel>]> { (self.$name(), Conformal([<$name:camel>])) })*
        }
    }};
}
unary!(inv exp ln sqrt cbrt sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh);

siblings! {
    trait Constructors[][] for Complex<F>;

    fn new(re: F as One, im: F as One) -> Complex<F> as Cartesian, Placed { (Self::new(re, im), Placed(Positions::IN_ORDER)) }
    fn from(re: F as One) -> Complex<F> as Cartesian, Placed { (re.into(), Placed(Positions::IN_ORDER)) }
    fn cis(angle: F as One) -> Complex<F> as Cartesian, Conformal<Cis> { (Self::cis(angle), Conformal(Cis)) }
    fn from_polar(norm: F as One, angle: F as One) -> Complex<F> as Cartesian, Conformal<FromPolar> {
        (Self::from_polar(norm, angle), Conformal(FromPolar))
    }
}
