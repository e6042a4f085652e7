//! References that are followed at run time.
//!
//! A *pointer* is a shadow, or a fixed part of one, that has no storage. It stands for one of a few
//! other places, and plain integers tell which, and at what indices. There are two sorts:
//!
//! - a `&mut` that may be pointed elsewhere, which lowering marks, and which must be followed;
//! - a shared reference. Lowering gave it a copy, which is always right, and a pointer replaces the
//!   copy where nothing could tell them apart.

mod exclusive;
mod getters;
mod registers;
mod rewrite;
mod shared;
mod table;

use syn::Result;

use crate::ir::{Function, Program, Vars};

/// Replaces each use of a `&mut` that may be pointed elsewhere by uses of what it may point to.
pub fn follow_exclusive_references(program: &mut Program) -> Result<()> {
    each_function(&mut program.function, &mut program.vars, exclusive::follow)
}

/// Removes the copies that shared references can do without.
pub fn follow_shared_references(program: &mut Program) -> Result<()> {
    each_function(&mut program.function, &mut program.vars, shared::follow)
}

type Pass = fn(&mut Function, &mut Vars) -> Result<()>;

fn each_function(function: &mut Function, vars: &mut Vars, pass: Pass) -> Result<()> {
    for closure in function.body.closures_mut() {
        each_function(closure, vars, pass)?;
    }
    pass(function, vars)
}
