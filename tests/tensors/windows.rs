//! Convolutions of every small geometry, against the sum that defines them.

use crate::wave;
use differentiate::nn::ConvOptions;
use differentiate::prelude::*;

#[differentiate(wrt(image, weight))]
fn convolved(image: &Tensor<f64>, weight: &Tensor<f64>, options: ConvOptions) -> Tensor<f64> {
    image.conv2d_with(weight, options)
}

/// Whole numbers, so that every sum is exact.
fn integers(shape: &[usize], phase: f64) -> Tensor<f64> {
    (wave(shape, phase) * 9.0).round()
}

fn compare([height, width]: [usize; 2], size: usize, [stride, padding, dilation]: [usize; 3]) {
    let image = integers(&[2, 1, height, width], 0.1);
    let weight = integers(&[1, 1, size, size], 0.2);
    let options = ConvOptions::new().stride(stride).padding(padding);
    let (result, pullback) = convolved::vjp(&image, &weight, options.dilation(dilation));
    let seed = integers(result.shape(), 0.3);

    let [mut sums, mut by_image, mut by_weight] =
        [&result, &image, &weight].map(|like| Tensor::zeros(like.shape()));
    let taps = (2, result.size(2), result.size(3), size, size);
    for (batch, row, column, down, across) in ndarray::indices(taps) {
        let y = (row * stride + down * dilation).wrapping_sub(padding);
        let x = (column * stride + across * dilation).wrapping_sub(padding);
        if y < height && x < width {
            let (window, pixel) = ([batch, 0, row, column], [batch, 0, y, x]);
            let tap = [0, 0, down, across];
            sums[window] += image[pixel] * weight[tap];
            by_image[pixel] += seed[window] * weight[tap];
            by_weight[tap] += seed[window] * image[pixel];
        }
    }
    assert_eq!((result, pullback(seed)), (sums, (by_image, by_weight)));
}

#[test]
fn windows_meet_the_padding_in_every_way() {
    for (size, stride, padding, dilation) in ndarray::indices((4, 3, 4, 3)) {
        let (size, stride, dilation) = (size + 1, stride + 1, dilation + 1);
        for image in [[1, 1], [4, 2], [3, 6]] {
            if (size - 1) * dilation < image[0].min(image[1]) + 2 * padding {
                compare(image, size, [stride, padding, dilation]);
            }
        }
    }
}
