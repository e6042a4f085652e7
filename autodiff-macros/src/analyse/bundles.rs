//! A call is lent one shadow for each argument, so a closure's captures, or a reference in an `Option`
//! or a struct, are first copied into a *bundle*. This spares what it can of those copies.

use std::collections::BTreeMap;

use quote::quote;

use super::numbering::Numbering;
use crate::ir::{
    Arm, Block, Branch, Fetch, Flow, FlowKind, Form, Function, Place, Program, Relation,
    ShadowType, Step, Stmt, Ty, VarId, Vars,
};

pub fn spare_copies_into_bundles(program: &mut Program) {
    spare_copies(&mut program.function, &mut program.vars);
}

fn spare_copies(function: &mut Function, vars: &mut Vars) {
    for closure in function.body.closures_mut() {
        spare_copies(closure, vars);
    }
    let (numbering, mut edits) = (Numbering::of(function), Edits::default());
    let mut mentions: BTreeMap<VarId, Vec<usize>> = BTreeMap::new();
    for (position, stmt) in numbering.stmts.iter().enumerate() {
        for place in stmt.places() {
            mentions.entry(place.root).or_default().push(position);
        }
    }
    for (var, mentions) in mentions {
        if let Some(bundle) = Bundle::of(var, mentions, &numbering, vars) {
            bundle.spare_copies(function, vars, &mut edits);
        }
    }
    edits.apply(&mut function.body, &mut 0);
}

/// By position.
#[derive(Default)]
struct Edits {
    before: BTreeMap<usize, Vec<Stmt>>,
    instead: BTreeMap<usize, Vec<Stmt>>,
    after: BTreeMap<usize, Vec<Stmt>>,
}

impl Edits {
    fn apply(&mut self, block: &mut Block, position: &mut usize) {
        for mut stmt in std::mem::take(&mut block.stmts) {
            let own = *position;
            *position += 1;
            if !stmt.blocks().is_empty() {
                stmt.blocks_mut()
                    .into_iter()
                    .for_each(|inner| self.apply(inner, position));
            }
            block
                .stmts
                .extend(self.before.remove(&own).unwrap_or_default());
            block
                .stmts
                .extend(self.instead.remove(&own).unwrap_or_else(|| vec![stmt]));
            block
                .stmts
                .extend(self.after.remove(&own).unwrap_or_default());
        }
    }
}

struct Bundle<'b, 'a> {
    var: VarId,
    numbering: &'b Numbering<'a>,
    declared: usize,
    ty: &'a ShadowType,
    /// The copies that fill it.
    parts: Vec<(usize, &'a Flow)>,
    /// The other statements that mention it.
    users: Vec<usize>,
}

impl<'b, 'a> Bundle<'b, 'a> {
    fn of(
        var: VarId,
        mut mentions: Vec<usize>,
        numbering: &'b Numbering<'a>,
        vars: &Vars,
    ) -> Option<Self> {
        let declared = numbering.scopes.start(var)?;
        let Stmt::Declare(_, Some(ty)) = numbering.stmts[declared] else {
            return None;
        };
        mentions.dedup();
        let part = |&position: &usize| match numbering.stmts[position] {
            Stmt::Flow(flow) if flow.to.root == var && flow.kind == FlowKind::Copy => {
                let is_fixed = !flow.to.path.is_empty() && flow.to.reads().is_empty();
                let is_from_elsewhere = flow.from.as_ref().is_none_or(|from| from.root != var);
                (is_fixed && is_from_elsewhere).then_some((position, flow))
            }
            _ => None,
        };
        let parts: Vec<_> = mentions.iter().map_while(part).collect();
        let users = mentions.split_off(parts.len());
        let is_lent = users
            .iter()
            .any(|&user| matches!(numbering.stmts[user], Stmt::Call(_)));
        (is_lent && !vars[var].mutable).then_some(Bundle {
            var,
            numbering,
            declared,
            ty,
            parts,
            users,
        })
    }

    fn spare_copies(&self, function: &Function, vars: &mut Vars, edits: &mut Edits) {
        let mut outermost = None;
        let mut clearings = Vec::new();
        for &(position, flow) in &self.parts {
            let is_always_run = self.is_always_run(position);
            if is_always_run && self.is_large(flow, vars) {
                if let Some(repeat) = self.outermost_steady_loop(position, flow) {
                    fetch_once(position, flow, repeat, vars, edits);
                    outermost = Some(outermost.map_or(repeat, |other: usize| other.min(repeat)));
                } else {
                    self.lend_by_moving(position, flow, function, vars, edits);
                }
            }
            clearings.extend((!is_always_run).then(|| {
                Stmt::Flow(Flow {
                    from: None,
                    ..flow.clone()
                })
            }));
        }
        let Some(repeat) = outermost else { return };
        vars[self.var].is_refilled = true;
        edits
            .before
            .entry(repeat)
            .or_default()
            .insert(0, Stmt::Declare(self.var, None));
        clearings.insert(0, Stmt::Link(self.var, self.ty.clone()));
        edits.instead.insert(self.declared, clearings);
    }

    /// Whether the statement is in the block that declares the bundle.
    fn is_always_run(&self, position: usize) -> bool {
        self.numbering
            .around(position)
            .eq(self.numbering.around(self.declared))
    }

    fn is_large(&self, flow: &Flow, vars: &Vars) -> bool {
        let is_capture = matches!(self.ty, ShadowType::List(_));
        flow.from
            .as_ref()
            .is_some_and(|from| !from.ty(vars).is_float())
            && (is_capture || flow.to.is_large_reference(vars))
    }

    /// Whether anything may write this part once it is filled.
    fn is_written(&self, part: &Place) -> bool {
        let mut is_written = self
            .parts
            .iter()
            .filter(|(_, flow)| !matches!(flow.to.relation_to(part), Relation::Apart))
            .count()
            > 1;
        for &user in &self.users {
            let stmt = self.numbering.stmts[user];
            let mut note = |stmt: &Stmt| {
                is_written |= stmt
                    .accesses()
                    .1
                    .iter()
                    .any(|place| place.may_overlap(part))
            };
            // A closure writes only some of its captures.
            match stmt
                .closures()
                .find(|closure| closure.environment == Some(self.var))
            {
                Some(closure) => closure.body.walk(&mut note),
                None => note(stmt),
            }
        }
        is_written
    }

    /// The position of the outermost loop in whose every turn `flow` copies the same.
    fn outermost_steady_loop(&self, position: usize, flow: &Flow) -> Option<usize> {
        let (numbering, from) = (
            self.numbering,
            flow.from.as_ref().filter(|_| !self.is_written(&flow.to))?,
        );
        let is_steady = |body: &std::ops::Range<usize>| {
            let is_older = |var| numbering.scopes.start(var) < Some(body.start - 1);
            let mut written = numbering.stmts[body.clone()]
                .iter()
                .flat_map(|stmt| stmt.accesses().1);
            let mut around = numbering.around(position).filter(|at| body.contains(at));
            is_older(from.root)
                && from.reads().into_iter().all(is_older)
                && !written.any(|place| place.may_overlap(from))
                && !around.any(|at| numbering.stmts[at].is_checkpoint())
        };
        let mut bodies = numbering.loops_around(position).map(|(_, body)| body);
        bodies
            .find(|body| is_steady(body))
            .map(|body| body.start - 1)
    }

    /// Moves a capture in for the call and out again, which costs nothing for what a `Vec` holds.
    fn lend_by_moving(
        &self,
        position: usize,
        flow: &Flow,
        function: &Function,
        vars: &Vars,
        edits: &mut Edits,
    ) {
        let (ShadowType::List(types), Some(from), Some(&call)) =
            (self.ty, &flow.from, self.users.first())
        else {
            return;
        };
        let is_same_type = match &types[flow.to.path.len() - 1] {
            ShadowType::OfValue(value) if function.environment != Some(from.root) => {
                let is_slice = function
                    .params
                    .iter()
                    .any(|param| param.var == from.root && param.is_slice);
                from.path.is_empty()
                    && !is_slice
                    && crate::words::identifiers(value.clone()) == [vars[from.root].name.clone()]
            }
            // One capture of the closure around this one, and not a part of it.
            _ => {
                from.path.iter().position(|step| *step == Step::position(0))
                    == from.path.len().checked_sub(1)
            }
        };
        let meanwhile = &self.numbering.stmts[position + 1..=call];
        let is_wanted = |stmt: &&Stmt| {
            !stmt.exits().is_empty() || stmt.places().iter().any(|place| place.may_overlap(from))
        };
        if !is_same_type || !self.is_always_run(call) || meanwhile.iter().any(is_wanted) {
            return;
        }
        let moved = |to: &Place, from: &Place| {
            vec![Stmt::Flow(Flow {
                to: to.clone(),
                from: Some(from.clone()),
                kind: FlowKind::Move,
                fills: false,
                ..*flow
            })]
        };
        edits.instead.insert(position, moved(&flow.to, from));
        let after = edits.after.entry(call).or_default();
        after.extend(moved(from, &flow.to));
        let is_write_back = |user: &&usize| {
            matches!(self.numbering.stmts[**user], Stmt::Flow(Flow { from: Some(part), .. })
                if matches!(part.relation_to(&flow.to), Relation::Inside(_)))
        };
        for &back in self.users.iter().filter(is_write_back) {
            edits.instead.insert(back, Vec::new());
        }
    }
}

/// Has the first turn that needs it make the copy. Its transpose runs once all turns have run backward.
fn fetch_once(position: usize, flow: &Flow, repeat: usize, vars: &mut Vars, edits: &mut Edits) {
    let (is_due, flag) = (
        vars.generated("due", Ty::Discrete),
        vars.generated("fetched", Ty::Discrete),
    );
    let result = vars.generated("v", Ty::UNIT);
    (vars[is_due].mutable, vars[result].uses) = (true, Some(0));
    let block = Block {
        stmts: vec![Stmt::Flow(flow.clone())],
        tail: quote!(),
    };
    let arms = vec![Arm {
        flag,
        pattern: quote!(),
        block,
    }];
    let before = edits.before.entry(repeat).or_default();
    before.push(Stmt::define(is_due, quote!(true)));
    before.push(Stmt::Branch(Branch {
        result,
        form: Form::Fetched,
        arms,
    }));
    edits.instead.insert(
        position,
        vec![Stmt::Fetch(Fetch {
            flow: flow.clone(),
            is_due,
            flag,
        })],
    );
}
