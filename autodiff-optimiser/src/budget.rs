//! How long one function may take to read, and how much code it may become. LLVM's time grows about as the square of a body's size.

use std::cell::Cell;

use crate::ir::{Program, Stmt, walk};

/// The expressions that may be evaluated for one answer, over all passes, instances and trials.
const MAX_EXPRESSIONS: usize = 150_000;

/// For any one derivative, in steps.
const MAX_BODY: usize = 10_000;
/// For all derivatives of all instances.
const MAX_TOTAL: usize = 5 * MAX_BODY;

/// Up to here, a second copy of a body costs a build little.
const SMALL_BODY: usize = 2_000;

/// What LLVM takes for a statement with lanes and for a loop, if a plain statement is one step.
const WIDE: usize = 8;
const LOOP: usize = 16;

#[derive(Default)]
pub struct Effort {
    expressions: Cell<usize>,
}

impl Effort {
    pub fn spend(&self) -> Result<(), String> {
        self.expressions.update(|count| count + 1);
        if self.expressions.get() <= MAX_EXPRESSIONS {
            return Ok(());
        }
        Err(format!(
            "it would take too long to build: working out its types evaluates more than the budget of {MAX_EXPRESSIONS} expressions"
        ))
    }
}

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

/// Whether to compile it for AVX-512 as well, which gains little where few of the steps are in lanes.
pub fn repays_widest_registers(program: &Program) -> bool {
    let mut in_lanes = 0;
    walk(&program.body, &mut |stmt| {
        in_lanes += WIDE * usize::from(is_wide(program, stmt))
    });
    let steps = steps(program);
    steps <= SMALL_BODY || 4 * in_lanes >= steps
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
        steps += match stmt {
            Stmt::Declare(_) => 0,
            Stmt::Loop(_) => LOOP,
            _ if is_wide(program, stmt) => WIDE,
            _ => 1,
        }
    });
    steps
}

fn is_wide(program: &Program, stmt: &Stmt) -> bool {
    let mut vars = stmt.defines().iter().copied().chain(stmt.operands());
    vars.any(|var| program.tables[var].ty.is_wide())
}
