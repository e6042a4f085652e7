//! Recomputing part of a function in the backward sweep, in place of storing its steps.

mod fingerprint;
mod snapshot;

pub use fingerprint::confirm;
pub use snapshot::{Copies, Snapshot};

/// The traits that choose, by method resolution, how a variable is copied and compared.
pub mod methods {
    pub use super::fingerprint::{HasFloats as _, HasNoFloats as _};
    pub use super::snapshot::{IsBorrowed as _, IsBorrowedTwice as _, IsOwned as _, NoCopy as _};
    pub use crate::protocol::copy::{CopyByClone as _, CopyByFields as _};
}

/// Returns `work()`. In a `#[differentiate]` function, the gradient stores none of the steps of
/// `work`: it keeps a copy of the variables that `work` uses, and runs it again on the way back.
///
/// # Panics
/// In the backward sweep, if the second run gives another result than the first.
#[inline]
pub fn checkpoint<R, Work: FnOnce() -> R>(work: Work) -> R {
    work()
}

#[diagnostic::on_unimplemented(
    message = "#[differentiate] takes a function of this name for the library's `checkpoint`, and this is another: rename it"
)]
pub trait SameFunction<T> {}

#[diagnostic::do_not_recommend]
impl<T> SameFunction<T> for T {}

/// With one impl only, rustc would report a bare type mismatch in place of the message.
#[diagnostic::do_not_recommend]
impl<T> SameFunction<(T,)> for T {}

/// Settles the generic arguments of `written`, as a call of it would.
#[inline(always)]
pub fn instance<F: Fn(fn()) -> R, R>(written: F) -> F {
    written
}

#[inline(always)]
pub fn is_same<A: SameFunction<B>, B>(_written: A, _ours: B) {}
