//! The collections of std that the library defines.

use crate::source::COLLECTIONS;

#[derive(Clone, Copy)]
pub struct Collection(&'static str);

impl Collection {
    pub fn named(name: &str) -> Option<Collection> {
        COLLECTIONS
            .into_iter()
            .find(|&own| own == name)
            .map(Collection)
    }

    /// The prefix of its methods in the library.
    pub fn family(self) -> &'static str {
        match self.0 {
            "HashMap" | "BTreeMap" => "map",
            "HashSet" | "BTreeSet" => "set",
            own => own,
        }
    }

    /// Any more would be a hasher or an allocator.
    pub fn type_parameters(self) -> usize {
        1 + usize::from(self.family() == "map")
    }

    pub fn is_ordered(self) -> bool {
        !self.0.starts_with("Hash")
    }

    /// The path of one of std's own methods, for generated code.
    pub fn method(self, name: &str) -> String {
        let library = if self.is_ordered() { "__f" } else { "::std" };
        format!("{library}::collections::{}::{name}", self.0)
    }
}
