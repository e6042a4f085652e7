mod function;

use crate::Outcome;
use crate::check::{self, ROUNDING};
use crate::problem::{Objective, PeerCall, Problem, Workload};
use crate::protocol::{Input, Module};
use crate::random::Random;
use function::{cost, newton_step};
use serde_json::json;

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "kmeans k10 n1000",
        target: None,
        build: |scale| Box::new(NewtonStep(Clusters::random(10, scale.linear(1000), 8))),
    },
    Workload {
        name: "kmeans k100 n10000",
        target: Some(0.7),
        build: |scale| Box::new(NewtonStep(Clusters::random(100, scale.linear(10000), 16))),
    },
];

pub const MODULE: Module = Module {
    name: "kmeans",
    functions: &[
        ("cost", |input, runs| {
            let clusters = Clusters::read(input)?;
            Ok(json!(runs.time(|| clusters.value(clusters.start()))))
        }),
        ("dir", |input, runs| {
            let problem = NewtonStep(Clusters::read(input)?);
            let step = runs.time(|| problem.derivative());
            Ok(json!(step.chunks(problem.0.d).collect::<Vec<_>>()))
        }),
    ],
    tolerance: ROUNDING,
};

struct Clusters {
    centroids: Vec<f64>,
    points: Vec<f64>,
    d: usize,
}

impl Clusters {
    fn random(k: usize, n: usize, d: usize) -> Self {
        let points = Random::seeded(1).uniform(n * d);
        Self {
            centroids: points[(n - k) * d..].to_vec(),
            points,
            d,
        }
    }

    fn read(input: Input) -> Outcome<Self> {
        let (centroids, points) = (input.matrix("centroids")?, input.matrix("points")?);
        if centroids.width != points.width {
            return Err("`centroids` and `points` must have rows of one length".into());
        }
        Ok(Self {
            centroids: centroids.entries,
            points: points.entries,
            d: points.width,
        })
    }
}

impl Objective for Clusters {
    fn start(&self) -> &[f64] {
        &self.centroids
    }

    fn value(&self, x: &[f64]) -> f64 {
        cost(x, &self.points, self.d)
    }

    fn grad(&self, x: &[f64]) -> Vec<f64> {
        cost::grad(x, &self.points, self.d)
    }

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        cost::grad_into(x, &self.points, self.d, gradient)
    }
}

struct NewtonStep(Clusters);

impl Problem for NewtonStep {
    fn plain(&self) -> Vec<f64> {
        self.0.plain()
    }

    fn derivative(&self) -> Vec<f64> {
        newton_step(&self.0.centroids, &self.0.points, self.0.d)
    }

    fn check_against_differences(&self) -> Outcome {
        check::objective(&self.0)?;
        let x = self.0.start();
        let pairs = self.0.grad(x).into_iter().zip(self.derivative());
        let diagonal: Vec<f64> = pairs.map(|(slope, step)| slope / step).collect();
        let ones = vec![1.0; x.len()];
        check::slopes("grad ÷ step", &diagonal, |x| self.0.grad(x), x, &ones)
    }

    fn for_peers(&self) -> Option<PeerCall<'_>> {
        let Clusters {
            centroids,
            points,
            d,
        } = &self.0;
        Some(PeerCall {
            function: "kmeans",
            arrays: vec![
                (vec![centroids.len() / d, *d], centroids),
                (vec![points.len() / d, *d], points),
            ],
            constants: json!({}),
        })
    }

    fn objective(&self) -> Option<&dyn Objective> {
        Some(&self.0)
    }
}

assert_fast!(cost);
