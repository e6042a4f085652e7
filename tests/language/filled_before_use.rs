//! Plain functions on a buffer before it is differentiated and in a stopping test; `#[cfg]` on statements.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

fn linspace(out: &mut [f64]) {
    for (i, o) in out.iter_mut().enumerate() {
        *o = i as f64 * 0.3;
    }
}

fn norm(v: &[f64]) -> f64 {
    v.iter().map(|e| e * e).sum::<f64>().sqrt()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut grid = vec![0.0; 4];
    linspace(&mut grid);
    let start = norm(&grid);
    for _ in 0..3 {
        for i in 0..4 {
            grid[i] += start * (x[i] * grid[i]).cos();
        }
        let size = norm(&grid);
        if size > 1e3 {
            break;
        }
    }
    #[cfg(debug_assertions)]
    {
        grid[0] *= x[1];
    }
    #[cfg(not(debug_assertions))]
    {
        grid[0] *= x[1];
    }
    #[cfg(false)]
    let start = x[0];
    #[cfg(true)]
    let start = start * x[2];
    grid.iter().sum::<f64>() * start
}
