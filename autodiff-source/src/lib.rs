//! How the two compilers of the `differentiate` crate read a user's crate: how it is being built,
//! where its files are, and what its `macro_rules!` write.

mod build;
mod command_line;
mod folders;
pub mod macro_rules;

pub use build::{BUILD, Build};
pub use folders::Folders;
