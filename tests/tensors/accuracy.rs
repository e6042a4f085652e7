//! Long sums, extreme scales, confident logits, and NaNs that do not count. The references are closed forms.

use differentiate::nn::{binary_cross_entropy_with_logits, cross_entropy};
use differentiate::{Mask, prelude::*};

#[track_caller]
fn assert_near(got: f32, want: f64) {
    assert!(
        (f64::from(got) - want).abs() <= 1e-5 * want.abs(),
        "got {got:e}, want {want:e}"
    );
}

#[differentiate(wrt(bias))]
fn shifted(bias: &Tensor, x: &Tensor) -> f32 {
    (x + bias).mean()
}

#[test]
fn sums_over_any_axis_do_not_drift() {
    let x = Tensor::<f32>::full(&[2, 200_000, 2], 100.1);
    assert_near(x.mean_over(&[1])[[1, 1]], 100.1);
    assert_near(x.mean_over(&[0, 1])[0], 100.1);
    assert_near(shifted::grad(&Tensor::zeros(&[2]), &x)[0], 0.5);
}

#[differentiate(second_order, wrt(x))]
fn normalised(x: &Tensor, scale: f32) -> f32 {
    ((1.0 / (x * scale) + (x * scale).recip()) * scale).sum()
}

#[test]
fn a_slope_may_leave_the_range_of_floats() {
    let (x, one) = (Tensor::full(&[1], 0.5), Tensor::full(&[1], 1.0));
    for scale in [1e-25, 1e25] {
        assert_near(normalised::grad(&x, scale)[0], -8.0);
        assert_near(normalised::jvp(&x, scale, &one).1, -8.0);
        assert_near(normalised::hvp(&x, scale, &one)[0], 32.0);
    }
}

#[differentiate(second_order, wrt(values))]
fn first_query(scores: &Tensor, hidden: &Mask, values: &Tensor) -> f32 {
    let weights = scores.masked_fill(hidden, f32::NEG_INFINITY).softmax(-1);
    weights.matmul(values).select(0, 0).powi(2).sum()
}

#[test]
fn a_fully_masked_row_spoils_nothing() {
    // The larger is beyond the size that a plain loop multiplies.
    for size in [2, 16] {
        let hidden: Vec<bool> = (0..size * size).map(|at| at >= size).collect();
        let (scores, hidden) = (
            Tensor::zeros(&[size, size]),
            Mask::new(&[size, size], &hidden),
        );
        let ones = Tensor::full(&[size, size], 1.0);
        let want = vec![2.0 / size as f32; size * size];
        assert_eq!(first_query::grad(&scores, &hidden, &ones).to_vec(), want);
        assert_eq!(
            first_query::hvp(&scores, &hidden, &ones, &ones).to_vec(),
            want
        );
    }
}

#[differentiate(wrt(weight))]
fn first_examples(weight: &Tensor, x: &Tensor) -> f32 {
    let dense = x.linear(weight, &Tensor::zeros(&[1])).select(0, 0).sum();
    let images = x.reshape(&[2, 1, 1, 2]);
    dense
        + images
            .conv2d(&weight.reshape(&[1, 1, 1, 2]), 1, 0)
            .select(0, 0)
            .sum()
}

#[test]
fn only_the_examples_that_count_can_spoil_a_layer() {
    let gradient = |x: [f32; 4]| {
        first_examples::grad(&Tensor::full(&[1, 2], 1.0), &Tensor::new(&[2, 2], &x)).to_vec()
    };
    assert_eq!(gradient([1.0, 2.0, f32::NAN, f32::INFINITY]), [2.0, 4.0]);
    assert!(gradient([f32::NAN, 2.0, 3.0, 4.0])[0].is_nan());
}

#[test]
fn the_binary_loss_is_accurate_for_confident_logits() {
    use binary_cross_entropy_with_logits as loss;
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let (zero, one) = (Tensor::scalar(0.0), Tensor::scalar(1.0));
    for x in [-40.0, -12.0, 0.0, 0.5, 12.0, 40.0_f64] {
        for t in [0.0, 0.25, 1.0] {
            let (logit, target) = (Tensor::scalar(x as f32), Tensor::scalar(t as f32));
            let (value, (by_logit, by_target)) = loss::value_and_grad(&logit, &target);
            assert_near(value, (1.0 - t) * x.exp().ln_1p() + t * (-x).exp().ln_1p());
            assert_near(by_logit.sum(), (1.0 - t) * sigmoid(x) - t * sigmoid(-x));
            assert_near(by_target.sum(), -x);
            assert_near(
                loss::hvp(&logit, &target, &one, &zero).0.sum(),
                sigmoid(x) * sigmoid(-x),
            );
        }
    }
    let infinity = f32::INFINITY;
    for (x, t, want) in [
        (infinity, 1.0, (0.0, 0.0)),
        (-infinity, 0.0, (0.0, 0.0)),
        (infinity, 0.0, (infinity, 1.0)),
        (-infinity, 1.0, (infinity, -1.0)),
    ] {
        let (logit, target) = (Tensor::scalar(x), Tensor::scalar(t));
        let (value, (by_logit, _)) = loss::value_and_grad(&logit, &target);
        assert_eq!((value, by_logit.sum()), want);
        assert_eq!(loss::hvp(&logit, &target, &one, &zero).0.sum(), 0.0);
    }
}

#[test]
fn the_loss_over_classes_is_accurate_for_confident_logits() {
    let logits = Tensor::new(&[1, 3], &[1.0, 21.0, f32::NEG_INFINITY]);
    let (value, gradient) = cross_entropy::value_and_grad(&logits, &[1]);
    let doubt = f64::exp(-20.0);
    assert_near(value, doubt);
    for (got, want) in gradient.to_vec().into_iter().zip([doubt, -doubt, 0.0]) {
        assert_near(got, want);
    }
    assert_near(cross_entropy(&logits, &[0]), 20.0);
}
