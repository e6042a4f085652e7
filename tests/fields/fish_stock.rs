//! Ecology: an age-structured fishery, with cohorts inserted, drained and retained.
use differentiate::prelude::*;

pub const X: &[f64] = &[2.5, 0.02, 0.3, 0.2];

#[differentiate]
fn season(
    cohorts: &mut Vec<f64>,
    recruits: impl FnOnce(f64) -> f64,
    fishing: f64,
    natural: f64,
) -> f64 {
    let spawners: f64 = cohorts.iter().skip(1).sum();
    let mut catch = 0.0;
    for (age, count) in cohorts.iter_mut().enumerate() {
        let pressure = fishing * age.min(2) as f64 / 2.0;
        let deaths = *count * (1.0 - (-pressure - natural).exp());
        catch += deaths * pressure / (pressure + natural);
        *count -= deaths;
    }
    cohorts.insert(0, recruits(spawners));
    if cohorts.len() > 4 {
        let oldest: f64 = cohorts.drain(3..).sum();
        cohorts.push(oldest);
    }
    cohorts.retain(|&count| count > 1e-3);
    catch
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut cohorts = vec![40.0, 25.0, 10.0];
    let beverton_holt = |spawners: f64| x[0] * spawners / (1.0 + x[1] * spawners);
    (0..6)
        .map(|year| 0.95_f64.powi(year) * season(&mut cohorts, beverton_holt, x[2], x[3]))
        .sum()
}
