//! `checkpoint(|| ..)` and `#[checkpoint]`, in every mode, against finite differences.
#![deny(warnings)]
#![allow(clippy::needless_range_loop, reason = "the loops are what is tested")]

mod support;

use differentiate::prelude::*;
use num_traits::Float;
use std::cell::Cell;
use support::panics::panic_of;
use support::{
    assert_close, assert_same, assert_within, numeric_gradient, numeric_jvp, scaled, uneven,
};

const X: &[f64] = &[0.3, -0.7, 1.1, 0.5];

macro_rules! judge {
    ($($f:ident),*) => {$(
        let (want, direction) = (numeric_gradient($f, X), uneven(X.len()));
        let (value, gradient) = $f::value_and_grad(X);
        assert_same(&[value], &[$f(X)]);
        assert_close(&gradient, &want);

        // The pullback outlives its argument, and runs twice.
        let (_, pullback) = $f::vjp(&Vec::from(X));
        assert_close(&pullback(2.0), &scaled(&want, 2.0));
        assert_close(&pullback(1.0), &want);

        assert_close(&[$f::jvp(X, &direction).1], &numeric_jvp(|x| vec![$f(x)], X, &direction));
        assert_within(&$f::hvp(X, &direction), &numeric_jvp(|x| $f::grad(x), X, &direction), 1e-5);
    )*};
}

#[differentiate(second_order)]
fn step(state: &[f64], rate: f64) -> Vec<f64> {
    let n = state.len();
    (0..n)
        .map(|i| state[i] + rate * (state[(i + 1) % n] * state[i]).sin())
        .collect()
}

#[differentiate(second_order)]
fn relax(state: &mut [f64], rate: f64) {
    for i in 1..state.len() {
        state[i] += rate * (state[i - 1] - state[i]).tanh();
    }
}

#[differentiate(second_order)]
fn norm(state: &[f64]) -> f64 {
    state.iter().map(|x| x * x).sum::<f64>().sqrt()
}

#[test]
fn closures() {
    #[differentiate(second_order)]
    fn scalar(x: &[f64]) -> f64 {
        let a = x[0] * x[1];
        a * checkpoint(|| (a * x[2]).sin() * x[3])
    }

    #[differentiate(second_order)]
    fn in_a_loop(x: &[f64]) -> f64 {
        let mut state = x.to_vec();
        for turn in 0..4 {
            state = checkpoint(|| step(&step(&state, x[turn]), 0.1 * turn as f64));
        }
        // The variable must not hide the function from the second run.
        let norm = checkpoint(|| norm(&state));
        norm * norm
    }

    #[differentiate(second_order)]
    fn nested(x: &[f64]) -> f64 {
        let mut state = x.to_vec();
        for _ in 0..2 {
            state = checkpoint(|| {
                let mut inner = step(&state, x[0]);
                for _ in 0..3 {
                    inner = checkpoint(|| step(&checkpoint(|| step(&inner, x[1])), x[3]));
                }
                inner
            });
        }
        norm(&state)
    }

    #[differentiate(second_order)]
    fn writes_and_moves(x: &[f64]) -> f64 {
        let (mut state, mut total) = (x.to_vec(), 0.0);
        let next = |i: usize| (i + 1) % 4;
        for i in 0..4 {
            checkpoint(|| {
                relax(&mut state, x[next(i)]);
                total += state[i] * total + x[i];
            });
        }
        let (moved, last) = checkpoint(move || {
            state[0] *= total;
            if total > 100.0 {
                return (Vec::new(), 0.0);
            }
            (state, total.cos())
        });
        norm(&moved) * last
    }

    #[differentiate(second_order)]
    fn in_closures(x: &[f64]) -> f64 {
        let sum: f64 = x.iter().map(|y| checkpoint(|| norm(&step(x, *y)))).sum();
        twice(|y| checkpoint(|| (y * x[0]).sin()), sum)
    }

    #[differentiate(second_order)]
    fn twice(g: impl Fn(f64) -> f64, x: f64) -> f64 {
        g(g(x))
    }

    judge!(scalar, in_a_loop, nested, writes_and_moves, in_closures);
}

#[test]
fn loops() {
    #[differentiate(second_order)]
    fn range(x: &[f64]) -> f64 {
        let mut state = x.to_vec();
        #[checkpoint]
        for turn in 2..21 {
            if turn % 5 == 0 {
                continue;
            }
            relax(&mut state, x[turn % 4] * 0.2);
        }
        norm(&state)
    }

    #[differentiate(second_order)]
    fn sequences(x: &[f64]) -> f64 {
        let (rates, mut y) = (step(x, 0.5), 1.0);
        #[checkpoint]
        for (i, (rate, z)) in rates.iter().zip(x).enumerate().rev() {
            y = (y * rate + z).sin() + x[i];
        }
        #[checkpoint]
        for rate in &rates {
            y *= y.cos() + rate;
        }
        #[checkpoint]
        for i in (0..20).filter(|i| i % 3 == 0) {
            y = (y + x[i % 4]).sin();
        }
        y
    }

    #[differentiate(second_order)]
    fn open_ended(x: &[f64]) -> f64 {
        let (mut state, mut time) = (x.to_vec(), 0.0);
        #[checkpoint]
        while time < 1.0 {
            time += 0.03 + 0.01 * state[0].abs();
            state = step(&state, 0.05);
        }
        #[checkpoint]
        'outer: loop {
            #[checkpoint]
            for i in 0..4 {
                state[i] += 0.1 * (state[3 - i] * time).cos();
            }
            for _ in 0..2 {
                time += 0.11;
                if time > 2.0 {
                    break 'outer;
                }
            }
        }
        norm(&state) * time
    }

    judge!(range, sequences, open_ended);
}

#[test]
fn a_loop_of_any_length_runs_each_turn_once() {
    #[differentiate]
    fn power(x: f64, turns: i32, stop: i32) -> f64 {
        let mut y = 1.0;
        #[checkpoint]
        for turn in 0..turns {
            if turn == stop {
                break;
            }
            y *= x;
        }
        y
    }

    for (turns, stop) in (0..12).flat_map(|n| [(n, 99), (99, n)]) {
        let n = turns.min(stop);
        assert_eq!(
            power::value_and_grad(2.0, turns, stop),
            (2.0.powi(n), f64::from(n) * 2.0.powi(n - 1))
        );
    }
}

#[test]
fn methods_generics_and_generators() {
    /// Not `Clone`.
    #[derive(Differentiable)]
    struct Spring {
        position: f64,
        stiffness: f64,
    }

    #[derive(Clone)]
    struct Noise(u32);

    impl Noise {
        fn draw(&mut self) -> f64 {
            self.0 = self.0 * 5 % 23;
            f64::from(self.0) / 23.0
        }
    }

    #[differentiate]
    impl Spring {
        #[differentiate(wrt(self))]
        fn run(&mut self, noise: &mut Noise) {
            #[checkpoint]
            for _ in 0..7 {
                self.position -= damp(self.stiffness * self.position) * noise.draw();
            }
        }
    }

    #[differentiate]
    fn damp<T: Float>(x: T) -> T {
        checkpoint(|| x.tanh() * x.cos())
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], noise: &mut Noise) -> f64 {
        let mut spring = Spring {
            position: x[0],
            stiffness: x[1],
        };
        spring.run(noise);
        spring.position
    }

    let (mut used, mut plain) = (Noise(1), Noise(1));
    assert_close(
        &f::grad(X, &mut used),
        &numeric_gradient(|x| f(x, &mut Noise(1)), X),
    );
    f(X, &mut plain);
    assert_eq!(used.0, plain.0);
}

#[test]
fn inside_a_nested_derivative() {
    #[differentiate(second_order, wrt(x))]
    fn energy(x: f64, k: &[f64]) -> f64 {
        checkpoint(|| norm(&step(k, x)))
    }

    #[differentiate]
    fn force(x: &[f64]) -> f64 {
        energy::grad(x[0], &x[1..])
    }

    assert_close(&force::grad(X), &numeric_gradient(force, X));
}

#[cfg(feature = "tensor")]
#[test]
fn tensors() {
    #[differentiate]
    fn f(w: &Tensor<f64>) -> f64 {
        let mut h = w.tanh();
        for _ in 0..3 {
            h = checkpoint(|| h.matmul(w).tanh());
        }
        h.sum()
    }

    f::check(&Tensor::new(&[2, 2], X)).unwrap();
}

thread_local!(static RUNS: Cell<u32> = const { Cell::new(0) });

fn count_run() -> f64 {
    RUNS.set(RUNS.get() + 1);
    f64::from(RUNS.get())
}

#[test]
fn only_the_backward_sweep_runs_it_again() {
    #[differentiate]
    fn f(x: f64) -> f64 {
        checkpoint(|| {
            count_run();
            x * x
        })
    }

    RUNS.set(0);
    assert_eq!((f::jvp(3.0, 1.0), RUNS.get()), ((9.0, 6.0), 1));
    let (_, pullback) = f::vjp(3.0);
    assert_eq!(RUNS.get(), 2);
    assert_eq!((pullback(1.0), RUNS.get()), (6.0, 3));
}

#[test]
fn a_second_run_that_differs_panics() {
    const RESULT: u32 = line!() + 3;
    #[differentiate]
    fn result(x: f64) -> f64 {
        checkpoint(|| x * count_run())
    }

    const STATE: u32 = line!() + 4;
    #[differentiate]
    fn state(x: &[f64]) -> f64 {
        let mut state = x.to_vec();
        #[checkpoint]
        for _ in 0..3 {
            relax(&mut state, count_run());
        }
        norm(&state)
    }

    for (panic, line) in [
        (panic_of(|| result::grad(1.0)), RESULT),
        (panic_of(|| state::grad(X)), STATE),
    ] {
        assert!(
            panic
                .message
                .contains("another result when #[differentiate] ran it again")
        );
        assert_eq!(panic.line, line);
    }
}
