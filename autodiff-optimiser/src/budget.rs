//! How much code one function may become. LLVM's time grows about as the square of a body's size.

use crate::ir::{Program, Stmt, walk};

/// For any one derivative, in steps.
const MAX_BODY: usize = 10_000;
/// For all derivatives of all instances.
const MAX_TOTAL: usize = 5 * MAX_BODY;

/// What LLVM takes for a statement with lanes and for a loop, if a plain statement is one step.
const WIDE: usize = 8;
const LOOP: usize = 16;

#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, derivative: &Program) -> Result<(), String> {
        admit(derivative)?;
        self.spent += steps(derivative);
        within(self.spent, MAX_TOTAL)
    }
}

/// Whether `program` is small enough for one body.
pub fn admit(program: &Program) -> Result<(), String> {
    within(steps(program), MAX_BODY)
}

fn within(steps: usize, limit: usize) -> Result<(), String> {
    if steps <= limit {
        return Ok(());
    }
    Err(format!(
        "it would take too long to build: with its callees it comes to {steps} steps, and the budget is {limit}"
    ))
}

fn steps(program: &Program) -> usize {
    let mut steps = 0;
    walk(&program.body, &mut |stmt| {
        let mut vars = stmt.defines().iter().copied().chain(stmt.operands());
        steps += match stmt {
            Stmt::Declare(_) => 0,
            Stmt::Loop(_) => LOOP,
            _ if vars.any(|var| program.tables[var].ty.is_wide()) => WIDE,
            _ => 1,
        }
    });
    steps
}
