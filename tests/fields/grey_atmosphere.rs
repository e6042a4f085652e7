//! Climate: two-stream radiation through layers, with deferred initialisation and a loop's value.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, 0.45, 0.25, 0.6];

#[differentiate]
fn stream<'a>(mut flux: f64, layers: impl Iterator<Item = (&'a f64, &'a f64)>) -> Vec<f64> {
    let mut profile = vec![flux];
    for (emissivity, temperature) in layers {
        flux += emissivity * (temperature.powi(4) - flux);
        profile.push(flux);
    }
    profile
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let [albedo, emissivities @ ..] = x else {
        return f64::NAN;
    };
    let mut temperatures = vec![0.8; emissivities.len()];
    let mut surface: f64 = 1.0;
    let mut sweeps = 0;
    let escaping = loop {
        let layers = emissivities.iter().zip(&temperatures);
        let up = stream(surface.powi(4), layers.clone());
        let mut down = stream(0.0, layers.rev());
        down.reverse();
        let absorbed;
        if surface > 0.5 {
            absorbed = 1.0 - albedo;
        } else {
            absorbed = 0.4;
        }
        surface = (absorbed + down[0]).sqrt().sqrt();
        for (k, temperature) in temperatures.iter_mut().enumerate() {
            *temperature = f64::midpoint(up[k], down[k + 1]).powf(0.25);
        }
        sweeps += 1;
        if sweeps == 6 {
            break up[up.len() - 1];
        }
    };
    surface + escaping
}
