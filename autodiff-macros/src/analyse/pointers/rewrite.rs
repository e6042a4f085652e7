//! Replacing each statement that goes through pointers by one for each way in which they may point.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Result};

use super::registers::{Address, Registers, patterns};
use super::table::{Sort, Table};
use crate::analyse::numbering::Scopes;
use crate::ir::{
    ArgValue, Arm, Block, Branch, Call, Flow, FlowKind, Form, Function, Locate, Locator, Place,
    Relation, Scalar, ShadowType, Step, Stmt, Ty, VarId, Vars, target_of,
};

pub fn rewrite(
    function: &mut Function,
    vars: &mut Vars,
    table: &Table,
    scopes: &Scopes,
) -> Result<()> {
    let mut rewriter = Rewriter {
        table,
        scopes,
        vars,
        registers: BTreeMap::new(),
        known: BTreeMap::new(),
        position: 0,
    };
    let mut stmts = Vec::new();
    for id in rewriter.carried(function) {
        let registers = Registers::new(&table.pointers[id], rewriter.vars);
        stmts.push(registers.declare(rewriter.vars));
        rewriter.registers.insert(id, registers);
    }
    rewriter.block(&mut function.body)?;
    function.body.stmts.splice(..0, stmts);
    vars.forget_aliases(|place| table.near(place).next().is_some());
    Ok(())
}

struct Rewriter<'r> {
    table: &'r Table,
    scopes: &'r Scopes,
    vars: &'r mut Vars,
    registers: BTreeMap<usize, Registers>,
    /// The pointers that have not moved since their address was last seen.
    known: BTreeMap<usize, Address>,
    /// That of the statement being rewritten.
    position: usize,
}

/// Writes the statement for one place of each address.
type Leaf<'l> = &'l dyn Fn(&[Option<Place>], Option<VarId>, &mut Vars) -> Block;

impl Rewriter<'_> {
    /// The pointers that move outside the block that declares them, or are used after it.
    fn carried(&self, function: &Function) -> BTreeSet<usize> {
        let (mut carried, mut position) = (BTreeSet::new(), 0);
        function.body.walk(&mut |stmt| {
            for block in stmt.blocks() {
                let (moved, declared) = (self.moved_in(block), declared_in(block));
                let is_outer =
                    |id: &usize| !declared.contains(&self.table.pointers[*id].place.root);
                carried.extend(moved.into_iter().filter(is_outer));
            }
            for place in stmt.places() {
                if self.scopes.has_ended(place.root, position) {
                    carried.extend(self.table.rooted_at(place.root));
                }
            }
            position += 1;
        });
        carried
    }

    fn moved_in(&self, block: &Block) -> BTreeSet<usize> {
        let mut moved = BTreeSet::new();
        block.walk(&mut |stmt| {
            if let Stmt::Flow(flow) = stmt {
                moved.extend(self.table.moved_by(flow).into_iter().map(|(id, _)| id));
                moved.extend(self.table.emptied_by(flow, self.vars));
            }
        });
        moved
    }

    fn block(&mut self, block: &mut Block) -> Result<()> {
        let mut out = Vec::new();
        for stmt in std::mem::take(&mut block.stmts) {
            let is_compound = !stmt.blocks().is_empty();
            match stmt {
                Stmt::Flow(flow) => self.flow(flow, &mut out)?,
                Stmt::Scalar(scalar) => self.scalar(scalar, &mut out)?,
                Stmt::Call(call) if self.table.trusted.contains(&self.position) => {
                    self.trusted_call(call, &mut out)?
                }
                Stmt::Call(call) => self.call(call, &mut out)?,
                Stmt::Declare(var, _) => {
                    for &id in self.table.rooted_at(var) {
                        self.point(id, Address::Known(None), &mut out);
                    }
                    out.push(stmt);
                }
                Stmt::Plain(mut assignment) => {
                    let target = assignment.assigns.take();
                    assignment.assigns =
                        target.and_then(|(place, left)| Some((self.written(place)?, left)));
                    out.push(Stmt::Plain(assignment));
                }
                _ if is_compound => self.compound(stmt, &mut out)?,
                _ => out.push(stmt),
            }
            self.position += usize::from(!is_compound);
        }
        block.stmts = out;
        Ok(())
    }

    /// The one place that an assignment to `place` writes, for a trace.
    fn written(&self, place: Place) -> Option<Place> {
        let Some((id, rest)) = self.table.holder(&place) else {
            return Some(place);
        };
        match self.known.get(&id)?.along(rest) {
            Address::Known(place) if self.table.sort == Sort::Exclusive => place,
            _ => None,
        }
    }

    fn compound(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        let (mut moved, mut mentioned) = (BTreeSet::new(), BTreeSet::new());
        for block in stmt.blocks() {
            moved.extend(self.moved_in(block));
            block.walk(&mut |inner| {
                let near = inner
                    .places()
                    .into_iter()
                    .flat_map(|place| self.table.near(place));
                mentioned.extend(near.map(|(id, _)| id));
            });
        }
        // What stays put is read once, so that a loop does not save it in every turn.
        for &id in mentioned.difference(&moved) {
            if self.registers.contains_key(&id) {
                self.address(id, out)?;
            }
        }
        self.known.retain(|id, _| !moved.contains(id));
        self.position += 1;
        let known = self.known.clone();
        for block in stmt.blocks_mut() {
            self.block(block)?;
            self.known.clone_from(&known);
        }
        out.push(stmt);
        Ok(())
    }

    fn point(&mut self, id: usize, address: Address, out: &mut Vec<Stmt>) {
        let registers = self.registers.get(&id);
        out.extend(registers.map(|registers| registers.store(&address, self.vars)));
        self.known.insert(id, address);
    }

    fn address(&mut self, id: usize, out: &mut Vec<Stmt>) -> Result<Address> {
        if let Some(known) = self.known.get(&id) {
            return Ok(known.clone());
        }
        let (scopes, position, pointer) = (self.scopes, self.position, &self.table.pointers[id]);
        // The borrow checker has seen to it that a `&mut` points to nothing that is gone or yet to come.
        let is_possible = |target: &Place| {
            let mut needed = target.locators().chain([target.root]);
            needed.all(|var| scopes.has_begun(var, position))
                && !scopes.has_ended(target.root, position)
        };
        let possible = pointer.targets.iter().filter(|target| is_possible(target));
        if possible
            .flat_map(Place::locators)
            .any(|locator| scopes.has_ended(locator, position))
        {
            return Err(too_far(pointer.place.root, self.vars));
        }
        let address = self.registers[&id].load(is_possible, self.vars, out);
        self.known.insert(id, address.clone());
        Ok(address)
    }

    fn resolve(&mut self, place: Option<&Place>, out: &mut Vec<Stmt>) -> Result<Address> {
        match place.and_then(|place| self.table.holder(place)) {
            Some((id, rest)) => Ok(self.address(id, out)?.along(rest)),
            None => Ok(Address::Known(place.cloned())),
        }
    }

    fn flow(&mut self, flow: Flow, out: &mut Vec<Stmt>) -> Result<()> {
        let table = self.table;
        let mut moves = Vec::new();
        for (id, source) in table.moved_by(&flow) {
            moves.push((id, self.resolve(source.as_ref(), out)?));
        }
        let is_only_move = !moves.is_empty() && table.holder(&flow.to).is_some();
        if !is_only_move {
            // A pointer in what is copied needs its storage after all, unless it goes to another.
            for (id, rest) in flow.from.iter().flat_map(|from| table.within(from)) {
                if !rest.is_empty() && table.holder(&flow.to.clone().along(rest)).is_none() {
                    let (to, from) = (table.pointers[id].place.clone(), self.address(id, out)?);
                    let fetch = Flow {
                        kind: FlowKind::Copy,
                        fills: false,
                        ..flow.clone()
                    };
                    self.copy_between(&fetch, [Address::Known(Some(to)), from], out);
                }
            }
            self.copy(&flow, out)?;
        }
        for id in table.emptied_by(&flow, self.vars) {
            self.point(id, Address::Known(None), out);
        }
        for (id, address) in moves {
            self.point(id, address, out);
        }
        Ok(())
    }

    fn copy(&mut self, flow: &Flow, out: &mut Vec<Stmt>) -> Result<()> {
        let ends = [
            self.resolve(Some(&flow.to), out)?,
            self.resolve(flow.from.as_ref(), out)?,
        ];
        self.copy_between(flow, ends, out);
        Ok(())
    }

    fn copy_between(&mut self, flow: &Flow, ends: [Address; 2], out: &mut Vec<Stmt>) {
        let is_borrowed = self.table.sort == Sort::Shared
            && flow
                .from
                .as_ref()
                .is_some_and(|from| self.table.holder(from).is_some());
        let leaf = |places: &[Option<Place>], _, _: &mut Vars| {
            let stmt = match places {
                [None, Some(_)] => Some(Stmt::plain(lost_write(flow.span))),
                [None, None] => None,
                [Some(_), None] if flow.kind.accumulates() || flow.fills => None,
                [Some(to), from] => Some(Stmt::Flow(Flow {
                    to: to.clone(),
                    from: from.clone(),
                    kind: match flow.kind {
                        FlowKind::Move if is_borrowed => FlowKind::Copy,
                        kind => kind,
                    },
                    ..*flow
                })),
                _ => unreachable!("a flow has two ends"),
            };
            Block {
                stmts: stmt.into_iter().collect(),
                tail: quote!(),
            }
        };
        out.extend(self.choose(&ends, None, &leaf).stmts);
    }

    fn scalar(&mut self, mut scalar: Scalar, out: &mut Vec<Stmt>) -> Result<()> {
        for operand in &mut scalar.operands {
            if let Some(place) = operand.shadow.take() {
                operand.shadow = Some(self.number(place, &operand.code, scalar.span, out)?);
            }
        }
        out.push(Stmt::Scalar(scalar));
        Ok(())
    }

    /// One place that is known to be a number, with the derivative of the float `code`.
    fn number(
        &mut self,
        place: Place,
        code: &TokenStream,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<Place> {
        match self.resolve(Some(&place), out)? {
            Address::Known(Some(only)) if only == place || only.ty(self.vars).is_float() => {
                return Ok(only);
            }
            _ => {}
        }
        let ty = place.ty(self.vars).peeled().clone();
        let typed_by = (ty == Ty::Float(None)).then(|| ShadowType::OfValue(code.clone()));
        let chosen = self.vars.generated("chosen", ty);
        out.push(Stmt::Declare(chosen, typed_by));
        self.copy(&Flow::filling(chosen, place, FlowKind::Copy, span), out)?;
        Ok(chosen.into())
    }

    fn trusted_call(&mut self, call: Call, out: &mut Vec<Stmt>) -> Result<()> {
        let ArgValue::Plain(receiver) = &call.args[0].value else {
            return self.call(call, out);
        };
        let (span, target) = (call.span, target_of(receiver, call.span));
        let before = self.vars.generated("target", Ty::Discrete);
        out.push(Stmt::define(before, target.clone()));
        self.call(call, out)?;
        let before = &self.vars[before].name;
        out.push(Stmt::plain(
            quote_spanned!(span=> #before.confirm(#target);),
        ));
        Ok(())
    }

    fn call(&mut self, call: Call, out: &mut Vec<Stmt>) -> Result<()> {
        let (table, mut addresses, mut passings) = (self.table, Vec::new(), Vec::new());
        for arg in &call.args {
            let near = arg.shadow.iter().flat_map(|place| table.near(place)).next();
            let (address, passing) = match near {
                Some((id, Relation::Around(_))) => (self.address(id, out)?, Passing::InOption),
                Some(_) if arg.written && table.sort == Sort::Shared => {
                    (self.resolve(arg.shadow.as_ref(), out)?, Passing::Copied)
                }
                _ => (self.resolve(arg.shadow.as_ref(), out)?, Passing::Direct),
            };
            addresses.push(address);
            passings.push(passing);
        }
        let leaf = |places: &[Option<Place>], result: Option<VarId>, vars: &mut Vars| {
            let call = Call {
                result: result.unwrap_or(call.result),
                ..call.clone()
            };
            Block {
                stmts: lending(call, places, &passings, vars),
                tail: quote!(),
            }
        };
        let result = Some((call.result, call.span));
        let Some(getter) = table.getters.get(&call.result) else {
            out.extend(self.choose(&addresses, result, &leaf).stmts);
            return Ok(());
        };
        out.push(Stmt::Locate(Locate {
            locator: getter.lens,
            by: Locator::View(getter.view.clone()),
        }));
        let blocks = [
            (quote!(0), self.arm(&addresses, result, &leaf)),
            (
                quote!(_),
                Block {
                    stmts: Vec::new(),
                    tail: getter.plain.clone(),
                },
            ),
        ];
        let arms = blocks.map(|(pattern, block)| Arm {
            flag: self.vars.generated("took", Ty::Discrete),
            pattern,
            block,
        });
        out.extend(
            self.branch(getter.view.found, arms.into(), Some(call.result))
                .stmts,
        );
        let viewed = self.resolve(Some(&getter.target), out)?;
        let address = viewed.if_found(getter.view.found, getter.place.clone(), self.vars, out);
        self.point(table.rooted_at(call.result)[0], address, out);
        Ok(())
    }

    /// A `match` on each address that is chosen at run time. `result` is what the statement defines.
    fn choose(
        &mut self,
        addresses: &[Address],
        result: Option<(VarId, Span)>,
        leaf: Leaf,
    ) -> Block {
        let mut places = Vec::new();
        for address in addresses {
            let (which, choices) = match address {
                Address::Known(place) => {
                    places.push(place.clone());
                    continue;
                }
                Address::Chosen(which, choices) => (*which, choices),
            };
            let mut arms = Vec::new();
            for ((number, _), pattern) in choices.iter().zip(patterns(choices)) {
                let given: Vec<_> = addresses
                    .iter()
                    .map(|address| address.given(which, *number))
                    .collect();
                arms.push(Arm {
                    flag: self.vars.generated("took", Ty::Discrete),
                    pattern,
                    block: self.arm(&given, result, leaf),
                });
            }
            return self.branch(which, arms, result.map(|(var, _)| var));
        }
        leaf(&places, result.map(|(var, _)| var), self.vars)
    }

    fn arm(&mut self, addresses: &[Address], result: Option<(VarId, Span)>, leaf: Leaf) -> Block {
        let Some((result, span)) = result else {
            return self.choose(addresses, None, leaf);
        };
        let own = self.vars.generated("result", self.vars[result].ty.clone());
        self.vars[own].annotation = self.vars[result].annotation.clone();
        let mut block = self.choose(addresses, Some((own, span)), leaf);
        if block.stmts.iter().any(|stmt| stmt.declares() == Some(own)) {
            block.stmts.push(Stmt::Flow(Flow::filling(
                result,
                own.into(),
                FlowKind::Move,
                span,
            )));
            block.tail = self.vars[own].name.to_token_stream();
        }
        block
    }

    fn branch(&mut self, which: VarId, arms: Vec<Arm>, result: Option<VarId>) -> Block {
        let form = Form::Match(self.vars[which].name.to_token_stream());
        let stmts = match result {
            Some(result) => vec![
                Stmt::Declare(result, None),
                Stmt::Branch(Branch { result, form, arms }),
                Stmt::Link(
                    result,
                    ShadowType::OfValue(self.vars[result].name.to_token_stream()),
                ),
            ],
            None => {
                let result = self.vars.generated("v", Ty::UNIT);
                self.vars[result].uses = Some(0);
                vec![Stmt::Branch(Branch { result, form, arms })]
            }
        };
        Block {
            stmts,
            tail: quote!(),
        }
    }
}

/// How an argument that has to do with a pointer gets its shadow.
enum Passing {
    Direct,
    /// The callee may write it, so the target is copied into the pointer's own storage.
    Copied,
    /// The target is what an `Option` holds.
    InOption,
}

/// `call`, with its arguments' pointers at `targets`.
fn lending(
    mut call: Call,
    targets: &[Option<Place>],
    passings: &[Passing],
    vars: &mut Vars,
) -> Vec<Stmt> {
    let (mut stmts, span) = (Vec::new(), call.span);
    for ((arg, target), passing) in call.args.iter_mut().zip(targets).zip(passings) {
        let copy = |to: Place| {
            Stmt::Flow(Flow {
                to,
                from: target.clone(),
                kind: FlowKind::Copy,
                checked: false,
                fills: false,
                span,
            })
        };
        match (passing, &arg.shadow, &arg.value) {
            (Passing::Copied, Some(own), _) => {
                stmts.extend((*target != arg.shadow).then(|| copy(own.clone())))
            }
            (Passing::InOption, Some(own), ArgValue::Plain(code)) if target.is_some() => {
                let option = vars.generated("option", own.ty(vars));
                vars[option].references.push(vec![Step::PAYLOAD]);
                stmts.push(Stmt::Declare(
                    option,
                    Some(ShadowType::OfValue(code.clone())),
                ));
                stmts.push(copy(Place::from(option).then(Step::PAYLOAD)));
                arg.shadow = Some(option.into());
            }
            (_, Some(_), _) if arg.written && target.is_none() => {
                return vec![Stmt::plain(lost_write(span))];
            }
            _ => arg.shadow = target.clone(),
        }
    }
    stmts.push(Stmt::Call(call));
    stmts
}

fn declared_in(block: &Block) -> BTreeSet<VarId> {
    let mut declared = BTreeSet::new();
    block.walk(&mut |stmt| declared.extend(stmt.declares()));
    declared
}

fn lost_write(span: Span) -> TokenStream {
    let message = "#[differentiate] would lose the derivative of what is written here, as the `&mut` points to a constant";
    quote_spanned!(span=> ::core::panic!(#message);)
}

pub fn too_far(pointer: VarId, vars: &Vars) -> Error {
    let message = "#[differentiate] cannot follow this `&mut` to all that it is pointed at: \
        keep an index, or bind a new reference with `let`";
    Error::new(vars[pointer].name.span(), message)
}
