//! What one pass of lowering tells the next.

use std::collections::HashSet;
use std::rc::Rc;

use syn::Error;

use crate::ir::VarId;
use crate::lower::model::scope::{Site, Variable};

/// What turned out about a declaration or a mention after it was lowered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Finding {
    /// The variable is assigned a differentiated value.
    Varied,
    /// The variable is written through, and so is a `&mut`.
    Borrow,
    /// The variable's `&mut` may be pointed elsewhere.
    Repointed,
    /// The closure is called with differentiated values.
    Called,
    /// The closure that has this mention must keep what the variable held when it was made.
    Kept,
    /// The closure that has this mention must borrow the place for as long as it is called.
    Watched,
    /// The macro or the method writes a differentiated value into text.
    Formatting,
}

#[derive(Default)]
pub struct Findings {
    known: HashSet<(Finding, Site)>,
    /// The first error that stands only if this pass finds nothing new.
    refusal: Option<Error>,
}

impl Findings {
    pub fn note(&mut self, finding: Finding, site: &Site) {
        self.known.insert((finding, site.clone()));
    }

    pub fn has(&self, finding: Finding, site: &Site) -> bool {
        self.known.contains(&(finding, site.clone()))
    }

    pub fn has_any(&self, finding: Finding) -> bool {
        self.known.iter().any(|(known, _)| *known == finding)
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn refuse(&mut self, error: Error) {
        self.refusal.get_or_insert(error);
    }

    pub fn take_refusal(&mut self) -> Option<Error> {
        self.refusal.take()
    }

    /// Has the next pass give these and their lenders shadows. Returns a parameter that can have none.
    pub fn vary_all(&mut self, mut pending: Vec<Rc<Variable>>) -> Option<VarId> {
        let mut constant_parameter = None;
        while let Some(variable) = pending.pop() {
            if variable.constant_parameter {
                constant_parameter = Some(variable.var);
            } else if !variable.value.is_active() || variable.starts_constant {
                self.note(Finding::Varied, &variable.site);
            }
            pending.extend(variable.lenders.iter().cloned());
        }
        constant_parameter
    }
}
