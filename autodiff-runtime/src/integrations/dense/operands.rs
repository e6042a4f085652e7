//! The arguments of a call, as a tuple of layouts.

use super::{Cell, Dense, Layout};
use crate::protocol::{Pair, PortList, Real, port};

pub type TargetsOf<'a, A, N> = <<A as Layouts>::Ports<N> as PortList>::Targets<'a>;

pub trait Layouts: Copy + 'static {
    type First: Layout;
    type Ports<N: Cell>: PortList;
    type Flats<N: Cell>: 'static;

    fn first(self) -> Self::First;
    fn first_shadow<'a, N: Cell>(
        targets: &'a mut TargetsOf<'_, Self, N>,
    ) -> &'a mut <Self::First as Layout>::Shadow<N>;
    fn ports<N: Cell>() -> Self::Ports<N>;
    fn with_slices<N: Cell>(flats: &Self::Flats<N>, visit: impl FnOnce(&[&[N]]));

    /// Shows `each` the cells of the operands that are `wanted`, given whether they are untouched.
    fn visit<N: Cell>(
        self,
        targets: &mut TargetsOf<'_, Self, N>,
        wanted: impl Fn(usize, bool) -> bool,
        each: impl FnMut(usize, &mut [N]),
    );

    fn with_tangents<F: Real>(
        self,
        flats: &Self::Flats<F>,
        tangents: &mut TargetsOf<'_, Self, F>,
    ) -> Self::Flats<Pair<F>>;
}

/// A tuple of references to dense values.
pub trait Operands<F: Real> {
    type Layouts: Layouts;

    fn layouts(&self) -> Self::Layouts;
    fn flats(&self) -> <Self::Layouts as Layouts>::Flats<F>;
}

#[inline]
pub fn flat<F: Real, T: Dense<F> + ?Sized>(value: &T) -> <T::Layout as Layout>::Flat<F> {
    let mut floats = value.layout().zeros();
    value.write(floats.as_mut());
    floats
}

#[inline]
pub fn with_tangents<F: Real, L: Layout>(
    layout: L,
    floats: &L::Flat<F>,
    tangent: &mut L::Shadow<F>,
) -> L::Flat<Pair<F>> {
    let mut pairs = layout.zeros();
    layout.with_cells(tangent, |tangents| {
        for ((pair, &value), &mut tangent) in
            pairs.as_mut().iter_mut().zip(floats.as_ref()).zip(tangents)
        {
            *pair = Pair::new(value, tangent);
        }
    });
    pairs
}

macro_rules! tuples {
    ($($index:tt $L:ident $T:ident)*) => {
        impl<$($L: Layout),*> Layouts for ($($L,)*) {
            type First = A0;
            type Ports<N: Cell> = ($($L::Port<N>,)*);
            type Flats<N: Cell> = ($($L::Flat<N>,)*);

            #[inline]
            fn first(self) -> A0 { self.0 }
            #[inline]
            fn first_shadow<'a, N: Cell>(targets: &'a mut TargetsOf<'_, Self, N>) -> &'a mut A0::Shadow<N> { targets.0 }
            #[inline]
            fn ports<N: Cell>() -> Self::Ports<N> { ($(port::<$L::Port<N>, ()>(&()),)*) }
            #[inline]
            fn with_slices<N: Cell>(flats: &Self::Flats<N>, visit: impl FnOnce(&[&[N]])) { visit(&[$(flats.$index.as_ref()),*]) }

            #[inline]
            fn visit<N: Cell>(
                self, targets: &mut TargetsOf<'_, Self, N>, wanted: impl Fn(usize, bool) -> bool, mut each: impl FnMut(usize, &mut [N]),
            ) {
                $(if wanted($index, $L::is_untouched::<N>(targets.$index)) {
                    self.$index.with_cells::<N>(targets.$index, |cells| each($index, cells));
                })*
            }

            #[inline]
            fn with_tangents<F: Real>(self, flats: &Self::Flats<F>, tangents: &mut TargetsOf<'_, Self, F>) -> Self::Flats<Pair<F>> {
                ($(with_tangents::<F, $L>(self.$index, &flats.$index, tangents.$index),)*)
            }
        }

        impl<F: Real, $($T: Dense<F>),*> Operands<F> for ($(&$T,)*) {
            type Layouts = ($($T::Layout,)*);

            #[inline]
            fn layouts(&self) -> Self::Layouts { ($($T::layout(self.$index),)*) }
            #[inline]
            fn flats(&self) -> <Self::Layouts as Layouts>::Flats<F> { ($(flat::<F, $T>(self.$index),)*) }
        }
    };
}

// As far as `Matrix4::new`.
for_each_prefix!(tuples [0 A0 B0]
    1 A1 B1 2 A2 B2 3 A3 B3 4 A4 B4 5 A5 B5 6 A6 B6 7 A7 B7 8 A8 B8
    9 A9 B9 10 A10 B10 11 A11 B11 12 A12 B12 13 A13 B13 14 A14 B14 15 A15 B15
);
