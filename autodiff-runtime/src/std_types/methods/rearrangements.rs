//! What the methods of collections do to shadows. A `Seq` stays zero beyond its value's length.

use super::linear::Rearrangement;
use crate::protocol::{
    Maybe, Mutable, NoGradient, PortList, Seq, Shadow, Slice, Span, Storage, Unread, Value, read,
    take,
};
use core::mem::replace;

type Position = Value<NoGradient>;
type Elements<S> = Mutable<Slice<S>>;
type Growable<S> = Mutable<Value<Seq<S>>>;
type Optional<S> = Mutable<Value<Maybe<S>>>;

macro_rules! rearrangements {
    ($(
        $(#[$doc:meta])*
        $Name:ident $(($($state:ident: $State:ty),*))? on $targets:tt: $Ports:ty => $Result:ty;
        forward $forward:block
        reverse($seed:pat) $reverse:block
    )*) => {$(
        $(#[$doc])*
        pub struct $Name $(($(pub(super) $State),*))?;

        #[allow(unused_variables, reason = "the two directions share their patterns")]
        impl<S: Shadow> Rearrangement<S> for $Name {
            type Ports = $Ports;
            type Result = $Result;

            #[inline]
            fn forward(&self, $targets: <$Ports as PortList>::Targets<'_>) -> $Result {
                $(let &Self($($state),*) = self;)?
                $forward
            }

            #[inline]
            fn reverse(&self, $seed: $Result, $targets: <$Ports as PortList>::Targets<'_>) {
                $(let &Self($($state),*) = self;)?
                $reverse
            }
        }
    )*};
}

rearrangements! {
    /// Reads no element.
    Count on _: (Unread,) => NoGradient;
    forward { NoGradient }
    reverse(_) {}

    All on (items,): (Slice<S>,) => Seq<S>;
    forward { read(items) }
    reverse(seed) { items.add_owned(seed) }

    Repeat(times: usize) on (items, _): (Slice<S>, Position) => Seq<S>;
    forward { Seq::from_fn(items.len() * times, |k| items[k % items.len()].clone()) }
    reverse(mut seed) {
        let len = items.len();
        for (k, copy) in seed.stored().iter_mut().take(len * times).enumerate() {
            items[k % len].accumulate(take(copy));
        }
    }

    /// Reads the first or the last element of a slice.
    End(index: usize) on (items,): (Slice<S>,) => Maybe<S>;
    forward { Maybe::new(items.get(index).cloned().unwrap_or_else(S::zero)) }
    reverse(seed) { if let Some(item) = items.get_mut(index) { item.accumulate(seed.into_payload()) } }

    Swap(a: usize, b: usize) on (items, _, _): (Elements<S>, Position, Position) => NoGradient;
    forward { items.swap(a, b); NoGradient }
    reverse(_) { items.swap(a, b) }

    Fill on (items, value): (Elements<S>, Value<S>) => NoGradient;
    forward { items.fill(value.clone()); NoGradient }
    reverse(_) { items.iter_mut().for_each(|item| value.accumulate(take(item))) }

    Reverse on (items,): (Elements<S>,) => NoGradient;
    forward { items.reverse(); NoGradient }
    reverse(_) { items.reverse() }

    /// Reads one end of a deque, unless it is empty.
    Peek(index: Option<usize>) on (items,): (Value<Seq<S>>,) => Maybe<S>;
    forward { Maybe::new(index.map_or_else(S::zero, |index| items.item(index).clone())) }
    reverse(seed) { if let Some(index) = index { items.item(index).accumulate(seed.into_payload()) } }

    Push(index: usize) on (items, value): (Growable<S>, Value<S>) => NoGradient;
    forward { items.insert(index, value.clone()); NoGradient }
    reverse(_) { value.accumulate(items.remove(index)) }

    Pop(index: Option<usize>) on (items,): (Growable<S>,) => Maybe<S>;
    forward { Maybe::new(index.map_or_else(S::zero, |index| items.remove(index))) }
    reverse(seed) { if let Some(index) = index { items.insert(index, seed.into_payload()) } }

    Insert(index: usize) on (items, _, value): (Growable<S>, Position, Value<S>) => NoGradient;
    forward { items.insert(index, value.clone()); NoGradient }
    reverse(_) { value.accumulate(items.remove(index)) }

    Remove(index: usize) on (items, _): (Growable<S>, Position) => S;
    forward { items.remove(index) }
    reverse(seed) { items.insert(index, seed) }

    Clear on (items,): (Growable<S>,) => NoGradient;
    forward { items.truncate(0); NoGradient }
    reverse(_) { items.truncate(0) }

    Truncate(len: usize) on (items, _): (Growable<S>, Position) => NoGradient;
    forward { items.truncate(len); NoGradient }
    reverse(_) { items.truncate(len) }

    Take on (slot,): (Optional<S>,) => Maybe<S>;
    forward { take(slot) }
    reverse(seed) { *slot = seed }

    Replace on (slot, value): (Optional<S>, Value<S>) => Maybe<S>;
    forward { replace(slot, Maybe::new(value.clone())) }
    reverse(seed) { value.accumulate(replace(slot, seed).into_payload()) }
}

/// Reads an element or a range of them, if the slice has that.
pub struct Get<L>(pub(super) L);

pub trait Lookup: Copy {
    type Part<S: Shadow>: Storage + ?Sized;
    fn find<S: Shadow>(self, items: &mut [S]) -> Option<&mut Self::Part<S>>;
}

impl Lookup for usize {
    type Part<S: Shadow> = S;
    #[inline]
    fn find<S: Shadow>(self, items: &mut [S]) -> Option<&mut S> {
        items.get_mut(self)
    }
}

impl Lookup for Span {
    type Part<S: Shadow> = [S];
    #[inline]
    fn find<S: Shadow>(self, items: &mut [S]) -> Option<&mut [S]> {
        items.get_mut(self.start..self.end)
    }
}

impl<S: Shadow, L: Lookup> Rearrangement<S> for Get<L> {
    type Ports = (Slice<S>, Position);
    type Result = Maybe<<L::Part<S> as Storage>::Owned>;

    #[inline]
    fn forward(&self, (items, _): (&mut [S], &mut NoGradient)) -> Self::Result {
        Maybe::new(self.0.find(items).map_or_else(Shadow::zero, read))
    }

    #[inline]
    fn reverse(&self, seed: Self::Result, (items, _): (&mut [S], &mut NoGradient)) {
        if let Some(part) = self.0.find(items) {
            part.add_owned(seed.into_payload());
        }
    }
}
