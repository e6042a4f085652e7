//! `hvp` and `hessian`.

mod support;

use differentiate::prelude::*;
use std::cell::Cell;
use support::panics::panic_of;
use support::{assert_same, assert_within, numeric_hessian, uneven};

#[differentiate(second_order)]
fn rosenbrock(point: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 1..point.len() {
        let (x, y) = (point[i - 1], point[i]);
        total += 100.0 * (y - x * x).powi(2) + (1.0 - x).powi(2);
    }
    total
}

#[derive(Clone, Differentiable)]
struct Pendulum {
    angle: f64,
    speed: f64,
}

#[differentiate(second_order)]
impl Pendulum {
    fn step(&mut self, gravity: f64) {
        self.speed -= 0.1 * gravity * self.angle.sin();
        self.angle += 0.1 * self.speed;
    }
}

#[differentiate(second_order)]
fn final_height(start: &Pendulum, gravity: f64, steps: usize) -> f64 {
    let mut pendulum = start.clone();
    for _ in 0..steps {
        pendulum.step(gravity);
    }
    1.0 - pendulum.angle.cos()
}

const START: Pendulum = Pendulum {
    angle: 0.8,
    speed: -0.3,
};

fn pendulum_hessian_by_differences() -> Vec<f64> {
    let height = |p: &[f64]| {
        let (angle, speed) = (p[0], p[1]);
        final_height(&Pendulum { angle, speed }, p[2], 15)
    };
    numeric_hessian(height, &[START.angle, START.speed, 2.5])
}

#[test]
fn rosenbrock_at_its_usual_start() {
    let hessian = rosenbrock::hessian(&[-1.2, 1.0]);
    assert_eq!(hessian.shape(), (2, 2));
    assert_same(hessian.as_slice(), &[1330.0, 480.0, 480.0, 200.0]);
    let product = rosenbrock::hvp(&[-1.2, 1.0], &[1.0, -2.0]);
    assert_same(&product, &[370.0, 80.0]);
}

/// Every adjoint is zero at the minimum, yet the curvature is not.
#[test]
fn curvature_survives_a_perfect_fit() {
    let hessian = rosenbrock::hessian(&[1.0, 1.0]);
    assert_same(hessian.as_slice(), &[802.0, -400.0, -400.0, 200.0]);
}

#[test]
fn a_large_hessian_is_right_and_symmetric() {
    let x = uneven(11);
    let hessian = rosenbrock::hessian(&x);
    assert_within(hessian.as_slice(), &numeric_hessian(rosenbrock, &x), 1e-5);
    for i in 0..x.len() {
        for j in 0..i {
            assert_same(&[hessian[(i, j)]], &[hessian[(j, i)]]);
        }
    }
}

#[test]
fn a_hessian_through_methods_and_mutation_is_in_field_order() {
    let hessian = final_height::hessian(&START, 2.5, 15);
    assert_eq!(hessian.shape(), (3, 3));
    assert_within(hessian.as_slice(), &pendulum_hessian_by_differences(), 1e-5);
}

#[test]
fn hvp_has_the_shape_of_the_gradient() {
    let mut tangent = zero_gradient(&START);
    tangent.angle = 1.0;
    tangent.speed = -2.0;
    let (start, gravity) = final_height::hvp(&START, 2.5, 15, &tangent, 0.5);

    let want: Vec<f64> = pendulum_hessian_by_differences()
        .chunks(3)
        .map(|row| row[0] - 2.0 * row[1] + 0.5 * row[2])
        .collect();
    assert_within(&[start.angle, start.speed, gravity], &want, 1e-5);
}

#[test]
fn a_linear_function_has_a_zero_hessian() {
    #[differentiate(second_order, wrt(x))]
    fn dot(x: &[f64], weights: &[f64]) -> f64 {
        x.iter().zip(weights).map(|(x, w)| x * w).sum()
    }

    assert_eq!(dot::hessian(&[1.0, 2.0], &[3.0, 4.0]).as_slice(), [0.0; 4]);
}

#[test]
fn second_derivatives_through_recursion_and_generics() {
    #[differentiate(second_order)]
    fn power<T: num_traits::Float>(x: T, n: u32) -> T {
        if n == 0 {
            return T::one();
        }
        x * power(x, n - 1)
    }

    assert_eq!(power::hvp(2.0_f64, 5, 1.0), 160.0);
    assert_eq!(power::hvp(2.0_f32, 5, 1.0), 160.0);
}

#[test]
fn hvp_runs_side_effects_once() {
    #[differentiate(second_order, wrt(x))]
    fn counted(x: f64, calls: &Cell<u32>) -> f64 {
        calls.set(calls.get() + 1);
        x.powi(3)
    }

    let calls = Cell::new(0);
    assert_eq!(counted::hvp(2.0, &calls, 1.0), 12.0);
    assert_eq!(calls.get(), 1);
}

#[test]
fn a_tangent_of_the_wrong_length_names_the_parameter_and_both_lengths() {
    let message = panic_of(|| rosenbrock::hvp(&[0.0; 3], &[0.0; 5])).message;
    for word in ["point", "3", "5"] {
        assert!(message.contains(word), "{message}");
    }
}
