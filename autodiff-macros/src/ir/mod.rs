//! The intermediate representation: the user's function as plain Rust, in small steps, interleaved
//! with *linear* statements on shadows.
//!
//! A shadow mirrors a value and holds its derivative. Running the linear statements as they stand
//! is forward mode; running their transposes in the opposite order is reverse mode.

mod lending;
mod place;
mod program;
mod stmt;
mod ty;
mod vars;
mod walk;

pub use lending::{lender_of, type_of};
pub use place::{Int, IntOp, Place, Relation, Step, VarId};
pub use program::{Accessor, Getter, Program, Selection};
pub use stmt::*;
pub use ty::Ty;
pub use vars::{Pointer, Var, Vars};
