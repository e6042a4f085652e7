//! To and from `Matrix` and ndarray.

use differentiate::prelude::*;
use ndarray::{ArcArray, ArrayD, array};

#[test]
fn a_matrix_is_a_tensor_with_two_axes() {
    let x = Tensor::from(Matrix::from_vec(2, 3, vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    assert_eq!((x.shape(), x[[1, 0]]), (&[2, 3][..], 4.0));
    assert_eq!(
        Matrix::try_from(x.transpose(0, 1)),
        Ok(Matrix::from_vec(3, 2, vec![1.0, 4.0, 2.0, 5.0, 3.0, 6.0]))
    );
    assert_eq!(Matrix::try_from(x.select(0, 0)), Err(x.select(0, 0)));
}

#[test]
fn arrays_cross_without_a_copy() {
    let array = array![[1.0, 2.0], [3.0, 4.0]].reversed_axes();
    let start = array.as_ptr();
    let x = Tensor::from(array);
    assert_eq!(
        (x.to_vec(), x.as_array().as_ptr()),
        (vec![1.0, 3.0, 2.0, 4.0], start)
    );
    let shared = ArcArray::from(x);
    assert_eq!(shared.as_ptr(), start);
    assert_eq!(ArrayD::from(Tensor::from(shared)).as_ptr(), start);

    let computed = Tensor::<f64>::ones(&[5]).exp();
    let start = computed.as_array().as_ptr();
    assert_eq!(ArrayD::from(computed).as_ptr(), start);
}

#[test]
fn an_array_is_not_changed_through_a_tensor() {
    let shared = ArcArray::from(Tensor::full(&[3], 1.0));
    let mut x = Tensor::from(shared.clone());
    x[0] = 5.0;
    drop((x, Tensor::full(&[3], 2.0)));
    assert_eq!(shared.as_slice(), Some(&[1.0; 3][..]));
}
