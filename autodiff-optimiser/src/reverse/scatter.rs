//! The transpose of a stencil adds into runs that overlap, and a load that straddles a recent store
//! stalls the processor. So the lower runs are slid up to the highest one, and added with it. What
//! falls off their low end waits for the next iteration, whose run begins there.
//!
//! `lanes` has made sure that whatever else such a loop does to the array lies apart from these runs.

use crate::ir::{
    Block, Definitions, Expr, Linear, Loop, Op, Slot, Stmt, Tables, Var, WriteKind, defined_in,
};

/// An addition to consecutive elements.
struct Run {
    position: usize,
    slot: Slot,
    value: Var,
    start: Linear,
}

pub fn merge_scatters(tables: &mut Tables, block: &mut Block) {
    for mut stmt in std::mem::take(block) {
        let mut after = Vec::new();
        match &mut stmt {
            Stmt::Loop(repeat) if repeat.reversed && repeat.is_innermost() => {
                let mut runs = runs(tables, repeat);
                while let Some(group) = overlapping(&mut runs, tables) {
                    merge(tables, repeat, &group, block, &mut after);
                }
            }
            other => other
                .blocks_mut()
                .into_iter()
                .for_each(|inner| merge_scatters(tables, inner)),
        }
        block.push(stmt);
        block.extend(after);
    }
}

/// Those that begin where the previous iteration's end, lowest first.
fn runs(tables: &Tables, repeat: &Loop) -> Vec<Run> {
    let (definitions, inner) = (Definitions::of(&repeat.body), defined_in(&repeat.body));
    let run = |(position, stmt): (usize, &Stmt)| {
        let Stmt::Write(slot, value, WriteKind::Add) = stmt else {
            return None;
        };
        let (&[index], lanes) = (&slot.indices[..], tables[*value].ty.lanes) else {
            return None;
        };
        let start = Linear::of(index, tables, &definitions);
        let is_steady = start.terms.get(&repeat.counter) == Some(&(lanes as i64))
            && !start.terms.keys().any(|term| inner.contains(term));
        (lanes > 1 && is_steady && !tables[slot.memory].ty.is_wide()).then(|| Run {
            position,
            slot: slot.clone(),
            value: *value,
            start,
        })
    };
    let mut runs: Vec<Run> = repeat.body.iter().enumerate().filter_map(run).collect();
    runs.sort_by_key(|run| run.start.constant);
    runs
}

/// Takes out several runs that overlap the last of them.
fn overlapping(runs: &mut Vec<Run>, tables: &Tables) -> Option<Vec<Run>> {
    loop {
        let highest = runs.pop()?;
        let lanes = tables[highest.value].ty.lanes as i64;
        let overlaps = |run: &mut Run| {
            run.slot.memory == highest.slot.memory
                && run.start.terms == highest.start.terms
                && highest.start.constant - run.start.constant < lanes
        };
        let mut group: Vec<Run> = runs.extract_if(.., overlaps).collect();
        if group
            .first()
            .is_some_and(|lowest| lowest.start != highest.start)
        {
            group.push(highest);
            return Some(group);
        }
    }
}

fn merge(
    tables: &mut Tables,
    repeat: &mut Loop,
    group: &[Run],
    before: &mut Block,
    after: &mut Block,
) {
    let (lowest, highest) = (&group[0], &group[group.len() - 1]);
    let (ty, inner) = (tables[highest.value].ty, defined_in(&repeat.body));
    let Some(index) =
        Definitions::of(&repeat.body).slice(lowest.slot.indices[0], &|var| !inner.contains(&var))
    else {
        return;
    };
    let zero = tables.zero(ty);
    let (mut sum, mut rest) = (zero, zero);
    for run in group {
        let (slide, carry) = (
            Op::Slide((highest.start.constant - run.start.constant) as usize),
            tables.declare_cell(before, ty),
        );
        let (previous, last) = (
            tables.read_cell(&mut repeat.body, carry),
            tables.read_cell(after, carry),
        );
        let (own, left) = (
            tables.apply(&mut repeat.body, slide.clone(), &[run.value, previous]),
            tables.apply(after, slide, &[zero, last]),
        );
        (sum, rest) = (
            tables.apply(&mut repeat.body, Op::Add, &[sum, own]),
            tables.apply(after, Op::Add, &[rest, left]),
        );
        repeat.body[run.position] = Stmt::Write(run.slot.clone(), zero, WriteKind::Add);
        repeat
            .body
            .push(Stmt::Write(carry.into(), run.value, WriteKind::Set));
    }
    let lenient = group.iter().any(|run| run.slot.lenient);
    repeat.body.push(Stmt::Write(
        Slot {
            lenient,
            ..highest.slot.clone()
        },
        sum,
        WriteKind::Add,
    ));

    // What is left belongs to the start of the first iteration's lowest run.
    let first = tables.position(0);
    let mut tail = vec![Stmt::Let(
        repeat.counter,
        Expr {
            op: Op::Copy,
            args: vec![first],
        },
    )];
    tail.extend(index);
    let below = ty.lanes - (highest.start.constant - lowest.start.constant) as usize;
    let rest = tables.apply(&mut tail, Op::Slide(below), &[rest, zero]);
    tail.push(Stmt::Write(
        Slot {
            lenient,
            ..lowest.slot.clone()
        },
        rest,
        WriteKind::Add,
    ));
    let is_empty = tables.apply(after, Op::Equal, &[repeat.count, first]);
    after.push(Stmt::If(is_empty, Vec::new(), tail));
}
