//! `Option` and `Result` under one interface, as the unstable `Try` would give.

/// The error of a `Result`.
pub struct Failure<E>(pub E);

/// The `None` of an `Option`.
pub struct Absence;

#[diagnostic::on_unimplemented(
    message = "#[differentiate] knows this method for `Option` and `Result` only, not for `{Self}`"
)]
pub trait Fallible {
    type Success;
    type Failure;

    fn split(self) -> Result<Self::Success, Self::Failure>;
}

pub trait FromFailure<F> {
    fn from_failure(failure: F) -> Self;
}

pub trait FromSuccess<T> {
    fn from_success(value: T) -> Self;
}

impl<T> Fallible for Option<T> {
    type Success = T;
    type Failure = Absence;

    #[inline(always)]
    fn split(self) -> Result<T, Absence> {
        self.ok_or(Absence)
    }
}

impl<T, E> Fallible for Result<T, E> {
    type Success = T;
    type Failure = Failure<E>;

    #[inline(always)]
    fn split(self) -> Result<T, Failure<E>> {
        self.map_err(Failure)
    }
}

/// Methods that take `self` reach a `Copy` value through a reference.
impl<T: Fallible + Copy> Fallible for &T {
    type Success = T::Success;
    type Failure = T::Failure;

    #[inline(always)]
    fn split(self) -> Result<T::Success, T::Failure> {
        (*self).split()
    }
}

impl<T> FromFailure<Absence> for Option<T> {
    #[inline(always)]
    fn from_failure(_: Absence) -> Self {
        None
    }
}

impl<T, E, F: From<E>> FromFailure<Failure<E>> for Result<T, F> {
    #[inline(always)]
    fn from_failure(failure: Failure<E>) -> Self {
        Err(failure.0.into())
    }
}

impl<T> FromSuccess<T> for Option<T> {
    #[inline(always)]
    fn from_success(value: T) -> Self {
        Some(value)
    }
}

impl<T, E> FromSuccess<T> for Result<T, E> {
    #[inline(always)]
    fn from_success(value: T) -> Self {
        Ok(value)
    }
}

/// The same kind of failure around another success, with no conversion of the error.
pub trait Retry<T> {
    type Output;

    fn again(self) -> Self::Output;
}

impl<T> Retry<T> for Absence {
    type Output = Option<T>;

    #[inline(always)]
    fn again(self) -> Option<T> {
        None
    }
}

impl<T, E> Retry<T> for Failure<E> {
    type Output = Result<T, E>;

    #[inline(always)]
    fn again(self) -> Result<T, E> {
        Err(self.0)
    }
}

/// An attempt's value, or the failed attempt itself.
#[inline(always)]
pub fn try_step<A: Fallible<Failure: Retry<A::Success, Output = A>>>(
    attempt: A,
) -> Result<A::Success, A> {
    attempt.split().map_err(Retry::again)
}

/// Fixes the type of an option before anything is put in it.
#[inline(always)]
pub fn holds<T>(_: &Option<T>, _: &T) {}

/// A compile error unless the value is an `Option` or a `Result`.
#[inline(always)]
pub fn optional<A: Fallible>(value: A) -> A {
    value
}
