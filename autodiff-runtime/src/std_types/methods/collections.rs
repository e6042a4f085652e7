//! The siblings of the methods of slices, `Vec`, `VecDeque` and `Option`.
#![allow(
    unstable_name_collisions,
    reason = "std's `as_slice` of a slice will do the same"
)]

use super::linear::{
    PortsOf, PullbackOf, Rearrangement, ResultOf, Transposed, rearranging_siblings,
};
use super::rearrangements::{
    All, Clear, Count, End, Fill, Get, Insert, Lookup, Peek, Pop, Push, Remove, Repeat, Replace,
    Reverse, Swap, Take, Truncate,
};
use crate::protocol::{
    Call, Differentiable, Dual, Kind, Lenders, Position, Pullback, Real, Single, port,
};
use alloc::{collections::VecDeque, vec::Vec};
use core::{marker::PhantomData, slice::SliceIndex};

rearranging_siblings! {
    trait SliceSiblings<T> for [T];
    fn len(&items) -> usize = Count;
    fn is_empty(&items) -> bool = Count;
    fn get[I: Position<Locator: Lookup> + SliceIndex<[T]>](&items, index: I) -> Option<&I::Output>
        = Get<I::Locator>(index.resolve(items.len()));
    fn first(&items) -> Option<&T> = End(0);
    fn last(&items) -> Option<&T> = End(items.len().saturating_sub(1));
    fn swap(&[mut] items, a: usize, b: usize) -> () = Swap(a, b);
    fn reverse(&[mut] items) -> () = Reverse;
    fn as_slice(&items) -> &[T] = All;
}

rearranging_siblings! {
    trait CopySiblings<T: Clone> for [T];
    fn to_vec(&items) -> Vec<T> = All;
}

// On a slice without floats, this would tie with the fallback.
rearranging_siblings! {
    trait RepeatSiblings<T: Real> for [T];
    fn repeat(&items, times: usize) -> Vec<T> = Repeat(times);
}

/// What owns a slice has this method, and a slice itself does not.
trait AsSlice {
    #[inline]
    fn as_slice(&self) -> &Self {
        self
    }
}

impl<T> AsSlice for [T] {}

rearranging_siblings! {
    trait FillSiblings<T: Clone> for [T];
    fn fill(&[mut] items, value: T) -> () = Fill;
}

rearranging_siblings! {
    trait VecSiblings<T> for Vec<T>;
    fn push(&[mut] items, value: T) -> () = Push(items.len());
    fn pop(&[mut] items) -> Option<T> = Pop(items.len().checked_sub(1));
    fn insert(&[mut] items, index: usize, value: T) -> () = Insert(index);
    fn remove(&[mut] items, index: usize) -> T = Remove(index);
    fn clear(&[mut] items) -> () = Clear;
    fn truncate(&[mut] items, len: usize) -> () = Truncate(len);
}

rearranging_siblings! {
    trait DequeSiblings<T> for VecDeque<T>;
    fn len(&items) -> usize = Count;
    fn is_empty(&items) -> bool = Count;
    fn front(&items) -> Option<&T> = Peek(items.front().map(|_| 0));
    fn back(&items) -> Option<&T> = Peek(items.len().checked_sub(1));
    fn push_front(&[mut] items, value: T) -> () = Push(0);
    fn push_back(&[mut] items, value: T) -> () = Push(items.len());
    fn pop_front(&[mut] items) -> Option<T> = Pop(items.front().map(|_| 0));
    fn pop_back(&[mut] items) -> Option<T> = Pop(items.len().checked_sub(1));
}

rearranging_siblings! {
    trait OptionSiblings<T> for Option<T>;
    fn take(&[mut] slot) -> Option<T> = Take;
    fn replace(&[mut] slot, value: T) -> Option<T> = Replace;
}
