//! The shadow of a tensor: one tensor of derivatives for each lane, made only when needed.

use super::{Tensor, kernels, product};
use crate::{Kind, Pair, Real, Shadow, Tracked, chain};
use alloc::{boxed::Box, vec::Vec};
use core::{marker::PhantomData, mem};

/// A tangent or an adjoint, in the shape of its value.
#[derive(Clone, Default)]
pub enum Lane<F> {
    #[default]
    Zero,
    Dense(Tensor<F>),
    /// A matrix product that is computed when read. The adjoint of a network's input never is.
    Deferred(Box<[Tensor<F>; 2]>),
}

impl<F: Real> Lane<F> {
    /// `None` for zero.
    pub fn get(&mut self) -> Option<&mut Tensor<F>> {
        if let Self::Deferred(factors) = self {
            *self = Self::Dense(product::multiply(&factors[0], &factors[1]));
        }
        match self {
            Self::Dense(tensor) => Some(tensor),
            _ => None,
        }
    }

    pub fn add(&mut self, term: Tensor<F>) {
        match self.get() {
            Some(sum) => sum.add_in_place(&term),
            None => *self = Self::Dense(term),
        }
    }

    pub fn merge(&mut self, mut other: Self) {
        if let Self::Zero = self {
            *self = other;
        } else if let (Some(sum), Some(term)) = (self.get(), other.get()) {
            sum.add_in_place(term);
        }
    }

    /// The derivatives, for adding to a few of them.
    pub fn dense(&mut self, shape: &[usize]) -> &mut Tensor<F> {
        if let Self::Zero = self {
            *self = Self::Dense(Tensor::zeros(shape));
        }
        self.get().expect("the lane is not zero")
    }
}

impl<F: Real> Tensor<F> {
    pub(super) fn add_in_place(&mut self, term: &Self) {
        debug_assert_eq!(self.shape(), term.shape());
        kernels::add(self.values_mut(), &term.flat());
    }
}

pub struct TensorShadow<F, K> {
    first: Lane<F>,
    /// Empty until a later lane is touched.
    rest: Vec<Lane<F>>,
    kind: PhantomData<fn() -> K>,
}

impl<F: Real, K: Kind> TensorShadow<F, K> {
    #[inline]
    pub(super) fn lane(&mut self, lane: usize) -> &mut Lane<F> {
        if lane == 0 {
            return &mut self.first;
        }
        self.rest.resize_with(K::LANES - 1, Lane::default);
        &mut self.rest[lane - 1]
    }
}

impl<F: Real, K> Clone for TensorShadow<F, K> {
    fn clone(&self) -> Self {
        Self {
            first: self.first.clone(),
            rest: self.rest.clone(),
            kind: PhantomData,
        }
    }
}

impl<F, K> Tracked for TensorShadow<F, K> {}

impl<F: Real, K: Kind> Shadow for TensorShadow<F, K> {
    const INERT: bool = false;

    #[inline]
    fn zero() -> Self {
        Self {
            first: Lane::Zero,
            rest: Vec::new(),
            kind: PhantomData,
        }
    }

    fn accumulate(&mut self, mut other: Self) {
        for lane in 0..K::LANES {
            self.lane(lane).merge(mem::take(other.lane(lane)));
        }
    }

    fn scale(&mut self, by: Pair<f64>) {
        let scaled = |lane: &mut Lane<F>, by: f64| {
            let Some(tensor) = lane.get() else {
                return Lane::Zero;
            };
            let values = tensor.flat();
            let values = values
                .iter()
                .map(|&value| chain(value, F::real_from_f64(by)));
            Lane::Dense(Tensor::packed(tensor.shape(), values.collect()))
        };
        let from_tangent = (K::LANES == 2).then(|| scaled(self.lane(0), by.tangent));
        for lane in 0..K::LANES {
            *self.lane(lane) = scaled(self.lane(lane), by.value);
        }
        if let Some(term) = from_tangent {
            self.lane(1).merge(term);
        }
    }
}
