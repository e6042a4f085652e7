//! Refusing a method, an operator or an index that has no derivative, with one message.
//!
//! rustc prints identical errors once. So what is missing resolves, in every mode, to a stand-in
//! whose result a gate rejects in the same words. The choice is made as in [`crate::protocol::Probe`].

use crate::protocol::Inert;
use crate::protocol::op::RightOperand;
use crate::protocol::{Call, ForwardOp, Kind, Lend, Locate, Pullback, ReverseOp, SecondOp, never};
use alloc::collections::VecDeque;
use core::marker::PhantomData;

pub struct NoMethod<Receiver: ?Sized>(PhantomData<Receiver>);
/// Hidden, so that rustc does not offer its impl as a hint.
#[doc(hidden)]
pub struct IntoContainer<C: ?Sized>(PhantomData<C>);
pub struct NoOperator<L, R>(PhantomData<(L, R)>);
pub struct NoIndex<Base: ?Sized>(PhantomData<Base>);

#[diagnostic::on_unimplemented(
    message = "this method has no derivative: add #[differentiate] to it, give it a #[derivative] rule, or `detach` the value",
    label = "called on a differentiated value"
)]
pub trait MethodResults {
    type Results;
    fn results(self) -> Self::Results;
}

#[inline(always)]
pub fn of_method<T: MethodResults>(results: T) -> T::Results {
    results.results()
}

#[diagnostic::on_unimplemented(
    message = "this operator has no derivative for these types: add #[differentiate] to its impl, or `detach` the operands",
    label = "applied to a differentiated value"
)]
pub trait OperatorResults {
    type Results;
    fn results(self) -> Self::Results;
}

#[inline(always)]
pub fn of_operator<T: OperatorResults>(results: T) -> T::Results {
    results.results()
}

#[diagnostic::on_unimplemented(
    message = "this indexing has no derivative: add #[differentiate] to the `Index` impl, or `detach` the value",
    label = "applied to a differentiated value"
)]
pub trait IndexResults {
    type Results;
    fn results(self) -> Self::Results;
}

#[inline(always)]
pub fn of_index<T: IndexResults>(results: T) -> T::Results {
    results.results()
}

#[diagnostic::on_unimplemented(
    message = "a cell keeps no derivative, and a map only in the listed methods and where its type is written: write the type, use a variable or a `Vec`, or `detach` the value",
    label = "the derivative would be lost here"
)]
pub trait KeepsDerivatives {
    type Results;
}

/// Never applies: it only swaps the message for that of its bound.
impl<C: KeepsDerivatives + ?Sized> MethodResults for IntoContainer<C> {
    type Results = C::Results;
    fn results(self) -> C::Results {
        never()
    }
}

#[doc(hidden)]
pub struct OfPlainImpl<Receiver: ?Sized>(PhantomData<Receiver>);

#[diagnostic::on_unimplemented(
    message = "a differentiated value reaches a plain impl for `{Self}`: add #[differentiate] to that impl, or `detach` the value",
    label = "the derivative would be lost here"
)]
pub trait HasAnnotatedImpl {
    type Results;
}

/// Likewise.
impl<R: HasAnnotatedImpl + ?Sized> MethodResults for OfPlainImpl<R> {
    type Results = R::Results;
    fn results(self) -> R::Results {
        never()
    }
}

#[diagnostic::on_unimplemented(
    message = "#[differentiate] follows only a struct's own fields, and not those behind `Deref`",
    label = "no field of this differentiated value"
)]
pub trait OwnField {}

/// Real results, which are tuples, pass the gates.
macro_rules! pass {
    ($($Trait:ident ($($T:ident),*);)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($T),*> $Trait for ($($T,)*) {
            type Results = Self;
            #[inline(always)]
            fn results(self) -> Self { self }
        }
    )*};
}
pass! {
    MethodResults (A, B);
    MethodResults (A, B, C);
    OperatorResults (A, B);
    OperatorResults (A, B, C);
    IndexResults (A, B);
}

/// A case of [`Inert`]: method lookup ends at this type, so a stand-in on it hides no sibling further on.
pub enum Innermost {}
/// A case of [`Inert`]: a container of std that never holds a derivative.
pub enum Untracked {}
/// A case of [`Inert`] that leaves out the user's types, on which a stand-in would tie with a trait's sibling.
pub enum OfStd {}
/// A case of [`Inert`] that no type meets. rustc shows the trait's message for a missing method
/// only if the receiver's own type fails it.
pub enum Explained {}

macro_rules! innermost {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Inert<Innermost> for $type {}
    )*};
}
innermost!([] f32, [] f64, [T] [T], [T] Option<T>, [T, E] Result<T, E>, [T] VecDeque<T>);

/// Stands for an operator on two types.
pub struct Operation<Op, K, L, R>(PhantomData<(Op, K, L, R)>);

impl<Op, K, L, R> Operation<Op, K, L, R> {
    #[inline(always)]
    pub fn on(_: &(L, R)) -> Self {
        Self(PhantomData)
    }
}

pub trait WithOperator<Op, L, R> {
    #[inline(always)]
    fn __rule(&self) -> Operator<Op, L, R> {
        Operator(PhantomData)
    }
}

pub trait WithOperatorOfRight<Marker, L, R> {
    #[inline(always)]
    fn __rule(&self) -> Operator<Marker, L, R> {
        Operator(PhantomData)
    }
}

/// `&mut self` ranks it last.
pub trait WithoutOperator {
    fn __rule(&mut self) -> Missing {
        Missing
    }
}

impl<Op: ForwardOp<L, R, K>, K: Kind, L, R> WithOperator<Op, L, R> for Operation<Op, K, L, R> {}
impl<Op, K: Kind, L, R> WithOperatorOfRight<R::Marker, L, R> for &Operation<Op, K, L, R> where
    R: RightOperand<Op, Marker: ForwardOp<L, R, K>>
{
}
impl<Op, K, L, R> WithoutOperator for &Operation<Op, K, L, R> {}

/// The siblings of the operator `Op`. Were the operands left to inference, rustc would try a generic
/// impl such as `V<T> + V<T>` on ever larger types.
pub struct Operator<Op, L, R>(PhantomData<(Op, L, R)>);

#[allow(clippy::type_complexity)]
impl<Op, L, R> Operator<Op, L, R> {
    #[inline(always)]
    #[track_caller]
    pub fn reverse(
        self,
        (left, right): (L, R),
        call: Call<'_>,
    ) -> (
        Op::Output,
        Pullback<(Op::Left, Op::Right), Op::Seed, Op::Sweep>,
    )
    where
        Op: ReverseOp<L, R>,
    {
        Op::reverse(left, right, call)
    }

    #[inline(always)]
    #[track_caller]
    pub fn forward<K: Kind>(
        self,
        (left, right): (L, R),
        call: Call<'_, K>,
        tangents: (
            &mut (impl Lend<Op::Left> + ?Sized),
            &mut (impl Lend<Op::Right> + ?Sized),
        ),
    ) -> (Op::Output, Op::Tangent)
    where
        Op: ForwardOp<L, R, K>,
    {
        Op::forward(left, right, call, tangents)
    }
}

#[allow(clippy::type_complexity)]
impl<Op: SecondOp<L, R>, L, R> Operator<Op, L, R> {
    #[inline(always)]
    #[track_caller]
    pub fn second(
        self,
        (left, right): (L, R),
        call: Call<'_>,
        tangents: (
            &mut (impl Lend<Op::TangentLeft> + ?Sized),
            &mut (impl Lend<Op::TangentRight> + ?Sized),
        ),
    ) -> (
        Op::Output,
        Op::Tangent,
        Pullback<(Op::Left, Op::Right), Op::Seed, Op::Sweep>,
    ) {
        Op::second(left, right, call, tangents)
    }
}

/// Found only if the inherent method does not apply.
pub trait OfFirstOrder: Sized {
    fn second(self, _: impl Sized, _: impl Sized, _: impl Sized) -> FirstOrder<Self> {
        never()
    }
}

impl<Op, L, R> OfFirstOrder for Operator<Op, L, R> {}

#[doc(hidden)]
pub struct FirstOrder<Operator>(PhantomData<Operator>);

#[diagnostic::on_unimplemented(
    message = "this operator has no second derivative for these types: write #[differentiate(second_order)] on its impl",
    label = "applied in a `second_order` function"
)]
pub trait HasSecondOrder {
    type Results;
}

/// Never applies: it only swaps the message for that of its bound.
impl<O: HasSecondOrder> OperatorResults for FirstOrder<O> {
    type Results = O::Results;
    fn results(self) -> O::Results {
        never()
    }
}

/// Stands for indexing a `B` by an `I`.
pub struct Indexing<K, B: ?Sized, I>(PhantomData<(K, I)>, PhantomData<B>);

impl<K, B: ?Sized, I> Indexing<K, B, I> {
    #[inline(always)]
    pub fn on(_: &B, _: &I) -> Self {
        Self(PhantomData, PhantomData)
    }
}

pub trait WithIndex<K> {
    #[inline(always)]
    fn __rule(&self) -> Index<K> {
        Index(PhantomData)
    }
}

pub trait WithoutIndex {
    fn __rule(&self) -> Missing {
        Missing
    }
}

impl<K: Kind, B: Locate<I, K> + ?Sized, I> WithIndex<K> for Indexing<K, B, I> {}
impl<K, B: ?Sized, I> WithoutIndex for &Indexing<K, B, I> {}

/// Finds elements in shadows of the kind `K`.
pub struct Index<K>(PhantomData<K>);

impl<K: Kind> Index<K> {
    #[inline(always)]
    pub fn locate<B: Locate<I, K> + ?Sized, I>(self, base: &B, index: &I) -> (B::Locator, ()) {
        (base.locate(index), ())
    }
}

/// Takes the place of an [`Operator`] or an [`Index`].
pub struct Missing;

impl Missing {
    pub fn reverse<L, R>(self, _: (L, R), _: impl Sized) -> NoOperator<L, R> {
        never()
    }

    pub fn forward<L, R>(self, _: (L, R), _: impl Sized, _: impl Sized) -> NoOperator<L, R> {
        never()
    }

    pub fn second<L, R>(self, _: (L, R), _: impl Sized, _: impl Sized) -> NoOperator<L, R> {
        never()
    }

    pub fn locate<B: ?Sized, I>(self, _: &B, _: &I) -> NoIndex<B> {
        never()
    }
}
