//! The gradient of a slice of floats, for as long as the library itself holds it.

use super::filled;
use crate::memory::Buffer;
use crate::protocol::{Leaves, Real, Seq, Visitor};
use core::ops::{Deref, DerefMut};

const FEW: usize = 8;

/// A few take no allocation, which would show in a small Jacobian.
pub enum Floats<F> {
    Few([F; FEW], usize),
    Many(Buffer<F>),
}

impl<F: Real> Floats<F> {
    #[inline]
    pub fn zeros(like: &[F]) -> Self {
        match like.len() {
            length @ ..=FEW => Self::Few([F::zero(); FEW], length),
            length => Self::Many(filled(length, F::zero())),
        }
    }

    #[inline]
    pub fn into_shadow(self) -> Seq<F> {
        match self {
            Self::Few(floats, length) => Seq::from_fn(length, |at| floats[at]),
            Self::Many(floats) => floats.into(),
        }
    }
}

impl<F> Deref for Floats<F> {
    type Target = [F];

    #[inline]
    fn deref(&self) -> &[F] {
        match self {
            Self::Few(floats, length) => &floats[..*length],
            Self::Many(floats) => floats,
        }
    }
}

impl<F> DerefMut for Floats<F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [F] {
        match self {
            Self::Few(floats, length) => &mut floats[..*length],
            Self::Many(floats) => floats,
        }
    }
}

impl<F: Real> Leaves for Floats<F> {
    #[inline]
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        visitor.slice(self);
    }

    #[inline]
    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        visitor.slice_mut(self);
    }
}
