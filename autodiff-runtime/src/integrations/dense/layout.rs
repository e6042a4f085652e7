//! How the floats of a value are laid out in its shadow.

use super::Cell;
use crate::protocol::{Maybe, Mutable, NoGradient, PortFor, Real, Seq, Shadow, Unread, Value};
use alloc::{vec, vec::Vec};

/// A value seen as a list of floats.
pub trait Dense<F> {
    type Layout: Layout;

    fn layout(&self) -> Self::Layout;
    /// Copies the floats out, in the order of the shadow.
    fn write(&self, floats: &mut [F]);
}

pub type LayoutOf<F, T> = <T as Dense<F>>::Layout;

pub trait Layout: Copy + 'static {
    const IN_PLACE: bool = false;

    type Shadow<N: Cell>: Shadow;
    type Port<N: Cell>: PortFor<(), Target = Self::Shadow<N>>;
    /// Room for one `N` per float.
    type Flat<N: Cell>: AsRef<[N]> + AsMut<[N]> + 'static;

    fn count(self) -> usize;
    fn zeros<N: Cell>(self) -> Self::Flat<N>;
    /// Shows `visit` the shadows of the floats, unless the value is absent or a constant.
    fn with_cells<N: Cell>(self, shadow: &mut Self::Shadow<N>, visit: impl FnOnce(&mut [N]));

    /// Whether the shadow is known to be zero without a look at its cells.
    #[inline]
    fn is_untouched<N: Cell>(_: &mut Self::Shadow<N>) -> bool {
        false
    }
}

/// An argument without influence on any derivative, or a result without floats.
#[derive(Clone, Copy)]
pub struct Nothing;

/// A float.
#[derive(Clone, Copy)]
pub struct One;

/// This many floats.
#[derive(Clone, Copy)]
pub struct Run(pub usize);

/// This many parts, all laid out alike.
#[derive(Clone, Copy)]
pub struct Nested<L>(pub Option<(usize, L)>);

/// An array of parts.
#[derive(Clone, Copy)]
pub struct Repeated<L, const LEN: usize>(Nested<L>);

/// An `Option` or a `Result`.
#[derive(Clone, Copy)]
pub struct Optional<L>(Option<L>);

/// A `&mut`, whose target is the result of the call.
#[derive(Clone, Copy)]
pub struct InPlace<L>(pub L);

/// Implements [`Layout`] for a value that is passed by value or by shared reference.
macro_rules! layout {
    (
        [$($generics:tt)*] $Layout:ty: $Shadow:ty, $Flat:ty,
        |$this:ident| ($count:expr, $zeros:expr), |$shadow:ident, $visit:ident| $cells:expr $(, untouched if $untouched:expr)?
    ) => {
        impl<$($generics)*> Layout for $Layout {
            type Shadow<N: Cell> = $Shadow;
            type Port<N: Cell> = $crate::protocol::Value<$Shadow>;
            type Flat<N: Cell> = $Flat;

            #[inline]
            fn count($this) -> usize { $count }
            #[inline]
            fn zeros<N: Cell>($this) -> $Flat { $zeros }
            #[inline]
            fn with_cells<N: Cell>($this, $shadow: &mut $Shadow, $visit: impl FnOnce(&mut [N])) { $cells }
            $(#[inline] fn is_untouched<N: Cell>($shadow: &mut $Shadow) -> bool { $untouched })?
        }
    };
}
pub(crate) use layout;

layout!([] One: N, [N; 1], |self| (1, [N::zero()]), |number, visit| visit(core::slice::from_mut(number)));

layout!(
    [] Run: Seq<N>, Vec<N>, |self| (self.0, vec![N::zero(); self.0]),
    |items, visit| visit(items.grown(self.0)), untouched if items.stored().is_empty()
);

layout!(
    [L: Layout] Optional<L>: Maybe<L::Shadow<N>>, Vec<N>, |self| (self.0.map_or(0, L::count), vec![N::zero(); self.count()]),
    |held, visit| if let Some(layout) = self.0 { layout.with_cells(held.payload(), visit) }
);

layout!(
    [L: Layout] Nested<L>: Seq<L::Shadow<N>>, Vec<N>,
    |self| (self.0.map_or(0, |(parts, part)| parts * part.count()), vec![N::zero(); self.count()]),
    |parts, visit| self.with_flattened(parts.grown(self.0.map_or(0, |(count, _)| count)), visit),
    untouched if parts.stored().is_empty()
);

layout!(
    [L: Layout, const LEN: usize] Repeated<L, LEN>: [L::Shadow<N>; LEN], Vec<N>,
    |self| (self.0.count(), self.0.zeros()), |parts, visit| self.0.with_flattened(parts, visit)
);

impl<L: Layout> Nested<L> {
    #[inline]
    fn with_flattened<N: Cell>(self, parts: &mut [L::Shadow<N>], visit: impl FnOnce(&mut [N])) {
        let Some((_, layout)) = self.0 else { return };
        let mut cells = self.zeros();
        let mut exchange = |cells: &mut [N]| {
            for (part, cells) in parts
                .iter_mut()
                .zip(cells.chunks_mut(layout.count().max(1)))
            {
                layout.with_cells(part, |part| part.swap_with_slice(cells));
            }
        };
        exchange(&mut cells);
        visit(&mut cells);
        exchange(&mut cells);
    }

    /// The layout of these parts.
    #[inline]
    pub fn of<F>(mut parts: impl ExactSizeIterator<Item: Dense<F, Layout = L>>) -> Self {
        let count = parts.len();
        Self(parts.next().map(|first| (count, first.layout())))
    }
}

/// [`Dense::write`] for each part of a [`Nested`] value.
#[inline]
pub fn write_parts<F>(parts: impl Iterator<Item: Dense<F>>, mut floats: &mut [F]) {
    for part in parts {
        let own;
        (own, floats) = floats.split_at_mut(part.layout().count());
        part.write(own);
    }
}

impl Layout for Nothing {
    type Shadow<N: Cell> = NoGradient;
    type Port<N: Cell> = Unread;
    type Flat<N: Cell> = [N; 0];

    #[inline]
    fn count(self) -> usize {
        0
    }
    #[inline]
    fn zeros<N: Cell>(self) -> [N; 0] {
        []
    }
    #[inline]
    fn with_cells<N: Cell>(self, _: &mut NoGradient, _: impl FnOnce(&mut [N])) {}
}

impl<L: Layout> Layout for InPlace<L> {
    const IN_PLACE: bool = true;

    type Shadow<N: Cell> = L::Shadow<N>;
    type Port<N: Cell> = Mutable<Value<L::Shadow<N>>>;
    type Flat<N: Cell> = L::Flat<N>;

    #[inline]
    fn count(self) -> usize {
        self.0.count()
    }
    #[inline]
    fn zeros<N: Cell>(self) -> L::Flat<N> {
        self.0.zeros()
    }
    #[inline]
    fn with_cells<N: Cell>(self, shadow: &mut L::Shadow<N>, visit: impl FnOnce(&mut [N])) {
        self.0.with_cells(shadow, visit);
    }
}

/// Implements [`Dense`] for a type and for references to it. One blanket impl for references would
/// overlap with that for floats.
macro_rules! dense {
    ($([$($generics:tt)*] $Type:ty $(where [$($bounds:tt)*])?: $Layout:ty, |$this:tt| $layout:expr, |$floats:tt| $write:expr;)*) => {$(
        impl<F: Real, $($generics)*> Dense<F> for $Type $(where $($bounds)*)? {
            type Layout = $Layout;

            #[inline]
            fn layout(&self) -> $Layout { let $this = self; $layout }
            #[inline]
            fn write(&self, $floats: &mut [F]) { let $this = self; $write }
        }

        impl<F: Real, $($generics)*> Dense<F> for &$Type $(where $($bounds)*)? {
            type Layout = $Layout;

            #[inline]
            fn layout(&self) -> $Layout { <$Type as Dense<F>>::layout(self) }
            #[inline]
            fn write(&self, floats: &mut [F]) { <$Type as Dense<F>>::write(self, floats) }
        }

        impl<F: Real, $($generics)*> Dense<F> for &mut $Type $(where $($bounds)*)? {
            type Layout = InPlace<$Layout>;

            #[inline]
            fn layout(&self) -> Self::Layout { InPlace(<$Type as Dense<F>>::layout(self)) }
            #[inline]
            fn write(&self, floats: &mut [F]) { <$Type as Dense<F>>::write(self, floats) }
        }
    )*};
}
pub(crate) use dense;

dense! {
    [] (): Nothing, |_| Nothing, |_| ();
    [] F: One, |_float| One, |floats| floats[0] = *_float;
    [T: Dense<F>] [T]: Nested<T::Layout>,
        |parts| Nested::of(parts.iter().map(Part)), |floats| write_parts(parts.iter().map(Part), floats);
    [T: Dense<F>, const LEN: usize] [T; LEN]: Repeated<T::Layout, LEN>, |parts| Repeated(parts[..].layout()), |floats| parts[..].write(floats);
    [T: Dense<F>] Vec<T>: Nested<T::Layout>, |parts| parts[..].layout(), |floats| parts[..].write(floats);
    [T: Dense<F>] Option<T>: Optional<T::Layout>,
        |held| Optional(held.as_ref().map(T::layout)), |floats| write_parts(held.iter().map(Part), floats);
    [T: Dense<F>, E] Result<T, E>: Optional<T::Layout>,
        |held| Optional(held.as_ref().ok().map(T::layout)), |floats| write_parts(held.iter().map(Part), floats);
}

/// A reference to any dense value.
struct Part<'a, T>(&'a T);

impl<F, T: Dense<F>> Dense<F> for Part<'_, T> {
    type Layout = T::Layout;

    #[inline]
    fn layout(&self) -> T::Layout {
        self.0.layout()
    }
    #[inline]
    fn write(&self, floats: &mut [F]) {
        self.0.write(floats);
    }
}
