//! What a macro that is not expanded declares ends with it, so it must not hide a variable.

use crate::protocol::Probe;

/// Stands for a variable that the macro is given.
pub fn like<T>(_: Probe<T>) -> T {
    unreachable!("only type-checked")
}

/// Borrows those variables past the macro's end. The borrow checker quotes the name if one is the macro's.
#[allow(non_camel_case_types)]
pub struct differentiate_cannot_follow_a_macro_that_declares_a_variable_again<B>(pub B);

impl<B> Drop for differentiate_cannot_follow_a_macro_that_declares_a_variable_again<B> {
    fn drop(&mut self) {}
}

/// Stands for any other variable, which only a procedural macro can name.
pub struct NotGiven;

#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow a macro that declares a variable again: give the new one another name"
)]
pub trait IsNotGiven {}

#[diagnostic::do_not_recommend]
impl IsNotGiven for NotGiven {}

pub fn is_not_given(_: &impl IsNotGiven) {}
