//! How the shadows of a primitive's arguments and result are seen as lanes of tensors.

use super::Tensor;
use super::shadow::{Lane, TensorShadow};
use crate::{
    Kind, NoGradient, Number, Port, PortList, Real, Seq, Shadow, Slice, Unread, Value, port,
};
use core::marker::PhantomData;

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

    /// Shows `each` one lane of every input that the argument stands for.
    fn visit<K: Kind>(
        target: &mut <Self::Port<K> as Port>::Target,
        lane: usize,
        each: impl FnMut(usize, &mut Lane<F>),
    );
}

/// A form that an argument of type `A` can have.
pub trait FormOf<F: Real, A>: Form<F> {
    fn port<K: Kind>(argument: &A) -> Self::Port<K>;
}

macro_rules! forms {
    ($($Form:ident for [$($generics:tt)*] $A:ty: $Port:ty, |$target:tt, $lane:tt, $each:pat_param| $visit:block)*) => {$(
        impl<F: Real> Form<F> for $Form {
            type Port<K: Kind> = $Port;

            #[inline]
            fn visit<K: Kind>($target: &mut <$Port as Port>::Target, $lane: usize, $each: impl FnMut(usize, &mut Lane<F>)) $visit
        }

        impl<F: Real, $($generics)*> FormOf<F, $A> for $Form {
            #[inline]
            fn port<K: Kind>(argument: &$A) -> $Port { port(argument) }
        }
    )*};
}

forms! {
    Fixed for [A] A: Unread, |_, _, _| {}
    Whole for [A] A: Value<TensorShadow<F, K>>, |shadow, lane, mut each| { each(0, shadow.lane(lane)) }
    Parts for [] &[Tensor<F>]: Slice<TensorShadow<F, K>>, |shadows, lane, mut each| {
        shadows.iter_mut().enumerate().for_each(|(index, shadow)| each(index, shadow.lane(lane)));
    }
    Scalar for [A] A: Value<K::Of<F>>, |number, lane, each| {
        visit_numbers(core::slice::from_mut(number), &[], lane, each);
    }
    Floats for [] &[F]: Slice<K::Of<F>>, |numbers, lane, each| {
        visit_numbers(numbers, &[numbers.len()], lane, each);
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
    (!is_zero).then(|| Tensor::packed(shape, values.collect()))
}

fn scatter<F: Real>(tensor: &Tensor<F>, numbers: &mut [impl Number<F>], lane: usize) {
    for (number, &value) in numbers.iter_mut().zip(&*tensor.flat()) {
        *number.lane_mut(lane) = value;
    }
}

/// The forms of all arguments. An input's number is its argument's position, plus its index among [`Parts`].
pub trait Forms<F: Real>: 'static {
    type Ports<K: Kind>: PortList;

    fn visit<K: Kind>(
        targets: &mut <Self::Ports<K> as PortList>::Targets<'_>,
        lane: usize,
        is_wanted: impl Fn(usize) -> bool,
        each: impl FnMut(usize, &mut Lane<F>),
    );
}

macro_rules! tuples {
    ($(($($position:tt $A:ident),+))*) => {$(
        impl<F: Real, $($A: Form<F>),+> Forms<F> for ($($A,)+) {
            type Ports<K: Kind> = ($($A::Port<K>,)+);

            #[inline]
            fn visit<K: Kind>(
                targets: &mut <Self::Ports<K> as PortList>::Targets<'_>,
                lane: usize,
                is_wanted: impl Fn(usize) -> bool,
                mut each: impl FnMut(usize, &mut Lane<F>),
            ) {$(
                if is_wanted($position) {
                    $A::visit::<K>(targets.$position, lane, |index, lane| each($position + index, lane));
                }
            )+}
        }
    )*};
}
tuples!((0 A) (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D) (0 A, 1 B, 2 C, 3 D, 4 E));

/// The form of a result.
pub trait Outcome<F: Real>: 'static {
    type Shadow<K: Kind>: Shadow;

    fn put<K: Kind>(shadow: &mut Self::Shadow<K>, lane: usize, tangent: &Tensor<F>);
    fn get<K: Kind>(shadow: &mut Self::Shadow<K>, lane: usize) -> Option<Tensor<F>>;
}

macro_rules! outcomes {
    ($([$($generics:tt)*] $Form:ty: $Shadow:ty, |$shadow:tt, $lane:tt, $tangent:tt| $put:expr, $get:expr;)*) => {$(
        impl<F: Real, $($generics)*> Outcome<F> for $Form {
            type Shadow<K: Kind> = $Shadow;

            #[inline]
            fn put<K: Kind>($shadow: &mut $Shadow, $lane: usize, $tangent: &Tensor<F>) { $put }
            #[inline]
            fn get<K: Kind>($shadow: &mut $Shadow, $lane: usize) -> Option<Tensor<F>> { $get }
        }
    )*};
}

outcomes! {
    [] Whole: TensorShadow<F, K>, |shadow, lane, tangent|
        shadow.lane(lane).add(tangent.clone()), shadow.lane(lane).get().cloned();
    [] Scalar: K::Of<F>, |number, lane, tangent|
        scatter(tangent, core::slice::from_mut(number), lane), gather(&[*number], &[], lane);
    // The seed is as short as the stored part of the sequence.
    [] Floats: Seq<K::Of<F>>, |numbers, lane, tangent|
        scatter(tangent, numbers.grown(tangent.numel()), lane), { let numbers = numbers.stored(); gather(numbers, &[numbers.len()], lane) };
    [S: Shadow] Discrete<S>: S, |_, _, _| {}, None;
}

/// What an element-wise operation accepts beside a tensor: another tensor or a float, or a reference to one.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a `Tensor<{F}>` nor an `{F}`")]
pub trait Operand<F: Real>: Sized {
    #[doc(hidden)]
    type Form: FormOf<F, Self>;
    #[doc(hidden)]
    fn into_operand(self) -> Tensor<F>;
}

macro_rules! operands {
    ($($Operand:ty as $Form:ty, |$this:ident| $tensor:expr;)*) => {$(
        impl<F: Real> Operand<F> for $Operand {
            type Form = $Form;

            #[inline]
            fn into_operand(self) -> Tensor<F> { let $this = self; $tensor }
        }
    )*};
}
operands! {
    F as Scalar, |value| Tensor::scalar(value);
    &F as Scalar, |value| Tensor::scalar(*value);
    Tensor<F> as Whole, |tensor| tensor;
    &Tensor<F> as Whole, |tensor| tensor.clone();
}
