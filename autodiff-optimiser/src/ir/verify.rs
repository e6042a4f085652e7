//! What every pass may assume of a program, and must leave true.

use std::collections::{BTreeMap, BTreeSet};

use super::print::Printer;
use super::{
    Expr, Label, Loop, Memory, MemoryKind, Op, Program, Scalar, Slot, Stmt, Tables, Type, Var,
    WriteKind, written_in,
};

impl Program {
    /// Runs a pass. Where the optimiser itself has debug assertions, as in the tests, verifies what it leaves.
    pub fn run<T>(&mut self, name: &str, pass: impl FnOnce(&mut Program) -> T) -> T {
        let outcome = pass(self);
        if cfg!(debug_assertions) {
            self.assert_valid(name);
        }
        outcome
    }

    pub fn verify(&self) -> Result<(), String> {
        verify(self)
    }

    pub fn assert_valid(&self, last_pass: &str) {
        if let Err(fault) = verify(self) {
            panic!("after `{last_pass}`, {fault}");
        }
    }
}

/// The first rule that `program` breaks, with the statement that does.
fn verify(program: &Program) -> Result<(), String> {
    let mut verifier = Verifier {
        tables: &program.tables,
        in_scope: BTreeSet::new(),
        records: BTreeMap::new(),
        has_written_gradient: false,
    };
    verifier.statements(&program.body)?;
    let result = program.result;
    let is_float = program.tables[result].ty.is_float();
    Ok(ensure(
        verifier.sees(result) && is_float,
        "the result is no float in scope",
    )?)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Var(Var),
    Cell(Memory),
    Label(Label),
}

struct Verifier<'t> {
    tables: &'t Tables,
    in_scope: BTreeSet<Name>,
    /// The field types of each tape that has been pushed onto.
    records: BTreeMap<Memory, Vec<Type>>,
    has_written_gradient: bool,
}

type Verdict = Result<(), &'static str>;

fn ensure(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Verifier<'_> {
    fn sees(&self, var: Var) -> bool {
        self.tables[var].literal.is_some() || self.in_scope.contains(&Name::Var(var))
    }

    fn types(&self, vars: &[Var]) -> Vec<Type> {
        vars.iter().map(|&var| self.tables[var].ty).collect()
    }

    /// Returns the names that it has brought into scope.
    fn statements(&mut self, block: &[Stmt]) -> Result<Vec<Name>, String> {
        let mut own = Vec::new();
        for stmt in block {
            self.statement(stmt).map_err(|rule| {
                let text = Printer::new(self.tables).statement(stmt);
                format!("{rule}, in `{}`", text.lines().next().unwrap_or_default())
            })?;
            let mut names: Vec<_> = match stmt {
                Stmt::Declare(cell) => vec![Name::Cell(*cell)],
                Stmt::Labelled(label, _) => vec![Name::Label(*label)],
                _ => stmt.defines().iter().copied().map(Name::Var).collect(),
            };
            names.retain(|&name| self.in_scope.insert(name));
            let blocks = stmt.blocks();
            for inner in &blocks {
                let inner = self.statements(inner)?;
                self.forget(inner);
            }
            if blocks.is_empty() {
                own.extend(names);
            } else {
                self.forget(names);
            }
        }
        Ok(own)
    }

    fn forget(&mut self, names: Vec<Name>) {
        names.iter().for_each(|name| _ = self.in_scope.remove(name));
    }

    /// Leaves out the blocks inside `stmt`.
    fn statement(&mut self, stmt: &Stmt) -> Verdict {
        let are_in_scope = stmt.operands().into_iter().all(|var| self.sees(var));
        ensure(are_in_scope, "a variable is out of scope")?;
        let is_declared = |memory: Memory| {
            !self.tables[memory].is_cell() || self.in_scope.contains(&Name::Cell(memory))
        };
        let used = stmt.reads().or(stmt.slot().map(|slot| slot.memory));
        ensure(used.is_none_or(is_declared), "a cell is out of scope")?;

        let is = |var: &Var, ty| self.tables[*var].ty == ty;
        match stmt {
            Stmt::Let(var, expr) => self.operation(self.tables[*var].ty, expr),
            Stmt::Write(slot, value, kind) => self.write(slot, *value, *kind),
            Stmt::Declare(memory) => ensure(
                self.tables[*memory].is_cell() || self.tables[*memory].is_array(),
                "only cells and arrays are declared",
            ),
            Stmt::Grow(array, length) => ensure(
                self.tables[*array].is_array() && is(length, Type::INDEX),
                "an array grows to an index",
            ),
            Stmt::Require(_) if self.has_written_gradient => {
                Err("it may give up after it has changed the caller's gradient")
            }
            Stmt::Require(condition) | Stmt::If(condition, ..) => {
                ensure(is(condition, Type::BOOL), "a condition is one `bool`")
            }
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Push(tape, vars) => {
                let earlier = self.records.insert(*tape, self.types(vars));
                ensure(earlier.is_none(), "a tape has one push")
            }
            Stmt::Pop(tape, vars) => ensure(
                self.records.get(tape) == Some(&self.types(vars)),
                "a pop takes what was pushed",
            ),
            Stmt::Labelled(..) | Stmt::Routine(_) | Stmt::Recur { .. } => Ok(()),
            Stmt::Leave(label) => ensure(
                self.in_scope.contains(&Name::Label(*label)),
                "a label is out of scope",
            ),
        }
    }

    fn repeat(&mut self, repeat: &Loop) -> Verdict {
        let are_indices = self.types(&[repeat.counter, repeat.count]) == [Type::INDEX; 2];
        ensure(are_indices, "a loop counts in indices")?;
        let is_plain = !repeat.reversed && !repeat.is_parallel;
        ensure(
            is_plain || repeat.stop.is_none(),
            "only a plain loop stops early",
        )?;
        // A check at the top of its body runs after a write at the bottom.
        let is_gradient =
            |memory: Memory| matches!(self.tables[memory].kind, MemoryKind::Gradient(_));
        let writes_gradient = written_in(&repeat.body).into_iter().any(is_gradient);
        self.has_written_gradient |= writes_gradient;
        ensure(
            !(repeat.is_parallel && writes_gradient),
            "threads do not write the caller's gradient",
        )
    }

    fn write(&mut self, slot: &Slot, value: Var, kind: WriteKind) -> Verdict {
        match self.tables[slot.memory].kind {
            MemoryKind::Input(_) | MemoryKind::Direction(_) | MemoryKind::Tape => {
                return Err("this memory is not written");
            }
            MemoryKind::Gradient(_) => {
                self.has_written_gradient = true;
                ensure(
                    kind == WriteKind::Add,
                    "the caller's gradient is only added to",
                )?;
            }
            _ => {}
        }
        self.access(slot, self.tables[value].ty)
    }

    /// `ty` is that of the value which is read or written.
    fn access(&self, slot: &Slot, ty: Type) -> Verdict {
        let info = &self.tables[slot.memory];
        let depth = info
            .path()
            .map_or(info.is_array().into(), |path| path.depth());
        let is_index =
            |index: Type| [Type::INDEX, Type::INDEX.with_lanes(ty.lanes)].contains(&index);
        let indices = self.types(&slot.indices);
        ensure(
            indices.len() == depth && indices.into_iter().all(is_index),
            "the indices do not fit the memory",
        )?;
        ensure(
            ty == info.ty || depth > 0 && ty.with_lanes(1) == info.ty,
            "the value does not fit the memory",
        )
    }

    fn operation(&self, ty: Type, expr: &Expr) -> Verdict {
        if let Some(slot) = expr.slot() {
            return self.access(&slot, ty);
        }
        let args = self.types(&expr.args);
        let (single, truth) = (ty.with_lanes(1), Type::BOOL.with_lanes(ty.lanes));
        let is_integer = matches!(ty.scalar, Scalar::Int(_));
        let fits = match (&expr.op, &args[..]) {
            (Op::Copy | Op::Detach | Op::Negate, &[only]) => only == ty,
            (Op::Not, &[only]) => only == ty && !ty.is_float(),
            (Op::Divide | Op::Remainder, _) => args == [ty; 2] && is_integer,
            (Op::And | Op::Or | Op::Xor, _) => args == [ty; 2] && !ty.is_float(),
            (Op::Add | Op::Subtract | Op::Multiply | Op::Slide(_), _) => args == [ty; 2],
            (Op::Chain, _) => args == [ty; 2] && ty.is_float(),
            (Op::ShiftLeft | Op::ShiftRight, &[shifted, by]) => {
                shifted == ty && is_integer && !by.is_float()
            }
            (Op::Less | Op::LessOrEqual | Op::Equal, &[left, right]) => {
                left == right && left.lanes == ty.lanes && ty == truth
            }
            (Op::Select, &[condition, chosen, otherwise]) => {
                [truth, Type::BOOL].contains(&condition) && [chosen, otherwise] == [ty; 2]
            }
            (Op::Cast, &[only]) => only.lanes == ty.lanes,
            (Op::Splat | Op::Ramp, &[only]) => only == single && ty.is_wide(),
            (Op::Total | Op::First | Op::Any, &[only]) => only.with_lanes(1) == ty,
            (Op::Vanishes, &[only]) => only.is_float() && ty == Type::BOOL,
            (Op::Length(_), _) => single == Type::INDEX,
            (Op::Rule(_) | Op::Partial(..) | Op::Curvature(..), [first, ..]) => {
                *first == ty && ty.is_float() && args.iter().all(|arg| arg.lanes == ty.lanes)
            }
            (
                Op::Method(_) | Op::Fits(_) | Op::Checked(_) | Op::Function(_) | Op::Foreign(_),
                _,
            ) => args.iter().all(|arg| arg.lanes == ty.lanes),
            _ => false,
        };
        ensure(fits, "the types do not fit the operation")
    }
}

#[cfg(test)]
mod tests {
    use super::super::parse::parse;

    const MEMORIES: &str = "x: f64 input #0[]\n dx: f64 gradient #0[]\n sum: f64 cell\n";

    #[test]
    fn names_the_rule_that_is_broken() {
        let cases = [
            (
                "if true {\n a: f64 = Read x 0\n }\n b: f64 = Negate a",
                "variable is out of scope",
            ),
            (
                "if true {\n declare sum\n }\n a: f64 = Read sum",
                "cell is out of scope",
            ),
            ("a: f64 = Read x", "indices do not fit"),
            ("a: f32 = Read x 0", "value does not fit"),
            ("a: f64 = Add 1:f64 1", "types do not fit"),
            ("set x 0 <- 1:f64", "not written"),
            ("set dx 0 <- 1:f64", "only added to"),
            (
                "loop i 2 {\n require true\n add dx i <- 1:f64\n }",
                "may give up after",
            ),
            (
                "loop i 2 parallel {\n add dx i <- 1:f64\n }",
                "threads do not write",
            ),
            ("leave 0", "label is out of scope"),
        ];
        for (body, rule) in cases {
            let verdict = super::verify(&parse(&format!("{MEMORIES}{body}\n result 0:f64")));
            assert!(
                verdict.as_ref().is_err_and(|said| said.contains(rule)),
                "{body}: {verdict:?}"
            );
        }
    }
}
