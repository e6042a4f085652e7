//! The compiler knows a few of other crates' functions and macros by name. These checks refuse
//! anything else of the same name.

#[diagnostic::on_unimplemented(
    message = "this function has no derivative, and the name of another crate's that has: add #[differentiate] to it, or rename it"
)]
pub trait IsForeign<Theirs> {}

#[diagnostic::do_not_recommend]
impl<T> IsForeign<T> for T {}

/// With one impl only, rustc would report a bare type mismatch in place of the message.
#[diagnostic::do_not_recommend]
impl<T> IsForeign<(T,)> for T {}

#[inline(always)]
pub fn is_foreign<Written: IsForeign<Theirs>, Theirs>(_: &Written, _: &Theirs) {}

#[diagnostic::on_unimplemented(
    message = "#[differentiate] follows this macro only if it is that of `{Crate}`, and the feature of that name is on",
    note = "write its code in place, or give it `detach(..)` of the value"
)]
pub trait BuiltBy<Crate> {}

pub enum Ndarray {}
pub enum Nalgebra {}

#[inline(always)]
pub fn is_array<T: BuiltBy<Ndarray>>(built: T) -> T {
    built
}

#[inline(always)]
pub fn is_matrix<T: BuiltBy<Nalgebra>>(built: T) -> T {
    built
}
