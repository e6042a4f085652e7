//! Operations that only copy and add up floats.

use crate::integrations::dense::names::*;

/// Adds `scale` times the operand at each of `from` to the result at the same one of `to`.
pub struct Moves {
    pub count: usize,
    pub from: Positions,
    pub to: Positions,
    pub scale: f64,
}

impl Moves {
    /// The floats of the result are those of the operand at `from`.
    #[inline]
    pub fn gather(count: usize, from: Positions) -> Self {
        Self {
            count,
            from,
            to: Positions::IN_ORDER,
            scale: 1.0,
        }
    }

    /// The floats of the operand add up at `to` in the result.
    #[inline]
    pub fn scatter(count: usize, to: Positions) -> Self {
        Self {
            count,
            from: Positions::IN_ORDER,
            to,
            scale: 1.0,
        }
    }

    #[inline]
    pub fn copy(count: usize) -> Self {
        Self::gather(count, Positions::IN_ORDER)
    }

    #[inline]
    pub fn sum(count: usize) -> Self {
        Self::scatter(count, Positions::ALL_FIRST)
    }

    #[inline]
    pub fn divided(self, by: usize) -> Self {
        Self {
            scale: 1.0 / by as f64,
            ..self
        }
    }

    /// Overwrites the first operand, at the positions that this gathers, with the other at `from`.
    #[inline]
    pub fn stored(self, from: Positions) -> Store {
        Store(Self {
            from,
            to: self.from,
            ..self
        })
    }
}

/// A result with the rule that gathers its floats. `from` runs once the plain method has accepted the arguments.
#[inline]
pub fn gathered<F, T: Dense<F>>(result: T, from: impl FnOnce(&T) -> Positions) -> (T, Moves) {
    let rule = Moves::gather(result.layout().count(), from(&result));
    (result, rule)
}

#[inline]
pub fn copied<F, T: Dense<F>>(result: T) -> (T, Moves) {
    gathered(result, |_| Positions::IN_ORDER)
}

impl DenseRule for Moves {
    const READS_OPERANDS: bool = false;

    entries!(|self, _, entry| for k in 0..self.count {
        entry(self.from.at(k), self.to.at(k), constant(self.scale));
    });
}

pub struct Store(Moves);

impl DenseRule for Store {
    const READS_OPERANDS: bool = false;
    const KEEPS_FIRST: bool = true;

    entries!(|self, _, entry| for k in 0..self.0.count {
        entry(self.0.from.at(k), self.0.to.at(k), constant(1.0));
    });

    #[inline]
    fn overwritten(&self, mut each: impl FnMut(usize)) {
        (0..self.0.count).for_each(|k| each(self.0.to.at(k)));
    }
}

/// Each operand is one float of the result, at the position of its own number.
pub struct Placed(pub Positions);

impl DenseRule for Placed {
    const READS_OPERANDS: bool = false;

    entries!(|self, at, entry| entry(0, self.0.at(at.operand), constant(1.0)));
}
