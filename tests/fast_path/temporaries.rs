//! Arrays that live from one loop to the next, or for one turn.
#![allow(clippy::needless_range_loop, reason = "the indices are what is tested")]

use crate::numbers;
use crate::support::{assert_close, numeric_gradient};
use differentiate::prelude::*;

#[differentiate]
fn pipeline(x: &[f64]) -> f64 {
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    let centred: Vec<f64> = x.iter().map(|x| x - mean).collect();
    let weighted: Vec<f64> = centred.iter().zip(x).map(|(c, x)| c * x).collect();
    weighted.iter().rev().zip(x).map(|(w, x)| w.sin() * x).sum()
}

#[test]
fn a_chain_of_collected_maps() {
    judge!(pipeline, numbers());
}

#[differentiate]
fn midpoint_steps(x: &[f64]) -> f64 {
    let n = x.len();
    let (mut y, mut ahead, mut slope) = (x.to_vec(), vec![0.0; n], vec![0.0; n]);
    for _ in 0..n / 9 {
        for i in 0..n {
            ahead[i] = y[i] + 0.1 * y[i] * x[i];
        }
        for i in 1..n {
            slope[i] = x[i] * ahead[i - 1];
        }
        for i in 0..n {
            y[i] += 0.2 * slope[i];
        }
    }
    y.iter().map(|y| y * y).sum()
}

#[test]
fn a_stage_of_a_time_step() {
    judge!(midpoint_steps, numbers());
}

#[differentiate]
fn overwritten_sources(x: &[f64]) -> f64 {
    let (mut u, mut scale) = (x.to_vec(), x[0]);
    let squares: Vec<f64> = u.iter().map(|u| u * u).collect();
    for i in 1..x.len() {
        u[i] = squares[i - 1] * x[i];
    }
    let mut total = 0.0;
    for _ in 0..x.len() / 9 {
        let scaled: Vec<f64> = u.iter().map(|u| u * scale).collect();
        for term in &scaled {
            scale += 0.01 * term;
        }
        total += scale;
    }
    total
}

#[test]
fn what_an_element_came_from_may_change_before_it_is_read() {
    judge!(overwritten_sources, numbers());
}

#[differentiate]
fn stale_tail(x: &[f64]) -> f64 {
    let (mut buffer, mut total) = (x.to_vec(), 0.0);
    for filled in (x.len() - 3..=x.len()).rev() {
        for i in 0..filled {
            buffer[i] = x[i] * filled as f64;
        }
        for i in 0..x.len() {
            total += buffer[i].sin();
        }
    }
    total
}

#[test]
fn elements_of_an_earlier_fill_stay() {
    let x = numbers();
    assert_close(&stale_tail::grad(&x), &numeric_gradient(stale_tail, &x));
}

#[differentiate]
fn finite_volumes(x: &[f64]) -> f64 {
    let n = x.len();
    let (mut u, mut flux) = (x.to_vec(), vec![0.0; n]);
    for _ in 0..n / 9 {
        for i in 0..n - 1 {
            flux[i] = 0.1 * (u[i + 1] - u[i]) * u[i];
        }
        for i in 1..n {
            u[i] += flux[i] - flux[i - 1];
        }
    }
    u.iter().map(|u| u * u).sum()
}

#[test]
fn a_boundary_that_is_never_filled() {
    judge!(finite_volumes, numbers());
}

#[differentiate]
fn roomy_buffer(x: &[f64]) -> f64 {
    let (mut buffer, width) = ([0.0; 64], x.len() / 5);
    let mut total = 0.0;
    for point in x {
        for j in 0..width {
            buffer[j] = (x[j] * point).exp();
        }
        for j in 1..width {
            total += buffer[j] * buffer[j - 1];
        }
    }
    total
}

#[test]
fn a_buffer_with_room_to_spare() {
    judge!(roomy_buffer, numbers());
}

#[differentiate]
fn partly_refilled(x: &[f64]) -> f64 {
    let (mut buffer, width) = (x.to_vec(), x.len() / 5);
    let mut total = 0.0;
    for point in x {
        for j in 0..width {
            buffer[j] = x[j] * point;
        }
        for j in 0..2 * width {
            buffer[j] *= 0.9;
            total += buffer[j].sin();
        }
    }
    total
}

#[test]
fn the_rest_of_a_buffer_may_pass_from_turn_to_turn() {
    let x = numbers();
    assert_close(
        &partly_refilled::grad(&x),
        &numeric_gradient(partly_refilled, &x),
    );
}
