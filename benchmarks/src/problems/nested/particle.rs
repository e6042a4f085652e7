//! particle: places a charge so that a particle, pushed by the field, lands on the origin.

use super::Mode;
use super::descent::argmin;
use differentiate::prelude::*;

const TIME_STEP: f64 = 0.1;
const MOST_STEPS: u32 = 100_000;

#[differentiate(second_order, wrt(x, y))]
fn potential(x: f64, y: f64, control: f64) -> f64 {
    1.0 / (x - 10.0).hypot(y - (10.0 - control)) + 1.0 / (x - 10.0).hypot(y)
}

/// The squared distance from the origin at which the particle crosses the x axis.
#[differentiate(wrt(control))]
fn miss(control: f64, inner: Mode) -> f64 {
    let (mut x, mut y) = (0.0_f64, 8.0_f64);
    let (mut vx, mut vy) = (0.75_f64, 0.0_f64);
    let mut steps = 0;
    while y + TIME_STEP * vy > 0.0 {
        steps += 1;
        assert!(steps <= MOST_STEPS, "the particle does not land");
        let (slope_x, slope_y) = match inner {
            Mode::Reverse => potential::grad(x, y, control),
            Mode::Forward => (
                potential::jvp(x, y, control, 1.0, 0.0).1,
                potential::jvp(x, y, control, 0.0, 1.0).1,
            ),
        };
        x += TIME_STEP * vx;
        y += TIME_STEP * vy;
        vx -= TIME_STEP * slope_x;
        vy -= TIME_STEP * slope_y;
    }
    (x - y / vy * vx).powi(2)
}

pub fn solve(start: f64, outer: Mode, inner: Mode) -> f64 {
    let gradient = |[control]: [f64; 1]| match outer {
        Mode::Reverse => [miss::grad(control, inner)],
        Mode::Forward => [miss::jvp(control, inner, 1.0).1],
    };
    argmin(|[control]| miss(control, inner), gradient, [start])[0]
}
