//! Arrays, matrices and complex numbers as flat lists of floats.
//!
//! A type gives its [`Layout`], and an operation its [`DenseRule`]. The siblings of all three modes
//! follow from those: second order runs the same rule on floats that carry tangents.

#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod building;
mod layout;
mod operands;
mod operators;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub(crate) mod parts;
mod positions;
pub mod rules;
mod siblings;
mod step;
mod sums;

pub use layout::*;
pub use operands::*;
pub use operators::*;
pub use positions::Positions;
pub use siblings::*;
pub use step::*;
pub use sums::Sums;

use crate::protocol::Shadow;
use crate::rules::{Scaled, Smooth};
use core::ops::{Add, Neg, Sub};

/// The shadow of one float.
pub trait Cell:
    Shadow + Copy + Add<Output = Self> + Sub<Output = Self> + Neg<Output = Self>
{
}

impl<N: Shadow + Copy + Add<Output = N> + Sub<Output = N> + Neg<Output = N>> Cell for N {}

/// A tangent or an adjoint, which coefficients of type `X` multiply.
pub trait Along<X>: Cell + Scaled<X> {}

impl<X, N: Cell + Scaled<X>> Along<X> for N {}

/// A float, or one with its tangent.
pub trait Coefficient: Smooth + Along<Self> {}

impl<X: Smooth + Along<X>> Coefficient for X {}

/// The floats of one call, as far as its rule reads them.
pub struct Point<'a, X> {
    pub operands: &'a [&'a [X]],
    pub result: &'a [X],
}

/// The Jacobian of one call, by operand. Both methods add into `sum`.
pub trait DenseRule: 'static {
    const READS_OPERANDS: bool = true;
    const READS_RESULT: bool = false;
    /// Whether the first operand is changed in place, and keeps its derivative where it is not
    /// [`overwritten`](Self::overwritten). The rule is then not asked about it.
    const KEEPS_FIRST: bool = false;

    /// The Jacobian times a tangent of the operand.
    fn push<X: Coefficient, N: Along<X>>(
        &self,
        operand: usize,
        at: &Point<X>,
        tangent: &[N],
        sum: &mut [N],
    );
    /// Its transpose times an adjoint of the result.
    fn pull<X: Coefficient, N: Along<X>>(
        &self,
        operand: usize,
        at: &Point<X>,
        seed: &[N],
        sum: &mut [N],
    );

    fn overwritten(&self, _each: impl FnMut(usize)) {}
}

/// `push` and `pull` of a rule that lists the entries of its Jacobian: the body calls
/// `entry(position in the operand, position in the result, partial derivative)`.
/// The partial derivative is an `X`, unless `entry` is given another type.
macro_rules! entries {
    (|$this:ident, $operand:pat_param, $at:pat_param, $entry:ident| $body:expr) => {
        entries!(|$this, $operand, $at, $entry: X| $body);
    };
    (|$this:ident, $operand:pat_param, $at:pat_param, $entry:ident: $Slope:ty| $body:expr) => {
        #[inline]
        fn push<X: Coefficient, N: Along<X>>(&$this, $operand: usize, $at: &Point<X>, tangent: &[N], sum: &mut [N]) {
            let mut sums = Sums::new(sum, tangent.len());
            let mut $entry = |from: usize, to: usize, partial: $Slope| sums.add(to, tangent[from].chain(partial));
            $body;
            sums.finish();
        }

        #[inline]
        fn pull<X: Coefficient, N: Along<X>>(&$this, $operand: usize, $at: &Point<X>, seed: &[N], sum: &mut [N]) {
            let mut sums = Sums::new(sum, seed.len());
            let mut $entry = |from: usize, to: usize, partial: $Slope| sums.add(from, seed[to].chain(partial));
            $body;
            sums.finish();
        }
    };
}
pub(crate) use entries;
