//! The pointers of one function, and what each may point to.

use std::collections::{BTreeMap, BTreeSet};

use super::getters::Getter;
use crate::analyse::numbering::Numbering;
use crate::ir::{Flow, FlowKind, Form, Int, Place, Relation, Step, Stmt, VarId, Vars};

/// A pointer that walks down a list or a tree would have no end of targets.
const MAX_TARGETS: usize = 8;

pub struct Pointer {
    pub place: Place,
    /// With zero for every index.
    pub targets: Vec<Place>,
    /// Whether it may point to a constant, which has no shadow.
    pub may_be_null: bool,
}

impl Pointer {
    pub fn has_too_many_targets(&self) -> bool {
        self.targets.len() > MAX_TARGETS
    }

    pub fn choices(&self) -> usize {
        self.targets.len() + usize::from(self.may_be_null)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    /// Only `FlowKind::Point` moves it. Any other flow goes through it.
    Exclusive,
    /// Every copy into it moves it.
    Shared,
}

pub struct Table {
    pub sort: Sort,
    /// By their results. Each points to its own storage unless the callee has a view.
    pub getters: BTreeMap<VarId, Getter>,
    pub pointers: Vec<Pointer>,
    /// The positions of the method calls that are taken to leave their receivers pointing where they do.
    pub trusted: BTreeSet<usize>,
    by_root: BTreeMap<VarId, Vec<usize>>,
}

/// `place`, with zero for every index.
pub fn shape(place: &Place) -> Place {
    place.with_indices(&mut |_| Int::ZERO)
}

impl Table {
    pub fn new(
        sort: Sort,
        places: &[Place],
        getters: BTreeMap<VarId, Getter>,
        numbering: &Numbering,
        vars: &Vars,
    ) -> Table {
        let mut table = Table {
            sort,
            getters,
            pointers: Vec::new(),
            trusted: BTreeSet::new(),
            by_root: BTreeMap::new(),
        };
        for (id, place) in places.iter().enumerate() {
            table.by_root.entry(place.root).or_default().push(id);
            let is_result = table.getters.contains_key(&place.root);
            table.pointers.push(Pointer {
                place: place.clone(),
                targets: Vec::from_iter(is_result.then(|| shape(place))),
                may_be_null: false,
            });
        }
        if sort == Sort::Shared {
            for id in 0..places.len() {
                table.pointers[id].may_be_null = !table.is_set_before_use(id, numbering);
            }
        }
        while table.spread_targets(numbering, vars) {}
        table
    }

    /// It is not if an arm yields a constant, which has no flow at all.
    fn is_set_before_use(&self, id: usize, numbering: &Numbering) -> bool {
        let root = self.pointers[id].place.root;
        let Some(declared) = numbering
            .scopes
            .start(root)
            .filter(|_| !self.getters.contains_key(&root))
        else {
            return true;
        };
        let is_beside =
            |&position: &usize| numbering.around(position).eq(numbering.around(declared));
        let in_scope = (declared..numbering.stmts.len())
            .take_while(|&position| !numbering.scopes.has_ended(root, position));
        self.surely_sets(
            id,
            in_scope
                .filter(is_beside)
                .map(|position| numbering.stmts[position]),
        )
    }

    /// Whether the first of `stmts` to mention the pointer sets it, whichever way it goes.
    fn surely_sets<'s>(&self, id: usize, mut stmts: impl Iterator<Item = &'s Stmt>) -> bool {
        let is_it = |place: &&Place| self.near(place).any(|(other, _)| other == id);
        let mentions = |stmt: &Stmt| stmt.places().iter().any(is_it);
        match stmts
            .find(|stmt| mentions(stmt) || stmt.blocks().iter().any(|block| block.any(mentions)))
        {
            Some(Stmt::Flow(flow)) => {
                self.moves_pointers(flow) && !flow.from.iter().any(|from| is_it(&from))
            }
            Some(Stmt::Branch(branch)) => {
                (matches!(branch.form, Form::Match(_)) || branch.arms.len() == 2)
                    && branch
                        .arms
                        .iter()
                        .all(|arm| self.surely_sets(id, arm.block.stmts.iter()))
            }
            _ => false,
        }
    }

    /// Returns whether it learnt anything.
    fn spread_targets(&mut self, numbering: &Numbering, vars: &Vars) -> bool {
        let mut has_grown = false;
        for stmt in &numbering.stmts {
            let moved = match stmt {
                Stmt::Flow(flow) => {
                    let emptied = self.emptied_by(flow, vars).into_iter().map(|id| (id, None));
                    emptied.chain(self.moved_by(flow)).collect()
                }
                Stmt::Call(call) if let Some(getter) = self.getters.get(&call.result) => {
                    vec![(self.rooted_at(call.result)[0], Some(getter.target.clone()))]
                }
                _ => continue,
            };
            for (id, source) in moved {
                let is_null = source.as_ref().is_none_or(|source| {
                    self.holder(source)
                        .is_some_and(|(other, _)| self.pointers[other].may_be_null)
                });
                let targets = source.map_or(Vec::new(), |source| self.targets_of(&source));
                let pointer = &mut self.pointers[id];
                let before = pointer.choices();
                pointer.may_be_null |= is_null;
                for target in targets {
                    if !pointer.has_too_many_targets() && !pointer.targets.contains(&target) {
                        pointer.targets.push(target);
                    }
                }
                has_grown |= pointer.choices() > before;
            }
        }
        has_grown
    }

    /// The shapes of the places that `place` may stand for.
    pub fn targets_of(&self, place: &Place) -> Vec<Place> {
        let Some((id, rest)) = self.holder(place) else {
            return vec![shape(place)];
        };
        let inside = |target: &Place| shape(&target.clone().along(rest));
        self.pointers[id].targets.iter().map(inside).collect()
    }

    /// The pointers that `place` has to do with.
    pub fn near<'p>(&'p self, place: &'p Place) -> impl Iterator<Item = (usize, Relation<'p>)> {
        let ids = self.by_root.get(&place.root).into_iter().flatten();
        ids.map(|&id| (id, place.relation_to(&self.pointers[id].place)))
            .filter(|(_, relation)| !matches!(relation, Relation::Apart))
    }

    pub fn rooted_at(&self, var: VarId) -> &[usize] {
        self.by_root.get(&var).map_or(&[], Vec::as_slice)
    }

    /// The pointer that `place` goes through, and the rest of its path.
    pub fn holder<'p>(&'p self, place: &'p Place) -> Option<(usize, &'p [Step])> {
        self.near(place).find_map(|(id, relation)| match relation {
            Relation::Inside(rest) => Some((id, rest)),
            _ => None,
        })
    }

    /// The pointers that `place` is or contains, each with the path to it.
    pub fn within<'p>(&'p self, place: &'p Place) -> impl Iterator<Item = (usize, &'p [Step])> {
        self.near(place)
            .filter_map(|(id, relation)| match relation {
                Relation::Inside(rest @ []) | Relation::Around(rest) => Some((id, rest)),
                _ => None,
            })
    }

    pub fn moves_pointers(&self, flow: &Flow) -> bool {
        match self.sort {
            Sort::Exclusive => flow.kind == FlowKind::Point,
            Sort::Shared => matches!(flow.kind, FlowKind::Copy | FlowKind::Move),
        }
    }

    /// The pointers that `flow` moves, and where to.
    pub fn moved_by(&self, flow: &Flow) -> Vec<(usize, Option<Place>)> {
        self.within(&flow.to)
            .filter(|_| self.moves_pointers(flow))
            .map(|(id, rest)| (id, flow.from.clone().map(|from| from.along(rest))))
            .collect()
    }

    /// The pointers that `flow` moves out of a variable that may be read again.
    pub fn emptied_by(&self, flow: &Flow, vars: &Vars) -> Vec<usize> {
        let is_emptied = |from: &&Place| {
            self.sort == Sort::Shared
                && flow.kind == FlowKind::Move
                && (vars[from.root].mutable || !from.path.is_empty())
        };
        let from = flow.from.iter().filter(is_emptied);
        from.flat_map(|from| self.within(from).map(|(id, _)| id))
            .collect()
    }

    /// The pointers that a statement mentions, and in how many ways they may point together.
    pub fn combinations(&self, stmt: &Stmt) -> (Vec<usize>, usize) {
        let holders = stmt.accesses().0.into_iter();
        let mut ids: Vec<_> = holders
            .flat_map(|place| self.near(place).map(|(id, _)| id))
            .collect();
        ids.sort();
        ids.dedup();
        let choices = ids.iter().map(|&id| self.pointers[id].choices());
        let count = choices.fold(1, usize::saturating_mul);
        (ids, count)
    }
}
