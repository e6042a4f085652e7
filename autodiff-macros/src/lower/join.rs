//! Where paths meet: the value of a branch, a loop, a labelled block or a whole function.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use syn::{Error, Result, spanned::Spanned};

use super::{Hold, Lower, Shadow, Target, TargetKind, Value};
use crate::ir::{
    Arm, Branch, Form, Function, Int, Place, Plain, ShadowType, Step, Stmt, Ty, VarId,
};

pub struct Join {
    pub var: VarId,
    pub expected: Ty,
    /// Whether a derivative is copied into `var`.
    is_active: bool,
    /// A `&mut` cannot be copied, so the join remembers which of these it was.
    choices: Vec<Shadow>,
    selector: VarId,
    /// Whether it is also given a value that may be a `&mut` to a constant.
    is_partial: bool,
    /// Declared before the construct, to carry indices out of it.
    carriers: Vec<VarId>,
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

impl Lower<'_> {
    pub(super) fn open_join(&mut self, expected: Ty, span: Span) -> usize {
        let selector = self.temporary("which", Ty::Int, span);
        let var = self.temporary("v", expected.clone(), span);
        self.joins.push(Join {
            var,
            expected,
            is_active: false,
            choices: Vec::new(),
            selector,
            is_partial: false,
            carriers: Vec::new(),
        });
        self.joins.len() - 1
    }

    /// Hands `value` to a join. Returns the code that yields it.
    pub(super) fn yield_to(&mut self, join: usize, mut value: Value) -> TokenStream {
        let var = self.joins[join].var;
        self.vars[var].ty = self.vars[var].ty.clone().refined(&value.ty);
        self.use_up(&value);
        if !value.is_active() {
            self.joins[join].is_partial |= !value.ty.is_inert() && !value.code.is_empty();
            return value.code;
        }
        let is_reference = matches!(value.ty, Ty::Shared(_))
            || matches!(&value.ty, Ty::Optional(held) if matches!(**held, Ty::Shared(_)));
        if value.ty.has_exclusive() {
            value.shadow = self.with_writable_parts(&value);
        }
        if value.ty.has_exclusive() || self.is_accessor && is_reference {
            self.yield_choice(join, value.shadow);
            return value.code;
        }
        value = self.whole(value);
        let kind = value.flow_kind();
        self.flow_into(
            var.into(),
            &value.shadow,
            kind,
            value.writable && value.ty.has_unknown(),
            value.span(),
        );
        self.joins[join].is_active = true;
        value.code
    }

    fn yield_choice(&mut self, join: usize, shadow: Shadow) {
        let shadow = self.carry_out(join, shadow);
        self.joins[join].choices.push(shadow);
        let (selector, number) = (
            self.name(self.joins[join].selector),
            Literal::usize_unsuffixed(self.joins[join].choices.len()),
        );
        self.emit_plain(quote!(#selector = #number;));
    }

    /// The same shadow, in terms of variables that outlive the join's construct.
    fn carry_out(&mut self, join: usize, shadow: Shadow) -> Shadow {
        match shadow {
            Shadow::None => Shadow::None,
            Shadow::Parts(parts) => Shadow::Parts(
                parts
                    .into_iter()
                    .map(|(step, part)| (step, self.carry_out(join, part)))
                    .collect(),
            ),
            Shadow::Choice(which, choices) => {
                let carrier = self.carry(join, which);
                if let Some((_, lenders)) = self.partial_choices.iter().find(|it| it.0 == which) {
                    self.partial_choices.push((carrier, lenders.clone()));
                }
                let carried = |choice| self.carry_out(join, choice);
                Shadow::Choice(carrier, choices.into_iter().map(carried).collect())
            }
            Shadow::At(Place { root, path }) => {
                let mut carry_step = |step| {
                    let mut carried =
                        |int: Int| int.replace(&mut |var| Int::Var(self.carry(join, var)));
                    match step {
                        Step::Index(index) => Step::Index(carried(index)),
                        Step::Range(start, len) => Step::Range(carried(start), carried(len)),
                        Step::Located(locator) if locator > self.joins[join].var => {
                            self.vars[locator].mutable = true;
                            self.joins.iter_mut().for_each(|open| {
                                open.carriers.retain(|carrier| *carrier != locator)
                            });
                            self.joins[join].carriers.push(locator);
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

    fn carry(&mut self, join: usize, inner: VarId) -> VarId {
        if inner < self.joins[join].var || self.vars[inner].source.is_some() {
            return inner;
        }
        let carrier = self.temporary("i", Ty::Int, Span::call_site());
        let (name, value) = (
            self.name(carrier),
            Int::Var(inner).code(&self.vars, Span::call_site()),
        );
        self.emit_plain(quote!(#name = #value;));
        self.joins[join].carriers.push(carrier);
        carrier
    }

    /// Emits the construct that `join` belongs to, and returns its value.
    pub(super) fn close_join(&mut self, join: usize, mut construct: Stmt) -> Value {
        let Join {
            var,
            is_active,
            selector,
            ..
        } = self.joins[join];
        let (mut choices, mut carriers) = (
            self.joins[join].choices.clone(),
            self.joins[join].carriers.clone(),
        );
        carriers.extend((!choices.is_empty()).then_some(selector));
        for &carrier in &carriers {
            let start = if self.vars[carrier].ty == Ty::Int {
                quote!(0usize)
            } else {
                quote!(::core::option::Option::None)
            };
            let name = self.name(carrier);
            let declaration = quote!(let mut #name = #start;);
            // A join inside this one may have carried the same locator part of the way.
            remove_within(&mut construct, &declaration.to_string());
            self.emit_plain(declaration);
        }
        if is_active {
            self.stmts.push(Stmt::Declare(var, None));
        }
        for place in choices.iter().flat_map(Shadow::places) {
            self.declare_before(&mut construct, place.root);
        }
        self.stmts.push(construct);
        if is_active {
            let name = self.name(var);
            self.stmts
                .push(Stmt::Link(var, ShadowType::OfValue(quote!(#name))));
        }
        if choices.is_empty() {
            return self.fresh_value(var, is_active);
        }
        self.stmts.push(Stmt::Plain(Plain {
            binds: carriers,
            ..Plain::default()
        }));
        if self.joins[join].is_partial && !self.is_accessor {
            self.partial_choices.push((selector, Vec::new()));
        }
        choices.extend(is_active.then_some(Shadow::At(var.into())));
        Value {
            shadow: Shadow::Choice(selector, choices),
            hold: Hold::Volatile,
            ..self.variable_value(var, false)
        }
    }

    /// Runs `body` as a labelled block that jumps of `kind` leave.
    pub(super) fn leavable(
        &mut self,
        kind: TargetKind,
        written_label: Option<syn::Lifetime>,
        (expected, span): (Ty, Span),
        body: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let (join, label) = (self.open_join(expected, span), self.names.label("done"));
        self.targets.push(Target {
            kind,
            written_label,
            label: label.clone(),
            next: label.clone(),
            join,
        });
        let (mut value, items) = (None, self.inner_items);
        let mut block = self.nested(|this| {
            value = Some(body(this)?);
            Ok(quote!())
        })?;
        self.targets.pop();
        let value = value.unwrap_or_else(Value::unit);
        let is_left = block.exits().contains(&&label);
        // Without a jump, an item or a variable to drop, a block adds nothing.
        let is_outermost = self.targets.is_empty() && kind == TargetKind::Function;
        let is_scope = self.inner_items > items || self.may_need_drop(self.joins[join].var);
        if !is_left && (is_outermost || !is_scope) {
            self.stmts.append(&mut block.stmts);
            return Ok(value);
        }
        let outer = std::mem::replace(&mut self.stmts, block.stmts);
        block.tail = self.yield_to(join, value);
        block.stmts = std::mem::replace(&mut self.stmts, outer);
        let arm = Arm {
            flag: self.temporary("took", Ty::Discrete, span),
            pattern: quote!(),
            block,
        };
        let form = Form::Block(is_left.then_some(label));
        Ok(self.close_join(
            join,
            Stmt::Branch(Branch {
                result: self.joins[join].var,
                form,
                arms: vec![arm],
            }),
        ))
    }

    /// Whether a variable declared after `first` could be a guard or a handle, whose drop matters.
    fn may_need_drop(&self, first: VarId) -> bool {
        self.may_be_guard.is_some_and(|guard| guard > first)
    }

    /// Runs `body` as that of a function or closure.
    pub(super) fn returning(
        &mut self,
        expected: Ty,
        span: Span,
        body: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        // What a closure does to its own variables is no change under it.
        let replaced = self.replaced.len();
        let value = self.leavable(TargetKind::Function, None, (expected, span), body);
        self.replaced.truncate(replaced);
        value
    }

    /// Puts a function's result in a variable with a shadow of its own.
    pub(super) fn own_result(&mut self, value: Value, ty: Option<&syn::Type>) -> VarId {
        if let (Some(var), Some(ty), true) = (value.var, ty, value.fresh) {
            self.vars[var].annotation.get_or_insert_with(|| ty.clone());
            self.vars[var].ty = self.ty(ty).refined(&value.ty);
            if value.is_active() {
                if self.is_unmentioned_since_defined(var) {
                    let name = self.names.result(self.name(var).span());
                    self.rename(var, name);
                }
                return var;
            }
        }
        let name = self.names.result(value.span());
        let result = self.vars.add(
            name,
            ty.map_or(Ty::Unknown, |ty| self.ty(ty)).refined(&value.ty),
        );
        self.vars[result].annotation = ty.cloned();
        // A body that ends in a statement gives `()`, or else does not end.
        let is_unit = ty.is_none_or(|ty| self.ty(ty) == Ty::UNIT);
        let code = if !value.code.is_empty() {
            value.code.clone()
        } else if is_unit {
            quote!(())
        } else {
            quote!(__rt::never())
        };
        self.stmts.push(Stmt::define(result, code));
        self.give_shadow(result, &value);
        result
    }

    /// Lowers a function that returns a reference, to the shadow of that.
    pub(super) fn reference_returned(&mut self, body: &syn::Block) -> Result<(Function, Shadow)> {
        self.is_accessor = true;
        let (params, stmts, output) = (
            self.parameters()?,
            self.hoist_items(body),
            &self.signature.output,
        );
        let value = self.returning(self.ty(output), body.span(), |this| {
            this.statements(&stmts, &Ty::Unknown)
        })?;
        // A temporary takes the function's type, so that what it is made of is coerced.
        if let Some(var) = value
            .var
            .filter(|var| !self.vars[*var].is_named && !self.parameters.contains(var))
        {
            self.vars[var]
                .annotation
                .get_or_insert_with(|| output.clone());
        }
        let result = self.temporary("result", Ty::Unknown, value.span());
        self.vars[result].annotation = Some(output.clone());
        self.stmts.push(Stmt::define(result, value.code));
        let function = Function {
            params,
            environment: None,
            body: self.finish_body(),
            result,
        };
        Ok((function, value.shadow))
    }

    /// Lowers a function that returns a `&mut` or is an `Index` impl, to the places that it may return.
    pub(super) fn accessor(
        &mut self,
        body: &syn::Block,
    ) -> Result<(Function, Option<VarId>, Vec<Place>)> {
        let (function, shadow) = self.reference_returned(body)?;
        let (selector, choices) = match shadow {
            Shadow::Choice(selector, choices) => (Some(selector), choices),
            single => (None, vec![single]),
        };
        let is_in_parameter =
            |place: &Place| function.params.iter().any(|param| param.var == place.root);
        let in_parameter = |choice| match choice {
            Shadow::At(place) if is_in_parameter(&place) => Some(place),
            _ => None,
        };
        let places: Option<Vec<_>> = choices.into_iter().map(in_parameter).collect();
        let changes = function.body.any(|stmt| {
            matches!(stmt, Stmt::Flow(_)) && stmt.accesses().1.into_iter().any(is_in_parameter)
        });
        let Some(places) = places.filter(|_| !changes) else {
            let message = "#[differentiate] can follow a returned `&mut` or an `Index` impl only if it picks a field or an \
                element of a parameter and changes nothing: return an index or a value instead";
            return Err(Error::new_spanned(&self.signature.output, message));
        };
        Ok((function, selector, places))
    }
}
