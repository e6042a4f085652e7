//! Hydrology: snow melt and runoff through a delay line and a cascade of reservoirs.
use differentiate::prelude::*;
use std::mem;

pub const X: &[f64] = &[0.7, 0.35, 0.5, 1.5];

const WEATHER: [(f64, f64); 8] = [
    (3.0, -2.0),
    (1.0, -1.0),
    (0.0, 2.0),
    (4.0, 3.0),
    (0.5, 6.0),
    (0.0, 8.0),
    (2.0, 4.0),
    (0.0, 5.0),
];

#[differentiate]
fn delay(line: &mut [f64], input: f64) -> f64 {
    line.rotate_left(1);
    line.last_mut()
        .map_or(input, |slot| mem::replace(slot, input))
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (melt_rate, exponent) = (x[0], x[3]);
    let mut snow = 0.0_f64;
    let mut channel = vec![0.0; 2];
    let mut reservoirs: Vec<(f64, f64)> = x[1..3].iter().map(|&rate| (rate, 0.5)).collect();
    let mut discharge = Vec::with_capacity(WEATHER.len());
    for (rain, temperature) in WEATHER {
        let water = if temperature < 0.0 {
            snow += rain;
            0.0
        } else if snow < melt_rate * temperature {
            rain + mem::take(&mut snow)
        } else {
            snow -= melt_rate * temperature;
            rain + melt_rate * temperature
        };
        let mut flow = delay(&mut channel, water);
        for (rate, storage) in &mut reservoirs {
            *storage += flow;
            flow = *rate * storage.powf(exponent) / (1.0 + *storage);
            *storage -= flow;
        }
        discharge.push(flow);
    }
    discharge.iter().rev().take(4).sum()
}
