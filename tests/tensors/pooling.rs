//! The maxima of windows where they are not unique or not finite. The references are worked out by hand.

use differentiate::prelude::*;

#[differentiate]
fn pooled(x: &Tensor) -> Tensor {
    x.max_pool2d_padded(2, 2, 1)
}

/// The four windows hold the corner, the rest of the first row, the rest of the first column, and the rest.
fn image(values: [f32; 9]) -> Tensor {
    Tensor::new(&[1, 1, 3, 3], &values)
}

#[test]
fn ties_share_and_the_padding_takes_no_part() {
    let x = image([
        -f32::INFINITY,
        -2.0,
        -2.0,
        1.0,
        7.0,
        7.0,
        f32::NAN,
        7.0,
        7.0,
    ]);
    let (maxima, pullback) = pooled::vjp(&x);
    assert_eq!(format!("{:?}", maxima.to_vec()), "[-inf, -2.0, NaN, 7.0]");
    let adjoint = pullback(Tensor::new(&[1, 1, 2, 2], &[1.0, 2.0, 3.0, 8.0]));
    assert_eq!(
        adjoint,
        image([1.0, 1.0, 1.0, 0.0, 2.0, 2.0, 3.0, 2.0, 2.0])
    );
    let tangent = image([1.0, 2.0, 4.0, f32::NAN, 1.0, 2.0, 5.0, 3.0, 4.0]);
    assert_eq!(pooled::jvp(&x, &tangent).1.to_vec(), [1.0, 3.0, 5.0, 2.5]);
}
