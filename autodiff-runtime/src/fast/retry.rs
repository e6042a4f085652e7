//! Taking back a backward sweep that multiplied without the zero rule, and met an infinity or a NaN.

use crate::entry::edit_leaves;
use crate::{Buffer, Leaves, Real, Visitor};

/// What a gradient's buffer held before the sweep. Empty if that was all zeros.
pub struct Earlier(Buffer<f64>);

impl Earlier {
    #[inline(always)]
    pub fn of(gradient: &(impl Leaves + ?Sized)) -> Self {
        let mut earlier = Self(Buffer::new());
        if magnitude(gradient) != 0.0 {
            gradient.visit_leaves(&mut earlier);
        }
        earlier
    }

    // Inlined, so that a short gradient can stay in registers.
    #[inline(always)]
    pub fn restore(self, gradient: &mut (impl Leaves + ?Sized)) {
        edit_leaves(gradient, |at, _| self.0.get(at).copied().unwrap_or(0.0));
    }
}

impl Visitor for Earlier {
    #[inline(always)]
    fn scalar<F: Real>(&mut self, value: &F) {
        self.0.push(value.real_to_f64());
    }

    #[inline(always)]
    fn slice<F: Real>(&mut self, values: &[F]) {
        self.0
            .extend_with(values.len(), |at| values[at].real_to_f64());
    }
}

#[inline(always)]
pub fn is_spoilt(gradient: &(impl Leaves + ?Sized)) -> bool {
    !magnitude(gradient).is_finite()
}

/// The sum of the absolute values.
#[inline(always)]
fn magnitude(gradient: &(impl Leaves + ?Sized)) -> f64 {
    let mut magnitude = Magnitude(0.0);
    gradient.visit_leaves(&mut magnitude);
    magnitude.0
}

struct Magnitude(f64);

impl Visitor for Magnitude {
    #[inline(always)]
    fn scalar<F: Real>(&mut self, value: &F) {
        self.0 += value.abs().real_to_f64();
    }

    #[inline(always)]
    fn slice<F: Real>(&mut self, values: &[F]) {
        const LANES: usize = 16;
        let (runs, rest) = values.as_chunks::<LANES>();
        if !runs.is_empty() {
            let mut sums = [F::zero(); LANES];
            for run in runs {
                for lane in 0..LANES {
                    sums[lane] += run[lane].abs();
                }
            }
            sums.iter().for_each(|sum| self.scalar(sum));
        }
        rest.iter().for_each(|value| self.scalar(value));
    }
}
