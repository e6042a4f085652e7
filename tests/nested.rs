//! `grad`, `value_and_grad` and `jvp` inside differentiated functions.

mod support;

use differentiate::prelude::*;
use num_traits::Float;
use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use support::panics::panic_of;
use support::{assert_close, numeric_gradient, numeric_jvp, uneven};

/// Checks reverse and both kinds of forward mode against differences of the plain function.
macro_rules! assert_derivatives {
    ($f:ident, $x:expr) => {{
        let (x, direction): (&[f64], _) = ($x, uneven($x.len()));
        assert_close(&$f::grad(x), &numeric_gradient($f, x));
        let slope = numeric_jvp(|x| vec![$f(x)], x, &direction);
        assert_close(&[$f::jvp(x, &direction).1], &slope);
    }};
}

const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[differentiate(second_order, wrt(positions))]
fn potential(positions: &[f64], stiffness: f64) -> f64 {
    let mut energy = 0.0;
    for pair in positions.windows(2) {
        energy += (stiffness * (pair[1] - pair[0])).cosh();
    }
    energy
}

#[test]
fn forces_depend_on_positions_and_on_constants_of_the_potential() {
    #[differentiate]
    fn penalty(x: &[f64]) -> f64 {
        let forces = potential::grad(&x[..3], x[3]);
        forces.iter().map(|force| force * force).sum()
    }

    assert_derivatives!(penalty, X);
}

#[test]
fn the_value_beside_a_gradient_is_differentiated_too() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (energy, forces) = potential::value_and_grad(&x[..3], x[3]);
        energy * forces[1]
    }

    assert_derivatives!(f, X);
}

#[test]
fn a_jvp_depends_on_its_arguments_and_its_direction() {
    #[differentiate(second_order, wrt(point))]
    fn field(point: &[f64], twist: f64) -> [f64; 2] {
        [
            (twist * point[0]).sin() * point[1],
            point[0] * point[1].exp(),
        ]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (value, slope) = field::jvp(&x[..2], x[2], &[x[3], x[0] * x[1]]);
        value[0] * slope[1] + slope[0].powi(2)
    }

    assert_derivatives!(f, X);
}

#[test]
fn a_jacobian_of_a_gradient_is_the_hessian() {
    #[differentiate]
    fn forces_and_energy(x: &[f64]) -> (Vec<f64>, f64) {
        let (energy, forces) = potential::value_and_grad(x, 0.5);
        (forces, energy)
    }

    let jacobian = forces_and_energy::jacobian(X);
    assert_close(
        &jacobian.as_slice()[..16],
        &support::numeric_hessian(|x| potential(x, 0.5), X),
    );
}

/// `d/dx (x · d/dy (x + y))` is 1. Confusing the two perturbations gives 2.
#[test]
fn perturbations_are_not_confused() {
    #[differentiate(second_order, wrt(y))]
    fn sum<T: Float>(x: T, y: T) -> T {
        x + y
    }

    #[differentiate]
    fn by_grad(x: f64) -> f64 {
        x * sum::grad(x, 1.0)
    }

    #[differentiate]
    fn by_jvp(x: f64) -> f64 {
        x * sum::jvp(x, x, 1.0).1
    }

    assert_eq!((by_grad::grad(1.0), by_grad::jvp(1.0, 1.0).1), (1.0, 1.0));
    assert_eq!((by_jvp::grad(1.0), by_jvp::jvp(1.0, 1.0).1), (1.0, 1.0));
}

#[test]
fn parameters_need_be_neither_clone_nor_differentiable() {
    #[derive(Differentiable)]
    struct Neuron {
        weights: [f64; 2],
    }

    struct Settings {
        gain: f64,
    }

    #[differentiate(second_order, wrt(input))]
    fn response(neuron: &Neuron, input: [f64; 2], settings: &Settings) -> f64 {
        settings.gain * (neuron.weights[0] * input[0] + neuron.weights[1] * input[1]).tanh()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let neuron = Neuron {
            weights: [x[0], x[1]],
        };
        let slopes = response::grad(&neuron, [x[2], 0.5], &Settings { gain: 2.0 });
        slopes[0] * slopes[1]
    }

    assert_derivatives!(f, &X[..3]);
}

#[test]
fn the_gradient_of_a_struct_has_differentiated_fields() {
    #[derive(Clone, Differentiable)]
    struct State {
        position: f64,
        momentum: f64,
    }

    #[differentiate(second_order)]
    fn energy(state: &State) -> f64 {
        state.momentum.powi(2) * state.position.cos()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let slope = energy::grad(&State {
            position: x[0],
            momentum: x[1],
        });
        slope.position * slope.momentum
    }

    assert_derivatives!(f, &X[..2]);
}

/// Offering derivatives through `data` must not cost a function that treats it as a constant.
#[test]
fn constants_may_still_go_to_functions_without_derivatives() {
    fn mean(data: &[f64]) -> f64 {
        data.iter().sum::<f64>() / data.len() as f64
    }

    #[differentiate(second_order, wrt(x))]
    fn scaled_cube(x: f64, data: &[f64]) -> f64 {
        data[0] * x.powi(3)
    }

    #[differentiate(second_order, wrt(x))]
    fn g(x: f64, data: &[f64]) -> f64 {
        mean(data) * scaled_cube(x, data)
    }

    #[differentiate]
    fn constant_data(x: f64) -> f64 {
        g::grad(x, &[1.0, 3.0])
    }

    #[differentiate]
    fn varying_data(x: f64) -> f64 {
        g::grad(1.0, &[x, 3.0])
    }

    assert_eq!(g::hvp(2.0, &[1.0, 3.0], 1.0), 24.0);
    assert_eq!(constant_data::grad(2.0), 24.0);
    assert_eq!(constant_data::jvp(2.0, 1.0), (24.0, 24.0));
    assert!(
        panic_of(|| varying_data::grad(2.0))
            .message
            .contains("#[differentiate]")
    );
}

#[test]
fn a_function_that_does_not_repeat_itself_is_caught() {
    fn ticket(counter: &Cell<f64>) -> f64 {
        counter.replace(counter.get() + 1.0)
    }

    #[differentiate(second_order, wrt(x))]
    fn drifting(x: [f64; 2], counter: &Rc<Cell<f64>>) -> f64 {
        ticket(counter) * x[0] * x[1]
    }

    #[differentiate]
    fn f(x: f64) -> f64 {
        drifting::grad([x, 1.0], &Rc::new(Cell::new(1.0)))[1]
    }

    assert!(
        panic_of(|| f::grad(2.0))
            .message
            .contains("the result changed")
    );
}

#[test]
fn a_constant_of_the_inner_function_flows_through_its_callees() {
    #[derive(Differentiable)]
    struct Network {
        gains: Vec<f64>,
    }

    #[differentiate(second_order)]
    impl Network {
        fn forward(&self, t: f64) -> f64 {
            self.gains.iter().fold(t, |h, gain| (gain * h).sin())
        }
    }

    #[differentiate(second_order)]
    fn envelope(decay: f64) -> f64 {
        (-decay).exp()
    }

    #[differentiate(second_order, wrt(t))]
    fn solution(network: &Network, decay: f64, t: f64) -> f64 {
        envelope(decay) * network.forward(t)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let network = Network {
            gains: x[..2].to_vec(),
        };
        solution::grad(&network, x[2], x[3]).powi(2)
    }

    assert_derivatives!(f, X);
}

#[test]
fn constants_of_types_without_derivatives_keep_their_methods() {
    struct Table(Vec<f64>);

    impl Table {
        fn largest(&self) -> f64 {
            self.0.iter().copied().fold(0.0, f64::max)
        }
    }

    #[differentiate(second_order, wrt(x))]
    fn g(x: f64, k: f64, table: &Table, scales: &HashMap<char, f64>) -> f64 {
        k * x.powi(3) * table.largest() * scales[&'a']
    }

    #[differentiate]
    fn f(k: f64) -> f64 {
        g::grad(1.0, k, &Table(vec![2.0, 5.0]), &HashMap::from([('a', 2.0)]))
    }

    assert_eq!(f::grad(7.0), 30.0);
}
