//! A [`Matrix`] as a value in differentiated code. Its shadow lists the entries row after row.

use super::Matrix;
use crate::protocol::{
    Call, Differentiable, Erased, Kind, Leaves, Lenders, Locate, NoGradient, Number, Pair,
    Pullback, Real, Seq, Shadow, Unread, Value, Visitor, port,
};
use alloc::{boxed::Box, vec, vec::Vec};

impl<F: Real> Differentiable for Matrix<F> {
    type Gradient = Self;
    type Shadow<K: Kind> = Seq<K::Of<F>>;

    fn zero_gradient(&self) -> Self {
        let (rows, columns) = self.shape();
        Self::from_vec(rows, columns, vec![F::zero(); rows * columns])
    }

    #[track_caller]
    fn add_scaled(&mut self, gradient: &Self, scale: impl Real) {
        let (shape, given) = (self.shape(), gradient.shape());
        assert!(
            shape == given,
            "`add_scaled` got a gradient of shape {given:?} for a matrix of shape {shape:?}"
        );
        for (entry, &slope) in self.entries.iter_mut().zip(&gradient.entries) {
            *entry += slope * F::real_from_f64(scale.real_to_f64());
        }
    }

    fn copy_by_parts(&self) -> Option<Box<Self>> {
        Some(Box::new(self.clone()))
    }

    fn write_lane<K: Kind>(gradient: &Self, shadow: &mut Self::Shadow<K>, lane: usize) {
        for (number, &slope) in shadow
            .grown(gradient.entries.len())
            .iter_mut()
            .zip(&gradient.entries)
        {
            *number.lane_mut(lane) = slope;
        }
    }

    fn read_lane<K: Kind>(gradient: &mut Self, shadow: &mut Self::Shadow<K>, lane: usize) {
        for (slope, number) in gradient.entries.iter_mut().zip(shadow.stored()) {
            *slope += number.lane(lane);
        }
    }
}

impl<F: Real> Leaves for Matrix<F> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        visitor.slice(&self.entries);
    }

    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        visitor.slice_mut(&mut self.entries);
    }
}

impl<T, K: Kind> Locate<(usize, usize), K> for Matrix<T> {
    type Locator = usize;

    #[inline]
    fn locate(&self, &(row, column): &(usize, usize)) -> usize {
        // An index that is out of bounds is left for the matrix to refuse.
        row.wrapping_mul(self.shape().1).wrapping_add(column)
    }
}

type Back<Port, Seed> = Pullback<(Port,), Seed, Erased<Seed, (Port,)>>;

fn passing_on<N: Shadow>() -> Back<Value<Seq<N>>, Seq<N>> {
    Pullback::new(
        (port(&()),),
        |seed, (entries,): (&mut Seq<N>,), _: Call<'_>| entries.accumulate(seed),
    )
    .erased()
}

fn tangents_of<N: Shadow>(lenders: impl Lenders<(Value<Seq<N>>,)>) -> Seq<N> {
    lenders.lend_all(&(port(&()),), |(entries,)| entries.clone())
}

/// The methods that give the entries as they lie. One with a lifetime borrows the matrix.
macro_rules! entries {
    ($($name:ident$(<$life:lifetime>)?($this:ident) -> $Output:ty;)*) => { pastey::paste! {
        #[doc(hidden)]
        #[allow(clippy::type_complexity, reason = "the calling convention")]
        impl<F: Real> Matrix<F> {$(
            pub fn [<__reverse_ $name>]<$($life)?>($(&$life)? $this, _: Call<'_>) -> ($Output, Back<Value<Seq<F>>, Seq<F>>) {
                ($this.$name(), passing_on())
            }

            pub fn [<__forward_ $name>]<$($life,)? K: Kind>(
                $(&$life)? $this, _: Call<'_, K>, lenders: impl Lenders<(Value<Seq<K::Of<F>>>,)>,
            ) -> ($Output, Seq<K::Of<F>>) {
                ($this.$name(), tangents_of(lenders))
            }

            pub fn [<__second_ $name>]<$($life)?>(
                $(&$life)? $this, _: Call<'_>, lenders: impl Lenders<(Value<Seq<F>>,)>,
            ) -> ($Output, Seq<F>, Back<Value<Seq<Pair<F>>>, Seq<Pair<F>>>) {
                ($this.$name(), tangents_of(lenders), passing_on())
            }
        )*}
    }};
}
entries! {
    as_slice<'a>(self) -> &'a [F];
    into_vec(self) -> Vec<F>;
}

type Shape = (usize, usize);
type Nothing = (NoGradient, NoGradient);

#[doc(hidden)]
impl<F: Real> Matrix<F> {
    pub fn __reverse_shape(&self, _: Call<'_>) -> (Shape, Back<Unread, Nothing>) {
        (
            self.shape(),
            Pullback::new((port(&()),), |_, _, _: Call<'_>| ()).erased(),
        )
    }

    pub fn __forward_shape<K>(
        &self,
        _: Call<'_, K>,
        _: impl Lenders<(Unread,)>,
    ) -> (Shape, Nothing) {
        (self.shape(), Shadow::zero())
    }

    pub fn __second_shape(
        &self,
        call: Call<'_>,
        _: impl Lenders<(Unread,)>,
    ) -> (Shape, Nothing, Back<Unread, Nothing>) {
        let (shape, pullback) = self.__reverse_shape(call);
        (shape, Shadow::zero(), pullback)
    }
}
