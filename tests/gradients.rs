//! `grad`, `value_and_grad`, `grad_into`, `vjp` and `check` on signatures of many shapes.

mod support;

use differentiate::prelude::*;
use support::{assert_close, assert_same, numeric_gradient};

#[differentiate(wrt(w, b))]
fn loss(w: &[f64], b: f64, xs: &[Vec<f64>], ys: &[f64]) -> f64 {
    let mut total = 0.0;
    for (x, y) in xs.iter().zip(ys) {
        let guess = b + w.iter().zip(x).map(|(w, x)| w * x).sum::<f64>();
        total += (guess - y).powi(2);
    }
    total / xs.len() as f64
}

fn samples() -> (Vec<Vec<f64>>, Vec<f64>) {
    let xs = vec![vec![1.0, 2.0], vec![-0.5, 0.3], vec![0.7, -1.1]];
    (xs, vec![0.4, -0.2, 1.5])
}

#[test]
fn linear_regression() {
    let (w, b, (xs, ys)) = (vec![0.3, -0.8], 0.1, samples());
    let (value, (dw, db)): (f64, (Vec<f64>, f64)) = loss::value_and_grad(&w, b, &xs, &ys);

    let want = numeric_gradient(|p| loss(&p[..2], p[2], &xs, &ys), &[w[0], w[1], b]);
    assert_same(&[value], &[loss(&w, b, &xs, &ys)]);
    assert_close(&dw, &want[..2]);
    assert_close(&[db], &want[2..]);
}

#[test]
fn grad_into_adds_to_one_buffer_per_parameter() {
    let (w, b, (xs, ys)) = ([0.3, -0.8], 0.1, samples());
    let (mut dw, mut db) = ([1.0, 2.0], 3.0);
    let value = loss::grad_into(&w, b, &xs, &ys, &mut dw[..], &mut db);

    let want = numeric_gradient(|p| loss(&p[..2], p[2], &xs, &ys), &[w[0], w[1], b]);
    assert_same(&[value], &[loss(&w, b, &xs, &ys)]);
    assert_close(&[dw[0] - 1.0, dw[1] - 2.0, db - 3.0], &want);
}

#[test]
fn integers_flags_and_strings_have_no_entry() {
    #[differentiate]
    fn pick(x: &[f64], indices: &[usize], power: i32, negate: bool, label: &str) -> f64 {
        let total: f64 = indices.iter().map(|&i| x[i].powi(power)).sum();
        let sign = if negate { -1.0 } else { 1.0 };
        sign * total * label.len() as f64
    }

    let gradient = pick::grad(&[1.0, 2.0, 3.0], &[2, 0, 2], 2, true, "ab");
    assert_eq!(gradient, [-4.0, 0.0, -24.0]);
}

#[test]
fn an_unused_parameter_gets_zeros_of_its_shape() {
    #[differentiate]
    fn first(x: f64, _rows: &[Vec<f64>]) -> f64 {
        2.0 * x
    }

    let (dx, rows) = first::grad(1.0, &[vec![1.0, 2.0], vec![], vec![3.0]]);
    assert_eq!(dx, 2.0);
    assert_eq!(rows, [vec![0.0, 0.0], vec![], vec![0.0]]);
}

#[test]
fn tuples_arrays_and_precisions_keep_their_types() {
    #[differentiate]
    fn mix(pair: (f64, f32), triple: &[f64; 3]) -> f64 {
        pair.0 * triple[0] + pair.1 as f64 * triple[2]
    }

    let (pair, triple): ((f64, f32), [f64; 3]) = mix::grad((2.0, 3.0), &[5.0, 7.0, 11.0]);
    assert_eq!(pair, (5.0, 11.0));
    assert_eq!(triple, [2.0, 0.0, 3.0]);
}

#[test]
fn one_generic_function_serves_both_precisions() {
    #[differentiate]
    fn cube<T: num_traits::Float>(x: T) -> T {
        x * x * x
    }

    assert_eq!(cube::grad(2.0_f32), 12.0);
    assert_eq!(cube::grad(2.0_f64), 12.0);
}

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    rest: f64,
}

#[derive(Differentiable)]
struct Chain {
    springs: Vec<Spring>,
    anchor: (f64, f64),
    copies: usize,
    #[differentiable(skip)]
    stretch: f64,
}

#[differentiate]
impl Spring {
    fn energy(&self, length: f64) -> f64 {
        0.5 * self.stiffness * (length - self.rest).powi(2)
    }
}

#[differentiate]
fn energy(chain: &Chain) -> f64 {
    let mut total = chain.anchor.0 * chain.anchor.1;
    for spring in &chain.springs {
        total += spring.energy(chain.stretch);
    }
    total * chain.copies as f64
}

const CHAIN: [f64; 6] = [2.0, 0.5, 3.0, 1.75, -1.0, 0.25];

fn chain_from(p: &[f64]) -> Chain {
    let spring = |stiffness, rest| Spring { stiffness, rest };
    Chain {
        springs: vec![spring(p[0], p[1]), spring(p[2], p[3])],
        anchor: (p[4], p[5]),
        copies: 3,
        stretch: 1.25,
    }
}

fn flatten(gradient: &Gradient<Chain>) -> Vec<f64> {
    let springs = gradient.springs.iter().flat_map(|s| [s.stiffness, s.rest]);
    springs
        .chain([gradient.anchor.0, gradient.anchor.1])
        .collect()
}

#[test]
fn a_struct_gradient_has_the_same_fields() {
    let want = numeric_gradient(|p| energy(&chain_from(p)), &CHAIN);
    assert_close(&flatten(&energy::grad(&chain_from(&CHAIN))), &want);
}

#[test]
fn a_descent_step_moves_only_the_differentiable_fields() {
    let mut chain = chain_from(&CHAIN);
    let mut gradient = zero_gradient(&chain);
    assert_eq!(flatten(&gradient), [0.0; 6]);

    energy::grad_into(&chain, &mut gradient);
    energy::grad_into(&chain, &mut gradient);
    chain.add_scaled(&gradient, -0.05);

    let want = numeric_gradient(|p| energy(&chain_from(p)), &CHAIN);
    assert_close(
        &[chain.springs[1].rest, chain.anchor.0],
        &[CHAIN[3] - 0.1 * want[3], CHAIN[4] - 0.1 * want[4]],
    );
    assert_eq!((chain.copies, chain.stretch), (3, 1.25));
}

#[test]
fn a_vector_result_pulls_back_any_number_of_cotangents() {
    #[differentiate]
    fn neighbour_products(x: &[f64]) -> Vec<f64> {
        (1..x.len()).map(|i| x[i - 1] * x[i]).collect()
    }

    let x = [2.0, 3.0, 5.0];
    let (value, pullback) = neighbour_products::vjp(&x);
    assert_eq!(value, [6.0, 15.0]);
    assert_eq!(pullback(vec![1.0, 0.0]), [3.0, 2.0, 0.0]);
    assert_eq!(pullback(vec![0.0, 1.0]), [0.0, 5.0, 3.0]);
    assert_eq!(pullback(vec![2.0, -1.0]), [6.0, -1.0, -3.0]);
}

#[test]
fn tuple_and_struct_results_take_their_gradient_as_cotangent() {
    #[differentiate]
    fn build(a: f64, b: f64) -> (Spring, f64) {
        let (stiffness, rest) = (a * b, a - b);
        (Spring { stiffness, rest }, b * b)
    }

    let ((spring, square), pullback) = build::vjp(2.0, 3.0);
    assert_eq!((spring.stiffness, spring.rest, square), (6.0, -1.0, 9.0));

    let mut cotangent = zero_gradient(&spring);
    cotangent.stiffness = 1.0;
    cotangent.rest = 10.0;
    assert_eq!(pullback((cotangent, 100.0)), (13.0, 592.0));
}

#[test]
fn two_pullbacks_of_one_function_do_not_disturb_each_other() {
    #[differentiate]
    fn iterated_sine(mut x: f64, steps: usize) -> f64 {
        for _ in 0..steps {
            x = x.sin();
        }
        x
    }

    let (_, short) = iterated_sine::vjp(0.4, 3);
    let (_, long) = iterated_sine::vjp(1.1, 50);
    let want = numeric_gradient(
        |p| iterated_sine(p[0], 3) + iterated_sine(p[1], 50),
        &[0.4, 1.1],
    );
    assert_close(&[short(1.0), long(1.0)], &want);
}

#[test]
fn a_mutable_argument_ends_as_after_the_plain_call() {
    #[differentiate]
    fn advance(state: &mut [f64], rate: f64) -> f64 {
        for i in 1..state.len() {
            state[i] += rate * state[i - 1] * state[i];
        }
        state.iter().map(|s| s * s).sum()
    }

    let start = [0.5, -1.0, 2.0];
    let (mut plain, mut state) = (start, start);
    let want_value = advance(&mut plain, 0.3);
    let (value, (dstate, drate)) = advance::value_and_grad(&mut state, 0.3);
    assert_same(&[value], &[want_value]);
    assert_same(&state, &plain);

    let on_entry = [start[0], start[1], start[2], 0.3];
    let want = numeric_gradient(|p| advance(&mut [p[0], p[1], p[2]], p[3]), &on_entry);
    assert_close(&dstate, &want[..3]);
    assert_close(&[drate], &want[3..]);
}

#[test]
fn an_overwritten_mutable_argument_has_no_gradient() {
    #[differentiate]
    fn store(slot: &mut f64, x: f64) -> f64 {
        *slot = x * x;
        *slot * x
    }

    let mut slot = 7.0;
    assert_eq!(store::grad(&mut slot, 2.0), (0.0, 12.0));
    assert_eq!(slot, 4.0);
}

#[test]
fn a_constant_mutable_argument_is_advanced_once() {
    struct Counter(u32);

    impl Counter {
        fn draw(&mut self) -> f64 {
            self.0 += 1;
            f64::from(self.0)
        }
    }

    #[differentiate(wrt(x))]
    fn weighted(x: &[f64], counter: &mut Counter) -> f64 {
        let mut total = 0.0;
        for v in x {
            total += counter.draw() * v * v;
        }
        total
    }

    let mut counter = Counter(0);
    assert_eq!(weighted::grad(&[1.0; 3], &mut counter), [2.0, 4.0, 6.0]);
    assert_eq!(counter.0, 3);
}

#[test]
fn a_renamed_import_brings_the_entry_points() {
    mod without_prelude {
        #[differentiate::differentiate]
        pub fn square(x: f64) -> f64 {
            x * x
        }
    }
    use without_prelude::square as parabola;

    assert_eq!((parabola(3.0), parabola::grad(3.0)), (9.0, 6.0));
}

#[test]
fn check_accepts_a_right_gradient() {
    let (xs, ys) = samples();
    loss::check(&[0.3, -0.8], 0.1, &xs, &ys).unwrap();
    energy::check(&chain_from(&CHAIN)).unwrap();
}

#[test]
fn check_names_the_entry_that_disagrees() {
    #[differentiate]
    fn half_detached(weights: &[f64]) -> f64 {
        weights[0] * detach(weights[1])
    }

    let message = half_detached::check(&[2.0, 3.0]).unwrap_err().to_string();
    assert!(message.contains("weights[1]"), "{message}");
    assert!(!message.contains("weights[0]"), "{message}");
}

/// Each `*` doubles the methods.
macro_rules! chained {
    ([$($method:ident)*] * $($more:tt)*) => { chained!([$($method)* $($method)*] $($more)*); };
    ([$($method:ident)*]) => {
        #[differentiate]
        fn chained(x: f64) -> f64 {
            x$(.$method())*
        }
    };
}

#[test]
fn a_chain_of_hundreds_of_methods_compiles() {
    chained!([sin sin sin sin sin] * * * * * *);

    let step = |(x, slope): (f64, f64), _| (x.sin(), slope * x.cos());
    let (_, slope) = (0..320).fold((0.5, 1.0), step);
    assert_close(&[chained::grad(0.5)], &[slope]);
}
