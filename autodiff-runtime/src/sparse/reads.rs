//! Copying a matrix's entries out of one product.

use crate::protocol::Real;
use alloc::vec::Vec;

/// Places in the product, and the entries that they hold. The entries ascend.
#[derive(Clone, Default)]
pub struct Reads {
    from: Vec<u32>,
    to: Vec<u32>,
}

impl Reads {
    pub fn push(&mut self, from: usize, to: usize) {
        let narrow = |position| {
            u32::try_from(position)
                .expect("a sparse derivative has fewer than 2³² entries and 2²⁹ rows")
        };
        self.from.push(narrow(from));
        self.to.push(narrow(to));
    }

    /// `values` grows until it has the last of these entries.
    #[inline]
    pub fn gather<F: Real>(&self, product: &[F], values: &mut Vec<f64>) {
        let end = self.to.last().map_or(0, |&last| last as usize + 1);
        let found = (self.from.iter()).map(|&from| product[from as usize].real_to_f64());
        // One product often holds all entries, and so in their order.
        if values.is_empty() && end == self.to.len() {
            return values.extend(found);
        }
        values.resize(end.max(values.len()), 0.0);
        for (&to, value) in self.to.iter().zip(found) {
            values[to as usize] = value;
        }
    }
}
