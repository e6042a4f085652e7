mod by_hand;
mod function;

use crate::Outcome;
use crate::check::ROUNDING;
use crate::problem::{Objective, PeerCall, Workload};
use crate::protocol::{Input, Module};
use crate::random::Random;
use function::log_sum_exp;
use serde_json::json;

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "lse n2500",
        target: None,
        build: |scale| Box::new(Lse::random(scale.linear(2500))),
    },
    Workload {
        name: "lse n1280000",
        target: Some(0.6),
        build: |scale| Box::new(Lse::random(scale.linear(1_280_000))),
    },
];

pub const MODULE: Module = Module {
    name: "lse",
    functions: &[
        ("primal", |input, runs| {
            let lse = Lse::read(input)?;
            Ok(json!(runs.time(|| lse.value(lse.start()))))
        }),
        ("gradient", |input, runs| {
            let lse = Lse::read(input)?;
            Ok(json!(runs.time(|| lse.grad(lse.start()))))
        }),
    ],
    tolerance: ROUNDING,
};

struct Lse {
    x: Vec<f64>,
}

impl Lse {
    fn random(n: usize) -> Self {
        let x = Random::seeded(1).uniform(n);
        Self { x }
    }

    fn read(input: Input) -> Outcome<Self> {
        input.list("x").map(|x| Self { x })
    }
}

impl Objective for Lse {
    fn start(&self) -> &[f64] {
        &self.x
    }

    fn value(&self, x: &[f64]) -> f64 {
        log_sum_exp(x)
    }

    fn grad(&self, x: &[f64]) -> Vec<f64> {
        log_sum_exp::grad(x)
    }

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        log_sum_exp::grad_into(x, gradient)
    }

    fn grad_by_hand(&self, x: &[f64]) -> Option<Vec<f64>> {
        Some(by_hand::gradient(x))
    }

    fn peer_call(&self) -> Option<PeerCall<'_>> {
        Some(PeerCall {
            function: "lse",
            arrays: vec![(vec![self.x.len()], &self.x)],
            constants: json!({}),
        })
    }
}
