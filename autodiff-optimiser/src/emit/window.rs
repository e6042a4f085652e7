//! Innermost loops. What they step through is cut out beforehand, which leaves no check and no call inside them.

use std::collections::BTreeMap;

use super::operation::each_lane;
use super::{Emitter, name};
use crate::ir::{
    Definitions, Linear, Loop, Memory, Op, Slot, Stmt, Type, Var, defined_in, walk, written_in,
};

/// A slice with one item for each iteration of the loop being written.
pub struct Window {
    pub slot: Slot,
    pub ty: Type,
    /// The code for this iteration's item. If the loop writes its memory, that is a `Cell`.
    pub item: String,
    pub is_cell: bool,
}

/// What the statements of an innermost loop can rely on.
#[derive(Default)]
pub struct Prepared {
    pub windows: Vec<Window>,
    /// The code for this iteration's record of each tape that is popped.
    pub records: BTreeMap<Memory, String>,
}

impl Emitter<'_> {
    /// Also returns the code that goes before the loop, which has at least one iteration.
    pub(super) fn prepare(&self, repeat: &Loop) -> (Prepared, String) {
        let (mut prepared, mut code) = (Prepared::default(), String::new());
        let (counter, count) = (self.var(repeat.counter), self.var(repeat.count));
        for stmt in &repeat.body {
            if let Stmt::Pop(tape, _) = stmt {
                let records = format!("__records{}", tape.0);
                code += &format!("let {records} = {}.pop_many({count});\n", name(*tape));
                prepared
                    .records
                    .insert(*tape, format!("{records}[{counter}]"));
            }
        }
        for (memory, runs) in self.runs(repeat) {
            let is_cell = repeat.body.iter().any(|stmt| stmt.writes() == Some(memory));
            if is_cell {
                code += &format!(
                    "let __cells{} = __f::cells(&mut {}[..]);\n",
                    memory.0,
                    name(memory)
                );
            }
            for (slot, ty, start) in runs {
                let (window, rows) = (
                    format!("__window{}", prepared.windows.len()),
                    &slot.indices[..slot.indices.len() - 1],
                );
                let sequence = if is_cell {
                    format!("__cells{}", memory.0)
                } else {
                    format!("&{}[..]", self.sequence(memory, rows))
                };
                let cut = match (ty == self.tables[memory].ty, is_cell) {
                    (true, _) => "elements".to_owned(),
                    (false, false) => format!("runs::<_, {}>", ty.lanes),
                    (false, true) => format!("runs_of_cells::<_, {}>", ty.lanes),
                };
                code += &format!(
                    "let {window} = __f::{cut}({sequence}, {}, {count});\n",
                    self.linear(&start)
                );
                prepared.windows.push(Window {
                    slot,
                    ty,
                    item: format!("{window}[{counter}]"),
                    is_cell,
                });
            }
        }
        for (slot, ty, starts) in self.gathers(repeat) {
            let (window, rows) = (
                format!("__window{}", prepared.windows.len()),
                &slot.indices[..slot.indices.len() - 1],
            );
            let sequences = each_lane(ty.lanes, |lane| self.row(slot.memory, rows, lane));
            code += &format!("let {window} = __f::Rows::new({sequences}, {starts});\n");
            prepared.windows.push(Window {
                slot,
                ty,
                item: format!("{window}.column(__isa, {counter})"),
                is_cell: false,
            });
        }
        (prepared, code)
    }

    /// The reads in which each lane steps through a row of its own, and the code for where those begin.
    fn gathers(&self, repeat: &Loop) -> Vec<(Slot, Type, String)> {
        let (definitions, inner) = (Definitions::of(&repeat.body), defined_in(&repeat.body));
        let written = written_in(&repeat.body);
        let is_fixed = |var: &Var| !inner.contains(var) && *var != repeat.counter;
        let is_wide = |var: &Var| self.tables[*var].ty.is_wide();
        let arguments = |var, op| Some(&definitions.get(var).filter(|own| own.op == op)?.args[..]);
        let gather = |stmt: &Stmt| {
            let (slot, ty) = (stmt.slot()?, self.tables[*stmt.defines().first()?].ty);
            let (info, (&last, rows)) = (&self.tables[slot.memory], slot.indices.split_last()?);
            // What tells the lanes apart, and what they have in common.
            let (own, common) = match arguments(last, Op::Add) {
                _ if !is_wide(&last) => (None, last),
                Some(&[own, common] | &[common, own]) if is_fixed(&own) => {
                    (Some(own), arguments(common, Op::Splat)?[0])
                }
                _ => return None,
            };
            let mut start = Linear::of(common, self.tables, &definitions);
            let qualifies = start.terms.remove(&repeat.counter) == Some(1)
                && slot.indices.iter().any(is_wide)
                && rows.iter().chain(start.terms.keys()).all(is_fixed)
                && info.is_contiguous()
                && info.ty.is_float()
                && !info.ty.is_wide()
                && !written.contains(&slot.memory);
            let start = self.linear(&start);
            let in_lane = |lane| match own {
                Some(own) => format!("{start}.wrapping_add({})", self.lane(own, lane)),
                None => start.clone(),
            };
            qualifies.then(|| (slot, ty, each_lane(ty.lanes, in_lane)))
        };
        repeat.body.iter().filter_map(gather).collect()
    }

    /// The memory whose every use in the loop advances by its own width, and where each use begins.
    fn runs(&self, repeat: &Loop) -> BTreeMap<Memory, Vec<(Slot, Type, Linear)>> {
        let (definitions, inner) = (Definitions::of(&repeat.body), defined_in(&repeat.body));
        let run = |stmt: &Stmt| {
            let (slot, ty) = (
                stmt.slot()?,
                self.tables[*stmt.defines().first().or(stmt.operands().last())?].ty,
            );
            let (info, (last, rows)) = (&self.tables[slot.memory], slot.indices.split_last()?);
            let mut start = Linear::of(*last, self.tables, &definitions);
            let advances = start.terms.remove(&repeat.counter)
                == Some((ty.lanes / info.ty.lanes) as i64)
                && !self.tables[*last].ty.is_wide();
            let is_fixed = |var: &Var| {
                !inner.contains(var) && *var != repeat.counter && !self.tables[*var].ty.is_wide()
            };
            let is_plain = info.is_contiguous()
                && !slot.lenient
                && (stmt.writes().is_none() || rows.is_empty());
            (advances && is_plain && rows.iter().chain(start.terms.keys()).all(is_fixed))
                .then_some((slot, ty, start))
        };
        let (mut runs, mut may_give_up): (BTreeMap<Memory, Vec<_>>, _) = (BTreeMap::new(), false);
        for run in repeat.body.iter().filter_map(run) {
            runs.entry(run.0.memory).or_default().push(run);
        }
        let mut uses: BTreeMap<Memory, usize> = BTreeMap::new();
        walk(&repeat.body, &mut |stmt| {
            may_give_up |= matches!(stmt, Stmt::Require(_));
            stmt.reads()
                .or(stmt.writes())
                .into_iter()
                .for_each(|memory| *uses.entry(memory).or_default() += 1);
        });
        runs.retain(|memory, runs| !may_give_up && runs.len() == uses[memory]);
        for runs in runs.values_mut() {
            let mut seen = Vec::new();
            runs.retain(|(slot, ..)| {
                !seen.contains(slot) && {
                    seen.push(slot.clone());
                    true
                }
            });
        }
        runs
    }

    fn linear(&self, index: &Linear) -> String {
        let term = |sum, (&var, &multiple): (&Var, &i64)| {
            format!(
                "{sum}.wrapping_add({}.wrapping_mul({multiple}i64 as usize))",
                self.var(var)
            )
        };
        index
            .terms
            .iter()
            .fold(format!("({}i64 as usize)", index.constant), term)
    }

    pub(super) fn window(&self, slot: &Slot, ty: Type) -> Option<&Window> {
        self.prepared
            .windows
            .iter()
            .find(|window| window.slot == *slot && window.ty == ty)
    }
}
