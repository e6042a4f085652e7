//! `ndarray`. The shadow of an array lists its elements in the order of `iter`, whatever their
//! strides. A shared view has a shadow of its own, and a mutable view has none.

mod constructors;
mod differentiable;
mod fold;
mod geometry;
mod maps;
mod mathematics;
mod operators;
mod views;
mod writes;

pub use constructors::Functions;
pub use ndarray::{Ix1, arr1, arr2, concatenate, stack};

/// The traits that generated code imports.
pub mod siblings {
    pub use super::constructors::{
        Constructors as _, FromFn as _, FromSlice as _, FromVec as _, FunctionSiblings as _,
        MatrixConstructors as _, VectorConstructors as _, ViewConstructors as _,
    };
    pub use super::fold::Folds as _;
    pub use super::maps::{Maps as _, OwnedMaps as _};
    pub use super::mathematics::{ElementwiseMethods as _, Mathematics as _};
    pub use super::views::{
        MatrixObservers as _, MatrixViews as _, Observers as _, Reshapes as _, VectorCopies as _,
        Views as _,
    };
    pub use super::writes::{MutableLines as _, MutableViews as _, ViewWrites as _, Writes as _};
}

impl<T> From<crate::entry_points::Matrix<T>> for ndarray::Array2<T> {
    fn from(matrix: crate::entry_points::Matrix<T>) -> Self {
        Self::from_shape_vec(matrix.shape(), matrix.into_vec()).expect("the entries fill the shape")
    }
}
