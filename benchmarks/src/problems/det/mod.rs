mod function;

use crate::Outcome;
use crate::check::ROUNDING;
use crate::problem::{Objective, Scale, Workload};
use crate::protocol::{Input, Module};
use crate::random::Random;
use function::determinant;
use serde_json::json;

/// GradBench's largest. Time and memory grow like its factorial.
const LARGEST: usize = 11;

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "det 6",
        target: None,
        build: |scale| Box::new(Det::random(6, scale)),
    },
    Workload {
        name: "det 9",
        target: Some(2.0),
        build: |scale| Box::new(Det::random(9, scale)),
    },
];

pub const MODULE: Module = Module {
    name: "det",
    functions: &[
        ("primal", |input, runs| {
            let det = Det::read(input)?;
            Ok(json!(runs.time(|| det.value(det.start()))))
        }),
        ("gradient", |input, runs| {
            let det = Det::read(input)?;
            Ok(json!(runs.time(|| det.grad(det.start()))))
        }),
    ],
    tolerance: ROUNDING,
};

struct Det {
    matrix: Vec<f64>,
    size: usize,
}

impl Det {
    fn random(usual_size: usize, scale: Scale) -> Self {
        let size = match scale {
            Scale::Usual => usual_size,
            Scale::Tenfold => usual_size + 1,
        };
        let matrix = Random::seeded(1).uniform(size * size);
        Self { matrix, size }
    }

    fn read(input: Input) -> Outcome<Self> {
        let size = input.count("ell", 1..=LARGEST)?;
        let matrix = input.list_of("A", size * size)?;
        Ok(Self { matrix, size })
    }
}

impl Objective for Det {
    fn start(&self) -> &[f64] {
        &self.matrix
    }

    fn value(&self, x: &[f64]) -> f64 {
        determinant(x, self.size)
    }

    fn grad(&self, x: &[f64]) -> Vec<f64> {
        determinant::grad(x, self.size)
    }

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        determinant::grad_into(x, self.size, gradient)
    }
}

assert_fast!(determinant);
