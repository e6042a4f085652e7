//! Colour science: sRGB to CIELAB, with a type alias, nested functions and array patterns.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.8, 0.3, 0.02];

type Triple = [f64; 3];

static TO_XYZ: [Triple; 3] = [
    [0.4339, 0.3762, 0.1899],
    [0.2126, 0.7152, 0.0722],
    [0.0177, 0.1095, 0.8728],
];

#[differentiate]
fn linearise(channel: f64) -> f64 {
    match channel {
        ..=0.04045 => channel / 12.92,
        c => ((c + 0.055) / 1.055).powf(2.4),
    }
}

#[differentiate]
fn to_lab(rgb: Triple) -> Triple {
    #[differentiate]
    fn compress(t: f64) -> f64 {
        const DELTA: f64 = 6.0 / 29.0;
        if t > DELTA.powi(3) {
            t.cbrt()
        } else {
            t / (3.0 * DELTA * DELTA) + 4.0 / 29.0
        }
    }

    let linear = rgb.map(linearise);
    let [x, y, z] = TO_XYZ
        .map(|row| row.iter().zip(&linear).map(|(m, c)| m * c).sum::<f64>())
        .map(compress);
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let sample = to_lab(x.try_into().expect("three channels"));
    let target = to_lab([0.7, 0.4, 0.1]);
    std::iter::zip(sample, target)
        .map(|(a, b)| a - b)
        .fold(0.0, f64::hypot)
}
