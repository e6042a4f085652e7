//! The methods of `HashMap` and `BTreeMap`.

#[derive(Clone, Copy, PartialEq)]
pub enum MapMethod {
    /// It looks only at the keys.
    Keys,
    Get,
    GetMut,
    Remove,
    Insert,
    Extend,
    Clear,
    /// A method of what `entry` gives.
    OfEntry,
    /// It iterates as its namesake on a sequence does, with or without the keys.
    Entries(&'static str),
    Values(&'static str),
}

impl MapMethod {
    pub fn named(name: &str, arity: usize) -> Option<Self> {
        Some(match (name, arity) {
            ("len" | "is_empty" | "keys" | "into_keys", 0) | ("contains_key" | "reserve", 1) => {
                Self::Keys
            }
            ("get", 1) => Self::Get,
            ("get_mut", 1) => Self::GetMut,
            ("remove", 1) => Self::Remove,
            ("insert", 2) => Self::Insert,
            ("extend", 1) => Self::Extend,
            ("clear", 0) => Self::Clear,
            ("or_insert" | "or_insert_with", 1) | ("or_default", 0) => Self::OfEntry,
            ("iter", 0) => Self::Entries("iter"),
            ("range", 1) => Self::Entries("range"),
            ("iter_mut", 0) => Self::Entries("iter_mut"),
            ("into_iter", 0) => Self::Entries("into_iter"),
            ("values", 0) => Self::Values("iter"),
            ("values_mut", 0) => Self::Values("iter_mut"),
            ("into_values", 0) => Self::Values("into_iter"),
            _ => return None,
        })
    }
}
