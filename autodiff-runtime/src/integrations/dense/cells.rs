//! The numbers that a rule computes with, and where it adds them up.

use crate::protocol::Shadow;
use crate::rules::{Scaled, Smooth};
use alloc::{vec, vec::Vec};
use core::ops::{Add, Neg, Sub};

/// The shadow of one float.
pub trait Cell:
    Shadow + Copy + Add<Output = Self> + Sub<Output = Self> + Neg<Output = Self>
{
}

impl<N: Shadow + Copy + Add<Output = N> + Sub<Output = N> + Neg<Output = N>> Cell for N {}

/// A tangent or an adjoint, which coefficients of type `X` multiply.
pub trait Along<X>: Cell + Scaled<X> {}

impl<X, N: Cell + Scaled<X>> Along<X> for N {}

/// A float, or one with its tangent.
pub trait Coefficient: Smooth + Along<Self> {}

impl<X: Smooth + Along<X>> Coefficient for X {}

/// With more terms than this for each sum, `f32` would drift.
const FEW_TERMS: usize = 32;

/// Sums that take terms in any order. Long ones of `f32` are kept in `f64` until they are finished.
pub struct Sums<'s, N> {
    sums: &'s mut [N],
    /// Lane after lane for each sum, or empty.
    wide: Vec<f64>,
}

impl<'s, N: Cell> Sums<'s, N> {
    const IS_NARROW: bool = size_of::<N>() == N::LANES * size_of::<f32>();

    /// For about this many `terms` in all.
    #[inline]
    pub fn new(sums: &'s mut [N], terms: usize) -> Self {
        let wide = match Self::IS_NARROW && terms > FEW_TERMS * sums.len() {
            true => vec![0.0; sums.len() * N::LANES],
            false => Vec::new(),
        };
        Self { sums, wide }
    }

    #[inline]
    pub fn add(&mut self, position: usize, term: N) {
        if Self::IS_NARROW && !self.wide.is_empty() {
            for lane in 0..N::LANES {
                self.wide[position * N::LANES + lane] += term.lane_as_f64(lane);
            }
        } else {
            self.sums[position] = self.sums[position] + term;
        }
    }

    #[inline]
    pub fn finish(self) {
        for (sum, lanes) in self.sums.iter_mut().zip(self.wide.chunks(N::LANES)) {
            for (lane, total) in lanes.iter().enumerate() {
                sum.set_lane_from_f64(lane, sum.lane_as_f64(lane) + total);
            }
        }
    }
}
