//! The shadow of a matrix whose size is in its type, which needs no allocation.

use crate::integrations::dense::names::*;
use crate::protocol::{Flow, Project, Seq, Span, Tracked, at};
use core::any::Any;
use core::ops::Range;
use nalgebra::{Const, Dim, Dyn};

/// `C` columns of `R` shadows.
#[derive(Clone)]
pub struct Grid<S, const R: usize, const C: usize>([[S; R]; C]);

impl<S, const R: usize, const C: usize> AsRef<[S]> for Grid<S, R, C> {
    #[inline]
    fn as_ref(&self) -> &[S] {
        self.0.as_flattened()
    }
}

impl<S, const R: usize, const C: usize> AsMut<[S]> for Grid<S, R, C> {
    #[inline]
    fn as_mut(&mut self) -> &mut [S] {
        self.0.as_flattened_mut()
    }
}

impl<S, const R: usize, const C: usize> Tracked for Grid<S, R, C> {}

impl<S: Shadow, const R: usize, const C: usize> Shadow for Grid<S, R, C> {
    const INERT: bool = false;

    #[inline]
    fn zero() -> Self {
        Self(Shadow::zero())
    }
    #[inline]
    fn accumulate(&mut self, other: Self) {
        self.0.accumulate(other.0);
    }
    #[inline]
    fn scale(&mut self, by: Pair<f64>) {
        self.0.scale(by);
    }

    /// Also with the arrays that a matrix converts to and from.
    #[inline]
    fn swap_with_seq(&mut self, other: &mut dyn Any) -> bool {
        if let Some(items) = other.downcast_mut::<Seq<S>>() {
            self.as_mut().swap_with_slice(items.grown(R * C));
        } else if let Some(columns) = other.downcast_mut::<[[S; R]; C]>() {
            core::mem::swap(&mut self.0, columns);
        } else if let Some(column) = other.downcast_mut::<[S; R]>().filter(|_| C == 1) {
            self.as_mut().swap_with_slice(column);
        } else {
            return false;
        }
        true
    }
}

macro_rules! flows {
    ($([$($generics:tt)*] $Grid:ty, $Other:ty;)*) => {$(
        flows!(@one [$($generics)*] $Grid => $Other, |grid, other| grid.swap_with_seq(&mut other));
        flows!(@one [$($generics)*] $Other => $Grid, |other, grid| grid.swap_with_seq(&mut other));
    )*};
    (@one [$($generics:tt)*] $From:ty => $To:ty, |$from:ident, $to:ident| $exchange:expr) => {
        #[diagnostic::do_not_recommend]
        impl<S: Shadow, const R: usize, $($generics)*> Flow<$To> for $From {
            #[inline]
            fn forward(mut $from: Self) -> $To {
                let mut $to = <$To>::zero();
                $exchange;
                $to
            }
            #[inline]
            fn backward(mut $to: $To) -> Self {
                let mut $from = Self::zero();
                $exchange;
                $from
            }
        }
    };
}
flows! {
    [const C: usize] Grid<S, R, C>, Seq<S>;
    [const C: usize] Grid<S, R, C>, [[S; R]; C];
    [] Grid<S, R, 1>, [S; R];
}

macro_rules! projections {
    ($($Locator:ty => $Part:ty),*) => {$(
        impl<S: Shadow, const R: usize, const C: usize> Project<$Locator> for Grid<S, R, C> {
            type Out = $Part;
            #[inline]
            fn project(&mut self, locator: $Locator) -> &mut $Part { at(self.as_mut(), locator) }
        }
    )*};
}
projections!(usize => S, &usize => S, Range<usize> => [S], &Span => [S]);

/// The fields that small matrices have by `Deref`.
macro_rules! fields {
    ($($name:ident $position:literal)*; $($row:literal: $($column:literal)*;)*) => { pastey::paste! {
        impl<S, const R: usize, const C: usize> Grid<S, R, C> {
            $(#[inline] pub fn [<field_ $name>](&mut self) -> &mut S { &mut self.as_mut()[$position] })*
            $($(#[inline] pub fn [<field_m $row $column>](&mut self) -> &mut S { &mut self.as_mut()[$row + $column * R - (R + 1)] })*)*
        }
    }};
}
fields!(x 0 y 1 z 2 w 3 a 4 b 5; 1: 1 2 3 4 5 6; 2: 1 2 3 4 5 6; 3: 1 2 3 4 5 6; 4: 1 2 3 4 5 6; 5: 1 2 3 4 5 6; 6: 1 2 3 4 5 6;);

#[derive(Clone, Copy)]
pub struct Fixed<const R: usize, const C: usize>;

layout!(
    [const R: usize, const C: usize] Fixed<R, C>: Grid<N, R, C>, Grid<N, R, C>,
    |self| (R * C, Grid::zero()), |grid, visit| visit(grid.as_mut())
);

/// The layout of a matrix, which follows from its number of elements.
pub trait Counted: Layout {
    fn of(count: usize) -> Self;
}

impl Counted for Run {
    #[inline]
    fn of(count: usize) -> Self {
        Self(count)
    }
}

impl<const R: usize, const C: usize> Counted for Fixed<R, C> {
    #[inline]
    fn of(_: usize) -> Self {
        Self
    }
}

/// A number of rows or columns.
pub trait Extent: Dim {
    type RowsOf<C: Extent>: Counted;
    type ColumnsOf<const R: usize>: Counted;
}

impl Extent for Dyn {
    type RowsOf<C: Extent> = Run;
    type ColumnsOf<const R: usize> = Run;
}

impl<const N: usize> Extent for Const<N> {
    type RowsOf<C: Extent> = C::ColumnsOf<N>;
    type ColumnsOf<const R: usize> = Fixed<R, N>;
}

/// The layout of a matrix of `R` rows and `C` columns.
pub type By<R, C> = <R as Extent>::RowsOf<C>;
