//! The differentiated parameters of an entry point, as one value.

use crate::protocol::{Differentiable, Kind, Leaves, Shadow};
use core::marker::PhantomData;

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
