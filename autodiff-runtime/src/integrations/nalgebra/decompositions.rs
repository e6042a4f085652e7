//! Inverses, determinants and solutions. A decomposition has the shadow of the matrix that it stands for.

use super::differentiable::{Tracks, read_lane, visit_floats, write_lane};
use super::grid::{By, Counted, Extent};
use super::linear::{Determinant, Inverse, LnDeterminant, LowerFactor, Solution};
use crate::integrations::dense::names::*;
use crate::protocol::{Differentiable, Leaves, Visitor};
use crate::std_types::refuse_shared_floats;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{Cholesky, DefaultAllocator, DimMin, LU, Matrix, OMatrix, QR, RealField, Storage};

/// The size of a square matrix.
pub trait Size: Extent + DimMin<Self, Output = Self> {}

impl<D: Extent + DimMin<D, Output = D>> Size for D {}

macro_rules! decompositions {
    ($($Decomposition:ty, |$this:ident| ($packed:expr, $matrix:expr);)*) => {$(
        dense! {
            [D: Size] $Decomposition where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>]: By<D, D>,
                |$this| Counted::of($packed.len()), |floats| $matrix.write(floats);
        }

        impl<F: Real + RealField, D: Size> Differentiable for $Decomposition
        where
            DefaultAllocator: Allocator<D, D, Buffer<F>: Tracks<F>> + Allocator<D>,
        {
            type Gradient = OMatrix<F, D, D>;
            type Shadow<K: Kind> = ShadowIn<By<D, D>, K::Of<F>>;

            fn zero_gradient(&self) -> Self::Gradient {
                let $this = self;
                $packed.map(|_| F::default())
            }
            fn add_scaled(&mut self, _: &Self::Gradient, _: impl Real) { refuse_shared_floats(self); }
            fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                write_lane::<F, D, D, K>(gradient, shadow, lane);
            }
            fn read_lane<K: Kind>(gradient: &mut Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize) {
                read_lane::<F, D, D, K>(gradient, shadow, lane);
            }
        }

        impl<F: Real + RealField, D: Size> Leaves for $Decomposition
        where
            DefaultAllocator: Allocator<D, D> + Allocator<D>,
        {
            fn visit_leaves(&self, visitor: &mut impl Visitor) {
                let $this = self;
                visit_floats($packed.shape(), flat::<F, _>(self).as_ref(), visitor);
            }
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) { self.visit_leaves(visitor); }
        }
    )*};
}
decompositions! {
    LU<F, D, D>, |lu| (lu.lu_internal(), {
        let mut matrix = lu.l() * lu.u();
        lu.p().inv_permute_rows(&mut matrix);
        matrix
    });
    QR<F, D, D>, |qr| (qr.qr_internal(), qr.q() * qr.r());
    Cholesky<F, D>, |cholesky| (cholesky.l_dirty(), cholesky.l() * cholesky.l().transpose());
}

/// `cholesky` reads the lower triangle, and takes the upper one to mirror it.
fn mirrored(size: usize) -> Positions {
    let entry = |k: usize| (k % size).max(k / size) + (k % size).min(k / size) * size;
    Positions::Listed((0..size * size).map(entry).collect())
}

// These take a reference where the plain method takes the matrix, which suits any receiver.
siblings! {
    trait SquareSiblings[D: Size, S: Storage<F, D, D>][D, S] for Matrix<F, D, D, S>
    where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>];

    fn determinant(self: &Self as By<D, D>) -> F as One, Determinant { (self.determinant(), Determinant) }
    fn try_inverse(self: &Self as By<D, D>) -> Option<OMatrix<F, D, D>> as Optional<By<D, D>>, Inverse { (self.clone_owned().try_inverse(), Inverse) }
    fn lu(self: &Self as By<D, D>) -> LU<F, D, D> as By<D, D>, Moves { copied::<F, _>(square(self).lu()) }
    fn qr(self: &Self as By<D, D>) -> QR<F, D, D> as By<D, D>, Moves { copied::<F, _>(square(self).qr()) }
    fn cholesky(self: &Self as By<D, D>) -> Option<Cholesky<F, D>> as Optional<By<D, D>>, Moves {
        gathered::<F, _>(self.clone_owned().cholesky(), |_| mirrored(self.nrows()))
    }

    fn solve_lower_triangular[M: Extent, N: Extent,](self: &Self as By<D, D>, b: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>)
    -> Option<OMatrix<F, M, N>> as Optional<By<M, N>>, Solution where [DefaultAllocator: Allocator<M, N>, ShapeConstraint: SameNumberOfRows<M, D>] {
        (square(self).solve_lower_triangular(b), Solution::Lower)
    }
    fn solve_upper_triangular[M: Extent, N: Extent,](self: &Self as By<D, D>, b: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>)
    -> Option<OMatrix<F, M, N>> as Optional<By<M, N>>, Solution where [DefaultAllocator: Allocator<M, N>, ShapeConstraint: SameNumberOfRows<M, D>] {
        (square(self).solve_upper_triangular(b), Solution::Upper)
    }
}

macro_rules! constructors {
    ($($Trait:ident for $Decomposition:ty: $Output:ty as $Layout:ty, |$matrix:ident| $made:expr;)*) => {$(
        siblings! {
            trait $Trait[D: Size][D] for $Decomposition where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>];

            fn new($matrix: OMatrix<F, D, D> as By<D, D>) -> $Output as $Layout, Moves { $made }
        }
    )*};
}
constructors! {
    NewLu for LU<F, D, D>: LU<F, D, D> as By<D, D>, |matrix| copied::<F, _>(square(&matrix).lu());
    NewQr for QR<F, D, D>: QR<F, D, D> as By<D, D>, |matrix| copied::<F, _>(square(&matrix).qr());
    NewCholesky for Cholesky<F, D>: Option<Cholesky<F, D>> as Optional<By<D, D>>, |matrix| {
        let from = mirrored(matrix.nrows());
        gathered::<F, _>(matrix.cholesky(), |_| from)
    };
}

/// A copy of a matrix whose type may leave its shape open.
#[track_caller]
fn square<F: Real, D: Size>(matrix: &Matrix<F, D, D, impl Storage<F, D, D>>) -> OMatrix<F, D, D>
where
    DefaultAllocator: Allocator<D, D>,
{
    let shape = matrix.shape();
    assert!(
        matrix.is_square(),
        "#[differentiate] follows this method for square matrices only, not for the shape {shape:?}"
    );
    matrix.clone_owned()
}

macro_rules! solvers {
    ($($Trait:ident for $Decomposition:ident $(, $determinant:ident)?;)*) => {$(
        siblings! {
            trait $Trait[D: Size][D] for $Decomposition<F, D, D> where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>];

            $(fn $determinant(self: &Self as By<D, D>) -> F as One, Determinant { (self.$determinant(), Determinant) })?
            fn try_inverse(self: &Self as By<D, D>) -> Option<OMatrix<F, D, D>> as Optional<By<D, D>>, Inverse { (self.try_inverse(), Inverse) }
            fn solve[M: Extent, N: Extent,](self: &Self as By<D, D>, b: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>)
            -> Option<OMatrix<F, M, N>> as Optional<By<M, N>>, Solution
            where [DefaultAllocator: Allocator<M, N>, ShapeConstraint: SameNumberOfRows<M, D>] {
                (self.solve(b), Solution::Whole)
            }
        }
    )*};
}
solvers!(LuSiblings for LU, determinant; QrSiblings for QR;);

siblings! {
    trait CholeskySiblings[D: Size][D] for Cholesky<F, D> where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>];

    fn l(self: &Self as By<D, D>) -> OMatrix<F, D, D> as By<D, D>, LowerFactor { (self.l(), LowerFactor) }
    fn unpack(self: &Self as By<D, D>) -> OMatrix<F, D, D> as By<D, D>, LowerFactor { (self.l(), LowerFactor) }
    fn inverse(self: &Self as By<D, D>) -> OMatrix<F, D, D> as By<D, D>, Inverse { (self.inverse(), Inverse) }
    fn determinant(self: &Self as By<D, D>) -> F as One, Determinant { (self.determinant(), Determinant) }
    fn ln_determinant(self: &Self as By<D, D>) -> F as One, LnDeterminant { (self.ln_determinant(), LnDeterminant) }
    fn solve[M: Extent, N: Extent,](self: &Self as By<D, D>, b: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>)
    -> OMatrix<F, M, N> as By<M, N>, Solution where [DefaultAllocator: Allocator<M, N>, ShapeConstraint: SameNumberOfRows<M, D>] {
        (self.solve(b), Solution::Whole)
    }
}
