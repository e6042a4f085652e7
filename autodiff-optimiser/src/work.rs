//! A cheap lower bound on the arithmetic of a call, by which a general caller tells whether the fast code repays it.
//!
//! The bound is the function itself without its arrays. An innermost loop becomes a product, and the others
//! stop as soon as they have counted enough. What depends on something dropped counts as nothing.

use std::collections::BTreeSet;

use crate::ir::{
    Block, Expense, Expr, Literal, Loop, Memory, MemoryKind, Op, Path, Program, Scalar, Stmt,
    Tables, Type, Var, WriteKind, walk, written_in,
};

const AMOUNT: Type = Type::single(Scalar::Float("f64"));
/// What a function such as `exp` counts as.
const COSTLY: u64 = 8;
/// What the loops of unknown length count as, all together. It is a constant, so a wrong guess cannot change
/// the growth. With this much they qualify on small arguments.
const UNKNOWN: u64 = autodiff_facts::LEAST_WORK as u64;
/// What a turn that only copies an argument counts as. The plain function may have no such loop.
const COPY: &str = "-0.25";

/// Whether a loop computes with floats.
pub fn has_loops(program: &Program) -> bool {
    has_busy_loop(&program.tables, &program.body)
}

/// Replaces the function by its bound. The input at `position` says how much is enough.
pub fn count_instead(program: &mut Program, position: usize) {
    let (tables, mut code) = (&mut program.tables, Vec::new());
    let path = Path {
        root: Ok(position),
        steps: Vec::new(),
        is_differentiated: false,
    };
    let enough = tables.memory(AMOUNT, MemoryKind::Input(path.into()));
    let mut counter = Counter {
        enough: tables.read_cell(&mut code, enough),
        work: tables.declare_cell(&mut code, AMOUNT),
        tables,
        lost_vars: BTreeSet::new(),
        lost_cells: BTreeSet::new(),
        has_unknown_loop: false,
    };
    code.extend(counter.block(&program.body));
    if counter.has_unknown_loop {
        counter.add(UNKNOWN, &mut code);
    }
    program.success = None;
    program.result = counter.tables.read_cell(&mut code, counter.work);
    program.body = code;
    program.outputs.clear();
}

/// Leaves out the blocks inside `stmt`.
fn weight(tables: &Tables, stmt: &Stmt) -> u64 {
    match stmt {
        Stmt::Let(var, Expr { op, .. }) if tables[*var].ty.is_float() && op.memory().is_none() => {
            match op.expense() {
                Expense::Instruction => (!matches!(op, Op::Copy | Op::Detach)).into(),
                _ => COSTLY,
            }
        }
        Stmt::Write(_, value, WriteKind::Add) => tables[*value].ty.is_float().into(),
        _ => 0,
    }
}

fn any(block: &[Stmt], test: impl Fn(&Stmt) -> bool) -> bool {
    let mut found = false;
    walk(block, &mut |stmt| found = found || test(stmt));
    found
}

fn is_busy(tables: &Tables, repeat: &Loop) -> bool {
    any(&repeat.body, |stmt| weight(tables, stmt) > 0)
}

fn has_busy_loop(tables: &Tables, block: &[Stmt]) -> bool {
    any(
        block,
        |stmt| matches!(stmt, Stmt::Loop(repeat) if is_busy(tables, repeat)),
    )
}

struct Counter<'t> {
    tables: &'t mut Tables,
    enough: Var,
    work: Memory,
    /// What the bound does not compute.
    lost_vars: BTreeSet<Var>,
    lost_cells: BTreeSet<Memory>,
    has_unknown_loop: bool,
}

impl Counter<'_> {
    fn add(&mut self, amount: u64, code: &mut Block) {
        let amount = self.tables.literal(AMOUNT, Literal::Whole(amount));
        code.push(Stmt::Write(self.work.into(), amount, WriteKind::Add));
    }

    fn add_for_each(&mut self, count: Var, amount: Literal, code: &mut Block) {
        let count = self.tables.define(code, AMOUNT, Op::Cast, &[count]);
        let amount = self.tables.literal(AMOUNT, amount);
        let all = self.tables.apply(code, Op::Multiply, &[count, amount]);
        code.push(Stmt::Write(self.work.into(), all, WriteKind::Add));
    }

    fn is_followed(&self, memory: Memory) -> bool {
        let info = &self.tables[memory];
        info.path().is_some() || info.is_cell() && !self.lost_cells.contains(&memory)
    }

    fn weight_of(&self, block: &[Stmt]) -> u64 {
        block.iter().map(|stmt| weight(self.tables, stmt)).sum()
    }

    fn block(&mut self, block: &[Stmt]) -> Block {
        let mut code = Vec::new();
        self.add(self.weight_of(block), &mut code);
        for stmt in block {
            let is_known = !stmt
                .operands()
                .iter()
                .any(|var| self.lost_vars.contains(var));
            let is_followed = stmt
                .reads()
                .or(stmt.writes())
                .is_none_or(|memory| self.is_followed(memory));
            match stmt {
                Stmt::Loop(repeat) if is_known => self.repeat(repeat, &mut code),
                Stmt::If(condition, then, otherwise) if is_known => code.push(Stmt::If(
                    *condition,
                    self.block(then),
                    self.block(otherwise),
                )),
                // The check that guards a read may be lost.
                Stmt::Let(var, expr)
                    if is_known && is_followed && !matches!(expr.op, Op::Foreign(_)) =>
                {
                    code.push(Stmt::Let(*var, expr.clone().lenient()))
                }
                Stmt::Declare(_) | Stmt::Write(..) | Stmt::Require(_)
                    if is_known && is_followed =>
                {
                    code.push(stmt.clone())
                }
                _ => {
                    let dropped = std::slice::from_ref(stmt);
                    self.has_unknown_loop |= has_busy_loop(self.tables, dropped);
                    self.lost_vars.extend(stmt.defines());
                    self.lost_cells.extend(written_in(dropped));
                }
            }
        }
        code
    }

    fn repeat(&mut self, repeat: &Loop, code: &mut Block) {
        if !is_busy(self.tables, repeat) {
            let reads_input = |stmt: &Stmt| {
                stmt.reads()
                    .is_some_and(|memory| self.tables[memory].path().is_some())
            };
            if repeat.stop.is_none() && any(&repeat.body, reads_input) {
                self.add_for_each(repeat.count, Literal::Code(COPY.into()), code);
            }
        } else if repeat.stop.is_some() {
            self.first_turn(repeat, code);
        } else if repeat.is_innermost() {
            let each = self.weight_of(&repeat.body).max(1);
            self.add_for_each(repeat.count, Literal::Whole(each), code);
        } else {
            self.until_enough(repeat, code);
        }
        // None of these runs the loop to its end.
        self.lost_cells.extend(written_in(&repeat.body));
    }

    fn first_turn(&mut self, repeat: &Loop, code: &mut Block) {
        self.has_unknown_loop = true;
        let zero = self.tables.position(0);
        let runs = self.tables.apply(code, Op::Less, &[zero, repeat.count]);
        let first = Expr {
            op: Op::Copy,
            args: vec![zero],
        };
        let body = [
            vec![Stmt::Let(repeat.counter, first)],
            self.block(&repeat.body),
        ]
        .concat();
        code.push(Stmt::If(runs, body, Vec::new()));
    }

    fn until_enough(&mut self, repeat: &Loop, code: &mut Block) {
        // A cell that one turn loses is lost to the start of the next.
        let mut body = loop {
            let (lost, body) = (self.lost_cells.len(), self.block(&repeat.body));
            if self.lost_cells.len() == lost {
                break body;
            }
        };
        self.add(1, &mut body);
        let stop = self.tables.declare_cell(code, Type::BOOL);
        let so_far = self.tables.read_cell(&mut body, self.work);
        let is_enough = self
            .tables
            .apply(&mut body, Op::LessOrEqual, &[self.enough, so_far]);
        body.push(Stmt::Write(stop.into(), is_enough, WriteKind::Set));
        code.push(Stmt::Loop(Loop {
            stop: Some(stop),
            ..Loop::counted(repeat.counter, repeat.count, body)
        }));
    }
}
