//! The passes that leave a program's meaning as it is.

mod builder;
mod constants;
mod fold;
mod hoist;
mod jumps;
mod loops;
mod outputs;
mod prune;
mod routines;
mod scratch;
mod simplify;
mod temporaries;
#[cfg(test)]
mod tests;
mod threads;

use super::ir::Program;
pub use outputs::without_copies;
pub use simplify::{Branches, simplify};
pub use threads::threads_share_only_sums;

/// Brings a freshly evaluated program into the form that the later stages look for. Returns it as
/// it was before any sum could change its order.
pub fn normalise(program: &mut Program) -> Program {
    program.run("jumps", jumps::remove);
    program.run("routines", routines::remove);
    // A sum under a branch is recognised only while the branch is still there.
    clean(program, Branches::Keep);
    let in_order = program.clone();
    clean(program, Branches::Flatten);
    // Each round opens up one more level of a nest, or shortens a chain of temporaries.
    for _ in 0..8 {
        if !program.run("constants", constants::replace_cells)
            && !program.run("loops", loops::free_variables)
            && !program.run("temporaries", temporaries::substitute)
        {
            break;
        }
        clean(program, Branches::Flatten);
    }
    program.run("scratch", scratch::privatise);
    clean(program, Branches::Flatten);
    in_order
}

pub fn clean(program: &mut Program, branches: Branches) {
    program.run("simplify", |program| {
        let renamed;
        (program.body, renamed) = simplify(
            &mut program.tables,
            &program.body,
            branches,
            Some(program.result),
        );
        program.result = renamed.unwrap_or(program.result);
    });
    program.run("prune", prune::prune);
}
