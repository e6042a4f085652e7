//! Loops that leave only one sum behind. Each iteration runs backward as soon as it has run forward,
//! with a seed of one, so the tapes stay short. The sum's *shares*, its derivatives by what the loop
//! reads, are scaled by its real adjoint when that is known.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Reverse;
use super::sweep::Pair;
use crate::activity::Node;
use crate::ir::{
    Block, Loop, Memory, MemoryKind, Op, Slot, Stmt, Type, Var, WriteKind, declared_in, defined_in,
    walk,
};
use crate::lanes;

pub struct Fused {
    pub total: Memory,
    own: BTreeSet<Node>,
    shares: BTreeMap<Node, Memory>,
}

impl Reverse<'_> {
    /// The one cell that `repeat` adds to, if no other derivative leaves it.
    pub(super) fn only_sum(&self, repeat: &Loop) -> Option<Memory> {
        let (private, mut outputs, mut inputs, mut only_adds) = (
            declared_in(&repeat.body),
            BTreeSet::new(),
            BTreeSet::new(),
            true,
        );
        walk(&repeat.body, &mut |stmt| {
            inputs.extend(stmt.reads());
            if let Stmt::Write(slot, _, kind) = stmt
                && self.active.memory(slot.memory)
                && !private.contains(&slot.memory)
            {
                outputs.insert(slot.memory);
                only_adds &= *kind == WriteKind::Add && slot.indices.is_empty();
            }
        });
        outputs
            .pop_first()
            .filter(|total| only_adds && outputs.is_empty() && !inputs.contains(total))
    }

    /// Among the loops that are inside no other.
    pub(super) fn loops_to_fuse(&self, block: &[Stmt]) -> BTreeSet<Var> {
        let of = |stmt: &Stmt| match stmt {
            Stmt::Loop(repeat) => BTreeSet::from_iter(
                self.only_sum(repeat)
                    .filter(|_| {
                        repeat.is_parallel
                            || self.is_worth_fusing(repeat)
                                && !self.active.has_both_widths(self.tables)
                    })
                    .map(|_| repeat.counter),
            ),
            other => other
                .blocks()
                .into_iter()
                .flat_map(|inner| self.loops_to_fuse(inner))
                .collect(),
        };
        block.iter().flat_map(of).collect()
    }

    /// The records of a single pass over an array are no larger than that array's shares would be.
    fn is_worth_fusing(&self, repeat: &Loop) -> bool {
        let (mut reads_array, mut reads_nested) = (false, false);
        walk(&repeat.body, &mut |stmt| {
            if let Some(slot) = stmt
                .slot()
                .filter(|slot| self.active.memory(slot.memory) && !slot.indices.is_empty())
            {
                reads_array = true;
                reads_nested |= slot.indices.len() > 1 || !self.tables[slot.memory].is_contiguous();
            }
        });
        let is_scattered = |stmt: &Stmt| {
            stmt.slot().is_some_and(|slot| {
                !self.active.memory(slot.memory)
                    && !slot.indices.is_empty()
                    && !self.tables[slot.memory].ty.is_float()
            })
        };
        !reads_nested
            && (!reads_array || !repeat.is_innermost() || repeat.body.iter().any(is_scattered))
    }

    pub(super) fn share_of_sum(&mut self, node: Node) -> Option<Memory> {
        let fused = self
            .fused
            .as_mut()
            .filter(|fused| !fused.own.contains(&node))?;
        Some(*fused.shares.entry(node).or_insert_with(|| match node {
            Node::Var(var) => self.tables.memory(self.tables[var].ty, MemoryKind::Cell),
            Node::Memory(memory) => self.tables.memory(
                self.tables[memory].ty,
                if self.tables[memory].is_cell() {
                    MemoryKind::Cell
                } else {
                    MemoryKind::Array
                },
            ),
        }))
    }

    pub(super) fn fuse(&mut self, repeat: &Loop) -> Pair {
        let Some(total) = self.only_sum(repeat) else {
            unreachable!("only such a loop is fused")
        };
        let own = defined_in(&repeat.body)
            .into_iter()
            .map(Node::Var)
            .chain(declared_in(&repeat.body).into_iter().map(Node::Memory));
        self.fused = Some(Fused {
            total,
            own: own.collect(),
            shares: BTreeMap::new(),
        });
        let body = self.both_sweeps(&repeat.body, Vec::new());
        let (shares, mut sweeps) = (
            self.fused
                .take()
                .map(|fused| fused.shares)
                .unwrap_or_default(),
            Pair::default(),
        );
        // The lanes of a sum only ever meet in its total, so they have one adjoint.
        let mut seed =
            self.read_adjoint(&total.into(), self.tables[total].ty, &mut sweeps.backward);
        if self.tables[seed].ty.is_wide() {
            seed = self.tables.apply(&mut sweeps.backward, Op::First, &[seed]);
        }
        for (node, share) in shares {
            match node {
                Node::Memory(array) if !self.tables[array].is_cell() => {
                    self.make_room(share, array, repeat.count, &mut sweeps.forward)
                }
                _ => self.opening.push(Stmt::Declare(share)),
            }
            self.add_share(share, node, seed, &mut sweeps.backward);
        }
        sweeps.forward.push(Stmt::Loop(Loop { body, ..*repeat }));
        sweeps
    }

    /// A loop without iterations, as a remainder often is, needs none.
    fn make_room(&mut self, share: Memory, array: Memory, count: Var, code: &mut Block) {
        let sequence = match self.tables[array].path() {
            Some(elements) => {
                let mut path = (**elements).clone();
                path.steps.pop();
                self.tables
                    .memory(Type::INDEX, MemoryKind::Input(Rc::new(path)))
            }
            None => array,
        };
        let (length, none) = (
            self.tables.apply(code, Op::Length(sequence), &[]),
            self.tables.position(0),
        );
        let is_empty = self.tables.apply(code, Op::Equal, &[count, none]);
        let length = self
            .tables
            .apply(code, Op::Select, &[is_empty, none, length]);
        code.push(Stmt::Grow(share, length));
    }

    fn add_share(&mut self, share: Memory, node: Node, seed: Var, code: &mut Block) {
        let (ty, adjoint) = (self.tables[share].ty, self.adjoint(node));
        let mut seed = self
            .tables
            .define(code, ty.with_lanes(1), Op::Cast, &[seed]);
        if ty.is_wide() {
            seed = self.tables.define(code, ty, Op::Splat, &[seed]);
        }
        let index = (!self.tables[share].is_cell()).then(|| self.tables.var(Type::INDEX));
        let (slot, mut body) = (
            Slot {
                indices: index.into_iter().collect(),
                ..share.into()
            },
            Vec::new(),
        );
        let own = self.tables.read(&mut body, ty, &slot);
        let scaled = self.tables.apply(&mut body, Op::Chain, &[seed, own]);
        body.push(Stmt::Write(slot.of(adjoint), scaled, WriteKind::Add));
        let Some(index) = index else {
            return code.extend(body);
        };
        let length = self.tables.apply(code, Op::Length(share), &[]);
        code.extend(lanes::vectorised(
            self.tables,
            Loop::counted(index, length, body),
        ));
    }
}
