//! What the methods of collections do to shadows. A `Seq` stays zero beyond its value's length.

use super::linear::Rearrangement;
use crate::protocol::{
    Maybe, Mutable, NoGradient, PortList, Seq, Shadow, Slice, Storage, Unread, Value, take,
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
    forward { crate::protocol::read(items) }
    reverse(seed) { items.add_owned(seed) }

    Get(index: usize) on (items, _): (Slice<S>, Position) => Maybe<S>;
    forward { Maybe::new(items.get(index).cloned().unwrap_or_else(S::zero)) }
    reverse(seed) { add_at(items, index, seed) }

    /// Reads the first or the last element of a slice.
    End(index: usize) on (items,): (Slice<S>,) => Maybe<S>;
    forward { Maybe::new(items.get(index).cloned().unwrap_or_else(S::zero)) }
    reverse(seed) { add_at(items, index, seed) }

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

#[inline]
fn add_at<S: Shadow>(items: &mut [S], index: usize, seed: Maybe<S>) {
    if let Some(item) = items.get_mut(index) {
        item.accumulate(seed.into_payload());
    }
}
