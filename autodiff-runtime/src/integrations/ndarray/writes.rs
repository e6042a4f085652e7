//! Methods that write to an array.

use super::geometry::{self, broadcast};
use crate::integrations::dense::names::*;
use crate::protocol::{Lens, Seq};
use ndarray::{ArrayRef, ArrayViewMutD, Axis, Dimension, Ix2, RemoveAxis, SliceArg};

/// Stands for a mutable view, which has no shadow. It is lent that of the whole array, and knows its part of it.
pub struct ViewToAssignAtOnce<'a, F> {
    view: ArrayViewMutD<'a, F>,
    whole: Run,
    part: Positions,
}

impl<F: Real> ViewToAssignAtOnce<'_, F> {
    #[track_caller]
    pub fn assign(mut self, source: &ArrayRef<F, impl Dimension>) {
        self.view.assign(source);
    }
}

impl<F: Real> Dense<F> for ViewToAssignAtOnce<'_, F> {
    type Layout = InPlace<Run>;

    fn layout(&self) -> InPlace<Run> {
        InPlace(self.whole)
    }
    fn write(&self, floats: &mut [F]) {
        for (k, float) in self.view.iter().enumerate() {
            floats[self.part.at(k)] = *float;
        }
    }
}

/// Declares the sibling of each method that gives a mutable view, from the positions of its elements.
macro_rules! mutable_views {
    (trait $Trait:ident[$($D:ident)?] for $Dim:ty; $(
        fn $name:ident($this:ident $(, $parameter:ident: $P:ty)*) $(where [$($bounds:tt)*])? { $part:expr }
    )*) => { pastey::paste! {
        pub trait $Trait<F: Real, $($D: Dimension)?>: core::borrow::BorrowMut<ArrayRef<F, $Dim>> {$(
            #[track_caller]
            fn [<__lens_ $name>]<'a, K: Kind>(
                &'a mut self, $($parameter: $P),*
            ) -> (ViewToAssignAtOnce<'a, F>, Lens<Seq<K::Of<F>>, Seq<K::Of<F>>>)
            where $Dim: 'a, $($($bounds)*)?
            {
                let $this: &mut ArrayRef<F, $Dim> = self.borrow_mut();
                let (whole, part) = (Run($this.len()), $part);
                (ViewToAssignAtOnce { view: $this.$name($($parameter),*).into_dyn(), whole, part }, Lens::new(|whole| whole))
            }
        )*}

        impl<F: Real, $($D: Dimension)?> $Trait<F, $($D)?> for ArrayRef<F, $Dim> {}
    }};
}

mutable_views! {
    trait MutableViews[D] for D;

    fn slice_mut(array, ranges: impl SliceArg<D>) {
        geometry::sliced(array.shape(), ranges.as_ref(), array.slice(&ranges).shape())
    }
    fn index_axis_mut(array, axis: Axis, index: usize) where [D: RemoveAxis] {
        geometry::at_index(array.shape(), axis.0, index)
    }
    fn diag_mut(array) { geometry::diagonal(array.shape()) }
}

mutable_views! {
    trait MutableLines[] for Ix2;

    fn row_mut(array, i: usize) { geometry::at_index(array.shape(), 0, i) }
    fn column_mut(array, j: usize) { geometry::at_index(array.shape(), 1, j) }
}

/// The rule for overwriting a part, of this shape and at these positions, with `source`.
fn stored<F>(shape: &[usize], part: Positions, source: &ArrayRef<F, impl Dimension>) -> Store {
    Moves::gather(shape.iter().product(), part).stored(broadcast(source.shape(), shape))
}

functions! {
    new ScaledAdd, |_, alpha, term; _| (constant::<X>(1.0), term, alpha), KEEPS_FIRST = true;
}

siblings! {
    trait Writes[D: Dimension][D] for ArrayRef<F, D>;

    fn assign(self: &mut Self as InPlace<Run>, source: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing, Store {
        (self.assign(source), stored(self.shape(), Positions::IN_ORDER, source))
    }
    fn fill(self: &mut Self as InPlace<Run>, value: F as One) -> () as Nothing, Store {
        (self.fill(value), Moves::copy(self.len()).stored(Positions::ALL_FIRST))
    }
    fn scaled_add(self: &mut Self as InPlace<Run>, alpha: F as One, terms: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing,
    Elementwise<ScaledAdd> {
        let sources = [Positions::IN_ORDER, Positions::ALL_FIRST, broadcast(terms.shape(), self.shape())];
        (self.scaled_add(alpha, terms), Elementwise::new(self.len(), sources))
    }
}

siblings! {
    trait ViewWrites[][] for ViewToAssignAtOnce<'_, F>;

    fn assign(self: Self as InPlace<Run>, source: &ArrayRef<F, impl Dimension> as Run) -> () as Nothing, Store {
        let rule = stored(self.view.shape(), self.part.clone(), source);
        (self.assign(source), rule)
    }
}
