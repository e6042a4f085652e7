//! Expressions: the dispatch on their kind, and the ones that build data.

use quote::{quote, quote_spanned};
use syn::{Expr, Result, Type, UnOp, spanned::Spanned};

use super::syntax::{bare, is_compound, is_place};
use super::temporary::is_only_references;
use super::value::Hold;
use super::{Lower, Shadow, Value, refuse};
use crate::ir::{FlowKind, Int, Place, ShadowType, Step, Stmt, Ty};

impl Lower<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Value> {
        self.expecting(expr, &Ty::Unknown)
    }

    /// Lowers an expression whose context tells something of its type.
    pub(super) fn expecting(&mut self, expr: &Expr, expected: &Ty) -> Result<Value> {
        let is_target = std::mem::replace(&mut self.is_target, false);
        let value = self.deeper(
            || expr.span(),
            |this| {
                let expr = bare(expr);
                if is_place(expr) {
                    return this.read(expr);
                }
                let changes = this.changes_by(expr);
                let value = this.computed(expr, expected);
                this.replaced.extend(changes);
                value
            },
        );
        self.is_target = is_target;
        value
    }

    fn computed(&mut self, expr: &Expr, expected: &Ty) -> Result<Value> {
        if !self.is_active(expr) {
            return Ok(self.plain(expr));
        }
        let ty = expected.clone().refined(&self.infer(expr));
        if ty.is_inert() && ty != Ty::UNIT && self.only_observes(expr) {
            return Ok(self.observed(expr));
        }
        let value = self.active(expr, expected)?;
        self.note_choice(expr, &value.shadow);
        let is_view = matches!(expr, Expr::MethodCall(_) | Expr::Try(_));
        let value = match is_view && !is_only_references(&value.ty) {
            true => self.as_copied(value),
            false => value,
        };
        Ok(self.check_text_reader(expr, value))
    }

    /// Lowers an expression in a position that no derivative passes: an index, a condition.
    pub(super) fn discard_derivative(&mut self, expr: &Expr) -> Result<Value> {
        Ok(self.expecting(expr, &Ty::Discrete)?.constant())
    }

    fn active(&mut self, expr: &Expr, expected: &Ty) -> Result<Value> {
        match expr {
            _ if let Some(span) = super::checkpoint::mark(expr) => {
                self.marked(expr, expected, span)
            }
            Expr::Call(call) if let Some((path, work)) = self.as_checkpoint(call) => {
                self.checkpoint_call(path, work, expected)
            }
            Expr::Array(_) | Expr::Repeat(_) => self.sequence_literal(expr, None),
            Expr::Assign(assign) => self
                .assign(&assign.left, &assign.right)
                .map(|()| Value::unit()),
            Expr::Binary(binary) if is_compound(&binary.op) => {
                self.compound(binary).map(|()| Value::unit())
            }
            Expr::Binary(binary) => self.binary(binary, expected),
            Expr::Block(block) => self.block(&block.block, block.label.as_ref(), expected),
            Expr::Break(_) | Expr::Return(_) => self.jump(expr),
            Expr::Call(call) if super::parallel::names_rayon(&call.func) => {
                self.rayon_function(call)
            }
            Expr::Call(call) => self.call(call, expected),
            Expr::Cast(cast) => self.cast(cast),
            Expr::ForLoop(repeat) => self.for_loop(repeat),
            Expr::If(choice) => self.branch(choice, expected),
            Expr::Loop(repeat) => self.endless_loop(repeat),
            Expr::Macro(call) => self.macro_call(expr, &call.mac),
            Expr::Match(choice) => self.matching(choice, expected),
            Expr::MethodCall(call) if super::parallel::is_rayons(call) => {
                self.parallel_chain(call, expected)
            }
            Expr::MethodCall(call) => self.method_call(call, expected),
            Expr::Range(range) => self.range(range),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Try(attempt) => {
                let held = self.expr(&attempt.expr)?;
                self.template(
                    quote_spanned!(attempt.question_token.span=> __view!(held?, held[0])),
                    [("held", held.into())],
                )
            }
            Expr::Tuple(tuple) => self.operands(&tuple.elems).map(|fields| self.tuple(fields)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => self.negate(unary, expected),
            Expr::Unary(unary) => {
                let (op, operand) = (unary.op, self.discard_derivative(&unary.expr)?.code);
                Ok(self.evaluate(quote!(__rt::discrete(#op #operand)), Ty::Unknown))
            }
            Expr::While(repeat) => self.while_loop(repeat),
            Expr::Closure(_) => Err(refuse(
                expr,
                "into a closure that is stored or returned",
                "bind the closure with `let` and call it, or pass it straight to a #[differentiate] function",
            )),
            Expr::Unsafe(block) => {
                let mentions = |stmt: &&syn::Stmt| self.is_active(&syn::parse_quote!({ #stmt }));
                let culprit = block.block.stmts.iter().find(mentions);
                Err(refuse(
                    culprit,
                    "through `unsafe`",
                    "use safe code, or give the function a #[derivative] rule",
                ))
            }
            _ => Err(refuse(
                expr,
                "through this kind of expression",
                "wrap the value in `detach(..)` if it is a constant here",
            )),
        }
    }

    /// Lowers expressions from left to right, so that none is changed by a later one.
    pub(super) fn operands<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Value>> {
        let exprs: Vec<&Expr> = exprs.into_iter().collect();
        let mut values = Vec::new();
        for (position, expr) in exprs.iter().enumerate() {
            let value = self.expr(expr)?;
            values.push(self.before(value, &exprs[position + 1..]));
        }
        Ok(values)
    }

    /// Reads `value` now if one of the `later` expressions may change it.
    pub(super) fn before(&mut self, value: Value, later: &[&Expr]) -> Value {
        let value = self.before_repointing(value, later);
        if self.is_behind_hidden_borrow(&value, later) {
            return self.keep(value);
        }
        let is_steady = value.hold == Hold::Frozen && !value.writable || value.ty.has_exclusive();
        let may_change = |expr: &&Expr| {
            self.may_write(expr)
                || self.may_borrow_unseen(&value, expr)
                || value.ty.references() == 0 && self.may_change_unseen(&value, expr)
        };
        if is_steady || !later.iter().any(may_change) {
            value
        } else {
            self.keep(value)
        }
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Result<Value> {
        let (target, ty) = (&cast.ty, self.ty(&cast.ty));
        if let Type::Ptr(_) = **target {
            return Err(refuse(
                cast,
                "through a raw pointer",
                "use references and indices",
            ));
        }
        let value = if ty.is_inert() {
            self.discard_derivative(&cast.expr)?
        } else {
            self.expr(&cast.expr)?
        };
        let code = &value.code;
        let code = quote_spanned!(cast.as_token.span=> #code as #target);
        let kind = if let Type::Reference(_) = **target {
            FlowKind::Copy
        } else {
            FlowKind::Convert
        };
        Ok(self.derived(code, ty, value, kind))
    }

    /// The result of `code`, whose derivative is that of `source`.
    pub(super) fn derived(
        &mut self,
        code: proc_macro2::TokenStream,
        ty: Ty,
        source: Value,
        kind: FlowKind,
    ) -> Value {
        let result = self.evaluate(code, ty);
        let Some(var) = result
            .var
            .filter(|_| source.is_active() && !result.ty.is_inert())
        else {
            return result;
        };
        self.stmts.push(Stmt::Declare(
            var,
            Some(ShadowType::OfValue(result.code.clone())),
        ));
        self.flow_into(var.into(), &source.shadow, kind, false, result.span());
        self.fresh_value(var, true)
    }

    pub(super) fn range(&mut self, range: &syn::ExprRange) -> Result<Value> {
        let mut bound = |bound: Option<&Expr>, later: Option<&Expr>| {
            let value = bound.map(|it| self.discard_derivative(it)).transpose()?;
            Ok::<_, syn::Error>(value.map(|value| self.before(value, later.as_slice()).code))
        };
        let (start, end) = (range.start.as_deref(), range.end.as_deref());
        let (start, limits, end) = (bound(start, end)?, range.limits, bound(end, None)?);
        Ok(self.evaluate(quote!(__rt::discrete(#start #limits #end)), Ty::Unknown))
    }

    /// `[a, b]` or `[a; n]`, inside `vec!` if its path is given.
    pub(super) fn sequence_literal(
        &mut self,
        contents: &Expr,
        vec: Option<&syn::Path>,
    ) -> Result<Value> {
        let span = contents.span();
        let vec = vec.map(|path| quote_spanned!(span=> #path!));
        let elements = match contents {
            Expr::Array(array) => self.operands(&array.elems)?,
            Expr::Repeat(repeat) => {
                let element = self.expr(&repeat.expr)?;
                let element = self.keep(element);
                if vec.is_some() {
                    self.confirm_cloning(&element, span);
                }
                let len = if vec.is_some() {
                    self.discard_derivative(&repeat.len)?.code
                } else {
                    self.verbatim(&repeat.len).code
                };
                let code = &element.code;
                let filled = self.evaluate(
                    quote_spanned!(span=> #vec [#code; #len]),
                    element.ty.clone().sequence(),
                );
                return self.repeat_shadow(filled, element);
            }
            other => return self.expr(other),
        };
        let ty = elements
            .iter()
            .fold(Ty::Unknown, |ty, element| ty.refined(&element.ty))
            .sequence();
        let codes = elements.iter().map(|element| &element.code);
        let code = quote_spanned!(span=> #vec [#(#codes),*]);
        let at = |(position, element): (usize, &Value)| {
            (vec![Step::Index(Int::Literal(position))], element.clone())
        };
        let parts: Vec<_> = elements.iter().enumerate().map(at).collect();
        Ok(self.copy(Value::aggregate(code, ty, &parts)))
    }

    fn repeat_shadow(&mut self, filled: Value, element: Value) -> Result<Value> {
        let Some(var) = filled.var.filter(|_| element.is_active()) else {
            return Ok(filled);
        };
        self.stmts.push(Stmt::Declare(
            var,
            Some(ShadowType::OfValue(filled.code.clone())),
        ));
        let filled = self.fresh_value(var, true);
        let fill = quote_spanned!(filled.span()=> for i in 0..filled.len() { __flow!(filled[i], element); });
        self.template(
            fill,
            [
                ("filled", filled.clone().into()),
                ("element", element.into()),
            ],
        )?;
        Ok(filled)
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Result<Value> {
        let mut values = self.operands(
            literal
                .fields
                .iter()
                .map(|field| &field.expr)
                .chain(literal.rest.as_deref()),
        )?;
        let base = literal.rest.as_ref().and_then(|_| values.pop());
        let (path, variant) = (&literal.path, super::pattern::variant_step(&literal.path));
        let (members, codes) = (
            literal.fields.iter().map(|field| &field.member),
            values.iter().map(|value| &value.code),
        );
        let rest = base.iter().map(|base| &base.code);
        let code = quote_spanned!(literal.span()=> #path { #(#members: #codes,)* #(..#rest)* });
        let paths = literal
            .fields
            .iter()
            .map(|field| vec![variant.clone(), Step::field(&field.member)]);
        let mut parts: Vec<_> = paths.zip(values.iter().cloned()).collect();
        let Some(base) = base.filter(Value::is_active) else {
            return Ok(self.record(code, &parts));
        };
        let built = self.derived(code, Ty::Unknown, base, FlowKind::Copy);
        for (path, value) in &mut parts {
            let field = path.iter().fold(built.shadow.clone(), Shadow::then);
            self.flow_over(&field, None::<Place>, FlowKind::Copy, false, value.span());
            if let Shadow::At(field) = field {
                self.flow_into(field, &value.shadow, FlowKind::Copy, true, value.span());
            }
        }
        Ok(built)
    }

    /// A new struct or enum.
    fn record(&mut self, code: proc_macro2::TokenStream, fields: &[(Vec<Step>, Value)]) -> Value {
        let built = self.copy(Value::aggregate(code, Ty::Unknown, fields));
        if let Some(var) = built.var {
            let references = fields
                .iter()
                .filter(|(_, field)| field.ty.is_large_reference());
            self.vars[var].references = references.map(|(path, _)| path.clone()).collect();
        }
        built
    }

    /// `Some(x)`, `Point(x, y)`, `Shape::Circle(r)`
    pub(super) fn construct(&mut self, path: &syn::Path, call: &syn::ExprCall) -> Result<Value> {
        let values = self.operands(&call.args)?;
        let codes = values.iter().map(|value| &value.code);
        let code = quote_spanned!(call.span()=> #path(#(#codes),*));
        if let ([held], true) = (&values[..], super::pattern::holds_payload(path)) {
            let parts = [(vec![Step::PAYLOAD], held.clone())];
            return Ok(Value {
                fields: held.ty.has_exclusive().then(|| vec![held.clone()]),
                ..Value::aggregate(code, held.ty.clone().optional(), &parts)
            });
        }
        let variant = super::pattern::variant_step(path);
        let at = |(position, value): (usize, &Value)| {
            (
                vec![variant.clone(), Step::position(position)],
                value.clone(),
            )
        };
        let parts: Vec<_> = values.iter().enumerate().map(at).collect();
        let built = self.record(code, &parts);
        // A function with a capital letter is no pattern, so it cannot pass for a constructor.
        let name = &built.code;
        self.emit_plain(quote_spanned!(call.span()=> if let #path(..) = &#name {}));
        Ok(built)
    }
}
