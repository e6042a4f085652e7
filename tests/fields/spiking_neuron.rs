//! Neuroscience: Morris-Lecar dynamics, with gate functions written by a macro.
use differentiate::prelude::*;

pub const X: &[f64] = &[4.4, 8.0, 0.9, 0.04];

macro_rules! gate {
    ($name:ident, $midpoint:expr, $width:expr) => {
        #[differentiate]
        fn $name(voltage: f64) -> f64 {
            0.5 * (1.0 + ((voltage - $midpoint) / $width).tanh())
        }
    };
}

gate!(calcium_open, -1.2, 18.0);
gate!(potassium_open, 1.0 + 1.0, 30.0);

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let step = |&(v, w): &(f64, f64)| {
        let currents = [
            x[0] * calcium_open(v) * (v - 120.0),
            x[1] * w * (v + 84.0),
            2.0 * (v + 60.0),
        ];
        let dv = (100.0 * x[2] - currents.iter().sum::<f64>()) / 20.0;
        let dw = x[3] * (potassium_open(v) - w) * ((v - 2.0) / 60.0).cosh();
        Some((v + 0.5 * dv, w + 0.5 * dw))
    };
    let (voltages, recovery): (Vec<f64>, Vec<f64>) =
        std::iter::successors(Some((-20.0, 0.1)), step)
            .take(25)
            .unzip();
    #[cfg(debug_assertions)]
    assert_eq!(voltages.len(), recovery.len());
    voltages.last().unwrap() / 50.0 + recovery[recovery.len() / 2]
}
