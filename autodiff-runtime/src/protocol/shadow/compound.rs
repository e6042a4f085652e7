//! The shadows of arrays, tuples, `Option` and `Result`.

use super::flow::inert_when_parts_are;
use super::{Flow, InertShadow, NoGradient, Shadow, Tracked, nothing};
use crate::protocol::Pair;
use core::array;

impl<S, const N: usize> Tracked for [S; N] {}
inert_when_parts_are!([S: InertShadow, const N: usize] [S; N]);

impl<S: Shadow, const N: usize> Shadow for [S; N] {
    const INERT: bool = S::INERT;

    #[inline]
    fn zero() -> Self {
        array::from_fn(|_| S::zero())
    }
    #[inline]
    fn accumulate(&mut self, other: Self) {
        self.iter_mut()
            .zip(other)
            .for_each(|(sum, item)| sum.accumulate(item));
    }
    #[inline]
    fn scale(&mut self, by: Pair<f64>) {
        self.iter_mut().for_each(|item| item.scale(by));
    }
    #[cfg(feature = "inspect")]
    fn list_numbers(&mut self, collector: &mut impl crate::protocol::Collector) {
        collector.items(self);
    }
    #[inline(always)]
    fn swap_with_seq(&mut self, other: &mut dyn core::any::Any) -> bool {
        let seq = other.downcast_mut::<super::Seq<S>>();
        seq.map(|seq| self.swap_with_slice(&mut seq.grown(N)[..N]))
            .is_some()
    }
}

macro_rules! tuple_shadow {
    ($($index:tt $S:ident $_other:ident)*) => {
        impl<$($S),*> Tracked for ($($S,)*) {}
        inert_when_parts_are!([$($S: InertShadow),*] ($($S,)*));

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($S: Shadow),*> Shadow for ($($S,)*) {
            const INERT: bool = true $(&& $S::INERT)*;

            #[inline]
            fn zero() -> Self { ($($S::zero(),)*) }
            #[inline]
            fn accumulate(&mut self, other: Self) { $(self.$index.accumulate(other.$index);)* }
            #[cfg(feature = "inspect")]
            fn list_numbers(&mut self, collector: &mut impl crate::protocol::Collector) { $(collector.shadow(crate::protocol::Segment::Field(stringify!($index)), &mut self.$index);)* }
            #[inline]
            fn scale(&mut self, by: Pair<f64>) { $(self.$index.scale(by);)* }
        }
    };
}
for_each_arity!(tuple_shadow);

/// The shadow of an `Option` or a `Result`: that of the payload of `Some` or `Ok`.
#[derive(Clone, Debug, PartialEq)]
pub struct Maybe<S>((S,));

impl<S> Maybe<S> {
    #[inline]
    pub fn new(payload: S) -> Self {
        Self((payload,))
    }
    #[inline]
    pub fn payload(&mut self) -> &mut S {
        &mut self.0.0
    }
    #[inline]
    pub fn into_payload(self) -> S {
        self.0.0
    }
}

#[allow(non_snake_case, reason = "named after the variants")]
impl<S> Maybe<S> {
    #[inline]
    pub fn as_Some(&mut self) -> &mut (S,) {
        &mut self.0
    }
    #[inline]
    pub fn as_Ok(&mut self) -> &mut (S,) {
        &mut self.0
    }
    #[inline]
    pub fn as_Err(&mut self) -> &mut NoGradient {
        nothing()
    }
}

impl<S> Tracked for Maybe<S> {}
inert_when_parts_are!([S: InertShadow] Maybe<S>);

impl<S: Shadow> Shadow for Maybe<S> {
    const INERT: bool = S::INERT;

    #[inline]
    fn zero() -> Self {
        Self::new(S::zero())
    }
    #[inline]
    fn accumulate(&mut self, other: Self) {
        self.0.accumulate(other.0);
    }
    #[inline]
    fn scale(&mut self, by: Pair<f64>) {
        self.0.scale(by);
    }
    #[cfg(feature = "inspect")]
    fn list_numbers(&mut self, collector: &mut impl crate::protocol::Collector) {
        collector.shadow(crate::protocol::Segment::Index(0), self.payload());
    }
}
