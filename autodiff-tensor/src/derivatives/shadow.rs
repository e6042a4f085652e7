//! The shadow of a tensor: one tensor of derivatives for each lane, made only when needed.

use crate::Tensor;
use crate::array::zip;
use autodiff_runtime::{Kind, Number, Pair, Real, Seq, Shadow, Tracked, chain};
use std::{any::Any, iter, mem, sync::Arc};

type Multiply<F> = fn(&Tensor<F>, &Tensor<F>) -> Tensor<F>;

/// A tangent or an adjoint, in the shape of its value.
#[derive(Clone, Default)]
pub enum Lane<F> {
    #[default]
    Zero,
    Dense(Tensor<F>),
    /// A product of the two that is computed when read. The adjoint of a network's input never is.
    Deferred(Multiply<F>, Tensor<F>, Tensor<F>),
    /// The same for a product with settings, which is worth an allocation.
    Pending(Arc<dyn Fn() -> Tensor<F> + Send + Sync>),
}

impl<F: Real> Lane<F> {
    /// `None` for zero.
    #[inline]
    pub fn get(&mut self) -> Option<&mut Tensor<F>> {
        if let Self::Deferred(..) | Self::Pending(_) = self {
            self.compute();
        }
        match self {
            Self::Dense(tensor) => Some(tensor),
            _ => None,
        }
    }

    #[inline(never)]
    fn compute(&mut self) {
        match self {
            Self::Deferred(multiply, a, b) => *self = Self::Dense(multiply(a, b)),
            Self::Pending(product) => *self = Self::Dense(product()),
            _ => {}
        }
    }

    /// Leaves zero.
    #[inline]
    pub fn take(&mut self) -> Option<Tensor<F>> {
        self.get()?;
        match mem::take(self) {
            Self::Dense(tensor) => Some(tensor),
            _ => None,
        }
    }

    #[inline]
    pub fn add(&mut self, term: Tensor<F>) {
        match self.get() {
            Some(sum) => sum.add_in_place(&term),
            None => *self = Self::Dense(term),
        }
    }

    #[inline]
    pub fn merge(&mut self, mut other: Self) {
        if let Self::Zero = self {
            *self = other;
        } else if let Some(term) = other.take() {
            self.add(term);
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
    pub(crate) fn add_in_place(&mut self, term: &Self) {
        debug_assert_eq!(self.shape(), term.shape());
        if self.is_known_zero() {
            *self = term.contiguous();
        } else {
            zip::add(self.values_mut(), &term.flat());
        }
    }
}

/// The sum of its lanes and its elements. Whoever reads it first moves everything to the side that it reads.
pub struct TensorShadow<F: Real, K: Kind> {
    first: Lane<F>,
    /// Empty until a later lane is touched.
    rest: Vec<Lane<F>>,
    /// In row-major order, for code that goes float by float and knows no shape.
    elements: Seq<K::Of<F>>,
}

impl<F: Real, K: Kind> TensorShadow<F, K> {
    /// One lane, for adding to.
    #[inline]
    pub(crate) fn sum(&mut self, lane: usize) -> &mut Lane<F> {
        if lane == 0 {
            return &mut self.first;
        }
        self.rest.resize_with(K::LANES - 1, Lane::default);
        &mut self.rest[lane - 1]
    }

    /// One lane of the shadow of a tensor of `shape`, for reading.
    #[inline]
    pub(crate) fn lane(&mut self, lane: usize, shape: &[usize]) -> &mut Lane<F> {
        if !self.elements.stored().is_empty() {
            self.move_to_lanes(shape);
        }
        self.sum(lane)
    }

    #[inline]
    pub(crate) fn elements(&mut self) -> &mut Seq<K::Of<F>> {
        if !matches!(self.first, Lane::Zero) || !self.rest.is_empty() {
            self.move_to_elements();
        }
        &mut self.elements
    }

    #[inline]
    pub(crate) fn from_elements(elements: Seq<K::Of<F>>) -> Self {
        Self {
            first: Lane::Zero,
            rest: Vec::new(),
            elements,
        }
    }

    #[cold]
    fn move_to_lanes(&mut self, shape: &[usize]) {
        let mut elements = mem::take(&mut self.elements);
        for lane in 0..K::LANES {
            let sums = self.sum(lane).dense(shape).values_mut();
            for (sum, number) in sums.iter_mut().zip(elements.stored()) {
                *sum += number.lane(lane);
            }
        }
    }

    #[cold]
    fn move_to_elements(&mut self) {
        let lanes = iter::once(mem::take(&mut self.first)).chain(mem::take(&mut self.rest));
        for (lane, mut terms) in lanes.enumerate() {
            let Some(terms) = terms.take() else { continue };
            let numbers = self.elements.grown(terms.numel());
            for (number, &term) in numbers.iter_mut().zip(&*terms.flat()) {
                *number.lane_mut(lane) += term;
            }
        }
    }
}

impl<F: Real, K: Kind> Clone for TensorShadow<F, K> {
    fn clone(&self) -> Self {
        Self {
            first: self.first.clone(),
            rest: self.rest.clone(),
            elements: self.elements.clone(),
        }
    }
}

impl<F: Real, K: Kind> Tracked for TensorShadow<F, K> {}

impl<F: Real, K: Kind> Shadow for TensorShadow<F, K> {
    const INERT: bool = false;

    #[inline]
    fn zero() -> Self {
        Self::from_elements(Seq::zero())
    }

    fn accumulate(&mut self, mut other: Self) {
        for lane in 0..K::LANES {
            self.sum(lane).merge(mem::take(other.sum(lane)));
        }
        if !other.elements.stored().is_empty() {
            self.elements.accumulate(other.elements);
        }
    }

    #[cfg(feature = "inspect")]
    fn list_numbers(&mut self, collector: &mut impl autodiff_runtime::Collector) {
        let shape = self.sum(0).get().map(|tensor| tensor.shape().to_vec());
        match shape.and_then(|shape| self.lane(0, &shape).get()) {
            Some(tensor) => autodiff_runtime::Leaves::visit_leaves(tensor, collector),
            None => collector.flat(self.elements.stored().iter().map(|number| number.lane(0))),
        }
    }

    fn scale(&mut self, by: Pair<f64>) {
        let scaled = |lane: &mut Lane<F>, by: f64| {
            let by = F::real_factor(by);
            let scaled = |tensor: &mut _| zip::apply("*", [tensor], |[value]| chain(value, by));
            lane.get().map(scaled).map_or(Lane::Zero, Lane::Dense)
        };
        let from_tangent = (K::LANES == 2).then(|| scaled(self.sum(0), by.tangent));
        for lane in 0..K::LANES {
            *self.sum(lane) = scaled(self.sum(lane), by.value);
        }
        if let Some(term) = from_tangent {
            self.sum(1).merge(term);
        }
        self.elements.scale(by);
    }

    fn swap_with_seq(&mut self, other: &mut dyn Any) -> bool {
        let swap = |other| mem::swap(self.elements(), other);
        other.downcast_mut().map(swap).is_some()
    }
}
