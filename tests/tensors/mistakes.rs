//! What a mistake in shapes, axes or indices says, and where.

use crate::wave;
use differentiate::nn::rand::{SeedableRng, rngs::SmallRng};
use differentiate::{Mask, nn, prelude::*};

#[path = "../support/panics.rs"]
mod panics;
use panics::panic_of;

#[differentiate]
fn product(a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    a.matmul(b)
}

#[test]
#[should_panic(expected = "has shape")]
fn a_tangent_of_the_same_size_but_another_shape_is_refused() {
    let (a, b) = (wave(&[2, 3], 0.0), wave(&[3], 0.0));
    let _ = product::jvp(&a, &b, &a.transpose(0, 1), &b);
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
    let (x, rng) = (wave(&[2, 3], 0.0), &mut SmallRng::seed_from_u64(0));
    for (panic, operation) in [
        (panic_of(|| x.reshape(&[4])), "reshape"),
        (panic_of(|| x.softmax(-3)), "softmax"),
        (panic_of(|| x.permute(&[0])), "permute"),
        (panic_of(|| x.slice(1, 2..4)), "slice"),
        (panic_of(|| x.select(0, 2)), "select"),
        (panic_of(|| x.squeeze(0)), "squeeze"),
        (panic_of(|| x.max_pool2d(2, 2)), "max_pool2d"),
        (panic_of(|| x.linear(&x, &x)), "linear"),
        (panic_of(|| Tensor::new(&[2, 3], &[1.0])), "new"),
        (
            panic_of(|| x.less(0.0) & Mask::new(&[2], &[true, false])),
            "&",
        ),
        (panic_of(|| nn::mse(&x, &x.select(0, 0))), "mse"),
        (panic_of(|| nn::cross_entropy(&x, &[0, 3])), "cross_entropy"),
        (
            panic_of(|| nn::Linear::new(2, 2, rng).forward(&x)),
            "linear",
        ),
        (panic_of(|| nn::LayerNorm::new(1).forward(&x)), "LayerNorm"),
        (
            panic_of(|| nn::CausalSelfAttention::new(3, 1, rng).forward(&x)),
            "CausalSelfAttention",
        ),
        (panic_of(|| x.index_select(0, &[2])), "index_select"),
        (panic_of(|| x.gather(1, &[3, 1], &[0, 0, 0])), "gather"),
        (panic_of(|| x.conv2d(&x, 1, 0)), "conv2d"),
        (panic_of(|| nn::BatchNorm::new(1).forward(&x)), "BatchNorm"),
        (
            panic_of(|| nn::cross_entropy_ignoring(&x, &[0], 0)),
            "cross_entropy",
        ),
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

#[test]
fn a_bad_index_panics_at_its_line() {
    const LINE: u32 = line!();
    #[differentiate]
    fn element(x: &Tensor<f64>, index: &[usize]) -> f64 {
        x[index]
    }

    let x = wave(&[2, 3], 0.0);
    for index in [&[0, 3][..], &[usize::MAX, 0], &[1], &[0, 0, 0]] {
        for panic in [
            panic_of(|| element(&x, index)),
            panic_of(|| element::grad(&x, index)),
            panic_of(|| element::jvp(&x, index, &x)),
        ] {
            let start = format!("the index {index:?} is no element of the shape [2, 3]");
            assert!(panic.message.starts_with(&start), "{}", panic.message);
            assert_eq!((&*panic.file, panic.line), (file!(), LINE + 3));
        }
    }
}
