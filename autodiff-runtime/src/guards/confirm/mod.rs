//! Run-time checks of what the macro must assume about code that it cannot see. Each panics at the user's line.

mod blank;
mod borrows;
mod callees;
mod clones;
mod copies;
mod errors;
mod lengths;
mod macros;
mod positions;
mod sources;
mod targets;
mod text;
mod tolerant;
mod unwritten;
mod variants;
mod wrapper;

pub use crate::protocol::{Element, same_element};
pub use crate::std_types::Ahead;
pub use blank::Blank;
pub use callees::{
    check_rule_callee, confirm_method, is_from, position_of, takes_into, takes_try_into,
};
pub use copies::{
    WithBorrow, clones_as_std, converts_as_std, is_of_std, lends_as_std, tries_as_std,
};
pub use errors::{is_stds_error, may_hold_reported, may_report};
pub use lengths::has_exact_length;
pub use macros::{
    NotGiven, differentiate_cannot_follow_a_macro_that_declares_a_variable_again, is_not_given,
    like,
};
pub use positions::Order;
pub use sources::comes_to_an_end;
pub use targets::{MayChange, has_shadow, is_key, may_change, unchanged};
pub use text::{may_hold_floats, not_a_float, not_floats, note_text, parsed};
pub use tolerant::{Loss, NotPlain, Tolerant, lost_derivative, note_loss};
pub use unwritten::Unwritten;
pub use variants::{OK, inspected};

/// The traits that choose, by method resolution, whether there is anything to check.
pub mod methods {
    pub use super::borrows::{
        BecomesShared as _, IsNoBorrow as _, LendsFloats as _, LendsNoFloats as _,
        LendsNothing as _, StaysExclusive as _,
    };
    pub use super::callees::Twin as _;
    pub use super::clones::{Cloned as _, ClonedSlice as _, Copied as _, NotCloned as _};
    pub use super::copies::{
        HasLens as _, HasNoLens as _, IsDerived as _, IsInert as _, IsNotDerived as _,
        IsNotInert as _,
    };
    pub use super::positions::{
        AreOverloaded as _, ArePrimitive as _, IsInteger as _, IsNoInteger as _,
    };
    pub use super::sources::{
        IsLentIterator as _, IsOtherSource as _, IsOwnIterator as _, IsOwnSource as _,
    };
    pub use super::targets::{HasNoTarget as _, HasTarget as _, IsMap as _};
    pub use super::text::{
        CountsFloats as _, CountsNoFloats as _, GivesFloats as _, GivesNoFloats as _,
        GivesOther as _,
    };
    pub use super::variants::{IsEnum as _, IsNoEnum as _};
    pub use crate::protocol::{HasNoPointee as _, HasPointee as _};
}
