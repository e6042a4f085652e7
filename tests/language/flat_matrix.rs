//! `Index` impls that give rows or choose fields, accessors that return `&mut`, operators on references.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];
use std::ops::{Div, Index, IndexMut, Mul, Sub};

#[derive(Clone, Debug, Differentiable)]
struct Mat {
    cols: usize,
    data: Vec<f64>,
}

#[differentiate]
impl Index<usize> for Mat {
    type Output = [f64];
    fn index(&self, r: usize) -> &[f64] {
        &self.data[r * self.cols..(r + 1) * self.cols]
    }
}

#[differentiate]
impl IndexMut<usize> for Mat {
    fn index_mut(&mut self, r: usize) -> &mut [f64] {
        &mut self.data[r * self.cols..(r + 1) * self.cols]
    }
}

#[differentiate]
impl Mat {
    fn zeros(rows: usize, cols: usize) -> Self {
        Self {
            cols,
            data: vec![0.0; rows * cols],
        }
    }
    fn rows(&self) -> usize {
        self.data.len() / self.cols
    }
    fn cell(&mut self, r: usize, c: usize) -> &mut f64 {
        let k = r * self.cols + c;
        &mut self.data[k]
    }
    fn row_mut(&mut self, r: usize) -> &mut [f64] {
        &mut self.data[r * self.cols..][..self.cols]
    }
}

#[differentiate]
impl Mul for &Mat {
    type Output = Mat;
    fn mul(self, o: &Mat) -> Mat {
        let mut out = Mat::zeros(self.rows(), o.cols);
        for i in 0..self.rows() {
            for j in 0..o.cols {
                for k in 0..self.cols {
                    out[i][j] += self[i][k] * o[k][j];
                }
            }
        }
        out
    }
}

#[derive(Clone, Copy, Differentiable)]
struct V {
    x: f64,
    y: f64,
}

#[differentiate]
impl Sub for V {
    type Output = V;
    fn sub(self, o: V) -> V {
        V {
            x: self.x - o.x,
            y: self.y - o.y,
        }
    }
}

#[differentiate]
impl Div<f64> for V {
    type Output = V;
    fn div(self, k: f64) -> V {
        V {
            x: self.x / k,
            y: self.y / k,
        }
    }
}

#[differentiate]
impl Index<usize> for V {
    type Output = f64;
    fn index(&self, i: usize) -> &f64 {
        match i {
            0 => &self.x,
            1 => &self.y,
            _ => panic!("axis"),
        }
    }
}
const ORIGIN: V = V { x: 1.0, y: 2.0 };

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut m = Mat {
        cols: 2,
        data: x.to_vec(),
    };
    *m.cell(0, 1) *= x[0];
    for v in m.row_mut(1) {
        *v = v.sin();
    }
    let p = &m * &m;
    let v = (V {
        x: p[0][1],
        y: p[1][0],
    } - ORIGIN)
        / p[1][1];
    (0..2).map(|i| v[i] * v[i]).sum()
}
