//! How many iterations go abreast.

use std::collections::BTreeSet;

use super::independence;
use super::variance::Variance;
use crate::ir::{Expense, Loop, Stmt, Tables, Type, declared_in, defined_in, walk, written_in};

pub const REGISTER_BYTES: usize = 32;
/// With more statements, a nest takes too long to build twice over.
const MAX_DENSE_STATEMENTS: usize = 160;
/// How many values of four registers each leave one for the arithmetic.
const MAX_DENSE_VALUES: usize = 3;

/// Which loops may get lanes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Innermost,
    Nests,
    /// Nests too, and no loop lies around them.
    Outermost,
}

/// The widths to try in turn, each on the iterations that the one before leaves over.
pub fn choices(repeat: &Loop, tables: &Tables, reach: Reach) -> Vec<usize> {
    let Some(lanes) = one_register(repeat, tables) else {
        return Vec::new();
    };
    let variance = || Variance::of(repeat, tables);
    if repeat.is_innermost() {
        // A group that is only looked at costs little more than its branch.
        let skimmed = variance().and_then(|own| independence::extremum(repeat, &own, tables));
        return match reach {
            Reach::Outermost if skimmed.is_some() => vec![4 * lanes],
            _ if skimmed.is_some() => vec![2 * lanes],
            Reach::Outermost if waits_for_a_polynomial(repeat) => vec![2 * lanes, lanes],
            // It may well be short.
            _ => vec![lanes],
        };
    }
    match reach {
        Reach::Innermost => Vec::new(),
        Reach::Outermost
            if lanes <= 4 && variance().is_some_and(|own| is_dense(repeat, &own, tables)) =>
        {
            vec![4 * lanes, 2 * lanes]
        }
        // The registers share the bookkeeping of the inner loops.
        _ => vec![2 * lanes],
    }
}

/// The lanes of its widest floats.
pub fn one_register(repeat: &Loop, tables: &Tables) -> Option<usize> {
    let mut widest = None;
    walk(&repeat.body, &mut |stmt| {
        let vars = stmt.defines().iter().copied().chain(stmt.operands());
        let floats = vars.map(|var| tables[var].ty).filter(|ty| ty.is_float());
        widest = widest.max(floats.map(Type::bytes).max());
    });
    Some(REGISTER_BYTES / widest?)
}

/// One register's long chain of operations leaves the processor idle, if the loop has little else to do.
fn waits_for_a_polynomial(repeat: &Loop) -> bool {
    let is_one = |stmt: &&Stmt| matches!(stmt, Stmt::Let(_, expr) if expr.op.expense() == Expense::Polynomial);
    repeat.body.len() <= 24 && repeat.body.iter().filter(is_one).count() == 1
}

/// Whether the deepest loops of a small nest are a few sums and products, as in a product of matrices.
/// They wait for latencies and for sums across the lanes, which more registers share.
fn is_dense(nest: &Loop, variance: &Variance, tables: &Tables) -> bool {
    let mut statements = 0;
    walk(&nest.body, &mut |_| statements += 1);
    let is_light = |inner: &&Loop| {
        let is_cheap = |stmt: &Stmt| match stmt {
            Stmt::Let(_, expr) => expr.op.expense() == Expense::Instruction,
            other => other.blocks().is_empty(),
        };
        let (own, cells) = (
            defined_in(&inner.body),
            &written_in(&inner.body) - &declared_in(&inner.body),
        );
        let given: BTreeSet<_> = inner
            .body
            .iter()
            .flat_map(Stmt::operands)
            .filter(|var| !own.contains(var) && variance.var(*var) && tables[*var].ty.is_float())
            .collect();
        let sums = cells.into_iter().filter(|&cell| tables[cell].is_cell());
        inner.body.iter().all(is_cheap) && given.len() + sums.count() <= MAX_DENSE_VALUES
    };
    statements <= MAX_DENSE_STATEMENTS && deepest(&nest.body).1.iter().all(is_light)
}

/// How deep loops are nested in `block`, and those that lie at that depth.
fn deepest<'p>(block: &'p [Stmt]) -> (usize, Vec<&'p Loop>) {
    let of = |stmt: &'p Stmt| match stmt {
        Stmt::Loop(repeat) => match deepest(&repeat.body) {
            (0, _) => vec![(1, vec![repeat])],
            (depth, loops) => vec![(depth + 1, loops)],
        },
        other => other
            .blocks()
            .into_iter()
            .map(|inner| deepest(inner))
            .collect(),
    };
    let mut all: Vec<_> = block.iter().flat_map(of).collect();
    let depth = all.iter().map(|(depth, _)| *depth).max().unwrap_or(0);
    all.retain(|(own, _)| *own == depth);
    (
        depth,
        all.into_iter().flat_map(|(_, loops)| loops).collect(),
    )
}
