//! Questions about statements that several stages ask.

use std::collections::{BTreeMap, BTreeSet};

use super::{Block, Expr, Loop, Memory, Slot, Stmt, Var};

/// Visits every statement, outer before inner.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        for inner in stmt.blocks() {
            walk(inner, visit);
        }
    }
}

/// How many floats from the start of a slice parameter are all that the program touches of it, if that is fixed.
pub fn reach(program: &super::Program, parameter: usize) -> Option<u64> {
    let mut reach = Some(0);
    walk(&program.body, &mut |stmt| {
        let Some(slot) = stmt.slot() else { return };
        let Some(path) = program.tables[slot.memory]
            .path()
            .filter(|path| path.root == Ok(parameter))
        else {
            return;
        };
        let is_wide = stmt
            .defines()
            .iter()
            .copied()
            .chain(stmt.operands())
            .any(|var| program.tables[var].ty.is_wide());
        let index = match (&path.steps[..], &slot.indices[..]) {
            ([super::Step::Index], &[index]) if !is_wide => program.tables.whole(index),
            _ => None,
        };
        reach = reach
            .zip(index)
            .map(|(reach, index)| reach.max(index.saturating_add(1)));
    });
    reach
}

/// Whether `block` has such a loop, at any depth.
pub fn any_loop(block: &[Stmt], is_such: impl Fn(&Loop) -> bool) -> bool {
    let mut found = false;
    walk(block, &mut |stmt| {
        found |= matches!(stmt, Stmt::Loop(repeat) if is_such(repeat))
    });
    found
}

/// The lengths that each array grows to, one for each statement.
pub fn growths(block: &[Stmt]) -> BTreeMap<Memory, Vec<Var>> {
    let mut lengths: BTreeMap<_, Vec<_>> = BTreeMap::new();
    walk(block, &mut |stmt| {
        if let Stmt::Grow(array, length) = stmt {
            lengths.entry(*array).or_default().push(*length);
        }
    });
    lengths
}

pub fn defined_in(block: &[Stmt]) -> BTreeSet<Var> {
    let mut defined = BTreeSet::new();
    walk(block, &mut |stmt| defined.extend(stmt.defines()));
    defined
}

pub fn written_in(block: &[Stmt]) -> BTreeSet<Memory> {
    let mut written = BTreeSet::new();
    walk(block, &mut |stmt| written.extend(stmt.writes()));
    written
}

/// The memory that `block` has to itself.
pub fn declared_in(block: &[Stmt]) -> BTreeSet<Memory> {
    let mut declared = BTreeSet::new();
    walk(block, &mut |stmt| {
        declared.extend(if let Stmt::Declare(memory) = stmt {
            Some(*memory)
        } else {
            None
        })
    });
    declared
}

/// The expression of each variable that has one.
#[derive(Default)]
pub struct Definitions(BTreeMap<Var, Expr>);

impl Definitions {
    pub fn of(block: &[Stmt]) -> Definitions {
        let mut definitions = Definitions::default();
        walk(block, &mut |stmt| {
            if let Stmt::Let(var, expr) = stmt {
                definitions.insert(*var, expr.clone());
            }
        });
        definitions
    }

    pub fn insert(&mut self, var: Var, expr: Expr) {
        self.0.insert(var, expr);
    }

    pub fn get(&self, var: Var) -> Option<&Expr> {
        self.0.get(&var)
    }

    /// Whether `var` is `bound`, or the least of that and others.
    pub fn is_at_most(&self, var: Var, bound: Var) -> bool {
        let is_least =
            |expr: &&Expr| matches!(&expr.op, super::Op::Method(name) if &**name == "min");
        let mut operands = self
            .get(var)
            .filter(is_least)
            .into_iter()
            .flat_map(|least| &least.args);
        var == bound || operands.any(|&operand| self.is_at_most(operand, bound))
    }

    /// The statements that compute `var` from the variables that are `given`. Their reads are lenient.
    pub fn slice(&self, var: Var, given: &dyn Fn(Var) -> bool) -> Option<Block> {
        let (mut pending, mut needed) = (vec![var], BTreeSet::new());
        while let Some(var) = pending.pop() {
            if !given(var) && needed.insert(var) {
                pending.extend(
                    &self
                        .get(var)
                        .filter(|expr| !matches!(expr.op, super::Op::Foreign(_)))?
                        .args,
                );
            }
        }
        // After `simplify`, a variable's number is above those of its arguments.
        let again = |var| Some(Stmt::Let(var, self.get(var)?.clone().lenient()));
        needed.into_iter().map(again).collect()
    }
}

impl Expr {
    pub fn lenient(mut self) -> Expr {
        if let super::Op::Read { lenient, .. } = &mut self.op {
            *lenient |= !self.args.is_empty();
        }
        self
    }
}

impl Stmt {
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Loop(repeat) => vec![&repeat.body],
            Stmt::Labelled(_, block) | Stmt::Routine(block) => vec![block],
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Loop(repeat) => vec![&mut repeat.body],
            Stmt::Labelled(_, block) | Stmt::Routine(block) => vec![block],
            _ => Vec::new(),
        }
    }

    pub fn defines(&self) -> &[Var] {
        match self {
            Stmt::Let(var, _) => std::slice::from_ref(var),
            Stmt::Loop(repeat) => std::slice::from_ref(&repeat.counter),
            Stmt::Pop(_, vars) => vars,
            _ => &[],
        }
    }

    /// The variables that this statement itself uses.
    pub fn operands(&self) -> Vec<Var> {
        match self {
            Stmt::Let(_, expr) => expr.args.clone(),
            Stmt::Write(slot, value, _) => slot.indices.iter().chain([value]).copied().collect(),
            Stmt::Grow(_, var) | Stmt::Require(var) | Stmt::If(var, ..) => vec![*var],
            Stmt::Loop(repeat) => vec![repeat.count],
            Stmt::Push(_, vars) => vars.clone(),
            Stmt::Declare(_)
            | Stmt::Pop(..)
            | Stmt::Labelled(..)
            | Stmt::Leave(_)
            | Stmt::Routine(_)
            | Stmt::Recur { .. } => Vec::new(),
        }
    }

    pub fn reads(&self) -> Option<Memory> {
        match self {
            Stmt::Let(_, expr) => expr.op.memory(),
            Stmt::Loop(repeat) => repeat.stop,
            _ => None,
        }
    }

    pub fn writes(&self) -> Option<Memory> {
        match self {
            Stmt::Write(Slot { memory, .. }, ..)
            | Stmt::Declare(memory)
            | Stmt::Grow(memory, _) => Some(*memory),
            _ => None,
        }
    }

    /// The cell or element that is read or written.
    pub fn slot(&self) -> Option<Slot> {
        match self {
            Stmt::Let(_, expr) => expr.slot(),
            Stmt::Write(slot, ..) => Some(slot.clone()),
            _ => None,
        }
    }

    /// Whether this statement or one inside it reads or writes `memory`.
    pub fn touches(&self, memory: Memory) -> bool {
        self.reads() == Some(memory)
            || self.writes() == Some(memory)
            || self
                .blocks()
                .into_iter()
                .flatten()
                .any(|inner| inner.touches(memory))
    }

    /// Replaces the memory that this statement and those inside it name.
    pub fn redirect(&mut self, to: &dyn Fn(Memory) -> Memory) {
        use super::Op::{Length, Read};
        match self {
            Stmt::Let(
                _,
                Expr {
                    op: Read { memory, .. } | Length(memory),
                    ..
                },
            )
            | Stmt::Write(Slot { memory, .. }, ..)
            | Stmt::Declare(memory)
            | Stmt::Grow(memory, _)
            | Stmt::Loop(Loop {
                stop: Some(memory), ..
            }) => *memory = to(*memory),
            _ => {}
        }
        self.blocks_mut()
            .into_iter()
            .flatten()
            .for_each(|inner| inner.redirect(to));
    }
}

/// Whether `writer` may write what `user` reads or writes.
pub fn changes(writer: &[Stmt], user: &[Stmt]) -> bool {
    let (mut may_write_anything, mut reads) = (false, false);
    walk(writer, &mut |stmt| {
        may_write_anything |= matches!(stmt, Stmt::Recur { has_effects: true })
    });
    walk(user, &mut |stmt| reads |= stmt.reads().is_some());
    may_write_anything && reads
        || written_in(writer)
            .into_iter()
            .any(|memory| user.iter().any(|stmt| stmt.touches(memory)))
}
