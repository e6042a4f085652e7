//! Cosmology: luminosity distances, generic over the float type as a published crate would be.
use differentiate::prelude::*;
use num_traits::{Float, FromPrimitive};
use std::iter::Sum;

pub const X: &[f64] = &[0.7, 0.3, -0.9];

#[derive(Clone, Copy, Differentiable)]
struct Cosmology<T> {
    hubble: T,
    matter: T,
    dark_energy_state: T,
}

#[differentiate]
impl<T> Cosmology<T>
where
    T: Float + FromPrimitive + Sum,
{
    fn expansion(&self, redshift: T) -> T {
        let three = T::from_f64(3.0).unwrap();
        let stretch = T::one() + redshift;
        let dark =
            (T::one() - self.matter) * stretch.powf(three * (T::one() + self.dark_energy_state));
        self.hubble * (self.matter * stretch.powi(3) + dark).sqrt()
    }

    fn luminosity_distance(&self, redshift: T, steps: usize) -> T {
        let width = redshift / T::from_usize(steps).unwrap();
        let midpoints = (0..steps).map(|i| width * T::from_f64(i as f64 + 0.5).unwrap());
        (T::one() + redshift) * width * midpoints.map(|z| self.expansion(z).recip()).sum()
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let model = Cosmology {
        hubble: x[0],
        matter: x[1],
        dark_energy_state: x[2],
    };
    let mut chi_squared = 0.0;
    for (redshift, modulus) in [(0.1, -4.0), (0.5, -0.1), (1.0, 1.7)] {
        let predicted = 5.0 * model.luminosity_distance(redshift, 6).log10();
        chi_squared += (predicted - modulus).powi(2);
    }
    chi_squared
}
