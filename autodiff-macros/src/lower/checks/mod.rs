//! Code that refuses a program, when it is compiled or run, where lowering would get it wrong.

pub mod assumptions;
mod declarations;
pub mod text;
pub mod unseen_writes;
pub mod variants;
