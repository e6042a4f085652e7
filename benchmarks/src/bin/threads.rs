//! The gradient of gmm's likelihood, with its points shared among threads by rayon.

use benchmarks::random::Random;
use benchmarks::timing::best_seconds;
use differentiate::prelude::*;
use rayon::prelude::*;

#[derive(Differentiable)]
struct Mixture {
    log_weights: Vec<f64>,
    means: Vec<f64>,
    /// Of each precision's lower triangular factor.
    log_diagonals: Vec<f64>,
    /// One column after another.
    below: Vec<f64>,
}

#[differentiate(wrt(mixture, diagonals))]
fn log_density(mixture: &Mixture, diagonals: &[f64], point: &[f64]) -> f64 {
    let d = point.len();
    let (mut whitened, mut terms) = (vec![0.0; d], mixture.log_weights.clone());
    let mut below = 0;
    for (c, term) in terms.iter_mut().enumerate() {
        let centred: Vec<f64> = (0..d)
            .map(|j| point[j] - mixture.means[c * d + j])
            .collect();
        for j in 0..d {
            whitened[j] = diagonals[c * d + j] * centred[j];
            *term += mixture.log_diagonals[c * d + j];
        }
        for (j, along) in centred.iter().enumerate() {
            for sum in &mut whitened[j + 1..] {
                *sum += mixture.below[below] * along;
                below += 1;
            }
        }
        *term -= 0.5 * whitened.iter().map(|z| z * z).sum::<f64>();
    }
    let largest = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    largest
        + terms
            .iter()
            .map(|term| (term - largest).exp())
            .sum::<f64>()
            .ln()
}

#[differentiate(wrt(mixture))]
fn log_likelihood(mixture: &Mixture, points: &[f64], d: usize) -> f64 {
    let diagonals: Vec<f64> = mixture.log_diagonals.iter().map(|q| q.exp()).collect();
    points
        .par_chunks_exact(d)
        .map(|point| log_density(mixture, &diagonals, point))
        .sum()
}

fn main() {
    let ((d, k, n), mut random) = ((32, 50, 1000), Random::seeded(1));
    let mixture = Mixture {
        log_weights: random.normal(k),
        means: random.uniform(k * d),
        log_diagonals: random.normal(k * d),
        below: random.normal(k * d * (d - 1) / 2),
    };
    let points = random.normal(n * d);
    let pools = [1, 2].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .expect("threads can be started")
    });
    let on =
        |threads: usize| pools[threads - 1].install(|| log_likelihood::grad(&mixture, &points, d));
    let general = log_likelihood::vjp(&mixture, &points, d).1(1.0);
    for threads in [1, 2] {
        let [got, want] = [&on(threads), &general].map(differentiate::parameters::flatten);
        let largest = want
            .iter()
            .fold(0.0, |largest: f64, entry| largest.max(entry.abs()));
        assert!(
            got.iter()
                .zip(&want)
                .all(|(got, want)| (got - want).abs() <= 1e-9 * largest),
            "grad and vjp disagree"
        );
    }
    let [one, two] = best_seconds([&|| drop(on(1)), &|| drop(on(2))]);
    println!(
        "gmm d{d} k{k} n{n}: {:.1} ms on one thread, {:.1} ms on two, {:.2} times faster",
        1e3 * one,
        1e3 * two,
        one / two
    );
}
