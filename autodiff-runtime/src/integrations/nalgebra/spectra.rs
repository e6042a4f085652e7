//! Symmetric eigenvalues, singular values, and the structs that hold them with their vectors.

use super::differentiable::Tracks;
use super::grid::{By, Extent};
use super::spectral::{Factors, Spectral, Table};
use crate::integrations::dense::names::*;
use crate::protocol::{Differentiable, Leaves, NoGradient, Record, Segment, Tracked, Visitor};
use alloc::{vec, vec::Vec};
use nalgebra::allocator::Allocator;
use nalgebra::{
    DefaultAllocator, Dim, DimDiff, DimMin, DimMinimum, DimSub, Matrix, OMatrix, OVector,
    RawStorage, RealField, SVD, Storage, SymmetricEigen, U1,
};

/// The shadow of either struct, or with layouts for its parts, its layout.
#[derive(Clone, Copy)]
pub struct Spectrum<U, V, S>((U, V, S));

macro_rules! fields {
    ($($name:ident $index:tt $Part:ty),*) => { pastey::paste! {
        impl<U, V, S> Spectrum<U, V, S> {
            $(#[inline] pub fn [<field_ $name>](&mut self) -> &mut $Part { &mut self.0.$index })*
        }
    }};
}
fields!(eigenvectors 0 U, eigenvalues 2 S, u 0 U, v_t 1 V, singular_values 2 S);

impl<U, V, S> Tracked for Spectrum<U, V, S> {}
impl<U, V, S> Record for Spectrum<U, V, S> {}

impl<U: Shadow, V: Shadow, S: Shadow> Shadow for Spectrum<U, V, S> {
    const INERT: bool = false;

    fn zero() -> Self {
        Self(Shadow::zero())
    }
    fn accumulate(&mut self, other: Self) {
        self.0.accumulate(other.0);
    }
    fn scale(&mut self, by: Pair<f64>) {
        self.0.scale(by);
    }
}

layout!(
    [U: Layout, V: Layout, S: Layout] Spectrum<U, V, S>: Spectrum<U::Shadow<N>, V::Shadow<N>, S::Shadow<N>>, Vec<N>,
    |self| (self.0.0.count() + self.0.1.count() + self.0.2.count(), vec![N::zero(); self.count()]),
    |parts, visit| {
        let mut cells = self.zeros();
        self.exchange(parts, &mut cells);
        visit(&mut cells);
        self.exchange(parts, &mut cells);
    }
);

impl<U: Layout, V: Layout, S: Layout> Spectrum<U, V, S> {
    fn exchange<N: Cell>(self, Spectrum(parts): &mut ShadowIn<Self, N>, cells: &mut [N]) {
        let (u, v, values) = self.0;
        let (of_u, rest) = cells.split_at_mut(u.count());
        let (of_v, of_values) = rest.split_at_mut(v.count());
        u.with_cells(&mut parts.0, |own| own.swap_with_slice(of_u));
        v.with_cells(&mut parts.1, |own| own.swap_with_slice(of_v));
        values.with_cells(&mut parts.2, |own| own.swap_with_slice(of_values));
    }
}

type Least<R, C> = DimMinimum<R, C>;
type OfEigen<D> = Spectrum<By<D, D>, Nothing, By<D, U1>>;
type OfSvd<R, C> =
    Spectrum<Optional<By<R, Least<R, C>>>, Optional<By<Least<R, C>, C>>, By<Least<R, C>, U1>>;

fn write_all<'a, F: Real>(entries: impl Iterator<Item = &'a F>, floats: &mut [F]) {
    floats
        .iter_mut()
        .zip(entries)
        .for_each(|(float, entry)| *float = *entry);
}

dense! {
    [D: Extent] SymmetricEigen<F, D> where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D>]: OfEigen<D>,
        |eigen| Spectrum((eigen.eigenvectors.layout(), Nothing, eigen.eigenvalues.layout())),
        |floats| write_all(eigen.eigenvectors.iter().chain(&eigen.eigenvalues), floats);
    [R: Extent + DimMin<C, Output: Extent>, C: Extent] SVD<F, R, C>
    where [F: RealField, DefaultAllocator: Allocator<Least<R, C>, C> + Allocator<R, Least<R, C>> + Allocator<Least<R, C>>]: OfSvd<R, C>,
        |svd| Spectrum((svd.u.layout(), svd.v_t.layout(), svd.singular_values.layout())),
        |floats| write_all(svd.u.iter().flatten().chain(svd.v_t.iter().flatten()).chain(&svd.singular_values), floats);
}

/// Each is its own gradient, field by field.
macro_rules! differentiable {
    ($([$($generics:tt)*] $Struct:ty where [$($bounds:tt)*]: $Shadow:ty { $($field:ident $index:tt: $Field:ty),* })*) => {$(
        impl<F: Real + RealField, $($generics)*> Differentiable for $Struct where $($bounds)* {
            type Gradient = Self;
            type Shadow<K: Kind> = $Shadow;

            fn zero_gradient(&self) -> Self {
                Self { $($field: self.$field.zero_gradient()),* }
            }
            fn add_scaled(&mut self, gradient: &Self, scale: impl Real) {
                $(Differentiable::add_scaled(&mut self.$field, &gradient.$field, scale);)*
            }
            fn write_lane<K: Kind>(gradient: &Self, shadow: &mut Self::Shadow<K>, lane: usize) {
                $(<$Field>::write_lane::<K>(&gradient.$field, &mut shadow.0.$index, lane);)*
            }
            fn read_lane<K: Kind>(gradient: &mut Self, shadow: &mut Self::Shadow<K>, lane: usize) {
                $(<$Field>::read_lane::<K>(&mut gradient.$field, &mut shadow.0.$index, lane);)*
            }
        }

        impl<F: Real + RealField, $($generics)*> Leaves for $Struct where $($bounds)* {
            fn visit_leaves(&self, visitor: &mut impl Visitor) {
                $(visitor.part(Segment::Field(stringify!($field)), &self.$field);)*
            }
            fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
                $(visitor.part_mut(Segment::Field(stringify!($field)), &mut self.$field);)*
            }
        }
    )*};
}
differentiable! {
    [D: Extent] SymmetricEigen<F, D>
    where [DefaultAllocator: Allocator<D, D, Buffer<F>: Tracks<F>> + Allocator<D, Buffer<F>: Tracks<F>>]:
    Spectrum<ShadowIn<By<D, D>, K::Of<F>>, NoGradient, ShadowIn<By<D, U1>, K::Of<F>>> {
        eigenvectors 0: OMatrix<F, D, D>, eigenvalues 2: OVector<F, D>
    }

    [R: Extent + DimMin<C, Output = M>, C: Extent, M: Extent] SVD<F, R, C>
    where [DefaultAllocator: Allocator<M, C, Buffer<F>: Tracks<F>> + Allocator<R, M, Buffer<F>: Tracks<F>> + Allocator<M, Buffer<F>: Tracks<F>>]:
    ShadowIn<OfSvd<R, C>, K::Of<F>> {
        u 0: Option<OMatrix<F, R, M>>, v_t 1: Option<OMatrix<F, M, C>>, singular_values 2: OVector<F, M>
    }
}

fn table<F: Real, R: Dim, C: Dim>(
    matrix: &Matrix<F, R, C, impl RawStorage<F, R, C>>,
) -> Table<f64> {
    Table::new(matrix.shape(), |i, j| matrix[(i, j)].real_to_f64())
}

fn rule<'a, F: Real>(
    [u, v]: [Table<f64>; 2],
    values: impl Iterator<Item = &'a F>,
    is_symmetric: bool,
    has_vectors: [bool; 2],
) -> Spectral {
    let values = values.map(|value| value.real_to_f64()).collect();
    Spectral::new(
        Factors { u, v, values },
        is_symmetric,
        has_vectors,
        F::epsilon().real_to_f64(),
    )
}

fn eigen<F: Real + RealField, D: DimSub<U1>>(
    matrix: OMatrix<F, D, D>,
    has_vectors: bool,
) -> (SymmetricEigen<F, D>, Spectral)
where
    DefaultAllocator: Allocator<D, D> + Allocator<D> + Allocator<DimDiff<D, U1>>,
{
    let eigen = matrix.symmetric_eigen();
    let rule = rule(
        [(); 2].map(|()| table(&eigen.eigenvectors)),
        eigen.eigenvalues.iter(),
        true,
        [has_vectors, false],
    );
    (eigen, rule)
}

/// The allocators that nalgebra's SVD needs.
pub trait SvdAllocator<R: Dim, C: Dim, M: DimSub<U1>>:
    Allocator<R, C>
    + Allocator<R>
    + Allocator<C>
    + Allocator<M>
    + Allocator<M, C>
    + Allocator<R, M>
    + Allocator<DimDiff<M, U1>>
{
}

impl<R: Dim, C: Dim, M: DimSub<U1>> SvdAllocator<R, C, M> for DefaultAllocator where
    Self: Allocator<R, C>
        + Allocator<R>
        + Allocator<C>
        + Allocator<M>
        + Allocator<M, C>
        + Allocator<R, M>
        + Allocator<DimDiff<M, U1>>
{
}

fn svd<F: Real + RealField, R: DimMin<C, Output: DimSub<U1>>, C: Dim>(
    matrix: OMatrix<F, R, C>,
    has_u: bool,
    has_v: bool,
) -> (SVD<F, R, C>, Spectral)
where
    DefaultAllocator: SvdAllocator<R, C, Least<R, C>>,
{
    let SVD {
        u: Some(u),
        v_t: Some(v_t),
        singular_values,
    } = matrix.svd(true, true)
    else {
        unreachable!("both were asked for")
    };
    let rule = rule(
        [table(&u), table(&v_t).transposed()],
        singular_values.iter(),
        false,
        [has_u, has_v],
    );
    (
        SVD {
            u: has_u.then_some(u),
            v_t: has_v.then_some(v_t),
            singular_values,
        },
        rule,
    )
}

siblings! {
    trait EigenSiblings[D: Extent + DimSub<U1>, S: Storage<F, D, D>][D, S] for Matrix<F, D, D, S>
    where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D> + Allocator<DimDiff<D, U1>>];

    fn symmetric_eigen(self: &Self as By<D, D>) -> SymmetricEigen<F, D> as OfEigen<D>, Spectral { eigen(self.clone_owned(), true) }
    fn symmetric_eigenvalues(self: &Self as By<D, D>) -> OVector<F, D> as By<D, U1>, Spectral {
        let (eigen, rule) = eigen(self.clone_owned(), false);
        (eigen.eigenvalues, rule)
    }
}

siblings! {
    trait NewEigen[D: Extent + DimSub<U1>][D] for SymmetricEigen<F, D>
    where [F: RealField, DefaultAllocator: Allocator<D, D> + Allocator<D> + Allocator<DimDiff<D, U1>>];

    fn new(matrix: OMatrix<F, D, D> as By<D, D>) -> SymmetricEigen<F, D> as OfEigen<D>, Spectral { eigen(matrix, true) }
}

siblings! {
    trait SvdSiblings[R: Extent + DimMin<C, Output: Extent + DimSub<U1>>, C: Extent, S: Storage<F, R, C>][R, C, S] for Matrix<F, R, C, S>
    where [F: RealField, DefaultAllocator: SvdAllocator<R, C, Least<R, C>>];

    fn svd(self: &Self as By<R, C>, has_u: bool, has_v: bool) -> SVD<F, R, C> as OfSvd<R, C>, Spectral { svd(self.clone_owned(), has_u, has_v) }
    fn singular_values(self: &Self as By<R, C>) -> OVector<F, Least<R, C>> as By<Least<R, C>, U1>, Spectral {
        let (svd, rule) = svd(self.clone_owned(), false, false);
        (svd.singular_values, rule)
    }
}

siblings! {
    trait NewSvd[R: Extent + DimMin<C, Output: Extent + DimSub<U1>>, C: Extent][R, C] for SVD<F, R, C>
    where [F: RealField, DefaultAllocator: SvdAllocator<R, C, Least<R, C>>];

    fn new(matrix: OMatrix<F, R, C> as By<R, C>, has_u: bool, has_v: bool) -> SVD<F, R, C> as OfSvd<R, C>, Spectral { svd(matrix, has_u, has_v) }
}
