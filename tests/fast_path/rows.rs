//! Nests in which each lane has a row of its own, and whose adjoints are sums over the lanes.

use crate::numbers;
use crate::support::{assert_close, numeric_gradient, uneven};
use differentiate::prelude::*;

/// The rows overlap, and the last ones run off the end.
#[differentiate]
fn flat(x: &[f64]) -> f64 {
    let (mut total, d) = (0.0, x.len() / 5);
    for row in 0..x.len() / 2 {
        if 2 * row + d < x.len() {
            let mut state = 0.0;
            for k in 0..d {
                state = (0.5 * state + x[2 * row + k + 1]).sin();
            }
            total += state;
        }
    }
    total
}

#[test]
fn rows_of_a_flat_array_that_ends_early() {
    judge!(flat, numbers());
}

#[differentiate(wrt(w))]
fn ragged(w: &[f32], rows: &[Vec<f32>]) -> f32 {
    let mut total = 0.0;
    for row in rows {
        if row.len() > w.len() {
            let mut state = 1.0;
            for k in 0..w.len() {
                state *= (w[k] * row[k + 1]).exp();
            }
            total += state;
        }
    }
    total
}

#[test]
fn rows_that_are_short_or_empty() {
    assert_fast!(ragged);
    let row = |at: usize| Vec::from_iter((0..at % 9).map(|k| 0.02 * (at + k) as f32));
    let (w, rows) = ([0.3, -0.2, 0.7, 0.1, 0.5], Vec::from_iter((0..37).map(row)));
    for (k, slope) in ragged::grad(&w, &rows).into_iter().enumerate() {
        let term = |row: &Vec<f32>| {
            let sum: f32 = w.iter().zip(&row[1..]).map(|(w, own)| w * own).sum();
            row[k + 1] * sum.exp()
        };
        let want: f32 = rows.iter().filter(|row| row.len() > 5).map(term).sum();
        assert!((slope - want).abs() < 1e-4, "{slope} for {want}");
    }
}

#[differentiate(second_order, wrt(centres))]
fn nearest(centres: &[f64], points: &[f64], d: usize) -> f64 {
    let mut total = 0.0;
    for point in points.chunks_exact(d) {
        let mut least = f64::INFINITY;
        for centre in centres.chunks_exact(d) {
            let squares = centre.iter().zip(point).map(|(c, p)| (c - p).powi(2));
            least = least.min(squares.sum());
        }
        total += least.min(9.0);
    }
    total
}

#[test]
fn a_lane_that_does_not_count_may_be_infinite() {
    assert_fast!(nearest);
    let (centres, v) = ([0.2, 0.3, 0.8, 0.7, 0.1, 0.9], uneven(6));
    let mut points = [numbers(), numbers()].concat();
    points[5] = f64::INFINITY;
    let (_, gradient, product) = nearest::value_grad_and_hvp(&centres, &points, 2, &v);
    let want = numeric_gradient(|centres| nearest(centres, &points, 2), &centres);
    assert_close(&gradient, &want);
    #[cfg(not(debug_assertions))]
    assert!(nearest::__fast_gradient(&&centres[..], &&points[..], &2, &mut vec![0.0; 6]).is_some());

    // The Hessian is twice the number of points that each centre has.
    let mut want = [0.0; 6];
    for point in points.chunks(2).filter(|point| point[1].is_finite()) {
        let distance = |at: &usize| nearest(&centres[*at..at + 2], point, 2);
        let by_distance = |a: &usize, b: &usize| distance(a).total_cmp(&distance(b));
        let at = [0, 2, 4].into_iter().min_by(by_distance).unwrap();
        (at..at + 2).for_each(|at| want[at] += 2.0 * v[at]);
    }
    assert_close(&product, &want);
}
