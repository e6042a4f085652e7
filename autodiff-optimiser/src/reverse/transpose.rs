//! The transpose of one statement.

use super::Reverse;
use crate::activity::Node;
use crate::ir::{Block, Expr, Literal, Op, Products, Slot, Stmt, Type, Var, WriteKind};

impl Reverse<'_> {
    /// Leaves out the blocks inside `stmt`.
    pub(super) fn is_active(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Let(var, _) => self.active.var(*var),
            Stmt::Write(slot, ..) => self.active.memory(slot.memory),
            _ => false,
        }
    }

    /// The values of the forward sweep that the transpose of `stmt` uses.
    pub(super) fn values_needed(&self, stmt: &Stmt) -> Vec<Var> {
        match stmt {
            Stmt::Let(var, Expr { op, args }) => match op {
                Op::Multiply => (0..2)
                    .filter(|&position| self.active.var(args[position]))
                    .map(|position| args[1 - position])
                    .collect(),
                Op::Rule(_) => self.partials.of_rule[var]
                    .iter()
                    .flat_map(|(_, slope)| slope.values())
                    .collect(),
                Op::Select => vec![args[0]],
                Op::Read { .. } => args.clone(),
                _ => Vec::new(),
            },
            Stmt::Write(slot, ..) => slot.indices.clone(),
            Stmt::If(condition, ..) => vec![*condition],
            Stmt::Loop(repeat) => vec![self.turns(repeat)],
            _ => Vec::new(),
        }
    }

    pub(super) fn read_adjoint(&mut self, slot: &Slot, ty: Type, code: &mut Block) -> Var {
        if self
            .fused
            .as_ref()
            .is_some_and(|fused| fused.total == slot.memory)
        {
            return self.tables.literal(ty, Literal::Whole(1));
        }
        let adjoint = slot.of(self.adjoint(Node::Memory(slot.memory)));
        self.tables.read(code, ty, &adjoint)
    }

    fn add(&mut self, to: Var, term: impl FnOnce(&mut Self, &mut Block) -> Var, code: &mut Block) {
        if self.active.var(to) {
            let term = term(self, code);
            code.push(Stmt::Write(
                self.adjoint(Node::Var(to)).into(),
                term,
                WriteKind::Add,
            ));
        }
    }

    fn add_operation(&mut self, to: Var, op: Op, args: &[Var], code: &mut Block) {
        self.add(
            to,
            |this, code| this.tables.define(code, this.tables[to].ty, op, args),
            code,
        );
    }

    pub(super) fn transpose(&mut self, stmt: &Stmt, code: &mut Block) {
        match stmt {
            _ if !self.is_active(stmt) => {}
            Stmt::Let(var, expr) => self.transpose_operation(*var, expr, code),
            Stmt::Write(slot, value, kind) => {
                let ty = self.tables[*value].ty;
                let adjoint = self.read_adjoint(slot, ty, code);
                self.add(*value, |_, _| adjoint, code);
                if *kind != WriteKind::Add {
                    code.push(Stmt::Write(
                        slot.of(self.adjoint(Node::Memory(slot.memory))),
                        self.tables.zero(ty),
                        WriteKind::Set,
                    ));
                }
            }
            _ => {}
        }
    }

    fn transpose_operation(&mut self, result: Var, expr: &Expr, code: &mut Block) {
        let cell = self.adjoint(Node::Var(result));
        let (adjoint, zero) = (
            self.tables.read_cell(code, cell),
            self.tables.zero(self.tables[result].ty),
        );
        if let Some(slot) = expr.slot() {
            return code.push(Stmt::Write(
                slot.of(self.adjoint(Node::Memory(slot.memory))),
                adjoint,
                WriteKind::Add,
            ));
        }
        let product =
            if self.partials.products == Products::Careful || self.tables[result].speculative {
                Op::Chain
            } else {
                Op::Multiply
            };
        let shares = match (&expr.op, &expr.args[..]) {
            (Op::Copy | Op::Cast, &[only]) => vec![(only, Op::Cast, vec![adjoint])],
            (Op::Negate, &[only]) => vec![(only, Op::Negate, vec![adjoint])],
            (Op::Add, &[left, right]) => vec![
                (left, Op::Copy, vec![adjoint]),
                (right, Op::Copy, vec![adjoint]),
            ],
            (Op::Subtract, &[left, right]) => vec![
                (left, Op::Copy, vec![adjoint]),
                (right, Op::Negate, vec![adjoint]),
            ],
            (Op::Multiply, &[left, right]) => vec![
                (left, product.clone(), vec![adjoint, right]),
                (right, product, vec![adjoint, left]),
            ],
            (Op::Select, &[condition, chosen, otherwise]) => {
                vec![
                    (chosen, Op::Select, vec![condition, adjoint, zero]),
                    (otherwise, Op::Select, vec![condition, zero, adjoint]),
                ]
            }
            (Op::Splat, &[only]) => vec![(only, Op::Total, vec![adjoint])],
            (Op::Total, &[only]) => vec![(only, Op::Splat, vec![adjoint])],
            (Op::Rule(_), _) => self.partials.of_rule[&result]
                .iter()
                .map(|(arg, slope)| (*arg, Op::Copy, vec![slope.pull(self.tables, code, adjoint)]))
                .collect(),
            _ => unreachable!("no other operation of the function passes derivatives"),
        };
        shares
            .into_iter()
            .for_each(|(to, op, args)| self.add_operation(to, op, &args, code));
    }
}
