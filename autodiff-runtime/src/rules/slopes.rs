//! The partial derivatives that a rule returns.

use super::constant;
use crate::protocol::{Chain, Ratio, chain};

/// A slope that needs no division, in a row whose others may.
#[inline]
pub(super) fn undivided<X: super::Smooth>(slope: X) -> Ratio<X> {
    Ratio(slope, constant(1.0))
}

/// What a rule returns.
pub trait Slopes<N, const COUNT: usize> {
    /// `number` times each partial derivative.
    fn each_times(self, number: N) -> [N; COUNT];
}

macro_rules! slopes {
    ($($count:literal: $($index:tt $P:ident),+;)*) => {$(
        impl<N: Copy $(+ Chain<$P>)+, $($P),+> Slopes<N, $count> for ($($P,)+) {
            #[inline(always)]
            fn each_times(self, number: N) -> [N; $count] {
                [$(chain::<N, $P>(number, self.$index)),+]
            }
        }
    )*};
}
slopes! {
    1: 0 P;
    2: 0 P, 1 Q;
    3: 0 P, 1 Q, 2 R;
}
