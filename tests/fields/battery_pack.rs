//! Energy storage: active balancing, with references returned from methods and disjoint borrows.
use differentiate::prelude::*;
use std::ops::AddAssign;

pub const X: &[f64] = &[0.9, 0.55, 0.72, 0.3, 0.92];

#[derive(Clone, Differentiable)]
struct Cell {
    charge: f64,
    heat: f64,
}

#[differentiate]
impl AddAssign<f64> for Cell {
    fn add_assign(&mut self, charge: f64) {
        self.charge += charge;
        self.heat += charge * charge;
    }
}

#[derive(Differentiable)]
struct Pack {
    cells: Vec<Cell>,
}

#[differentiate]
impl Pack {
    fn weakest_mut(&mut self) -> &mut Cell {
        self.cells
            .iter_mut()
            .min_by(|a, b| a.charge.total_cmp(&b.charge))
            .unwrap()
    }

    fn balance(&mut self, i: usize, j: usize, rate: f64) {
        if let Ok([a, b]) = self.cells.get_disjoint_mut([i, j]) {
            let flow = rate * (a.charge - b.charge);
            *a += -flow;
            *b += flow;
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (charges, controls) = x.split_at(3);
    let mut pack = Pack {
        cells: charges
            .iter()
            .map(|&charge| Cell { charge, heat: 0.0 })
            .collect(),
    };
    for step in 0..4 {
        pack.balance(step % 3, (step + 1) % 3, controls[0]);
        *pack.weakest_mut() += 0.05 * controls[1];
    }
    pack.cells
        .into_iter()
        .map(|Cell { charge, heat }| charge.ln_1p() - heat)
        .sum()
}
