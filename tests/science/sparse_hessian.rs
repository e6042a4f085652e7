use crate::support::{assert_close, assert_same, assert_within, numeric_hessian, uneven};
use crate::{differences, note_run, positions, runs, times};
use differentiate::Sparsity;
use differentiate::prelude::*;

#[differentiate(second_order)]
fn rosenbrock(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 1..x.len() {
        sum += 100.0 * (x[i] - x[i - 1] * x[i - 1]).powi(2) + (1.0 - x[i - 1]).powi(2);
    }
    sum
}

#[test]
fn a_band_has_both_triangles_and_keeps_its_zeros() {
    let (size, mut sparsity) = (200, Sparsity::new());
    let at_zero = rosenbrock::sparse_hessian(&vec![0.0; size], &mut sparsity);
    assert_eq!(at_zero.values().len(), 3 * size - 2);

    let x = uneven(size);
    let hessian = rosenbrock::sparse_hessian(&x, &mut sparsity);
    assert_eq!(positions(&hessian), positions(&at_zero));
    let closed_form = |(row, column): (usize, usize)| match row == column {
        true if row + 1 == size => 200.0,
        true => 1200.0 * x[row] * x[row] - 400.0 * x[row + 1] + if row == 0 { 2.0 } else { 202.0 },
        false => -400.0 * x[row.min(column)],
    };
    let want: Vec<f64> = positions(&hessian).into_iter().map(closed_form).collect();
    assert_same(hessian.values(), &want);
}

#[differentiate(second_order, wrt(x))]
fn network(x: &[f64], edges: &[(usize, usize)], weight: f64) -> f64 {
    note_run();
    let mut sum = 0.0;
    for &(a, b) in edges {
        sum += (x[a] + 0.3).sin() * (0.5 * x[b]).exp();
    }
    sum + weight * x[1] * x[2]
}

#[test]
fn two_hubs_take_few_products() {
    let (size, mut sparsity) = (1000, Sparsity::new());
    let edges: Vec<_> = (3..size).flat_map(|leaf| [(0, leaf), (leaf, 1)]).collect();
    let (x, direction) = (uneven(size), uneven(size + 1).split_off(1));
    let cold = runs(|| network::sparse_hessian(&x, &edges, 1.0, &mut sparsity));
    let warm = runs(|| network::sparse_hessian(&x, &edges, 1.0, &mut sparsity));
    assert!(cold < size / 2 && warm == 5, "{cold} and {warm} runs");

    let hessian = network::sparse_hessian(&x, &edges, 1.0, &mut sparsity);
    assert_close(
        &times(&hessian, &direction),
        &differences(|x| network::grad(x, &edges, 1.0), &x, &direction),
    );
}

#[test]
fn scattered_edges() {
    for (size, count) in [(150, 300), (80, 3000)] {
        let edges: Vec<_> = (0..count)
            .map(|k| (k * 7 % size, (k * k / 3 + 5 * k) % size))
            .collect();
        let (x, direction) = (uneven(size), uneven(size + 1).split_off(1));
        let hessian = network::sparse_hessian(&x, &edges, 1.0, &mut Sparsity::new());
        assert_close(
            &times(&hessian, &direction),
            &differences(|x| network::grad(x, &edges, 1.0), &x, &direction),
        );
    }
}

#[test]
fn a_stale_cache_is_renewed() {
    let mut sparsity = Sparsity::new();
    for (size, edge, weight) in [
        (5, (0, 1), 0.0),
        (5, (0, 1), 1e-9),
        (5, (3, 4), 2.0),
        (6, (3, 4), 2.0),
    ] {
        let (x, edges) = (uneven(size), [edge, (1, 1), (2, 2)]);
        let hessian = network::sparse_hessian(&x, &edges, weight, &mut sparsity).to_dense();
        assert_within(
            hessian.as_slice(),
            &numeric_hessian(|x| network(x, &edges, weight), &x),
            1e-5,
        );
        assert_eq!(hessian[(1, 2)], weight);
    }
}

#[differentiate(second_order)]
fn on_the_simplex(x: [f64; 2]) -> f64 {
    assert!(x[0] + x[1] == 1.0);
    x[0] * x[1]
}

#[test]
fn a_function_may_refuse_the_neighbouring_point() {
    let hessian = on_the_simplex::sparse_hessian([0.5, 0.5], &mut Sparsity::new());
    assert!(hessian.triplets().eq([(0, 1, 1.0), (1, 0, 1.0)]));
}

/// Every row has a large entry, beside which the others are lost in rounding.
#[differentiate(second_order, wrt(x))]
fn faint(x: &[f64], pairs: [(usize, usize); 2], weight: f64) -> f64 {
    let mut sum = 0.0;
    for &own in x {
        sum += own * own;
    }
    for (a, b) in pairs {
        sum += weight * (x[a] * x[b]);
    }
    let gap = x[4] - x[5];
    sum + 1e-30 * if gap > 0.0 { gap.powi(2) } else { gap.abs() }
}

#[test]
fn a_new_entry_is_noticed_however_small() {
    let mut sparsity = Sparsity::new();
    for (pairs, weight, last) in [
        ([(0, 1), (2, 3)], 0.0, 9.0),
        ([(0, 1), (2, 3)], 1e-200, 9.0),
        ([(0, 2), (1, 3)], 1e-200, 9.0),
        ([(0, 2), (1, 3)], 1e-200, 1.0),
    ] {
        let x = [1.5, 2.0, 3.0, 4.0, 5.0, last];
        let hessian = faint::sparse_hessian(&x, pairs, weight, &mut sparsity).to_dense();
        assert_eq!(pairs.map(|pair| hessian[pair]), [weight; 2]);
        assert_eq!(hessian[(4, 5)], if last < 5.0 { -2e-30 } else { 0.0 });
    }
}

#[differentiate(second_order)]
fn checked(x: &[f32]) -> Result<f32, String> {
    if x.len() < 3 {
        return Err("too short".into());
    }
    let squares: f32 = x.iter().map(|own| own * own).sum();
    Ok(squares + 1e-20 * x[0] * if x[0] > 0.0 { x[1] } else { x[2] })
}

#[test]
fn a_fallible_loss_of_single_precision() {
    let mut sparsity = Sparsity::new();
    for (first, column) in [(2.0, 1), (-2.0, 2)] {
        let hessian = checked::sparse_hessian(&[first, 3.0, 4.0], &mut sparsity).unwrap();
        let row = hessian.triplets().filter(|entry| entry.0 == 0);
        assert!(row.eq([(0, 0, 2.0), (0, column, 1e-20)]));
    }
    assert!(checked::sparse_hessian(&[], &mut sparsity).is_err());
}
