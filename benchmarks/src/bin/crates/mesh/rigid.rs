//! Rigid motions in three dimensions.

use differentiate::prelude::*;

#[derive(Clone, Copy, Differentiable)]
pub struct Motion {
    rotation: [[f64; 3]; 3],
    shift: [f64; 3],
}

#[differentiate]
impl Motion {
    /// Turns about the third axis, then about the first.
    pub fn new(yaw: f64, pitch: f64, shift: [f64; 3]) -> Motion {
        let ((a, b), (c, d)) = (yaw.sin_cos(), pitch.sin_cos());
        Motion {
            rotation: [[b, -a, 0.0], [d * a, d * b, -c], [c * a, c * b, d]],
            shift,
        }
    }

    pub fn apply(&self, point: [f64; 3]) -> [f64; 3] {
        std::array::from_fn(|i| {
            self.shift[i] + (0..3).map(|k| self.rotation[i][k] * point[k]).sum::<f64>()
        })
    }

    pub fn after(&self, first: &Motion) -> Motion {
        let entry = |i: usize, j: usize| {
            (0..3)
                .map(|k| self.rotation[i][k] * first.rotation[k][j])
                .sum::<f64>()
        };
        Motion {
            rotation: std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j))),
            shift: self.apply(first.shift),
        }
    }
}
