//! `nalgebra`. The shadow of a matrix lists its elements in the order of `iter`: column after
//! column. A shared view has a shadow of its own, and a mutable view has none.

mod constructors;
mod decompositions;
mod differentiable;
mod grid;
mod linear;
mod mathematics;
mod operators;
mod spectra;
mod spectral;
mod views;
mod writes;

/// The traits that generated code imports.
pub mod siblings {
    pub use super::constructors::traits::*;
    pub use super::decompositions::{
        CholeskySiblings as _, LuSiblings as _, NewCholesky as _, NewLu as _, NewQr as _,
        QrSiblings as _, SquareSiblings as _,
    };
    pub use super::mathematics::{
        Maps as _, Mathematics as _, Pairwise as _, Vector3Mathematics as _, VectorMathematics as _,
    };
    pub use super::spectra::{EigenSiblings as _, NewEigen as _, NewSvd as _, SvdSiblings as _};
    pub use super::views::{Observers as _, SquareViews as _, VectorViews as _, Views as _};
    pub use super::writes::{MutableViews as _, ViewWrites as _, Writes as _};
}

impl<T: nalgebra::Scalar> From<crate::entry_points::Matrix<T>> for nalgebra::DMatrix<T> {
    fn from(matrix: crate::entry_points::Matrix<T>) -> Self {
        let (rows, columns) = matrix.shape();
        Self::from_row_iterator(rows, columns, matrix.into_vec())
    }
}
