//! A `&mut` that a branch chooses. It remembers the choice, and each use of it chooses again.

use crate::evaluate::model::value::{Chosen, Place, Value};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{Block, Op, Stmt, Var, WriteKind, declared_in};

impl<'a> Evaluator<'a> {
    /// What a `&mut` to a variable or an element may lead to.
    pub fn targets(&mut self, reference: &Value<'a>) -> Option<Chosen> {
        match reference {
            Value::Exclusive(place) if let Place::Chosen(chosen) = &**place => Some(chosen.clone()),
            Value::Exclusive(place) if let Place::Slots(ty, slots) = &**place => Some(Chosen {
                ty: *ty,
                choice: self.index(0),
                places: vec![slots.clone()],
            }),
            _ => None,
        }
    }

    /// Writes a branch whose arms each end with a `&mut`.
    pub fn choose(&mut self, condition: Var, mut arms: [(Block, Chosen); 2]) -> Outcome<Value<'a>> {
        let (ty, index) = (arms[0].1.ty, self.types.index());
        self.types.unify(ty, arms[1].1.ty)?;
        let new_cell = |this: &mut Self| {
            let cell = this.cells(index, Vec::new());
            this.declare(&cell);
            cell[0].clone()
        };
        // What an arm computes is out of scope after it, so cells carry the choice and the indices.
        let (choice, mut carried, mut earlier) = (new_cell(self), Vec::new(), 0);
        for (block, own) in &mut arms {
            let temporaries = declared_in(block);
            for slot in own.places.iter().flatten() {
                if temporaries.contains(&slot.memory) {
                    return Err(decline("a branch gives a `&mut` to a temporary"));
                }
                for &index in &slot.indices {
                    let cell = new_cell(self);
                    block.push(Stmt::Write(cell.clone(), index, WriteKind::Set));
                    carried.push(cell);
                }
            }
            let (record, _) = self.nested(|this| {
                let earlier = this.index(earlier);
                let position = this.arithmetic(Op::Add, earlier, own.choice)?;
                this.stmts
                    .push(Stmt::Write(choice.clone(), position, WriteKind::Set));
                Ok(())
            })?;
            block.extend(record);
            earlier += own.places.len();
        }
        let [(then, first), (otherwise, second)] = arms;
        self.stmts.push(Stmt::If(condition, then, otherwise));
        let mut places = [first.places, second.places].concat();
        let indices = places.iter_mut().flatten().flat_map(|own| &mut own.indices);
        for (index, cell) in indices.zip(&carried) {
            *index = self.read_slot(cell);
        }
        let choice = self.read_slot(&choice);
        let chosen = Place::Chosen(Chosen { ty, choice, places });
        Ok(Value::Exclusive(Box::new(chosen)))
    }

    /// One number for each leaf.
    pub fn read_chosen(&mut self, chosen: &Chosen) -> Outcome<Vec<Var>> {
        let mut numbers = Vec::new();
        for (position, slots) in chosen.places.iter().enumerate() {
            let is_it = self.is_choice(chosen, position)?;
            for (leaf, slot) in slots.iter().enumerate() {
                let own = self.leniently(|this| this.read_slot(slot));
                match position {
                    0 => numbers.push(own),
                    _ => numbers[leaf] = self.select(is_it, own, numbers[leaf])?,
                }
            }
        }
        Ok(numbers)
    }

    /// Runs `change` on the place that was chosen.
    pub fn change_chosen(
        &mut self,
        chosen: &Chosen,
        mut change: impl FnMut(&mut Self, &Place<'a>) -> Outcome<()>,
    ) -> Outcome<()> {
        for (position, slots) in chosen.places.iter().enumerate() {
            let is_it = self.is_choice(chosen, position)?;
            let (block, _) =
                self.nested(|this| change(this, &Place::Slots(chosen.ty, slots.clone())))?;
            self.stmts.push(Stmt::If(is_it, block, Vec::new()));
        }
        Ok(())
    }

    pub fn chosen_part(&mut self, chosen: &Chosen, position: usize) -> Option<Place<'a>> {
        let mut part = Chosen {
            places: Vec::new(),
            ..*chosen
        };
        for slots in &chosen.places {
            let Place::Slots(ty, own) =
                self.part(&Place::Slots(chosen.ty, slots.clone()), position)?
            else {
                return None;
            };
            part.ty = ty;
            part.places.push(own);
        }
        Some(Place::Chosen(part))
    }

    fn is_choice(&mut self, chosen: &Chosen, position: usize) -> Outcome<Var> {
        let position = self.index(position);
        self.compare(Op::Equal, chosen.choice, position)
    }
}
