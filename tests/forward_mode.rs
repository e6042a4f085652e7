//! `jvp` and `jacobian`.

mod support;

use differentiate::prelude::*;
use std::cell::Cell;
use support::panics::panic_of;
use support::{assert_close, assert_same, numeric_jacobian, numeric_jvp, uneven};

#[differentiate]
fn waves(phases: &[f64], outputs: usize) -> Vec<f64> {
    let mut heights = Vec::new();
    for i in 0..outputs {
        let mut height = 0.1 * i as f64;
        for (j, phase) in phases.iter().enumerate() {
            height = 0.9 * height + (phase * (1 + i + j) as f64 + height).sin() / 4.0;
        }
        heights.push(height);
    }
    heights
}

#[derive(Clone, Differentiable)]
struct Polynomial {
    coefficients: Vec<f64>,
    shift: f64,
}

#[differentiate]
fn evaluate(polynomial: &Polynomial, t: f64) -> (f64, [f64; 2]) {
    let mut value = 0.0;
    for coefficient in &polynomial.coefficients {
        value = value * (t - polynomial.shift) + coefficient;
    }
    (value, [t * value, polynomial.shift.exp()])
}

const FLAT_ARGUMENTS: [f64; 5] = [0.5, -1.5, 2.0, 0.25, 1.5];

fn polynomial_from(p: &[f64]) -> Polynomial {
    Polynomial {
        coefficients: p[..3].to_vec(),
        shift: p[3],
    }
}

fn evaluate_flat(p: &[f64]) -> Vec<f64> {
    let (a, [b, c]) = evaluate(&polynomial_from(p), p[4]);
    vec![a, b, c]
}

#[test]
fn jvp_takes_one_tangent_per_differentiated_parameter() {
    #[differentiate(wrt(a, c))]
    fn product(a: f64, b: f64, c: f64) -> f64 {
        a * b * c
    }

    assert_eq!(product::jvp(2.0, 3.0, 5.0, 1.0, 10.0), (30.0, 75.0));
}

#[test]
fn jvp_of_a_vector_result() {
    let (x, direction) = ([0.3, -0.7, 1.1], uneven(3));
    let (value, tangent) = waves::jvp(&x, 4, &direction);
    assert_same(&value, &waves(&x, 4));
    assert_close(&tangent, &numeric_jvp(|x| waves(x, 4), &x, &direction));
}

#[test]
fn jvp_along_a_struct() {
    let (polynomial, direction) = (polynomial_from(&FLAT_ARGUMENTS), uneven(5));
    let mut tangent = zero_gradient(&polynomial);
    tangent.coefficients.copy_from_slice(&direction[..3]);
    tangent.shift = direction[3];

    let (_, (a, [b, c])) = evaluate::jvp(&polynomial, FLAT_ARGUMENTS[4], &tangent, direction[4]);
    let want = numeric_jvp(evaluate_flat, &FLAT_ARGUMENTS, &direction);
    assert_close(&[a, b, c], &want);
}

#[test]
fn a_constant_result_has_a_zero_tangent_of_its_shape() {
    #[differentiate]
    fn ones(x: &[f64]) -> Vec<f64> {
        vec![1.0; x.len()]
    }

    assert_eq!(ones::jvp(&[2.0, 3.0], &[1.0, 1.0]).1, [0.0, 0.0]);
}

#[test]
fn jvp_runs_side_effects_once() {
    #[differentiate(wrt(x))]
    fn counted(x: f64, calls: &Cell<u32>) -> f64 {
        calls.set(calls.get() + 1);
        x * x
    }

    let calls = Cell::new(0);
    assert_eq!(counted::jvp(3.0, &calls, 1.0), (9.0, 6.0));
    assert_eq!(calls.get(), 1);
}

#[test]
fn a_tangent_of_the_wrong_length_names_the_parameter_and_both_lengths() {
    for len in [2, 5] {
        let message = panic_of(|| waves::jvp(&[0.0; 3], 1, &vec![0.0; len])).message;
        for word in ["phases", "3", &len.to_string()] {
            assert!(message.contains(word), "{message}");
        }
    }
}

#[test]
fn a_tangent_of_the_wrong_shape_inside_a_struct_is_caught() {
    let polynomial = polynomial_from(&FLAT_ARGUMENTS);
    let mut tangent = zero_gradient(&polynomial);
    tangent.coefficients.resize(7, 0.0);

    let message = panic_of(|| evaluate::jvp(&polynomial, 1.0, &tangent, 0.0)).message;
    for word in ["polynomial", "3", "7"] {
        assert!(message.contains(word), "{message}");
    }
}

/// Tall and wide shapes use different modes, and the larger ones need several sweeps.
#[test]
fn jacobians_of_every_shape() {
    for outputs in [0, 1, 3, 8, 9, 19] {
        for inputs in [0, 1, 3, 8, 9, 19] {
            let x = uneven(inputs);
            let jacobian = waves::jacobian(&x, outputs);
            assert_eq!(jacobian.shape(), (outputs, inputs));
            let want = numeric_jacobian(|x| waves(x, outputs), &x);
            assert_close(jacobian.as_slice(), &want);
        }
    }
}

#[test]
fn a_jacobian_flattens_inputs_and_outputs_in_field_order() {
    let jacobian = evaluate::jacobian(&polynomial_from(&FLAT_ARGUMENTS), FLAT_ARGUMENTS[4]);
    let want = numeric_jacobian(evaluate_flat, &FLAT_ARGUMENTS);
    assert_eq!(jacobian.shape(), (3, 5));
    assert_close(jacobian.as_slice(), &want);
    assert_close(&[jacobian[(2, 3)]], &[FLAT_ARGUMENTS[3].exp()]);
}

#[test]
fn a_jacobian_advances_a_mutable_argument_once() {
    #[differentiate]
    fn square_in_place(state: &mut [f64]) -> Vec<f64> {
        for s in state.iter_mut() {
            *s *= *s;
        }
        state.to_vec()
    }

    let mut state = [3.0; 20];
    let jacobian = square_in_place::jacobian(&mut state);
    assert_eq!(state, [9.0; 20]);
    for i in 0..20 {
        for j in 0..20 {
            assert_eq!(jacobian[(i, j)], if i == j { 6.0 } else { 0.0 });
        }
    }
}

#[test]
fn a_jacobian_keeps_single_precision() {
    #[differentiate]
    fn sum_and_product(a: f32, b: f32) -> [f32; 2] {
        [a + b, a * b]
    }

    let jacobian = sum_and_product::jacobian(2.0, 3.0);
    assert_eq!(jacobian.as_slice(), [1.0_f32, 1.0, 3.0, 2.0]);
}
