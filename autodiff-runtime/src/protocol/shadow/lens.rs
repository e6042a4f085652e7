//! The shadow's side of a function that returns `&mut`.

use super::{Seq, Shadow, TypeToken};
use crate::memory::Accessor;

/// Leads from the shadow `A` of a value to the shadow `B` of one part of it.
pub struct Lens<A: ?Sized, B: ?Sized> {
    accessor: Accessor<A, B>,
    len: usize,
    parameter: usize,
}

impl<A: ?Sized, B: ?Sized> Lens<A, B> {
    #[inline]
    pub fn new(focus: impl Fn(&mut A) -> &mut B + Clone + 'static) -> Self {
        Self {
            accessor: Accessor::new(focus),
            len: 0,
            parameter: 0,
        }
    }

    #[inline]
    pub(super) fn focus<'a>(&self, whole: &'a mut A) -> &'a mut B {
        self.accessor.call(whole)
    }
}

impl<S: Shadow, B: ?Sized> Lens<[S], B> {
    #[inline]
    pub(super) fn focus_in_seq<'a>(&self, whole: &'a mut Seq<S>) -> &'a mut B {
        whole.grown(self.len);
        self.focus(whole.stored())
    }
}

impl<A: ?Sized, B: ?Sized> Clone for Lens<A, B> {
    #[inline]
    fn clone(&self) -> Self {
        Self {
            accessor: self.accessor.clone(),
            len: self.len,
            parameter: self.parameter,
        }
    }
}

impl<A: ?Sized, B: ?Sized> Lens<A, B> {
    /// Notes which parameter the lens starts from, and its length if it is a slice.
    #[inline]
    pub fn into_parameter(self, parameter: usize, len: usize) -> Self {
        Self {
            len,
            parameter,
            ..self
        }
    }

    #[inline]
    pub fn parameter(&self) -> usize {
        self.parameter
    }
}

/// [`Lens::new`], for a closure that needs to be told the type of its parameter.
#[inline]
pub fn lens_of<A: ?Sized, B: ?Sized>(
    _: TypeToken<Lens<A, B>>,
    focus: impl Fn(&mut A) -> &mut B + Clone + 'static,
) -> Lens<A, B> {
    Lens::new(focus)
}
