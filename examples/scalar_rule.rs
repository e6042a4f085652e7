//! A one-line rule for a function whose iteration is not worth differentiating. It serves reverse
//! mode, forward mode and second derivatives alike.
//!
//! `cargo run --example scalar_rule`

use differentiate::prelude::*;

/// Solves `w exp(w) = x` by Newton's method.
fn lambert_w(x: f64) -> f64 {
    (0..50).fold(x.ln_1p(), |w, _| w - (w - x * (-w).exp()) / (1.0 + w))
}

#[derivative(of = lambert_w, result = w)]
fn lambert_w_slope(_x: f64, w: f64) -> f64 {
    (-w).exp() / (1.0 + w)
}

/// The current through a diode in series with a resistor, in units where both are 1.
#[differentiate(second_order)]
fn current(voltage: f64) -> f64 {
    lambert_w((voltage + 1.0).exp()) - 1.0
}

fn main() {
    for voltage in [0.0, 1.0, 4.0] {
        let (current, conductance) = current::value_and_grad(voltage);
        let curvature = current::hvp(voltage, 1.0);
        println!("V = {voltage}: I = {current:.4}, I' = {conductance:.4}, I'' = {curvature:.4}");

        // From the diode's equation, V = I + ln(1 + I).
        assert!((conductance - (1.0 + current) / (2.0 + current)).abs() < 1e-12);
        assert!((curvature - conductance / (2.0 + current).powi(2)).abs() < 1e-12);
    }
}
