//! Sums over rayon's iterators, against finite differences and against their sequential twins.

mod support;

use std::collections::{HashSet, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use differentiate::prelude::*;
use num_traits::Float;
use rayon::prelude::*;
use support::{
    assert_close, assert_same, assert_within, numeric_gradient, numeric_hessian, uneven,
};

fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
    pool.unwrap().install(work)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Checks each function of `x` in all three modes, on several numbers of threads.
macro_rules! agree_with_finite_differences {
    ($($f:ident),* $(,)?) => {
        mod agrees_with_finite_differences {
            use super::*;
            $(#[test]
            fn $f() {
                use super::$f as f;
                let (x, direction) = (uneven(11), &uneven(14)[3..]);
                let (gradient, hessian) =
                    on_threads(1, || (numeric_gradient(f, &x), numeric_hessian(f, &x)));
                for threads in [1, 2, 5] {
                    on_threads(threads, || {
                        let (value, got) = f::value_and_grad(&x);
                        assert_same(&[value], &[f(&x)]);
                        assert_close(&got, &gradient);
                        let (value, tangent) = f::jvp(&x, &direction.to_vec());
                        assert_same(&[value], &[f(&x)]);
                        assert_close(&[tangent], &[dot(&gradient, direction)]);
                        assert_within(f::hessian(&x).as_slice(), &hessian, 1e-5);
                    });
                }
            })*
        }
    };
}

#[differentiate(second_order)]
fn bump(v: f64) -> f64 {
    (-v * v).exp()
}

#[differentiate(second_order)]
fn norm(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).sum::<f64>().sqrt()
}

#[derive(Clone, Differentiable)]
struct Model {
    weights: Vec<f64>,
    bias: f64,
}

#[differentiate(second_order)]
impl Model {
    fn predict(&self, input: f64) -> f64 {
        (self.weights[0] * input + self.weights[1] * self.bias).tanh()
    }

    fn penalty(&self) -> f64 {
        self.weights.par_iter().map(|w| w * w * self.bias).sum()
    }
}

#[differentiate(second_order)]
fn total_of(x: &[f64], f: impl Fn(f64) -> f64 + Sync) -> f64 {
    x.par_iter().map(|&v| f(v)).sum()
}

#[differentiate(second_order)]
fn generic_energy<T: Float + Send + Sync + std::iter::Sum>(x: &[T]) -> T {
    x.par_iter().map(|&v| v.sin() * x[0]).sum()
}

const DATA: [f64; 7] = [0.5, -1.0, 2.0, 0.25, -0.75, 1.5, 1.0];

#[differentiate(second_order)]
fn elements(x: &[f64]) -> f64 {
    x.par_iter().map(|v| v.sin() * v).sum()
}

#[differentiate(second_order)]
fn no_map(x: &[f64]) -> f64 {
    x.par_iter().sum::<f64>().powi(3) + x[2..7].into_par_iter().copied().sum::<f64>().exp()
}

#[differentiate(second_order)]
fn several_maps(x: &[f64]) -> f64 {
    x.par_iter()
        .copied()
        .map(f64::exp)
        .map(|v| (v, v * x[0]))
        .map(|(a, b)| a * b)
        .map(bump)
        .sum()
}

#[differentiate(second_order)]
fn ranges(x: &[f64]) -> f64 {
    let open: f64 = (1..x.len())
        .into_par_iter()
        .map(|i| x[i] * x[i - 1].cos())
        .sum();
    let closed: f64 = (1..=4).into_par_iter().map(|k| x[0].powi(k)).sum();
    let wide: f64 = (3..9u64)
        .into_par_iter()
        .map(|seed| (x[1] * seed as f64).sin())
        .sum();
    open * closed + wide
}

#[differentiate(second_order)]
fn chunks(x: &[f64]) -> f64 {
    x.par_chunks(3).map(norm).sum::<f64>() * x.par_chunks_exact(4).map(|c| c[0] * c[3]).sum::<f64>()
}

#[differentiate(second_order)]
fn windows(x: &[f64]) -> f64 {
    x[1..]
        .par_windows(3)
        .with_min_len(2)
        .map(|w| w[0] * w[1].exp() * w[2])
        .sum()
}

#[differentiate(second_order)]
fn zipped(x: &[f64]) -> f64 {
    x.par_iter()
        .zip(&x[2..])
        .zip(DATA.par_iter())
        .zip(1..9)
        .enumerate()
        .map(|(i, (((a, b), c), k))| (a * b + c).sin() * (i + k) as f64)
        .sum()
}

#[differentiate(second_order)]
fn zipped_after_maps(x: &[f64]) -> f64 {
    x.par_iter()
        .map(|v| v.exp())
        .enumerate()
        .zip(x.par_chunks(2).map(|c| c[0].sin()))
        .map(|((i, a), b)| a * b * x[i + 1])
        .sum()
}

#[differentiate(second_order)]
fn thinned(x: &[f64]) -> f64 {
    x.par_iter()
        .skip(1)
        .step_by(2)
        .rev()
        .take(4)
        .enumerate()
        .map(|(i, v)| v.powi(i as i32 + 2))
        .sum()
}

#[differentiate(second_order)]
fn constant_items(x: &[f64]) -> f64 {
    let labels: Vec<String> = (0..5).map(|i| "a".repeat(i)).collect();
    let lengths = labels
        .par_iter()
        .map(String::len)
        .map(|n| x[n] * x[n + 1])
        .sum::<f64>();
    DATA.par_iter()
        .map(|d| d.abs())
        .map(|d| bump(d * lengths))
        .sum()
}

#[differentiate(second_order)]
fn captured_struct(x: &[f64]) -> f64 {
    let mut model = Model {
        weights: x[..4].to_vec(),
        bias: x[4],
    };
    model.bias *= x[5];
    let fit: f64 = DATA.par_iter().map(|&d| model.predict(d).powi(2)).sum();
    model.bias += fit;
    fit * model.penalty()
}

#[differentiate(second_order)]
fn struct_items(x: &[f64]) -> f64 {
    let models: Vec<Model> = x
        .windows(3)
        .map(|w| Model {
            weights: w[..2].to_vec(),
            bias: w[2],
        })
        .collect();
    let borrowed: f64 = models.par_iter().map(|m| m.predict(x[0]) * m.bias).sum();
    let cloned: f64 = models
        .par_iter()
        .cloned()
        .map(|mut m| {
            m.bias *= m.weights[1];
            m.predict(1.0)
        })
        .sum();
    models
        .into_par_iter()
        .map(move |m| m.predict(borrowed + cloned))
        .sum()
}

#[differentiate(second_order)]
fn deque(x: &[f64]) -> f64 {
    let mut queue = VecDeque::new();
    for &v in x {
        queue.push_front(v);
    }
    queue
        .par_iter()
        .enumerate()
        .map(|(i, v)| (v * i as f64).sin())
        .sum()
}

#[differentiate(second_order)]
fn nested(x: &[f64]) -> f64 {
    (0..x.len())
        .into_par_iter()
        .map(|i| {
            x[..i]
                .par_iter()
                .map(|v| bump(v - x[i]))
                .sum::<f64>()
                .powi(2)
        })
        .sum()
}

#[differentiate(second_order)]
fn in_a_loop(x: &[f64]) -> f64 {
    let mut state = x.to_vec();
    for k in 0..3 {
        let mean = state.par_iter().map(|v| (v + state[k]).sin()).sum::<f64>() / 11.0;
        state[k + 1] *= mean;
    }
    norm(&state)
}

#[differentiate(second_order)]
fn branches_and_loops(x: &[f64]) -> f64 {
    let term = |i: usize| {
        if x[i] < 0.0 {
            return 0.0;
        }
        let mut product = 1.0;
        for v in &x[i..] {
            product *= 1.0 + v;
        }
        product
    };
    (0..x.len()).into_par_iter().map(term).sum()
}

#[differentiate(second_order)]
fn closure_parameter(x: &[f64]) -> f64 {
    total_of(x, |v| bump(v * x[3]))
}

#[differentiate(second_order)]
fn generic(x: &[f64]) -> f64 {
    generic_energy(x)
}

#[differentiate(second_order)]
fn empty(x: &[f64]) -> f64 {
    x[0] * x[1] + x[..0].par_iter().map(|v| v * x[0]).sum::<f64>()
}

#[differentiate(second_order)]
fn any_rayon_on_constants(x: &[f64]) -> f64 {
    let weights: Vec<f64> = (0..x.len())
        .into_par_iter()
        .filter(|i| i % 2 == 0)
        .map(|i| i as f64)
        .collect();
    let (a, b) = rayon::join(|| DATA[0], || x.len());
    let has_negative = x.par_iter().any(|v| *v < 0.0);
    let positives: usize = x.par_iter().map(|v| usize::from(*v > 0.0)).sum();
    let scale = if has_negative {
        a * (b + positives) as f64
    } else {
        1.0
    };
    x.par_iter()
        .zip(weights)
        .map(|(v, w)| scale * w * v * v)
        .sum()
}

#[differentiate(second_order)]
fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Terms that read parameters again in their pullbacks: whole, in parts, and through a constant closure.
#[differentiate(wrt(x), second_order)]
fn rereading(x: &[f64], data: &[f64]) -> f64 {
    let mut total = 0.0;
    for k in 0..2 {
        let (part, weights) = (&x[k..k + 5], &data[k + 1..]);
        total += x
            .par_windows(4)
            .map(|w| inner(w, weights).sin())
            .sum::<f64>();
        total += data
            .par_chunks(3)
            .map(|c| inner(c, part) * inner(x, x))
            .sum::<f64>();
        total += (0..3usize)
            .into_par_iter()
            .map(|i| {
                let mut sum = 0.0;
                for j in 0..4 {
                    sum += x[i + j] * part[j] * data[j + k];
                }
                sum
            })
            .sum::<f64>();
    }
    total
}

#[differentiate(second_order)]
fn parameters_read_again(x: &[f64]) -> f64 {
    rereading(x, &DATA)
}

agree_with_finite_differences!(
    parameters_read_again,
    elements,
    no_map,
    several_maps,
    ranges,
    chunks,
    windows,
    zipped,
    zipped_after_maps,
    thinned,
    constant_items,
    captured_struct,
    struct_items,
    deque,
    nested,
    in_a_loop,
    branches_and_loops,
    closure_parameter,
    generic,
    empty,
    any_rayon_on_constants
);

#[differentiate(wrt(model))]
fn parallel_loss(model: &Model, inputs: &[f64]) -> f64 {
    inputs
        .par_iter()
        .map(|&t| (model.predict(t) - t).powi(2))
        .sum()
}

#[differentiate(wrt(model))]
fn sequential_loss(model: &Model, inputs: &[f64]) -> f64 {
    inputs.iter().map(|&t| (model.predict(t) - t).powi(2)).sum()
}

fn model() -> Model {
    Model {
        weights: vec![0.3, -0.8],
        bias: 0.4,
    }
}

fn flat((value, gradient): (f64, Gradient<Model>)) -> Vec<f64> {
    [vec![value, gradient.bias], gradient.weights].concat()
}

#[test]
fn every_length_agrees_with_the_sequential_twin() {
    for threads in [1, 2, 3] {
        on_threads(threads, || {
            for len in (0..100).chain([10_007]) {
                let inputs = uneven(len);
                assert_same(
                    &flat(parallel_loss::value_and_grad(&model(), &inputs)),
                    &flat(sequential_loss::value_and_grad(&model(), &inputs)),
                );
            }
        });
    }
}

#[test]
fn results_repeat_bit_for_bit() {
    let inputs = uneven(5000);
    let run = || on_threads(4, || flat(parallel_loss::value_and_grad(&model(), &inputs)));
    let first = run();
    (0..20).for_each(|_| assert_eq!(run(), first));
}

#[test]
fn single_precision_and_several_outputs() {
    #[differentiate]
    fn moments(x: &[f32]) -> [f32; 2] {
        [x.par_iter().sum(), x.par_iter().map(|v| v * v).sum()]
    }
    let x = [1.0, 2.0, 3.0];
    assert_eq!(
        moments::jacobian(&x).as_slice(),
        [1.0, 1.0, 1.0, 2.0, 4.0, 6.0]
    );
    let (_, pullback) = moments::vjp(&x);
    assert_eq!(pullback([1.0, 0.5]), [2.0, 3.0, 4.0]);
    assert_eq!(pullback([0.0, 1.0]), [2.0, 4.0, 6.0]);
}

#[test]
fn an_unused_sum_hides_its_infinite_slope() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[1] + 0.0 * x.par_iter().map(|v| v.sqrt()).sum::<f64>()
    }
    assert_eq!(f::grad(&[0.0, 4.0]), [0.0, 1.0]);
}

#[test]
#[cfg(feature = "tensor")]
fn tensors_are_captured() {
    #[differentiate]
    fn f(w: &Tensor<f64>) -> f64 {
        DATA.par_iter().map(|&d| (&(w * d) * w).sum()).sum()
    }
    let gradient = f::grad(&Tensor::from(ndarray::arr1(&[1.0, -2.0])));
    assert_same(&gradient.to_vec(), &[7.0, -14.0]);
}

#[test]
fn every_mode_runs_on_two_threads_at_once() {
    static ARRIVED: Mutex<Option<HashSet<std::thread::ThreadId>>> = Mutex::new(None);

    /// Waits until a second thread has come here too.
    fn meet() {
        let count = || {
            let mut arrived = ARRIVED.lock().unwrap();
            let arrived = arrived.get_or_insert_default();
            arrived.insert(std::thread::current().id());
            arrived.len()
        };
        let met = (0..30_000).any(|_| {
            std::thread::sleep(Duration::from_millis(1));
            count() == 2
        });
        assert!(met, "one thread ran every item");
    }

    #[differentiate(second_order)]
    fn f(x: &[f64]) -> f64 {
        x.par_iter()
            .map(|v| {
                meet();
                v * v
            })
            .sum()
    }

    let (x, direction) = ([1.0, 2.0], vec![1.0, 1.0]);
    on_threads(2, || {
        assert_eq!(f::grad(&x), [2.0, 4.0]);
        ARRIVED.lock().unwrap().take();
        assert_eq!(f::jvp(&x, &direction), (5.0, 6.0));
        ARRIVED.lock().unwrap().take();
        assert_eq!(f::hvp(&x, &direction), [2.0, 2.0]);
    });
}

#[test]
fn a_nested_derivative_reaches_the_constants_of_a_parallel_sum() {
    #[differentiate]
    fn slope(data: &[f64]) -> f64 {
        rereading::grad(&uneven(11), data)[2]
    }
    let want = on_threads(1, || numeric_gradient(slope, &DATA));
    assert_close(&slope::grad(&DATA), &want);
}

#[test]
fn a_panic_in_an_item_reaches_the_caller() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.par_iter()
            .map(|&v| {
                assert!(v > 0.0, "not positive");
                v.ln()
            })
            .sum()
    }
    let panic = std::panic::catch_unwind(|| f::grad(&[1.0, 2.0, -1.0, 4.0])).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"not positive"));
    assert_eq!(f::grad(&[1.0, 2.0, 4.0]), [1.0, 0.5, 0.25]);
}
