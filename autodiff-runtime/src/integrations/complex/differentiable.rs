//! The gradient and the shadow of a complex number.

use crate::integrations::dense::names::*;
use crate::protocol::{Differentiable, Leaves, Number, Record, Segment, Tracked, Visitor};
use alloc::boxed::Box;
use num_complex::Complex;

/// The shadows of the real and the imaginary part.
#[derive(Clone)]
pub struct Parts<S>([S; 2]);

impl<S> Parts<S> {
    #[inline]
    pub fn field_re(&mut self) -> &mut S {
        &mut self.0[0]
    }
    #[inline]
    pub fn field_im(&mut self) -> &mut S {
        &mut self.0[1]
    }
}

impl<S> Tracked for Parts<S> {}
impl<S> Record for Parts<S> {}

/// It has the lanes of its real part, so that a float converts into it.
impl<S: Shadow> Shadow for Parts<S> {
    const INERT: bool = false;
    const LANES: usize = S::LANES;

    #[inline]
    fn zero() -> Self {
        Self(Shadow::zero())
    }
    #[inline]
    fn accumulate(&mut self, other: Self) {
        self.0.accumulate(other.0);
    }
    #[inline]
    fn scale(&mut self, by: Pair<f64>) {
        self.0.scale(by);
    }
    #[inline]
    fn lane_as_f64(&self, lane: usize) -> f64 {
        self.0[0].lane_as_f64(lane)
    }
    #[inline]
    fn set_lane_from_f64(&mut self, lane: usize, value: f64) {
        self.0[0].set_lane_from_f64(lane, value);
    }
}

impl<F: Real> Differentiable for Complex<F> {
    type Gradient = Self;
    type Shadow<K: Kind> = Parts<K::Of<F>>;

    #[inline]
    fn zero_gradient(&self) -> Self {
        Self::default()
    }
    #[inline]
    fn add_scaled(&mut self, gradient: &Self, scale: impl Real) {
        let step = gradient * F::real_from_f64(scale.real_to_f64());
        self.re += step.re;
        self.im += step.im;
    }
    fn copy_by_parts(&self) -> Option<Box<Self>> {
        Some(Box::new(*self))
    }
    #[inline]
    fn write_lane<K: Kind>(gradient: &Self, Parts([re, im]): &mut Self::Shadow<K>, lane: usize) {
        (*re.lane_mut(lane), *im.lane_mut(lane)) = (gradient.re, gradient.im);
    }
    #[inline]
    fn read_lane<K: Kind>(gradient: &mut Self, Parts([re, im]): &mut Self::Shadow<K>, lane: usize) {
        gradient.re += re.lane(lane);
        gradient.im += im.lane(lane);
    }
}

impl<F: Real> Leaves for Complex<F> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        for (name, part) in [("re", &self.re), ("im", &self.im)] {
            visitor.enter(Segment::Field(name));
            visitor.scalar(part);
            visitor.leave();
        }
    }

    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        for (name, part) in [("re", &mut self.re), ("im", &mut self.im)] {
            visitor.enter(Segment::Field(name));
            visitor.scalar_mut(part);
            visitor.leave();
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cartesian;

/// A tuple of two floats.
#[derive(Clone, Copy)]
pub struct Two;

layout!([] Cartesian: Parts<N>, [N; 2], |self| (2, Shadow::zero()), |parts, visit| visit(&mut parts.0));

layout!([] Two: (N, N), [N; 2], |self| (2, Shadow::zero()), |pair, visit| {
    let mut cells = (*pair).into();
    visit(<[N; 2]>::as_mut_slice(&mut cells));
    *pair = cells.into();
});

dense! {
    [] Complex<F>: Cartesian, |_z| Cartesian, |floats| floats.copy_from_slice(&[_z.re, _z.im]);
    [] (F, F): Two, |_pair| Two, |floats| floats.copy_from_slice(&[_pair.0, _pair.1]);
}
