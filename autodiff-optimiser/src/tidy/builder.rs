//! Builds a block in which no value is computed twice, and none inside a loop that it does not depend on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::ir::{
    Block, Definitions, Expr, Linear, Literal, Memory, Op, Slot, Stmt, Tables, Type, Var, WriteKind,
};

pub struct Builder<'t> {
    pub tables: &'t mut Tables,
    pub definitions: Definitions,
    /// The open blocks, outermost first.
    pub frames: Vec<Frame>,
    pub contents: Contents,
    /// The position in `frames` of the block that defines each variable.
    levels: BTreeMap<Var, usize>,
    literals: HashMap<(Type, Literal), Var>,
}

/// What memory is known to hold.
pub type Contents = BTreeMap<Memory, Vec<Known>>;

#[derive(Clone)]
pub struct Known {
    indices: Vec<Var>,
    value: Var,
    was_read: bool,
}

#[derive(Default)]
pub struct Frame {
    pub stmts: Block,
    pub repeat: Option<OpenLoop>,
    /// The conditions that are known to hold, or not to.
    pub facts: BTreeMap<Var, bool>,
    values: HashMap<(Type, Expr), Var>,
}

pub struct OpenLoop {
    pub counter: Var,
    pub count: Var,
    pub runs_to_end: bool,
    pub written: BTreeSet<Memory>,
    pub declared: BTreeSet<Memory>,
}

impl<'t> Builder<'t> {
    pub fn new(tables: &'t mut Tables) -> Self {
        Builder {
            tables,
            definitions: Definitions::default(),
            frames: vec![Frame::default()],
            contents: Contents::new(),
            levels: BTreeMap::new(),
            literals: HashMap::new(),
        }
    }

    pub fn level(&self, var: Var) -> usize {
        self.levels.get(&var).copied().unwrap_or(0)
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames
            .last_mut()
            .expect("the outermost block stays open")
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.frame().stmts.push(stmt);
    }

    /// A variable that a loop or a `Pop` of the innermost block defines.
    pub fn received(&mut self, ty: Type) -> Var {
        let var = self.tables.var(ty);
        self.levels.insert(var, self.frames.len() - 1);
        var
    }

    pub fn literal(&mut self, ty: Type, literal: Literal) -> Var {
        *self
            .literals
            .entry((ty, literal.clone()))
            .or_insert_with(|| self.tables.literal(ty, literal))
    }

    pub fn whole(&mut self, ty: Type, number: u64) -> Var {
        self.literal(ty, Literal::Whole(number))
    }

    pub fn fact(&self, condition: Var) -> Option<bool> {
        let known = self
            .frames
            .iter()
            .find_map(|frame| frame.facts.get(&condition).copied());
        known.or(self.tables.whole(condition).map(|truth| truth == 1))
    }

    pub fn apply(&mut self, op: Op, args: &[Var]) -> Var {
        let ty = op.result_type(self.tables[args[args.len() - 1]].ty);
        self.operation(ty, op, args)
    }

    pub fn operation(&mut self, ty: Type, op: Op, args: &[Var]) -> Var {
        if let Some(folded) = self.folded(ty, &op, args) {
            return folded;
        }
        match Linear::of_operation(&op, args, self.tables, &self.definitions)
            .filter(|linear| ty == Type::INDEX && linear.terms.len() <= 12)
        {
            Some(linear) => self.sum(linear),
            None => self.place(ty, op, args),
        }
    }

    /// Adds the terms from the outermost in, so that those which a loop leaves alone are added outside it.
    pub fn sum(&mut self, linear: Linear) -> Var {
        let mut terms: Vec<(Var, i64)> = linear.terms.into_iter().collect();
        terms.sort_by_key(|&(var, multiple)| (self.level(var), multiple < 0));
        let mut sum = None;
        for (var, multiple) in terms
            .into_iter()
            .map(|(var, multiple)| (Some(var), multiple))
            .chain([(None, linear.constant)])
        {
            let size = self.whole(Type::INDEX, multiple.unsigned_abs());
            let term = match var {
                None if multiple == 0 => continue,
                None => size,
                Some(var) if multiple.unsigned_abs() == 1 => var,
                Some(var) => self.place(Type::INDEX, Op::Multiply, &[var, size]),
            };
            let zero = self.whole(Type::INDEX, 0);
            sum = Some(match (sum, multiple < 0) {
                (None, false) => term,
                (_, is_negative) => self.place(
                    Type::INDEX,
                    if is_negative { Op::Subtract } else { Op::Add },
                    &[sum.unwrap_or(zero), term],
                ),
            });
        }
        sum.unwrap_or_else(|| self.whole(Type::INDEX, 0))
    }

    /// Defines a value before the outermost loop that it does not depend on.
    fn place(&mut self, ty: Type, op: Op, args: &[Var]) -> Var {
        let (mut expr, memory) = (
            Expr {
                op: op.clone(),
                args: args.to_vec(),
            },
            op.memory(),
        );
        let (innermost, mut level) = (self.frames.len() - 1, self.frames.len() - 1);
        let is_pinned = matches!(op, Op::Foreign(_));
        let earliest = args
            .iter()
            .map(|&arg| self.level(arg))
            .chain(is_pinned.then_some(innermost))
            .max()
            .unwrap_or(0);
        for inner in (earliest + 1..=innermost).rev() {
            match &self.frames[inner].repeat {
                Some(repeat) if memory.is_some_and(|memory| repeat.written.contains(&memory)) => {
                    break;
                }
                Some(_) => level = inner - 1,
                None => {}
            }
        }
        let is_pure = memory.is_none_or(|memory| {
            self.tables[memory].path().is_some()
                && !matches!(self.tables[memory].kind, crate::ir::MemoryKind::Gradient(_))
        });
        let key = (ty, expr.clone().lenient());
        if let Some(&earlier) = self.frames[..=level]
            .iter()
            .find_map(|frame| frame.values.get(&key))
            .filter(|_| is_pure)
        {
            return earlier;
        }
        let var = self.tables.var(ty);
        if level < innermost {
            expr = expr.lenient();
            self.tables[var].speculative = true;
        }
        self.levels.insert(var, level);
        self.definitions.insert(var, expr.clone());
        self.frames[level].values.insert(key, var);
        self.frames[level].stmts.push(Stmt::Let(var, expr));
        var
    }

    fn known(&self, slot: &Slot, ty: Type) -> Option<Known> {
        self.contents
            .get(&slot.memory)?
            .iter()
            .find(|known| known.indices == slot.indices && self.tables[known.value].ty == ty)
            .cloned()
    }

    pub fn read(&mut self, ty: Type, slot: &Slot) -> Var {
        if let Some(known) = self.known(slot, ty) {
            return known.value;
        }
        let value = self.place(ty, slot.read(), &slot.indices);
        self.contents.entry(slot.memory).or_default().push(Known {
            indices: slot.indices.clone(),
            value,
            was_read: true,
        });
        value
    }

    pub fn declare(&mut self, memory: Memory) {
        self.push(Stmt::Declare(memory));
        self.contents.remove(&memory);
        if self.tables[memory].is_cell() {
            let value = self.whole(self.tables[memory].ty, 0);
            self.contents.insert(
                memory,
                vec![Known {
                    indices: Vec::new(),
                    value,
                    was_read: false,
                }],
            );
        }
    }

    pub fn write(&mut self, slot: Slot, value: Var, kind: WriteKind) {
        // Two lanes may name one element, and then a sum is not what either lane sees.
        let is_scattered = slot
            .indices
            .iter()
            .any(|&index| self.tables[index].ty.is_wide());
        match (
            kind,
            self.known(&slot, self.tables[value].ty)
                .filter(|_| !is_scattered),
        ) {
            (WriteKind::Add, _) if self.tables.whole(value) == Some(0) => {}
            (
                WriteKind::Add,
                Some(Known {
                    value: old,
                    was_read: false,
                    ..
                }),
            ) => {
                let sum = self.apply(Op::Add, &[old, value]);
                self.write(slot, sum, WriteKind::Set);
            }
            (WriteKind::Set, Some(known)) if known.value == value => {}
            (
                WriteKind::Set,
                Some(Known {
                    value: old,
                    was_read: true,
                    ..
                }),
            ) if let Some(terms) = self.terms_added(old, value) => {
                terms
                    .into_iter()
                    .for_each(|term| self.write(slot.clone(), term, WriteKind::Add));
            }
            _ => {
                let known = (kind != WriteKind::Add).then(|| Known {
                    indices: slot.indices.clone(),
                    value,
                    was_read: false,
                });
                self.contents
                    .insert(slot.memory, known.into_iter().collect());
                self.push(Stmt::Write(slot, value, kind));
            }
        }
    }

    /// What was added to `old` to make `new`, in order.
    fn terms_added(&mut self, old: Var, new: Var) -> Option<Vec<Var>> {
        if self.tables[new].ty == Type::INDEX {
            let [own, old_terms] =
                [new, old].map(|var| Linear::of(var, self.tables, &self.definitions));
            return (own.terms.get(&old) == Some(&1))
                .then(|| vec![self.sum(own.plus(&old_terms, -1))]);
        }
        let Expr {
            op: op @ (Op::Add | Op::Subtract),
            args,
        } = self.definitions.get(new)?.clone()
        else {
            return None;
        };
        if op == Op::Add && args[1] == old {
            return Some(vec![args[0]]);
        }
        let mut terms = if args[0] == old {
            Vec::new()
        } else {
            self.terms_added(old, args[0])?
        };
        terms.push(if op == Op::Add {
            args[1]
        } else {
            self.apply(Op::Negate, &args[1..])
        });
        Some(terms)
    }
}
