//! Losses, each averaged over its examples.

use crate::{Mask, Real, Tensor, detach, differentiate};
use alloc::vec::Vec;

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
    logits.cross_entropy_unchecked(classes)
}

/// [`cross_entropy`] over the examples whose class is not `ignored`, such as the padding of a text.
/// That class need not be a valid one. Without any other, the loss is NaN and its gradient zero.
///
/// # Panics
/// Unless there is one class for each example, valid or ignored.
#[differentiate(second_order)]
#[track_caller]
pub fn cross_entropy_ignoring<F: Real>(logits: &Tensor<F>, classes: &[usize], ignored: usize) -> F {
    check_one_each(detach(logits), classes);
    let (examples, kept): (Vec<usize>, Vec<usize>) = without_class(classes, ignored);
    cross_entropy(&logits.index_select(0, &examples), &kept)
}

/// The positions and the classes of the other examples.
fn without_class(classes: &[usize], ignored: usize) -> (Vec<usize>, Vec<usize>) {
    let all = classes.iter().copied().enumerate();
    all.filter(|&(_, class)| class != ignored).unzip()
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
    // Seen from the outcome that is predicted to be less likely, nothing cancels.
    let is_likely = logits.greater(F::zero());
    let odds = logits.masked_fill(&is_likely, -logits);
    let chance = target.masked_fill(&is_likely, -target + F::one());
    let is_certain = rightly_ruled_out(detach(&odds), detach(&chance));
    (odds.softplus() - odds.masked_fill(&is_certain, F::zero()) * chance).mean()
}

/// Where the product of the two would be infinity times zero.
fn rightly_ruled_out<F: Real>(odds: &Tensor<F>, chance: &Tensor<F>) -> Mask {
    odds.equal(F::neg_infinity()) & chance.equal(F::zero())
}

#[track_caller]
fn check_same_shape<F: Real>(loss: &str, a: &Tensor<F>, b: &Tensor<F>) {
    let (a, b) = (a.shape(), b.shape());
    assert!(a == b, "`{loss}` cannot combine the shapes {a:?} and {b:?}");
}

#[track_caller]
fn check_one_each<F: Real>(logits: &Tensor<F>, classes: &[usize]) {
    let (shape, count) = (logits.shape(), classes.len());
    let fits = matches!(shape, &[examples, _] if examples == count);
    assert!(
        fits,
        "`cross_entropy` cannot combine the shapes {shape:?} and [{count}]"
    );
}

#[track_caller]
fn check_one_class_each<F: Real>(logits: &Tensor<F>, classes: &[usize]) {
    check_one_each(logits, classes);
    let shape = logits.shape();
    if let Some(class) = classes.iter().find(|&&class| class >= shape[1]) {
        panic!("`cross_entropy` got the class {class} for logits of the shape {shape:?}");
    }
}
