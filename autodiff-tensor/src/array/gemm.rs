//! The call of `gemm`, which works on raw pointers: the only unsafe code of this crate.
#![allow(unsafe_code)]

use autodiff_runtime::Real;
use gemm_common::Parallelism;
use ndarray::{ArrayView2, Axis};
use std::any::TypeId;

/// Overwrites `product` with `a` times `b`, row after row.
pub(crate) fn gemm<F: Real>(
    mut a: ArrayView2<F>,
    mut b: ArrayView2<F>,
    threads: usize,
    product: &mut [F],
) {
    let ((rows, depth), columns) = (a.dim(), b.ncols());
    assert!(depth == b.nrows() && rows.checked_mul(columns) == Some(product.len()));
    // The kernels walk forwards through this axis.
    if b.strides()[0] < 0 {
        a.invert_axis(Axis(1));
        b.invert_axis(Axis(0));
    }
    // Threads share out the entries of the product, never the terms of one.
    let parallelism = match threads {
        #[cfg(feature = "rayon")]
        2.. => Parallelism::Rayon(threads),
        _ => Parallelism::None,
    };
    // They write column after column, so they are asked for the transpose: `b.t()` times `a.t()`.
    macro_rules! call_for {
        ($($float:ty => $function:path),*) => {$(
            if TypeId::of::<F>() == TypeId::of::<$float>() {
                let (reads_product, is_conjugate) = (false, false);
                // SAFETY: the pointers are to this float type. Each matrix goes with its own sizes
                // and strides, which fit by the assertion, and `product` is borrowed exclusively.
                return unsafe {
                    $function()(
                        columns, rows, depth,
                        product.as_mut_ptr().cast(), columns as isize, 1, reads_product,
                        b.as_ptr().cast(), b.strides()[0], b.strides()[1],
                        a.as_ptr().cast(), a.strides()[0], a.strides()[1],
                        0.0, 1.0, is_conjugate, is_conjugate, is_conjugate, parallelism,
                    )
                };
            }
        )*};
    }
    call_for!(f32 => gemm_f32::gemm::f32::get_gemm_fn, f64 => gemm_f64::gemm::f64::get_gemm_fn);
    unreachable!("a `Real` is `f32` or `f64`");
}
