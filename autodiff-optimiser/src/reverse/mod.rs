//! From a function to its gradient: the function again, saving what `plan` chooses, then the
//! transpose of each statement, last first.

mod fusion;
mod partials;
mod plan;
mod scatter;
mod sweep;
mod transpose;

use std::collections::{BTreeMap, BTreeSet};

use super::activity::{Node, Nodes};
use super::ir::{
    Expr, Literal, Loop, Memory, MemoryKind, Op, Products, Program, Stmt, Tables, WriteKind, reach,
    walk,
};
pub use scatter::merge_scatters;

pub fn add_backward_sweep(program: &mut Program) {
    let active = Nodes::active(program);
    let partials = partials::insert(
        &mut program.tables,
        &mut program.body,
        &active,
        program.products,
    );
    let mut reverse = Reverse {
        tables: &mut program.tables,
        active: &active,
        partials: &partials,
        adjoints: BTreeMap::new(),
        fused: None,
        opening: Vec::new(),
    };
    let mut seed = Vec::new();
    if active.var(program.result) {
        let one = reverse
            .tables
            .literal(reverse.tables[program.result].ty, Literal::Whole(1));
        seed.push(Stmt::Write(
            reverse.adjoint(Node::Var(program.result)).into(),
            one,
            WriteKind::Add,
        ));
    }
    let both = reverse.both_sweeps(&program.body, seed);
    program.body = [reverse.opening, both].concat();
}

/// Looking through the gradient costs less than the zero rule if loops are nested, or if the part that
/// is written has a fixed length. Otherwise the function may touch far fewer numbers than the gradient has.
///
/// It is asked before `lanes`, whose loops over the members of a group add no work.
pub fn products_for(program: &Program) -> Products {
    let (mut has_loops, mut has_nested_loops, mut open) = (false, false, BTreeSet::new());
    walk(&program.body, &mut |stmt| match stmt {
        Stmt::Loop(repeat) => {
            has_loops = true;
            let is_long = |inner: &Loop| {
                program
                    .tables
                    .whole(inner.count)
                    .is_none_or(|turns| turns > 8)
            };
            walk(&repeat.body, &mut |stmt| {
                has_nested_loops |= matches!(stmt, Stmt::Loop(inner) if is_long(inner))
            });
        }
        Stmt::Let(
            _,
            Expr {
                op: Op::Length(memory),
                ..
            },
        ) => {
            let path = program.tables[*memory]
                .path()
                .filter(|path| path.is_differentiated);
            open.extend(path.and_then(|path| path.root.clone().ok()));
        }
        _ => {}
    });
    if has_nested_loops
        || open
            .into_iter()
            .all(|at| !has_loops && reach(program, at).is_some())
    {
        Products::Quick
    } else {
        Products::Careful
    }
}

struct Reverse<'p> {
    tables: &'p mut Tables,
    active: &'p Nodes,
    partials: &'p partials::Partials,
    adjoints: BTreeMap<Node, Memory>,
    /// The loop that is being finished one iteration at a time.
    fused: Option<fusion::Fused>,
    /// What the program begins with.
    opening: Vec<Stmt>,
}

impl Reverse<'_> {
    /// A cell for a variable or a cell, an array for an array, and the caller's buffer for an input.
    fn adjoint(&mut self, node: Node) -> Memory {
        if let Some(share) = self.share_of_sum(node) {
            return share;
        }
        *self.adjoints.entry(node).or_insert_with(|| match node {
            Node::Var(var) => self.tables.memory(self.tables[var].ty, MemoryKind::Cell),
            Node::Memory(memory) => {
                let info = self.tables[memory].clone();
                self.tables.memory(
                    info.ty,
                    info.path().cloned().map_or(info.kind, MemoryKind::Gradient),
                )
            }
        })
    }
}
