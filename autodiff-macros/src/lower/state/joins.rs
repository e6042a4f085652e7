//! Where paths meet: the value of a branch, a loop, a labelled block or a whole function.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use syn::Lifetime;

use super::findings::Findings;
use crate::ir::{
    Arm, Branch, Flow, FlowKind, Form, Int, Place, Plain, ShadowType, Step, Stmt, Ty, VarId,
};
use crate::lower::builder::code::Builder;
use crate::lower::model::scope::Variable;
use crate::lower::model::value::{Goal, Hold, Shadow, Value};

/// What a jump can leave.
pub struct Target {
    pub kind: TargetKind,
    pub written_label: Option<Lifetime>,
    pub label: Lifetime,
    /// Where `continue` goes: an iterator chain can be several loops.
    pub next: Lifetime,
    pub join: JoinId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TargetKind {
    Function,
    Loop,
    Block,
}

pub struct Join {
    pub var: VarId,
    pub expected: Ty,
    /// Whether a derivative is copied into `var`.
    is_active: bool,
    /// A `&mut` cannot be copied, so the join remembers which of these it was.
    choices: Vec<Shadow>,
    selector: VarId,
    /// Whether it is also given a value that may be, or hold, a `&mut` to a constant.
    is_partial: bool,
    /// Declared before the construct, to carry indices out of it.
    carriers: Vec<VarId>,
}

#[derive(Clone, Copy)]
pub struct JoinId(usize);

pub struct Joins {
    goal: Goal,
    all: Vec<Join>,
    /// The selectors of the choices of a `&mut` that may fall on a constant, with what that may lie in.
    partial_choices: Vec<(VarId, Vec<Rc<Variable>>)>,
}

impl Index<JoinId> for Joins {
    type Output = Join;

    fn index(&self, join: JoinId) -> &Join {
        &self.all[join.0]
    }
}

impl IndexMut<JoinId> for Joins {
    fn index_mut(&mut self, join: JoinId) -> &mut Join {
        &mut self.all[join.0]
    }
}

fn remove_within(stmt: &mut Stmt, code: &str) {
    for block in stmt.blocks_mut() {
        let is_it =
            |stmt: &Stmt| matches!(stmt, Stmt::Plain(plain) if plain.code.to_string() == code);
        block.stmts.retain(|inner| !is_it(inner));
        block
            .stmts
            .iter_mut()
            .for_each(|inner| remove_within(inner, code));
    }
}

impl Joins {
    pub fn new(goal: Goal) -> Joins {
        Joins {
            goal,
            all: Vec::new(),
            partial_choices: Vec::new(),
        }
    }

    pub fn open(&mut self, ir: &mut Builder, expected: Ty, span: Span) -> JoinId {
        let selector = ir.temporary("which", Ty::Int, span);
        let var = ir.temporary("v", expected.clone(), span);
        self.all.push(Join {
            var,
            expected,
            is_active: false,
            choices: Vec::new(),
            selector,
            is_partial: false,
            carriers: Vec::new(),
        });
        JoinId(self.all.len() - 1)
    }

    /// Hands `value` to a join. Returns the code that yields it.
    pub fn yield_to(&mut self, ir: &mut Builder, join: JoinId, mut value: Value) -> TokenStream {
        let var = self[join].var;
        ir.vars[var].ty = ir.vars[var].ty.clone().refined(&value.ty);
        ir.use_up(&value);
        if !value.is_active() {
            self[join].is_partial |= !value.ty.is_inert() && !value.code.is_empty();
            return value.code;
        }
        let is_reference = matches!(value.ty, Ty::Shared(_))
            || matches!(&value.ty, Ty::Optional(held) if matches!(**held, Ty::Shared(_)));
        if value.ty.has_exclusive() {
            value.shadow = ir.with_writable_parts(&value);
            self[join].is_partial |= borrows_constant(&value.ty, &value.shadow);
        }
        if value.ty.has_exclusive() || self.goal == Goal::Place && is_reference {
            self.yield_choice(ir, join, value.shadow);
            return value.code;
        }
        value = ir.whole(value);
        let kind = value.flow_kind();
        let checked = ir.may_hold_borrow(&value);
        ir.flow_into(var.into(), &value.shadow, kind, checked, value.span());
        self[join].is_active = true;
        value.code
    }

    fn yield_choice(&mut self, ir: &mut Builder, join: JoinId, shadow: Shadow) {
        let shadow = self.carry_out(ir, join, shadow);
        self[join].choices.push(shadow);
        let (selector, number) = (
            ir.name(self[join].selector),
            Literal::usize_unsuffixed(self[join].choices.len()),
        );
        ir.emit_plain(quote!(#selector = #number;));
    }

    /// The same shadow, in terms of variables that outlive the join's construct.
    fn carry_out(&mut self, ir: &mut Builder, join: JoinId, shadow: Shadow) -> Shadow {
        match shadow {
            Shadow::None => Shadow::None,
            Shadow::Parts(parts) => Shadow::Parts(
                parts
                    .into_iter()
                    .map(|(step, part)| (step, self.carry_out(ir, join, part)))
                    .collect(),
            ),
            Shadow::Choice(which, choices) => {
                let carrier = self.carry(ir, join, which);
                if let Some((_, lenders)) = self.partial_choices.iter().find(|it| it.0 == which) {
                    self.partial_choices.push((carrier, lenders.clone()));
                }
                let carried = |choice| self.carry_out(ir, join, choice);
                Shadow::Choice(carrier, choices.into_iter().map(carried).collect())
            }
            Shadow::At(Place { root, path }) => {
                let mut carry_step = |step| {
                    let mut carried =
                        |int: Int| int.replace(&mut |var| Int::Var(self.carry(ir, join, var)));
                    match step {
                        Step::Index(index) => Step::Index(carried(index)),
                        Step::Range(start, len) => Step::Range(carried(start), carried(len)),
                        Step::Located(locator) if locator > self[join].var => {
                            ir.vars[locator].mutable = true;
                            self.all.iter_mut().for_each(|open| {
                                open.carriers.retain(|carrier| *carrier != locator)
                            });
                            self[join].carriers.push(locator);
                            Step::Located(locator)
                        }
                        other => other,
                    }
                };
                Shadow::At(Place {
                    root,
                    path: path.into_iter().map(&mut carry_step).collect(),
                })
            }
        }
    }

    fn carry(&mut self, ir: &mut Builder, join: JoinId, inner: VarId) -> VarId {
        if inner < self[join].var || ir.vars[inner].source.is_some() {
            return inner;
        }
        let carrier = ir.temporary("i", Ty::Int, Span::call_site());
        let (name, value) = (
            ir.name(carrier),
            Int::Var(inner).code(&ir.vars, Span::call_site()),
        );
        ir.emit_plain(quote!(#name = #value;));
        self[join].carriers.push(carrier);
        carrier
    }

    /// Emits the construct that `join` belongs to, and returns its value.
    pub fn close(&mut self, ir: &mut Builder, join: JoinId, mut construct: Stmt) -> Value {
        let Join {
            var,
            is_active,
            selector,
            ..
        } = self[join];
        let (mut choices, mut carriers) = (self[join].choices.clone(), self[join].carriers.clone());
        carriers.extend((!choices.is_empty()).then_some(selector));
        for &carrier in &carriers {
            let start = if ir.vars[carrier].ty == Ty::Int {
                quote!(0usize)
            } else {
                quote!(::core::option::Option::None)
            };
            let name = ir.name(carrier);
            let declaration = quote!(let mut #name = #start;);
            // A join inside this one may have carried the same locator part of the way.
            remove_within(&mut construct, &declaration.to_string());
            ir.emit_plain(declaration);
        }
        if is_active {
            ir.stmts.push(Stmt::Declare(var, None));
        }
        for place in choices.iter().flat_map(Shadow::places) {
            self.declare_before(ir, &mut construct, place.root);
        }
        ir.stmts.push(construct);
        if is_active {
            let name = ir.name(var);
            ir.stmts
                .push(Stmt::Link(var, ShadowType::OfValue(quote!(#name))));
        }
        if choices.is_empty() {
            return ir.fresh_value(var, is_active);
        }
        ir.stmts.push(Stmt::Plain(Plain {
            binds: carriers,
            ..Plain::default()
        }));
        if self[join].is_partial && self.goal != Goal::Place {
            self.partial_choices.push((selector, Vec::new()));
        }
        let joined = ir.variable_value(var, false);
        if self.goal != Goal::Place {
            ir.complete_choices(&joined, &[], &mut choices);
        }
        choices.extend(is_active.then_some(Shadow::At(var.into())));
        Value {
            shadow: Shadow::Choice(selector, choices),
            hold: Hold::Volatile,
            ..joined
        }
    }

    /// The same for a branch.
    pub fn close_branch(
        &mut self,
        ir: &mut Builder,
        join: JoinId,
        form: Form,
        arms: Vec<Arm>,
    ) -> Value {
        let result = self[join].var;
        self.close(ir, join, Stmt::Branch(Branch { result, form, arms }))
    }

    /// Declares the shadow of `var` ahead of `construct` if that does, since it leaves beside a `&mut`.
    pub fn declare_before(&self, ir: &mut Builder, construct: &mut Stmt, var: VarId) {
        if self.goal != Goal::Place
            && ir.vars[var].pointer.is_none()
            && clear_instead(construct, var, ir.name(var).span())
        {
            ir.stmts.push(Stmt::Declare(var, None));
        }
    }

    /// The positions of its choices in `partial_choices`.
    fn partial_choices_in(&self, shadow: &Shadow) -> Vec<usize> {
        let position = |which| self.partial_choices.iter().position(|it| it.0 == which);
        selectors(shadow).into_iter().filter_map(position).collect()
    }

    /// Notes what a constant that was `chosen` may lie in.
    pub fn note_choice(&mut self, chosen: &Shadow, lenders: impl Fn() -> Vec<Rc<Variable>>) {
        for position in self.partial_choices_in(chosen) {
            self.partial_choices[position].1.extend(lenders());
        }
    }

    /// Has the next pass give the constants shadows. Returns whether a constant may be chosen.
    pub fn vary_choices(&self, target: &Shadow, findings: &mut Findings) -> bool {
        let positions = self.partial_choices_in(target);
        for &position in &positions {
            findings.vary_all(self.partial_choices[position].1.clone());
        }
        !positions.is_empty()
    }
}

/// Whether a `&mut` in a value of this type has no shadow.
fn borrows_constant(ty: &Ty, shadow: &Shadow) -> bool {
    let inside = |ty, step| borrows_constant(ty, &shadow.clone().then(&step));
    match ty {
        Ty::Tuple(fields) => (0..fields.len()).any(|i| inside(&fields[i], Step::position(i))),
        Ty::Optional(held) => inside(held, Step::PAYLOAD),
        _ => ty.has_exclusive() && !ty.is_inert() && matches!(shadow, Shadow::None),
    }
}

/// Replaces the declaration of a shadow by zeroing it, for each turn of a loop. Returns whether there was one.
fn clear_instead(construct: &mut Stmt, var: VarId, span: Span) -> bool {
    construct.blocks_mut().into_iter().any(|block| {
        let is_it = |stmt: &Stmt| matches!(stmt, Stmt::Declare(own, _) if *own == var);
        let Some(position) = block.stmts.iter().position(is_it) else {
            return block
                .stmts
                .iter_mut()
                .any(|inner| clear_instead(inner, var, span));
        };
        for stmt in &mut block.stmts {
            // The transpose of a flow that fills may read its adjoint late, after the clearing's has run.
            if let Stmt::Flow(flow) = stmt {
                flow.fills &= flow.to.root != var;
            }
        }
        let clearing = Stmt::Flow(Flow {
            to: var.into(),
            from: None,
            kind: FlowKind::Copy,
            checked: false,
            fills: false,
            span,
        });
        if let Stmt::Declare(_, Some(ty)) = std::mem::replace(&mut block.stmts[position], clearing)
        {
            block.stmts.insert(position, Stmt::Link(var, ty));
        }
        true
    })
}

fn selectors(shadow: &Shadow) -> Vec<VarId> {
    match shadow {
        Shadow::Choice(which, choices) => {
            let inner = choices.iter().flat_map(selectors);
            inner.chain([*which]).collect()
        }
        Shadow::Parts(parts) => parts.iter().flat_map(|(_, part)| selectors(part)).collect(),
        Shadow::None | Shadow::At(_) => Vec::new(),
    }
}
