//! How a file and a model differ.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::Cause;

/// What [`load_lenient`](super::load_lenient) passed over. Each list of names is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoadReport {
    pub(super) missing: Vec<String>,
    pub(super) surplus: Vec<String>,
    pub(super) other_shape: Vec<String>,
    /// For each of `other_shape`, that in the file and that in the model.
    pub(super) shapes: Vec<[Vec<usize>; 2]>,
}

impl LoadReport {
    /// The model's tensors that the file lacks. They are as they were.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    /// The file's tensors for which the model has no place.
    pub fn surplus(&self) -> &[String] {
        &self.surplus
    }

    /// The tensors that have another shape in the file. The model's are as they were.
    pub fn other_shape(&self) -> &[String] {
        &self.other_shape
    }

    /// Whether nothing was passed over, so that [`load`](super::load) would have done the same.
    pub fn is_complete(&self) -> bool {
        self.missing.is_empty() && self.surplus.is_empty() && self.other_shape.is_empty()
    }

    pub(crate) fn require_complete(&self) -> Result<(), Cause> {
        match self.is_complete() {
            true => Ok(()),
            false => Err(self.to_string().into()),
        }
    }
}

/// Gives missing and surplus names together, which is how a renamed field shows.
impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |name| format!("`{name}`");
        let shapes = (self.other_shape.iter().zip(&self.shapes)).map(|(name, [stored, own])| {
            format!("`{name}` has shape {stored:?} in the file, but {own:?} here")
        });
        let faults = [
            first_few("it lacks ", self.missing.iter().map(quoted)),
            first_few(
                "there is no place for its ",
                self.surplus.iter().map(quoted),
            ),
            first_few("", shapes),
        ];
        match Vec::from_iter(faults.into_iter().flatten()) {
            faults if faults.is_empty() => f.write_str("every tensor fits"),
            faults => f.write_str(&faults.join("; ")),
        }
    }
}

fn first_few(opening: &str, items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    const SHOWN: usize = 4;
    let count = items.len();
    let shown = Vec::from_iter(items.take(SHOWN)).join(", ");
    match count {
        0 => None,
        1..=SHOWN => Some(format!("{opening}{shown}")),
        _ => Some(format!("{opening}{shown} and {} more", count - SHOWN)),
    }
}
