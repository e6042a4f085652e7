//! Economics: backward induction on a wealth grid, with interpolation and a discrete choice.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.94, 1.04, 1.8, 0.55];

const GRID: [f64; 5] = [0.2, 0.9, 1.7, 2.8, 4.5];

#[differentiate]
fn interpolate(values: &[f64], wealth: f64) -> f64 {
    let upper = GRID
        .partition_point(|&node| node < wealth)
        .clamp(1, GRID.len() - 1);
    let t = (wealth - GRID[upper - 1]) / (GRID[upper] - GRID[upper - 1]);
    values[upper - 1] * (1.0 - t) + values[upper] * t
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let [patience, interest, aversion, wage] = [x[0], x[1], x[2], x[3]];
    let utility =
        move |consumption: f64| (consumption.powf(1.0 - aversion) - 1.0) / (1.0 - aversion);
    let mut value: Vec<f64> = GRID.iter().copied().map(utility).collect();
    for _ in 0..3 {
        value = GRID
            .iter()
            .map(|wealth| {
                [0.0, 0.25, 0.5, 0.7]
                    .iter()
                    .map(|saved| {
                        utility(wealth * (1.0 - saved))
                            + patience * interpolate(&value, interest * wealth * saved + wage)
                    })
                    .max_by(|a, b| a.total_cmp(b))
                    .expect("there is a choice")
            })
            .collect();
    }
    interpolate(&value, 2.0)
}
