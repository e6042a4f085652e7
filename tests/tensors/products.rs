//! Matrix products of every size that takes a path of its own, against their definition.

use crate::layouts;
use differentiate::{Real, Tensor};

/// Small integers, so that every sum is exact.
fn integers<F: Real>(shape: &[usize], seed: usize) -> Tensor<F> {
    Tensor::from_fn(shape, |index| {
        F::from((index[0] * seed + index[1] * 5) % 7).unwrap() - F::from(3).unwrap()
    })
}

fn assert_exact<F: Real>() {
    let sizes = [
        [3, 4, 5],
        [17, 19, 23],
        [5, 90, 21],
        [1, 40, 30],
        [30, 40, 1],
        [1, 300, 1],
        [20, 1, 20],
        [20, 2, 20],
        [70, 9, 66],
    ];
    for [rows, depth, columns] in sizes {
        let (a, b) = (
            integers::<F>(&[rows, depth], 2),
            integers(&[depth, columns], 3),
        );
        let expected = Tensor::from_fn(&[rows, columns], |at| {
            (0..depth).fold(F::zero(), |sum, k| sum + a[[at[0], k]] * b[[k, at[1]]])
        });
        for a in layouts(&a) {
            for b in layouts(&b) {
                // The product is written over this one's elements.
                drop(Tensor::full(expected.shape(), F::nan()));
                assert_eq!(a.matmul(&b), expected);
            }
        }
    }
}

#[test]
fn products_are_exact_on_integers() {
    assert_exact::<f32>();
    assert_exact::<f64>();
}
