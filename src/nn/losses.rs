//! Losses, each averaged over its examples.

use crate::{Real, Tensor, detach, differentiate};

/// The mean of the squared differences.
///
/// # Panics
/// If the shapes differ: broadcasting `[n, 1]` against `[n]` is never what was meant.
#[differentiate(second_order)]
#[track_caller]
pub fn mse<F: Real>(prediction: &Tensor<F>, target: &Tensor<F>) -> F {
    check_same_shape("mse", detach(prediction), detach(target));
    let error = prediction - target;
    (&error * &error).mean()
}

/// The mean negative log-probability of `classes`, under `logits` of shape `[examples, classes]`.
///
/// # Panics
/// Unless there is one valid class for each example.
#[differentiate(second_order)]
#[track_caller]
pub fn cross_entropy<F: Real>(logits: &Tensor<F>, classes: &[usize]) -> F {
    check_one_class_each(detach(logits), classes);
    let likelihood: F = logits
        .log_softmax(1)
        .gather(1, &[classes.len(), 1], classes)
        .mean();
    -likelihood
}

/// The mean cross-entropy between `sigmoid(logits)` and the probabilities `target`, without overflow.
///
/// # Panics
/// If the shapes differ.
#[differentiate(second_order)]
#[track_caller]
pub fn binary_cross_entropy_with_logits<F: Real>(logits: &Tensor<F>, target: &Tensor<F>) -> F {
    check_same_shape(
        "binary_cross_entropy_with_logits",
        detach(logits),
        detach(target),
    );
    (logits.softplus() - logits * target).mean()
}

#[track_caller]
fn check_same_shape<F: Real>(loss: &str, a: &Tensor<F>, b: &Tensor<F>) {
    let (a, b) = (a.shape(), b.shape());
    assert!(a == b, "`{loss}` cannot combine the shapes {a:?} and {b:?}");
}

#[track_caller]
fn check_one_class_each<F: Real>(logits: &Tensor<F>, classes: &[usize]) {
    let (shape, count) = (logits.shape(), classes.len());
    let fits = matches!(shape, &[examples, _] if examples == count);
    assert!(
        fits,
        "`cross_entropy` cannot combine the shapes {shape:?} and [{count}]"
    );
    if let Some(class) = classes.iter().find(|&&class| class >= shape[1]) {
        panic!("`cross_entropy` got the class {class} for logits of the shape {shape:?}");
    }
}
