//! From all the floats of a value to one.

use crate::integrations::dense::names::*;
use alloc::vec::Vec;

/// The product of all floats. It divides by none, as some may be zero.
pub struct Multiplied;

impl DenseRule for Multiplied {
    entries!(|self, at, entry| {
        let factors = at.operands[0];
        let so_far =
            |product: &mut X, &factor: &X| Some(core::mem::replace(product, product.times(factor)));
        let before: Vec<X> = factors.iter().scan(constant(1.0), so_far).collect();
        let after = factors.iter().rev().scan(constant(1.0), so_far);
        for (k, after) in (0..factors.len()).rev().zip(after) {
            entry(k, 0, before[k].times(after));
        }
    });
}
