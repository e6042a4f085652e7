//! A `&mut` that a branch chooses among variables which are all still constant.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2];

#[differentiate]
fn placed(x: f64, is_first: bool) -> f64 {
    let (mut single, mut row) = (0.5, vec![0.25; 3]);
    let mut alone: f64 = 0.5;
    let chosen = if is_first { &mut alone } else { &mut row[1] };
    *chosen = x.sin();
    *chosen += *chosen * *chosen;
    let other = match is_first {
        true => &mut row[0],
        false => &mut single,
    };
    *other *= x;
    alone * row[0] + 3.0 * row[1] * single
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    placed(x[0], true) * placed(x[1], false)
}
