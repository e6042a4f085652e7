//! Showing the floats of a value whose type is hidden. A `Visitor` is generic, so no vtable holds one.

use crate::memory::{is_type, retyped};
use crate::protocol::{Leaves, Real, Segment, Visitor};

pub trait AnyLeaves {
    fn show(&self, visitor: Relay<'_>);
    fn show_mut(&mut self, visitor: Relay<'_>);
}

impl<T: Leaves> AnyLeaves for T {
    fn show(&self, mut visitor: Relay<'_>) {
        self.visit_leaves(&mut visitor);
    }
    fn show_mut(&mut self, mut visitor: Relay<'_>) {
        self.visit_leaves_mut(&mut visitor);
    }
}

/// Passes on to another visitor all that does not only concern files.
pub struct Relay<'a>(&'a mut dyn AnyVisitor);

pub fn relay_to(visitor: &mut impl Visitor) -> Relay<'_> {
    assert!(
        visitor.accepts_bare_parameters(),
        "a parameter file cannot hold a trait object: save the values of the types behind it"
    );
    Relay(visitor)
}

enum Floats<'a, F> {
    Scalar(&'a F),
    ScalarMut(&'a mut F),
    Slice(&'a [F]),
    SliceMut(&'a mut [F]),
    Tensor(&'a [usize], &'a [F]),
}

impl<F: Real> Floats<'_, F> {
    fn show(self, visitor: &mut impl Visitor) {
        match self {
            Self::Scalar(value) => visitor.scalar(value),
            Self::ScalarMut(value) => visitor.scalar_mut(value),
            Self::Slice(values) => visitor.slice(values),
            Self::SliceMut(values) => visitor.slice_mut(values),
            Self::Tensor(shape, values) => visitor.tensor(shape, values),
        }
    }

    fn relay(self, to: &mut Relay<'_>) {
        match is_type::<F, f32>() {
            true => to.0.singles(retyped(self)),
            false => to.0.doubles(retyped(self)),
        }
    }
}

trait AnyVisitor {
    fn singles(&mut self, floats: Floats<'_, f32>);
    fn doubles(&mut self, floats: Floats<'_, f64>);
    fn step_in(&mut self, segment: Segment);
    fn step_out(&mut self);
}

impl<V: Visitor> AnyVisitor for V {
    fn singles(&mut self, floats: Floats<'_, f32>) {
        floats.show(self);
    }
    fn doubles(&mut self, floats: Floats<'_, f64>) {
        floats.show(self);
    }
    fn step_in(&mut self, segment: Segment) {
        self.enter(segment);
    }
    fn step_out(&mut self) {
        self.leave();
    }
}

impl Visitor for Relay<'_> {
    fn scalar<F: Real>(&mut self, value: &F) {
        Floats::Scalar(value).relay(self);
    }
    fn scalar_mut<F: Real>(&mut self, value: &mut F) {
        Floats::ScalarMut(value).relay(self);
    }
    fn slice<F: Real>(&mut self, values: &[F]) {
        Floats::Slice(values).relay(self);
    }
    fn slice_mut<F: Real>(&mut self, values: &mut [F]) {
        Floats::SliceMut(values).relay(self);
    }
    fn tensor<F: Real>(&mut self, shape: &[usize], values: &[F]) {
        Floats::Tensor(shape, values).relay(self);
    }
    fn enter(&mut self, segment: Segment) {
        self.0.step_in(segment);
    }
    fn leave(&mut self) {
        self.0.step_out();
    }
}
