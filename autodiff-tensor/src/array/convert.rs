//! Conversions to and from `Matrix` and ndarray's arrays. They carry no derivatives.

use crate::Tensor;
use autodiff_runtime::{Matrix, Real};
use ndarray::{ArcArray, Array, Array2, ArrayD, ArrayViewD, Dimension, IxDyn};

impl<F: Real> Tensor<F> {
    /// The elements as a view of `ndarray` 0.17, without a copy.
    pub fn as_array(&self) -> ArrayViewD<'_, F> {
        self.array().view()
    }
}

/// Without a copy.
impl<F: Real, D: Dimension> From<ArcArray<F, D>> for Tensor<F> {
    fn from(array: ArcArray<F, D>) -> Self {
        Self::from_array(array.into_dyn())
    }
}

/// Without a copy.
impl<F: Real, D: Dimension> From<Array<F, D>> for Tensor<F> {
    fn from(array: Array<F, D>) -> Self {
        array.into_shared().into()
    }
}

/// Without a copy.
impl<F: Real> From<Tensor<F>> for ArcArray<F, IxDyn> {
    fn from(tensor: Tensor<F>) -> Self {
        tensor.array().clone()
    }
}

/// Copies only if another tensor shares the elements.
impl<F: Real> From<Tensor<F>> for ArrayD<F> {
    fn from(tensor: Tensor<F>) -> Self {
        ArcArray::from(tensor).into_owned()
    }
}

/// Without a copy.
impl<F: Real> From<Matrix<F>> for Tensor<F> {
    fn from(matrix: Matrix<F>) -> Self {
        let array = Array2::from_shape_vec(matrix.shape(), matrix.into_vec());
        array.expect("the entries fill the matrix").into()
    }
}

/// Gives the tensor back unless it has two axes.
impl<F: Real> TryFrom<Tensor<F>> for Matrix<F> {
    type Error = Tensor<F>;

    fn try_from(tensor: Tensor<F>) -> Result<Self, Tensor<F>> {
        match *tensor.shape() {
            [rows, columns] => Ok(Self::from_vec(rows, columns, tensor.to_vec())),
            _ => Err(tensor),
        }
    }
}
