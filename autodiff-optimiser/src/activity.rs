//! Which floats depend on a differentiated input, and which of those the result depends on.

use std::collections::{BTreeMap, BTreeSet};

use super::ir::{Memory, MemoryKind, Program, Scalar, Stmt, Tables, Var, walk};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    Var(Var),
    Memory(Memory),
}

pub struct Nodes(BTreeSet<Node>);

impl Nodes {
    pub fn varied(program: &Program) -> Nodes {
        Nodes::varied_along(program, &flows(program))
    }

    pub fn active(program: &Program) -> Nodes {
        let flows = flows(program);
        let useful = reachable(
            vec![Node::Var(program.result)],
            flows.iter().map(|&(from, to)| (to, from)),
        );
        Nodes(&Nodes::varied_along(program, &flows).0 & &useful)
    }

    fn varied_along(program: &Program, flows: &[(Node, Node)]) -> Nodes {
        let is_source = |memory: &Memory| {
            let info = &program.tables[*memory];
            info.ty.is_float()
                && matches!(&info.kind, MemoryKind::Input(path) if path.is_differentiated)
        };
        let sources = (0..program.tables.memories.len())
            .map(Memory)
            .filter(is_source)
            // Even a constant output needs a tangent of its length.
            .chain(program.outputs.iter().map(|output| output.array));
        Nodes(reachable(
            sources.map(Node::Memory).collect(),
            flows.iter().copied(),
        ))
    }

    /// Whether a derivative has both widths. One that is taken with a seed of one may then leave the narrower's range.
    pub fn has_both_widths(&self, tables: &Tables) -> bool {
        let has = |width| {
            (0..tables.vars.len())
                .map(Var)
                .any(|var| self.var(var) && tables[var].ty.scalar == Scalar::Float(width))
        };
        has("f32") && has("f64")
    }

    pub fn var(&self, var: Var) -> bool {
        self.0.contains(&Node::Var(var))
    }

    pub fn memory(&self, memory: Memory) -> bool {
        self.0.contains(&Node::Memory(memory))
    }
}

/// Where derivatives go from, and to.
fn flows(program: &Program) -> Vec<(Node, Node)> {
    let (mut flows, mut pushed) = (Vec::new(), BTreeMap::new());
    let is_float = |var: &Var| program.tables[*var].ty.is_float();
    walk(&program.body, &mut |stmt| match stmt {
        Stmt::Let(var, expr) if is_float(var) => match expr.op.memory() {
            Some(memory) => flows.push((Node::Memory(memory), Node::Var(*var))),
            None if expr.op.passes_derivatives() => flows.extend(
                expr.args
                    .iter()
                    .filter(|arg| is_float(arg))
                    .map(|&arg| (Node::Var(arg), Node::Var(*var))),
            ),
            None => {}
        },
        Stmt::Write(slot, value, _) => flows.push((Node::Var(*value), Node::Memory(slot.memory))),
        Stmt::Push(tape, vars) => drop(pushed.insert(*tape, vars)),
        Stmt::Pop(tape, vars) => flows.extend(
            pushed[tape]
                .iter()
                .zip(vars)
                .map(|(&from, &to)| (Node::Var(from), Node::Var(to))),
        ),
        _ => {}
    });
    flows
}

fn reachable(mut pending: Vec<Node>, edges: impl Iterator<Item = (Node, Node)>) -> BTreeSet<Node> {
    let (mut next, mut reached): (BTreeMap<Node, Vec<Node>>, _) =
        (BTreeMap::new(), BTreeSet::new());
    edges.for_each(|(from, to)| next.entry(from).or_default().push(to));
    while let Some(node) = pending.pop() {
        reached.insert(node);
        pending.extend(next.remove(&node).unwrap_or_default());
    }
    reached
}
