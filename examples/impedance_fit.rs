//! Recovers a battery's equivalent circuit from its impedance at several frequencies, by Gauss-Newton.
//!
//! `cargo run --example impedance_fit --features argmin,num-complex`

use argmin::core::Error;
use argmin::solver::gaussnewton::GaussNewton;
use differentiate::argmin::{LeastSquares, flatten};
use differentiate::prelude::*;
use num_complex::Complex64;

/// A resistor in series with another that a constant-phase element bridges.
#[derive(Clone, Debug, Differentiable)]
struct Cell {
    series: f64,
    transfer: f64,
    capacitance: f64,
    exponent: f64,
}

#[differentiate(wrt(cell))]
fn impedance(cell: &Cell, frequency: f64) -> Complex64 {
    let admittance = cell.capacitance * Complex64::new(0.0, frequency).powf(cell.exponent);
    cell.series + (admittance + 1.0 / cell.transfer).inv()
}

#[differentiate(wrt(cell))]
fn residuals(cell: &Cell, spectrum: &[(f64, Complex64)]) -> Vec<Complex64> {
    spectrum
        .iter()
        .map(|&(frequency, measured)| impedance(cell, frequency) / measured - 1.0)
        .collect()
}

fn main() -> Result<(), Error> {
    let truth = Cell {
        series: 0.05,
        transfer: 0.2,
        capacitance: 1.5,
        exponent: 0.85,
    };
    let frequencies = (-4..12).map(|k| 2.0_f64.powi(k));
    let spectrum: Vec<_> = frequencies.map(|at| (at, impedance(&truth, at))).collect();

    let guess = Cell {
        series: 0.04,
        transfer: 0.15,
        capacitance: 1.0,
        exponent: 1.0,
    };
    let problem = LeastSquares::new(
        guess,
        |cell| residuals(cell, &spectrum),
        |cell| residuals::jacobian(cell, &spectrum),
    );
    let fit = problem.minimize(GaussNewton::new(), 30)?;

    println!("{:.4?} after {} iterations", fit.parameters, fit.iterations);
    for (found, true_value) in flatten(&fit.parameters).into_iter().zip(flatten(&truth)) {
        assert!((found - true_value).abs() < 1e-8);
    }
    Ok(())
}
