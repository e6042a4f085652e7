//! Results that are sequences, and `&mut` parameters.

use crate::numbers;
use crate::support::{
    assert_close, assert_same, assert_within, numeric_gradient, numeric_jacobian, numeric_jvp,
    uneven,
};
use differentiate::prelude::*;

#[differentiate(wrt(b))]
fn residuals(b: &[f64], times: &[f64]) -> Vec<f64> {
    let model =
        |t: f64| b.iter().rev().fold(0.0, |sum, b| (sum * t + b).sin()) / (1.0 + t * b[0].exp());
    times
        .iter()
        .map(|&t| if t < 0.3 { t } else { model(t) - t })
        .collect()
}

#[test]
fn jacobians_of_every_shape() {
    let x = numbers();
    for (rows, columns) in [
        (0, 3),
        (1, 1),
        (2, 37),
        (5, 8),
        (3, 9),
        (37, 7),
        (37, 16),
        (37, 21),
    ] {
        let (b, times, v) = (&x[..columns], &x[..rows], uneven(columns));
        let plain = |b: &[f64]| residuals(b, times);
        let jacobian = residuals::jacobian(b, times);
        assert_eq!(jacobian.shape(), (rows, columns));
        assert_close(jacobian.as_slice(), &numeric_jacobian(plain, b));
        let (value, tangent) = residuals::jvp(b, times, &v);
        assert_same(&value, &plain(b));
        assert_close(&tangent, &numeric_jvp(plain, b, &v));
    }
    assert_eq!(residuals::jacobian(&[], &[0.1]).shape(), (1, 0));
    assert_fast!(residuals);
    #[cfg(not(debug_assertions))]
    assert!(residuals::__fast_columns(&&x[..], &&x[..], &x, &mut Default::default()).is_some());
}

#[derive(Clone, Differentiable)]
struct Curve {
    gain: f32,
    knots: Vec<(f64, [f64; 2])>,
    #[differentiable(skip)]
    floor: f64,
}

#[differentiate]
fn sampled(shift: f64, curve: &Curve, count: usize, scales: Vec<f64>) -> Vec<f64> {
    let mut samples = vec![curve.floor];
    for k in 0..count {
        let (at, [low, high]) = curve.knots[k % curve.knots.len()];
        samples.push(
            f64::from(curve.gain) * (at + shift).tanh() + low * high * scales[k % 2] * samples[k],
        );
    }
    samples
}

#[test]
fn columns_are_in_the_order_of_parameters_and_fields() {
    let curve = |x: &[f64]| Curve {
        gain: 0.5,
        knots: x[1..10].chunks(3).map(|k| (k[0], [k[1], k[2]])).collect(),
        floor: 0.25,
    };
    let x = &numbers()[..12];
    let jacobian = sampled::jacobian(x[0], &curve(x), 20, x[10..].to_vec());
    let but_gain = |row: &[f64]| [&row[..1], &row[2..]].concat();
    let want = numeric_jacobian(|x| sampled(x[0], &curve(x), 20, x[10..].to_vec()), x);
    assert_close(
        &Vec::from_iter(jacobian.as_slice().chunks(13).flat_map(but_gain)),
        &want,
    );
    assert_close(&[jacobian[(1, 1)]], &[(x[0] + x[1]).tanh()]);
    assert_fast!(sampled);
}

#[differentiate]
fn powers(x: &[f32; 2]) -> [f32; 20] {
    let mut powers = [x[0]; 20];
    for k in 1..20 {
        powers[k] = powers[k - 1] * x[1];
    }
    powers
}

#[differentiate]
fn constants(x: &[f64]) -> Vec<f64> {
    vec![1.0; x.len()]
}

#[differentiate]
fn tail(x: &[f64]) -> Vec<f64> {
    let mut all = x.to_vec();
    all.pop();
    all
}

#[test]
fn arrays_constants_and_copies() {
    let row = |k: i32| [2f32.powi(k), 3.0 * k as f32 * 2f32.powi(k - 1)];
    assert_eq!(
        powers::jacobian(&[3.0, 2.0]).into_vec(),
        Vec::from_iter((0..20).flat_map(row))
    );
    assert_eq!(powers::jvp(&[3.0, 2.0], &[0.0, 1.0]).1[3], 36.0);
    assert_eq!(constants::jacobian(&[1.0; 3]).into_vec(), [0.0; 9]);
    assert_eq!(
        tail::jacobian(&[5.0; 3]).into_vec(),
        [1.0, 0.0, 0.0, 0.0, 1.0, 0.0]
    );
    assert_fast!(powers);
    assert_fast!(constants);
    assert_fast!(tail);
}

/// Overwrites `state`, and returns what it held, scaled.
#[differentiate]
fn advance(state: &mut [f64], rate: f64) -> Vec<f64> {
    let before = state.iter().map(|x| x * rate).collect();
    for x in state.iter_mut() {
        *x = (*x * rate).sqrt() + 1.0;
    }
    before
}

#[differentiate(second_order)]
fn relax(state: &mut [f64], totals: &mut [f64; 2], rate: f64) -> f64 {
    for i in 1..state.len() {
        state[i] = (state[i] * state[i - 1]).sqrt() * rate;
        totals[i % 2] += state[i];
    }
    totals[0] * totals[1]
}

#[test]
fn written_parameters_are_left_as_the_function_leaves_them() {
    // The root of zero has no finite slope, so the fast code then gives up at its very end.
    for first in [0.5, 0.0] {
        let x = [&[first], &numbers()[..]].concat();
        let (mut want, mut totals) = (x.clone(), [1.0, 2.0]);
        relax(&mut want, &mut totals, 0.9);
        let want = [&want[..], &totals].concat();
        let leaves = |run: &dyn Fn(&mut [f64], &mut [f64; 2])| {
            let (mut state, mut totals) = (x.clone(), [1.0, 2.0]);
            run(&mut state, &mut totals);
            assert_same(&[&state[..], &totals].concat(), &want);
        };
        leaves(&|state, totals| drop(relax::grad(state, totals, 0.9)));
        leaves(&|state, totals| _ = relax::jvp(state, totals, 0.9, &x, &[1.0, 0.0], 1.0));
        leaves(&|state, totals| drop(relax::hvp(state, totals, 0.9, &x, &[1.0, 0.0], 1.0)));
        leaves(&|state, totals| drop(relax::hessian(state, totals, 0.9)));

        let (mut want, mut state) = (x.clone(), x.clone());
        advance(&mut want, 0.9);
        let jacobian = advance::jacobian(&mut state, 0.9);
        assert_same(&state, &want);
        assert_eq!(
            (jacobian.shape(), jacobian[(9, 9)], jacobian[(9, 38)]),
            ((38, 39), 0.9, x[9])
        );
    }
    let x = numbers();
    let want = numeric_gradient(|x| relax(&mut x.to_vec(), &mut [1.0, 2.0], 0.9), &x);
    assert_close(&relax::grad(&mut x.clone(), &mut [1.0, 2.0], 0.9).0, &want);
    assert_fast!(advance);
    assert_fast!(relax);
}

#[differentiate]
fn forces(x: &[f64], out: &mut [f64]) {
    for (own, out) in x.iter().zip(out) {
        *out = *out * own + x.iter().map(|other| (own - other).sin()).sum::<f64>();
    }
}

/// Its closure keeps it on the general path.
#[differentiate]
fn stepped(x: &[f64], step: impl Fn() -> f64) -> Vec<f64> {
    let mut out = x.to_vec();
    out.push(x[0] * step());
    forces(x, &mut out);
    forces(&residuals(x, &[0.5; 20]), &mut out[2..]);
    out
}

#[test]
fn a_general_caller_gets_the_tangents_of_what_was_written() {
    let (x, v) = (numbers(), uneven(37));
    let plain = |x: &[f64]| stepped(x, || 0.1);
    let (value, tangent) = stepped::jvp(&x, || 0.1, &v);
    assert_same(&value, &plain(&x));
    assert_within(&tangent, &numeric_jvp(plain, &x, &v), 1e-5);

    let (mut want, mut out) = (v.clone(), v.clone());
    forces(&x, &mut want);
    forces::jvp(&x, &mut out, &v, &v);
    assert_same(&out, &want);
    assert_fast!(forces);
}

#[differentiate]
fn at_both_ends(x: &[f64]) -> f64 {
    let (&[a, b], rest) = x.split_first_chunk::<2>().unwrap();
    let (middle, last) = rest.split_last_chunk::<20>().unwrap();
    let absent = middle.first_chunk::<16>().map_or(1.5, |all| all[0]);
    let weighted: f64 = middle.iter().zip(last).map(|(p, q)| p * q * a).sum();
    weighted * b * absent + x.last_chunk::<3>().unwrap()[1].sin()
}

#[test]
fn chunks_at_the_ends() {
    judge!(at_both_ends, numbers());
}

static GROUPS: [usize; 8] = [1, 1, 4, 7, 7, 7, 2, 1];

#[differentiate]
fn by_group(x: &[f64]) -> f64 {
    let mut state = x[..3].to_vec();
    for group in GROUPS.chunk_by(|a, b| a == b) {
        let joined = [&state[1..], &[x[group[0]]], &x[..group.len()]].concat();
        state = joined.iter().map(|own| own.sin() * joined[0]).collect();
    }
    state.iter().sum()
}

#[test]
fn runs_and_a_list_of_parts() {
    judge!(by_group, numbers());
}
