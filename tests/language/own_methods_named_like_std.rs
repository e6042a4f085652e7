//! A type's own methods with the names of std's, beside std's on receivers that show no type.
use differentiate::prelude::*;
use std::collections::BTreeMap;

pub const X: &[f64] = &[0.7, -1.3, 0.4];

#[derive(Clone, Differentiable)]
struct Signal {
    samples: Vec<f64>,
}

#[differentiate]
impl Signal {
    fn map(&self, f: impl Fn(f64) -> f64) -> Signal {
        Signal { samples: self.samples.iter().map(|&v| 2.0 * f(v)).collect() }
    }
    fn sum(&self) -> f64 {
        self.samples[0] + 3.0 * self.samples[2]
    }
    fn to_vec(&self) -> Vec<f64> {
        vec![self.samples[2], self.samples[0]]
    }
    fn as_slice(&self) -> &[f64] {
        &self.samples[1..]
    }
    fn filter(&self, gain: f64) -> Signal {
        self.map(|v| v * gain)
    }
    fn then(&self, other: &Signal) -> f64 {
        self.sum() * other.samples[1]
    }
    fn rev(&self) -> Signal {
        self.map(|v| -v)
    }
    fn flatten(&self) -> Signal {
        self.map(f64::tanh)
    }
    fn max(&self) -> f64 {
        self.samples[1].exp()
    }
}

#[derive(Clone, Copy, Differentiable)]
struct Affine(f64, f64);

#[differentiate]
impl Affine {
    fn map(self, point: f64) -> f64 {
        self.0 * point + self.1
    }
}

#[derive(Clone, Copy)]
struct Label {
    weight: f64,
}

#[derive(Differentiable)]
struct Held {
    corner: [f64; 3],
    bias: Option<f64>,
    outcome: Result<f64, u8>,
    list: Vec<f64>,
    #[differentiable(skip)]
    labels: [Label; 2],
}

fn labels() -> impl Iterator<Item = Label> {
    [0.5, 2.0].into_iter().map(|weight| Label { weight })
}

#[differentiate]
fn own(x: &[f64]) -> f64 {
    let signal = Signal { samples: x.to_vec() };
    let reversed = signal.rev();
    signal.map(|v| v * x[1]).sum()
        + signal.map(f64::sin).map(|v| v * v).max()
        + signal.to_vec()[0] * signal.as_slice()[0]
        + signal.filter(x[0]).sum() * signal.then(&reversed)
        + signal.flatten().sum()
        + Affine(x[0], x[1]).map(x[2])
}

#[differentiate]
fn standard(x: &[f64]) -> f64 {
    let held = Held {
        corner: [x[0], x[1], x[2]],
        bias: Some(x[1]),
        outcome: Ok(x[2]),
        list: x.to_vec(),
        labels: [Label { weight: 1.5 }, Label { weight: -0.5 }],
    };
    let mut running = 1.0;
    let products = held.corner.map(|v| {
        running *= v;
        running
    });
    let weighted = held.labels.map(|label| label.weight * x[0]);
    let relabelled = held.corner.map(|_| Label { weight: 2.0 });
    let (bias, outcome) = (held.bias.map(f64::exp), held.outcome.map(|v| v * x[0]));
    let from_iterator: f64 = labels().map(|label| label.weight * x[1]).map(|v| v.sin()).sum();
    let table = BTreeMap::from([(1, 0.3), (2, 0.9)]);
    let from_table: f64 = table.values().map(|v| (v * x[2]).cos()).sum();
    products[1] * products[2] * running
        + weighted[0] * weighted[1] * relabelled[1].weight
        + bias.unwrap() * outcome.unwrap()
        + held.bias.map(|v| v * v).unwrap_or(0.0)
        + held.list.to_vec()[1] * held.corner.as_slice()[2]
        + from_iterator * from_table
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    own(x) + standard(x)
}
