//! What a failed check says.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// Why `f::check` failed: one line for each entry that disagrees, up to a limit.
#[derive(Clone, PartialEq, Eq)]
pub struct CheckError {
    pub(super) function: &'static str,
    pub(super) findings: Vec<String>,
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the check of `{}` failed:", self.function)?;
        self.findings
            .iter()
            .try_for_each(|finding| write!(f, "\n  {finding}"))
    }
}

// `unwrap` is how this error is usually seen.
impl fmt::Debug for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for CheckError {}

/// Prints seven significant digits, about what differences are good for.
pub(super) struct Rounded(pub f64);

impl fmt::Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = alloc::format!("{:.6e}", self.0).parse().unwrap_or(self.0);
        write!(f, "{rounded:?}")
    }
}
