mod by_hand;
mod function;

use crate::Outcome;
use crate::check::ROUNDING;
use crate::problem::{Objective, PeerCall, Products, Workload};
use crate::protocol::{Input, Module};
use crate::random::Random;
use function::{Prior, log_posterior};
use serde_json::json;

const LARGEST_COUNT: usize = 100_000_000;
/// The prior's normaliser recurses half this deep.
const MOST_FREEDOM: usize = 5000;

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "gmm d10 k5 n1000",
        target: None,
        build: |scale| Box::new(Gmm::random(10, 5, scale.linear(1000))),
    },
    Workload {
        name: "gmm d32 k50 n1000",
        target: Some(0.8),
        build: |scale| Box::new(Gmm::random(32, 50, scale.linear(1000))),
    },
];

pub const MODULE: Module = Module {
    name: "gmm",
    functions: &[
        ("objective", |input, runs| {
            let gmm = Gmm::read(input)?;
            Ok(json!(runs.time(|| gmm.value(gmm.start()))))
        }),
        ("jacobian", |input, runs| {
            let gmm = Gmm::read(input)?;
            let gradient = runs.time(|| gmm.grad(gmm.start()));
            let [alpha, mu, q, l] = gmm.split(&gradient);
            Ok(json!({"alpha": alpha, "mu": gmm.rows(mu), "q": gmm.rows(q), "l": gmm.rows(l)}))
        }),
    ],
    tolerance: ROUNDING,
};

struct Gmm {
    d: usize,
    k: usize,
    /// `alpha`, `mu`, `q` and `l`, joined.
    parameters: Vec<f64>,
    points: Vec<f64>,
    prior: Prior,
}

impl Gmm {
    fn random(d: usize, k: usize, n: usize) -> Self {
        let mut random = Random::seeded(1);
        let (alpha, mu) = (random.normal(k), random.uniform(k * d));
        let (q, l) = (random.normal(k * d), random.normal(k * d * (d - 1) / 2));
        Self {
            d,
            k,
            parameters: [alpha, mu, q, l].concat(),
            points: random.normal(n * d),
            prior: Prior { gamma: 1.0, m: 0 },
        }
    }

    fn read(input: Input) -> Outcome<Self> {
        let d = input.count("d", 1..=MOST_FREEDOM)?;
        let k = input.count("k", 1..=LARGEST_COUNT)?;
        let n = input.count("n", 1..=LARGEST_COUNT)?;
        let parameters = [
            input.list_of("alpha", k)?,
            input.matrix_of("mu", k, d)?,
            input.matrix_of("q", k, d)?,
            input.matrix_of("l", k, d * (d - 1) / 2)?,
        ];
        Ok(Self {
            d,
            k,
            parameters: parameters.concat(),
            points: input.matrix_of("x", n, d)?,
            prior: Prior {
                gamma: input.number("gamma")?,
                m: input.count("m", 0..=MOST_FREEDOM)?,
            },
        })
    }

    fn split<'a>(&self, parameters: &'a [f64]) -> [&'a [f64]; 4] {
        let (alpha, rest) = parameters.split_at(self.k);
        let (mu, rest) = rest.split_at(self.k * self.d);
        let (q, l) = rest.split_at(self.k * self.d);
        [alpha, mu, q, l]
    }

    /// One row for each component, even if the rows are empty.
    fn rows<'a>(&self, entries: &'a [f64]) -> Vec<&'a [f64]> {
        let width = entries.len() / self.k;
        (0..self.k)
            .map(|c| &entries[c * width..][..width])
            .collect()
    }
}

impl Objective for Gmm {
    fn start(&self) -> &[f64] {
        &self.parameters
    }

    fn value(&self, x: &[f64]) -> f64 {
        let [alpha, mu, q, l] = self.split(x);
        log_posterior(alpha, mu, q, l, &self.points, &self.prior)
    }

    fn grad(&self, x: &[f64]) -> Vec<f64> {
        let [alpha, mu, q, l] = self.split(x);
        let (alpha, mu, q, l) = log_posterior::grad(alpha, mu, q, l, &self.points, &self.prior);
        [alpha, mu, q, l].concat()
    }

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let [alpha, mu, q, l] = self.split(x);
        let (da, rest) = gradient.split_at_mut(alpha.len());
        let (dmu, rest) = rest.split_at_mut(mu.len());
        let (dq, dl) = rest.split_at_mut(q.len());
        log_posterior::grad_into(alpha, mu, q, l, &self.points, &self.prior, da, dmu, dq, dl)
    }

    fn grad_by_hand(&self, x: &[f64]) -> Option<Vec<f64>> {
        Some(by_hand::gradient(self.split(x), &self.points, &self.prior))
    }

    fn peer_call(&self) -> Option<PeerCall<'_>> {
        let (d, k) = (self.d, self.k);
        let [alpha, mu, q, l] = self.split(&self.parameters);
        Some(PeerCall {
            function: "gmm",
            arrays: vec![
                (vec![k], alpha),
                (vec![k, d], mu),
                (vec![k, d], q),
                (vec![k, l.len() / k], l),
                (vec![self.points.len() / d, d], &self.points),
            ],
            constants: json!({"gamma": self.prior.gamma, "m": self.prior.m}),
        })
    }

    fn products(&self) -> Option<&dyn Products> {
        Some(self)
    }
}

impl Products for Gmm {
    fn jvp(&self, x: &[f64], direction: &[f64]) -> f64 {
        let ([alpha, mu, q, l], [da, dmu, dq, dl]) = (self.split(x), self.split(direction));
        log_posterior::jvp(alpha, mu, q, l, &self.points, &self.prior, da, dmu, dq, dl).1
    }

    fn hvp(&self, x: &[f64], direction: &[f64]) -> Vec<f64> {
        let ([alpha, mu, q, l], [da, dmu, dq, dl]) = (self.split(x), self.split(direction));
        let (alpha, mu, q, l) =
            log_posterior::hvp(alpha, mu, q, l, &self.points, &self.prior, da, dmu, dq, dl);
        [alpha, mu, q, l].concat()
    }
}

assert_fast!(log_posterior);
