//! From the IR to Rust. A number with lanes is an array, and `f` is the runtime's `fast` module.
//!
//! The code is written as text: it has no token of the user's, and no error to point at one.

mod listing;
mod operation;
mod parallel;
mod segments;
mod slot;
mod way;
mod window;

use std::collections::{BTreeMap, BTreeSet};

use super::ir::{
    Literal, Loop, Memory, MemoryKind, Output, Products, Program, Scalar, Stmt, Tables, Type, Var,
    reach, walk,
};

pub use listing::listing;
use segments::Segmented;
use window::Prepared;

/// The body of a function with the parameters `__isa` and `__input0`, `__gradient0`, `__direction0` and so on.
pub fn body(program: &Program, has_loops: bool) -> String {
    let (mut memories, mut records) = (BTreeSet::new(), BTreeMap::new());
    walk(&program.body, &mut |stmt| match stmt {
        Stmt::Push(tape, vars) => {
            _ = records.insert(
                *tape,
                vars.iter()
                    .map(|&var| type_name(program.tables[var].ty) + ",")
                    .collect(),
            )
        }
        _ => memories.extend(stmt.reads().or(stmt.writes())),
    });
    memories.extend(program.outputs.iter().map(|output| output.array));
    let emitter = Emitter {
        tables: &program.tables,
        records: &records,
        has_zero_rule: has_loops || program.products == Products::Careful,
        segmented: &segments::find(program),
        keeps_records: true,
        is_backward: false,
        prepared: Prepared::default(),
    };
    let code: String = memories
        .iter()
        .chain(records.keys())
        .filter_map(|&memory| emitter.declaration(memory))
        .chain(emitter.segmented.iter().map(Segmented::declaration))
        .collect();
    let (before, after) = retry(program, &memories);
    let (mut recycle, mut cut) = (String::new(), String::new());
    for output in &program.outputs {
        let (array, Some(length)) = (name(output.array), output.length) else {
            continue;
        };
        cut += &format!("{array}.truncate({});\n", name(length));
        // Every element is written before it is read, so the last run's array need not be zeroed again.
        if output.is_tangent {
            recycle += &format!("__f::swap(&mut {array}, {});\n", output.name());
        }
    }
    let deliver = |output: &Output| format!("*{} = {};\n", output.name(), name(output.array));
    let outputs: String = program.outputs.iter().map(deliver).collect();
    let result = match program.success {
        Some(variant) => format!("{variant}({})", emitter.var(program.result)),
        None => emitter.var(program.result),
    };
    format!(
        "{before}{code}{recycle}{}{cut}{after}{outputs}__f::Some({result})",
        emitter.block(&program.body),
    )
}

/// The code before and after a sweep that takes it back if it spoils a derivative.
fn retry(program: &Program, memories: &BTreeSet<Memory>) -> (String, String) {
    let parameter = |&memory: &Memory| match &program.tables[memory].kind {
        MemoryKind::Gradient(path) if program.products == Products::Quick => path.root.clone().ok(),
        _ => None,
    };
    let (mut before, mut is_spoilt, mut restore) =
        (String::new(), "false".to_owned(), String::new());
    for at in memories
        .iter()
        .filter_map(parameter)
        .collect::<BTreeSet<_>>()
    {
        let gradient = match reach(program, at) {
            Some(count) => {
                before += &format!("let __reach{at} = __gradient{at}.len().min({count});\n");
                format!("__gradient{at}[..__reach{at}]")
            }
            None => format!("*__gradient{at}"),
        };
        before += &format!("let __earlier{at} = __f::Earlier::of(&{gradient});\n");
        is_spoilt += &format!(" || __f::is_spoilt(&{gradient})");
        restore += &format!("__earlier{at}.restore(&mut {gradient}); ");
    }
    for output in &program.outputs {
        if output.is_tangent && program.products == Products::Quick {
            let is_wide = program.tables[output.array].ty.is_wide();
            let flat = if is_wide { ".as_flattened()" } else { "" };
            is_spoilt += &format!(" || __f::is_spoilt(&{}{flat}[..])", name(output.array));
        }
    }
    (
        before,
        format!("if {is_spoilt} {{ {restore}return __f::give_up(); }}\n"),
    )
}

struct Emitter<'t> {
    tables: &'t Tables,
    /// The field types of each tape's records.
    records: &'t BTreeMap<Memory, String>,
    /// Without loops, the general path costs so little more that every NaN can be left to it.
    has_zero_rule: bool,
    segmented: &'t [Segmented<'t>],
    /// If not, `__unrecorded` counts their bytes.
    keeps_records: bool,
    /// Whether it may fuse a product with a sum. The function's own must round as they do in plain code.
    is_backward: bool,
    prepared: Prepared,
}

fn name(memory: Memory) -> String {
    format!("__m{}", memory.0)
}

fn type_name(ty: Type) -> String {
    if ty.is_wide() {
        format!("[{}; {}]", ty.scalar.name(), ty.lanes)
    } else {
        ty.scalar.name().to_owned()
    }
}

fn literal(ty: Type, literal: &Literal) -> String {
    let scalar = ty.scalar.name();
    let single = match literal {
        Literal::Whole(truth) if ty.scalar == Scalar::Bool => (*truth == 1).to_string(),
        Literal::Whole(number) => format!("{number}{scalar}"),
        Literal::Code(code)
            if code.starts_with(|first: char| first.is_ascii_digit() || first == '-') =>
        {
            format!("({}{scalar})", code.trim_end_matches('.'))
        }
        Literal::Code(code) => code.to_string(),
    };
    if ty.is_wide() {
        format!("[{single}; {}]", ty.lanes)
    } else {
        single
    }
}

fn zero(ty: Type) -> String {
    literal(ty, &Literal::Whole(0))
}

impl Emitter<'_> {
    fn declaration(&self, memory: Memory) -> Option<String> {
        let (info, name) = (&self.tables[memory], name(memory));
        match info.kind {
            MemoryKind::Tape => Some(format!(
                "let mut {name} = __f::Tape::<({})>::default();\n",
                self.records[&memory]
            )),
            _ if info.is_array() => Some(format!(
                "let mut {name} = __f::Buffer::<{}>::new();\n",
                type_name(info.ty)
            )),
            _ => self
                .slice_of(memory)
                .map(|slice| format!("let {name} = {slice};\n")),
        }
    }

    fn var(&self, var: Var) -> String {
        let info = &self.tables[var];
        info.literal
            .as_ref()
            .map_or_else(|| format!("__v{}", var.0), |own| literal(info.ty, own))
    }

    /// One lane of a variable. One without lanes is the same in all.
    fn lane(&self, var: Var, lane: usize) -> String {
        let info = &self.tables[var];
        match &info.literal {
            Some(own) => literal(info.ty.with_lanes(1), own),
            None if info.ty.is_wide() => format!("{}[{lane}]", self.var(var)),
            None => self.var(var),
        }
    }

    fn list(&self, vars: &[Var]) -> String {
        vars.iter().map(|&var| self.var(var) + ", ").collect()
    }

    fn record(&self, vars: &[Var]) -> String {
        let field = |&var: &Var| match self.tables[var].ty {
            ty if ty.is_float() && ty.is_wide() => {
                format!("__f::in_registers(__isa, {}), ", self.var(var))
            }
            _ => self.var(var) + ", ",
        };
        vars.iter().map(field).collect()
    }

    fn block(&self, block: &[Stmt]) -> String {
        self.lines(block).concat()
    }

    /// One for each statement. What a line computes may depend on the others' needs.
    fn lines(&self, block: &[Stmt]) -> Vec<String> {
        let mut lines: Vec<String> = block
            .iter()
            .map(|stmt| self.statement(stmt) + "\n")
            .collect();
        self.merge_totals(block, &mut lines);
        for (position, stmt) in block.iter().enumerate() {
            if let Stmt::Loop(repeat) = stmt
                && let Some(Stmt::Push(tape, _)) = repeat.body.last()
                && self.keeps_records
                && repeat.is_innermost()
                && repeat.stop.is_none()
            {
                // As early as may be: what is live across a call, even a rare one, tends to lose its register.
                let is_needed = |earlier: &Stmt| {
                    earlier.defines().contains(&repeat.count)
                        || matches!(earlier, Stmt::Require(_))
                        || !earlier.blocks().is_empty()
                };
                let first = block[..position]
                    .iter()
                    .rposition(is_needed)
                    .map_or(0, |last| last + 1);
                lines[first].insert_str(
                    0,
                    &format!("{}.reserve({});\n", name(*tape), self.var(repeat.count)),
                );
            }
        }
        lines
    }

    fn statement(&self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Let(var, expr) => format!(
                "let {}: {} = {};",
                self.var(*var),
                type_name(self.tables[*var].ty),
                self.expr(self.tables[*var].ty, expr)
            ),
            Stmt::Declare(cell) if self.tables[*cell].is_cell() => {
                format!("let mut {} = {};", name(*cell), zero(self.tables[*cell].ty))
            }
            Stmt::Declare(_) => String::new(),
            Stmt::Write(slot, value, kind) => self.write(slot, *value, *kind),
            Stmt::Grow(array, length) => format!(
                "__f::grow(&mut {}, {}, {});",
                name(*array),
                self.var(*length),
                zero(self.tables[*array].ty)
            ),
            Stmt::Require(condition) => {
                format!("if !{} {{ return __f::give_up(); }}", self.var(*condition))
            }
            Stmt::If(condition, then, otherwise) => format!(
                "if {} {{\n{}}} else {{\n{}}}",
                self.var(*condition),
                self.block(then),
                self.block(otherwise)
            ),
            Stmt::Loop(repeat) if repeat.is_parallel => self.in_parallel(repeat),
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Pop(tape, vars) if let Some(record) = self.prepared.records.get(tape) => {
                format!("let ({}) = {record};", self.list(vars))
            }
            Stmt::Push(_, vars) if !self.keeps_records => {
                let bytes = vars.iter().map(|&var| self.tables[var].ty.bytes());
                let bytes: usize = bytes.sum();
                format!("__unrecorded = __unrecorded.wrapping_add({bytes});")
            }
            Stmt::Push(tape, vars) => format!("{}.push(({}));", name(*tape), self.record(vars)),
            Stmt::Pop(tape, vars) => format!("let ({}) = {}.pop();", self.list(vars), name(*tape)),
            Stmt::Labelled(..) | Stmt::Leave(_) | Stmt::Routine(_) | Stmt::Recur { .. } => {
                unreachable!("jumps and recursion are removed first")
            }
        }
    }

    fn repeat(&self, repeat: &Loop) -> String {
        for loops in self.segmented {
            if std::ptr::eq(repeat, loops.forward) {
                return self.segments_forward(loops);
            } else if std::ptr::eq(repeat, loops.backward) {
                return self.segments_backward(loops);
            }
        }
        if !repeat.is_innermost() || repeat.stop.is_some() {
            return self.iterations(repeat, "");
        }
        let (prepared, before) = self.prepare(repeat);
        let inside = Emitter {
            prepared,
            is_backward: repeat.reversed,
            ..*self
        };
        let count = self.var(repeat.count);
        let turns = match repeat.body.split_last() {
            Some((Stmt::Push(tape, record), rest)) if self.keeps_records && !repeat.reversed => {
                format!(
                    "{}.record({count}, #[inline(always)] |{}: usize| {{\n{}__f::Some(({})) }})?;",
                    name(*tape),
                    self.var(repeat.counter),
                    inside.lines(&repeat.body)[..rest.len()].concat(),
                    self.record(record)
                )
            }
            _ => inside.iterations(repeat, ""),
        };
        format!("if {count} > 0 {{\n{before}{turns} }}")
    }

    /// Each turn begins with `opening`.
    fn iterations(&self, repeat: &Loop, opening: &str) -> String {
        let start = match repeat.reversed {
            true => self.var(repeat.count),
            false => "0usize".to_owned(),
        };
        let turns = self.remaining_turns(repeat, opening);
        format!("let mut {} = {start}; {turns}", self.var(repeat.counter))
    }

    fn remaining_turns(&self, repeat: &Loop, opening: &str) -> String {
        let (counter, count, body) = (
            self.var(repeat.counter),
            self.var(repeat.count),
            opening.to_owned() + &self.block(&repeat.body),
        );
        let stop = repeat
            .stop
            .map(|stop| format!("if {} {{ break; }}", name(stop)))
            .unwrap_or_default();
        if repeat.reversed {
            format!("while {counter} > 0 {{ {counter} -= 1;\n{body}}}")
        } else {
            format!("while {counter} < {count} {{\n{body}{stop} {counter} += 1; }}")
        }
    }
}
