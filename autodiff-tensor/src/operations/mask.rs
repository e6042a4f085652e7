//! Comparisons, and selecting elements by them.

use crate::array::layout;
use crate::array::zip::apply;
use crate::derivatives::form::{Discrete, Fixed, Whole};
use crate::derivatives::primitive::primitives;
use crate::operations::elementwise::Elementwise;
use crate::{Operand, Tensor};
use autodiff_runtime::rules::{Smooth, constant};
use autodiff_runtime::{Inert, Real};
use ndarray::{ArcArray, Dimension, IxDyn, Zip};
use std::borrow::Borrow;
use std::ops::{BitAnd, BitOr, Not};

/// A `bool` for each element of a tensor. It broadcasts like one, combines by `!`, `&` and `|`, and has no gradient.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mask(ArcArray<bool, IxDyn>);

impl Inert for Mask {}
autodiff_runtime::without_gradient!(Mask);

impl Mask {
    /// A mask of `entries`, in row-major order.
    #[track_caller]
    pub fn new(shape: &[usize], entries: &[bool]) -> Self {
        match ArcArray::from_shape_vec(shape, entries.to_vec()) {
            Ok(array) => Self(array),
            Err(_) => panic!("`new` got {} values for the shape {shape:?}", entries.len()),
        }
    }

    /// A mask of `is_set(index)`, called in row-major order.
    pub fn from_fn(shape: &[usize], mut is_set: impl FnMut(&[usize]) -> bool) -> Self {
        Self(ArcArray::from_shape_fn(shape, |index| {
            is_set(index.slice())
        }))
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// The entries in row-major order.
    pub fn to_vec(&self) -> Vec<bool> {
        self.0.iter().copied().collect()
    }

    #[track_caller]
    fn comparing<F: Real>(
        operation: &str,
        a: &Tensor<F>,
        b: impl Operand<F>,
        holds: impl Fn(F, F) -> bool + Sync,
    ) -> Self {
        let indicator = apply(operation, [a, &b.into_operand()], |[a, b]| {
            indicator(holds(a, b))
        });
        Self(indicator.array().mapv(|value| value == F::one()).into())
    }

    #[track_caller]
    fn combined(&self, operation: &str, other: &Self, combine: fn(bool, bool) -> bool) -> Self {
        let Some(shape) = layout::broadcast(self.shape(), other.shape()) else {
            layout::mismatch(operation, self.shape(), other.shape())
        };
        let [a, b] = [self, other].map(|mask| mask.0.broadcast(shape.clone()).expect("it fits"));
        Self(
            Zip::from(a)
                .and(b)
                .map_collect(|&a, &b| combine(a, b))
                .into(),
        )
    }
}

macro_rules! logic {
    ($($Mask:ty),*) => {$(
        impl Not for $Mask {
            type Output = Mask;
            fn not(self) -> Mask { Mask(self.0.mapv(bool::not).into()) }
        }

        impl<R: Borrow<Mask>> BitAnd<R> for $Mask {
            type Output = Mask;
            #[track_caller]
            fn bitand(self, other: R) -> Mask { self.combined("&", other.borrow(), bool::bitand) }
        }

        impl<R: Borrow<Mask>> BitOr<R> for $Mask {
            type Output = Mask;
            #[track_caller]
            fn bitor(self, other: R) -> Mask { self.combined("|", other.borrow(), bool::bitor) }
        }
    )*};
}
logic!(Mask, &Mask);

fn indicator<X: Smooth>(is_set: bool) -> X {
    constant(u8::from(is_set).into())
}

fn fill_partials<X: Smooth>([_, mask, _]: [X; 3], _: X, factor: X) -> [X; 3] {
    let is_set = mask.value() != Default::default();
    [!is_set, false, is_set].map(|passes| if passes { factor } else { constant(0.0) })
}

primitives! {
    /// Where the elements are greater than `other`.
    pub fn greater<R>(&self as Fixed, other: R as Fixed) -> Mask as Discrete {
        (Mask::comparing("greater", self, other, |a, b| a > b), ())
    }

    /// Where the elements are less than `other`.
    pub fn less<R>(&self as Fixed, other: R as Fixed) -> Mask as Discrete {
        (Mask::comparing("less", self, other, |a, b| a < b), ())
    }

    /// Where the elements equal `other`.
    pub fn equal<R>(&self as Fixed, other: R as Fixed) -> Mask as Discrete {
        (Mask::comparing("equal", self, other, |a, b| a == b), ())
    }

    /// `fill` where the mask is set, and `self` elsewhere. All three broadcast, as in `torch.where`.
    pub fn masked_fill<R>(
        &self as Whole,
        mask: &Mask as Fixed,
        fill: R as R::Form
    ) -> Self as Whole {
        let inputs = [
            self.clone(),
            mask.0.mapv(indicator).into(),
            fill.into_operand(),
        ];
        let choose = |[kept, mask, fill]: [F; 3]| if mask == F::zero() { kept } else { fill };
        Elementwise::run("masked_fill", inputs, choose, fill_partials, fill_partials)
    }

    /// The elements where the mask is set, along one axis in row-major order.
    pub fn masked_select(&self as Whole, mask: &Mask as Fixed) -> Self as Whole {
        layout::check_broadcasts_to("masked_select", self.shape(), mask.shape());
        let spread = mask.0.broadcast(self.shape()).expect("the mask broadcasts");
        let positions: Vec<_> = spread
            .iter()
            .enumerate()
            .filter(|(_, is_set)| **is_set)
            .map(|(position, _)| position)
            .collect();
        self.pick(IxDyn(&[positions.len()]), positions.into(), 1)
    }
}
