//! Types that exist to be printed in compile errors.

/// A parameter of a trait's method, counted from 1 with the receiver.
pub enum Parameter<const POSITION: usize> {}

/// A name, where there is no room to declare a type for it.
pub enum Named<
    const A: char = ' ',
    const B: char = ' ',
    const C: char = ' ',
    const D: char = ' ',
    const E: char = ' ',
    const F: char = ' ',
    const G: char = ' ',
    const H: char = ' ',
    const I: char = ' ',
    const J: char = ' ',
    const K: char = ' ',
    const L: char = ' ',
> {}

/// Never implemented: the bound on whatever needs second derivatives of a function without them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no second derivatives",
    label = "they are needed here",
    note = "ask for them with `#[differentiate(second_order)]` on that function, or on its trait and impls; a `#[derivative]` rule has to supply them"
)]
pub trait SecondOrder {}

/// Never implemented: the bound on second derivatives of a nested derivative.
#[diagnostic::on_unimplemented(
    message = "this would take third derivatives of `{Self}`, which are not supported",
    label = "a derivative inside a `second_order` function",
    note = "remove `second_order` from the calling function, or write the inner derivative out by hand"
)]
pub trait ThirdOrder {}

/// Never implemented: the bound on nested derivatives of a function that cannot be run again.
#[diagnostic::on_unimplemented(
    message = "a derivative of `{Self}` cannot be differentiated, because it takes a closure or a `&mut` parameter",
    note = "wrap it in a `second_order` function that has neither, and take the derivative of that"
)]
pub trait Repeatable {}
