//! The `&mut`s that may be pointed elsewhere. A copy cannot stand for one, so each is followed or refused.

use syn::{Error, Result};

use super::rewrite::{rewrite, too_far};
use super::table::{Sort, Table};
use crate::analyse::numbering::Numbering;
use crate::ir::{Function, Place, Stmt, VarId, Vars};

/// A call is written out once for each way in which its arguments may point.
const MAX_COMBINATIONS: usize = 81;

pub fn follow(function: &mut Function, vars: &mut Vars) -> Result<()> {
    let numbering = Numbering::of(function);
    let declared = numbering.stmts.iter().filter_map(|stmt| stmt.declares());
    let places: Vec<Place> = declared
        .filter(|&var| vars[var].pointer.is_some())
        .map(Place::from)
        .collect();
    if places.is_empty() {
        return Ok(());
    }
    let table = Table::new(
        Sort::Exclusive,
        &places,
        Default::default(),
        &numbering,
        vars,
    );
    check(&table, &numbering, vars)?;
    for target in table.pointers.iter().flat_map(|pointer| &pointer.targets) {
        vars[target.root].lent = true;
    }
    let scopes = numbering.scopes;
    rewrite(function, vars, &table, &scopes)
}

fn check(table: &Table, numbering: &Numbering, vars: &Vars) -> Result<()> {
    for pointer in &table.pointers {
        // The backward sweep has a locator only in the turn that found it.
        let is_found_anew = |locator: VarId| {
            let found = numbering.scopes.start(locator).unwrap_or_default();
            numbering.loops_within(pointer.place.root, found).count() > 0
        };
        if pointer.has_too_many_targets()
            || pointer
                .targets
                .iter()
                .flat_map(Place::reads)
                .any(is_found_anew)
        {
            return Err(too_far(pointer.place.root, vars));
        }
    }
    for stmt in &numbering.stmts {
        if let Stmt::Call(call) = stmt
            && table.combinations(stmt).1 > MAX_COMBINATIONS
        {
            let message = "#[differentiate] cannot follow so many `&mut` that trade places into one call: \
                swap the buffers themselves";
            return Err(Error::new(call.span, message));
        }
    }
    Ok(())
}
