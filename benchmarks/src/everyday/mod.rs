//! Everyday programs, each in a style of its own, and the data that they are timed on.

#[cfg(feature = "causal_attention")]
mod causal_attention;
#[cfg(feature = "cholesky_log_det")]
mod cholesky_log_det;
#[cfg(feature = "heat_stencil")]
mod heat_stencil;
#[cfg(feature = "hmm_forward")]
mod hmm_forward;
#[cfg(feature = "lennard_jones_periodic")]
mod lennard_jones_periodic;
#[cfg(feature = "monte_carlo_asian_option")]
mod monte_carlo_asian_option;
#[cfg(feature = "n_body_leapfrog")]
#[expect(
    clippy::needless_range_loop,
    reason = "the program keeps its own style"
)]
mod n_body_leapfrog;
#[cfg(feature = "softmax_regression")]
mod softmax_regression;

use crate::problem::{Objective, Workload};
use crate::random::Random;

/// The most that the gradients should cost in the geometric mean, in runs of the plain functions.
pub const MEAN_TARGET: f64 = 2.0;
const TARGET: Option<f64> = Some(4.0);

struct Program<Data> {
    x: Vec<f64>,
    data: Data,
    value: fn(&[f64], &Data) -> f64,
    grad: fn(&[f64], &Data) -> Vec<f64>,
    grad_into: fn(&[f64], &Data, &mut [f64]) -> f64,
}

impl<Data: Sync> Objective for Program<Data> {
    fn start(&self) -> &[f64] {
        &self.x
    }

    fn value(&self, x: &[f64]) -> f64 {
        (self.value)(x, &self.data)
    }

    fn grad(&self, x: &[f64]) -> Vec<f64> {
        (self.grad)(x, &self.data)
    }

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        (self.grad_into)(x, &self.data, gradient)
    }
}

/// The call `f(x)`, `f(x, &data)` or `f(x, count)` of a module's `f`, as a problem.
macro_rules! program {
    ($module:ident::f($x:expr)) => {
        program!($module, $x, (), |_|)
    };
    ($module:ident::f($x:expr, &$data:expr)) => {
        program!($module, $x, $data, |data| data)
    };
    ($module:ident::f($x:expr, $count:expr)) => {
        program!($module, $x, $count, |count| *count)
    };
    ($module:ident, $x:expr, $data:expr, |$held:pat_param| $($argument:expr)?) => {{
        assert_fast!($module::f);
        Box::new(Program {
            x: $x,
            data: $data,
            value: |x, $held| $module::f(x, $($argument)?),
            grad: |x, $held| $module::f::grad(x, $($argument)?),
            grad_into: |x, $held, gradient| $module::f::grad_into(x, $($argument,)? gradient),
        })
    }};
}

fn between(low: f64, high: f64, count: usize) -> Vec<f64> {
    let draws = Random::seeded(1).uniform(count).into_iter();
    draws.map(|draw| low + (high - low) * draw).collect()
}

pub const WORKLOADS: &[Workload] = &[
    #[cfg(feature = "lennard_jones_periodic")]
    Workload {
        name: "lennard_jones_periodic",
        target: TARGET,
        build: |scale| {
            let atoms = scale.polynomial(512, 2);
            let side = (atoms as f64).cbrt().ceil() as usize;
            let spacing = lennard_jones_periodic::BOX / side as f64;
            let sites = (0..atoms).flat_map(|i| [i % side, i / side % side, i / side / side]);
            let shaken = sites.zip(between(-0.1, 0.1, 3 * atoms));
            let x = shaken.map(|(site, shift)| spacing * (site as f64 + shift));
            program!(lennard_jones_periodic::f(x.collect()))
        },
    },
    #[cfg(feature = "heat_stencil")]
    Workload {
        name: "heat_stencil",
        target: Some(3.5),
        build: |scale| {
            let x = [vec![0.2], between(0.0, 1.5, scale.linear(3000))].concat();
            program!(heat_stencil::f(x))
        },
    },
    #[cfg(feature = "cholesky_log_det")]
    Workload {
        name: "cholesky_log_det",
        target: TARGET,
        build: |scale| {
            let x = between(-8.0, 8.0, scale.polynomial(200, 3));
            program!(cholesky_log_det::f(x))
        },
    },
    #[cfg(feature = "softmax_regression")]
    Workload {
        name: "softmax_regression",
        target: TARGET,
        build: |scale| {
            use softmax_regression::{CLASSES, FEATURES};
            let mut random = Random::seeded(3);
            let examples = (0..scale.linear(6000)).map(|i| (random.normal(FEATURES), i % CLASSES));
            let data: Vec<_> = examples.collect();
            let x = between(-0.3, 0.3, CLASSES * (FEATURES + 1));
            program!(softmax_regression::f(x, &data))
        },
    },
    #[cfg(feature = "monte_carlo_asian_option")]
    Workload {
        name: "monte_carlo_asian_option",
        target: TARGET,
        build: |scale| {
            let x = vec![1.0, 0.04, 0.3, 0.95];
            program!(monte_carlo_asian_option::f(x, scale.linear(1000)))
        },
    },
    #[cfg(feature = "n_body_leapfrog")]
    Workload {
        name: "n_body_leapfrog",
        target: TARGET,
        build: |scale| {
            let bodies = scale.polynomial(128, 2);
            let mut x = between(-2.0, 2.0, 3 * bodies);
            for body in x.chunks_mut(3) {
                body[2] = (3.0 + body[2]) / bodies as f64;
            }
            program!(n_body_leapfrog::f(x))
        },
    },
    #[cfg(feature = "causal_attention")]
    Workload {
        name: "causal_attention",
        target: TARGET,
        build: |scale| {
            use causal_attention::WIDTH;
            let x = between(-1.0, 1.0, (scale.polynomial(384, 2) + WIDTH) * WIDTH);
            program!(causal_attention::f(x))
        },
    },
    #[cfg(feature = "hmm_forward")]
    Workload {
        name: "hmm_forward",
        target: TARGET,
        build: |scale| {
            let draws = between(0.0, 1.0, scale.linear(60000)).into_iter();
            let tosses: Vec<u8> = draws.map(|p| if p < 0.5 { b'H' } else { b'T' }).collect();
            program!(hmm_forward::f(vec![0.8, -0.4, 1.2, -0.9], &tosses))
        },
    },
];
