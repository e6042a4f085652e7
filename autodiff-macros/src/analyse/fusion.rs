//! Loops that can be finished one iteration at a time.
//!
//! If all that a loop leaves behind is one sum, each iteration can be run backward at once, with a
//! seed of one, and its records dropped. The gradient of the sum is scaled by the sum's real adjoint
//! when that is known. Memory then does not grow with the number of iterations.

use std::collections::BTreeSet;

use crate::ir::{Block, Callee, FlowKind, Function, Int, Loop, Place, Step, Stmt, VarId, Vars};

pub struct Fusion {
    pub total: VarId,
    /// The shadows from outside that the sum depends on.
    pub inputs: Vec<VarId>,
    /// Those from outside that the loop writes, with what makes that harmless.
    pub scratch: Vec<(VarId, Option<Condition>)>,
}

pub enum Condition {
    /// It holds no floats, like a random generator.
    Inert,
    /// It is no longer than the part that each iteration overwrites before reading.
    NoLongerThan(Int),
}

/// What an iteration does first with a buffer.
enum FirstUse {
    Nothing,
    /// Overwrites it: up to an index, or whole.
    Overwrites(Option<Int>),
    Other,
}

impl Fusion {
    /// `repeat` is a loop of `function` that is inside no other.
    pub fn of(repeat: &Loop, function: &Function, vars: &Vars) -> Option<Fusion> {
        // The records of plain arithmetic are no larger than its inputs.
        let does_work = |stmt: &Stmt| match stmt {
            Stmt::Loop(_) => stmt.is_linear(),
            Stmt::Call(call) => !matches!(call.callee, Callee::Operator(_)),
            _ => false,
        };
        let calls_closure = |stmt: &Stmt| matches!(stmt, Stmt::Call(call) if matches!(call.callee, Callee::Closure(..)));
        if function.environment.is_some()
            || !repeat.body.any(does_work)
            || repeat.body.any(calls_closure)
        {
            return None;
        }
        let (mut locals, mut read, mut summed, mut written) = (
            BTreeSet::new(),
            BTreeSet::new(),
            BTreeSet::new(),
            BTreeSet::new(),
        );
        repeat.body.walk(&mut |stmt| {
            let (reads, writes) = stmt.accesses();
            let defined = stmt
                .defines()
                .into_iter()
                .filter(|&var| !vars[var].is_refilled);
            locals.extend(defined.chain(stmt.declares()));
            read.extend(reads.iter().map(|place| place.root));
            let roots = writes.iter().map(|place| place.root);
            match stmt {
                Stmt::Flow(flow) if flow.kind.accumulates() && flow.to.path.is_empty() => {
                    summed.extend(roots)
                }
                _ => written.extend(roots),
            }
        });
        let is_outer = |var: &VarId| !locals.contains(var);
        let total = summed
            .iter()
            .copied()
            .filter(is_outer)
            .find(|var| !read.contains(var) && !written.contains(var))?;
        written.extend(summed.into_iter().filter(|&var| var != total));
        written.retain(|&var| !vars[var].is_refilled);
        let scratch = written
            .iter()
            .copied()
            .filter(is_outer)
            .map(|var| Some((var, harmless(var, repeat, function, vars, &locals)?)));
        let inputs: Vec<_> = read
            .difference(&written)
            .copied()
            .filter(is_outer)
            .collect();
        let can_be_summed = inputs.iter().all(|&var| !vars[var].is_passed_on);
        (vars[total].ty.is_float() && can_be_summed).then_some(Fusion {
            total,
            inputs,
            scratch: scratch.collect::<Option<_>>()?,
        })
    }
}

/// Under what condition no derivative passes through `var` from one iteration to later code.
fn harmless(
    var: VarId,
    repeat: &Loop,
    function: &Function,
    vars: &Vars,
    locals: &BTreeSet<VarId>,
) -> Option<Option<Condition>> {
    let is_fixed = |end: &Int| {
        end.reads()
            .iter()
            .all(|read| *read != repeat.counter && !locals.contains(read))
    };
    let is_own = function.params.iter().all(|param| param.var != var) && !vars[var].lent;
    let is_dead_after = is_own && !is_used_after(var, repeat, &function.body);
    match first_use(var, &repeat.body, vars) {
        FirstUse::Overwrites(None) | FirstUse::Nothing if is_dead_after => Some(None),
        FirstUse::Overwrites(Some(end))
            if is_dead_after
                && is_fixed(&end)
                && !end.may_divide_by_zero()
                && vars[var].ty.is_sequence() =>
        {
            // It is worked out even where the fill does not run.
            Some(Some(Condition::NoLongerThan(end.saturating())))
        }
        _ => (!vars[var].ty.has_floats() && is_own).then_some(Some(Condition::Inert)),
    }
}

fn uses(var: VarId, stmt: &Stmt) -> bool {
    stmt.places().iter().any(|place| place.root == var)
        || stmt
            .blocks()
            .iter()
            .any(|block| block.stmts.iter().any(|stmt| uses(var, stmt)))
}

fn is_used_after(var: VarId, repeat: &Loop, body: &Block) -> bool {
    let (mut inside, mut is_past, mut is_used) = (Vec::new(), false, false);
    repeat
        .body
        .walk(&mut |stmt| inside.push(std::ptr::from_ref(stmt)));
    body.walk(&mut |stmt| {
        is_past |= matches!(stmt, Stmt::Loop(other) if other.counter == repeat.counter);
        is_used |= is_past
            && !inside.contains(&std::ptr::from_ref(stmt))
            && stmt.places().iter().any(|place| place.root == var);
    });
    is_used
}

fn first_use(var: VarId, block: &Block, vars: &Vars) -> FirstUse {
    let mut users = block.stmts.iter().filter(|stmt| uses(var, stmt));
    let Some(first) = users.next() else {
        return FirstUse::Nothing;
    };
    match first {
        _ if overwrites(first, &var.into(), vars) => FirstUse::Overwrites(None),
        Stmt::Loop(fill) if let Some(end) = fills(var, fill, vars) => {
            FirstUse::Overwrites(Some(end))
        }
        // It may not run, so nothing after it may use the buffer.
        nested
            if users.next().is_none()
                && let [inner] = nested.blocks()[..] =>
        {
            first_use(var, inner, vars)
        }
        _ => FirstUse::Other,
    }
}

fn overwrites(stmt: &Stmt, place: &Place, vars: &Vars) -> bool {
    matches!(stmt, Stmt::Flow(flow) if matches!(flow.kind, FlowKind::Copy | FlowKind::Move)
        && flow.to.expanded(vars) == *place
        && flow.from.as_ref().is_none_or(|from| from.root != place.root))
}

/// The end of the range that a loop overwrites, element by element, without reading ahead.
fn fills(var: VarId, fill: &Loop, vars: &Vars) -> Option<Int> {
    let element = Place::from(var).then(Step::Index(Int::Var(fill.counter)));
    let mut stays_on_element = fill.body.exits().is_empty();
    fill.body.walk(&mut |stmt| {
        stays_on_element &= stmt
            .places()
            .iter()
            .all(|place| place.root != var || place.expanded(vars) == element);
    });
    let first = fill.body.stmts.iter().find(|stmt| uses(var, stmt))?;
    fill.end
        .as_ref()
        .filter(|_| stays_on_element && overwrites(first, &element, vars))
        .map(|end| end.expanded(vars))
}
