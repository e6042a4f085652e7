//! Work that is large enough to be done in blocks, in tiles and on several threads, against its definition.

use differentiate::nn::ConvOptions;
use differentiate::prelude::*;

/// Small integers, so that every sum is exact.
fn integers(shape: &[usize], seed: usize) -> Tensor {
    let values =
        (0..shape.iter().product::<usize>()).map(|k| ((k * seed + k / 11) % 7) as f32 - 3.0);
    Tensor::new(shape, &Vec::from_iter(values))
}

fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

#[differentiate]
fn product(a: &Tensor, b: &Tensor) -> f32 {
    (a * b).sum()
}

#[test]
fn broadcasting_is_right_across_blocks_and_threads() {
    let [rows, columns, depth] = [3, 37, 2381];
    let a = integers(&[rows, columns, depth], 3);
    for shape in [&[][..], &[depth], &[columns, 1], &[rows, 1, depth]] {
        let b = integers(shape, 5);
        let spread = b.broadcast_to(a.shape());
        let expected = Vec::from_iter(a.to_vec().iter().zip(spread.to_vec()).map(|(a, b)| a * b));
        let (value, (by_a, _)) = on_threads(2, || (&a * &b, product::grad(&a, &b)));
        assert!(
            value.to_vec() == expected && by_a.to_vec() == spread.to_vec(),
            "{shape:?}"
        );
    }
}

#[test]
fn reductions_and_pooling_are_exact_on_threads() {
    let x = integers(&[3, 7, 120, 110], 3);
    let all = || [x.sum_over(&[2]), x.max_over(&[1, 3]), x.max_pool2d(2, 2)];
    let [sums, maxima, pooled] = on_threads(2, all);
    let ones = Tensor::ones(&[120]);
    assert_eq!(sums, ones.matmul(&x));
    for index in 0..3 {
        assert_eq!(
            maxima.select(0, index),
            x.select(0, index).max_over(&[0, 2])
        );
    }
    assert_eq!(pooled, x.reshape(&[3, 7, 60, 2, 55, 2]).max_over(&[3, 5]));
}

#[test]
fn large_products_are_exact_on_threads() {
    for (a, b) in [
        (&[210, 200][..], &[200, 210][..]),
        (&[3, 150, 140], &[3, 140, 150]),
    ] {
        let (a, b) = (integers(a, 2), integers(b, 3));
        let probe = integers(&[b.size(-1), 1], 5);
        let product = on_threads(2, || a.matmul(&b));
        assert_eq!(product.matmul(&probe), a.matmul(&b.matmul(&probe)));
    }
}

#[differentiate(wrt(images, weight))]
fn convolved(images: &Tensor, weight: &Tensor) -> Tensor {
    images.conv2d_with(weight, ConvOptions::new().padding(1).groups(2))
}

#[test]
fn tiles_of_a_convolution_may_split_images_and_span_them() {
    // With 1,026 elements in a filter, a tile has about 512 windows. An image has 340.
    let (images, weight) = (
        integers(&[3, 228, 17, 20], 2),
        integers(&[10, 114, 3, 3], 3),
    );
    let seed = integers(&[3, 10, 17, 20], 5);
    let run = |images: &Tensor, seed: &Tensor| {
        let (result, pullback) = convolved::vjp(images, &weight);
        (result, pullback(seed.clone()))
    };
    let (result, (by_images, by_weight)) = on_threads(2, || run(&images, &seed));

    // A lone image is a single tile, as in the comparisons with PyTorch.
    let mut sum = Tensor::zeros(weight.shape());
    for index in 0..3 {
        let own = |batch: &Tensor| batch.slice(0, index..index + 1);
        let (expected, (by_image, share)) = run(&own(&images), &own(&seed));
        assert!(
            own(&result).to_vec() == expected.to_vec()
                && own(&by_images).to_vec() == by_image.to_vec()
        );
        sum += share;
    }
    assert_eq!(by_weight, sum);
}
