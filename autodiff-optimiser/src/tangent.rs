//! Forward mode: over a function, or over its gradient, which makes that a Hessian-vector product.

use std::collections::BTreeMap;

use super::activity::Nodes;
use super::ir::{
    Block, Expr, Literal, Memory, MemoryKind, Op, Output, Path, Products, Program, Stmt, Tables,
    Type, Var, WriteKind,
};
use super::slope::Slope;

/// Has the function add its result to the gradient buffer at `position`.
pub fn add_result_to_buffer(program: &mut Program, position: usize) {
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
}

/// The gradient buffers receive the tangent of what they did, and each output gains a tangent.
pub fn push_forward(program: &mut Program) {
    push(program, 1, None);
}

/// As `push_forward`, and the gradient itself goes to buffers whose positions are greater by `offset`.
pub fn push_beside_gradient(program: &mut Program, offset: usize) {
    push(program, 1, Some(offset));
}

/// With several lanes, of which `program` must have none, each carries the derivative by one float of the
/// arguments: the one whose place in the direction holds the lane's number, counted from one.
pub fn push_in_lanes(program: &mut Program, lanes: usize) {
    push(program, lanes, None);
}

fn push(program: &mut Program, lanes: usize, gradient_offset: Option<usize>) {
    let varied = Nodes::varied(program);
    let mut tangents = Tangents {
        tables: &mut program.tables,
        varied,
        products: program.products,
        lanes,
        gradient_offset,
        vars: BTreeMap::new(),
        memories: BTreeMap::new(),
    };
    tangents.block(&mut program.body);
    for output in program.outputs.clone() {
        program.outputs.push(Output {
            array: tangents.memory(output.array),
            is_tangent: true,
            ..output
        });
    }
}

struct Tangents<'p> {
    tables: &'p mut Tables,
    varied: Nodes,
    products: Products,
    /// How many directions there are.
    lanes: usize,
    gradient_offset: Option<usize>,
    vars: BTreeMap<Var, Var>,
    memories: BTreeMap<Memory, Memory>,
}

/// `value`, once for each direction.
fn spread(tables: &mut Tables, code: &mut Block, value: Var, lanes: usize) -> Var {
    match lanes {
        1 => value,
        _ => tables.define(
            code,
            tables[value].ty.with_lanes(lanes),
            Op::Splat,
            &[value],
        ),
    }
}

impl Tangents<'_> {
    fn ty(&self, of: Type) -> Type {
        of.with_lanes(of.lanes * self.lanes)
    }

    fn var(&mut self, var: Var) -> Var {
        let ty = self.ty(self.tables[var].ty);
        self.vars
            .get(&var)
            .copied()
            .unwrap_or_else(|| self.tables.zero(ty))
    }

    fn memory(&mut self, memory: Memory) -> Memory {
        let info = self.tables[memory].clone();
        let (ty, kind) = match info.path() {
            Some(path) => (info.ty, MemoryKind::Direction(path.clone())),
            None => (self.ty(info.ty), info.kind),
        };
        *self
            .memories
            .entry(memory)
            .or_insert_with(|| self.tables.memory(ty, kind))
    }

    fn second_buffer(&mut self, first: Memory, path: &Path, offset: usize) -> Memory {
        let root = path.root.clone().map(|position| position + offset);
        let kind = MemoryKind::Gradient(
            Path {
                root,
                ..path.clone()
            }
            .into(),
        );
        let ty = self.tables[first].ty;
        *self
            .memories
            .entry(first)
            .or_insert_with(|| self.tables.memory(ty, kind))
    }

    /// One in the lane with this number, and zero in the others.
    fn axis(&mut self, number: Var, code: &mut Block) -> Var {
        let (ty, indices) = (self.ty(self.tables[number].ty), self.ty(Type::INDEX));
        let tables = &mut *self.tables;
        let first = tables.position(1);
        let numbers = tables.define(code, indices, Op::Ramp, &[first]);
        let numbers = tables.define(code, ty, Op::Cast, &[numbers]);
        let number = spread(tables, code, number, self.lanes);
        let is_own = tables.apply(code, Op::Equal, &[number, numbers]);
        let (one, zero) = (tables.literal(ty, Literal::Whole(1)), tables.zero(ty));
        tables.apply(code, Op::Select, &[is_own, one, zero])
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
                Stmt::Write(slot, value, kind)
                    if let MemoryKind::Gradient(path) = self.tables[slot.memory].kind.clone() =>
                {
                    if let Some(offset) = self.gradient_offset {
                        let own = slot.of(self.second_buffer(slot.memory, &path, offset));
                        after.push(Stmt::Write(own, *value, *kind));
                    }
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
        let (ty, lanes) = (self.ty(info.ty), self.lanes);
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
                if lanes > 1 && self.tables[slot.memory].path().is_some() {
                    let number = self.tables.read(code, info.ty, &slot);
                    return self.axis(number, code);
                }
                return self.tables.read(code, ty, &slot);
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
                let [left, right] = [0, 1].map(|at| spread(self.tables, code, args[at], lanes));
                vec![
                    self.tables
                        .apply(code, product.clone(), &[tangents[0], right]),
                    self.tables.apply(code, product, &[left, tangents[1]]),
                ]
            }
            Op::Rule(rule) => {
                let (values, mut terms) = ([&args[..], &[result]].concat(), Vec::new());
                for (position, &tangent) in tangents.iter().enumerate() {
                    if self.varied.var(args[position]) {
                        let slope =
                            Slope::of(self.tables, code, *rule, position, &values, self.products)
                                .map_values(|value| spread(self.tables, code, value, lanes));
                        terms.push(slope.push(self.tables, code, tangent));
                    }
                }
                terms
            }
            linear => return self.tables.define(code, ty, linear.clone(), &tangents),
        };
        terms.into_iter().fold(self.tables.zero(ty), |sum, term| {
            self.tables.apply(code, Op::Add, &[sum, term])
        })
    }
}
