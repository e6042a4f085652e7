//! Taking back a backward sweep that multiplied without the zero rule, and met an infinity or a NaN.

use crate::memory::Buffer;
use crate::protocol::{Leaves, Real, Visitor, edit_leaves};

/// What a gradient's buffer held before the sweep. Empty if that was all zeros.
pub struct Earlier(Buffer<f64>);

impl Earlier {
    #[inline(always)]
    pub fn of(gradient: &(impl Leaves + ?Sized)) -> Self {
        let mut earlier = Self(Buffer::new());
        if any::<false>(gradient) {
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
    any::<true>(gradient)
}

/// Whether a float is infinite or NaN, or if not `SPOILT`, other than zero.
#[inline(always)]
fn any<const SPOILT: bool>(gradient: &(impl Leaves + ?Sized)) -> bool {
    let mut any = Any::<SPOILT>(0);
    gradient.visit_leaves(&mut any);
    // The sign of a zero does not count.
    any.0 << 1 != 0
}

/// The union of the floats' bits, which takes fewer instructions than comparing them.
struct Any<const SPOILT: bool>(u64);

impl<const SPOILT: bool> Visitor for Any<SPOILT> {
    #[inline(always)]
    fn scalar<F: Real>(&mut self, value: &F) {
        self.slice(core::slice::from_ref(value));
    }

    /// Does not stop early, so that it runs in lanes.
    #[inline(always)]
    fn slice<F: Real>(&mut self, values: &[F]) {
        // Zero times a float is zero unless that is infinite or NaN.
        let tested = |value: F| if SPOILT { value * F::zero() } else { value };
        self.0 |= values
            .iter()
            .fold(0, |any, &value| any | tested(value).real_to_f64().to_bits());
    }
}
