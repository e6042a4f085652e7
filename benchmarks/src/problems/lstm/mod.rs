mod function;

use crate::Outcome;
use crate::check::ROUNDING;
use crate::problem::{Objective, PeerCall, Workload};
use crate::protocol::{Input, Module};
use crate::random::Random;
use function::loss;
use serde_json::json;

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "lstm l2 c1024",
        target: None,
        build: |scale| Box::new(Lstm::random(2, scale.linear(1024), 14)),
    },
    Workload {
        name: "lstm l4 c4096",
        target: Some(0.5),
        build: |scale| Box::new(Lstm::random(4, scale.linear(4096), 14)),
    },
];

pub const MODULE: Module = Module {
    name: "lstm",
    functions: &[
        ("objective", |input, runs| {
            let lstm = Lstm::read(input)?;
            Ok(json!(runs.time(|| lstm.value(lstm.start()))))
        }),
        ("jacobian", |input, runs| {
            let lstm = Lstm::read(input)?;
            Ok(json!(runs.time(|| lstm.grad(lstm.start()))))
        }),
    ],
    tolerance: ROUNDING,
};

struct Lstm {
    depth: usize,
    width: usize,
    /// The layers' parameters, then those of the two ends.
    parameters: Vec<f64>,
    state: Vec<f64>,
    sequence: Vec<f64>,
}

impl Lstm {
    fn random(depth: usize, length: usize, width: usize) -> Self {
        let mut random = Random::seeded(1);
        Self {
            depth,
            width,
            parameters: random.uniform((8 * depth + 3) * width),
            state: random.uniform(2 * depth * width),
            sequence: (0..length * width).map(|_| random.unit().round()).collect(),
        }
    }

    fn read(input: Input) -> Outcome<Self> {
        let (state, sequence) = (input.matrix("state")?, input.matrix("sequence")?);
        let (depth, width) = (state.count / 2, state.width);
        if state.count != 2 * depth {
            return Err("`state` must have two rows for each layer".into());
        }
        if sequence.count < 2 || sequence.width != width {
            return Err(format!(
                "`sequence` must be two or more lists of {width} numbers"
            ));
        }
        let layers = input.matrix_of("main_params", 2 * depth, 4 * width)?;
        let ends = input.matrix_of("extra_params", 3, width)?;
        Ok(Self {
            depth,
            width,
            parameters: [layers, ends].concat(),
            state: state.entries,
            sequence: sequence.entries,
        })
    }

    fn layers_len(&self) -> usize {
        8 * self.depth * self.width
    }
}

impl Objective for Lstm {
    fn start(&self) -> &[f64] {
        &self.parameters
    }

    fn value(&self, x: &[f64]) -> f64 {
        let (layers, ends) = x.split_at(self.layers_len());
        loss(layers, ends, &self.state, &self.sequence)
    }

    fn grad(&self, x: &[f64]) -> Vec<f64> {
        let (layers, ends) = x.split_at(self.layers_len());
        let (layers, ends) = loss::grad(layers, ends, &self.state, &self.sequence);
        [layers, ends].concat()
    }

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let (layers, ends) = x.split_at(self.layers_len());
        let (d_layers, d_ends) = gradient.split_at_mut(self.layers_len());
        loss::grad_into(layers, ends, &self.state, &self.sequence, d_layers, d_ends)
    }

    fn peer_call(&self) -> Option<PeerCall<'_>> {
        let (depth, width) = (self.depth, self.width);
        let (layers, ends) = self.parameters.split_at(self.layers_len());
        Some(PeerCall {
            function: "lstm",
            arrays: vec![
                (vec![depth, 2, 4, width], layers),
                (vec![3, width], ends),
                (vec![depth, 2, width], &self.state),
                (vec![self.sequence.len() / width, width], &self.sequence),
            ],
            constants: json!({}),
        })
    }
}

assert_fast!(loss);
