//! Gradients without the standard library, with mathematics from `num_traits` and from `libm`.
#![no_std]

extern crate alloc;

use alloc::vec::Vec;
use differentiate::prelude::*;
use num_complex::Complex;
use num_traits::Float;

/// std has one too, so this compiles only if no dependency links std.
#[cfg(feature = "bare")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[derive(Differentiable)]
pub struct Thermistor {
    pub a: f32,
    pub b: f32,
}

#[differentiate(second_order)]
fn cube<T: Float>(x: T) -> T {
    x.powi(3)
}

#[differentiate(second_order, wrt(sensor))]
pub fn temperature(sensor: &Thermistor, resistance: f32) -> f32 {
    let inverse = sensor.a + sensor.b * cube(resistance.ln() * sensor.b) / sensor.b.powi(3);
    if inverse > 0.0 {
        (inverse.recip() * sensor.b).sqrt()
    } else {
        0.0
    }
}

#[differentiate(second_order)]
pub fn bearing(x: f64, y: f64) -> f64 {
    let (sin, cos) = libm::sincos(libm::atan2(y, x));
    sin * cos + libm::erf(x) + growth(x, y) + cube(cube(y))
}

#[differentiate(second_order)]
fn growth(x: f64, y: f64) -> f64 {
    let z = Complex::new(x, y);
    (z.exp() * z / z).re
}

#[differentiate]
pub fn roughness(x: &[f64]) -> f64 {
    let steps: Vec<f64> = x.windows(2).map(|w| (w[1] - w[0]).exp()).collect();
    steps.iter().sum()
}
