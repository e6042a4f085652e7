//! Collections that a lowered loop fills one item at a time.

use alloc::{boxed::Box, collections::VecDeque, rc::Rc, vec::Vec};
use core::array;

use super::{Fallible, FromSuccess, Retry};

#[inline(always)]
pub fn room_for<T>(items: &impl Iterator) -> Vec<T> {
    // An endless iterator reports `usize::MAX`; like std, stop with a message rather than fill memory.
    Vec::with_capacity(items.size_hint().0)
}

#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow differentiated values into `{Self}`",
    note = "collect them into a `Vec`"
)]
pub trait Collected<T> {
    fn from_vec(items: Vec<T>) -> Self;
}

macro_rules! collected {
    ($($collection:ty),*) => {$(
        impl<T> Collected<T> for $collection {
            #[inline(always)]
            fn from_vec(items: Vec<T>) -> Self {
                items.into()
            }
        }
    )*};
}
collected!(Vec<T>, VecDeque<T>, Box<[T]>, Rc<[T]>);

#[inline(always)]
pub fn collected<C: Collected<T>, T>(items: Vec<T>) -> C {
    C::from_vec(items)
}

/// The items of two iterators, marked with where they came from.
#[inline(always)]
#[allow(
    clippy::type_complexity,
    reason = "named, so that `rev` and `cycle` stay available"
)]
pub fn either<A: Iterator, B: Iterator>(
    first: A,
    second: B,
) -> core::iter::Chain<
    core::iter::Map<A, impl Fn(A::Item) -> Result<A::Item, B::Item> + Copy>,
    core::iter::Map<B, impl Fn(B::Item) -> Result<A::Item, B::Item> + Copy>,
> {
    first.map(Ok).chain(second.map(Err))
}

pub trait Builder<T> {
    type Output;

    fn put(&mut self, item: T);
    fn finish(self) -> Self::Output;
}

/// What has a `map` that keeps its shape.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] can follow `map` on arrays, `Option`, `Result` and iterator chains, not on `{Self}`",
    note = "give a method of your own another name; end an iterator chain with `collect` or `sum`"
)]
pub trait Mappable<U> {
    type Builder: Builder<U>;
    type Items: Iterator;

    fn open(self) -> (Self::Builder, Self::Items);
}

pub struct ArrayBuilder<T, const N: usize> {
    items: [Option<T>; N],
    len: usize,
}

/// A builder and the length. `F` is there to take the place of `from_fn`'s closure type.
#[inline(always)]
pub fn new_array<T, const N: usize, F>(_: F) -> (ArrayBuilder<T, N>, usize) {
    (
        ArrayBuilder {
            items: [const { None }; N],
            len: 0,
        },
        N,
    )
}

impl<T, const N: usize> Builder<T> for ArrayBuilder<T, N> {
    type Output = [T; N];

    #[inline(always)]
    fn put(&mut self, item: T) {
        self.items[self.len] = Some(item);
        self.len += 1;
    }

    #[inline(always)]
    fn finish(self) -> [T; N] {
        self.items
            .map(|item| item.expect("every element was built"))
    }
}

impl<T, U, const N: usize> Mappable<U> for [T; N] {
    type Builder = ArrayBuilder<U, N>;
    type Items = array::IntoIter<T, N>;

    #[inline(always)]
    fn open(self) -> (Self::Builder, Self::Items) {
        (new_array(()).0, self.into_iter())
    }
}

/// `map` takes `self`, and reaches a `Copy` value through a reference.
impl<M: Mappable<U> + Copy, U> Mappable<U> for &M {
    type Builder = M::Builder;
    type Items = M::Items;

    #[inline(always)]
    fn open(self) -> (Self::Builder, Self::Items) {
        (*self).open()
    }
}

/// Holds the failure from the start, or the success once it is put.
pub struct Outcome<R>(Option<R>);

impl<R: FromSuccess<U>, U> Builder<U> for Outcome<R> {
    type Output = R;

    #[inline(always)]
    fn put(&mut self, item: U) {
        self.0 = Some(R::from_success(item));
    }

    #[inline(always)]
    fn finish(self) -> R {
        self.0.expect("the success was mapped")
    }
}

macro_rules! mappable_outcome {
    ($([$($error:ident)?] $from:ty => $to:ty),*) => {$(
        impl<T, U, $($error)?> Mappable<U> for $from {
            type Builder = Outcome<$to>;
            type Items = core::option::IntoIter<T>;

            #[inline(always)]
            fn open(self) -> (Self::Builder, Self::Items) {
                match self.split() {
                    Ok(held) => (Outcome(None), Some(held).into_iter()),
                    Err(failure) => (Outcome(Some(failure.again())), None.into_iter()),
                }
            }
        }
    )*};
}
mappable_outcome!([] Option<T> => Option<U>, [E] Result<T, E> => Result<U, E>);

/// What a function that returns `impl Iterator` gives, in the type that its siblings do.
#[inline]
pub fn computed_ahead<I: Iterator>(items: I) -> alloc::vec::IntoIter<I::Item> {
    Vec::from_iter(items).into_iter()
}

/// `Iterator::last`, which skips what it can at once: `enumerate` would step through every item.
#[inline]
pub fn last_item<I: Iterator>(mut items: I) -> Option<I::Item> {
    let latest = items.nth(items.size_hint().0.saturating_sub(1))?;
    items.last().or(Some(latest))
}

/// The arrays that `as_chunks` has made of `items`.
#[inline]
#[track_caller]
pub fn chunks_of<'a, T, const N: usize>(
    items: &[T],
    (chunks, rest): (&'a [[T; N]], &[T]),
) -> &'a [[T; N]] {
    let (own, own_rest) = items.as_chunks::<N>();
    assert!(
        core::ptr::eq(own, chunks) && core::ptr::eq(own_rest, rest),
        "#[differentiate] takes this `as_chunks` for that of a slice, and it is another: rename it"
    );
    chunks
}
