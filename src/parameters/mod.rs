//! The floats of any [`Differentiable`](crate::Differentiable) value, or of its gradient, by name.
//!
//! A *parameter* is a tensor, a `Vec`, slice or array of floats, or a lone float. Its name is the
//! path to it, with dots, as in PyTorch: `layers.0.weight`. An enum adds the name of its variant;
//! `Option`, `Result` and `Box` add nothing. `#[differentiable(rename = "..")]` gives a field or a
//! variant another name. A field with `#[differentiable(buffer)]` is no parameter, but is in files.
//!
//! ```
//! use differentiate::{parameters, prelude::*};
//!
//! #[derive(Differentiable)]
//! struct Line {
//!     slopes: Vec<f64>,
//!     offset: f64,
//! }
//!
//! let mut lines = [Line { slopes: vec![1.0, 2.0], offset: 3.0 }];
//! let mut names = Vec::new();
//! parameters::visit(&lines, |name, shape, _| names.push(format!("{name} {shape:?}")));
//! assert_eq!(names, ["0.slopes [2]", "0.offset []"]);
//!
//! assert_eq!(parameters::flatten(&lines), [1.0, 2.0, 3.0]);
//! parameters::fill(&mut lines, &[4.0, 5.0, 6.0]);
//! assert_eq!(lines[0].offset, 6.0);
//! ```

pub(crate) mod cursor;
#[cfg(feature = "tensor")]
pub(crate) mod file;
pub(crate) mod layout;

#[cfg(feature = "tensor")]
pub use file::{FileError, LoadReport, load, load_lenient, save};

use alloc::vec::Vec;
use autodiff_runtime::{Leaves, edit_leaves, leaf_count};

/// The number of floats.
pub fn count(value: &(impl Leaves + ?Sized)) -> usize {
    leaf_count(value)
}

/// Calls `each` with the name, the shape and the floats of every parameter, in field order.
pub fn visit(value: &(impl Leaves + ?Sized), mut each: impl FnMut(&str, &[usize], &[f64])) {
    let floats = flatten(value);
    let mut start = 0;
    for entry in layout::layout(value) {
        each(&entry.name, &entry.shape, &floats[start..][..entry.len()]);
        start += entry.len();
    }
}

/// All the floats, in field order. An `f32` is widened, which loses nothing.
pub fn flatten(value: &(impl Leaves + ?Sized)) -> Vec<f64> {
    autodiff_runtime::flatten(value)
}

/// Overwrites all the floats, in the order of [`flatten`].
///
/// # Panics
/// Before changing anything, if the counts differ or a float is borrowed or shared.
#[track_caller]
pub fn fill(value: &mut (impl Leaves + ?Sized), floats: &[f64]) {
    let (expected, given) = (count(value), floats.len());
    assert!(
        expected == given,
        "`fill` got {given} floats for a value that has {expected}"
    );
    assert!(
        layout::is_writable(value),
        "`fill` cannot change floats that are shared or borrowed"
    );
    edit_leaves(value, |at, _| floats[at]);
}
