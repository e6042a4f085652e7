//! The derivatives promised at kinks, poles and zeros.

use autodiff_runtime::rules::Slopes;
use autodiff_runtime::{Activations, Pair, chain, rules};

const INFINITY: f64 = f64::INFINITY;

#[test]
fn kinks_have_zero_slope() {
    assert_eq!(rules::relu(0.0, 0.0), (0.0,));
    assert_eq!(rules::abs(0.0, 0.0), (0.0,));
    assert_eq!(rules::hypot(0.0, 0.0, 0.0), (0.0, 0.0));
    assert_eq!(rules::clamp(1.0, 1.0, 2.0, 1.0), (0.0, 1.0, 0.0));
    assert_eq!(rules::clamp(2.0, 1.0, 2.0, 2.0), (0.0, 0.0, 1.0));
}

#[test]
fn ties_are_shared_and_a_nan_loses() {
    assert_eq!(rules::max(1.0, 1.0, 1.0), (0.5, 0.5));
    assert_eq!(rules::min(1.0, 1.0, 1.0), (0.5, 0.5));
    assert_eq!(rules::max(f64::NAN, 1.0, 1.0), (0.0, 1.0));
}

#[test]
fn the_root_of_zero_is_infinitely_steep() {
    assert_eq!(rules::sqrt(0.0, 0.0), (INFINITY,));
    assert_eq!(rules::sqrt(-0.0, -0.0), (INFINITY,));
}

#[test]
fn powers_of_zero() {
    assert_eq!(rules::powf(0.0, 0.0, 1.0).each_times(1.0)[0], 0.0);
    assert_eq!(rules::powf(0.0, 1.0, 0.0).each_times(1.0), [1.0, 0.0]);
    assert_eq!(rules::powf(0.0, 2.5, 0.0).each_times(1.0), [0.0, 0.0]);
    assert_eq!(
        rules::powi(1.0, i32::MIN, 1.0).each_times(1.0),
        [f64::from(i32::MIN)]
    );
}

#[test]
fn a_constant_exponent_has_exact_second_derivatives_at_any_base() {
    let square = |x: f64| {
        rules::powf(
            Pair::new(x, 1.0),
            Pair::new(2.0, 0.0),
            Pair::new(x * x, 2.0 * x),
        )
        .each_times(Pair::new(1.0, 0.0))[0]
    };
    assert_eq!(square(0.0), Pair::new(0.0, 2.0));
    assert_eq!(square(-3.0), Pair::new(-6.0, 2.0));
}

#[test]
fn zero_beats_infinity_and_nan() {
    for other in [INFINITY, f64::NAN] {
        assert_eq!((chain(0.0, other), chain(other, 0.0)), (0.0, 0.0));
        assert_eq!(
            chain(Pair::new(0.0, 0.0), Pair::new(other, other)),
            Pair::new(0.0, 0.0)
        );
    }
    assert!(chain(1.0, f64::NAN).is_nan());
}

#[test]
fn a_zero_adjoint_still_carries_its_tangent() {
    assert_eq!(
        chain(Pair::new(0.0, 2.0), Pair::new(3.0, 5.0)),
        Pair::new(0.0, 6.0)
    );
}

#[test]
fn an_overflowing_logistic_is_flat() {
    let huge = Pair::new(INFINITY, INFINITY);
    let (_, by_divisor) = rules::div(Pair::new(1.0, 0.0), huge, Pair::new(0.0, 0.0));
    assert_eq!(
        chain(
            chain(Pair::new(1.0, 0.0), by_divisor),
            rules::exp(Pair::new(800.0, 1.0), huge).0
        ),
        Pair::new(0.0, 0.0)
    );
}

#[test]
fn activations_saturate_without_overflow() {
    assert_eq!((800.0.sigmoid(), (-800.0).sigmoid()), (1.0, 0.0));
    assert_eq!((800.0.softplus(), (-800.0).softplus()), (800.0, 0.0));
    assert_eq!(
        rules::softplus(Pair::new(-800.0, 1.0), Pair::new(0.0, 0.0)),
        (Pair::new(0.0, 0.0),)
    );
}
