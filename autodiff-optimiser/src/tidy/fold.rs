//! Algebra: the operations whose result is already at hand.

use super::builder::Builder;
use crate::ir::{Expr, Linear, Literal, Op, Scalar, Type, Var};

impl Builder<'_> {
    pub fn folded(&mut self, ty: Type, op: &Op, args: &[Var]) -> Option<Var> {
        let wholes: Vec<Option<u64>> = args.iter().map(|&arg| self.tables.whole(arg)).collect();
        if let Some(number) = wholes
            .iter()
            .copied()
            .collect::<Option<Vec<_>>>()
            .and_then(|wholes| op.fold(&wholes))
            && (ty.scalar == Scalar::Bool || !ty.is_float() && ty.scalar.holds(number))
        {
            return Some(self.whole(ty, number));
        }
        match (op, args, &wholes[..]) {
            (Op::Copy, &[only], _) | (Op::Slide(0), &[only, _], _) => Some(only),
            (Op::Cast, &[only], _) if self.tables[only].ty == ty => Some(only),
            (Op::Add | Op::Or | Op::Xor, &[_, kept], [Some(0), _])
            | (Op::Add | Op::Subtract | Op::Or | Op::Xor, &[kept, _], [_, Some(0)]) => Some(kept),
            (Op::Multiply | Op::Chain, &[_, kept], [Some(1), _])
            | (Op::Multiply | Op::Chain | Op::Divide, &[kept, _], [_, Some(1)]) => Some(kept),
            (Op::Multiply | Op::Chain | Op::And, _, [Some(0), _] | [_, Some(0)])
            | (Op::Negate | Op::Total, _, [Some(0)]) => Some(self.whole(ty, 0)),
            // The user's `0 as f64` is a real zero, with a sign, which does not cancel a NaN.
            (Op::Cast, &[only], [Some(0)]) if self.tables[only].ty.is_float() || !ty.is_float() => {
                Some(self.whole(ty, 0))
            }
            (Op::Splat | Op::First, _, &[Some(number)]) => Some(self.whole(ty, number)),
            (Op::Vanishes, _, &[Some(number)]) => Some(self.whole(ty, (number == 0).into())),
            (Op::Subtract, &[_, negated], [Some(0), _]) if ty.is_float() => {
                Some(self.apply(Op::Negate, &[negated]))
            }
            (Op::Add, &[kept, term], _)
                if let Some(negated) = self.operand_of(&Op::Negate, term) =>
            {
                Some(self.apply(Op::Subtract, &[kept, negated]))
            }
            (Op::Negate | Op::Not, &[only], _) if let Some(twice) = self.operand_of(op, only) => {
                Some(twice)
            }
            (Op::Total, &[lanes], _) if ty.is_float() => self.folded_total(lanes),
            (Op::First, &[only], _) => self.operand_of(&Op::Splat, only),
            (Op::Select, &[condition, chosen, otherwise], _) => {
                self.folded_choice(condition, chosen, otherwise)
            }
            (Op::Rule(rule), &[base, _], [_, Some(2)]) if rule.name == "powi" => {
                // Unlike the user's own products, a power keeps the zero rule.
                let square = self.apply(Op::Multiply, &[base, base]);
                self.tables[square].speculative = true;
                Some(square)
            }
            (Op::Multiply, &[left, right], [None, None]) if ty == Type::INDEX => self
                .multiplied_out(left, right)
                .or_else(|| self.multiplied_out(right, left)),
            _ if ty.scalar == Scalar::Bool => self.folded_condition(ty, op, args, &wholes),
            (Op::Method(name), &[left, right], _) if ty == Type::INDEX => {
                self.folded_method(name, left, right)
            }
            _ => None,
        }
    }

    fn operand_of(&self, op: &Op, var: Var) -> Option<Var> {
        self.definitions
            .get(var)
            .filter(|expr| expr.op == *op)
            .map(|expr| expr.args[0])
    }

    /// What is done alike to every lane is done once, to their sum.
    fn folded_total(&mut self, lanes: Var) -> Option<Var> {
        let Expr { op, args } = self.definitions.get(lanes)?.clone();
        let (term, factor) = match (&op, &args[..]) {
            (Op::Add, &[left, right]) if left == right => (left, None),
            // Not the user's own products: those of an infinity may be NaN in one lane alone.
            (Op::Chain, &[left, right]) => [(left, right), (right, left)]
                .into_iter()
                .find_map(|(term, same)| Some((term, Some(self.operand_of(&Op::Splat, same)?))))?,
            _ => return None,
        };
        let total = self.apply(Op::Total, &[term]);
        Some(self.apply(op, &[total, factor.unwrap_or(total)]))
    }

    fn difference(&self, left: Var, right: Var) -> Linear {
        Linear::of(left, self.tables, &self.definitions)
            .plus(&Linear::of(right, self.tables, &self.definitions), -1)
    }

    /// `(i + 1) * n` as `i * n + n`, which shows that `i * n..(i + 1) * n` has one length.
    fn multiplied_out(&mut self, sum: Var, factor: Var) -> Option<Var> {
        let Expr { op: Op::Add, args } = self.definitions.get(sum)?.clone() else {
            return None;
        };
        self.tables.whole(args[1])?;
        let terms = [args[0], args[1]].map(|term| self.apply(Op::Multiply, &[term, factor]));
        Some(self.apply(Op::Add, &terms))
    }

    fn folded_method(&mut self, name: &str, left: Var, right: Var) -> Option<Var> {
        let is_endless = |var: Var| matches!(&self.tables[var].literal, Some(Literal::Code(code)) if &**code == "usize::MAX");
        let has_operand = |outer: Var, inner| matches!(self.definitions.get(outer), Some(Expr { op: Op::Method(own), args }) if **own == *name && args.contains(&inner));
        match name {
            "min" | "max" if left == right || has_operand(left, right) => Some(left),
            "min" if is_endless(right) => Some(left),
            "min" if is_endless(left) || has_operand(right, left) => Some(right),
            "saturating_sub" if self.tables.whole(right) == Some(0) => Some(left),
            _ => None,
        }
    }

    fn folded_choice(&mut self, condition: Var, chosen: Var, otherwise: Var) -> Option<Var> {
        let inner = |var| {
            self.definitions
                .get(var)
                .filter(|expr| expr.op == Op::Select && expr.args[0] == condition)
                .map(|expr| expr.args.clone())
        };
        let is_bool = self.tables[chosen].ty.scalar == Scalar::Bool;
        Some(
            match (
                self.fact(condition),
                self.tables.whole(chosen),
                self.tables.whole(otherwise),
            ) {
                (Some(truth), ..) => {
                    if truth {
                        chosen
                    } else {
                        otherwise
                    }
                }
                _ if chosen == otherwise => chosen,
                _ if let Some(opposite) = self.operand_of(&Op::Not, condition) => {
                    self.apply(Op::Select, &[opposite, otherwise, chosen])
                }
                _ if let Some(args) = inner(chosen) => {
                    self.apply(Op::Select, &[condition, args[1], otherwise])
                }
                _ if let Some(args) = inner(otherwise) => {
                    self.apply(Op::Select, &[condition, chosen, args[2]])
                }
                (_, Some(1), _) if is_bool => self.apply(Op::Or, &[condition, otherwise]),
                (_, _, Some(0)) if is_bool => self.apply(Op::And, &[condition, chosen]),
                (_, Some(0), _) if is_bool => {
                    let opposite = self.apply(Op::Not, &[condition]);
                    self.apply(Op::And, &[opposite, otherwise])
                }
                // The length of `0..end`.
                (_, _, Some(0))
                    if self.tables[chosen].ty == Type::INDEX
                        && self.definitions.get(condition)
                            == Some(&Expr {
                                op: Op::Less,
                                args: vec![otherwise, chosen],
                            }) =>
                {
                    chosen
                }
                _ => return None,
            },
        )
    }

    fn folded_condition(
        &mut self,
        ty: Type,
        op: &Op,
        args: &[Var],
        wholes: &[Option<u64>],
    ) -> Option<Var> {
        let is_index = args
            .first()
            .is_some_and(|&first| self.tables[first].ty == Type::INDEX);
        let counts_to = |counter, count| {
            self.frames
                .iter()
                .flat_map(|frame| &frame.repeat)
                .any(|repeat| {
                    repeat.counter == counter && self.definitions.is_at_most(repeat.count, count)
                })
        };
        let truth = match (op, args, wholes) {
            (Op::Not | Op::Any, _, &[Some(truth)]) => (truth == 1) == (*op == Op::Any),
            (Op::Or, _, [Some(1), _] | [_, Some(1)]) => true,
            (Op::And, &[_, kept], [Some(1), _]) | (Op::And, &[kept, _], [_, Some(1)]) => {
                return Some(kept);
            }
            (Op::And | Op::Or, &[left, right], _) if left == right => return Some(left),
            (Op::LessOrEqual, &[left, right], _)
                if is_index && (left == right || wholes[0] == Some(0)) =>
            {
                true
            }
            (Op::Less, &[left, right], _)
                if is_index && (left == right || wholes[1] == Some(0)) =>
            {
                false
            }
            (Op::Less, &[counter, count], _) if counts_to(counter, count) => true,
            (Op::Equal, &[left, right], _) if is_index => return self.folded_equality(left, right),
            _ => return None,
        };
        Some(self.whole(ty, truth.into()))
    }

    fn folded_equality(&mut self, left: Var, right: Var) -> Option<Var> {
        // The tag of an enum that was chosen just now.
        if let (Some(expr), Some(number)) = (
            self.definitions.get(left).cloned(),
            self.tables.whole(right),
        ) {
            match (&expr.op, &expr.args[..]) {
                (Op::Cast, &[truth]) if self.tables[truth].ty == Type::BOOL && number <= 1 => {
                    return Some(if number == 1 {
                        truth
                    } else {
                        self.apply(Op::Not, &[truth])
                    });
                }
                (Op::Select, &[condition, chosen, otherwise])
                    if self.tables.whole(chosen).is_some() =>
                {
                    let [chosen, otherwise] =
                        [chosen, otherwise].map(|tag| self.apply(Op::Equal, &[tag, right]));
                    return Some(self.apply(Op::Select, &[condition, chosen, otherwise]));
                }
                _ => {}
            }
        }
        let difference = self.difference(left, right);
        if difference.terms.is_empty() {
            return Some(self.whole(Type::BOOL, (difference.constant == 0).into()));
        }
        let cancels = Linear::of(left, self.tables, &self.definitions)
            .terms
            .keys()
            .any(|term| !difference.terms.contains_key(term));
        cancels.then(|| {
            let (difference, zero) = (self.sum(difference), self.whole(Type::INDEX, 0));
            self.apply(Op::Equal, &[difference, zero])
        })
    }
}
