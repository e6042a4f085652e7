//! The passes that leave a program's meaning as it is.

mod builder;
mod constants;
mod fold;
mod hoist;
mod jumps;
mod loops;
mod prune;
mod scratch;
mod simplify;

use super::ir::Program;
pub use simplify::{Branches, simplify};

/// Brings a freshly evaluated program into the form that the later stages look for.
pub fn normalise(program: &mut Program) {
    jumps::remove(&mut program.tables, &mut program.body);
    // A sum under a branch is recognised only while the branch is still there.
    clean(program, Branches::Keep);
    clean(program, Branches::Flatten);
    // Each round opens up one more level of a nest.
    for _ in 0..6 {
        if !constants::replace_cells(program)
            && !loops::free_variables(&mut program.tables, &mut program.body)
        {
            break;
        }
        clean(program, Branches::Flatten);
    }
    scratch::privatise(program);
    clean(program, Branches::Flatten);
}

pub fn clean(program: &mut Program, branches: Branches) {
    let renamed;
    (program.body, renamed) = simplify(
        &mut program.tables,
        &program.body,
        branches,
        Some(program.result),
    );
    program.result = renamed.unwrap_or(program.result);
    prune::prune(program);
}
