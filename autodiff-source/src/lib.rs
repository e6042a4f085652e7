//! How the two compilers of the `differentiate` crate read a user's crate: how it is being built,
//! where its files are, and what its `macro_rules!` write.

mod build;
mod command_line;
mod edition;
mod folders;
pub mod macro_rules;
pub mod visit;
pub mod visit_mut;

pub use build::{BUILD, Build};
pub use edition::with_modern_paths;
pub use folders::Folders;
