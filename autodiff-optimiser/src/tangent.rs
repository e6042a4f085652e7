//! Forward mode: over a function, or over its gradient, which makes that a Hessian-vector product.

use std::collections::BTreeMap;

use super::activity::Nodes;
use super::ir::{
    Block, Expr, Memory, MemoryKind, Op, Path, Products, Program, Stmt, Tables, Var, WriteKind,
};
use super::slope::Slope;

/// The function, adding its result to the gradient buffer at `position`.
pub fn with_result_in_buffer(function: &Program, position: usize) -> Program {
    let mut program = Program {
        products: Products::Quick,
        ..function.clone()
    };
    let path = Path {
        root: Ok(position),
        steps: Vec::new(),
        is_differentiated: true,
    };
    let ty = program.tables[program.result].ty;
    let buffer = program.tables.memory(ty, MemoryKind::Gradient(path.into()));
    program
        .body
        .push(Stmt::Write(buffer.into(), program.result, WriteKind::Add));
    program
}

/// The gradient buffers receive the tangent of what they did.
pub fn push_forward(program: &mut Program) {
    let varied = Nodes::varied(program);
    Tangents {
        tables: &mut program.tables,
        varied,
        products: program.products,
        vars: BTreeMap::new(),
        memories: BTreeMap::new(),
    }
    .block(&mut program.body);
}

struct Tangents<'p> {
    tables: &'p mut Tables,
    varied: Nodes,
    products: Products,
    vars: BTreeMap<Var, Var>,
    memories: BTreeMap<Memory, Memory>,
}

impl Tangents<'_> {
    fn var(&mut self, var: Var) -> Var {
        self.vars
            .get(&var)
            .copied()
            .unwrap_or_else(|| self.tables.zero(self.tables[var].ty))
    }

    fn memory(&mut self, memory: Memory) -> Memory {
        let info = self.tables[memory].clone();
        *self.memories.entry(memory).or_insert_with(|| {
            self.tables.memory(
                info.ty,
                info.path()
                    .cloned()
                    .map_or(info.kind, MemoryKind::Direction),
            )
        })
    }

    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            let mut after = Vec::new();
            match &mut stmt {
                Stmt::Let(
                    var,
                    Expr {
                        op: Op::Vanishes,
                        args,
                    },
                ) => {
                    let both = [args[0], self.var(args[0])]
                        .map(|number| self.tables.apply(block, Op::Vanishes, &[number]));
                    stmt = Stmt::Let(
                        *var,
                        Expr {
                            op: Op::And,
                            args: both.to_vec(),
                        },
                    );
                }
                Stmt::Let(var, expr) if self.varied.var(*var) => {
                    let tangent = self.operation(*var, expr, &mut after);
                    self.vars.insert(*var, tangent);
                }
                Stmt::Write(slot, value, _)
                    if matches!(self.tables[slot.memory].kind, MemoryKind::Gradient(_)) =>
                {
                    *value = self.var(*value)
                }
                Stmt::Write(slot, value, kind) if self.varied.memory(slot.memory) => after.push(
                    Stmt::Write(slot.of(self.memory(slot.memory)), self.var(*value), *kind),
                ),
                Stmt::Declare(memory) if self.varied.memory(*memory) => {
                    after.push(Stmt::Declare(self.memory(*memory)))
                }
                Stmt::Grow(array, length) if self.varied.memory(*array) => {
                    after.push(Stmt::Grow(self.memory(*array), *length))
                }
                Stmt::Push(_, vars) => {
                    vars.extend(self.varied_among(vars).into_iter().map(|var| self.var(var)))
                }
                Stmt::Pop(_, vars) => {
                    for var in self.varied_among(vars) {
                        self.vars.insert(var, self.tables.var(self.tables[var].ty));
                        vars.push(self.vars[&var]);
                    }
                }
                other => other
                    .blocks_mut()
                    .into_iter()
                    .for_each(|inner| self.block(inner)),
            }
            block.push(stmt);
            block.extend(after);
        }
    }

    fn varied_among(&self, vars: &[Var]) -> Vec<Var> {
        vars.iter()
            .copied()
            .filter(|&var| self.varied.var(var))
            .collect()
    }

    fn operation(&mut self, result: Var, expr: &Expr, code: &mut Block) -> Var {
        let (info, args) = (self.tables[result].clone(), &expr.args);
        let tangents: Vec<Var> = args
            .iter()
            .map(|&arg| {
                if self.tables[arg].ty.is_float() {
                    self.var(arg)
                } else {
                    arg
                }
            })
            .collect();
        let terms = match &expr.op {
            Op::Read { .. } if let Some(slot) = expr.slot() => {
                let slot = slot.of(self.memory(slot.memory));
                return self.tables.read(code, info.ty, &slot);
            }
            Op::Partial(rule, position) => {
                return self.tables.define(
                    code,
                    info.ty,
                    Op::Curvature(*rule, *position),
                    &[&args[..], &tangents].concat(),
                );
            }
            Op::Multiply | Op::Chain => {
                let product = if self.products == Products::Careful || info.speculative {
                    Op::Chain
                } else {
                    expr.op.clone()
                };
                vec![
                    self.tables
                        .apply(code, product.clone(), &[tangents[0], args[1]]),
                    self.tables.apply(code, product, &[args[0], tangents[1]]),
                ]
            }
            Op::Rule(rule) => {
                let (values, mut terms) = ([&args[..], &[result]].concat(), Vec::new());
                for (position, &tangent) in tangents.iter().enumerate() {
                    if self.varied.var(args[position]) {
                        let slope =
                            Slope::of(self.tables, code, *rule, position, &values, self.products);
                        terms.push(slope.push(self.tables, code, tangent));
                    }
                }
                terms
            }
            linear => return self.tables.define(code, info.ty, linear.clone(), &tangents),
        };
        terms
            .into_iter()
            .fold(self.tables.zero(info.ty), |sum, term| {
                self.tables.apply(code, Op::Add, &[sum, term])
            })
    }
}
