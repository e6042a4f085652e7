//! The gradients of std's types, and the derivatives of their methods.

mod compound;
mod lowered;
mod maps;
pub(crate) mod methods;
mod pointers;
mod scalars;
mod sequences;

pub use lowered::*;
pub use methods::draws::{Drawn, Draws};
pub use methods::each::context;
#[cfg(feature = "ndarray")]
pub(crate) use scalars::without_gradient;
pub use sequences::{read_lanes, write_lanes};

use crate::protocol::Leaves;

/// `add_scaled` on what cannot be changed, which is fine only if it holds no floats.
#[track_caller]
pub(crate) fn refuse_shared_floats(value: &(impl Leaves + ?Sized)) {
    assert!(
        crate::protocol::leaf_count(value) == 0,
        "`add_scaled` cannot change floats that are shared or borrowed"
    );
}
