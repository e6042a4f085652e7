//! Arithmetic: one scalar step where the operands are known to be floats, else a call to the
//! operator's rule, which rustc finds.

use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Ident, Result, parse_quote_spanned, spanned::Spanned};

use crate::ir::{Callee, ScalarOp, Ty};
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::bare;

/// The name of an arithmetic operator's trait, compound or not.
pub fn trait_name(op: &BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::Add(_) | BinOp::AddAssign(_) => "Add",
        BinOp::Sub(_) | BinOp::SubAssign(_) => "Sub",
        BinOp::Mul(_) | BinOp::MulAssign(_) => "Mul",
        BinOp::Div(_) | BinOp::DivAssign(_) => "Div",
        BinOp::Rem(_) | BinOp::RemAssign(_) => "Rem",
        _ => return None,
    })
}

impl Lower<'_> {
    pub fn binary(&mut self, binary: &syn::ExprBinary, expected: &Ty) -> Result<Value> {
        let (left, op, right) = (&binary.left, binary.op, &binary.right);
        let span = op.span();
        let Some(name) = trait_name(&op) else {
            return match op {
                BinOp::And(_) => {
                    self.expr(&parse_quote_spanned!(span=> if (#left) { #right } else { false }))
                }
                BinOp::Or(_) => {
                    self.expr(&parse_quote_spanned!(span=> if (#left) { true } else { #right }))
                }
                _ => {
                    let first = self.discard_derivative(left)?;
                    let first = self.before(first, &[right]).code;
                    let second = self.discard_derivative(right)?.code;
                    Ok(self.ir.evaluate(
                        quote_spanned!(span=> __rt::discrete(#first #op #second)),
                        Ty::Unknown,
                    ))
                }
            };
        };
        // A float that comes of a float and something else is taken to come of two floats.
        let is_scalar = matches!(expected, Ty::Float(_))
            && (self.infer(left).is_float() || self.infer(right).is_float());
        let operand_type = if is_scalar {
            expected.clone()
        } else {
            Ty::Unknown
        };
        let first = self.expecting(left, &operand_type)?;
        let first = self.before(first, &[right]);
        let second = self.expecting(right, &operand_type)?;
        let one_is_float = first.ty.is_float() || second.ty.is_float();
        let is_primitive = |ty: &Ty| matches!(ty.peeled(), Ty::Float(Some(name)) if name == "f32" || name == "f64");
        let mixes = |a: &Value, b: &Value, written: &Expr| {
            is_primitive(&a.ty)
                && (b.ty.is_int() || b.ty == Ty::Unknown && self.infer(written).is_int())
        };
        if let (Ty::Float(Some(one)), Ty::Float(Some(other))) =
            (first.ty.peeled(), second.ty.peeled())
            && is_primitive(&first.ty)
            && is_primitive(&second.ty)
            && one != other
        {
            let message =
                format!("this mixes `{one}` and `{other}`: convert one of them with `as`");
            return Err(syn::Error::new(span, message));
        }
        if mixes(&first, &second, right) || mixes(&second, &first, left) {
            // A type error, left for rustc to report once. `discrete` confirms that it is one.
            let [a, b] = [&first, &second].map(|Value { code, ty, .. }| match ty.is_float() {
                true => code.clone(),
                false => quote_spanned!(span=> __rt::discrete(#code)),
            });
            return Ok(self
                .ir
                .evaluate(quote_spanned!(span=> #a #op #b), Ty::Unknown));
        }
        if first.ty.is_float() && second.ty.is_float()
            || matches!(expected, Ty::Float(_)) && one_is_float
        {
            return Ok(self.ir.float_operator(name, span, first, second));
        }
        let (a, b) = (&first.code, &second.code);
        let plain = quote!(#a #op #b);
        if !first.is_active() && !second.is_active() {
            return Ok(self.ir.evaluate(plain, first.ty.arithmetic(&second.ty)));
        }
        // A generic function's result may get its type from the operator, and would not from the rule.
        if !second.is_active() && second.ty == Ty::Unknown && matches!(bare(right), Expr::Call(_)) {
            self.ir
                .emit_plain(quote_spanned!(span=> if false { let _ = #plain; loop {} }));
        }
        Ok(self.call_sibling(
            Callee::Operator(Ident::new(name, span)),
            vec![first, second],
            Some(plain),
            span,
        ))
    }

    pub fn negate(&mut self, unary: &syn::ExprUnary, expected: &Ty) -> Result<Value> {
        let (op, value) = (unary.op, self.expecting(&unary.expr, expected)?);
        let code = &value.code;
        let plain = quote!(#op #code);
        Ok(if value.ty.is_float() {
            self.ir.scalar(
                ScalarOp::Negate,
                vec![value],
                op.span(),
                |codes| quote!(#op #(#codes)*),
            )
        } else if value.is_active() {
            let marker = Callee::Operator(Ident::new("Neg", op.span()));
            self.call_sibling(marker, vec![value, Value::unit()], Some(plain), op.span())
        } else {
            self.ir.evaluate(plain, value.ty.peeled().clone())
        })
    }

    /// A method of std from floats to a float, called as a method or through the path of `owner`.
    pub fn float_method(
        &mut self,
        owner: Option<&Ident>,
        name: &Ident,
        receiver: Value,
        args: &[&Expr],
    ) -> Result<Value> {
        let expected = if name == "powi" {
            Ty::Int
        } else {
            receiver.ty.peeled().clone()
        };
        let mut values = vec![self.before(receiver, args)];
        for (position, arg) in args.iter().enumerate() {
            let value = self.expecting(arg, &expected)?;
            let value = if name == "powi" {
                Value {
                    ty: Ty::Int,
                    ..value.constant()
                }
            } else {
                value
            };
            values.push(self.before(value, &args[position + 1..]));
        }
        Ok(self.ir.scalar(
            ScalarOp::Table(name.clone()),
            values,
            name.span(),
            |codes| {
                let (receiver, args) = (&codes[0], &codes[1..]);
                match owner {
                    Some(owner) => quote_spanned!(name.span()=> #owner::#name(#(#codes),*)),
                    None => quote_spanned!(name.span()=> (#receiver).#name(#(#args),*)),
                }
            },
        ))
    }
}
