//! `value_grad_and_hvp`, and Jacobians into a caller's buffer.

use crate::numbers;
use crate::support::{
    assert_close, assert_same, numeric_gradient, numeric_jacobian, numeric_jvp, uneven,
};
use differentiate::prelude::*;

/// Dense enough for the widest lanes, which leave some points to narrower ones.
#[differentiate(second_order, wrt(c, scale))]
fn misfit(c: &[f64], points: &[f64], scale: f64) -> f64 {
    let mut total = 0.0;
    for &t in points {
        let (mut residual, mut power) = (scale, 1.0);
        for c in c {
            residual -= c * power;
            power *= t;
        }
        total += residual * residual * residual / scale;
    }
    total
}

#[test]
fn value_gradient_and_product_for_any_number_of_points() {
    assert_fast!(misfit);
    let (all, v) = (numbers(), uneven(6));
    for count in 0..=all.len() {
        let (x, points) = (&all[..6], &all[..count]);
        let plain = |x: &[f64]| misfit(&x[..5], points, x[5]);
        let flat = |(c, scale): (Vec<f64>, f64)| [c, vec![scale]].concat();
        let (value, gradient, product) =
            misfit::value_grad_and_hvp(&x[..5], points, x[5], &v[..5], v[5]);
        assert_same(&[value], &[plain(x)]);
        assert_close(&flat(gradient), &numeric_gradient(plain, x));
        let slopes = |x: &[f64]| flat(misfit::grad(&x[..5], points, x[5]));
        assert_close(&flat(product), &numeric_jvp(slopes, x, &v));
    }
}

#[derive(Clone, Differentiable)]
struct Spring {
    stiffness: f64,
    ends: [f64; 2],
}

#[differentiate(second_order)]
fn energy(spring: &Spring) -> Option<f64> {
    let stretch = spring.ends[1] - spring.ends[0];
    (stretch > 0.0).then_some(spring.stiffness * stretch * stretch)
}

#[test]
fn a_struct_and_a_result_that_may_fail() {
    let mut spring = Spring {
        stiffness: 3.0,
        ends: [1.0, 3.0],
    };
    let mut direction = spring.zero_gradient();
    direction.ends[1] = 1.0;
    let (value, gradient, product) = energy::value_grad_and_hvp(&spring, &direction).unwrap();
    assert_eq!(
        (value, gradient.stiffness, gradient.ends),
        (12.0, 4.0, [-12.0, 12.0])
    );
    assert_eq!((product.stiffness, product.ends), (4.0, [-6.0, 6.0]));
    spring.ends.reverse();
    assert!(energy::value_grad_and_hvp(&spring, &direction).is_none());
}

#[differentiate(second_order)]
fn guarded(x: &[f64; 2]) -> f64 {
    let ratio = x[1] / x[0];
    if x[0] == 0.0 { x[1].powi(3) } else { ratio }
}

#[test]
fn a_discarded_quotient_spoils_neither() {
    assert_eq!(guarded::grad(&[0.0, 2.0]), [0.0, 12.0]);
    assert_eq!(
        guarded::value_grad_and_hvp(&[0.0, 2.0], &[1.0, 1.0]),
        (8.0, [0.0, 12.0], [0.0, 12.0])
    );
}

#[differentiate]
fn waves(b: &[f64], rows: usize) -> Vec<f64> {
    let mut all = Vec::new();
    for k in 0..rows {
        let sum: f64 = b
            .iter()
            .enumerate()
            .map(|(j, b)| (b * (j + k) as f64 / 9.0).sin())
            .sum();
        all.extend([sum, sum / b[0]]);
    }
    all.truncate(rows);
    all
}

#[differentiate]
fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

#[test]
fn a_jacobian_overwrites_its_buffer() {
    assert_fast!(waves);
    let x = numbers();
    for (rows, columns) in (1..20).flat_map(|columns| [(0, columns), (1, columns), (11, columns)]) {
        let mut entries = vec![f64::NAN; rows * columns];
        waves::jacobian_into(&x[..columns], rows, &mut entries);
        assert_close(
            &entries,
            &numeric_jacobian(|b| waves(b, rows), &x[..columns]),
        );
    }
    let mut entries = [f64::NAN; 4];
    polar::jacobian_into(2.0, 0.0, &mut entries);
    assert_eq!(entries, [1.0, 0.0, 0.0, 2.0]);
}

#[test]
#[should_panic(expected = "a buffer of length 5 for a Jacobian of 3 rows and 2 columns")]
fn a_buffer_of_another_length_is_refused() {
    waves::jacobian_into(&[1.0, 2.0], 3, &mut [0.0; 5]);
}
