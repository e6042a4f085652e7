//! Image processing: gamma, a Gaussian blur and total variation, on an image indexed by pairs.
use differentiate::prelude::*;
use std::ops::{Index, IndexMut};

pub const X: &[f64] = &[0.9, 1.6, 0.3];

#[derive(Clone, Differentiable)]
struct Image<T> {
    side: i32,
    pixels: Box<[T]>,
}

#[differentiate]
impl<T> Index<(i32, i32)> for Image<T> {
    type Output = T;
    fn index(&self, (row, column): (i32, i32)) -> &T {
        &self.pixels
            [(row.rem_euclid(self.side) * self.side + column.rem_euclid(self.side)) as usize]
    }
}

#[differentiate]
impl<T> IndexMut<(i32, i32)> for Image<T> {
    fn index_mut(&mut self, (row, column): (i32, i32)) -> &mut T {
        &mut self.pixels[(row * self.side + column) as usize]
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let bytes: [u8; 9] = [12, 200, 90, 45, 255, 130, 8, 77, 160];
    let pixels: Vec<f64> = bytes
        .iter()
        .map(|&byte| (f64::from(byte) / 255.0).powf(x[1]))
        .collect();
    let source = Image {
        side: 3,
        pixels: pixels.into_boxed_slice(),
    };
    let offsets = || (-1..=1).flat_map(|i| (-1..=1).map(move |j| (i, j)));
    let weight = |(i, j): (i32, i32)| (-f64::from(i * i + j * j) / (2.0 * x[0] * x[0])).exp();
    let norm: f64 = offsets().map(weight).sum();

    let mut blurred = source.clone();
    for (row, column) in offsets().map(|(i, j)| (i + 1, j + 1)) {
        blurred[(row, column)] = offsets()
            .map(|(i, j)| weight((i, j)) * source[(row + i, column + j)])
            .sum::<f64>()
            / norm;
    }
    offsets()
        .map(|(i, j)| (blurred[(i, j)] - blurred[(i, j + 1)]).hypot(x[2]))
        .sum()
}
