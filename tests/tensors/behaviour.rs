//! Sharing, edge values and mistakes.

use crate::wave;
use differentiate::prelude::*;

#[path = "../support/panics.rs"]
mod panics;
use panics::panic_of;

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
    assert_eq!(view.values(), [1.0, 2.0]);
    assert_eq!(pullback(Tensor::ones(&[1])).1.values(), [22.0, 44.0]);
}

#[differentiate]
fn length(x: &Tensor) -> f32 {
    x.norm()
}

#[test]
fn the_norm_has_a_zero_gradient_at_zero() {
    assert_eq!(length::grad(&Tensor::zeros(&[3])), Tensor::zeros(&[3]));
    assert_eq!(
        length::grad(&Tensor::new(&[2], &[0.0, -2.0])).values(),
        [0.0, -1.0]
    );
}

#[test]
fn argmax_takes_the_first_maximum() {
    let x = Tensor::new(&[2, 3], &[1.0, 5.0, 5.0, 7.0, 0.0, 6.0]);
    assert_eq!((x.argmax(1), x.argmax(0)), (vec![1, 0], vec![1, 0, 1]));
    assert_eq!(
        x.equal(5.0).values(),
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
                for (&x, found) in xs.iter().zip(results.values()) {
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

#[test]
#[should_panic(expected = "has shape")]
fn a_tangent_of_the_same_size_but_another_shape_is_refused() {
    let (a, b) = (wave(&[2, 3], 0.0), wave(&[3], 0.0));
    let _ = squared_product::jvp(&a, &b, &a.transpose(0, 1), &b);
}

#[test]
fn a_mismatch_panics_at_the_callers_line_with_both_shapes() {
    const LINE: u32 = line!();
    #[differentiate]
    fn mistake(multiplies: bool, a: &Tensor<f64>, b: &Tensor<f64>) -> f64 {
        let result = if multiplies { a.matmul(b) } else { a + b };
        result.sum()
    }

    let (a, b) = (wave(&[2, 3], 0.0), wave(&[4, 5], 0.0));
    for (multiplies, operation) in [(true, "matmul"), (false, "+")] {
        for panic in [
            panic_of(|| mistake(multiplies, &a, &b)),
            panic_of(|| mistake::grad(multiplies, &a, &b)),
            panic_of(|| mistake::jvp(multiplies, &a, &b, &a, &b)),
        ] {
            assert_eq!(
                panic.message,
                format!("`{operation}` cannot combine the shapes [2, 3] and [4, 5]")
            );
            assert_eq!((&*panic.file, panic.line), (file!(), LINE + 3));
        }
    }
}

#[test]
fn bad_axes_indices_and_shapes_are_named() {
    let x = wave(&[2, 3], 0.0);
    for (panic, operation) in [
        (panic_of(|| x.reshape(&[4])), "reshape"),
        (panic_of(|| x.softmax(-3)), "softmax"),
        (panic_of(|| x.permute(&[0])), "permute"),
        (panic_of(|| x.slice(1, 2..4)), "slice"),
        (panic_of(|| x.at(&[2, 0])), "at"),
        (panic_of(|| x.index_select(0, &[2])), "index_select"),
        (panic_of(|| x.gather(1, &[3, 1], &[0, 0, 0])), "gather"),
        (panic_of(|| x.conv2d(&x, 1, 0)), "conv2d"),
        (panic_of(|| x.item()), "item"),
        (panic_of(|| *Box::new(wave(&[3], 0.0)) += &x), "+="),
        (
            panic_of(|| Tensor::stack(&[x.clone(), x.select(0, 0)], 0)),
            "stack",
        ),
    ] {
        let message = panic.message;
        assert!(
            message.starts_with(&format!("`{operation}`")) && message.contains("[2, 3]"),
            "{message}"
        );
        assert_eq!(panic.file, file!(), "{message}");
    }
}
