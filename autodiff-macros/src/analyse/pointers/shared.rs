//! Which copies of shared references can be pointers instead.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use syn::Result;

use super::rewrite::rewrite;
use super::table::{Sort, Table};
use crate::analyse::outline::Outline;
use crate::ir::{Flow, FlowKind, Function, Int, Locator, Place, Relation, Step, Stmt, Ty, Vars};

/// A call is written out once for each way in which its arguments may point.
const MAX_COMBINATIONS: usize = 9;
/// A value that is stored inside itself would hold references without end.
const MAX_DEPTH: usize = 6;

pub fn follow(function: &mut Function, vars: &mut Vars) -> Result<()> {
    let outline = Outline::of(function);
    let mut places = references(&outline, vars);
    places.retain(|place| {
        outline.scopes.start(place.root).is_some() && place.root != function.result
    });
    while !places.is_empty() {
        let table = Table::new(Sort::Shared, &places, &outline);
        let survey = Survey {
            table: &table,
            outline: &outline,
            vars,
        };
        let copied = survey.need_copies();
        if copied.is_empty() {
            let scopes = outline.scopes;
            return rewrite(function, vars, &table, &scopes);
        }
        let kept = (0..places.len()).filter(|id| !copied.contains(id));
        places = kept.map(|id| places[id].clone()).collect();
    }
    Ok(())
}

fn copies<'a>(outline: &Outline<'a>) -> impl Iterator<Item = (&'a Flow, &'a Place)> {
    outline.stmts.iter().filter_map(|stmt| match stmt {
        Stmt::Flow(flow) if matches!(flow.kind, FlowKind::Copy | FlowKind::Move) => {
            Some((flow, flow.from.as_ref()?))
        }
        _ => None,
    })
}

/// The fixed places that are given a reference to something large, and those that it is handed on to.
fn references(outline: &Outline, vars: &Vars) -> Vec<Place> {
    let mut found: BTreeMap<_, Vec<Place>> = BTreeMap::new();
    loop {
        let mut has_grown = false;
        for (flow, from) in copies(outline) {
            let handed_on = found.get(&from.root).into_iter().flatten();
            let mut given: Vec<Place> = handed_on
                .filter_map(|known| match from.relation_to(known) {
                    Relation::Inside(rest @ []) | Relation::Around(rest) => {
                        Some(flow.to.clone().along(rest))
                    }
                    _ => None,
                })
                .filter(|to| matches!(to.ty(vars), Ty::Unknown | Ty::Shared(_)))
                .collect();
            given.extend(flow.to.is_large_reference(vars).then(|| flow.to.clone()));
            for place in given {
                let known = found.entry(place.root).or_default();
                let is_same =
                    |other: &Place| matches!(place.relation_to(other), Relation::Inside([]));
                if place.reads().is_empty()
                    && place.path.len() <= MAX_DEPTH
                    && !matches!(place.path.last(), Some(Step::Range(..)))
                    && !known.iter().any(is_same)
                {
                    known.push(place);
                    has_grown = true;
                }
            }
        }
        if !has_grown {
            return found.into_values().flatten().collect();
        }
    }
}

struct Survey<'s, 'a> {
    table: &'s Table,
    outline: &'s Outline<'a>,
    vars: &'s Vars,
}

impl Survey<'_, '_> {
    /// Some of the pointers that must be copies after all, or none if all can stay.
    fn need_copies(&self) -> BTreeSet<usize> {
        let mut copied = BTreeSet::new();
        for stmt in &self.outline.stmts {
            copied.extend(self.needs_storage(stmt));
        }
        if copied.is_empty() {
            let lives = self.lives();
            let ids = 0..self.table.pointers.len();
            copied.extend(ids.filter(|&id| !self.has_steady_targets(id, &lives[id])));
        }
        if copied.is_empty() {
            copied.extend(self.cheaper_as_copies());
        }
        copied
    }

    /// The pointers that `stmt` writes into, or uses as part of something larger.
    fn needs_storage(&self, stmt: &Stmt) -> Vec<usize> {
        let table = self.table;
        let (reads, writes) = stmt.accesses();
        let copy = match stmt {
            Stmt::Flow(flow) if table.moves_pointers(flow) => Some(flow),
            _ => None,
        };
        let mut ids = Vec::new();
        for (places, is_written) in [(reads, false), (writes, true)] {
            for (id, relation) in places.into_iter().flat_map(|place| table.near(place)) {
                let is_fine = match relation {
                    Relation::Inside([]) => !is_written || copy.is_some(),
                    Relation::Inside(_) => !is_written,
                    Relation::Around(_) => copy.is_some(),
                    Relation::Apart | Relation::Unclear => false,
                };
                ids.extend((!is_fine).then_some(id));
            }
        }
        for (id, source) in copy.map_or(Vec::new(), |flow| table.moved_by(flow)) {
            let is_elsewhere =
                |(_, relation): &(usize, Relation)| !matches!(relation, Relation::Inside(_));
            let pointed_around = source.iter().flat_map(|source| table.near(source));
            ids.extend(pointed_around.filter(is_elsewhere).map(|(other, _)| other));
            let overlapping = table.near(&table.pointers[id].place);
            ids.extend(
                overlapping
                    .map(|(other, _)| other)
                    .filter(|&other| other != id),
            );
        }
        if let (Stmt::Call(_), (mentioned, count)) = (stmt, table.combinations(stmt))
            && count > MAX_COMBINATIONS
        {
            ids.extend(mentioned.last());
        }
        ids
    }

    /// For each pointer, the statements from the first to the last that it may be needed across.
    fn lives(&self) -> Vec<Range<usize>> {
        let mut lives = vec![usize::MAX..0; self.table.pointers.len()];
        for (position, stmt) in self.outline.stmts.iter().enumerate() {
            for place in stmt.places() {
                let own = position..position + 1;
                let repeated = self.outline.loops_within(place.root, position).next();
                let span = repeated.map_or(&own, |(_, body)| body);
                for (id, _) in self.table.near(place) {
                    lives[id] = lives[id].start.min(span.start)..lives[id].end.max(span.end);
                }
            }
        }
        lives
    }

    /// Whether all that it may point to outlives it, and is not written while it is in use.
    fn has_steady_targets(&self, id: usize, life: &Range<usize>) -> bool {
        let (pointer, scopes) = (&self.table.pointers[id], &self.outline.scopes);
        let is_older = |var| scopes.start(var) < scopes.start(pointer.place.root);
        let during = self.outline.stmts.get(life.clone()).unwrap_or_default();
        let written: Vec<&Place> = during.iter().flat_map(|stmt| stmt.accesses().1).collect();
        let is_steady = |target: &Place| {
            is_older(target.root)
                && target.reads().into_iter().all(is_older)
                && !written.iter().any(|place| place.may_overlap(target))
        };
        !pointer.has_too_many_targets() && pointer.targets.iter().all(is_steady)
    }

    /// Those that are set once and then read from end to end. The loop costs more than the copy, and
    /// is faster on it than on a choice of places, or on one whose type is not known.
    fn cheaper_as_copies(&self) -> Vec<usize> {
        let (mut traversed, mut cursors) = (Vec::new(), BTreeSet::new());
        for (position, stmt) in self.outline.stmts.iter().enumerate() {
            if let Stmt::Flow(flow) = stmt
                && self.outline.loops_within(flow.to.root, position).count() > 0
            {
                cursors.extend(self.table.moved_by(flow).into_iter().map(|(id, _)| id));
            }
            for place in stmt.accesses().0 {
                let Some((id, [step, ..])) = self.table.holder(place) else {
                    continue;
                };
                let is_whole =
                    self.outline
                        .loops_within(place.root, position)
                        .any(|(repeat, _)| {
                            !matches!(repeat.end, Some(Int::Literal(_)))
                                && self.index_of(step) == Some(Int::Var(repeat.counter))
                        });
                let is_direct = matches!(&self.table.pointers[id].targets[..], [only] if only.ty(self.vars).is_sequence());
                traversed.extend((is_whole && !is_direct).then_some(id));
            }
        }
        traversed.retain(|id| !cursors.contains(id));
        traversed
    }

    fn index_of(&self, step: &Step) -> Option<Int> {
        let index = match step {
            Step::Index(index) => index.clone(),
            Step::Located(locator) => {
                let Stmt::Locate(locate) =
                    self.outline.stmts[self.outline.scopes.start(*locator)?]
                else {
                    return None;
                };
                let Locator::Index { index, .. } = &locate.by else {
                    return None;
                };
                let name = index.to_string();
                Int::Var(self.vars.all().find(|(_, var)| var.name == name)?.0)
            }
            _ => return None,
        };
        Some(index.expanded(self.vars))
    }
}
