//! Arithmetic. `*` is the matrix product, or a scaling.

use super::grid::Extent;
use crate::integrations::dense::names::*;
use crate::protocol::op;
use nalgebra::{DefaultAllocator, Matrix, OMatrix, RawStorage, Storage, allocator::Allocator};

pub trait Operand<F> {
    /// `None` for a float.
    fn extents(&self) -> Option<(usize, usize)>;
}

macro_rules! operands {
    ($([$($generics:tt)*] $Operand:ty, |$this:tt| $extents:expr;)*) => {$(
        impl<F: Real, $($generics)*> Operand<F> for $Operand {
            #[inline]
            fn extents(&self) -> Option<(usize, usize)> { let $this = self; $extents }
        }
    )*};
}
operands! {
    [] F, |_| None;
    [] (), |_| None;
    [R: Extent, C: Extent, S: RawStorage<F, R, C>] Matrix<F, R, C, S>, |matrix| Some(matrix.shape());
    [R: Extent, C: Extent, S: RawStorage<F, R, C>] &Matrix<F, R, C, S>, |matrix| Some(matrix.shape());
    [R: Extent, C: Extent, S: RawStorage<F, R, C>] &mut Matrix<F, R, C, S>, |matrix| Some(matrix.shape());
}

pub enum Matrices {}

macro_rules! algebra {
    ($($Operator:ident)*: $Rule:ty, |$left:ident, $right:ident| $rule:expr) => {$(
        impl<F, L: Operand<F>, R: Operand<F>> Algebra<F, op::$Operator, L, R> for Matrices {
            type Rule = $Rule;

            #[inline]
            fn rule(left: &L, right: &R) -> Self::Rule {
                let ($left, $right) = (left.extents(), right.extents());
                $rule
            }
        }
    )*};
}

macro_rules! elementwise {
    ($($Operator:ident)*) => {$(
        algebra!($Operator: Elementwise<op::$Operator>, |left, right| {
            let right = if right.is_some() { Positions::IN_ORDER } else { Positions::ALL_FIRST };
            Elementwise::new(left.map_or(1, |(rows, columns)| rows * columns), [Positions::IN_ORDER, right])
        });
    )*};
}
elementwise!(Add AddAssign Sub SubAssign Div DivAssign Neg);

algebra!(Mul MulAssign: Product, |left, right| Product(Order::ByColumns, match (left, right) {
    (Some((rows, inner)), Some((_, columns))) => [rows, inner, columns],
    (Some((rows, columns)), None) => [rows * columns, 1, 1],
    (None, matrix) => [1, 1, matrix.map_or(1, |(rows, columns)| rows * columns)],
}));

negations! {
    [R: Extent, C: Extent, S: Storage<F, R, C>] Matrix<F, R, C, S> => OMatrix<F, R, C> where [DefaultAllocator: Allocator<R, C>], |matrix| -matrix;
    [R: Extent, C: Extent, S: Storage<F, R, C>] &Matrix<F, R, C, S> => OMatrix<F, R, C> where [DefaultAllocator: Allocator<R, C>], |matrix| -matrix;
}

operators! { Matrices:
    [R: Extent, C: Extent, S: RawStorage<F, R, C>, B: Dense<F>, F: Real,] F: Matrix<F, R, C, S>, B;
    ['a, R: Extent, C: Extent, S: RawStorage<F, R, C>, B: Dense<F>, F: Real,] F: &'a Matrix<F, R, C, S>, B;
    ['a, R: Extent, C: Extent, S: RawStorage<F, R, C>, B: Dense<F>, F: Real,] F: &'a mut Matrix<F, R, C, S>, B;
    [R: Extent, C: Extent, S: RawStorage<F, R, C>, F: Real,] F: F, Matrix<F, R, C, S>;
    ['a, R: Extent, C: Extent, S: RawStorage<F, R, C>, F: Real,] F: F, &'a Matrix<F, R, C, S>;
}
