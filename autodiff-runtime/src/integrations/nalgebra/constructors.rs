//! Constructors that take floats. Those that take none, such as `zeros`, need no siblings.

use super::grid::{By, Extent, Fixed};
use super::views::by_rows;
use crate::integrations::dense::{building::building_siblings, names::*};
use crate::std_types::methods::{each::names::*, maps::counting};
use alloc::vec::Vec;
use nalgebra::allocator::Allocator;
use nalgebra::{
    DMatrix, DVector, DefaultAllocator, Matrix, OMatrix, RawStorage, RowDVector, SMatrix, Scalar,
    U1, Vector,
};

pub mod traits {
    pub use super::{
        DMatrixFromData as _, DMatrixFromFn as _, DMatrixOfShape as _, DVectorFromData as _,
        DVectorFromFn as _, DVectorOfShape as _, FromDiagonal as _, FromParts as _,
        RowDVectorFromData as _, RowDVectorFromFn as _, RowDVectorOfShape as _,
        SMatrixFromData as _, SMatrixFromFn as _, SMatrixOfShape as _, new::*,
    };
}

/// The constructors of one kind of matrix. Which sizes they are given depends on the kind, and on
/// whether the data tells them.
macro_rules! constructors {
    ($($Kind:ident[$($generics:tt)*][$($arguments:tt)*] as $Layout:ty, ($($size:ident),*), ($($untold:ident),*);)*) => { pastey::paste! {$(
        siblings! {
            trait [<$Kind OfShape>][$($generics)*][$($arguments)*] for $Kind<F, $($arguments)*>;

            fn from_element($($size: usize,)* value: F as One) -> $Kind<F, $($arguments)*> as $Layout, Moves {
                gathered::<F, _>(Self::from_element($($size,)* value), |_| Positions::ALL_FIRST)
            }
            fn repeat($($size: usize,)* value: F as One) -> $Kind<F, $($arguments)*> as $Layout, Moves {
                gathered::<F, _>(Self::repeat($($size,)* value), |_| Positions::ALL_FIRST)
            }
            fn from_diagonal_element($($size: usize,)* value: F as One) -> $Kind<F, $($arguments)*> as $Layout, Moves {
                let matrix = Self::from_diagonal_element($($size,)* value);
                let diagonal = Moves::scatter(matrix.nrows().min(matrix.ncols()), Positions::line(0, matrix.nrows() + 1));
                (matrix, Moves { from: Positions::ALL_FIRST, ..diagonal })
            }
            fn from_iterator($($size: usize,)* values: impl IntoIterator<Item = F> as Nested<One>) -> $Kind<F, $($arguments)*> as $Layout, Moves
            [let matrix = Self::from_iterator($($size,)* values); let values = matrix.as_slice().to_vec();] {
                copied::<F, _>(matrix)
            }
        }

        siblings! {
            trait [<$Kind FromData>][$($generics)*][$($arguments)*] for $Kind<F, $($arguments)*>;

            fn from_vec($($untold: usize,)* values: Vec<F> as Nested<One>) -> $Kind<F, $($arguments)*> as $Layout, Moves {
                copied::<F, _>(Self::from_vec($($untold,)* values))
            }
            fn from_column_slice($($untold: usize,)* values: &[F] as Nested<One>) -> $Kind<F, $($arguments)*> as $Layout, Moves {
                copied::<F, _>(Self::from_column_slice($($untold,)* values))
            }
            fn from_row_slice($($untold: usize,)* values: &[F] as Nested<One>) -> $Kind<F, $($arguments)*> as $Layout, Moves {
                gathered::<F, _>(Self::from_row_slice($($untold,)* values), |matrix| by_rows((matrix.ncols(), matrix.nrows())))
            }
        }

        building_siblings! {
            trait [<$Kind FromFn>][A: Scalar, $($generics)*][A, $($arguments)*] for $Kind<A, $($arguments)*>;

            fn from_fn($($size: usize,)* => each(i: usize, j: usize) -> A) {
                let mut next = counting(|position, (i, j)| each(position, i, j));
                Self::from_fn($($size,)* move |i, j| next((i, j)))
            }
        }
    )*}};
}
constructors! {
    SMatrix[const R: usize, const C: usize][R, C] as Fixed<R, C>, (), ();
    DVector[][] as Run, (len), ();
    RowDVector[][] as Run, (len), ();
    DMatrix[][] as Run, (rows, columns), (rows, columns);
}

siblings! {
    trait FromParts[R: Extent, C: Extent][R, C] for OMatrix<F, R, C>
    where [DefaultAllocator: Allocator<R, C>];

    fn from[T: Dense<F> + Into<OMatrix<F, R, C>>,](values: T as T::Layout) -> OMatrix<F, R, C> as By<R, C>, Moves {
        copied::<F, _>(values.into())
    }
    fn from_columns(columns: &[Vector<F, R, impl RawStorage<F, R>>] as Nested<By<R, U1>>) -> OMatrix<F, R, C> as By<R, C>, Moves {
        copied::<F, _>(OMatrix::<F, R, C>::from_columns(columns))
    }
    fn from_rows(rows: &[Matrix<F, U1, C, impl RawStorage<F, U1, C>>] as Nested<By<U1, C>>) -> OMatrix<F, R, C> as By<R, C>, Moves {
        gathered::<F, _>(OMatrix::<F, R, C>::from_rows(rows), |matrix| by_rows((matrix.ncols(), matrix.nrows())))
    }
}

siblings! {
    trait FromDiagonal[D: Extent][D] for OMatrix<F, D, D> where [DefaultAllocator: Allocator<D, D>];

    fn from_diagonal(diagonal: &Vector<F, D, impl RawStorage<F, D>> as By<D, U1>) -> OMatrix<F, D, D> as By<D, D>, Moves {
        (OMatrix::<F, D, D>::from_diagonal(diagonal), Moves::scatter(diagonal.len(), Positions::line(0, diagonal.len() + 1)))
    }
}

/// `new`, which takes the elements row after row.
macro_rules! new {
    ($($($R:literal $C:literal),*: $elements:tt;)*) => { pastey::paste! {
        $($(new!(@one [<New $R x $C>] $R $C $elements);)*)*

        pub mod new {
            pub use super::{$($([<New $R x $C>] as _,)*)*};
        }
    }};
    (@one $Trait:ident $R:literal $C:literal [$($element:ident)*]) => {
        siblings! {
            trait $Trait[][] for SMatrix<F, $R, $C>;

            fn new($($element: F as One),*) -> SMatrix<F, $R, $C> as Fixed<$R, $C>, Placed {
                (Self::new($($element),*), Placed(by_rows(($R, $C))))
            }
        }
    };
}
new! {
    1 1: [a];
    2 1, 1 2: [a b];
    3 1, 1 3: [a b c];
    4 1, 1 4, 2 2: [a b c d];
    5 1, 1 5: [a b c d e];
    6 1, 1 6, 2 3, 3 2: [a b c d e f];
    2 4, 4 2: [a b c d e f g h];
    3 3: [a b c d e f g h i];
    3 4, 4 3: [a b c d e f g h i j k l];
    4 4: [a b c d e f g h i j k l m n o p];
}
