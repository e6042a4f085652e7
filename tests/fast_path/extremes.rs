//! Slopes beyond the range of floats, and infinities and NaNs that meet a zero, in every mode.

use crate::numbers;
use crate::support::{assert_same, axis};
use differentiate::prelude::*;
use num_traits::Float;

/// Entry by entry, however small.
#[track_caller]
fn assert_relative(got: &[f64], want: &[f64]) {
    let close = |(got, want): (&f64, &f64)| (got - want).abs() <= 1e-11 * want.abs();
    assert!(
        got.len() == want.len() && got.iter().zip(want).all(close),
        "got {got:?}, want {want:?}"
    );
}

/// `grad`, `grad_into`, `vjp` and `jvp` of `f(x, ..)` must all give `want`.
macro_rules! assert_gradient {
    ($f:ident($x:expr $(, $rest:expr)*), $want:expr) => {{
        let (x, want): (&[f64], &[f64]) = (&$x, &$want);
        assert_relative(&$f::grad(x $(, $rest)*), want);
        assert_relative(&$f::vjp(x $(, $rest)*).1(1.0), want);
        let pushed: Vec<f64> = (0..x.len()).map(|i| $f::jvp(x, $($rest,)* &axis(x.len(), i)).1).collect();
        assert_relative(&pushed, want);
        let mut sums = want.to_vec();
        $f::grad_into(x, $($rest,)* &mut sums);
        assert_relative(&sums, &want.iter().map(|once| 2.0 * once).collect::<Vec<_>>());
    }};
}

/// With `u = x * scale`, each term is a multiple of `1 / x`, whatever the scale.
#[differentiate(second_order, wrt(x))]
fn normalised(x: &[f64], scale: f64, power: i32) -> f64 {
    let mut total = 0.0;
    for &x in x {
        let u = x * scale;
        total += scale * (1.0 / u) + scale * u.recip() + scale * u.powi(-1);
        total += scale * u.powi(power) + scale * u.powf(-1.0);
    }
    total
}

#[differentiate(second_order, wrt(x))]
fn normalised_in_rows(x: &[f64], scale: f64, rows: usize) -> f64 {
    let mut total = 0.0;
    for _ in 0..rows {
        for &x in x {
            total += scale * (1.0 / (x * scale)) + scale * (x * scale).powf(-1.0);
        }
    }
    total
}

#[differentiate(second_order, wrt(x))]
fn normalised_generically<T: Float>(x: &[T], scale: T) -> T {
    let inverses = x
        .iter()
        .map(|&x| (T::one() / (x * scale), (x * scale).recip()));
    inverses.fold(T::zero(), |total, pair| {
        total + scale * pair.0 + scale * pair.1
    })
}

#[test]
fn a_slope_may_overflow_or_underflow_where_the_gradient_does_not() {
    let (x, ones) = (numbers(), [1.0; 37]);
    let powers = |factor: f64, n| x.iter().map(|x| factor * x.powi(n)).collect::<Vec<_>>();
    for scale in [1e-200, 1e200] {
        assert_gradient!(normalised(x, scale, -1), powers(-5.0, -2));
        assert_relative(&normalised::hvp(&x, scale, -1, &ones), &powers(10.0, -3));
        assert_gradient!(normalised_in_rows(x, scale, 2), powers(-4.0, -2));
        assert_relative(
            &normalised_in_rows::hvp(&x, scale, 2, &ones),
            &powers(8.0, -3),
        );
        assert_gradient!(normalised_generically(x, scale), powers(-2.0, -2));
        assert_relative(
            &normalised_generically::hvp(&x, scale, &ones),
            &powers(4.0, -3),
        );
    }
    let single = normalised_generically::grad(&[0.5_f32], 1e-25)[0];
    assert!((single + 8.0).abs() < 1e-5, "{single}");
    assert_fast!(normalised);
    assert_fast!(normalised_in_rows);
}

#[differentiate]
fn flat_angles(x: &[f64]) -> f64 {
    1e200 * (1e200 * x[0]).atan() + 1e200 * 1.0_f64.atan2(1e200 * x[1])
}

#[differentiate]
fn entropies(p: &[f64]) -> f64 {
    p.iter()
        .map(|p| p * p.ln() + p * p.log2() + p * p.log(10.0))
        .sum()
}

#[test]
fn angles_and_logarithms_keep_their_slopes_at_the_ends_of_the_range() {
    assert_gradient!(flat_angles([2.0, 0.5]), [0.25, -4.0]);
    let (p, bases) = (1e-309, 1.0 + 2.0.ln().recip() + 10.0.ln().recip());
    assert_relative(&entropies::grad(&[p; 9]), &[bases * (p.ln() + 1.0); 9]);
    assert_fast!(flat_angles);
    assert_fast!(entropies);
}

#[differentiate(second_order)]
fn guarded_entropy(p: &[f64]) -> f64 {
    let mut total = 0.0;
    for &p in p {
        let term = p * p.ln();
        total += if p > 0.0 { term } else { p };
    }
    total
}

/// Only the first row of the outer product counts, and only where it is finite.
#[differentiate(second_order)]
fn guarded_table(p: &[f64]) -> f64 {
    let mut table = Vec::new();
    for a in p {
        for b in p {
            table.push(a * b.ln() * a);
        }
    }
    table
        .iter()
        .take(p.len())
        .filter(|entry| entry.is_finite())
        .sum()
}

#[test]
fn a_discarded_product_spoils_nothing() {
    let p = [0.5, 0.0, -1.0, 2.0, 0.0, 0.25, -3.0, 0.0, 4.0];
    let where_positive =
        |slope: fn(f64) -> f64, otherwise| p.map(|p| if p > 0.0 { slope(p) } else { otherwise });
    assert_gradient!(guarded_entropy(p), where_positive(|p| p.ln() + 1.0, 1.0));
    assert_same(
        &guarded_entropy::hvp(&p, &[1.0; 9]),
        &where_positive(f64::recip, 0.0),
    );

    // The logarithms that count add up to zero.
    assert_gradient!(guarded_table(p), where_positive(|p| 0.25 / p, 0.0));
    let mut column = where_positive(f64::recip, 0.0);
    column[0] = 3.0;
    assert_same(&guarded_table::hvp(&p, &axis(9, 0)), &column);
    assert_fast!(guarded_entropy);
    assert_fast!(guarded_table);
}

#[differentiate]
fn polar(point: [f64; 2]) -> [f64; 2] {
    let [x, y] = point;
    [(x * x + y * y).sqrt() + x, y * y.sqrt() + y]
}

#[differentiate]
fn steep(x: &[f64]) -> f64 {
    x[0] * x[0].sqrt() + x[0] + (x[1] * x[1]).sqrt()
}

#[test]
fn a_zero_factor_beats_an_infinite_slope() {
    assert_eq!(polar::jacobian([0.0, 0.0]).as_slice(), [1.0, 0.0, 0.0, 1.0]);
    assert_gradient!(steep([0.0, 0.0]), [1.0, 0.0]);
    assert_fast!(polar);
}

#[test]
fn a_nan_that_counts_is_not_hidden() {
    assert!(steep::grad(&[-1.0, 1.0])[0].is_nan());
    assert!(steep::jvp(&[-1.0, 1.0], &[1.0, 0.0]).1.is_nan());
    assert!(polar::jacobian([1.0, -1.0])[(1, 1)].is_nan());
}

#[test]
fn the_check_passes_each_optimised_entry_point() {
    guarded_table::check(&[0.5, 2.0, 0.3]).unwrap();
    normalised::check(&numbers(), 3.0, -2).unwrap();
    polar::check([0.3, 0.4]).unwrap();
}

#[differentiate]
fn tilt(v: &[f64]) -> f64 {
    (v[1] / (v[0] * v[0] + v[1] * v[1]).sqrt()).acos() + v[1]
}

#[test]
fn an_angle_of_zero_is_a_kink() {
    assert_gradient!(tilt([0.0, 1.0]), [0.0, 1.0]);
    assert_fast!(tilt);
}

#[differentiate(wrt(logits))]
fn summed_wider(logits: &[f32], chosen: &[usize]) -> f64 {
    let mut sum = 0.0_f64;
    for &at in chosen {
        sum += f64::from(logits[at]).exp();
    }
    sum.ln()
}

#[differentiate]
fn multiplied_wider(weights: &[f32]) -> f64 {
    let mut product = 1.0_f64;
    for a in weights {
        for b in weights {
            product *= f64::from(a * b);
        }
    }
    product
}

#[differentiate]
fn logarithm_of_that(weights: &[f32]) -> f64 {
    multiplied_wider(weights).ln() + std::hint::black_box(0.0)
}

#[differentiate(wrt(means))]
fn mixture_of_singles(means: &[f32], point: f64) -> f64 {
    let mut sum = 0.0_f64;
    for pair in means.chunks_exact(2) {
        let mut squares = 0.0_f64;
        for &mean in pair {
            squares += (point - f64::from(mean)).powi(2);
        }
        sum += (-0.5 * squares).exp();
    }
    sum.ln()
}

#[test]
fn a_sum_beyond_the_range_of_its_inputs() {
    let is_near = |got: f32, want: f32| (got / want - 1.0).abs() < 1e-4;
    for logit in [90.0, 148.0, -148.0] {
        let gradient = summed_wider::grad(&[logit; 37], &Vec::from_iter(0..37));
        assert!(is_near(gradient[0], 1.0 / 37.0));
    }
    assert!(is_near(
        logarithm_of_that::grad(&[0.95; 37])[0],
        74.0 / 0.95
    ));
    let far = std::panic::catch_unwind(|| mixture_of_singles::grad(&[0.0; 74], 10.5)[0]);
    assert_eq!(
        far.ok().map(|own| is_near(own, 10.5 / 37.0)),
        cfg!(not(debug_assertions)).then_some(true)
    );
}
