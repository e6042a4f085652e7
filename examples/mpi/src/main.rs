//! Trains on data that no machine holds whole. Each rank differentiates the loss of its own share,
//! all ranks sum their gradients, and each takes the same step.
//!
//! From this folder, on two local ranks:
//!
//! ```sh
//! apt install libopenmpi-dev openmpi-bin libclang-dev
//! cargo run
//! ```
//!
//! On a cluster, give the program to `mpirun` or `srun`.

use differentiate::optim::{Adam, Optimizer};
use differentiate::{parameters, prelude::*};
use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives};

const POINTS: usize = 1001;
const STEPS: usize = 300;

/// A damped oscillation.
#[derive(Debug, Differentiable)]
struct Model {
    amplitude: f64,
    decay: f64,
    frequency: f64,
}

#[differentiate(wrt(model))]
fn predict(model: &Model, time: f64) -> f64 {
    model.amplitude * (-model.decay * time).exp() * (model.frequency * time).cos()
}

/// A sum, divided by the count of all points, so that the ranks' losses add up to the whole.
#[differentiate(wrt(model))]
fn loss(model: &Model, share: &[(f64, f64)]) -> f64 {
    let mut total = 0.0;
    for &(time, measured) in share {
        total += (predict(model, time) - measured).powi(2);
    }
    total / POINTS as f64
}

/// Stands for reading one rank's part of the data.
fn share(rank: usize, ranks: usize) -> Vec<(f64, f64)> {
    let truth = Model {
        amplitude: 2.0,
        decay: 0.5,
        frequency: 3.0,
    };
    let times = (rank..POINTS)
        .step_by(ranks)
        .map(|index| 4.0 * index as f64 / POINTS as f64);
    times.map(|time| (time, predict(&truth, time))).collect()
}

fn train(share: &[(f64, f64)], sum_over_ranks: impl Fn(&mut Gradient<Model>)) -> Model {
    let mut model = Model {
        amplitude: 1.0,
        decay: 1.0,
        frequency: 2.5,
    };
    let mut optimizer = Optimizer::new(&model, Adam::new(0.02));
    for _ in 0..STEPS {
        let mut gradient = loss::grad(&model, share);
        sum_over_ranks(&mut gradient);
        optimizer.step(&mut model, &gradient);
    }
    model
}

fn main() {
    let universe = mpi::initialize().expect("MPI starts only here");
    let world = universe.world();
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);

    let model = train(&share(rank, ranks), |gradient| {
        let own = parameters::flatten(gradient);
        let mut sums = vec![0.0; own.len()];
        world.all_reduce_into(&own[..], &mut sums[..], SystemOperation::sum());
        parameters::fill(gradient, &sums);
    });

    // The order of the sums differs from that in one process, and nothing else.
    let alone = train(&share(0, 1), |_| {});
    for (shared, alone) in parameters::flatten(&model)
        .iter()
        .zip(parameters::flatten(&alone))
    {
        assert!(
            (shared - alone).abs() < 1e-9,
            "rank {rank} found {shared}, and one process {alone}"
        );
    }
    if rank == 0 {
        println!("{ranks} ranks agree with one process: {model:.4?}");
    }
}
