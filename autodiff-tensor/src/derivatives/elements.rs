//! A tensor as a row-major sequence of floats: `x[[i, j]]`, `to_vec`, `map` and `for`.
//!
//! The compiler follows these as it does on a `Vec`, so the shadow must serve as a `Seq` too.

use crate::Tensor;
use crate::derivatives::shadow::TensorShadow;
use autodiff_runtime::{Builder, Flow, Kind, Locate, Mappable, Project, Real, Seq};
use ndarray::{Dimension, IxDyn};
use std::mem;
use std::ops::{Index, IndexMut};
use std::slice::from_ref;
use std::vec;

/// The row-major position of `index`, if it names one element.
#[inline]
fn position(shape: &[usize], index: &[usize]) -> Option<usize> {
    let step = |position, (&size, &at)| (at < size).then(|| position * size + at);
    let position = shape.iter().zip(index).try_fold(0, step)?;
    (index.len() == shape.len()).then_some(position)
}

impl<F: Real> Tensor<F> {
    #[inline]
    #[track_caller]
    fn check_index(&self, index: &[usize]) {
        if position(self.shape(), index).is_none() {
            refuse_index(self.shape(), index);
        }
    }
}

#[cold]
#[track_caller]
fn refuse_index(shape: &[usize], index: &[usize]) -> ! {
    let hint = match index.len() < shape.len() {
        true => "; for a whole row, use `select`",
        false => "",
    };
    panic!("the index {index:?} is no element of the shape {shape:?}{hint}")
}

macro_rules! indices {
    ($($(#[$doc:meta])* [$($generics:tt)*] $Index:ty, |$index:ident| $entries:expr;)*) => {$(
        $(#[$doc])*
        impl<F: Real, $($generics)*> Index<$Index> for Tensor<F> {
            type Output = F;

            #[inline]
            #[track_caller]
            fn index(&self, $index: $Index) -> &F {
                let $index = &$index;
                self.check_index($entries);
                &self.array()[$entries]
            }
        }

        impl<F: Real, $($generics)*> IndexMut<$Index> for Tensor<F> {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, $index: $Index) -> &mut F {
                let $index = &$index;
                self.check_index($entries);
                &mut self.array_mut()[$entries]
            }
        }

        impl<F: Real, K: Kind, $($generics)*> Locate<$Index, K> for Tensor<F> {
            type Locator = usize;

            #[inline]
            fn locate(&self, $index: &$Index) -> usize {
                // The user's own expression refuses a bad index.
                position(self.shape(), $entries).unwrap_or(0)
            }
        }
    )*};
}
indices! {
    /// An element of a tensor with one axis.
    [] usize, |index| from_ref(index);
    /// The element at one position for each axis.
    [const N: usize] [usize; N], |index| &index[..];
    /// The element at one position for each axis.
    [] &[usize], |index| *index;
}

impl<F: Real, K: Kind> Project<usize> for TensorShadow<F, K> {
    type Out = K::Of<F>;

    #[inline]
    fn project(&mut self, position: usize) -> &mut K::Of<F> {
        self.elements().item(position)
    }
}

impl<F: Real, K: Kind> Project<&usize> for TensorShadow<F, K> {
    type Out = K::Of<F>;

    #[inline]
    fn project(&mut self, position: &usize) -> &mut K::Of<F> {
        self.project(*position)
    }
}

/// What `to_vec` does to the shadow.
#[diagnostic::do_not_recommend]
impl<F: Real, K: Kind> Flow<Seq<K::Of<F>>> for TensorShadow<F, K> {
    fn forward(mut tangent: Self) -> Seq<K::Of<F>> {
        mem::take(tangent.elements())
    }

    fn backward(adjoint: Seq<K::Of<F>>) -> Self {
        Self::from_elements(adjoint)
    }
}

pub struct TensorBuilder<F> {
    shape: IxDyn,
    values: Vec<F>,
}

impl<F: Real> Builder<F> for TensorBuilder<F> {
    type Output = Tensor<F>;

    #[inline]
    fn put(&mut self, value: F) {
        self.values.push(value);
    }

    fn finish(self) -> Tensor<F> {
        Tensor::new(self.shape.slice(), &self.values)
    }
}

macro_rules! sequences {
    ($($Tensor:ty),*) => {$(
        /// The elements by value, in row-major order.
        // The compiler also comes here for `x.map(f).sum()`, which it takes for a chain of iterators.
        impl<F: Real> IntoIterator for $Tensor {
            type Item = F;
            type IntoIter = vec::IntoIter<F>;

            fn into_iter(self) -> Self::IntoIter {
                self.to_vec().into_iter()
            }
        }

        impl<F: Real> Mappable<F> for $Tensor {
            type Builder = TensorBuilder<F>;
            type Items = vec::IntoIter<F>;

            fn open(self) -> (Self::Builder, Self::Items) {
                let (shape, values) = (self.array().raw_dim(), Vec::with_capacity(self.numel()));
                (TensorBuilder { shape, values }, self.into_iter())
            }
        }
    )*};
}
sequences!(Tensor<F>, &Tensor<F>);
