//! What `#[derive(Differentiable)]` builds on.

use crate::protocol::{
    Differentiable, Leaves, Pair, Real, Shadow, Single, Tracked, check_shape, edit_leaves,
    shadow_of,
};
use alloc::boxed::Box;

/// A shadow that is allocated on first use, so that the zero of a recursive type is finite.
#[derive(Clone)]
pub struct Lazy<S>(Option<Box<S>>);

impl<S: Shadow> Lazy<S> {
    #[inline]
    pub fn force(&mut self) -> &mut S {
        self.0.get_or_insert_with(|| Box::new(S::zero()))
    }
}

impl<S> Tracked for Lazy<S> {}

impl<S: Shadow> Shadow for Lazy<S> {
    const INERT: bool = false;

    #[inline]
    fn zero() -> Self {
        Self(None)
    }

    fn accumulate(&mut self, other: Self) {
        match (&mut self.0, other.0) {
            (Some(sum), Some(other)) => sum.accumulate(*other),
            (None, other) => self.0 = other,
            (_, None) => {}
        }
    }

    #[cfg(feature = "inspect")]
    fn list_numbers(&mut self, collector: &mut impl crate::protocol::Collector) {
        if let Some(shadow) = &mut self.0 {
            shadow.list_numbers(collector);
        }
    }

    fn scale(&mut self, by: Pair<f64>) {
        if let Some(shadow) = &mut self.0 {
            shadow.scale(by);
        }
    }
}

/// A derived enum, or a reference to one.
pub trait Variants {
    fn variant_name(&self) -> &'static str;
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<T: Variants + ?Sized> Variants for $reference {
            #[inline]
            fn variant_name(&self) -> &'static str { T::variant_name(self) }
        }
    )*};
}
references!(&T, &mut T);

/// `zero_gradient` for a gradient, which is its own gradient type.
pub fn zeroed<G: Clone + Leaves>(gradient: &G) -> G {
    let mut zero = gradient.clone();
    edit_leaves(&mut zero, |_, _| 0.0);
    zero
}

/// `add_scaled` for a gradient. Going through the shadow asks nothing of the types of its fields.
#[track_caller]
pub fn add_to_gradient<G: Differentiable<Gradient = G>>(
    sum: &mut G,
    gradient: &G,
    scale: impl Real,
) {
    check_shape("gradient", "self", sum, gradient);
    let mut shadow = shadow_of::<G, Single>(gradient);
    shadow.scale(Pair::new(scale.real_to_f64(), 0.0));
    G::read_lane::<Single>(sum, &mut shadow, 0);
}

/// A field without floats and without a mark. Its type may not be `Leaves`, and then it is passed over.
pub mod unmarked {
    use crate::protocol::{Leaves, Segment, Visitor};

    pub struct Unmarked<R>(pub R);

    pub trait OfferLeaves {
        fn offer(self, segment: Segment, visitor: &mut impl Visitor);
    }

    impl<T: Leaves + ?Sized> OfferLeaves for Unmarked<&T> {
        #[inline]
        fn offer(self, segment: Segment, visitor: &mut impl Visitor) {
            visitor.unmarked(segment, self.0);
        }
    }

    impl<T: Leaves + ?Sized> OfferLeaves for Unmarked<&mut T> {
        #[inline]
        fn offer(self, segment: Segment, visitor: &mut impl Visitor) {
            visitor.unmarked_mut(segment, self.0);
        }
    }

    pub trait OfferNothing {
        #[inline]
        fn offer(&self, _: Segment, _: &mut impl Visitor) {}
    }

    impl<R> OfferNothing for Unmarked<R> {}
}
