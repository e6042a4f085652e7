//! What keeps a derivative from being lost in silence: compile errors where types can tell, and panics where only a run can.

mod assumptions;
pub mod confirm;
mod fallback;
mod inert;
#[macro_use]
mod objects;
pub mod refusal;

pub use {assumptions::*, fallback::*, inert::*, objects::*};
