//! Which copies of shared references can be pointers instead.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use syn::Result;

use super::getters;
use super::rewrite::rewrite;
use super::table::{Pointer, Sort, Table};
use crate::analyse::numbering::Numbering;
use crate::ir::{
    Block, Call, Callee, Flow, FlowKind, Function, Int, Locate, Locator, Loop, Place, Relation,
    Step, Stmt, Ty, Vars,
};
use crate::words::identifiers;

/// A call is written out once for each way in which its arguments may point.
const MAX_COMBINATIONS: usize = 12;
/// A value that is stored inside itself would hold references without end.
const MAX_DEPTH: usize = 6;

pub fn follow(function: &mut Function, vars: &mut Vars) -> Result<()> {
    drop_full_ranges(&mut function.body, vars);
    let numbering = Numbering::of(function);
    let mut getters = getters::find(function, &numbering, vars);
    let mut places = references(
        getters.values().map(|getter| &getter.place),
        &numbering,
        vars,
    );
    places.retain(|place| {
        let is_part_of_result = getters
            .get(&place.root)
            .is_some_and(|getter| getter.place != *place);
        let is_declared = numbering.scopes.start(place.root).is_some_and(|start| {
            matches!(numbering.stmts[start], Stmt::Declare(..)) || getters.contains_key(&place.root)
        });
        is_declared && !is_part_of_result && place.root != function.result
    });
    while !places.is_empty() {
        getters.retain(|_, getter| places.contains(&getter.place));
        let mut table = Table::new(Sort::Shared, &places, getters.clone(), &numbering, vars);
        let survey = Survey {
            table: &table,
            numbering: &numbering,
            vars,
        };
        let copied = survey.need_copies();
        if copied.is_empty() {
            table.trusted = survey.trusted_calls();
            let scopes = numbering.scopes;
            return rewrite(function, vars, &table, &scopes);
        }
        let kept = (0..places.len()).filter(|id| !copied.contains(id));
        places = kept.map(|id| places[id].clone()).collect();
    }
    Ok(())
}

/// `&v[..]` is the same place as `&v`, and has no length that would tie it to one turn of a loop.
fn drop_full_ranges(block: &mut Block, vars: &Vars) {
    for stmt in &mut block.stmts {
        if let Stmt::Flow(Flow {
            to,
            from: Some(from),
            kind: FlowKind::Copy,
            ..
        }) = stmt
            && let Some(Step::Range(_, Int::Var(len))) = from.path.last()
            && let Some(whole) = &vars[*len].length_of
            && whole.clone().then(Step::Range(Int::ZERO, Int::Var(*len))) == *from
            && to.is_large_reference(vars)
        {
            *from = whole.clone();
        } else if !matches!(stmt, Stmt::Call(_)) {
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| drop_full_ranges(inner, vars));
        }
    }
}

fn copies<'a>(numbering: &Numbering<'a>) -> impl Iterator<Item = (&'a Flow, &'a Place)> {
    numbering.stmts.iter().filter_map(|stmt| match stmt {
        Stmt::Flow(flow) if matches!(flow.kind, FlowKind::Copy | FlowKind::Move) => {
            Some((flow, flow.from.as_ref()?))
        }
        _ => None,
    })
}

/// The fixed places that are given a reference to something large, and those that it is handed on to.
fn references<'p>(
    results: impl Iterator<Item = &'p Place>,
    numbering: &Numbering,
    vars: &Vars,
) -> Vec<Place> {
    let mut found: BTreeMap<_, _> = results
        .map(|place| (place.root, vec![place.clone()]))
        .collect();
    loop {
        let mut has_grown = false;
        for (flow, from) in copies(numbering) {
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
    numbering: &'s Numbering<'a>,
    vars: &'s Vars,
}

impl Survey<'_, '_> {
    /// Some of the pointers that must be copies after all, or none if all can stay.
    fn need_copies(&self) -> BTreeSet<usize> {
        let mut copied = BTreeSet::new();
        for position in 0..self.numbering.stmts.len() {
            copied.extend(self.needs_storage(position));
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
    fn needs_storage(&self, position: usize) -> Vec<usize> {
        let (table, stmt) = (self.table, self.numbering.stmts[position]);
        let (reads, writes) = stmt.accesses();
        let copy = match stmt {
            Stmt::Flow(flow) if table.moves_pointers(flow) => Some(flow),
            _ => None,
        };
        let mut ids = Vec::new();
        for (places, is_written) in [(reads, false), (writes, true)] {
            for place in places {
                let (root, is_call) = (&self.vars[place.root], matches!(stmt, Stmt::Call(_)));
                let is_result = table.getters.contains_key(&place.root);
                // Such a call gets a copy for itself.
                let is_used_up = is_call && is_result && !root.is_named;
                let is_lent_option = is_call
                    && matches!(place.ty(self.vars).peeled(), Ty::Optional(_))
                    && !is_result
                    && self.numbering.loops_within(place.root, position).count() == 0;
                for (id, relation) in table.near(place) {
                    let is_fine = match relation {
                        Relation::Inside([]) if is_written => {
                            copy.is_some_and(|flow| !is_result || flow.to.root != place.root)
                                || is_used_up
                        }
                        Relation::Inside(_) => !is_written || is_used_up,
                        Relation::Around(_) if is_result => false,
                        Relation::Around(rest) => {
                            copy.is_some()
                                || is_lent_option && !is_written && rest == [Step::PAYLOAD]
                        }
                        Relation::Apart | Relation::Unclear => false,
                    };
                    ids.extend((!is_fine).then_some(id));
                }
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
            // Most calls are not of getters after all.
            let targets = mentioned.iter().flat_map(|&id| &table.pointers[id].targets);
            let result = targets
                .map(|target| target.root)
                .filter(|root| table.getters.contains_key(root))
                .min();
            ids.extend(result.map_or(mentioned.last(), |result| table.rooted_at(result).first()));
        }
        ids
    }

    /// For each pointer, the statements from the first to the last that it may be needed across.
    fn lives(&self) -> Vec<Range<usize>> {
        let unused = self.numbering.stmts.len()..0;
        let mut lives = vec![unused; self.table.pointers.len()];
        for (position, stmt) in self.numbering.stmts.iter().enumerate() {
            let (reads, writes) = stmt.accesses();
            // A flow reads before it writes.
            let reading_ends = position + usize::from(!matches!(stmt, Stmt::Flow(_)));
            for (places, end) in [(reads, reading_ends), (writes, position + 1)] {
                for place in places {
                    let repeated = self.numbering.loops_within(place.root, position).next();
                    let span = repeated.map_or(position..end, |(_, body)| body.clone());
                    for (id, _) in self.table.near(place) {
                        lives[id] = lives[id].start.min(span.start)..lives[id].end.max(span.end);
                    }
                }
            }
            if let Stmt::Call(call) = stmt {
                for &id in self.table.rooted_at(call.result) {
                    lives[id].start = position + 1;
                }
            }
        }
        lives
    }

    /// Whether all that it may point to outlives it, and is not written while it is in use.
    fn has_steady_targets(&self, id: usize, life: &Range<usize>) -> bool {
        let (pointer, scopes) = (&self.table.pointers[id], &self.numbering.scopes);
        let root = pointer.place.root;
        let is_older = |var| scopes.start(var) < scopes.start(root);
        let mut written = Vec::new();
        for position in life.clone() {
            let writes = self.numbering.stmts[position].accesses().1;
            written.extend(
                writes
                    .into_iter()
                    .skip(self.only_reads_receiver(position, pointer).into()),
            );
        }
        let is_steady = |target: &Place| {
            target.root == root && self.table.getters.contains_key(&root)
                || is_older(target.root)
                    && target.locators().all(is_older)
                    && !written.iter().any(|place| place.may_overlap(target))
        };
        !pointer.has_too_many_targets() && pointer.targets.iter().all(is_steady)
    }

    /// The calls whose receivers a pointer needs to be owners: a reference could be pointed elsewhere.
    fn trusted_calls(&self) -> BTreeSet<usize> {
        let mut trusted = BTreeSet::new();
        for (pointer, life) in self.table.pointers.iter().zip(self.lives()) {
            trusted.extend(life.filter(|&position| {
                let written = self.numbering.stmts[position].accesses().1;
                let is_target = |receiver: &&Place| {
                    pointer
                        .targets
                        .iter()
                        .any(|target| receiver.may_overlap(target))
                };
                written.first().is_some_and(is_target)
                    && self.only_reads_receiver(position, pointer)
            }));
        }
        trusted
    }

    /// Whether the statement calls a method that is taken to write its receiver, but cannot change the
    /// pointer's target: the plain code still borrows that, since it goes on to index the reference.
    fn only_reads_receiver(&self, position: usize, pointer: &Pointer) -> bool {
        let (numbering, result) = (self.numbering, pointer.place.root);
        let Stmt::Call(
            call @ Call {
                callee: Callee::Method { .. },
                ..
            },
        ) = numbering.stmts[position]
        else {
            return false;
        };
        let Some(receiver) = call.args[0]
            .shadow
            .as_ref()
            .filter(|_| call.args[0].written)
        else {
            return false;
        };
        let is_borrowed =
            self.table.getters.contains_key(&result) || self.vars[result].borrows_field;
        if !is_borrowed || matches!(self.vars[receiver.root].ty, Ty::Shared(_)) {
            return false;
        }
        // What lends from deeper inside may be a shared reference, which leaves the receiver free.
        let is_lent_from_inside = |target: &Place| {
            target.root == receiver.root && target.path.len() > receiver.path.len() + 1
        };
        if pointer.targets.iter().any(is_lent_from_inside) {
            return false;
        }
        let name = self.vars[result].name.to_string();
        let indexes = |stmt: &&Stmt| matches!(stmt, Stmt::Locate(Locate { by: Locator::Index { base, .. }, .. }) if base.to_string() == name);
        // A statement comes before those inside it, whose jumps are also its own.
        let ahead = (position..numbering.stmts.len()).take_while(|&later| {
            !numbering.scopes.has_ended(call.result, later)
                && numbering.stmts[later].exits().is_empty()
        });
        let end = ahead.last().map_or(position, |last| last + 1);
        let mut repeated = numbering
            .loops_within(result, position)
            .map(|(_, body)| body);
        let start = repeated
            .find(|body| body.end == end)
            .map_or(position, |body| body.start);
        numbering.stmts[start..end].iter().any(indexes)
    }

    /// Those that are set once and then read from end to end. The loop costs more than the copy, and
    /// is faster on it than on a choice of places, or on one whose type is not known.
    fn cheaper_as_copies(&self) -> Vec<usize> {
        let (mut traversed, mut cursors) = (Vec::new(), BTreeSet::new());
        for (position, stmt) in self.numbering.stmts.iter().enumerate() {
            if let Stmt::Flow(flow) = stmt
                && self.numbering.loops_within(flow.to.root, position).count() > 0
            {
                cursors.extend(self.table.moved_by(flow).into_iter().map(|(id, _)| id));
            }
            for place in stmt.accesses().0 {
                let Some((id, rest)) = self.table.holder(place) else {
                    continue;
                };
                let mut loops = self.numbering.loops_within(place.root, position);
                let is_traversed = match (rest.first(), stmt) {
                    (Some(step @ (Step::Index(_) | Step::Located(_))), _) => {
                        loops.any(|(repeat, _)| self.traverses(repeat, step)) && !self.is_direct(id)
                    }
                    // The copy can be made once for the whole loop, if it is always of the same place.
                    (None | Some(Step::Range(..)), Stmt::Flow(flow)) => {
                        loops.count() > 0
                            && !flow.to.path.is_empty()
                            && self.table.near(&flow.to).count() == 0
                            && self.table.pointers[id].targets.len() > 1
                    }
                    _ => false,
                };
                traversed.extend(is_traversed.then_some(id));
            }
        }
        // A loop may read only the front of all that is left to a cursor.
        for (flow, from) in copies(self.numbering) {
            if matches!(self.table.holder(from), Some((id, [])) if cursors.contains(&id)) {
                cursors.extend(self.table.moved_by(flow).into_iter().map(|(id, _)| id));
            }
        }
        traversed.retain(|id| !cursors.contains(id));
        traversed
    }

    /// Whether it has one target, whose type is known as well as its own.
    fn is_direct(&self, id: usize) -> bool {
        let pointer = &self.table.pointers[id];
        let is_typed = |place: &Place| !place.ty(self.vars).element().is_unknown();
        matches!(&pointer.targets[..], [only] if is_typed(only) || !is_typed(&pointer.place))
    }

    /// Whether the loop seems to take `step` to every element.
    fn traverses(&self, repeat: &Loop, step: &Step) -> bool {
        let header = repeat
            .items
            .iter()
            .flat_map(|(_, items)| identifiers(items.clone()));
        let is_cut_short = matches!(repeat.end, Some(Int::Literal(_)))
            || header.into_iter().any(|word| word == "take")
            || !repeat.body.exits().is_empty();
        !is_cut_short && self.index_of(step) == Some(Int::Var(repeat.counter))
    }

    fn index_of(&self, step: &Step) -> Option<Int> {
        let index = match step {
            Step::Index(index) => index.clone(),
            Step::Located(locator) => {
                let Stmt::Locate(locate) =
                    self.numbering.stmts[self.numbering.scopes.start(*locator)?]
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
