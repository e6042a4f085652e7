//! Indices and lengths, as arithmetic that the backward sweep can redo.

use quote::quote_spanned;
use syn::{BinOp, Expr, Lit, Result, spanned::Spanned};

use crate::ir::{Int, IntOp, Step, Ty};
use crate::lower::context::Lower;
use crate::lower::model::value::{Hold, Shadow, Value};
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::{bare, variable_name};

fn int_op(op: &BinOp) -> Option<IntOp> {
    Some(match op {
        BinOp::Add(_) => IntOp::Add,
        BinOp::Sub(_) => IntOp::Subtract,
        BinOp::Mul(_) => IntOp::Multiply,
        BinOp::Div(_) => IntOp::Divide,
        BinOp::Rem(_) => IntOp::Remainder,
        _ => return None,
    })
}

impl Lower<'_> {
    pub fn length(&mut self, sequence: &Value) -> Int {
        if let Some(Step::Range(_, len)) = sequence
            .origin
            .as_ref()
            .and_then(|origin| origin.path.last())
        {
            return len.clone();
        }
        let code = &sequence.code;
        let len = quote_spanned!(code.span()=> #code.len());
        if sequence
            .var
            .is_some_and(|var| self.marks.has(Mark::Parameter, var))
            && matches!(sequence.ty, Ty::Shared(_))
        {
            return self.ir.read_once(len);
        }
        let len = self.ir.evaluate(len, Ty::Int);
        if let (Some(var), Shadow::At(place)) = (len.var, &sequence.shadow) {
            self.ir.vars[var].length_of = Some(place.clone());
        }
        self.ir.as_index(len)
    }

    /// Evaluates a `usize`, keeping the arithmetic so that the backward sweep can redo it.
    pub fn index(&mut self, expr: &Expr) -> Result<Int> {
        if let Some(index) = self.fixed_index(expr) {
            return Ok(index);
        }
        if let Expr::Binary(binary) = bare(expr)
            && let Some(op) = int_op(&binary.op)
        {
            return Ok(self
                .index(&binary.left)?
                .apply(op, self.index(&binary.right)?));
        }
        let value = self.discard_derivative(expr)?;
        Ok(self.ir.as_index(value))
    }

    /// What `expr` comes to if it is an index made only of things that never change.
    pub fn fixed_index(&mut self, expr: &Expr) -> Option<Int> {
        match bare(expr) {
            Expr::Lit(syn::ExprLit {
                lit: Lit::Int(number),
                ..
            }) => number.base10_parse().ok().map(Int::Literal),
            Expr::Binary(binary) => {
                let op = int_op(&binary.op)?;
                Some(
                    self.fixed_index(&binary.left)?
                        .apply(op, self.fixed_index(&binary.right)?),
                )
            }
            Expr::Path(_) if let Some(binding) = self.scope.get(variable_name(expr)?) => {
                let value = binding.value()?;
                let var = value
                    .var
                    .filter(|&var| !self.ir.vars[var].mutable && !value.writable)?;
                (value.ty.is_int() || value.ty.is_unknown()).then_some(Int::Var(var))
            }
            Expr::Field(_) if self.is_fixed_parameter(expr) => {
                let code = self.verbatim(expr).code;
                Some(
                    self.ir
                        .read_once(quote_spanned!(expr.span()=> __rt::index(&#code))),
                )
            }
            Expr::MethodCall(call)
                if call.method == "len"
                    && self.infer(expr) == Ty::Int
                    && self.is_fixed_parameter(&call.receiver) =>
            {
                let code = self.verbatim(expr).code;
                Some(self.ir.read_once(code))
            }
            _ => None,
        }
    }

    fn is_fixed_parameter(&self, expr: &Expr) -> bool {
        if let Expr::Field(field) = bare(expr) {
            // A value of unknown type may be a `&mut`, or hold one.
            let whole = self.scope.root_of(expr);
            let is_steady = |ty: &Ty| matches!(ty, Ty::Shared(_)) || !ty.has_unknown();
            return whole.is_some_and(|it| is_steady(&it.value.ty))
                && self.is_fixed_parameter(&field.base);
        }
        let variable = self.scope.variable_of(expr);
        variable.is_some_and(|variable| {
            self.marks.has(Mark::Parameter, variable.var) && variable.value.hold == Hold::Frozen
        })
    }
}
