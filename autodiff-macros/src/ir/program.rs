//! What lowering makes of a whole function.

use proc_macro2::TokenStream;

use super::place::{Place, VarId};
use super::stmt::Function;
use super::vars::Vars;

pub struct Program {
    pub vars: Vars,
    pub function: Function,
    /// Items and settings that both sweeps must see.
    pub items: TokenStream,
    /// Whether an inner block declares an item, so that one path may have two meanings.
    pub has_inner_items: bool,
    /// Whether the pullback's type must be erased, whatever the body calls.
    pub erase: bool,
}

/// A function that returns a reference into one of its parameters.
pub struct Accessor {
    pub program: Program,
    /// One more than the index of the place that was returned, if there are several.
    pub selector: Option<VarId>,
    pub places: Vec<Place>,
    /// Whether those parameters are slices, whose lens must know their length.
    pub is_on_slice: bool,
    /// Whether the result is a slice, to which Rust may have coerced a whole `Vec`.
    pub gives_slice: bool,
}

/// A function that returns a shared reference into its first parameter.
pub struct Getter {
    pub program: Program,
    pub selection: Selection,
}

/// What a getter returns.
pub enum Selection {
    Place(Place),
    /// The variable holds one more than the index of the choice.
    Choice(VarId, Vec<Selection>),
    Unknown,
}

impl Selection {
    pub fn places(&self) -> Vec<&Place> {
        match self {
            Selection::Place(place) => vec![place],
            Selection::Choice(_, choices) => choices.iter().flat_map(Selection::places).collect(),
            Selection::Unknown => Vec::new(),
        }
    }
}
