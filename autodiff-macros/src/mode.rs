//! The three derivatives that a function is compiled to.

use quote::format_ident;
use syn::{Ident, ext::IdentExt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The value and a pullback.
    Reverse,
    /// The value and its tangent.
    Forward,
    /// Forward over reverse: the tangent, and a pullback whose adjoints have tangents too.
    Second,
}

impl Mode {
    pub const ALL: [Mode; 3] = [Mode::Reverse, Mode::Forward, Mode::Second];

    pub fn word(self) -> &'static str {
        match self {
            Mode::Reverse => "reverse",
            Mode::Forward => "forward",
            Mode::Second => "second",
        }
    }

    /// The hidden method that stands beside `name` in this mode.
    pub fn sibling(self, name: &Ident) -> Ident {
        format_ident!("__{}_{}", self.word(), name.unraw(), span = name.span())
    }

    pub fn has_tangents(self) -> bool {
        self != Mode::Reverse
    }

    pub fn has_pullback(self) -> bool {
        self != Mode::Forward
    }
}
