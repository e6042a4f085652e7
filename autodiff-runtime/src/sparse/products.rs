//! A matrix that is known only by its products with vectors.

use super::{reads::Reads, weight};
use crate::protocol::{Kind, Lanes, Leaves, Real, Visitor};
use alloc::{vec, vec::Vec};

pub const LANES: usize = Lanes::LANES;

/// The columns that one run carries, in a few groups.
#[derive(Clone, Copy)]
pub struct Groups<'a> {
    /// The group of each column, which may be none of this run's.
    pub of: &'a [u32],
    pub first: u32,
    pub count: usize,
}

/// The group of a column that no run carries.
pub const NO_GROUP: u32 = u32::MAX;

impl<'a> Groups<'a> {
    /// The runs that carry the groups `0..count`, `width` at a time.
    pub fn runs(of: &'a [u32], count: usize, width: usize) -> impl Iterator<Item = Self> {
        (0..count).step_by(width).map(move |first| Self {
            of,
            first: first as u32,
            count: width.min(count - first),
        })
    }

    /// At least `count` for a column that this run does not carry.
    #[inline]
    pub fn lane(&self, column: usize) -> usize {
        self.of[column].wrapping_sub(self.first) as usize
    }

    /// The sum of the unit vectors of one group.
    #[inline]
    pub fn sum(&self, lane: usize) -> impl Fn(usize) -> f64 {
        move |column| f64::from(self.lane(column) == lane)
    }

    /// The same with random weights.
    #[inline]
    pub fn mixture(&self, lane: usize) -> impl Fn(usize) -> f64 {
        move |column| {
            if self.lane(column) == lane {
                weight(column, 0)
            } else {
                0.0
            }
        }
    }
}

pub trait Products {
    fn shape(&self) -> (usize, usize);

    /// The matrix times a vector.
    fn push(&mut self, direction: &[f64]) -> Vec<f64>;

    fn can_pull(&self) -> bool {
        true
    }

    /// A vector times the matrix.
    fn pull(&mut self, weights: &[f64]) -> Vec<f64>;

    /// Sums each group's columns, and reads from those sums, which lie [`LANES`] to a row.
    fn read_sums(&mut self, groups: Groups<'_>, reads: &Reads, values: &mut Vec<f64>) {
        let (rows, columns) = self.shape();
        let mut sums = vec![[0.0; LANES]; rows];
        for lane in 0..groups.count {
            let direction: Vec<f64> = (0..columns).map(groups.sum(lane)).collect();
            set_lane(&mut sums, lane, &self.push(&direction));
        }
        reads.gather(sums.as_flattened(), values);
    }

    /// How many groups [`reached`](Self::reached) takes at once.
    fn width(&self) -> usize {
        LANES
    }

    /// For each group, the rows that have an entry in one of its columns.
    fn reached(&mut self, groups: Groups<'_>) -> Vec<Vec<usize>> {
        let columns = self.shape().1;
        let reached = |lane| {
            let direction: Vec<f64> = (0..columns).map(groups.mixture(lane)).collect();
            nonzero(&self.push(&direction))
        };
        (0..groups.count).map(reached).collect()
    }
}

pub fn set_lane(sums: &mut [[f64; LANES]], lane: usize, product: &[f64]) {
    for (row, &sum) in sums.iter_mut().zip(product) {
        row[lane] = sum;
    }
}

pub fn nonzero(numbers: &[f64]) -> Vec<usize> {
    (0..numbers.len())
        .filter(|&at| numbers[at] != 0.0)
        .collect()
}

/// The floats of a gradient, a slice at a time.
#[inline]
pub fn floats_of(gradient: &impl Leaves) -> Vec<f64> {
    struct Append(Vec<f64>);
    impl Visitor for Append {
        #[inline]
        fn scalar<F: Real>(&mut self, value: &F) {
            self.0.push(value.real_to_f64());
        }

        #[inline]
        fn slice<F: Real>(&mut self, values: &[F]) {
            self.0
                .extend(values.iter().map(|value| value.real_to_f64()));
        }
    }
    let mut floats = Append(Vec::new());
    gradient.visit_leaves(&mut floats);
    floats.0
}
