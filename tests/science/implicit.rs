use crate::support::panics::panic_of;
use crate::support::{
    assert_close, assert_same, assert_within, axis, numeric_gradient, numeric_hessian, uneven,
};
use differentiate::implicit;
use differentiate::prelude::*;

#[differentiate(second_order)]
fn cube_root(p: f64, found: f64) -> f64 {
    implicit::root(found, |u: f64| u * u * u - p)
}

#[test]
fn a_root_in_every_mode() {
    assert_eq!(cube_root(8.0, 2.0), 2.0);
    assert_eq!(
        cube_root::value_and_grad(8.0, 2.0),
        (2.0, (1.0 / 12.0, 0.0))
    );
    assert_same(&[cube_root::jvp(8.0, 2.0, 3.0, 1.0).1], &[0.25]);
    assert_same(
        cube_root::hessian(8.0, 2.0).as_slice(),
        &[-1.0 / 144.0, 0.0, 0.0, 0.0],
    );
}

/// The cube root of the square root of `p`, and the same through a system.
#[differentiate(second_order)]
fn sixth_root(p: f64, is_system: bool) -> f64 {
    implicit::root(detach(p).powf(1.0 / 6.0), |outer: f64| {
        let found = detach(p).sqrt() / detach(outer);
        let inner = if is_system {
            implicit::solution(vec![found], |u: &[f64]| vec![(u[0] * outer).powi(2) - p])[0]
        } else {
            implicit::root(found, |u: f64| (u * outer).powi(2) - p)
        };
        outer * outer - inner
    })
}

#[test]
fn an_equation_that_holds_a_root() {
    let slope = 2.0 / (6.0 * 64.0);
    for is_system in [false, true] {
        assert_same(&[sixth_root::grad(64.0, is_system)], &[slope]);
        assert_same(&[sixth_root::jvp(64.0, is_system, 1.0).1], &[slope]);
        let bend = sixth_root::hvp(64.0, is_system, 1.0);
        assert_same(&[bend], &[-5.0 / 6.0 * slope / 64.0]);
    }
}

/// It is not symmetric, and its diagonal is one place off, so that it needs pivoting.
#[differentiate(second_order)]
fn ring(u: &[f64], p: &[f64]) -> Vec<f64> {
    let n = u.len();
    let mut residuals = vec![0.0; n];
    for i in 0..n {
        let (next, far) = (u[(i + 1) % n], u[(i + 7) % n]);
        residuals[i] =
            next - 0.3 * (p[0] * far).sin() - 0.2 * p[1] * p[2] * u[(i + 2) % n].cos() - p[i % 3];
    }
    residuals
}

fn iterate(p: &[f64], n: usize) -> Vec<f64> {
    (0..60).fold(vec![0.0; n], |u, _| {
        let residuals = ring(&u, p);
        (0..n).map(|i| u[i] - residuals[(i + n - 1) % n]).collect()
    })
}

#[differentiate(second_order)]
fn settled(p: &[f64], n: usize) -> Vec<f64> {
    implicit::solution(iterate(detach(p), n), |u: &[f64]| ring(u, p))
}

#[differentiate(second_order)]
fn loss(p: &[f64], n: usize) -> f64 {
    let u = settled(p, n);
    let mut sum = 0.0;
    for i in 0..n {
        sum += (u[i] + i as f64).sin() * p[0];
    }
    sum
}

#[test]
fn a_system_in_every_mode() {
    let p = [0.7, -0.4, 0.9];
    for n in [1, 4, 100] {
        let gradient = numeric_gradient(|p| loss(p, n), &p);
        assert_close(&loss::grad(&p, n), &gradient);
        assert_close(
            &[0, 1, 2].map(|i| loss::jvp(&p, n, &axis(3, i)).1),
            &gradient,
        );
        assert_within(
            loss::hessian(&p, n).as_slice(),
            &numeric_hessian(|p| loss(p, n), &p),
            1e-5,
        );
    }
}

#[test]
fn a_system_in_lanes() {
    let (p, direction) = ([0.7, -0.4, 0.9], uneven(3));
    let want = crate::differences(|p| settled(p, 40), &p, &direction);
    let sparse = settled::sparse_jacobian(&p, 40, &mut differentiate::Sparsity::new());
    assert_close(&crate::times(&sparse, &direction), &want);
    assert_same(
        settled::jacobian(&p, 40).as_slice(),
        sparse.to_dense().as_slice(),
    );
}

/// Both equations depend on both unknowns alike, so only their slopes keep the system regular.
#[differentiate(second_order)]
fn halves(p: &[f64]) -> Vec<f64> {
    let found = vec![(p[0] + p[1]) / 2.0, (p[0] - p[1]) / 2.0];
    implicit::solution(found, |u: &[f64]| {
        vec![u[0] + u[1] - p[0], u[0] - u[1] - p[1]]
    })
}

#[differentiate(second_order)]
fn area(p: &[f64]) -> f64 {
    let u = halves(p);
    u[0] * u[1]
}

#[test]
fn sparse_derivatives_of_a_solution() {
    let sparsity = &mut differentiate::Sparsity::new();
    let jacobian = halves::sparse_jacobian(&[3.0, 1.0], sparsity);
    assert_eq!(jacobian.values(), [0.5, 0.5, 0.5, -0.5]);
    let hessian = area::sparse_hessian(&[3.0, 1.0], sparsity).to_dense();
    assert_same(hessian.as_slice(), &[0.5, 0.0, 0.0, -0.5]);
}

/// Differences along a chain, whose first link is held by a spring.
#[differentiate(wrt(load))]
fn chain(load: f64, found: &[f64], spring: f64, equations: usize) -> f64 {
    let u = implicit::solution(found.to_vec(), |u: &[f64]| {
        let mut residuals = vec![0.0; equations];
        residuals[0] = spring * (u[0] - load);
        for i in 1..u.len() {
            let tension = (1.0 + (i as f64).sqrt()) * (u[i] - u[i - 1]);
            residuals[i] += tension;
            residuals[i - 1] -= tension;
        }
        residuals
    });
    u[u.len() - 1]
}

#[track_caller]
fn assert_refused<R>(action: impl FnOnce() -> R, reason: &str) {
    let message = panic_of(action).message;
    assert!(
        message.contains(reason)
            && message.contains("#[differentiate]")
            && message.contains(file!()),
        "{message}"
    );
}

#[test]
fn a_singular_system_is_refused() {
    assert_refused(|| cube_root::grad(0.0, 0.0), "singular");
    for n in [3, 500] {
        assert_close(&[chain::grad(2.0, &vec![2.0; n], 1e-3, n)], &[1.0]);
        assert_refused(|| chain::grad(2.0, &vec![2.0; n], 0.0, n), "singular");
    }
}

/// Each unknown follows the one before, and the first is the square root of `p`.
#[differentiate(second_order, wrt(p))]
fn fold(p: f64, found: &[f64]) -> f64 {
    let u = implicit::solution(found.to_vec(), |u: &[f64]| {
        let mut residuals = vec![u[0] * u[0] - p];
        for i in 1..u.len() {
            residuals.push(1e6 * (u[i] - u[i - 1]));
        }
        residuals
    });
    u[u.len() - 1]
}

#[test]
fn a_point_next_to_a_multiple_root_is_refused() {
    assert_refused(|| cube_root::grad(0.0, 1e-17), "singular");
    assert_refused(|| cube_root::jvp(0.0, -1e-7, 1.0, 0.0), "singular");
    assert_close(&[cube_root::grad(1e-30, 1.000000001e-10).0 * 3e-20], &[1.0]);
    for n in [2, 50] {
        let found = vec![1.000000001e-7; n];
        assert_refused(|| fold::grad(0.0, &found), "singular");
        assert_refused(|| fold::jvp(0.0, &found, 1.0), "singular");
        assert_refused(|| fold::hvp(0.0, &found, 1.0), "singular");
        let slopes = [fold::grad(1e-14, &found), fold::jvp(1e-14, &found, 1.0).1];
        assert_close(&slopes, &[5e6; 2]);
    }
}

#[test]
fn a_point_that_is_no_solution_is_refused() {
    assert_refused(|| cube_root::grad(8.0, 2.1), "not a solution");
    assert_refused(|| cube_root::jvp(8.0, f64::NAN, 1.0, 0.0), "not a solution");
    assert_refused(|| cube_root::hvp(8.0, 1.0, 1.0, 0.0), "not a solution");
    assert_refused(|| chain::grad(2.0, &[1.0; 3], 1.0, 3), "not a solution");
    assert_refused(|| chain::grad(2.0, &[2.0; 3], 1.0, 4), "as many equations");
}
