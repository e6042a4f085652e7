//! A closure reads the variables that it mentions when it is called. That is wrong if one has changed
//! since the closure was made, which Rust allows where it has captured what the variable held or pointed to.

use std::collections::{HashMap, HashSet};

use super::outcome::{Outcome, decline};
use crate::ir::{Memory, Var};

/// Closures are numbered as they are made.
pub type ClosureId = usize;

#[derive(Default)]
pub struct Captures {
    /// How many loops each closure was made in.
    depths: Vec<usize>,
    pub running: Vec<ClosureId>,
    /// The closures that have been given a closure, which may change things while they run.
    pub with_callbacks: HashSet<ClosureId>,
    changes: HashMap<Memory, Change>,
    /// Each with the counter of a loop that calls it again.
    repeated_users: HashMap<Memory, Vec<(ClosureId, Var)>>,
}

/// The latest of a cell.
struct Change {
    closures_before: usize,
    owners: Vec<ClosureId>,
}

const CHANGED: &str =
    "it assigns to a variable between making a closure that mentions it, and calling that";

pub const SHARED_POSITION: &str = "it clones something that holds an iterator in progress";

impl Captures {
    pub fn make(&mut self, loops: &[Var]) -> ClosureId {
        self.depths.push(loops.len());
        self.depths.len() - 1
    }

    pub fn mention(&mut self, closure: ClosureId, cell: Memory, loops: &[Var]) -> Outcome<()> {
        let is_foreign =
            |change: &Change| closure < change.closures_before && !change.owners.contains(&closure);
        if self.changes.get(&cell).is_some_and(is_foreign) {
            return Err(decline(CHANGED));
        }
        let users = self.repeated_users.entry(cell).or_default();
        let user = loops
            .get(self.depths[closure])
            .map(|&counter| (closure, counter));
        users.extend(user.filter(|user| !users.contains(user)));
        Ok(())
    }

    /// The closures that a change made now counts as the work of.
    fn owners(&self) -> Vec<ClosureId> {
        let is_owner = |closure: &&ClosureId| {
            !self.with_callbacks.contains(closure) || self.running.last() == Some(closure)
        };
        self.running.iter().filter(is_owner).copied().collect()
    }

    pub fn change(&mut self, cell: Memory, loops: &[Var]) -> Outcome<()> {
        let owners = self.owners();
        let users = self.repeated_users.entry(cell).or_default();
        users.retain(|(_, counter)| loops.contains(counter));
        if users.iter().any(|(closure, _)| !owners.contains(closure)) {
            return Err(decline(CHANGED));
        }
        let change = Change {
            closures_before: self.depths.len(),
            owners,
        };
        self.changes.insert(cell, change);
        Ok(())
    }
}
