//! Errors that hold the offending value, for callers that never take it out.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

#[derive(Debug)]
enum Fault {
    Negative { area: f64 },
    Large(f64),
}

#[differentiate]
fn side(area: f64) -> Result<f64, Fault> {
    if area > 100.0 {
        return Err(Fault::Large(area - 100.0));
    }
    if area < 0.0 { Err(Fault::Negative { area }) } else { Ok(area.sqrt()) }
}

#[differentiate]
fn volume(area: f64) -> Result<f64, Fault> {
    Ok(side(area)? * area)
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let fallback = match side(-x[1]) {
        Ok(side) => side,
        Err(_) => x[0] * x[1],
    };
    let kept = side(-x[0]);
    if let Err(fault) = &side(x[0]) {
        eprintln!("{fault:?}");
    }
    let chosen = match kept {
        Ok(side) => side,
        Err(_) => side(-x[0]).unwrap_or_else(|_| x[0].exp()),
    };
    chosen * volume(x[0]).unwrap() * volume(200.0 * x[1]).unwrap_or(fallback)
}
