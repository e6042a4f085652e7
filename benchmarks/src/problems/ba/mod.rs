pub mod function;

use crate::Outcome;
use crate::check::{self, ROUNDING};
use crate::problem::{Objective, PeerCall, Problem, Workload};
use crate::protocol::{Input, Module};
use crate::random::Random;
use function::{CAMERA_LEN, Camera, Scene, SparseRows};
use serde_json::json;
use std::hint::black_box;
use std::sync::Mutex;

/// Just above GradBench's largest.
const LARGEST_COUNT: usize = 30_000_000;
/// An output lists this many leading entries of each array, and its last.
const LISTED: usize = 30;

pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "ba p31843",
        target: None,
        build: |scale| Box::new(Scene::random(49, 7776, scale.linear(31843))),
    },
    Workload {
        name: "ba p204472",
        target: Some(6.0),
        build: |scale| Box::new(Scene::random(372, 47423, scale.linear(204_472))),
    },
    Workload {
        name: "ba p204472, kept matrix",
        target: Some(6.0),
        build: |scale| {
            let scene = Scene::random(372, 47423, scale.linear(204_472));
            Box::new(Refilled(scene, Mutex::default()))
        },
    },
];

pub const MODULE: Module = Module {
    name: "ba",
    functions: &[
        ("objective", |input, runs| {
            let scene = Scene::read(input, 1)?;
            let (residuals, p) = (runs.time(|| scene.residuals()), scene.weights.len());
            Ok(json!({
                "reproj_error": {"elements": residuals[..2], "repeated": p},
                "w_err": {"element": residuals[2 * p], "repeated": p},
            }))
        }),
        ("jacobian", |input, runs| {
            let scene = Scene::read(input, LISTED / 3)?;
            let matrix = runs.time(|| scene.jacobian());
            Ok(json!({
                "rows": abridged(&matrix.starts),
                "cols": abridged(&matrix.columns),
                "vals": abridged(&matrix.values),
            }))
        }),
    ],
    tolerance: ROUNDING,
};

fn abridged<T>(entries: &[T]) -> Vec<&T> {
    entries.iter().take(LISTED).chain(entries.last()).collect()
}

impl Scene {
    /// Unlike GradBench's, these observations all differ, so a check sees any mix-up among them.
    pub fn random(n: usize, m: usize, p: usize) -> Self {
        const CAMERA: Camera = [0.3, -0.5, 0.2, 1.0, -2.0, -9.0, 400.0, 5.0, 8.0, 0.1, 0.01];
        let mut random = Random::seeded(1);
        let mut near = |typical: f64| typical * (0.8 + 0.4 * random.unit());
        Self {
            cameras: (0..n).map(|_| CAMERA.map(&mut near)).collect(),
            points: (0..m).map(|_| [2.0, 1.0, 3.0].map(&mut near)).collect(),
            weights: (0..p).map(|_| near(0.5)).collect(),
            features: (0..p).map(|_| [-150.0, 20.0].map(&mut near)).collect(),
        }
    }

    fn read(input: Input, fewest_observations: usize) -> Outcome<Self> {
        let p = input.count("p", fewest_observations..=LARGEST_COUNT)?;
        Ok(Self {
            cameras: vec![input.array("cam")?; input.count("n", 1..=LARGEST_COUNT)?],
            points: vec![input.array("x")?; input.count("m", 1..=LARGEST_COUNT)?],
            weights: vec![input.number("w")?; p],
            features: vec![input.array("feat")?; p],
        })
    }

    /// Cameras, points and weights, in the order of the Jacobian's columns.
    fn parameters(&self) -> [&[f64]; 3] {
        [
            self.cameras.as_flattened(),
            self.points.as_flattened(),
            &self.weights,
        ]
    }

    fn with_parameters(&self, parameters: &[f64]) -> Self {
        let (cameras, rest) = parameters.split_at(CAMERA_LEN * self.cameras.len());
        let (points, weights) = rest.split_at(3 * self.points.len());
        Self {
            cameras: cameras.as_chunks().0.to_vec(),
            points: points.as_chunks().0.to_vec(),
            weights: weights.to_vec(),
            features: self.features.clone(),
        }
    }
}

impl Problem for Scene {
    fn plain(&self) -> Vec<f64> {
        self.residuals()
    }

    fn derivative(&self) -> Vec<f64> {
        black_box(self.jacobian()).values
    }

    fn check_against_differences(&self) -> Outcome {
        let (matrix, x) = (self.jacobian(), self.parameters().concat());
        let v = check::direction(x.len());
        let term = |entry: usize| matrix.values[entry] * v[matrix.columns[entry] as usize];
        let rows = matrix.starts.windows(2);
        let slopes: Vec<f64> = rows
            .map(|row| (row[0] as usize..row[1] as usize).map(term).sum())
            .collect();
        let residuals = |x: &[f64]| self.with_parameters(x).residuals();
        check::slopes("jacobian · direction", &slopes, residuals, &x, &v)
    }

    fn for_peers(&self) -> Option<PeerCall<'_>> {
        let [cameras, points, weights] = self.parameters();
        Some(PeerCall {
            function: "ba",
            arrays: vec![
                (vec![self.cameras.len(), CAMERA_LEN], cameras),
                (vec![self.points.len(), 3], points),
                (vec![weights.len()], weights),
                (vec![weights.len(), 2], self.features.as_flattened()),
            ],
            constants: json!({}),
        })
    }

    fn objective(&self) -> Option<&dyn Objective> {
        None
    }
}

/// As a solver's iterations do, it writes each Jacobian over the last.
struct Refilled(Scene, Mutex<SparseRows>);

impl Problem for Refilled {
    fn plain(&self) -> Vec<f64> {
        self.0.plain()
    }

    fn derivative(&self) -> Vec<f64> {
        self.differentiate();
        self.1.lock().unwrap().values.clone()
    }

    fn differentiate(&self) {
        self.0.jacobian_into(black_box(&mut self.1.lock().unwrap()));
    }

    fn check_against_differences(&self) -> Outcome {
        self.0.check_against_differences()?;
        self.differentiate();
        self.compare_derivatives(
            "the refilled matrix",
            &self.derivative(),
            &self.0.derivative(),
        )
    }

    fn for_peers(&self) -> Option<PeerCall<'_>> {
        None
    }

    fn objective(&self) -> Option<&dyn Objective> {
        None
    }
}
