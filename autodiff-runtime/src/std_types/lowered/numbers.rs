//! Numbers whose type the macro does not know.

use num_traits::{One, Zero};

use crate::protocol::Real;

#[diagnostic::on_unimplemented(
    message = "#[differentiate] expected a `usize` index here, and found `{Self}`",
    note = "write a range in place, as in `&x[a..b]`"
)]
pub trait IndexValue {
    fn get(&self) -> usize;
}

impl IndexValue for usize {
    #[inline(always)]
    fn get(&self) -> usize {
        *self
    }
}

macro_rules! through_references {
    ($($reference:ty),*) => {$(
        impl<I: IndexValue> IndexValue for $reference {
            #[inline(always)]
            fn get(&self) -> usize {
                I::get(self)
            }
        }
    )*};
}
through_references!(&I, &mut I);

#[inline(always)]
pub fn index(value: &impl IndexValue) -> usize {
    value.get()
}

/// An item that `sum` or `product` can take: a primitive number, or a reference to one.
/// Other `Case`s let the runtime add other crates' types.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] can follow `sum` and `product` of numbers only, not of `{Self}`",
    note = "use `fold` with the operator"
)]
pub trait Term<N, Case = ()> {
    fn number(self) -> N;
}

impl<N: num_traits::NumCast + Copy> Term<N> for N {
    #[inline(always)]
    fn number(self) -> N {
        self
    }
}

impl<N: num_traits::NumCast + Copy> Term<N> for &N {
    #[inline(always)]
    fn number(self) -> N {
        *self
    }
}

/// `term` as a number of the type of `total`.
#[inline(always)]
pub fn number<N, Case>(_total: &N, term: impl Term<N, Case>) -> N {
    term.number()
}

#[inline(always)]
pub fn empty_sum<N: Zero>() -> N {
    N::zero()
}

#[inline(always)]
pub fn empty_product<N: One>() -> N {
    N::one()
}

/// The result of a conversion to a float, which cannot fail for a primitive number.
#[inline(always)]
#[track_caller]
pub fn converted<F>(result: Option<F>) -> F {
    result.expect("#[differentiate] follows conversions of primitive numbers only")
}

/// The float `F`, or references to it.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a float")]
pub trait Peel<F> {
    /// The float itself.
    fn peel(self) -> F;
}

macro_rules! peels {
    ($($reference:ty => [$($star:tt)*]),*) => {$(
        impl<F: Real> Peel<F> for $reference {
            #[inline]
            fn peel(self) -> F { $($star)* self }
        }
    )*};
}
peels!(F => [], &F => [*], &mut F => [*], &&F => [* *], &&mut F => [* *], &mut &F => [* *], &mut &mut F => [* *], &&&F => [* * *]);

/// Peels the references off a float.
#[inline]
pub fn float<F: Real>(value: impl Peel<F>) -> F {
    value.peel()
}
