//! Loops that are optimised though their function has more than the optimiser takes.

use std::hash::{BuildHasherDefault, DefaultHasher};
use std::sync::Mutex;

use crate::numbers;
use crate::support::{assert_close, numeric_gradient, uneven};
use differentiate::prelude::*;

/// With its own hasher, it is not one that the optimiser knows.
type Map<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<DefaultHasher>>;

fn settings() -> Map<&'static str, f64> {
    Map::from_iter([("width", 0.7), ("gain", 1.5)])
}

#[differentiate(second_order, wrt(x))]
fn looked_up(x: &[f64], settings: &Map<&str, f64>) -> f64 {
    let n = x.len();
    let mut total = 0.0;
    let width = settings["width"];
    let scale = x[0].exp();
    let gain = settings.get("gain").unwrap();
    for i in 0..n {
        for j in 0..i {
            total += gain * (-(x[i] - x[j]).powi(2) / width).exp();
        }
    }
    total * scale
}

#[test]
fn after_lookups_in_a_map() {
    let (x, settings, direction) = (numbers(), settings(), uneven(37));
    assert_fast!(looked_up);
    let gradient = numeric_gradient(|x| looked_up(x, &settings), &x);
    assert_close(&looked_up::grad(&x, &settings), &gradient);
    let along = |x: &[f64]| looked_up::jvp(x, &settings, &direction).1;
    let slope = gradient.iter().zip(&direction).map(|(a, b)| a * b).sum();
    assert_close(&[along(&x)], &[slope]);
    assert_close(
        &looked_up::hvp(&x, &settings, &direction),
        &numeric_gradient(along, &x),
    );
}

fn note(log: &Mutex<Vec<u32>>, event: u32) -> usize {
    let mut log = log.lock().unwrap();
    log.push(event);
    log.len()
}

#[differentiate(wrt(x))]
fn logged(x: &[f64], log: &Mutex<Vec<u32>>, last: usize) -> Result<f64, String> {
    note(log, 1);
    let shift = note(log, 2);
    let mut total = 0.0;
    for i in shift..=last {
        for j in 0..x.len() {
            total += (x[i] * x[j]).sin();
        }
    }
    let count = note(log, 3);
    Ok(total / count as f64)
}

#[differentiate(wrt(x))]
fn unwrapped(x: &[f64], log: &Mutex<Vec<u32>>, last: usize) -> f64 {
    logged(x, log, last).unwrap()
}

#[test]
fn effects_happen_once_and_in_order() {
    let (x, log) = (numbers(), Mutex::default());
    let expected = numeric_gradient(|x| unwrapped(x, &Mutex::default(), 36), &x);
    assert_close(&unwrapped::grad(&x, &log, 36), &expected);
    assert_eq!(*log.lock().unwrap(), [1, 2, 3]);

    let log = Mutex::default();
    let past_the_end = std::panic::catch_unwind(|| unwrapped::grad(&x, &log, 37));
    assert!(past_the_end.is_err());
    assert_eq!(*log.lock().unwrap(), [1, 2]);
}

#[differentiate(wrt(x))]
fn misjudged(x: &[f64], steps: &Map<u8, u8>) -> f64 {
    let step = steps[&0];
    let mut total = 0.0;
    for a in x {
        for b in x {
            total += a * b * (!step) as f64;
        }
    }
    total
}

#[test]
fn a_type_that_was_guessed_wrongly_is_not_believed() {
    let (x, steps) = (numbers(), Map::from_iter([(0, 250)]));
    let slope = 2.0 * 5.0 * x.iter().sum::<f64>();
    assert_close(&misjudged::grad(&x, &steps), &[slope; 37]);
    assert!(misjudged::FAST_PATH.is_err());
}

fn drawn(seed: &std::cell::Cell<u32>) -> f64 {
    seed.set(seed.get() * 75 % 65537);
    f64::from(seed.get()) / 65537.0
}

#[differentiate(wrt(x))]
fn with_noise(x: &[f64], seed: u32) -> f64 {
    let seed = std::cell::Cell::new(seed);
    let mut noise = Vec::new();
    for _ in 0..x.len() {
        noise.push(drawn(&seed));
    }
    let total: f64 = x
        .iter()
        .map(|a| noise.iter().map(|b| (a * b).tanh()).sum::<f64>())
        .sum();
    assert!(seed.get() > 0);
    total.ln()
}

#[test]
fn data_that_plain_code_has_made() {
    let expected = numeric_gradient(|x| with_noise(x, 7), &numbers());
    assert_close(&with_noise::grad(&numbers(), 7), &expected);
}

#[cfg(not(debug_assertions))]
#[test]
fn each_has_a_nest() {
    assert_eq!(__looked_up_nest::FAST_PATH, Ok(()));
    assert_eq!(__logged_nest::FAST_PATH, Ok(()));
    assert_eq!(__with_noise_nest::FAST_PATH, Ok(()));
}

#[differentiate(wrt(x))]
#[allow(clippy::needless_late_init, reason = "that is what is tested")]
fn assigned_later(x: &[f64], settings: &Map<&str, f64>) -> f64 {
    let scale;
    if settings.is_empty() {
        scale = x[1];
    } else {
        scale = x[0] * settings["gain"];
    }
    x.iter()
        .map(|a| x.iter().map(|b| (scale * a * b).sin()).sum::<f64>())
        .sum()
}

#[test]
fn a_variable_that_gets_its_derivative_after_its_declaration() {
    let (x, settings) = (numbers(), settings());
    let expected = numeric_gradient(|x| assigned_later(x, &settings), &x);
    assert_close(&assigned_later::grad(&x, &settings), &expected);
}

fn penalty(count: f64) -> f64 {
    count.sqrt()
}

#[differentiate(wrt(x))]
fn counted(x: &[f64], settings: &Map<&str, f64>) -> f64 {
    let mut count = 0.0;
    for a in x {
        for b in x {
            if a * b > 0.5 {
                count += 1.0;
            }
        }
    }
    x[0] * penalty(count) * settings["gain"]
}

#[test]
fn a_constant_result_stays_constant() {
    let (value, gradient) = counted::value_and_grad(&numbers(), &settings());
    assert_close(&gradient[..2], &[value / numbers()[0], 0.0]);
}

struct Labelled {
    label: String,
    scale: f64,
}

#[differentiate(wrt(x))]
fn partly_moved(x: &[f64], settings: Labelled, shared: std::sync::Arc<u8>) -> f64 {
    let (label, watcher) = (settings.label, std::sync::Arc::downgrade(&shared));
    let mut total = 0.0;
    for a in x {
        for b in x {
            total += settings.scale * a * b;
        }
    }
    drop(shared);
    total * (label.len() + watcher.strong_count()) as f64
}

#[differentiate(wrt(x))]
fn released(x: &[f64], shared: std::sync::Arc<u8>) -> f64 {
    let watcher = std::sync::Arc::downgrade(&shared);
    let mut total = 0.0;
    for a in x {
        for b in x {
            total += a * b;
        }
    }
    drop(shared);
    total = total.abs();
    total * (1 + watcher.strong_count()) as f64
}

#[test]
fn moves_and_drops_stay_where_they_are() {
    let (x, slope) = (numbers(), 2.0 * numbers().iter().sum::<f64>());
    let settings = Labelled {
        label: "ab".to_owned(),
        scale: 0.5,
    };
    assert_close(&partly_moved::grad(&x, settings, 0.into()), &[slope; 37]);
    assert_close(&released::grad(&x, 0.into()), &[slope; 37]);
}

const WIDTH: usize = 40;

#[differentiate(wrt(x))]
fn typed_elsewhere<const WIDTH: usize>(x: &[f64], bytes: [u8; WIDTH]) -> f64 {
    let masks: Vec<_> = vec![!0; 3];
    assert!(!bytes.contains(&masks[0]));
    let mut total = 0.0;
    for a in x {
        for b in x {
            total += a * b * masks[1] as f64;
        }
    }
    for a in x {
        for b in x {
            total += a * b * WIDTH as f64;
        }
    }
    total
}

#[test]
fn what_the_rest_of_the_function_decides_is_not_guessed() {
    let slope = 2.0 * (255.0 + 2.0) * numbers().iter().sum::<f64>();
    let gradient = typed_elsewhere::grad(&numbers(), [WIDTH as u8; 2]);
    assert_close(&gradient, &[slope; 37]);
}

#[differentiate]
fn weighted(x: &[f64], weight: impl Fn(f64) -> f64) -> f64 {
    let scale = weight(1.0);
    let mut total = 0.0;
    for a in x {
        for b in x {
            total += a * b * scale;
        }
    }
    total
}

#[differentiate(wrt(x))]
fn through_a_closure(x: &[f64], settings: &Map<&str, f64>) -> f64 {
    weighted(x, |own| own * x[0] * settings["gain"])
}

#[differentiate(wrt(x))]
fn with_marks(x: &[f64], settings: &Map<&str, f64>) -> f64 {
    let x̄ = x[0] * settings["gain"];
    let mut scale = 1.0;
    scale += x̄;
    let mut total = 0.0;
    for a in x {
        for b in x {
            total += a * b * scale;
        }
    }
    total
}

#[differentiate(wrt(x))]
fn with_two_spellings(x: &[f64], settings: &Map<&str, f64>) -> f64 {
    let r#mean = x[0] * settings["gain"];
    let mut scale = 1.0;
    scale += mean;
    let mut total = 0.0;
    for a in x {
        for b in x {
            total += a * b * scale;
        }
    }
    total
}

#[test]
fn a_derivative_from_before_the_loop_is_not_taken_for_a_constant() {
    let (x, settings) = (numbers(), settings());
    let expected = numeric_gradient(|x| through_a_closure(x, &settings), &x);
    assert_close(&through_a_closure::grad(&x, &settings), &expected);
    let expected = numeric_gradient(|x| with_marks(x, &settings), &x);
    assert_close(&with_marks::grad(&x, &settings), &expected);
    assert_close(&with_two_spellings::grad(&x, &settings), &expected);
}

thread_local!(static DROPS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });

struct Guard(usize);

impl Guard {
    fn finish(self) -> usize {
        self.0
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        DROPS.set(DROPS.get() + 1);
    }
}

#[differentiate]
fn consumes(x: &[f64]) -> f64 {
    let guard: Guard = Guard(100);
    let mut total = 0.0;
    for _ in 0..guard.finish() {
        for own in x {
            total += own * own;
        }
    }
    total * f64::from(DROPS.get())
}

#[test]
fn a_method_that_consumes_its_receiver_drops_it_there() {
    assert_close(&consumes::grad(&[1.0; 37]), &[200.0; 37]);
}

struct Counter(f64);

impl Clone for Counter {
    fn clone(&self) -> Self {
        Counter(0.0)
    }
}

#[differentiate]
fn counts_on(x: &[f64]) -> f64 {
    let mut counter: Counter = Counter(settings()["gain"]);
    let mut total = 0.0;
    for _ in 0..100 {
        counter.0 *= 1.0;
        for own in x {
            total += counter.0 * own;
        }
    }
    total
}

#[test]
fn a_variable_comes_in_without_the_users_clone() {
    assert_close(&counts_on::grad(&[1.0; 37]), &[150.0; 37]);
}

#[differentiate]
fn declared_together(x: &[f64]) -> f64 {
    let gain = settings()["gain"];
    let (mut total, n) = (0.0, 100_000);
    for _ in 0..100 {
        for own in x {
            total += (n * n) as f64 * 1e-10 * own;
        }
    }
    let _: u64 = n;
    total * gain
}

#[test]
fn a_later_statement_types_what_is_declared_with_the_result() {
    assert_close(&declared_together::grad(&[1.0; 37]), &[150.0; 37]);
}

#[differentiate]
fn ends_in_mut(x: &[f64]) -> f64 {
    let gain: f64 = settings()["gain"];
    x.iter().map(|own| gain * own).sum()
}

#[test]
fn a_nest_is_no_accessor() {
    assert_fast!(ends_in_mut);
    assert_close(&ends_in_mut::grad(&[1.0; 37]), &[1.5; 37]);
}
