//! What an operation says about its derivatives.

use super::{Along, Coefficient};

/// The floats of one call, as far as its rule reads them.
pub struct Point<'a, X> {
    /// The position of the one that the rule is asked about.
    pub operand: usize,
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
    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]);
    /// Its transpose times an adjoint of the result.
    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]);

    fn overwritten(&self, _each: impl FnMut(usize)) {}
}

/// `push` and `pull` of a rule that lists the entries of its Jacobian: the body calls
/// `entry(position in the operand, position in the result, partial derivative)`.
/// The partial derivative is an `X`, unless `entry` is given another type.
macro_rules! entries {
    (|$this:ident, $at:pat_param, $entry:ident| $body:expr) => {
        entries!(|$this, $at, $entry: X| $body);
    };
    (|$this:ident, $at:pat_param, $entry:ident: $Slope:ty| $body:expr) => {
        #[inline]
        fn push<X: Coefficient, N: Along<X>>(&$this, $at: &Point<X>, tangent: &[N], sum: &mut [N]) {
            let mut sums = Sums::new(sum, tangent.len());
            let mut $entry = |from: usize, to: usize, partial: $Slope| sums.add(to, tangent[from].chain(partial));
            $body;
            sums.finish();
        }

        #[inline]
        fn pull<X: Coefficient, N: Along<X>>(&$this, $at: &Point<X>, seed: &[N], sum: &mut [N]) {
            let mut sums = Sums::new(sum, seed.len());
            let mut $entry = |from: usize, to: usize, partial: $Slope| sums.add(from, seed[to].chain(partial));
            $body;
            sums.finish();
        }
    };
}
pub(crate) use entries;
