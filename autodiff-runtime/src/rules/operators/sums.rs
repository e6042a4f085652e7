//! Std's own impls of `Sum` for floats, which generic code reaches through its bound.

use crate::protocol::op::{self, operator_siblings};
use crate::protocol::{
    Call, Lend, LentShadow, Making, NoGradient, Pair, Pullback, Seq, Shadow, Sweep, Value, port,
};
use alloc::vec::IntoIter;

/// The sweep of a sum of so many terms.
pub struct Terms(usize);

impl<N: Shadow + Copy> Sweep<N, (Value<Seq<N>>, Value<NoGradient>)> for Terms {
    #[inline]
    fn sweep(&self, seed: N, (terms, _): (&mut Seq<N>, &mut NoGradient), _: Call<'_>) {
        for term in terms.grown(self.0) {
            term.accumulate(seed);
        }
    }
}

#[inline]
fn tangent<N: Shadow + Copy>(terms: &mut (impl Lend<Value<Seq<N>>> + ?Sized), count: usize) -> N {
    let mut total = N::zero();
    for term in LentShadow::new(terms, &port(&())).get().grown(count) {
        total.accumulate(*term);
    }
    total
}

macro_rules! sums {
    ($($F:ty: $Term:ty;)*) => {$(
        operator_siblings! {
            impl[] $F: (IntoIter<$Term>, Making<op::Sum, $F>) -> $F, |terms, _, tangents|
            reverse(Value<Seq<$F>>, Value<NoGradient>) -> $F, Terms {
                let count = terms.len();
                (terms.sum(), Pullback::from_sweep((port(&()), port(&())), Terms(count)))
            }
            forward(Value<Seq<K::Of<$F>>>, Value<NoGradient>) -> K::Of<$F> {
                let count = terms.len();
                (terms.sum(), tangent(tangents.0, count))
            }
            second(Value<Seq<Pair<$F>>>, Value<NoGradient>) -> Pair<$F>, Terms {
                let count = terms.len();
                let pullback = Pullback::from_sweep((port(&()), port(&())), Terms(count));
                (terms.sum(), tangent(tangents.0, count), pullback)
            }
        }
    )*};
}

sums! {
    f32: f32;
    f32: &f32;
    f64: f64;
    f64: &f64;
}
