//! Std's own impls of `FromIterator`, which `collect` reaches where the crate has annotated ones too.

use crate::protocol::op::{self, operator_siblings};
use crate::protocol::{
    Call, Differentiable, Dual, Lend, LentShadow, Making, NoGradient, Pullback, Seq, Shadow,
    ShadowOf, Single, Sweep, Value, port,
};
use alloc::vec::{IntoIter, Vec};
use alloc::{boxed::Box, collections::VecDeque, rc::Rc};

type Items<T, K> = Seq<ShadowOf<T, K>>;

/// The sweep of items that stay in their order.
pub struct InOrder;

impl<S: Shadow> Sweep<S, (Value<S>, Value<NoGradient>)> for InOrder {
    #[inline]
    fn sweep(&self, seed: S, (items, _): (&mut S, &mut NoGradient), _: Call<'_>) {
        items.accumulate(seed);
    }
}

#[inline]
fn tangent<S: Shadow>(items: &mut (impl Lend<Value<S>> + ?Sized)) -> S {
    LentShadow::new(items, &port(&())).get().clone()
}

macro_rules! collections {
    ($($C:ty),*) => {$(
        operator_siblings! {
            impl[T: Differentiable,] $C: (IntoIter<T>, Making<op::FromIterator, $C>) -> $C, |items, _, tangents|
            reverse(Value<Items<T, Single>>, Value<NoGradient>) -> Items<T, Single>, InOrder {
                (items.collect(), Pullback::from_sweep((port(&()), port(&())), InOrder))
            }
            forward(Value<Items<T, K>>, Value<NoGradient>) -> Items<T, K> {
                (items.collect(), tangent(tangents.0))
            }
            second(Value<Items<T, Dual>>, Value<NoGradient>) -> Items<T, Dual>, InOrder {
                let pullback = Pullback::from_sweep((port(&()), port(&())), InOrder);
                (items.collect(), tangent(tangents.0), pullback)
            }
        }
    )*};
}
collections!(Vec<T>, VecDeque<T>, Box<[T]>, Rc<[T]>);
#[cfg(feature = "ndarray")]
collections!(ndarray::Array1<T>);
