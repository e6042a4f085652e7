//! Checkpoints that need no annotation. A loop whose tape outgrows the cache keeps only a copy of its
//! state for each *segment* of its turns, and the backward sweep runs the segment again to fill the tape.
//!
//! The turns before the first segment keep their records, so a short run does nothing twice.

use std::collections::BTreeSet;

use super::{Emitter, name};
use crate::ir::{
    Block, Expense, Loop, Memory, Program, Stmt, Tables, Type, Var, declared_in, defined_in, walk,
    written_in,
};

/// How many operations take as long as sending one byte to main memory and back.
const OPERATIONS_PER_BYTE: f64 = 0.5;

/// An outermost loop and its transpose.
pub struct Segmented<'p> {
    pub forward: &'p Loop,
    pub backward: &'p Loop,
    tapes: Vec<Memory>,
    /// What its turns use, and something may change before they run again.
    state: Vec<Memory>,
    /// The same, of a branch around the loop. The backward sweep does not have these in scope.
    local_cells: Vec<Memory>,
    local_vars: Vec<Var>,
}

pub fn find(program: &Program) -> Vec<Segmented<'_>> {
    let mut found = Vec::new();
    for position in 0..program.body.len() {
        let loops = outermost(&program.body[position..=position]);
        found.extend(
            loops
                .into_iter()
                .filter_map(|forward| Segmented::of(forward, position, program)),
        );
    }
    found
}

fn outermost<'p>(block: &'p [Stmt]) -> Vec<&'p Loop> {
    let of = |stmt: &'p Stmt| match stmt {
        Stmt::Loop(repeat) => vec![repeat],
        other => other
            .blocks()
            .into_iter()
            .flat_map(|arm| outermost(arm))
            .collect(),
    };
    block.iter().flat_map(of).collect()
}

impl<'p> Segmented<'p> {
    /// `forward` is, or lies in, the program's statement at `position`.
    fn of(forward: &'p Loop, position: usize, program: &'p Program) -> Option<Self> {
        let ([tapes, popped], tables) = (tapes_of(forward), &program.tables);
        if forward.is_parallel || !popped.is_empty() || !is_bound_by_memory(forward, tables) {
            return None;
        }
        let (around, later) = program.body[position..].split_at(1);
        let backward = outermost(later)
            .into_iter()
            .find(|own| tapes_of(own)[1] == tapes)?;

        let (mut memories, mut vars) = (BTreeSet::new(), BTreeSet::new());
        walk(&forward.body, &mut |stmt| {
            memories.extend(stmt.reads().or(stmt.writes()));
            vars.extend(stmt.operands());
        });
        let (own, branch) = (declared_in(&forward.body), declared_in(around));
        let mut changed = &memories & &written_in(&program.body[position..]);
        changed.retain(|cell| !(tables[*cell].is_cell() && own.contains(cell)));
        // Going back to an earlier state would lose an output's last contents.
        if program
            .outputs
            .iter()
            .any(|output| changed.contains(&output.array))
        {
            return None;
        }
        let (local_cells, state) = changed
            .into_iter()
            .partition(|cell| tables[*cell].is_cell() && branch.contains(cell));
        let mut local_vars = &(&vars & &defined_in(around)) - &defined_in(&forward.body);
        local_vars.remove(&forward.counter);
        Some(Segmented {
            forward,
            backward,
            tapes: Vec::from_iter(tapes),
            state,
            local_cells,
            local_vars: Vec::from_iter(local_vars),
        })
    }

    fn name(&self) -> String {
        format!("__segments{}", self.forward.counter.0)
    }

    pub fn declaration(&self) -> String {
        format!("let mut {} = __f::Buffer::new();\n", self.name())
    }
}

/// Those that `repeat` pushes onto, and those that it pops.
fn tapes_of(repeat: &Loop) -> [BTreeSet<Memory>; 2] {
    let (mut pushed, mut popped) = (BTreeSet::new(), BTreeSet::new());
    walk(&repeat.body, &mut |stmt| match stmt {
        Stmt::Push(tape, _) => _ = pushed.insert(*tape),
        Stmt::Pop(tape, _) => _ = popped.insert(*tape),
        _ => {}
    });
    [pushed, popped]
}

/// Whether running a turn again costs less than its records do in main memory. Code without lanes never is that quick.
fn is_bound_by_memory(repeat: &Loop, tables: &Tables) -> bool {
    let (operations, bytes) = work_in_lanes(&repeat.body, tables);
    !repeat.is_innermost() && operations < OPERATIONS_PER_BYTE * bytes
}

/// The operations, and the bytes that are pushed.
fn work_in_lanes(block: &[Stmt], tables: &Tables) -> (f64, f64) {
    const TURNS: f64 = 24.0;
    let of = |stmt: &Stmt| {
        let types = stmt.defines().iter().copied().chain(stmt.operands());
        let wide = types
            .map(|var| tables[var].ty)
            .filter(|ty| ty.is_wide() && ty.is_float());
        let sizes: Vec<usize> = wide.map(Type::bytes).collect();
        let registers = sizes.iter().max().map_or(0.0, |&bytes| bytes as f64 / 32.0);
        match stmt {
            Stmt::Loop(inner) => {
                let (operations, bytes) = work_in_lanes(&inner.body, tables);
                (TURNS * operations, TURNS * bytes)
            }
            Stmt::If(_, then, otherwise) => work_in_lanes(&[&then[..], otherwise].concat(), tables),
            Stmt::Push(..) => (0.0, sizes.iter().sum::<usize>() as f64),
            Stmt::Let(_, expr) if expr.op.expense() != Expense::Instruction => {
                (40.0 * registers, 0.0)
            }
            _ => (registers, 0.0),
        }
    };
    block
        .iter()
        .map(of)
        .fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1))
}

/// They held the first time.
fn remove_checks(block: &mut Block) {
    block.retain(|stmt| !matches!(stmt, Stmt::Require(_)));
    block
        .iter_mut()
        .flat_map(Stmt::blocks_mut)
        .for_each(remove_checks);
}

fn each(memories: &[Memory], code: impl Fn(String) -> String) -> String {
    memories.iter().map(|&memory| code(name(memory))).collect()
}

impl Emitter<'_> {
    pub(super) fn segments_forward(&self, loops: &Segmented) -> String {
        let (segments, counter) = (loops.name(), self.var(loops.forward.counter));
        let count = loops
            .forward
            .stop
            .map_or(loops.forward.count, |_| loops.forward.counter);
        let count = self.var(count);
        let mut arrays = loops.state.clone();
        arrays.retain(|&memory| self.tables[memory].is_array());
        let state = each(&arrays, |array| format!(" + __f::bytes(&{array})"));
        let opening = format!(
            "if __f::fills_segment(__unrecorded, 0{state}) {{ __unrecorded = 0; {segments}.push(({counter}, ({}), ({}{}))); }}\n",
            each(&loops.state, |memory| format!("__f::copy(&{memory}),")),
            each(&loops.local_cells, |cell| cell + ","),
            self.list(&loops.local_vars),
        );
        let unrecorded = Emitter {
            keeps_records: false,
            prepared: Default::default(),
            ..*self
        };
        let rest = format!(
            "if __f::needs_segments(0{}, 0{state}, {counter}, {count}) {{ let mut __unrecorded = usize::MAX; {} break; }}\n",
            each(&loops.tapes, |tape| format!(" + {tape}.bytes()")),
            unrecorded.remaining_turns(loops.forward, &opening),
        );
        self.iterations(loops.forward, &rest)
    }

    pub(super) fn segments_backward(&self, loops: &Segmented) -> String {
        let Segmented {
            forward, backward, ..
        } = loops;
        let mut again = forward.body.clone();
        remove_checks(&mut again);
        let state = each(&loops.state, |own| own + ",");
        let (cells, vars) = (
            each(&loops.local_cells, |cell| format!("mut {cell},")),
            self.list(&loops.local_vars),
        );
        let [turn, counter, count] =
            [forward.counter, backward.counter, backward.count].map(|var| self.var(var));
        format!(
            "let mut {counter} = {count}; while {counter} > 0 {{
                let mut __start = 0;
                if let __f::Some((mut {turn}, __state, ({cells}{vars}))) = {}.pop() {{
                    (__start, ({state})) = ({turn}, __state);
                    while {turn} < {counter} {{\n{} {turn} += 1; }}
                }}
                while {counter} > __start {{ {counter} -= 1;\n{}}}
            }}",
            loops.name(),
            self.block(&again),
            self.block(&backward.body)
        )
    }
}
