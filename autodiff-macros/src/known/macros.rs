//! The macros that only templates have.

/// What a template says that Rust cannot.
#[derive(Clone, Copy, PartialEq)]
pub enum Intrinsic {
    /// `__plain!(code)` runs code and touches no shadow.
    Plain,
    /// `__view!(code, shape)` is the value of `code`, whose derivative is laid out as that of `shape`.
    View,
    /// `__flow!(place, value)` copies a derivative alone.
    Flow,
    /// `__shift!(place, value)` moves one.
    Shift,
    /// `__swap!(place, place)` exchanges two.
    Swap,
    /// `__add!(place, value)` is `+=` on numbers of any type.
    Add,
}

impl Intrinsic {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "__plain" => Self::Plain,
            "__view" => Self::View,
            "__flow" => Self::Flow,
            "__shift" => Self::Shift,
            "__swap" => Self::Swap,
            "__add" => Self::Add,
            _ => return None,
        })
    }
}
