//! Iterators that several functions advance. The shadow of one is that of the items that are left.

use super::linear::{PortsOf, PullbackOf, Rearrangement, ResultOf, Transposed};
use super::rearrangements::Pop;
use crate::protocol::{
    Call, Differentiable, Dual, Kind, Lenders, Pullback, Shadow, ShadowOf, Single, port,
};
use crate::std_types::Ahead;
use alloc::vec::IntoIter;
use core::iter::{Cloned, Copied};
use core::{marker::PhantomData, slice};

#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow the items of `{Self}` through a `&mut`",
    note = "bind the iterator with `let mut` first, or leave the parameter out of the callee's `wrt`"
)]
pub trait Draws: Iterator {
    /// `next`, for code that takes the item off the shadow too.
    #[inline]
    fn draw_item(&mut self) -> Option<Self::Item> {
        self.next()
    }
}

impl<T> Draws for IntoIter<T> {}
impl<T> Draws for Ahead<T> {}
impl<T> Draws for slice::Iter<'_, T> {}
impl<T: Copy> Draws for Copied<slice::Iter<'_, T>> {}
impl<T: Clone> Draws for Cloned<slice::Iter<'_, T>> {}

/// An iterator that is lent. Code that advanced it alone would leave its shadow behind.
pub struct Drawn<T>(pub(crate) Ahead<T>);

impl<T> Drawn<T> {
    #[inline]
    pub fn new(items: impl Into<Ahead<T>>) -> Self {
        Self(items.into())
    }

    #[inline]
    pub fn rest(self) -> Ahead<T> {
        self.0
    }
}

impl<T: Differentiable> Draws for Drawn<T> {
    #[inline]
    fn draw_item(&mut self) -> Option<T> {
        self.0.next()
    }
}

impl<T: Differentiable> Iterator for Drawn<T> {
    type Item = T;

    #[inline]
    #[track_caller]
    fn next(&mut self) -> Option<T> {
        assert!(
            ShadowOf::<T, Single>::INERT,
            "#[differentiate] cannot follow this use of an iterator that is lent: take it as a `&mut impl Iterator`, and use it under that name"
        );
        self.0.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

pub trait DrawSiblings<T: Differentiable>: Draws<Item = T> {
    #[inline]
    fn __reverse_draw_item(&mut self, _: Call<'_>) -> (Option<T>, PullbackOf<Pop, T, Single>) {
        let item = self.draw_item();
        let sweep = Transposed(Pop(item.as_ref().map(|_| 0)), PhantomData);
        (item, Pullback::from_sweep((port(&()),), sweep))
    }

    #[inline]
    fn __forward_draw_item<K: Kind>(
        &mut self,
        _: Call<'_, K>,
        tangents: impl Lenders<PortsOf<Pop, T, K>>,
    ) -> (Option<T>, ResultOf<Pop, T, K>) {
        let item = self.draw_item();
        let pop = Pop(item.as_ref().map(|_| 0));
        let tangent = tangents.lend_all(&(port(&()),), |targets| {
            Rearrangement::<ShadowOf<T, K>>::forward(&pop, targets)
        });
        (item, tangent)
    }

    #[inline]
    #[allow(clippy::type_complexity, reason = "the shape of every sibling")]
    fn __second_draw_item(
        &mut self,
        call: Call<'_>,
        tangents: impl Lenders<PortsOf<Pop, T, Single>>,
    ) -> (
        Option<T>,
        ResultOf<Pop, T, Single>,
        PullbackOf<Pop, T, Dual>,
    ) {
        let (item, tangent) = self.__forward_draw_item(call, tangents);
        let sweep = Transposed(Pop(item.as_ref().map(|_| 0)), PhantomData);
        (item, tangent, Pullback::from_sweep((port(&()),), sweep))
    }
}

impl<T: Differentiable, I: Draws<Item = T>> DrawSiblings<T> for I {}
