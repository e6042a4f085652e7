//! A method that stays plain and gives a count, called on a value that is differentiated and changed.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, -0.4, 0.9, 1.1];

#[derive(Differentiable)]
struct Rod { heat: Vec<f64>, rate: f64 }

#[differentiate]
impl Rod {
    #[differentiate(skip)]
    fn cell_count(&self) -> usize { self.heat.len() }

    fn relax(&mut self) {
        for i in 1..self.cell_count() {
            self.heat[i] += self.rate * self.heat[i - 1];
        }
    }

    fn mean(&self) -> f64 {
        let count = self.cell_count();
        self.heat.iter().sum::<f64>() / count as f64
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut rod = Rod { heat: x.to_vec(), rate: x[0] };
    rod.relax();
    for i in 0..rod.cell_count() {
        rod.heat[i] *= x[i];
    }
    rod.mean()
}
