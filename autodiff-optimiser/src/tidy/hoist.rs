//! Moves bounds checks and the growth of arrays out of loops. What changes steadily with the counter
//! is at its extremes in the first and the last iteration.

use super::builder::Builder;
use crate::ir::{Expr, Memory, Op, Slope, Stmt, Type, Var};

impl Builder<'_> {
    pub fn require(&mut self, condition: Var) {
        if self.fact(condition) == Some(true) {
            return;
        }
        match self.definitions.get(condition).cloned() {
            Some(Expr { op: Op::And, args }) => {
                args.into_iter().for_each(|part| self.require(part))
            }
            _ if let Some(throughout) = self.throughout(condition) => {
                self.outside_loop(|this, is_empty| {
                    let condition = this.apply(Op::Or, &[is_empty, throughout]);
                    this.require(condition);
                })
            }
            _ => self.push(Stmt::Require(condition)),
        }
        self.frame().facts.insert(condition, true);
    }

    pub fn grow(&mut self, array: Memory, length: Var) {
        let is_shared = self
            .frame()
            .repeat
            .as_ref()
            .is_some_and(|repeat| !repeat.declared.contains(&array));
        match self.extremes(length).filter(|_| is_shared) {
            Some(extremes) => self.outside_loop(|this, is_empty| {
                let (longest, zero) = (
                    this.apply(Op::Method("max".into()), &extremes),
                    this.whole(Type::INDEX, 0),
                );
                let length = this.apply(Op::Select, &[is_empty, zero, longest]);
                this.grow(array, length);
            }),
            None if self.tables.whole(length) == Some(0) => {}
            None => self.push(Stmt::Grow(array, length)),
        }
    }

    /// Builds before the innermost loop. `build` is given whether that has no iterations.
    fn outside_loop(&mut self, build: impl FnOnce(&mut Self, Var)) {
        let Some(frame) = self.frames.pop() else {
            return;
        };
        if let Some(repeat) = &frame.repeat {
            let zero = self.whole(Type::INDEX, 0);
            let is_empty = self.apply(Op::Equal, &[repeat.count, zero]);
            build(self, is_empty);
        }
        self.frames.push(frame);
    }

    fn is_invariant(&self, var: Var) -> bool {
        self.level(var) + 1 < self.frames.len()
    }

    /// The condition, from outside the innermost loop, that `condition` holds in all its iterations.
    fn throughout(&mut self, condition: Var) -> Option<Var> {
        self.frame()
            .repeat
            .as_ref()
            .filter(|repeat| repeat.runs_to_end)?;
        if self.is_invariant(condition) {
            return Some(condition);
        }
        let Expr { op, args } = self.definitions.get(condition)?.clone();
        match (&op, &args[..]) {
            (Op::And, &[left, right]) => {
                let both = [self.throughout(left)?, self.throughout(right)?];
                Some(self.apply(op, &both))
            }
            (Op::Or, &[left, right]) if self.is_invariant(left) => {
                let right = self.throughout(right)?;
                Some(self.apply(op, &[left, right]))
            }
            (Op::Less | Op::LessOrEqual, &[index, limit]) if self.is_invariant(limit) => {
                let both = self
                    .extremes(index)?
                    .map(|extreme| self.apply(op.clone(), &[extreme, limit]));
                let conditions = [self.apply(Op::And, &both), self.takes_short_steps(index)?];
                Some(self.apply(Op::And, &conditions))
            }
            _ => None,
        }
    }

    /// Otherwise an index could wrap round between its extremes.
    fn takes_short_steps(&mut self, index: Var) -> Option<Var> {
        const LONGEST: u64 = 1 << 29;
        let counter = self.frames.last()?.repeat.as_ref()?.counter;
        let [zero, one, longest, span] =
            [0, 1, LONGEST, 2 * LONGEST].map(|number| self.whole(Type::INDEX, number));
        let ends = [one, zero].map(|turn| self.with_counter(index, counter, turn));
        let step = self.apply(Op::Subtract, &ends);
        let shifted = self.apply(Op::Add, &[step, longest]);
        Some(self.apply(Op::Less, &[shifted, span]))
    }

    /// An index in the first and in the last iteration of the innermost loop.
    fn extremes(&mut self, index: Var) -> Option<[Var; 2]> {
        let repeat = self
            .frames
            .last()?
            .repeat
            .as_ref()
            .filter(|repeat| repeat.runs_to_end)?;
        let (counter, count) = (repeat.counter, repeat.count);
        if self.tables[index].ty != Type::INDEX
            || Slope::of(
                index,
                counter,
                &|var| self.is_invariant(var),
                self.tables,
                &self.definitions,
            ) == Slope::Irregular
        {
            return None;
        }
        let (zero, one) = (self.whole(Type::INDEX, 0), self.whole(Type::INDEX, 1));
        let last = self.apply(Op::Subtract, &[count, one]);
        Some([zero, last].map(|turn| self.with_counter(index, counter, turn)))
    }

    fn with_counter(&mut self, var: Var, counter: Var, turn: Var) -> Var {
        match self.definitions.get(var).cloned() {
            _ if var == counter => turn,
            Some(Expr { op, args }) if !self.is_invariant(var) => {
                let args: Vec<Var> = args
                    .into_iter()
                    .map(|arg| self.with_counter(arg, counter, turn))
                    .collect();
                self.apply(op, &args)
            }
            _ => var,
        }
    }
}
