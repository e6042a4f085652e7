//! What has been noticed of variables so far in this pass.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use proc_macro2::LineColumn;

use crate::ir::VarId;
use crate::lower::model::scope::Variable;
use crate::lower::model::stream::Pace;

#[derive(Clone, Copy)]
pub enum Mark {
    Parameter,
    CallResult,
    /// It holds a closure which is copied as it stands.
    PlainClosure,
    /// It holds a constant of unknown type, whose drop may matter.
    MayBeGuard,
    /// It will be given a differentiated value, but none has come near it yet.
    Untouched,
    /// It is an iterator that other functions advance too.
    Drawn,
    /// A named shared reference points into it.
    Viewed,
}

/// Indexing gives the variables with a mark, in the order that they got it.
#[derive(Default)]
pub struct Marks {
    marked: [Vec<VarId>; Mark::Viewed as usize + 1],
    /// The `mut` variables that hold a `&mut`.
    pub borrowers: Vec<Rc<Variable>>,
    /// How the `zip` that starts here is consumed, where that is known.
    pub paces: Vec<(LineColumn, Pace)>,
    /// How many items the blocks declare.
    pub inner_items: usize,
    /// Whether a differentiated value has gone into a returned error.
    pub reports_floats: bool,
}

impl Marks {
    pub fn has(&self, mark: Mark, var: VarId) -> bool {
        self[mark].contains(&var)
    }
}

impl Index<Mark> for Marks {
    type Output = Vec<VarId>;

    fn index(&self, mark: Mark) -> &Vec<VarId> {
        &self.marked[mark as usize]
    }
}

impl IndexMut<Mark> for Marks {
    fn index_mut(&mut self, mark: Mark) -> &mut Vec<VarId> {
        &mut self.marked[mark as usize]
    }
}
