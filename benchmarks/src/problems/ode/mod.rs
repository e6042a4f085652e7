mod function;

use crate::Outcome;
use crate::check::ROUNDING;
use crate::problem::{Objective, PeerCall, Workload};
use crate::protocol::{Input, Module};
use crate::random::Random;
use function::{last_component, solve};
use serde_json::json;

/// The most equations times steps, which bounds what the gradient stores.
const MOST_WORK: usize = 50_000_000;

/// Where `n > 4s` the gradient is exactly zero, so only the last row's check is a strong one.
pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "ode n1000 s10",
        target: None,
        build: |scale| Box::new(Ode::random(scale.linear(1000), 10)),
    },
    Workload {
        name: "ode n10000 s100",
        target: Some(3.5),
        build: |scale| Box::new(Ode::random(scale.linear(10000), 100)),
    },
    Workload {
        name: "ode n40 s10000",
        target: Some(3.5),
        build: |scale| Box::new(Ode::random(40, scale.linear(10000))),
    },
];

pub const MODULE: Module = Module {
    name: "ode",
    functions: &[
        ("primal", |input, runs| {
            let ode = Ode::read(input)?;
            Ok(json!(runs.time(|| solve(&ode.rates, ode.steps))))
        }),
        ("gradient", |input, runs| {
            let ode = Ode::read(input)?;
            Ok(json!(runs.time(|| ode.grad(ode.start()))))
        }),
    ],
    tolerance: ROUNDING,
};

struct Ode {
    rates: Vec<f64>,
    steps: usize,
}

impl Ode {
    fn random(n: usize, steps: usize) -> Self {
        let rates = Random::seeded(1).uniform(n);
        Self { rates, steps }
    }

    fn read(input: Input) -> Outcome<Self> {
        let rates = input.list("x")?;
        // A step has records of its own, however few the equations.
        let steps = input.count("s", 1..=MOST_WORK / rates.len().max(32))?;
        Ok(Self { rates, steps })
    }
}

impl Objective for Ode {
    fn start(&self) -> &[f64] {
        &self.rates
    }

    fn value(&self, x: &[f64]) -> f64 {
        last_component(x, self.steps)
    }

    fn grad(&self, x: &[f64]) -> Vec<f64> {
        last_component::grad(x, self.steps)
    }

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        last_component::grad_into(x, self.steps, gradient)
    }

    fn peer_call(&self) -> Option<PeerCall<'_>> {
        Some(PeerCall {
            function: "ode",
            arrays: vec![(vec![self.rates.len()], &self.rates)],
            constants: json!({"steps": self.steps}),
        })
    }
}

assert_fast!(last_component);
