//! What the forward sweep must save for the backward one.
//!
//! Indices are computed again from their formulas, and the floats of a parameter are read again
//! where a [`Kernel`] allows. The rest is saved where it is defined: in the record of the innermost
//! loop around it, or else in the pullback itself.

use std::collections::{BTreeMap, BTreeSet};

use super::Kernel;
use crate::ir::{
    Atom, Block, Branch, Callee, Function, Loop, Place, Scalar, ScalarOp, Step, Stmt, VarId, Vars,
};
use crate::mode::Mode;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Index(VarId),
    /// A factor of a product.
    Number(VarId),
    /// Of the scalar step with this result, by the operand at this position.
    Partial(VarId, usize),
    /// Whether an arm ran.
    Flag(VarId),
    /// Where the records of the loop with this counter begin.
    Start(VarId),
    Locator(VarId),
    /// Of the call with this result.
    Pullback(VarId),
    /// What the checkpoint with this result needs to run again.
    Inputs(VarId),
}

/// What an operand's adjoint is, as a multiple of the result's.
pub enum Factor<'a> {
    One,
    MinusOne,
    Times(&'a Atom),
    /// A saved partial derivative: a product's other factor, or one from the table.
    Partial {
        slot: Slot,
        is_product: bool,
    },
}

pub fn factor(scalar: &Scalar, position: usize, mode: Mode) -> Factor<'_> {
    let partial = |is_product| Factor::Partial {
        slot: Slot::Partial(scalar.result, position),
        is_product,
    };
    match (&scalar.rule, position) {
        (ScalarOp::Add, _) | (ScalarOp::Subtract, 0) => Factor::One,
        (ScalarOp::Subtract | ScalarOp::Negate, _) => Factor::MinusOne,
        (ScalarOp::Multiply, _) => match &scalar.operands[1 - position] {
            other if mode == Mode::Second && other.shadow.is_some() => partial(true),
            other => other.value.as_ref().map_or(Factor::One, Factor::Times),
        },
        (ScalarOp::Table(_), _) => partial(false),
    }
}

/// Which of a function's bodies is meant. All but the first are scalar: no kernels and no fusions.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Path {
    #[default]
    /// For every entry point, where the fast path does not serve.
    Usual,
    /// For `f::trace`.
    Traced,
    /// For `f::SOURCE`, without what is there only for rustc to check.
    Listed,
}

#[derive(Default)]
pub struct Saves {
    path: Path,
    needed: BTreeSet<Slot>,
    /// By counter, the slots of a loop's record.
    records: BTreeMap<VarId, Vec<Slot>>,
    /// By result, those of a checkpoint's second run.
    replayed: BTreeMap<VarId, Vec<Slot>>,
    kernels: BTreeMap<VarId, Kernel>,
    /// Defined by a statement outside every loop.
    pub outside_loops: Vec<Slot>,
    /// Those of loops that no jump leaves early, whose records are written whole at the end of an iteration.
    pub written_late: BTreeSet<Slot>,
    /// Those that every path through their function or iteration defines, which need no initial value.
    pub local: BTreeSet<Slot>,
    /// Defined before the body begins.
    pub on_entry: Vec<Slot>,
    /// The parameters that the backward sweep reads again, if the caller keeps them.
    pub kept: BTreeSet<VarId>,
}

impl Saves {
    pub fn of(function: &Function, vars: &Vars, mode: Mode, path: Path) -> Saves {
        let mut saves = Saves {
            path,
            ..Saves::default()
        };
        if path == Path::Usual {
            function.body.walk(&mut |stmt| saves.note_kept(stmt));
        }
        if mode.has_pullback() {
            saves.note_needs(&function.body, vars, mode, None);
            function
                .body
                .stmts
                .iter()
                .for_each(|stmt| saves.forget_outermost_starts(stmt));
            let mut homeless = saves.needed.clone();
            saves.outside_loops = saves.house(&function.body, &mut homeless);
            saves.note_local(&function.body, &[]);
            saves.on_entry = homeless.into_iter().collect();
        } else {
            function
                .body
                .walk(&mut |stmt| saves.note_kernel(stmt, vars));
        }
        saves
    }

    pub fn needs(&self, slot: Slot) -> bool {
        self.needed.contains(&slot)
    }

    pub fn record(&self, repeat: &Loop) -> &[Slot] {
        self.records.get(&repeat.counter).map_or(&[], Vec::as_slice)
    }

    pub fn is_counter(&self, var: VarId) -> bool {
        self.records.contains_key(&var)
    }

    pub fn replayed(&self, checkpoint: &Branch) -> &[Slot] {
        self.replayed
            .get(&checkpoint.result)
            .map_or(&[], Vec::as_slice)
    }

    pub fn kernel(&self, repeat: &Loop) -> Option<&Kernel> {
        self.kernels.get(&repeat.counter)
    }

    fn note_kernel(&mut self, stmt: &Stmt, vars: &Vars) {
        if let (Stmt::Loop(repeat), true) = (stmt, stmt.is_linear()) {
            self.kernels.extend(
                Kernel::of(repeat, vars, Mode::Forward).map(|kernel| (repeat.counter, kernel)),
            );
        }
    }

    pub fn has_kernels(&self) -> bool {
        !self.kernels.is_empty()
    }

    /// A loop that is inside no other has its whole tape.
    fn forget_outermost_starts(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Loop(repeat) => drop(self.needed.remove(&Slot::Start(repeat.counter))),
            _ => stmt
                .blocks()
                .into_iter()
                .flat_map(|block| &block.stmts)
                .for_each(|inner| self.forget_outermost_starts(inner)),
        }
    }

    /// `block` is a function or an iteration that no jump leaves.
    fn note_local(&mut self, block: &Block, kernel_saves: &[Slot]) {
        for stmt in &block.stmts {
            let is_local = |slot: &Slot| match slot {
                Slot::Index(_) | Slot::Number(_) | Slot::Start(_) => true,
                Slot::Partial(..) => !kernel_saves.contains(slot),
                // Beside any other call stands the plain one, which leaves no pullback.
                Slot::Pullback(_) => {
                    self.path == Path::Listed
                        || matches!(stmt, Stmt::Call(call) if matches!(call.callee, Callee::Operator(_) | Callee::Closure(..)))
                }
                Slot::Flag(_) | Slot::Locator(_) | Slot::Inputs(_) => false,
            };
            let local: Vec<Slot> = defined_by(stmt).into_iter().filter(is_local).collect();
            self.local.extend(local);
        }
    }

    fn note_kept(&mut self, stmt: &Stmt) {
        if let Stmt::Call(call) = stmt {
            self.kept.extend(
                call.args
                    .iter()
                    .filter_map(|arg| Some(arg.origin.as_ref()?.root)),
            );
        }
    }

    fn note_needs(&mut self, block: &Block, vars: &Vars, mode: Mode, kernel: Option<&Kernel>) {
        for stmt in block.stmts.iter().filter(|stmt| stmt.is_linear()) {
            if kernel.is_none() {
                stmt.places()
                    .into_iter()
                    .for_each(|place| self.note_place(place, vars));
            }
            match stmt {
                Stmt::Scalar(scalar) => self.note_factors(scalar, mode, kernel),
                Stmt::Call(call) => {
                    self.needed.insert(Slot::Pullback(call.result));
                    let is_kept = self.path == Path::Usual;
                    call.args
                        .iter()
                        .flat_map(|arg| &arg.origin)
                        .filter(|_| is_kept)
                        .for_each(|origin| self.note_place(origin, vars));
                }
                Stmt::Branch(branch) => {
                    self.needed
                        .extend(stmt.is_checkpoint().then_some(Slot::Inputs(branch.result)));
                    for arm in branch
                        .arms
                        .iter()
                        .filter(|arm| arm.block.stmts.iter().any(Stmt::is_linear))
                    {
                        self.needed
                            .extend((!branch.is_implied(arm)).then_some(Slot::Flag(arm.flag)));
                        self.note_needs(&arm.block, vars, mode, None);
                    }
                }
                Stmt::Loop(repeat) => self.note_loop(repeat, vars, mode),
                _ => {}
            }
        }
    }

    fn note_loop(&mut self, repeat: &Loop, vars: &Vars, mode: Mode) {
        self.needed.insert(Slot::Start(repeat.counter));
        let kernel = Kernel::of(repeat, vars, mode).filter(|_| self.path == Path::Usual);
        self.note_needs(&repeat.body, vars, mode, kernel.as_ref());
        if let Some(kernel) = kernel {
            let columns = kernel.columns.iter().map(|(_, origin)| origin);
            self.kept.extend(columns.clone().map(|origin| origin.root));
            kernel
                .accesses
                .iter()
                .map(|access| &access.first)
                .chain(columns)
                .for_each(|place| self.note_place(place, vars));
            self.kernels.insert(repeat.counter, kernel);
        }
    }

    fn note_factors(&mut self, scalar: &Scalar, mode: Mode, kernel: Option<&Kernel>) {
        for (position, _) in scalar.active_operands() {
            self.needed.extend(match factor(scalar, position, mode) {
                Factor::Times(Atom::Var(var))
                    if kernel.is_none_or(|kernel| kernel.column(*var).is_none()) =>
                {
                    Some(Slot::Number(*var))
                }
                Factor::Partial { slot, .. } => Some(slot),
                _ => None,
            });
        }
    }

    fn note_place(&mut self, place: &Place, vars: &Vars) {
        let place = place.expanded(vars);
        let slot = |var| {
            if place.path.contains(&Step::Located(var)) {
                Slot::Locator(var)
            } else {
                Slot::Index(var)
            }
        };
        self.needed.extend(place.reads().into_iter().map(slot));
    }

    /// Takes from `homeless` the slots that `block` defines, and returns those outside its loops.
    fn house(&mut self, block: &Block, homeless: &mut BTreeSet<Slot>) -> Vec<Slot> {
        let mut slots = Vec::new();
        for stmt in &block.stmts {
            match stmt {
                Stmt::Loop(repeat) => {
                    homeless.remove(&Slot::Index(repeat.counter));
                    let fixed = self
                        .kernels
                        .get(&repeat.counter)
                        .into_iter()
                        .flat_map(|kernel| &kernel.fixed_factors);
                    slots.extend(fixed.filter(|slot| homeless.remove(slot)));
                    let record = self.house(&repeat.body, homeless);
                    if repeat.body.exits().is_empty() {
                        self.written_late.extend(&record);
                        let fixed = self
                            .kernel(repeat)
                            .map(|kernel| kernel.fixed_factors.clone());
                        self.note_local(&repeat.body, &fixed.unwrap_or_default());
                    }
                    self.records.insert(repeat.counter, record);
                }
                Stmt::Branch(branch) if stmt.is_checkpoint() => {
                    let replayed = self.house(&branch.arms[0].block, homeless);
                    self.written_late.extend(&replayed);
                    self.replayed.insert(branch.result, replayed);
                }
                _ => stmt
                    .blocks()
                    .into_iter()
                    .for_each(|inner| slots.extend(self.house(inner, homeless))),
            }
            slots.extend(
                defined_by(stmt)
                    .into_iter()
                    .filter(|slot| homeless.remove(slot)),
            );
        }
        slots
    }
}

fn defined_by(stmt: &Stmt) -> Vec<Slot> {
    let own = match stmt {
        Stmt::Scalar(scalar) => (0..scalar.operands.len())
            .map(|position| Slot::Partial(scalar.result, position))
            .collect(),
        Stmt::Call(call) => vec![Slot::Pullback(call.result)],
        Stmt::Locate(locate) => vec![Slot::Locator(locate.locator)],
        Stmt::Branch(branch) => branch
            .arms
            .iter()
            .map(|arm| Slot::Flag(arm.flag))
            .chain([Slot::Inputs(branch.result)])
            .collect(),
        Stmt::Loop(repeat) => vec![Slot::Start(repeat.counter)],
        _ => Vec::new(),
    };
    stmt.defines()
        .into_iter()
        .flat_map(|var| [Slot::Index(var), Slot::Number(var)])
        .chain(own)
        .collect()
}
