mod by_hand;
mod function;

use crate::Outcome;
use crate::check::ROUNDING;
use crate::problem::{Objective, PeerCall, Products, Workload};
use crate::protocol::{Input, Module};
use crate::random::Random;
use function::squared_error;
use serde_json::json;

const MOST_POINTS: usize = 100_000_000;

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "llsq n256",
        target: None,
        build: |scale| Box::new(Llsq::random(128, scale.linear(256))),
    },
    Workload {
        name: "llsq n16392",
        target: Some(0.2),
        build: |scale| Box::new(Llsq::random(128, scale.linear(16392))),
    },
];

pub const MODULE: Module = Module {
    name: "llsq",
    functions: &[
        ("primal", |input, runs| {
            let llsq = Llsq::read(input)?;
            Ok(json!(runs.time(|| llsq.value(llsq.start()))))
        }),
        ("gradient", |input, runs| {
            let llsq = Llsq::read(input)?;
            Ok(json!(runs.time(|| llsq.grad(llsq.start()))))
        }),
    ],
    tolerance: ROUNDING,
};

struct Llsq {
    coefficients: Vec<f64>,
    n: usize,
}

impl Llsq {
    fn random(m: usize, n: usize) -> Self {
        let coefficients = Random::seeded(1).uniform(m);
        Self { coefficients, n }
    }

    fn read(input: Input) -> Outcome<Self> {
        Ok(Self {
            coefficients: input.list("x")?,
            n: input.count("n", 2..=MOST_POINTS)?,
        })
    }
}

impl Objective for Llsq {
    fn start(&self) -> &[f64] {
        &self.coefficients
    }

    fn value(&self, x: &[f64]) -> f64 {
        squared_error(x, self.n)
    }

    fn grad(&self, x: &[f64]) -> Vec<f64> {
        squared_error::grad(x, self.n)
    }

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        squared_error::grad_into(x, self.n, gradient)
    }

    fn grad_by_hand(&self, x: &[f64]) -> Option<Vec<f64>> {
        Some(by_hand::gradient(x, self.n))
    }

    fn peer_call(&self) -> Option<PeerCall<'_>> {
        Some(PeerCall {
            function: "llsq",
            arrays: vec![(vec![self.coefficients.len()], &self.coefficients)],
            constants: json!({"n": self.n}),
        })
    }

    fn products(&self) -> Option<&dyn Products> {
        Some(self)
    }
}

impl Products for Llsq {
    fn jvp(&self, x: &[f64], direction: &[f64]) -> f64 {
        squared_error::jvp(x, self.n, direction).1
    }

    fn hvp(&self, x: &[f64], direction: &[f64]) -> Vec<f64> {
        squared_error::hvp(x, self.n, direction)
    }
}

assert_fast!(squared_error);
