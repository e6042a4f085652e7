//! From a shadow to the part of it that a locator names.

use super::{Lens, NoGradient, Seq, Shadow, Span, Tracked};
use core::ops::Range;

/// A shadow place that has a part at a locator of type `L`.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow a derivative through this index",
    note = "keep differentiated values in slices, arrays or `Vec`s, add `#[differentiate]` to the `Index` impl, or `detach` the value"
)]
pub trait Project<L> {
    type Out: ?Sized;
    fn project(&mut self, locator: L) -> &mut Self::Out;
}

/// The part of a shadow at a position, a range or a lens.
#[inline]
pub fn at<P: Project<L> + ?Sized, L>(place: &mut P, locator: L) -> &mut P::Out {
    place.project(locator)
}

impl<L> Project<L> for NoGradient {
    type Out = Self;
    #[inline]
    fn project(&mut self, _: L) -> &mut Self {
        self
    }
}

macro_rules! projections {
    ($([$($generics:tt)*] $place:ty, |$this:ident, $locator:ident: $L:ty| -> $Out:ty $body:block)*) => {$(
        impl<S: Shadow, $($generics)*> Project<$L> for $place {
            type Out = $Out;
            #[inline]
            fn project(&mut self, $locator: $L) -> &mut $Out {
                let $this = self;
                $body
            }
        }
    )*};
}

projections! {
    [] Seq<S>, |seq, index: usize| -> S { seq.item(index) }
    [] [S], |items, index: usize| -> S { &mut items[index] }
    [const N: usize] [S; N], |items, index: usize| -> S { &mut items[index] }
    [] Seq<S>, |seq, range: Range<usize>| -> [S] { &mut seq.grown(range.end)[range.start..] }
    [] [S], |items, range: Range<usize>| -> [S] { &mut items[range] }
    [const N: usize] [S; N], |items, range: Range<usize>| -> [S] { &mut items[range] }
    [B: ?Sized] Seq<S>, |seq, lens: &Lens<[S], B>| -> B { lens.focus_in_seq(seq) }
    [B: ?Sized, const N: usize] [S; N], |items, lens: &Lens<[S], B>| -> B { lens.focus(items) }
}

macro_rules! other_spellings {
    ($([$($generics:tt)*] $place:ty),*) => {$(
        projections! {
            [$($generics)*] $place, |place, index: &usize| -> S { at(place, *index) }
            [$($generics)*] $place, |place, range: &Range<usize>| -> [S] { at(place, range.clone()) }
            [$($generics)*] $place, |place, span: Span| -> [S] { at(place, span.start..span.end) }
            [$($generics)*] $place, |place, span: &Span| -> [S] { at(place, *span) }
        }
    )*};
}
other_spellings!([] Seq<S>, [] [S], [const N: usize] [S; N]);

impl<A: Tracked + ?Sized, B: ?Sized> Project<&Lens<A, B>> for A {
    type Out = B;
    #[inline]
    fn project(&mut self, lens: &Lens<A, B>) -> &mut B {
        lens.focus(self)
    }
}

/// An option's shadow is a sequence of one.
impl<S: Shadow> Project<usize> for super::Maybe<S> {
    type Out = S;

    #[inline]
    fn project(&mut self, _: usize) -> &mut S {
        self.payload()
    }
}
