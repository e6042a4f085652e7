//! The shadow's side of a getter: a function that returns a shared reference into its first argument.
//!
//! Its siblings return a copy of that part's shadow. A caller that would read little of it asks for a
//! view first, and if there is one, calls the plain getter and reads the argument's own shadow.

use super::{Lens, NoGradient, Project, Seq, Shadow, nothing};
use crate::protocol::{Call, Differentiable, Kind, Probe, TypeToken, never};
use alloc::vec::Vec;
use core::any::Any;

/// Where in the shadow `A` a getter's result lies, if it can tell. `OPTIONAL` is for an `Option<&T>`.
pub struct View<A: ?Sized, B: ?Sized, const OPTIONAL: bool>(Option<Lens<A, B>>);

/// What any other function gives in place of a view, and of its lens.
#[derive(Clone, Copy)]
pub struct NoView;

impl<A: ?Sized + 'static, B: Part + ?Sized, const OPTIONAL: bool> View<A, B, OPTIONAL> {
    pub const NONE: Self = Self(None);

    /// There is none if `focus` leads to another type than the result's, as it does to a skipped field.
    /// The lengths are those of the argument and the result, where they are slices.
    #[inline]
    pub fn new<F: ?Sized + 'static>(
        _: TypeToken<Self>,
        (whole_len, len): (usize, usize),
        focus: impl Fn(&mut A) -> &mut F + Clone + 'static,
    ) -> Self {
        let lens = Lens::new(move |whole| B::cast().unwrap_or_else(never)(focus(whole), len));
        Self(B::cast::<F>().map(|_| lens.into_parameter(0, whole_len)))
    }

    #[inline]
    fn found(self) -> (usize, Lens<A, B>) {
        self.0
            .map_or_else(|| (0, Lens::new(|_| never())), |lens| (1, lens))
    }
}

/// Each method gives 1 and a lens, or 0 and something that is never used.
macro_rules! lenses {
    ($($optional:literal: $has:ident, $lacks:ident;)*) => {
        $(impl<A: ?Sized + 'static, B: Part + ?Sized> View<A, B, $optional> {
            #[inline]
            pub fn $has(self) -> (usize, Lens<A, B>) { self.found() }
            #[inline]
            pub fn $lacks(self) -> (usize, NoView) { (0, NoView) }
        })*

        impl NoView {$(
            #[inline]
            pub fn $has(self) -> (usize, NoView) { (0, NoView) }
        )*}
    };
}
lenses! {
    false: result, payload;
    true: payload, result;
}

/// Takes a view back if a trait's method comes before the getter. `rival` then has a result that is not `()`.
#[inline(always)]
pub fn unless_rivalled<L, T: ?Sized, R>(
    (found, lens): (usize, L),
    _receiver: &T,
    _rival: impl FnOnce(&mut T) -> R,
) -> (usize, L) {
    (if size_of::<R>() == 0 { found } else { 0 }, lens)
}

/// Takes the length of a slice.
type Cast<F, B> = fn(&mut F, usize) -> &mut B;

/// The shadow of what a getter returns.
pub trait Part: 'static {
    /// How a shadow `F` serves as this one, if it does.
    fn cast<F: ?Sized + 'static>() -> Option<Cast<F, Self>>;
}

#[inline]
fn if_from<F: ?Sized + 'static, G: ?Sized + 'static, B: Part + ?Sized>(
    cast: Cast<G, B>,
) -> Option<Cast<F, B>> {
    (&cast as &dyn Any).downcast_ref().copied()
}

impl<S: Shadow> Part for S {
    #[inline]
    fn cast<F: ?Sized + 'static>() -> Option<Cast<F, S>> {
        if_from::<F, S, S>(|same, _| same)
    }
}

impl<S: Shadow> Part for [S] {
    #[inline]
    fn cast<F: ?Sized + 'static>() -> Option<Cast<F, [S]>> {
        if_from::<F, [S], [S]>(|same, _| same).or(if_from::<F, Seq<S>, [S]>(Seq::grown))
    }
}

/// The lens of a view, or the lack of one, on a shadow of any type.
pub trait Focus<'a, P: ?Sized> {
    type Out: ?Sized;
    fn focus<'p>(&'a self, place: &'p mut P) -> &'p mut Self::Out;
}

impl<'a, A: ?Sized + 'a, B: ?Sized + 'a, P: Project<&'a Lens<A, B>> + ?Sized> Focus<'a, P>
    for Lens<A, B>
{
    type Out = P::Out;
    #[inline]
    fn focus<'p>(&'a self, place: &'p mut P) -> &'p mut P::Out {
        place.project(self)
    }
}

impl<P: ?Sized> Focus<'_, P> for NoView {
    type Out = NoGradient;
    #[inline]
    fn focus<'p>(&self, _: &'p mut P) -> &'p mut NoGradient {
        nothing()
    }
}

#[inline]
pub fn through<'a, 'p, P: ?Sized, L: Focus<'a, P>>(
    place: &'p mut P,
    lens: &'a L,
) -> &'p mut L::Out {
    lens.focus(place)
}

/// Steps from a receiver that is a reference to what it refers to.
pub trait ProbeReference<R> {
    type Referent: ?Sized;
    fn referent<'a>(&self, receiver: &'a R) -> &'a Self::Referent;
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<'r, T: ?Sized> ProbeReference<$reference> for Probe<$reference> {
            type Referent = T;
            #[inline]
            fn referent<'a>(&self, receiver: &'a $reference) -> &'a T { receiver }
        }
    )*};
}
references!(&'r T, &'r mut T);

pub trait ProbeNoReference {
    #[inline]
    fn referent<'a, T: ?Sized>(&self, receiver: &'a T) -> &'a T {
        receiver
    }
}

impl<T: ?Sized> ProbeNoReference for &Probe<T> {}

/// For the twin of a function that is no getter.
pub trait TwinWithoutView {
    #[inline]
    fn __view(_: impl Sized, _: impl Sized, _: impl Sized) -> NoView {
        NoView
    }
}

impl<T> TwinWithoutView for T {}

type SliceView<S> = View<[S], [S], false>;

pub trait VecView<T: Differentiable> {
    fn __view_as_slice<K: Kind>(&self, _: (), _: Call<'_, K>) -> SliceView<T::Shadow<K>>;
}

impl<T: Differentiable> VecView<T> for Vec<T> {
    #[inline]
    fn __view_as_slice<K: Kind>(&self, _: (), _: Call<'_, K>) -> SliceView<T::Shadow<K>> {
        let len = self.len();
        View::new(TypeToken::new(), (len, len), move |whole: &mut [_]| {
            &mut whole[..len]
        })
    }
}
