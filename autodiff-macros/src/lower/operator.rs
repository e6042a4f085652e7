//! Arithmetic: one scalar step where the operands are known to be floats, else a call to the
//! operator's rule, which rustc finds.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Ident, Result, parse_quote_spanned, spanned::Spanned};

use super::syntax::is_literal;
use super::{Lower, Value, names};
use crate::ir::{Atom, Callee, Operand, Rule, Scalar, Stmt, Ty};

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
    pub(super) fn binary(&mut self, binary: &syn::ExprBinary, expected: &Ty) -> Result<Value> {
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
                    Ok(self.evaluate(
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
        let mixes = |a: &Value, b: &Value| is_primitive(&a.ty) && *b.ty.peeled() == Ty::Int;
        if mixes(&first, &second) || mixes(&second, &first) {
            // A type error, left for rustc to report once. `discrete` confirms that it is one.
            let [a, b] = [&first, &second].map(|Value { code, ty, .. }| match ty.is_float() {
                true => code.clone(),
                false => quote_spanned!(span=> __rt::discrete(#code)),
            });
            return Ok(self.evaluate(quote_spanned!(span=> #a #op #b), Ty::Unknown));
        }
        if first.ty.is_float() && second.ty.is_float()
            || matches!(expected, Ty::Float(_)) && one_is_float
        {
            return Ok(self.float_operator(name, span, first, second));
        }
        let (a, b) = (&first.code, &second.code);
        let plain = quote!(#a #op #b);
        if !first.is_active() && !second.is_active() {
            return Ok(self.evaluate(plain, first.ty.arithmetic(&second.ty)));
        }
        Ok(self.call_sibling(
            Callee::Operator(Ident::new(name, span)),
            vec![first, second],
            Some(plain),
            span,
        ))
    }

    pub(super) fn float_operator(
        &mut self,
        name: &str,
        span: Span,
        first: Value,
        second: Value,
    ) -> Value {
        let (rule, op) = match name {
            "Add" => (Rule::Add, quote_spanned!(span=> +)),
            "Sub" => (Rule::Subtract, quote_spanned!(span=> -)),
            "Mul" => (Rule::Multiply, quote_spanned!(span=> *)),
            "Div" => (
                Rule::Table(Ident::new("div", span)),
                quote_spanned!(span=> /),
            ),
            _ => (
                Rule::Table(Ident::new("rem", span)),
                quote_spanned!(span=> %),
            ),
        };
        self.scalar(rule, vec![first, second], span, |codes| {
            let (left, right) = (&codes[0], &codes[1]);
            quote!(#left #op #right)
        })
    }

    pub(super) fn negate(&mut self, unary: &syn::ExprUnary, expected: &Ty) -> Result<Value> {
        let (op, value) = (unary.op, self.expecting(&unary.expr, expected)?);
        let code = &value.code;
        let plain = quote!(#op #code);
        Ok(if value.ty.is_float() {
            self.scalar(
                Rule::Negate,
                vec![value],
                op.span(),
                |codes| quote!(#op #(#codes)*),
            )
        } else if value.is_active() {
            let marker = Callee::Operator(Ident::new("Neg", op.span()));
            self.call_sibling(marker, vec![value, Value::unit()], Some(plain), op.span())
        } else {
            self.evaluate(plain, value.ty.peeled().clone())
        })
    }

    /// A method of std from floats to a float, called as a method or through the path of `owner`.
    pub(super) fn float_method(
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
        Ok(
            self.scalar(Rule::Table(name.clone()), values, name.span(), |codes| {
                let (receiver, args) = (&codes[0], &codes[1..]);
                match owner {
                    Some(owner) => quote_spanned!(name.span()=> #owner::#name(#(#codes),*)),
                    None => quote_spanned!(name.span()=> (#receiver).#name(#(#args),*)),
                }
            }),
        )
    }

    /// A float without references around it. One of unknown type is checked to be a float.
    pub(super) fn as_float(&mut self, value: Value, like: &Ty) -> Value {
        let code = value.code.clone();
        if value.ty.is_float() {
            let stars = vec![quote!(*); value.ty.references()];
            let ty = value.ty.peeled().clone();
            let value = if stars.is_empty() {
                value
            } else {
                value.seen_as(quote!((#(#stars)* #code)), ty)
            };
            // A skipped field is a float too, but its shadow is no number.
            let has_number = value
                .shadow
                .places()
                .iter()
                .all(|place| place.ty(&self.vars).is_float());
            return if has_number { value } else { self.copy(value) };
        }
        let ty = Ty::Float(None).refined(like.peeled());
        self.copy(value.seen_as(quote_spanned!(code.span()=> __rt::float(#code)), ty))
    }

    fn scalar(
        &mut self,
        rule: Rule,
        values: Vec<Value>,
        span: Span,
        write: impl Fn(&[TokenStream]) -> TokenStream,
    ) -> Value {
        let ty = values
            .iter()
            .fold(Ty::Float(None), |ty, value| ty.refined(value.ty.peeled()));
        let active: Vec<bool> = values.iter().map(Value::is_active).collect();
        let (mut codes, mut operands, mut first_read) =
            (Vec::new(), Vec::new(), None::<(String, Atom, TokenStream)>);
        for (position, value) in values.into_iter().enumerate() {
            let is_float = value.ty != Ty::Int;
            let mut value = if is_float {
                self.as_float(value, &ty)
            } else {
                value
            };
            let is_read = match rule {
                Rule::Table(_) => active.contains(&true),
                Rule::Multiply => active[1 - position],
                Rule::Add | Rule::Subtract | Rule::Negate => false,
            };
            let text = is_read.then(|| value.code.to_string());
            let atom = match (&first_read, is_read) {
                // In `x[i] * x[i]`, one read serves both.
                (Some((first, atom, code)), true) if text.as_ref() == Some(first) => {
                    value.code = TokenStream::clone(code);
                    Some(Atom::clone(atom))
                }
                _ => is_read.then(|| self.atom(&mut value, &ty, rule == Rule::Multiply)),
            };
            first_read = text
                .zip(atom.clone())
                .map(|(text, atom)| (text, atom, value.code.clone()));
            let shadow = self.place_of(&mut value);
            let temporary = if is_read { None } else { self.use_up(&value) };
            operands.push(Operand {
                value: atom,
                shadow,
                temporary,
                code: value.code.clone(),
                is_float,
            });
            codes.push(value.code);
        }
        if !active.contains(&true) {
            return self.evaluate(write(&codes), ty);
        }
        let words = match &rule {
            Rule::Table(name) if crate::ir::is_float_method(name) => {
                [vec![name.to_string()], names::key_words(&codes[0])].concat()
            }
            Rule::Table(name) => vec![names::result_of(&name.to_string())],
            Rule::Add => vec![names::result_of("add")],
            Rule::Subtract => vec![names::result_of("sub")],
            Rule::Negate => vec![names::result_of("neg")],
            Rule::Multiply => vec![names::result_of("mul")],
        };
        let is_brief = words.len() == 2 && !words[1].contains('_');
        let result = self.described(&words[..if is_brief { 2 } else { 1 }], ty, span);
        self.stmts.push(Stmt::Scalar(Scalar {
            result,
            code: write(&codes),
            rule,
            operands,
            span,
        }));
        self.fresh_value(result, true)
    }

    /// Names an operand that a derivative depends on. One that `is_saved` must not change later.
    fn atom(&mut self, value: &mut Value, ty: &Ty, is_saved: bool) -> Atom {
        if syn::parse2(value.code.clone()).is_ok_and(|expr| is_literal(&expr)) {
            return Atom::Literal(value.code.clone());
        }
        let var = value
            .var
            .filter(|&var| !is_saved || !self.vars[var].mutable)
            .unwrap_or_else(|| {
                value.code = self.evaluate(value.code.clone(), value.ty.clone()).code;
                let var = self.vars.newest();
                self.vars[var].origin = value.origin.clone();
                var
            });
        self.vars[var].ty = self.vars[var].ty.clone().refined(ty);
        Atom::Var(var)
    }
}
