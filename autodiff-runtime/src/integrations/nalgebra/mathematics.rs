//! Sums, norms and products.

use super::grid::{By, Extent, Fixed};
use crate::integrations::dense::names::*;
use crate::protocol::op;
use crate::std_types::methods::{each::names::*, maps::counting};
use nalgebra::allocator::{Allocator, SameShapeAllocator, SameShapeC, SameShapeR};
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    DefaultAllocator, Dim, Matrix, Matrix3, MatrixSum, OMatrix, OVector, RawStorage, RealField,
    RowOVector, Scalar, Storage, U1, U3, Vector,
};

/// The Euclidean norm of the first operand, less the second if there is one. Its derivative at zero is zero.
pub struct Norm;

impl DenseRule for Norm {
    const READS_RESULT: bool = true;

    entries!(|self, at, entry| if !is_zero(at.result[0]) {
        let (own, other) = (at.operands[at.operand], at.operands.get(1 - at.operand));
        for (k, &x) in own.iter().enumerate() {
            entry(k, 0, other.map_or(x, |other| x - other[k]) / at.result[0]);
        }
    });
}

pub struct SquaredNorm;

impl DenseRule for SquaredNorm {
    entries!(
        |self, at, entry| at.operands[0]
            .iter()
            .enumerate()
            .for_each(|(k, &x)| entry(k, 0, x + x))
    );
}

/// The first operand over its norm.
pub struct Normalized;

impl DenseRule for Normalized {
    const READS_RESULT: bool = true;

    #[inline]
    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]) {
        let norm = at.operands[0]
            .iter()
            .zip(at.result)
            .fold(constant::<X>(0.0), |norm, (&x, &y)| norm + x * y);
        let (along, shrink) = (inner_product(tangent, at.result), norm.recip());
        for ((sum, &tangent), &y) in sum.iter_mut().zip(tangent).zip(at.result) {
            *sum = *sum + (tangent - along.chain(y)).chain(shrink);
        }
    }

    /// The Jacobian is symmetric.
    #[inline]
    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]) {
        self.push(at, seed, sum);
    }
}

/// The angle between two vectors. Its derivative is zero where they are parallel up to rounding, or one is zero.
pub struct Angle;

impl DenseRule for Angle {
    entries!(|self, at, entry| {
        let (own, other) = (at.operands[at.operand], at.operands[1 - at.operand]);
        let squared = inner_product(own, own);
        let along = inner_product(other, own) / squared;
        let rough = || other.iter().zip(own).map(|(&b, &a)| (b - along * a, a));
        // At a small angle, rounding leaves a part along `own`, which a second projection removes.
        let rest = rough().fold(constant::<X>(0.0), |sum, (x, a)| sum + x * a) / squared;
        let across = || rough().map(|(x, a)| x - rest * a);
        let width = across()
            .fold(constant::<X>(0.0), |sum, x| sum + x * x)
            .sqrt();
        let noise = X::from_value(num_traits::Float::epsilon())
            * constant(4.0)
            * inner_product(other, other).sqrt();
        let is_parallel = width.value() <= noise.value();
        if !is_zero(squared) && !is_parallel {
            let scale = width * squared.sqrt();
            across()
                .enumerate()
                .for_each(|(k, x)| entry(k, 0, -x / scale));
        }
    });
}

/// The largest or the smallest element, or magnitude. Tied elements share the derivative equally.
pub struct Extreme {
    of_magnitudes: bool,
}

impl DenseRule for Extreme {
    const READS_RESULT: bool = true;

    entries!(|self, at, entry| {
        let (values, extreme) = (at.operands[0], at.result[0].value());
        let is_tied = |x: &X| x.value() == extreme || self.of_magnitudes && x.value() == -extreme;
        let share = constant::<X>(1.0 / values.iter().filter(|x| is_tied(x)).count() as f64);
        for (k, &x) in values.iter().enumerate().filter(|(_, x)| is_tied(x)) {
            entry(
                k,
                0,
                if self.of_magnitudes {
                    share * crate::rules::abs(x, x).0
                } else {
                    share
                },
            );
        }
    });
}

/// The cross product, of which vectors in a plane have only the last element.
pub struct Cross;

impl DenseRule for Cross {
    entries!(|self, at, entry| {
        let (other, sign) = (
            at.operands[1 - at.operand],
            constant::<X>([1.0, -1.0][at.operand]),
        );
        let terms: &[_] = if other.len() == 2 {
            &[(0, 0, 1)]
        } else {
            &[(0, 1, 2), (1, 2, 0), (2, 0, 1)]
        };
        for &(to, i, j) in terms {
            entry(i, to, sign * other[j]);
            entry(j, to, -sign * other[i]);
        }
    });
}

pub struct CrossMatrix;

impl DenseRule for CrossMatrix {
    const READS_OPERANDS: bool = false;

    entries!(
        |self, _, entry| for (from, added, subtracted) in [(0, 5, 7), (1, 6, 2), (2, 1, 3)] {
            entry(from, added, constant(1.0));
            entry(from, subtracted, constant(-1.0));
        }
    );
}

functions! {
    new Lerp, |a, b, t; _| (constant::<X>(1.0) - t, t, b - a);
}

const BOTH: [Positions; 2] = [Positions::IN_ORDER; 2];

siblings! {
    trait Mathematics[R: Extent, C: Extent, S: Storage<F, R, C>][R, C, S] for Matrix<F, R, C, S> where [F: RealField];

    fn sum(self: &Self as By<R, C>) -> F as One, Moves { (self.sum(), Moves::sum(self.len())) }
    fn mean(self: &Self as By<R, C>) -> F as One, Moves { (self.mean(), Moves::sum(self.len()).divided(self.len())) }
    fn product(self: &Self as By<R, C>) -> F as One, Multiplied { (self.product(), Multiplied) }
    fn max(self: &Self as By<R, C>) -> F as One, Extreme { (self.max(), Extreme { of_magnitudes: false }) }
    fn min(self: &Self as By<R, C>) -> F as One, Extreme { (self.min(), Extreme { of_magnitudes: false }) }
    fn amax(self: &Self as By<R, C>) -> F as One, Extreme { (self.amax(), Extreme { of_magnitudes: true }) }
    fn row_sum(self: &Self as By<R, C>) -> RowOVector<F, C> as By<U1, C>, Moves where [DefaultAllocator: Allocator<U1, C>] {
        (self.row_sum(), Moves::scatter(self.len(), Positions::Block { start: 0, step: 0, len: self.nrows(), jump: 1 }))
    }
    fn column_sum(self: &Self as By<R, C>) -> OVector<F, R> as By<R, U1>, Moves where [DefaultAllocator: Allocator<R>] {
        (self.column_sum(), Moves::scatter(self.len(), Positions::Block { start: 0, step: 1, len: self.nrows(), jump: 0 }))
    }

    fn norm(self: &Self as By<R, C>) -> F as One, Norm { (self.norm(), Norm) }
    fn magnitude(self: &Self as By<R, C>) -> F as One, Norm { (self.magnitude(), Norm) }
    fn norm_squared(self: &Self as By<R, C>) -> F as One, SquaredNorm { (self.norm_squared(), SquaredNorm) }
    fn magnitude_squared(self: &Self as By<R, C>) -> F as One, SquaredNorm { (self.magnitude_squared(), SquaredNorm) }
    fn normalize(self: &Self as By<R, C>) -> OMatrix<F, R, C> as By<R, C>, Normalized where [DefaultAllocator: Allocator<R, C>] {
        (self.normalize(), Normalized)
    }
    fn try_normalize(self: &Self as By<R, C>, least_norm: F) -> Option<OMatrix<F, R, C>> as Optional<By<R, C>>, Normalized
    where [DefaultAllocator: Allocator<R, C>] {
        (self.try_normalize(least_norm), Normalized)
    }

    fn abs(self: &Self as By<R, C>) -> OMatrix<F, R, C> as By<R, C>, Elementwise<Abs> where [DefaultAllocator: Allocator<R, C>] {
        (self.abs(), Elementwise::of_first(self.len()))
    }
    fn scale(self: &Self as By<R, C>, factor: F as One) -> OMatrix<F, R, C> as By<R, C>, Elementwise<op::Mul> where [DefaultAllocator: Allocator<R, C>] {
        (self.scale(factor), Elementwise::of_first(self.len()))
    }
    fn unscale(self: &Self as By<R, C>, divisor: F as One) -> OMatrix<F, R, C> as By<R, C>, Elementwise<op::Div>
    where [DefaultAllocator: Allocator<R, C>] {
        (self.unscale(divisor), Elementwise::of_first(self.len()))
    }
    fn add_scalar(self: &Self as By<R, C>, term: F as One) -> OMatrix<F, R, C> as By<R, C>, Elementwise<op::Add>
    where [DefaultAllocator: Allocator<R, C>] {
        (self.add_scalar(term), Elementwise::of_first(self.len()))
    }

    fn dot[M: Extent, N: Extent,](self: &Self as By<R, C>, other: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>) -> F as One, Product
    where [ShapeConstraint: DimEq<R, M> + DimEq<C, N>] {
        (self.dot(other), Product::dot(self.len()))
    }
    fn angle[M: Extent, N: Extent,](self: &Self as By<R, C>, other: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>) -> F as One, Angle
    where [ShapeConstraint: DimEq<R, M> + DimEq<C, N>] {
        (self.angle(other), Angle)
    }
    fn metric_distance[M: Extent, N: Extent,](self: &Self as By<R, C>, other: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>) -> F as One, Norm
    where [ShapeConstraint: SameNumberOfRows<R, M> + SameNumberOfColumns<C, N>] {
        (self.metric_distance(other), Norm)
    }
    fn tr_mul[M: Extent, N: Extent,](self: &Self as By<R, C>, other: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>)
    -> OMatrix<F, C, N> as By<C, N>, Product
    where [DefaultAllocator: Allocator<C, N>, ShapeConstraint: SameNumberOfRows<R, M>] {
        (self.tr_mul(other), Product(Order::LeftTransposed, [self.ncols(), self.nrows(), other.ncols()]))
    }
}

/// Methods of two matrices of one shape, whose result has that shape.
macro_rules! alike {
    ($($name:ident: $Rule:ty = |$this:tt| $rule:expr;)*) => {
        siblings! {
            trait Pairwise[R: Extent, C: Extent, S: Storage<F, R, C>][R, C, S] for Matrix<F, R, C, S> where [F: RealField];
            $(fn $name[M: Extent, N: Extent,](self: &Self as By<R, C>, other: &Matrix<F, M, N, impl Storage<F, M, N>> as By<M, N>)
            -> MatrixSum<F, R, C, M, N> as By<SameShapeR<R, M>, SameShapeC<C, N>>, $Rule
            where [
                DefaultAllocator: SameShapeAllocator<R, C, M, N>,
                ShapeConstraint: SameNumberOfRows<R, M, Representative: Extent> + SameNumberOfColumns<C, N, Representative: Extent>
            ] {
                let $this = self;
                (self.$name(other), $rule)
            })*
        }
    };
}
alike! {
    cross: Cross = |_| Cross;
    component_mul: Elementwise<op::Mul> = |matrix| Elementwise::new(matrix.len(), BOTH);
    component_div: Elementwise<op::Div> = |matrix| Elementwise::new(matrix.len(), BOTH);
}

siblings! {
    trait VectorMathematics[D: Extent, S: Storage<F, D>][D, S] for Vector<F, D, S>;

    fn lerp(self: &Self as By<D, U1>, other: &Vector<F, D, impl Storage<F, D>> as By<D, U1>, t: F as One)
    -> OVector<F, D> as By<D, U1>, Elementwise<Lerp> where [DefaultAllocator: Allocator<D>] {
        (self.lerp(other, t), Elementwise::new(self.len(), BOTH))
    }
    fn perp(self: &Self as By<D, U1>, other: &Vector<F, D, impl Storage<F, D>> as By<D, U1>) -> F as One, Cross
    where [ShapeConstraint: SameNumberOfRows<D, nalgebra::U2> + SameNumberOfColumns<U1, U1>] {
        (self.perp(other), Cross)
    }
}

siblings! {
    trait Vector3Mathematics[S: Storage<F, U3>][S] for Vector<F, U3, S> where [F: RealField];

    fn cross_matrix(self: &Self as Fixed<3, 1>) -> Matrix3<F> as Fixed<3, 3>, CrossMatrix { (self.cross_matrix(), CrossMatrix) }
}

mapping_siblings! {
    trait Maps[A: Scalar, R: Dim, C: Dim, S: RawStorage<A, R, C>][A, R, C, S] for Matrix<A, R, C, S>;

    fn map[B: Scalar,](self: &Self as Value, each: Fn(A) -> B) -> OMatrix<B, R, C> where [DefaultAllocator: Allocator<R, C>] {
        self.map(counting(&mut each))
    }
}
