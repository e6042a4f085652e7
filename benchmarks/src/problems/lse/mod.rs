mod by_hand;
mod function;

use crate::Outcome;
use crate::check::{ROUNDING, compare};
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
        target: Some(0.5),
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

    /// The largest input also gets `1 - Σ weights` through the maximum. That is zero but for the
    /// rounding of a long sum near one, which is not small beside an entry near `1 / n`.
    fn compare_gradients(&self, what: &str, got: &[f64], want: &[f64]) -> Outcome {
        let positions = 0..self.x.len();
        let largest = positions
            .max_by(|&i, &j| self.x[i].total_cmp(&self.x[j]))
            .expect("x is not empty");
        let rounding = (self.x.len() as f64).sqrt() * f64::EPSILON;
        let mut got = got.to_vec();
        if (got[largest] - want[largest]).abs() <= rounding {
            got[largest] = want[largest];
        }
        compare(what, &got, want, ROUNDING)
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

assert_fast!(log_sum_exp);
