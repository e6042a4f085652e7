//! A run of floats for each lane, which a loop steps through.

use super::{Isa, in_registers};
use crate::memory::{Abreast, rarely};
use crate::protocol::Real;

pub struct Rows<'r, F, const N: usize> {
    present: Abreast<'r, F, N>,
    sequences: [&'r [F]; N],
    starts: [usize; N],
}

impl<'r, F: Real, const N: usize> Rows<'r, F, N> {
    #[inline(always)]
    pub fn new(sequences: [&'r [F]; N], starts: [usize; N]) -> Self {
        let (mut rests, mut lane) = (sequences, 0);
        while lane < N {
            rests[lane] = rests[lane].get(starts[lane]..).unwrap_or(&[]);
            lane += 1;
        }
        Self {
            present: Abreast::new(rests),
            sequences,
            starts,
        }
    }

    /// Has zeros for the floats that are missing.
    #[inline(always)]
    pub fn column(&self, isa: Isa, turn: usize) -> [F; N] {
        if turn < self.present.shortest() {
            return in_registers(isa, self.present.at(turn));
        }
        let (sequences, starts) = (self.sequences, self.starts);
        let float = move |lane: usize| {
            let own = sequences[lane].get(starts[lane].wrapping_add(turn));
            own.map_or(F::zero(), |own| *own)
        };
        in_registers(isa, rarely(move || core::array::from_fn(float)))
    }
}
