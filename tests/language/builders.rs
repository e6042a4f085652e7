//! Methods that change their receiver and return it, in chains on variables, elements and temporaries.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, 0.4];

#[derive(Clone, Default, Differentiable)]
struct Beam { length: f64, load: f64, supports: usize }

#[differentiate]
impl Beam {
    fn length(&mut self, length: f64) -> &mut Self {
        self.length = length;
        self
    }

    fn load_per_length(&mut self, load: f64) -> &mut Beam {
        self.load += load * self.length;
        self
    }

    fn supports(&mut self, supports: usize) -> &mut Self {
        self.supports = supports;
        self
    }

    fn moment(&self) -> f64 { self.load * self.length / self.supports as f64 }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut beam = Beam::default();
    beam.supports(2).length(x[0]);
    for load in x {
        beam.load_per_length(*load);
    }
    let mut beams = vec![beam.clone(), beam];
    beams[1].length(x[2]).load_per_length(x[1]);
    let temporary = Beam::default().length(x[1]).supports(3).load_per_length(x[2]).moment();
    beams[0].moment() * beams[1].moment() + temporary
}
