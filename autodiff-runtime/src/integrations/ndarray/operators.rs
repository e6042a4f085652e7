//! Arithmetic, element by element and with broadcasting.

use super::geometry::broadcast;
use crate::integrations::dense::names::*;
use crate::rules::arrays::stretch;
use alloc::vec::Vec;
use ndarray::{Array, ArrayBase, ArrayRef, Data, DataMut, DataOwned, Dimension};

/// An operand. A float has no axes.
pub trait Shaped<F> {
    fn lens(&self) -> &[usize];
}

macro_rules! shaped {
    ($([$($generics:tt)*] $Operand:ty, |$this:tt| $lens:expr;)*) => {$(
        impl<F: Real, $($generics)*> Shaped<F> for $Operand {
            #[inline]
            fn lens(&self) -> &[usize] { let $this = self; $lens }
        }
    )*};
}
shaped! {
    [] F, |_| &[];
    [] (), |_| &[];
    [D: Dimension] ArrayRef<F, D>, |array| array.shape();
    [D: Dimension] &ArrayRef<F, D>, |array| array.shape();
    [D: Dimension] &mut ArrayRef<F, D>, |array| array.shape();
    [S: Data<Elem = F>, D: Dimension] ArrayBase<S, D, F>, |array| array.shape();
    [S: Data<Elem = F>, D: Dimension] &ArrayBase<S, D, F>, |array| array.shape();
    [S: Data<Elem = F>, D: Dimension] &mut ArrayBase<S, D, F>, |array| array.shape();
}

pub enum Arrays {}

impl<F, O: Function, L: Shaped<F>, R: Shaped<F>> Algebra<F, O, L, R> for Arrays {
    type Rule = Elementwise<O>;

    #[inline]
    fn rule(left: &L, right: &R) -> Elementwise<O> {
        let (left, right) = (left.lens(), right.lens());
        let (longer, shorter) = if left.len() < right.len() {
            (right, left)
        } else {
            (left, right)
        };
        let mut shape: Vec<usize> = longer.to_vec();
        stretch(&mut shape, shorter);
        Elementwise::new(
            shape.iter().product(),
            [broadcast(left, &shape), broadcast(right, &shape)],
        )
    }
}

negations! {
    [S: DataOwned<Elem = F> + DataMut, D: Dimension] ArrayBase<S, D, F> => ArrayBase<S, D, F>, |array| -array;
    [S: Data<Elem = F>, D: Dimension] &ArrayBase<S, D, F> => Array<F, D>, |array| array.mapv(F::neg);
    [D: Dimension] &ArrayRef<F, D> => Array<F, D>, |array| array.mapv(F::neg);
}

operators! { Arrays:
    [S: Data<Elem = F>, D: Dimension, R: Dense<F>, F: Real,] F: ArrayBase<S, D, F>, R;
    ['a, S: Data<Elem = F>, D: Dimension, R: Dense<F>, F: Real,] F: &'a ArrayBase<S, D, F>, R;
    ['a, S: Data<Elem = F>, D: Dimension, R: Dense<F>, F: Real,] F: &'a mut ArrayBase<S, D, F>, R;
    ['a, D: Dimension, R: Dense<F>, F: Real,] F: &'a ArrayRef<F, D>, R;
    ['a, D: Dimension, R: Dense<F>, F: Real,] F: &'a mut ArrayRef<F, D>, R;
    [S: Data<Elem = F>, D: Dimension, F: Real,] F: F, ArrayBase<S, D, F>;
    ['a, S: Data<Elem = F>, D: Dimension, F: Real,] F: F, &'a ArrayBase<S, D, F>;
}
