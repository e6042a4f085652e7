//! Run-time checks of what the macro must assume about code that it cannot see. Each panics at the user's line.

mod ahead;
mod clones;
mod elements;
mod text;

pub use ahead::Ahead;
pub use elements::{Element, same_element};
pub use text::{may_hold_floats, not_a_float, not_floats, note_text, parsed};

/// The traits that choose, by method resolution, whether there is anything to check.
pub mod methods {
    pub use super::clones::{Cloned as _, ClonedSlice as _, Copied as _, NotCloned as _};
    pub use super::text::{
        CountsFloats as _, CountsNoFloats as _, GivesFloats as _, GivesNoFloats as _,
        GivesOther as _,
    };
}
