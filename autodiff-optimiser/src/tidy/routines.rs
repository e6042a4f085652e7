//! Replaces recursion by a loop over a stack of frames.
//!
//! A routine is cut into *steps* where it calls itself, and each turn of the loop runs one step. What a
//! later step needs waits in arrays, at the depth of its call.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{
    Block, Expr, Label, Loop, Memory, MemoryKind, Op, Program, Slot, Stmt, Tables, Type, Var,
    WriteKind, declared_in, defined_in, walk, written_in,
};

/// Far past what a thread's stack holds. A recursion without end must not take all memory.
const MAX_DEPTH: usize = 1 << 20;
/// The step that a call begins with.
const ENTRY: usize = 0;
/// Where the outermost call returns to.
const DONE: usize = u16::MAX as usize;

pub fn remove(program: &mut Program) {
    remove_in(&mut program.tables, &mut program.body);
}

fn remove_in(tables: &mut Tables, block: &mut Block) {
    for mut stmt in std::mem::take(block) {
        for inner in stmt.blocks_mut() {
            remove_in(tables, inner);
        }
        match stmt {
            Stmt::Routine(body) => {
                let steps = Steps::of(tables, body);
                Stack::new(tables, &steps, block).drive(steps, block);
            }
            other => block.push(other),
        }
    }
}

/// How a step ends.
#[derive(Clone, Copy)]
enum Exit {
    Go(usize),
    /// With the step that follows the call.
    Call(usize),
    Return,
}

/// What a frame may hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Local {
    Var(Var),
    Cell(Memory),
}

/// Each way through a step ends with a `Leave`, whose label is a position in `exits`.
struct Steps {
    code: Vec<Block>,
    exits: Vec<Exit>,
}

fn recurs(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Recur { .. }) || stmt.blocks().into_iter().flatten().any(recurs)
}

fn own_locals(step: &[Stmt]) -> BTreeSet<Local> {
    let cells = declared_in(step).into_iter().map(Local::Cell);
    cells
        .chain(defined_in(step).into_iter().map(Local::Var))
        .collect()
}

impl Steps {
    fn of(tables: &mut Tables, body: Block) -> Steps {
        let mut steps = Steps {
            code: vec![Vec::new()],
            exits: Vec::new(),
        };
        steps.code[ENTRY] = steps.cut(tables, body, Exit::Return);
        steps
    }

    fn add(&mut self, code: Block) -> usize {
        self.code.push(code);
        self.code.len() - 1
    }

    fn leave(&mut self, exit: Exit) -> Stmt {
        self.exits.push(exit);
        Stmt::Leave(self.exits.len() - 1)
    }

    /// What runs of `block` up to its calls. The rest becomes steps, of which the last take the exit `end`.
    fn cut(&mut self, tables: &mut Tables, mut block: Block, end: Exit) -> Block {
        let Some(at) = block.iter().position(recurs) else {
            block.push(self.leave(end));
            return block;
        };
        let (rest, stmt) = (block.split_off(at + 1), block.remove(at));
        let after = match stmt {
            Stmt::Recur { .. } => Exit::Call,
            _ => Exit::Go,
        };
        let after = if rest.is_empty() && !matches!(stmt, Stmt::Recur { .. }) {
            end
        } else {
            let rest = self.cut(tables, rest, end);
            after(self.add(rest))
        };
        let last = match stmt {
            Stmt::If(condition, then, otherwise) => Stmt::If(
                condition,
                self.cut(tables, then, after),
                self.cut(tables, otherwise, after),
            ),
            Stmt::Loop(repeat) => {
                let turns = tables.declare_cell(&mut block, Type::INDEX);
                let turn = self.cut_loop(tables, repeat, turns, after);
                self.leave(Exit::Go(turn))
            }
            _ => self.leave(after),
        };
        block.push(last);
        block
    }

    /// Returns the step that begins a turn. The cell counts the `turns` so far.
    fn cut_loop(&mut self, tables: &mut Tables, repeat: Loop, turns: Memory, after: Exit) -> usize {
        let (turn, one) = (self.add(Vec::new()), tables.position(1));
        let read = Expr {
            op: Slot::from(turns).read(),
            args: Vec::new(),
        };
        let mut code = vec![Stmt::Let(repeat.counter, read)];
        let next = tables.apply(&mut code, Op::Add, &[repeat.counter, one]);
        code.push(Stmt::Write(turns.into(), next, WriteKind::Set));
        let mut goes_on = tables.apply(&mut code, Op::Less, &[repeat.counter, repeat.count]);
        if let Some(stop) = repeat.stop {
            let stops = tables.read_cell(&mut code, stop);
            let may_go_on = tables.apply(&mut code, Op::Not, &[stops]);
            goes_on = tables.apply(&mut code, Op::And, &[goes_on, may_go_on]);
        }
        let body = self.cut(tables, repeat.body, Exit::Go(turn));
        code.push(Stmt::If(goes_on, body, vec![self.leave(after)]));
        self.code[turn] = code;
        turn
    }

    /// For each step, what it or a later one uses of the earlier ones' locals.
    fn needs(&self) -> Vec<BTreeSet<Local>> {
        let own = Vec::from_iter(self.code.iter().map(|step| own_locals(step)));
        let all: BTreeSet<Local> = own.iter().flatten().copied().collect();
        let mut needs = vec![BTreeSet::new(); own.len()];
        loop {
            let known = needs.clone();
            for (at, step) in self.code.iter().enumerate() {
                let mut used = BTreeSet::new();
                walk(step, &mut |stmt| {
                    used.extend(stmt.operands().into_iter().map(Local::Var));
                    used.extend(stmt.reads().or(stmt.writes()).map(Local::Cell));
                    if let Stmt::Leave(label) = stmt
                        && let Exit::Go(next) | Exit::Call(next) = self.exits[*label]
                    {
                        used.extend(&known[next]);
                    }
                });
                needs[at] = &(&used & &all) - &own[at];
            }
            if needs == known {
                return needs;
            }
        }
    }
}

struct Stack<'t> {
    tables: &'t mut Tables,
    needs: Vec<BTreeSet<Local>>,
    exits: Vec<Exit>,
    frames: BTreeMap<Local, Memory>,
    /// For each depth, the step that follows its call.
    resumptions: Memory,
    depth: Memory,
    next_step: Memory,
}

impl<'t> Stack<'t> {
    fn new(tables: &'t mut Tables, steps: &Steps, block: &mut Block) -> Self {
        let needs = steps.needs();
        let mut array = |tables: &mut Tables, ty| {
            let array = tables.memory(ty, MemoryKind::Array);
            block.push(Stmt::Declare(array));
            array
        };
        let mut frames = BTreeMap::new();
        for &local in needs.iter().flatten() {
            let ty = match local {
                Local::Var(var) => tables[var].ty,
                Local::Cell(cell) => tables[cell].ty,
            };
            frames.entry(local).or_insert_with(|| array(tables, ty));
        }
        Stack {
            resumptions: array(tables, Type::INDEX),
            depth: tables.declare_cell(block, Type::INDEX),
            next_step: tables.declare_cell(block, Type::INDEX),
            exits: steps.exits.clone(),
            needs,
            frames,
            tables,
        }
    }

    fn set(&mut self, slot: Slot, number: usize, block: &mut Block) {
        let number = self.tables.position(number);
        block.push(Stmt::Write(slot, number, WriteKind::Set));
    }

    fn is_step(&mut self, step: usize, block: &mut Block) -> Var {
        let next = self.tables.read_cell(block, self.next_step);
        let step = self.tables.position(step);
        self.tables.apply(block, Op::Equal, &[next, step])
    }

    fn drive(mut self, steps: Steps, block: &mut Block) {
        let [zero, one] = [0, 1].map(|number| self.tables.position(number));
        block.push(Stmt::Grow(self.resumptions, one));
        self.set(Slot::at(self.resumptions, zero), DONE, block);
        self.set(self.depth.into(), 1, block);
        let stop = self.tables.declare_cell(block, Type::BOOL);

        let mut body = Vec::new();
        for (step, code) in steps.code.into_iter().enumerate().rev() {
            let (code, later) = (self.step(step, code), std::mem::take(&mut body));
            if later.is_empty() {
                body = code;
            } else {
                let is_it = self.is_step(step, &mut body);
                body.push(Stmt::If(is_it, code, later));
            }
        }
        let is_done = self.is_step(DONE, &mut body);
        body.push(Stmt::Write(stop.into(), is_done, WriteKind::Set));
        let (counter, endless) = (
            self.tables.var(Type::INDEX),
            self.tables.text(Type::INDEX, "usize::MAX"),
        );
        block.push(Stmt::Loop(Loop {
            stop: Some(stop),
            ..Loop::counted(counter, endless, body)
        }));
    }

    /// Begins by fetching its frame.
    fn step(&mut self, step: usize, mut code: Block) -> Block {
        let (mut start, mut copies) = (Vec::new(), BTreeMap::new());
        let depth = self.tables.read_cell(&mut start, self.depth);
        if step == ENTRY {
            let [one, limit] = [1, MAX_DEPTH].map(|number| self.tables.position(number));
            let fits = self.tables.apply(&mut start, Op::Less, &[depth, limit]);
            let length = self.tables.apply(&mut start, Op::Add, &[depth, one]);
            start.push(Stmt::Require(fits));
            let arrays = self.frames.values().chain([&self.resumptions]);
            start.extend(arrays.map(|&array| Stmt::Grow(array, length)));
        }
        for local in &self.needs[step] {
            let slot = Slot::at(self.frames[local], depth);
            match *local {
                Local::Var(var) => {
                    let (op, args) = (slot.read(), slot.indices);
                    start.push(Stmt::Let(var, Expr { op, args }));
                }
                Local::Cell(cell) => {
                    let ty = self.tables[cell].ty;
                    let value = self.tables.read(&mut start, ty, &slot);
                    let copy = self.tables.declare_cell(&mut start, ty);
                    start.push(Stmt::Write(copy.into(), value, WriteKind::Set));
                    copies.insert(cell, copy);
                }
            }
        }
        let mut changed = own_locals(&code);
        changed.extend(written_in(&code).into_iter().map(Local::Cell));
        self.write_exits(&mut code, depth, &changed);
        for stmt in &mut code {
            stmt.redirect(&|memory| *copies.get(&memory).unwrap_or(&memory));
        }
        start.extend(code);
        start
    }

    fn write_exits(&mut self, block: &mut Block, depth: Var, changed: &BTreeSet<Local>) {
        match block.last_mut() {
            Some(&mut Stmt::Leave(label)) => {
                block.pop();
                self.exit(label, depth, changed, block);
            }
            Some(Stmt::If(_, then, otherwise)) => {
                self.write_exits(then, depth, changed);
                self.write_exits(otherwise, depth, changed);
            }
            _ => unreachable!("each way through a step ends with an exit"),
        }
    }

    fn exit(&mut self, label: Label, depth: Var, changed: &BTreeSet<Local>, block: &mut Block) {
        let (exit, one) = (self.exits[label], self.tables.position(1));
        if let Exit::Go(next) | Exit::Call(next) = exit {
            for local in self.needs[next].intersection(changed) {
                let value = match *local {
                    Local::Var(var) => var,
                    Local::Cell(cell) => self.tables.read_cell(block, cell),
                };
                let slot = Slot::at(self.frames[local], depth);
                block.push(Stmt::Write(slot, value, WriteKind::Set));
            }
        }
        match exit {
            Exit::Go(next) => self.set(self.next_step.into(), next, block),
            Exit::Call(next) => {
                self.set(Slot::at(self.resumptions, depth), next, block);
                self.set(self.next_step.into(), ENTRY, block);
                let deeper = self.tables.apply(block, Op::Add, &[depth, one]);
                block.push(Stmt::Write(self.depth.into(), deeper, WriteKind::Set));
            }
            Exit::Return => {
                let caller = self.tables.apply(block, Op::Subtract, &[depth, one]);
                let resumption = Slot::at(self.resumptions, caller);
                let next = self.tables.read(block, Type::INDEX, &resumption);
                block.push(Stmt::Write(self.next_step.into(), next, WriteKind::Set));
                block.push(Stmt::Write(self.depth.into(), caller, WriteKind::Set));
            }
        }
    }
}
