use crate::support::assert_same;
use differentiate::prelude::*;
use libm::{erf, lgamma, sin, sqrt};

const X: &[f64] = &[0.7, -1.3, 0.4, 1.9, 14.2];

/// The user's own, which hides the rule for libm's.
#[differentiate(second_order)]
fn round(x: f64) -> f64 {
    x * x
}

programs! {
    fn special(x) {
        erf(x[0]) * libm::erfc(x[1]) + lgamma(x[2]) * lgamma(x[1]) + lgamma(x[4]) + libm::tgamma(x[3] * x[1])
            + libm::j0(x[0]) * libm::j1(x[1]) + libm::jn(3, x[4]) + libm::y0(x[2]) * libm::y1(x[3]) + libm::yn(2, x[4])
            + x.iter().copied().map(libm::erf).sum::<f64>()
    }

    fn elementary(x) {
        let (s, c) = libm::sincos(x[1]);
        sqrt(x[0]) * libm::cbrt(x[1]) + libm::hypot(x[0], x[1]) + libm::pow(x[3], x[1]) + libm::fma(x[0], x[1], x[2])
            + libm::fmod(x[4], x[3]) * libm::remainder(x[4], x[0]) + libm::ldexp(x[0], 3) * libm::scalbn(x[2], -1)
            + libm::exp(x[1]) + libm::exp2(x[0]) + libm::exp10(x[2]) + libm::expm1(x[1]) + libm::log(x[3]) + libm::log1p(x[0])
            + libm::log2(x[2]) + libm::log10(x[3]) + sin(x[0]) + libm::cos(x[1]) + libm::tan(x[2]) + libm::asin(x[0])
            + libm::acos(x[2]) + libm::atan(x[3]) + libm::atan2(x[0], x[1]) + libm::sinh(x[0]) + libm::cosh(x[1]) + libm::tanh(x[2])
            + libm::asinh(x[1]) + libm::acosh(x[3]) + libm::atanh(x[2]) + libm::fabs(x[1]) * libm::fdim(x[3], x[0])
            + libm::copysign(x[0], x[1]) * libm::fmax(x[0], x[2]) * libm::fmin(x[0], x[2]) + libm::floor(x[3]) * x[0]
            + libm::ceil(x[0]) + libm::rint(x[0]) + libm::trunc(x[3]) + libm::round(x[3]) + round(x[1]) + s * c * c
            + libm::remquo(x[4], x[3]).0 * x[0]
    }
}

#[differentiate(second_order)]
fn log_gamma(x: f64) -> f64 {
    lgamma(x)
}

#[test]
fn lgamma_has_digamma_and_trigamma_to_full_precision() {
    let (euler, pi) = (0.577_215_664_901_532_9, std::f64::consts::PI);
    assert_same(&[log_gamma::grad(1.0)], &[-euler]);
    assert_same(&[log_gamma::grad(-0.5)], &[2.0 - euler - 4.0_f64.ln()]);
    assert_same(&[log_gamma::hvp(1.0, 1.0)], &[pi * pi / 6.0]);
    assert_same(&[log_gamma::hvp(-0.5, 1.0)], &[4.0 + pi * pi / 2.0]);
}

#[differentiate]
fn single(x: f32) -> f32 {
    libm::erff(x) + libm::expf(x) + libm::sincosf(x).0
}

#[differentiate]
fn slope_of_log_gamma(x: f64) -> f64 {
    log_gamma::grad(x)
}

#[test]
fn single_precision_and_nested_derivatives() {
    assert!((single::grad(0.0) - 2.0 - std::f32::consts::FRAC_2_SQRT_PI).abs() < 1e-6);
    assert_same(
        &[slope_of_log_gamma::grad(0.5)],
        &[std::f64::consts::PI.powi(2) / 2.0],
    );
}
