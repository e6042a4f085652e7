//! How the shadows of a primitive's arguments and result are seen as lanes of tensors.

use crate::Tensor;
use crate::derivatives::shadow::{Lane, TensorShadow};
use autodiff_runtime::{
    Kind, NoGradient, Number, Port, PortList, Real, Seq, Shadow, Slice, Unread, Value, port,
};
use ndarray::{Dimension, IxDyn};
use std::{borrow::Borrow, marker::PhantomData};

/// The form of a tensor.
pub enum Whole {}
/// The form of a float: a tensor with no axes.
pub enum Scalar {}
/// The form of a slice or a `Vec` of floats: a tensor with one axis.
pub enum Floats {}
/// The form of a slice of tensors, which stands for that many inputs.
pub enum Parts {}
/// The form of an argument without influence on any derivative.
pub enum Fixed {}
/// The form of a result without floats, whose shadow is `S`.
pub struct Discrete<S = NoGradient>(PhantomData<S>);

pub trait Form<F: Real>: 'static {
    type Port<K: Kind>: Port;
    /// What it takes to read the argument's shadow, besides the port.
    type Shape;

    /// Shows `each` one lane of every input that the argument stands for.
    /// Without the shape, the lane is good only for adding to.
    fn visit<K: Kind>(
        target: &mut <Self::Port<K> as Port>::Target,
        lane: usize,
        shape: Option<&Self::Shape>,
        each: impl FnMut(usize, &mut Lane<F>),
    );
}

/// A form that an argument of type `A` can have.
pub trait FormOf<F: Real, A>: Form<F> {
    fn port<K: Kind>(argument: &A) -> Self::Port<K>;
    fn shape(argument: &A) -> Self::Shape;
}

macro_rules! forms {
    ($(
        $Form:ident for [$($generics:tt)*] $A:ty: $Port:ty, $Shape:ty = |$argument:tt| $measure:expr,
        |$target:tt, $lane:tt, $shape:tt, $each:pat_param| $visit:block
    )*) => {$(
        impl<F: Real> Form<F> for $Form {
            type Port<K: Kind> = $Port;
            type Shape = $Shape;

            #[inline]
            fn visit<K: Kind>(
                $target: &mut <$Port as Port>::Target, $lane: usize, $shape: Option<&$Shape>, $each: impl FnMut(usize, &mut Lane<F>),
            ) $visit
        }

        impl<F: Real, $($generics)*> FormOf<F, $A> for $Form {
            #[inline]
            fn port<K: Kind>(argument: &$A) -> $Port { port(argument) }
            #[inline]
            fn shape($argument: &$A) -> $Shape { $measure }
        }
    )*};
}

forms! {
    Fixed for [A] A: Unread, () = |_| {}, |_, _, _, _| {}
    Whole for [A: Borrow<Tensor<F>>] A: Value<TensorShadow<F, K>>, IxDyn = |tensor| tensor.borrow().array().raw_dim(),
    |shadow, lane, shape, mut each| { each(0, lane_of(shadow, lane, shape)) }
    Parts for [] &[Tensor<F>]: Slice<TensorShadow<F, K>>, Vec<IxDyn> = |parts| parts.iter().map(|part| part.array().raw_dim()).collect(),
    |shadows, lane, shapes, mut each| {
        for (index, shadow) in shadows.iter_mut().enumerate() {
            each(index, lane_of(shadow, lane, shapes.map(|shapes| &shapes[index])));
        }
    }
    Scalar for [A] A: Value<K::Of<F>>, () = |_| {}, |number, lane, _, each| {
        visit_numbers(std::slice::from_mut(number), &[], lane, each);
    }
    Floats for [] &[F]: Slice<K::Of<F>>, () = |_| {}, |numbers, lane, _, each| {
        visit_numbers(numbers, &[numbers.len()], lane, each);
    }
}

#[inline]
fn lane_of<'a, F: Real, K: Kind>(
    shadow: &'a mut TensorShadow<F, K>,
    lane: usize,
    shape: Option<&IxDyn>,
) -> &'a mut Lane<F> {
    match shape {
        Some(shape) => shadow.lane(lane, shape.slice()),
        None => shadow.sum(lane),
    }
}

fn visit_numbers<F: Real>(
    numbers: &mut [impl Number<F>],
    shape: &[usize],
    lane: usize,
    mut each: impl FnMut(usize, &mut Lane<F>),
) {
    let mut gathered = gather(numbers, shape, lane).map_or(Lane::Zero, Lane::Dense);
    each(0, &mut gathered);
    if let Some(tensor) = gathered.get() {
        scatter(tensor, numbers, lane);
    }
}

fn gather<F: Real>(numbers: &[impl Number<F>], shape: &[usize], lane: usize) -> Option<Tensor<F>> {
    let values = numbers.iter().map(|number| number.lane(lane));
    let is_zero = values.clone().all(|value| value == F::zero());
    let write = |slots: &mut [F]| {
        slots
            .iter_mut()
            .zip(values)
            .for_each(|(slot, value)| *slot = value)
    };
    (!is_zero).then(|| Tensor::written(shape, write))
}

fn scatter<F: Real>(tensor: &Tensor<F>, numbers: &mut [impl Number<F>], lane: usize) {
    for (number, &value) in numbers.iter_mut().zip(&*tensor.flat()) {
        *number.lane_mut(lane) = value;
    }
}

/// The forms of all arguments. An input's number is its argument's position, plus its index among [`Parts`].
pub trait Forms<F: Real>: 'static {
    type Ports<K: Kind>: PortList;
    type Shapes;

    fn visit<K: Kind>(
        targets: &mut <Self::Ports<K> as PortList>::Targets<'_>,
        lane: usize,
        shapes: Option<&Self::Shapes>,
        is_wanted: impl Fn(usize) -> bool,
        each: impl FnMut(usize, &mut Lane<F>),
    );
}

macro_rules! tuples {
    ($(($($position:tt $A:ident),+))*) => {$(
        impl<F: Real, $($A: Form<F>),+> Forms<F> for ($($A,)+) {
            type Ports<K: Kind> = ($($A::Port<K>,)+);
            type Shapes = ($($A::Shape,)+);

            #[inline]
            fn visit<K: Kind>(
                targets: &mut <Self::Ports<K> as PortList>::Targets<'_>,
                lane: usize,
                shapes: Option<&Self::Shapes>,
                is_wanted: impl Fn(usize) -> bool,
                mut each: impl FnMut(usize, &mut Lane<F>),
            ) {$(
                if is_wanted($position) {
                    let shape = shapes.map(|shapes| &shapes.$position);
                    $A::visit::<K>(targets.$position, lane, shape, |index, lane| each($position + index, lane));
                }
            )+}
        }
    )*};
}
tuples!((0 A) (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D) (0 A, 1 B, 2 C, 3 D, 4 E));

/// The form of a result.
pub trait Outcome<F: Real>: 'static {
    type Shadow<K: Kind>: Shadow;
    /// What it takes to read the shadow.
    type Shape: 'static;

    fn put<K: Kind>(shadow: &mut Self::Shadow<K>, lane: usize, tangent: &Tensor<F>);
    fn get<K: Kind>(
        shadow: &mut Self::Shadow<K>,
        lane: usize,
        shape: &Self::Shape,
    ) -> Option<Tensor<F>>;
}

/// A form that a result of type `R` can have.
pub trait OutcomeOf<F: Real, R>: Outcome<F> {
    fn shape(result: &R) -> Self::Shape;
}

macro_rules! outcomes {
    ($(
        [$($generics:tt)*] $Form:ty => [$($R_generics:tt)*] $R:ty: $Shadow:ty, $Shape:ty = |$result:tt| $measure:expr,
        |$shadow:tt, $lane:tt, $tangent:tt, $shape:tt| $put:expr, $get:expr;
    )*) => {$(
        impl<F: Real, $($generics)*> Outcome<F> for $Form {
            type Shadow<K: Kind> = $Shadow;
            type Shape = $Shape;

            #[inline]
            fn put<K: Kind>($shadow: &mut $Shadow, $lane: usize, $tangent: &Tensor<F>) { $put }
            #[inline]
            fn get<K: Kind>($shadow: &mut $Shadow, $lane: usize, $shape: &$Shape) -> Option<Tensor<F>> { $get }
        }

        impl<F: Real, $($generics)* $($R_generics)*> OutcomeOf<F, $R> for $Form {
            #[inline]
            fn shape($result: &$R) -> $Shape { $measure }
        }
    )*};
}

outcomes! {
    [] Whole => [] Tensor<F>: TensorShadow<F, K>, IxDyn = |result| result.array().raw_dim(), |shadow, lane, tangent, shape|
        shadow.sum(lane).add(tangent.clone()), shadow.lane(lane, shape.slice()).get().cloned();
    [] Scalar => [] F: K::Of<F>, () = |_| {}, |number, lane, tangent, _|
        scatter(tangent, std::slice::from_mut(number), lane), gather(&[*number], &[], lane);
    // The seed is as short as the stored part of the sequence.
    [] Floats => [] Vec<F>: Seq<K::Of<F>>, () = |_| {}, |numbers, lane, tangent, _|
        scatter(tangent, numbers.grown(tangent.numel()), lane), { let numbers = numbers.stored(); gather(numbers, &[numbers.len()], lane) };
    [S: Shadow,] Discrete<S> => [R] R: S, () = |_| {}, |_, _, _, _| {}, None;
}
