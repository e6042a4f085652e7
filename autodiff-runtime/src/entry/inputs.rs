//! Between gradients, which users see, and shadows, which siblings work on.

use crate::{Differentiable, Kind, Leaves, Shadow, for_each_leaf};
use core::marker::PhantomData;

/// A shadow that holds `gradient` in its first lane.
#[inline]
pub fn shadow_of<X: Differentiable + ?Sized, K: Kind>(gradient: &X::Gradient) -> X::Shadow<K> {
    let mut shadow = Shadow::zero();
    X::write_lane::<K>(gradient, &mut shadow, 0);
    shadow
}

/// One lane of `shadow`, added to `zero`, which gives the shape.
#[inline]
pub fn gradient_in<X: Differentiable + ?Sized, K: Kind>(
    mut zero: X::Gradient,
    shadow: &mut X::Shadow<K>,
    lane: usize,
) -> X::Gradient {
    X::read_lane::<K>(&mut zero, shadow, lane);
    zero
}

/// Whether any lane of `shadow` holds something, where `zero` gives the shape.
pub fn is_nonzero<X: Differentiable + ?Sized, K: Kind>(
    zero: &X::Gradient,
    shadow: &mut X::Shadow<K>,
) -> bool {
    let mut found = false;
    for lane in 0..K::LANES {
        for_each_leaf(&gradient_in::<X, K>(zero.clone(), shadow, lane), |leaf| {
            found |= leaf != 0.0
        });
    }
    found
}

/// A list of parameter types, whose gradients and shadows are nested pairs: `(a, (b, ()))`.
pub trait Inputs {
    type Gradients: Clone + Leaves;
    type Shadows<K: Kind>: Shadow;

    fn write_lane<K: Kind>(
        gradients: &Self::Gradients,
        shadows: &mut Self::Shadows<K>,
        lane: usize,
    );
    fn read_lane<K: Kind>(
        gradients: &mut Self::Gradients,
        shadows: &mut Self::Shadows<K>,
        lane: usize,
    );
}

/// A parameter of type `X`, followed by the list `Rest`.
pub struct Input<X: ?Sized, Rest>(PhantomData<Rest>, PhantomData<X>);

impl Inputs for () {
    type Gradients = ();
    type Shadows<K: Kind> = ();

    fn write_lane<K: Kind>(_: &(), _: &mut (), _: usize) {}
    fn read_lane<K: Kind>(_: &mut (), _: &mut (), _: usize) {}
}

impl<X: Differentiable + ?Sized, Rest: Inputs> Inputs for Input<X, Rest> {
    type Gradients = (X::Gradient, Rest::Gradients);
    type Shadows<K: Kind> = (X::Shadow<K>, Rest::Shadows<K>);

    #[inline]
    fn write_lane<K: Kind>(
        gradients: &Self::Gradients,
        shadows: &mut Self::Shadows<K>,
        lane: usize,
    ) {
        X::write_lane::<K>(&gradients.0, &mut shadows.0, lane);
        Rest::write_lane::<K>(&gradients.1, &mut shadows.1, lane);
    }

    #[inline]
    fn read_lane<K: Kind>(
        gradients: &mut Self::Gradients,
        shadows: &mut Self::Shadows<K>,
        lane: usize,
    ) {
        X::read_lane::<K>(&mut gradients.0, &mut shadows.0, lane);
        Rest::read_lane::<K>(&mut gradients.1, &mut shadows.1, lane);
    }
}
