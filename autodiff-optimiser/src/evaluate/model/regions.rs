//! The memory of sequences.

use std::collections::{BTreeMap, HashMap};

use super::types::TypeId;
use crate::ir::{Memory, Path, Slot, Var};

/// The arrays of the sequences, and what has happened to them.
#[derive(Default)]
pub struct Regions {
    pub inputs: HashMap<Path, Memory>,
    pub parts: BTreeMap<(TypeId, Part), Memory>,
    /// The inverse of `parts`.
    pub arrays: BTreeMap<Memory, (TypeId, Part)>,
    /// Each allocation and variable, with the loops around it.
    pub sightings: Vec<(TypeId, Vec<Var>)>,
    pub events: Vec<Event>,
    /// The regions of the sequences that are being filled, and are in no variable yet.
    pub unfinished: Vec<TypeId>,
    /// The regions that must not be written: copies of a closure share them, or they stand for a part of an array.
    pub frozen: Vec<TypeId>,
    /// The regions whose sequences were copied for being arrays.
    pub copied: Vec<TypeId>,
}

/// What a region keeps.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    /// The cell that counts the elements in use.
    Top,
    /// The array of one leaf of the elements.
    Leaf(usize),
    /// Stands for all of those, which may not be known yet.
    Leaves,
}

/// What has happened to sequences, in the order of evaluation.
pub enum Event {
    Allocated(TypeId),
    Stored(TypeId, Vec<Slot>, Store),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    Initial,
    Replacement,
    Length,
}
