//! Sharing, reuse and edge values.

use crate::wave;
use differentiate::prelude::*;

#[differentiate]
fn squared_product(a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    a.matmul(b).powi(2)
}

#[test]
fn writing_to_a_tensor_changes_neither_views_nor_pullbacks() {
    let (mut a, b) = (
        Tensor::new(&[1, 2], &[1.0, 2.0]),
        Tensor::new(&[2], &[3.0, 4.0]),
    );
    let (view, (_, pullback)) = (a.transpose(0, 1), squared_product::vjp(&a, &b));
    a.values_mut().fill(0.0);
    assert_eq!(view.to_vec(), [1.0, 2.0]);
    assert_eq!(pullback(Tensor::ones(&[1])).1.to_vec(), [22.0, 44.0]);
}

#[differentiate]
fn length(x: &Tensor) -> f32 {
    x.norm()
}

#[test]
fn the_norm_has_a_zero_gradient_at_zero() {
    assert_eq!(length::grad(&Tensor::zeros(&[3])), Tensor::zeros(&[3]));
    assert_eq!(
        length::grad(&Tensor::new(&[2], &[0.0, -2.0])).to_vec(),
        [0.0, -1.0]
    );
}

#[test]
fn the_norm_neither_overflows_nor_underflows() {
    for scale in [1e-30, 1e30] {
        let (norm, gradient) = length::value_and_grad(&(Tensor::new(&[2], &[3.0, -4.0]) * scale));
        assert!((norm / scale - 5.0).abs() < 1e-5, "{norm}");
        assert!((gradient - Tensor::new(&[2], &[0.6, -0.8])).norm() < 1e-6);
    }
}

#[test]
fn a_dropped_tensor_is_not_reused_while_a_view_of_it_lives() {
    let view = Tensor::full(&[2, 3], 1.0).reshape(&[6]);
    let others = [2.0, 3.0].map(|value| Tensor::full(&[2, 3], value));
    assert_eq!((view.sum(), others[0].sum()), (6.0, 12.0));
    drop(view);
    assert_eq!(Tensor::<f64>::zeros(&[3, 2]).to_vec(), [0.0; 6]);
}

#[test]
fn writing_to_a_zero_gradient_changes_no_other() {
    let x = Tensor::new(&[2], &[3.0, 4.0]);
    let [mut first, mut second, third] = [(); 3].map(|()| zero_gradient(&x));
    first[0] = 1.0;
    second.values_mut()[1] = 1.0;
    for sum in [&mut first, &mut second] {
        length::grad_into(&x, sum);
    }
    assert!((first - Tensor::new(&[2], &[1.6, 0.8])).norm() < 1e-6);
    assert!((second - Tensor::new(&[2], &[0.6, 1.8])).norm() < 1e-6);
    assert_eq!(
        [third, zero_gradient(&x)],
        [Tensor::zeros(&[2]), Tensor::zeros(&[2])]
    );
}

#[test]
fn tensors_cross_threads() {
    let x = std::thread::spawn(|| Tensor::new(&[2], &[0.0, -2.0]))
        .join()
        .unwrap();
    let gradient = std::thread::scope(|scope| scope.spawn(|| length::grad(&x)).join().unwrap());
    assert_eq!(gradient.to_vec(), [0.0, -1.0]);
}

#[test]
fn check_copies_a_model_that_is_not_clone() {
    #[derive(Differentiable)]
    struct Model {
        weight: Tensor<f64>,
    }

    #[differentiate]
    fn sound(model: &Model) -> f64 {
        model.weight.sin().sum()
    }

    #[differentiate]
    fn cut(model: &Model) -> f64 {
        (&model.weight * detach(&model.weight)).sum()
    }

    let weight = wave(&[2, 3], 1.0).transpose(0, 1);
    let model = Model { weight };
    sound::check(&model).unwrap();
    let error = cut::check(&model).unwrap_err().to_string();
    assert!(error.contains("model.weight["), "{error}");
}

#[test]
fn argmax_takes_the_first_maximum() {
    let x = Tensor::new(&[2, 3], &[1.0, 5.0, 5.0, 7.0, 0.0, 6.0]);
    assert_eq!((x.argmax(1), x.argmax(0)), (vec![1, 0], vec![1, 0, 1]));
    assert_eq!(
        x.equal(5.0).to_vec(),
        [false, true, true, false, false, false]
    );
    assert_eq!(
        format!("{:?}", x.select(0, 0)),
        "Tensor([1.0, 5.0, 5.0], shape [3])"
    );
}

macro_rules! vectorised_functions_match_std {
    ($($test:ident: $float:ident),*) => {$(
        #[test]
        fn $test() {
            let mut xs: Vec<$float> = (-8000..8000).map(|i| i as $float * 0.0937).collect();
            xs.extend((-60..0).map(|power| <$float>::powi(1.7, power)));
            xs.extend([-0.0, $float::MAX, $float::INFINITY, $float::NEG_INFINITY, $float::NAN]);
            let x = Tensor::new(&[xs.len()], &xs);
            let references: [fn($float) -> $float; 3] = [$float::exp, $float::tanh, sigmoid];
            for (results, reference) in [x.exp(), x.tanh(), x.sigmoid()].iter().zip(references) {
                for (&x, found) in xs.iter().zip(results.to_vec()) {
                    let expected = reference(x);
                    let tolerance = 4.0 * $float::EPSILON * expected.abs().clamp($float::MIN_POSITIVE, $float::MAX);
                    let is_same = found == expected || found.is_nan() && expected.is_nan();
                    assert!(is_same || (found - expected).abs() <= tolerance, "{found}, not {expected}, at {x}");
                }
            }
        }
    )*};
}
vectorised_functions_match_std!(single_precision_matches_std: f32, double_precision_matches_std: f64);

#[differentiate(second_order)]
fn generic_on_the_left<F>(s: F, t: &Tensor<F>) -> F
where
    F: differentiate::Real + std::ops::Mul<Tensor<F>, Output = Tensor<F>>,
    F: for<'a> std::ops::Sub<&'a Tensor<F>, Output = Tensor<F>>,
{
    (s * (s - t)).sum()
}

#[test]
fn a_generic_float_is_a_left_operand() {
    let t = Tensor::new(&[2], &[1.0_f64, 2.0]);
    let (ones, zeros) = (Tensor::ones(&[2]), Tensor::zeros(&[2]));
    assert_eq!(generic_on_the_left::grad(2.0, &t), (5.0, -2.0 * &ones));
    assert_eq!(generic_on_the_left::jvp(2.0, &t, 1.0, &ones), (2.0, 1.0));
    assert_eq!(generic_on_the_left::hvp(2.0, &t, 1.0, &zeros), (4.0, -ones));
}
