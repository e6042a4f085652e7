//! Spectroscopy: line shapes on a median baseline, with selection and concatenation.
use differentiate::prelude::*;

pub const X: &[f64] = &[1.9, 0.6, 4.2, 0.8, 0.35];

const COUNTS: [f32; 7] = [0.21, 0.48, 1.15, 0.66, 1.02, 0.71, 0.27];

#[derive(Clone, Differentiable)]
enum Line {
    Doppler { centre: f64, width: f64 },
    Pressure { centre: f64, width: f64 },
    Blend(f64, Vec<Line>),
}

#[differentiate]
fn intensity(line: &Line, at: f64) -> f64 {
    match *line {
        Line::Doppler { centre, width } => (-((at - centre) / width).powi(2)).exp2(),
        Line::Pressure { centre, width } => 1.0 / (1.0 + ((at - centre) / width).powi(2)),
        Line::Blend(weight, ref parts) => {
            weight * parts.iter().map(|part| intensity(part, at)).sum::<f64>()
        }
    }
}

#[differentiate]
fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    let (_, median, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
    *median
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let doublet = vec![
        Line::Doppler {
            centre: x[0],
            width: x[1],
        },
        Line::Pressure {
            centre: x[2],
            width: x[3],
        },
    ];
    let model = Line::Blend(0.5 + x[4], doublet);
    let residuals: Vec<f64> = (0u8..)
        .zip(COUNTS)
        .map(|(channel, count)| count as f64 - intensity(&model, channel.into()))
        .collect();
    let baseline = median(residuals.clone());
    let padded = [&[baseline], &residuals[..], &[baseline]].concat();
    padded
        .windows(3)
        .map(|w| (0.25 * w[0] + 0.5 * w[1] + 0.25 * w[2] - baseline).powi(2))
        .sum()
}
