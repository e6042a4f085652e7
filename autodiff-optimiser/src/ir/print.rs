//! The IR as text. Variables and memories are numbered as they appear, so the text does not depend on
//! what earlier passes left in the tables.

use std::fmt::{self, Display, Formatter};

use super::{
    Literal, Memory, MemoryKind, Op, Path, Program, Scalar, Slot, Step, Stmt, Tables, Type, Var,
    WriteKind,
};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut printer = Printer::new(&self.tables);
        let (body, result) = (printer.block(&self.body), printer.var(self.result));
        for (number, &memory) in printer.memories.iter().enumerate() {
            let info = &self.tables[memory];
            writeln!(out, "m{number}: {} {}", info.ty, info.kind)?;
        }
        writeln!(out, "{body}result {result}")
    }
}

pub struct Printer<'t> {
    tables: &'t Tables,
    vars: Vec<Var>,
    memories: Vec<Memory>,
}

fn number<T: PartialEq>(seen: &mut Vec<T>, item: T) -> usize {
    seen.iter().position(|own| *own == item).unwrap_or_else(|| {
        seen.push(item);
        seen.len() - 1
    })
}

impl<'t> Printer<'t> {
    pub fn new(tables: &'t Tables) -> Self {
        Printer {
            tables,
            vars: Vec::new(),
            memories: Vec::new(),
        }
    }

    fn var(&mut self, var: Var) -> String {
        let info = &self.tables[var];
        match (&info.literal, info.ty) {
            (None, _) => format!("v{}", number(&mut self.vars, var)),
            (Some(Literal::Whole(number)), Type::INDEX) => number.to_string(),
            (Some(Literal::Whole(truth)), Type::BOOL) => (*truth == 1).to_string(),
            (Some(Literal::Whole(number)), ty) => format!("{number}:{ty}"),
            (Some(Literal::Code(code)), ty) => format!("`{code}`:{ty}"),
        }
    }

    fn vars(&mut self, vars: &[Var]) -> String {
        let spaced = vars.iter().map(|&var| format!(" {}", self.var(var)));
        spaced.collect()
    }

    fn memory(&mut self, memory: Memory) -> String {
        format!("m{}", number(&mut self.memories, memory))
    }

    /// A `?` marks an element that may be missing.
    fn slot(&mut self, slot: &Slot) -> String {
        let mark = if slot.lenient { "?" } else { "" };
        format!(
            "{}{mark}{}",
            self.memory(slot.memory),
            self.vars(&slot.indices)
        )
    }

    fn block(&mut self, block: &[Stmt]) -> String {
        block
            .iter()
            .map(|stmt| self.statement(stmt) + "\n")
            .collect()
    }

    fn braced(&mut self, block: &[Stmt]) -> String {
        let body = self.block(block);
        let indented: String = body.lines().map(|line| format!("    {line}\n")).collect();
        format!("{{\n{indented}}}")
    }

    pub fn statement(&mut self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Let(var, expr) => {
                let (name, ty) = (self.var(*var), self.tables[*var].ty);
                let value = match (expr.slot(), &expr.op) {
                    (Some(slot), _) => self.slot(&slot),
                    (_, Op::Length(memory)) => self.memory(*memory) + &self.vars(&expr.args),
                    _ => self.vars(&expr.args).trim_start().to_owned(),
                };
                format!("{name}: {ty} = {} {value}", expr.op)
            }
            Stmt::Declare(memory) => format!("declare {}", self.memory(*memory)),
            Stmt::Write(slot, value, kind) => {
                format!("{kind} {} <- {}", self.slot(slot), self.var(*value))
            }
            Stmt::Grow(array, to) => format!("grow {} {}", self.memory(*array), self.var(*to)),
            Stmt::Require(condition) => format!("require {}", self.var(*condition)),
            Stmt::If(condition, then, otherwise) => {
                let first = format!("if {} {}", self.var(*condition), self.braced(then));
                match otherwise[..] {
                    [] => first,
                    _ => format!("{first} else {}", self.braced(otherwise)),
                }
            }
            Stmt::Loop(repeat) => {
                let (counter, count) = (self.var(repeat.counter), self.var(repeat.count));
                let stop = repeat.stop.map(|stop| self.memory(stop));
                format!(
                    "loop {counter} {count}{}{}{} {}",
                    if repeat.reversed { " reversed" } else { "" },
                    if repeat.is_parallel { " parallel" } else { "" },
                    stop.map_or(String::new(), |stop| format!(" until {stop}")),
                    self.braced(&repeat.body)
                )
            }
            Stmt::Push(tape, vars) => format!("push {}{}", self.memory(*tape), self.vars(vars)),
            Stmt::Pop(tape, vars) => format!("pop {}{}", self.memory(*tape), self.vars(vars)),
            Stmt::Routine(block) => format!("routine {}", self.braced(block)),
            Stmt::Recur { .. } => "recur".to_owned(),
            Stmt::Labelled(label, block) => format!("label {label} {}", self.braced(block)),
            Stmt::Leave(label) => format!("leave {label}"),
        }
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.lanes {
            1 => write!(out, "{}", Scalar::name(self.scalar)),
            lanes => write!(out, "{}x{lanes}", self.scalar.name()),
        }
    }
}

impl Display for WriteKind {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            WriteKind::Set => "set",
            WriteKind::Add => "add",
            WriteKind::Initialise => "initialise",
        })
    }
}

impl Display for Op {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Op::Method(name) => write!(out, "Method({name})"),
            Op::Fits(name) => write!(out, "Fits({name})"),
            Op::Foreign(path) => write!(out, "Foreign({path})"),
            Op::Rule(rule) => write!(out, "Rule({})", rule.name),
            Op::Partial(rule, by) => write!(out, "Partial({},{by})", rule.name),
            Op::Curvature(rule, by) => write!(out, "Curvature({},{by})", rule.name),
            Op::Read { .. } => out.write_str("Read"),
            Op::Length(_) => out.write_str("Length"),
            plain => write!(out, "{plain:?}"),
        }
    }
}

impl Display for MemoryKind {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            MemoryKind::Cell => out.write_str("cell"),
            MemoryKind::Array => out.write_str("array"),
            MemoryKind::Lengths => out.write_str("lengths"),
            MemoryKind::Tape => out.write_str("tape"),
            MemoryKind::Input(path) if path.is_differentiated => write!(out, "input {path}"),
            MemoryKind::Input(path) => write!(out, "constant {path}"),
            MemoryKind::Gradient(path) => write!(out, "gradient {path}"),
            MemoryKind::Direction(path) => write!(out, "direction {path}"),
        }
    }
}

impl Display for Path {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.root {
            Ok(position) => write!(out, "#{position}")?,
            Err(name) => out.write_str(name)?,
        }
        self.steps.iter().try_for_each(|step| match step {
            Step::Field(field) | Step::Private(field, _) => write!(out, ".{field}"),
            Step::Hidden(_) => out.write_str(".?"),
            Step::Index => out.write_str("[]"),
            Step::Payload { variant, field, .. } => write!(out, ".{variant}.{field}"),
            Step::Referent => out.write_str(".*"),
            Step::Listed(function) | Step::Call(function, _) | Step::Downcast(function) => {
                write!(out, ".({function})")
            }
            Step::Is(variant) => write!(out, ".is({variant})"),
        })
    }
}
