//! Values and gradients as flat lists of floats, in field order.

use crate::protocol::{Kind, Leaves, Real, Visitor, chain, for_each_leaf};
use alloc::vec::Vec;

/// Replaces each float by `edit(position, float)`.
#[inline]
pub fn edit_leaves(gradient: &mut (impl Leaves + ?Sized), edit: impl FnMut(usize, f64) -> f64) {
    struct Editor<G> {
        position: usize,
        edit: G,
    }
    impl<G: FnMut(usize, f64) -> f64> Visitor for Editor<G> {
        fn scalar<F: Real>(&mut self, _: &F) {
            unreachable!("a gradient owns its floats");
        }

        #[inline]
        fn scalar_mut<F: Real>(&mut self, value: &mut F) {
            *value = F::real_from_f64((self.edit)(self.position, value.real_to_f64()));
            self.position += 1;
        }
    }
    gradient.visit_leaves_mut(&mut Editor { position: 0, edit });
}

/// The tangents that a rule has worked out lane by lane. No checksum can follow such a rule, so
/// for one they become NaN, which matches none.
#[inline]
pub fn from_lanes<K: Kind, G: Leaves>(mut tangents: G) -> G {
    if !K::HAS_SLOPES {
        edit_leaves(&mut tangents, |_, _| f64::NAN);
    }
    tangents
}

/// The tangents for a user's rule, which might never return from a NaN.
#[inline]
pub fn for_lanes<K: Kind, G: Leaves>(mut tangents: G) -> G {
    if !K::HAS_SLOPES {
        edit_leaves(&mut tangents, |_, _| 1.0);
    }
    tangents
}

/// The unit vector along one float, in the shape of `zero`.
pub fn axis<G: Clone + Leaves>(zero: &G, position: usize) -> G {
    let mut axis = zero.clone();
    edit_leaves(&mut axis, |at, _| f64::from(at == position));
    axis
}

pub fn flatten(value: &(impl Leaves + ?Sized)) -> Vec<f64> {
    let mut floats = Vec::new();
    for_each_leaf(value, |float| floats.push(float));
    floats
}

/// The inner product, with the zero rule.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| chain(a, b)).sum()
}

/// A hash of the floats, in which all NaNs are alike.
#[inline]
pub(crate) fn fingerprint(value: &(impl Leaves + ?Sized)) -> u64 {
    let mut hash = 1_u64;
    for_each_leaf(value, |float| {
        let bits = if float.is_nan() {
            u64::MAX
        } else {
            float.to_bits()
        };
        hash = (hash.rotate_left(23) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    });
    hash
}
