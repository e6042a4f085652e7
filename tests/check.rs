//! `f::check`: it passes what is right, and names what is wrong.

use differentiate::prelude::*;
use num_traits::Float;

#[track_caller]
fn assert_reports(outcome: Result<(), differentiate::CheckError>, findings: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    let lines: Vec<_> = message.lines().skip(1).collect();
    let matches = lines
        .iter()
        .zip(findings)
        .all(|(line, part)| line.contains(part));
    assert!(matches && lines.len() == findings.len(), "{message}");
}

fn cube<T: Float>(x: T, _slip: T) -> T {
    x * x * x
}

/// Off by the fraction `slip`.
#[derivative(of = cube, wrt(x))]
fn cube_slope<T: Float>(x: T, slip: T) -> T {
    (x * x + x * x + x * x) * (T::one() + slip)
}

#[test]
fn a_wrong_rule_is_reported_with_both_numbers() {
    assert_reports(
        cube::check(2.0, 0.5),
        &[
            "d result / d x: reverse mode gives 18.0, forward mode gives 18.0, finite differences give 12.0",
        ],
    );
}

#[test]
fn a_small_slip_shows_at_every_scale() {
    for x in [1e-9, -1e-3, 0.7, 3e4, 1e12] {
        cube::check(x, 0.0).unwrap();
        cube::check(x, 1e-5).unwrap_err();
        cube::check(x as f32, 0.0).unwrap();
        cube::check(x as f32, 1e-2).unwrap_err();
    }
}

#[test]
fn a_rule_that_overwrites_where_it_should_add() {
    fn pick(table: &[f64], rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| table[row]).collect()
    }

    #[derivative(of = pick, wrt(table), vjp)]
    fn pick_vjp(table: &[f64], rows: &[usize]) -> (Vec<f64>, impl Fn(Vec<f64>) -> Vec<f64>) {
        let (picked, rows, len) = (pick(table, rows), rows.to_vec(), table.len());
        (picked, move |seed: Vec<f64>| {
            let mut gradient = vec![0.0; len];
            for (&row, part) in rows.iter().zip(seed) {
                gradient[row] = part;
            }
            gradient
        })
    }

    pick::check(&[1.0, 2.0, 3.0], &[2, 0]).unwrap();
    assert_reports(
        pick::check(&[1.0, 2.0, 3.0], &[1, 0, 1]),
        &["d result[0] / d table[1]: reverse mode gives 0.0, finite"],
    );
    assert_reports(
        pick::check(&[1.0, 2.0], &[1; 100]),
        &["random sum of the result) / d table[1]"; 4],
    );
}

#[test]
fn a_forward_rule_is_checked_in_slope_and_value() {
    fn square(x: f64) -> f64 {
        x * x
    }

    #[derivative(of = square, jvp)]
    fn square_jvp(x: f64, dx: f64) -> (f64, f64) {
        (x * x.abs(), (x + 1.0) * dx)
    }

    square::check(1.0).unwrap();
    assert_reports(
        square::check(3.0),
        &["d x: forward mode gives 4.0, finite differences give 6.0"],
    );
    assert_reports(
        square::check(-1.0),
        &["`result` is -1.0 in forward mode, but 1.0 in the plain function"],
    );
}

#[derive(Differentiable)]
struct Layer {
    bias: Vec<f64>,
    width: usize,
}

#[derive(Differentiable)]
struct Model {
    layers: Vec<Layer>,
    gain: Option<Box<(f64, usize)>>,
}

#[test]
fn one_wrong_entry_is_found_among_thousands_in_a_type_without_clone() {
    #[differentiate(wrt(model))]
    fn energy(model: &Model, slip: f64) -> f64 {
        let mut total = cube(model.layers[1].bias[3], slip);
        for layer in &model.layers {
            for bias in &layer.bias {
                total += bias.sin() / layer.width as f64;
            }
        }
        total
    }

    let layer = |width| Layer {
        bias: (0..width).map(|i| (i as f64).cos()).collect(),
        width,
    };
    let model = Model {
        layers: vec![layer(1500), layer(500)],
        gain: Some(Box::new((1.0, 1))),
    };
    energy::check(&model, 0.0).unwrap();
    assert_reports(energy::check(&model, 0.01), &["d model.layers[1].bias[3]:"]);
}

#[test]
fn kinks_jumps_and_edges_are_not_faults() {
    #[differentiate]
    fn rough(x: f64, y: f64) -> [f64; 6] {
        [relu(x), x.abs(), x.max(y), x.floor(), x.sqrt(), x.hypot(y)]
    }

    for (x, y) in [(0.0, 0.0), (1.0, 1.0), (1e-12, 0.0), (1.0 + 1e-7, 1.0)] {
        rough::check(x, y).unwrap();
    }
}

#[test]
fn a_kink_does_not_excuse_any_slope() {
    #[differentiate]
    fn steep(x: f64) -> f64 {
        relu(x) + 3.0 * (x - detach(x))
    }

    assert_reports(
        steep::check(0.0),
        &["gives 3.0, finite differences give a kink from 0.0 to 1.0"],
    );
}

#[test]
fn awkward_functions_raise_no_false_alarm() {
    #[differentiate]
    fn awkward(x: f64) -> [f64; 6] {
        let narrow = (-(1e4 * (x - 1.0001)).powi(2)).exp();
        let coarse = (x as f32).sin() as f64;
        let cancelled = x.sin().powi(2) + x.cos().powi(2) - 1.0;
        [
            (1e4 * x).sin(),
            narrow,
            coarse,
            cancelled,
            1e9 + x,
            (x - 1.0).powi(3),
        ]
    }

    for x in (0..200).map(|i| f64::from(i) / 50.0) {
        awkward::check(x).unwrap_or_else(|error| panic!("at {x}: {error}"));
    }
}

#[test]
fn a_network_in_single_precision() {
    #[differentiate(wrt(weights))]
    fn network(weights: &[f32], slip: f32) -> f32 {
        let mut total = cube(weights[40], slip);
        for unit in weights.chunks(3) {
            total += relu(unit[0] + unit[1]) * unit[2].tanh();
        }
        total
    }

    for len in [60, 600] {
        let weights: Vec<f32> = (0..len).map(|i| (i as f32).sin()).collect();
        network::check(&weights, 0.0).unwrap();
        assert_reports(network::check(&weights, 1.0), &["d weights[40]:"]);
    }
}

#[test]
fn a_tiny_input_still_shows_a_missing_slope() {
    #[differentiate]
    fn shifted(x: f64) -> f64 {
        1.0 + detach(x)
    }

    assert_reports(shifted::check(1e-20), &["d x:"]);
}

#[test]
fn mutable_arguments_end_as_after_one_plain_call() {
    #[differentiate]
    fn advance(
        state: &mut [f64],
        calls: &mut u32,
        rates: Vec<f64>,
        shape: impl Fn(usize) -> f64,
    ) -> f64 {
        *calls += 1;
        state[0] *= rates[0] * shape(2);
        state[0] * state[1]
    }

    let (mut state, mut calls) = ([2.0, 3.0], 0);
    advance::check(&mut state, &mut calls, vec![0.25], |n| n as f64).unwrap();
    assert_eq!((state, calls), ([1.0, 3.0], 1));
}

#[test]
fn what_cannot_be_checked_is_an_error() {
    struct Handle;

    #[derive(Differentiable)]
    struct Device {
        gain: f64,
        #[differentiable(skip)]
        _handle: Handle,
    }

    #[differentiate]
    fn gain(device: &Device) -> f64 {
        device.gain
    }

    #[differentiate]
    fn corner(rows: &[(&[f64], f64)]) -> f64 {
        rows[0].0[0]
    }

    assert_reports(
        gain::check(&Device {
            gain: 1.0,
            _handle: Handle,
        }),
        &["`device` cannot be copied"],
    );
    assert_reports(
        corner::check(&[(&[1.0], 2.0)]),
        &["`rows[0].0[0]` is borrowed or shared"],
    );
    assert_reports(cube::check(f64::NAN, 0.0), &["`result` is NaN"]);
}

#[test]
fn rows_behind_references_are_moved_too() {
    #[differentiate(wrt(rows))]
    fn f(rows: &[&[f64]], slip: f64) -> f64 {
        rows[0][0] * cube(rows[1][1], slip)
    }

    let rows: [&[f64]; 2] = [&[1.0], &[0.5, 2.0]];
    f::check(&rows, 0.0).unwrap();
    assert_reports(f::check(&rows, 0.5), &["d result / d rows[1][1]"]);
}

#[test]
fn signatures_of_many_shapes() {
    #[differentiate]
    fn scale(scale: f64, (a, b): (f64, f32), n: usize) -> (f64, usize) {
        (scale * a * b as f64, n)
    }

    #[differentiate]
    fn larger<'a>(a: &'a f64, b: &'a f64) -> &'a f64 {
        if a > b { a } else { b }
    }

    #[differentiate]
    fn nested<const N: usize>(a: &&[f64], b: &[f64; N], c: &mut Vec<f64>) -> Option<f64> {
        c.push(a[0]);
        Some(c[0] * c[1] * b[0])
    }

    #[differentiate]
    fn through(x: f64, f: fn(usize) -> f64, g: &dyn Fn(usize) -> f64) -> f64 {
        x * f(1) * g(2)
    }

    #[differentiate]
    fn second<M: ?Sized>(_first: &M, x: f64) -> f64 {
        x * x
    }

    #[differentiate]
    fn total(terms: impl Iterator<Item = f64>) -> f64 {
        let mut total = 0.0;
        for term in terms {
            total += term;
        }
        total
    }

    #[differentiate]
    fn lasting(x: &'static [f64]) -> f64 {
        x[0]
    }

    #[differentiate]
    fn nothing(x: &mut f64) {
        *x *= 2.0;
    }

    scale::check(2.0, (3.0, 4.0), 5).unwrap();
    larger::check(&1.0, &2.0).unwrap();
    nested::check(&&[1.0][..], &[2.0], &mut vec![3.0]).unwrap();
    through::check(1.0, |n| n as f64, &|n| n as f64).unwrap();
    second::check(&[(1.0, 2), (3.0, 4)][..], 1.0).unwrap();
    total::check(vec![1.0, 2.0].into_iter()).unwrap();
    nothing::check(&mut 1.0).unwrap();
    assert_eq!(lasting::grad(&[2.0]), [1.0]);
}

fn quartic(x: f64) -> f64 {
    x.powi(4)
}

/// Has the right value, but only a third of its own slope.
#[derivative(of = quartic)]
fn quartic_slope(x: f64) -> f64 {
    4.0 * x * detach(x * x)
}

#[test]
fn a_wrong_second_derivative_is_reported() {
    type Energy = f64;

    #[differentiate(second_order)]
    fn energy(x: &[f64]) -> Energy {
        x[0] * x[1] + quartic(x[1])
    }

    #[differentiate]
    fn first_order(x: f64) -> f64 {
        quartic(x)
    }

    assert_reports(
        energy::check(&[1.0, 2.0]),
        &["d (d result / d x[1]) / d x[1]: `hvp` gives 16.0, finite differences give 48.0"],
    );
    assert_reports(quartic::check(1.0), &["`hvp` gives 4.0"]);
    first_order::check(2.0).unwrap();
}

#[test]
fn conventional_and_vanishing_curvatures_are_not_faults() {
    #[differentiate(second_order)]
    fn kinked<T: Float>(x: T, y: T) -> T {
        x.abs().powi(2) + x.max(y).powi(2) + relu(y) * y + x.abs() + x.hypot(y)
    }

    #[differentiate(second_order)]
    fn constant(x: f64, y: f64) -> f64 {
        x.sin().powi(2) + x.cos().powi(2) + y.exp().ln() / y
    }

    #[differentiate(second_order)]
    fn root(x: f64) -> f64 {
        x.sqrt()
    }

    for (x, y) in [(0.0, 0.0), (0.0, 1.0), (0.7, 0.7), (-1.0, 0.0)] {
        kinked::check(x, y).unwrap();
        kinked::check(x as f32, y as f32).unwrap();
        constant::check(x, y + 0.3).unwrap();
    }
    root::check(0.0).unwrap();
}

/// No right compiler makes `grad` differ from `vjp`, so this plays the generated code for `x²`.
fn check_with_gradient(
    give: impl Fn(&mut differentiate::__private::check::Trial, f64),
) -> Result<(), differentiate::CheckError> {
    use differentiate::__private::check::{Task, check};

    check("square", false, &mut |trial| {
        let mut x = 3.0;
        trial.input("x", &mut x);
        if trial.task() == Task::Gradient {
            return give(trial, x);
        }
        trial.output(&(x * x));
        match trial.task() {
            Task::Reverse => trial.pull(0.0, |seed| 2.0 * x * seed),
            Task::Forward => {
                let tangent = trial.tangent(0.0);
                trial.pushed(&(2.0 * x * tangent));
            }
            _ => {}
        }
    })
}

#[test]
fn the_code_of_grad_and_jacobian_is_checked_apart_from_that_of_vjp() {
    check_with_gradient(|trial, x| trial.gradient(&(x * x), &(2.0 * x))).unwrap();
    assert_reports(
        check_with_gradient(|trial, x| trial.gradient(&(x * x), &x)),
        &["d result / d x: `grad` gives 3.0, finite differences give 6.0"],
    );
    assert_reports(
        check_with_gradient(|trial, x| trial.gradient(&x, &(2.0 * x))),
        &["`result` is 3.0 in `grad`, but 9.0 in the plain function"],
    );
    assert_reports(
        check_with_gradient(|trial, x| trial.jacobian(&Matrix::from_vec(1, 1, vec![x]))),
        &["d result / d x: `jacobian` gives 3.0"],
    );
}
