//! Lowering kept what the inputs can reach; this drops what cannot reach an output.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Block, Function, Locator, Place, Program, ShadowType, Stmt, VarId, Vars};

pub fn prune(program: &mut Program) {
    let mut graph = Graph::default();
    graph.add_function(&program.function);
    program
        .function
        .body
        .walk_with_closures(&mut |stmt| graph.add(stmt, &program.vars));
    remove_useless(&mut program.function.body, &graph.reachable());
}

/// In a function that returns a reference, only the way to the returned places matters.
pub fn keep_only_paths<'p>(program: &mut Program, places: impl IntoIterator<Item = &'p Place>) {
    let mut useful: BTreeSet<_> = places.into_iter().flat_map(Place::locators).collect();
    // One that leaves a branch is declared before it, and needs a value to have a type.
    program.function.body.walk(&mut |stmt| {
        if let Stmt::Locate(locate) = stmt
            && program.vars[locate.locator].mutable
        {
            useful.insert(locate.locator);
        }
    });
    remove_useless(&mut program.function.body, &useful);
}

/// Which shadows and locators each shadow is computed from.
#[derive(Default)]
struct Graph {
    outputs: Vec<VarId>,
    sources: BTreeMap<VarId, Vec<VarId>>,
}

impl Graph {
    fn add_function(&mut self, function: &Function) {
        let written = function
            .params
            .iter()
            .filter(|param| param.written)
            .map(|param| param.var);
        self.outputs
            .extend(written.chain(function.environment).chain([function.result]));
    }

    fn add(&mut self, stmt: &Stmt, vars: &Vars) {
        stmt.closures()
            .for_each(|closure| self.add_function(closure));
        let (result, is_required) = match stmt {
            Stmt::Flow(flow) => (flow.to.root, flow.checked),
            Stmt::Scalar(scalar) => (scalar.result, false),
            Stmt::Call(call) => (call.result, call.as_plain.is_none()),
            Stmt::Locate(locate) => (
                locate.locator,
                vars[locate.locator].mutable || matches!(locate.by, Locator::Accessor { .. }),
            ),
            Stmt::Declare(var, Some(ty)) => {
                return self.sources.entry(*var).or_default().extend(shadows_in(ty));
            }
            _ => return,
        };
        let mentioned = stmt
            .places()
            .into_iter()
            .flat_map(|place| place.reads().into_iter().chain([place.root]));
        self.sources.entry(result).or_default().extend(mentioned);
        self.outputs.extend(is_required.then_some(result));
    }

    fn reachable(mut self) -> BTreeSet<VarId> {
        let mut useful = BTreeSet::new();
        while let Some(var) = self.outputs.pop() {
            if useful.insert(var) {
                self.outputs
                    .extend(self.sources.remove(&var).unwrap_or_default());
            }
        }
        useful
    }
}

fn shadows_in(ty: &ShadowType) -> Vec<VarId> {
    match ty {
        ShadowType::OfValue(_) => Vec::new(),
        ShadowType::OfShadow(place) => vec![place.root],
        ShadowType::List(types) => types.iter().flat_map(shadows_in).collect(),
    }
}

fn remove_useless(block: &mut Block, useful: &BTreeSet<VarId>) {
    let keep = |mut stmt: Stmt| match stmt {
        Stmt::Declare(var, _) | Stmt::Link(var, _) if !useful.contains(&var) => None,
        // A pointer may take the shadow's place later, so the first answer stands.
        Stmt::Plain(ref mut plain) if let Some(var) = plain.guards => {
            plain.guards = None;
            useful.contains(&var).then_some(stmt)
        }
        Stmt::Flow(flow) if !useful.contains(&flow.to.root) => None,
        Stmt::Locate(locate)
            if !useful.contains(&locate.locator) && matches!(locate.by, Locator::Index { .. }) =>
        {
            None
        }
        Stmt::Scalar(scalar) if !useful.contains(&scalar.result) => {
            Some(Stmt::define(scalar.result, scalar.code))
        }
        Stmt::Call(call) if !useful.contains(&call.result) && call.as_plain.is_some() => {
            Some(Stmt::define(call.result, call.as_plain?))
        }
        _ => {
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| remove_useless(inner, useful));
            Some(stmt)
        }
    };
    block.stmts = std::mem::take(&mut block.stmts)
        .into_iter()
        .filter_map(keep)
        .collect();
}
