//! A sibling is found by name, so it must belong to the function that the plain call would run.

use crate::protocol::Call;
use core::any::type_name_of_val;
use core::convert::Infallible;
use core::panic::Location;

/// Panics unless `found`, which the plain call runs, is the trait's method `declared`.
#[inline]
pub fn confirm_method<A, B, K, Env>(found: &A, declared: &B, call: &Call<'_, K, Env>) {
    let (found, declared) = (type_name_of_val(found), type_name_of_val(declared));
    if found != declared {
        hidden_method(call.location(), found, declared);
    }
}

#[cold]
fn hidden_method(location: &Location<'_>, found: &str, declared: &str) -> ! {
    panic!(
        "at {location}: `{found}` has no derivative and hides `{declared}`; add #[differentiate] to it, or rename it"
    )
}

/// Panics if the plain call would run another function than `plain`, which a rule was written for.
#[inline]
pub fn check_rule_callee<F, K, Env>(plain: &F, call: &Call<'_, K, Env>) {
    call.check_callee(type_name_of_val(plain));
}

/// A function that is passed by name is never called by the caller's plain code, so this is asked in place of [`Call::check_callee`].
pub trait Twin {
    /// Panics unless `plain` is this twin's function.
    #[inline]
    #[track_caller]
    fn __stands_for<F>(plain: &F) {
        crate::protocol::check_callee(
            Location::caller(),
            type_name_of_val(plain),
            core::any::type_name::<Self>(),
        );
    }
}

impl<T> Twin for T {}

#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow a differentiated value into a closure whose body it cannot see: write the closure in this function, or take it as an `impl Fn` parameter"
)]
pub trait FunctionPointer: PartialEq {}

#[diagnostic::do_not_recommend]
impl<P: PartialEq> FunctionPointer for P {}

/// Panics unless `found`, which the plain call runs on `_argument`, is `From::from`.
#[inline]
#[track_caller]
pub fn is_from<A, B: From<A>, F: FnOnce(A) -> B>(found: F, _argument: &A) {
    let (found, declared) = (type_name_of_val(&found), type_name_of_val(&B::from));
    assert!(
        found == declared,
        "#[differentiate] takes `{found}` for `{declared}`, which it hides: rename it"
    );
}

/// What std's `into` can make of any `T`, and a type's own method of that name cannot.
pub struct NotAnInherentInto<T>(T);

impl<T> From<T> for NotAnInherentInto<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

/// Takes what `into` gives for `_receiver`, in code that never runs.
pub fn takes_into<T>(_receiver: &T) -> fn(NotAnInherentInto<T>) -> ! {
    |_| unreachable!()
}

/// The same, for `try_into`.
pub fn takes_try_into<T>(_receiver: &T) -> fn(Result<NotAnInherentInto<T>, Infallible>) -> ! {
    |_| unreachable!()
}

/// Which of the `known` functions is `called`.
#[inline]
#[track_caller]
pub fn position_of<P: FunctionPointer, const N: usize>(called: P, known: [P; N]) -> usize {
    let mut matching = (0..N).filter(|&position| known[position] == called);
    let first = matching.next().filter(|_| matching.next().is_none());
    first.expect("#[differentiate] cannot tell which annotated function this pointer stands for: annotate the function, or call it by name")
}
