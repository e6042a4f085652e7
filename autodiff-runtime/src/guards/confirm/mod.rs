//! Run-time checks of what the macro must assume about code that it cannot see. Each panics at the user's line.

mod blank;
mod borrows;
mod callees;
mod clones;
mod errors;
mod positions;
mod targets;
mod text;
mod tolerant;
mod unwritten;
mod variables;
mod wrapper;

pub use crate::protocol::{Element, same_element};
pub use crate::std_types::Ahead;
pub use blank::Blank;
pub use callees::{
    check_rule_callee, confirm_method, is_from, position_of, takes_into, takes_try_into,
};
pub use errors::{may_hold_reported, may_report};
pub use positions::Order;
pub use targets::{MayChange, has_shadow, is_key, may_change, unchanged};
pub use text::{may_hold_floats, not_a_float, not_floats, note_text, parsed};
pub use tolerant::{Loss, NotPlain, Tolerant, lost_derivative, note_loss};
pub use unwritten::Unwritten;
pub use variables::{address_of, same_variables};

/// The traits that choose, by method resolution, whether there is anything to check.
pub mod methods {
    pub use super::borrows::{LendsFloats as _, LendsNoFloats as _, LendsNothing as _};
    pub use super::callees::Twin as _;
    pub use super::clones::{Cloned as _, ClonedSlice as _, Copied as _, NotCloned as _};
    pub use super::positions::{
        AreOverloaded as _, ArePrimitive as _, IsInteger as _, IsNoInteger as _,
    };
    pub use super::targets::{HasNoTarget as _, HasTarget as _, IsMap as _};
    pub use super::text::{
        CountsFloats as _, CountsNoFloats as _, GivesFloats as _, GivesNoFloats as _,
        GivesOther as _,
    };
    pub use crate::protocol::{HasNoPointee as _, HasPointee as _};
}
