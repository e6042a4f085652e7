//! Loops whose backward sweep can run in SIMD lanes: straight-line arithmetic on floats that lie
//! side by side, with no iteration depending on another except through a sum.

use std::collections::BTreeSet;

use super::{Factor, Slot, factor};
use crate::ir::{Atom, FlowKind, Int, IntOp, Loop, Operand, Place, Step, Stmt, VarId, Vars};
use crate::mode::Mode;

pub struct Kernel {
    /// The shadows from outside the loop that it uses.
    pub accesses: Vec<Access>,
    /// The factors that are consecutive elements of a parameter, with the first of them.
    pub columns: Vec<(VarId, Place)>,
    /// The products' factors that are the same in every iteration, which second order saves once.
    pub fixed_factors: Vec<Slot>,
    counter: VarId,
    locals: BTreeSet<VarId>,
}

pub struct Access {
    /// The place that the first iteration uses.
    pub first: Place,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Each iteration uses the next element.
    Window,
    /// A window that is only read, and may overlap an earlier one.
    OverlappingWindow,
    /// One number that every iteration reads, so its adjoint is a sum.
    Shared,
    /// One number that every iteration adds to, so its adjoint is the same for all.
    Total,
}

impl Kernel {
    pub fn of(repeat: &Loop, vars: &Vars, mode: Mode) -> Option<Kernel> {
        let stmts = &repeat.body.stmts;
        let is_simple = |stmt: &Stmt| match stmt {
            Stmt::Flow(flow) => flow.kind != FlowKind::Convert,
            Stmt::Call(_) | Stmt::Locate(_) | Stmt::Fetch(_) => false,
            other => other.exits().is_empty() && (other.blocks().is_empty() || !other.is_linear()),
        };
        if repeat.items.is_none() || !stmts.iter().all(is_simple) {
            return None;
        }
        let mut locals = BTreeSet::new();
        repeat
            .body
            .walk(&mut |stmt| locals.extend(stmt.defines().into_iter().chain(stmt.declares())));
        let mut kernel = Kernel {
            accesses: Vec::new(),
            columns: Vec::new(),
            fixed_factors: Vec::new(),
            counter: repeat.counter,
            locals,
        };
        let mut written = BTreeSet::new();
        for stmt in stmts {
            let (reads, writes) = stmt.accesses();
            let adds = matches!(stmt, Stmt::Flow(flow) if flow.kind.accumulates());
            written.extend(writes.iter().map(|place| place.root));
            reads
                .iter()
                .try_for_each(|place| kernel.note(place, Some(Role::Shared), vars))?;
            writes
                .iter()
                .try_for_each(|place| kernel.note(place, adds.then_some(Role::Total), vars))?;
            kernel.note_columns(stmt, vars, mode);
        }
        let uses = |root| {
            kernel
                .accesses
                .iter()
                .filter(|access| access.first.root == root)
                .count()
        };
        written
            .into_iter()
            .all(|root| uses(root) <= 1)
            .then_some(kernel)
    }

    pub fn column(&self, var: VarId) -> Option<usize> {
        self.columns.iter().position(|(column, _)| *column == var)
    }

    /// The index in `accesses` of a place from outside the loop.
    pub fn access(&self, place: &Place, vars: &Vars) -> Option<usize> {
        let (first, advances) = self.first(place, vars)?;
        self.accesses
            .iter()
            .position(|access| access.first == first && access.is_window() == advances)
    }

    /// `fixed` is the role of the place if it does not advance, and if it can have one.
    fn note(&mut self, place: &Place, fixed: Option<Role>, vars: &Vars) -> Option<()> {
        if !place.ty(vars).is_float() {
            return None;
        }
        if self.locals.contains(&place.root) {
            return place.path.is_empty().then_some(());
        }
        let (first, advances) = self.first(place, vars)?;
        let overlaps = self
            .accesses
            .iter()
            .any(|access| access.first.root == first.root && access.is_window());
        let role = match (advances, overlaps) {
            (false, _) => fixed?,
            (true, false) => Role::Window,
            (true, true) => Role::OverlappingWindow,
        };
        match self.access(place, vars) {
            Some(known) => (advances || self.accesses[known].role == role).then_some(()),
            None => {
                self.accesses.push(Access { first, role });
                Some(())
            }
        }
    }

    fn note_columns(&mut self, stmt: &Stmt, vars: &Vars, mode: Mode) {
        let Stmt::Scalar(scalar) = stmt else { return };
        for (position, _) in scalar.active_operands() {
            if let Factor::Partial {
                slot,
                is_product: true,
            } = factor(scalar, position, mode)
                && let Operand {
                    value: Some(Atom::Var(var)),
                    shadow: Some(place),
                    ..
                } = &scalar.operands[1 - position]
                && self.is_fixed(*var)
                && self.is_fixed(place.root)
                && place.path.is_empty()
            {
                self.fixed_factors.push(slot);
            }
            if let Factor::Times(&Atom::Var(var)) = factor(scalar, position, mode)
                && self.locals.contains(&var)
                && self.column(var).is_none()
                && let Some((first, true)) = vars[var]
                    .origin
                    .as_ref()
                    .and_then(|origin| self.first(origin, vars))
            {
                self.columns.push((var, first));
            }
        }
    }

    /// Where `place` is in the first iteration, and whether it then advances by one or stays.
    fn first(&self, place: &Place, vars: &Vars) -> Option<(Place, bool)> {
        let mut first = place.expanded(vars);
        let advances = match first.path.last_mut() {
            Some(Step::Index(index)) if self.advances_by_one(index) => {
                *index = index.replace(&mut |var| {
                    if var == self.counter {
                        Int::ZERO
                    } else {
                        Int::Var(var)
                    }
                });
                true
            }
            _ => false,
        };
        let is_fixed = !self.locals.contains(&first.root)
            && first.reads().iter().all(|&var| self.is_fixed(var));
        is_fixed.then_some((first, advances))
    }

    fn is_fixed(&self, var: VarId) -> bool {
        var != self.counter && !self.locals.contains(&var)
    }

    fn advances_by_one(&self, index: &Int) -> bool {
        let stays = |int: &Int| int.reads().iter().all(|&var| self.is_fixed(var));
        match index {
            Int::Var(var) => *var == self.counter,
            Int::Binary(IntOp::Add, left, right) if stays(left) => self.advances_by_one(right),
            Int::Binary(IntOp::Add | IntOp::Subtract, left, right) => {
                stays(right) && self.advances_by_one(left)
            }
            _ => false,
        }
    }
}

impl Access {
    pub fn is_window(&self) -> bool {
        matches!(self.role, Role::Window | Role::OverlappingWindow)
    }
}
