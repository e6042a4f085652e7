//! Iterator chains, as loops.

pub mod chain;
pub mod collect;
pub mod consumer;
pub mod drawn;
pub mod drive;
pub mod item;
pub mod lookahead;
pub mod parallel;
pub mod recognise;
pub mod source;
pub mod zip;
