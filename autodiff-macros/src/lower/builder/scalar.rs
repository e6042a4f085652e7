//! One step of arithmetic on floats.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Ident, spanned::Spanned};

use super::code::Builder;
use super::names::{key_words, result_of};
use crate::ir::{Atom, Operand, Scalar, ScalarOp, Stmt, Ty};
use crate::known::is_float_method;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::is_literal;

impl Builder {
    pub fn float_operator(&mut self, name: &str, span: Span, first: Value, second: Value) -> Value {
        let (rule, op) = match name {
            "Add" => (ScalarOp::Add, quote_spanned!(span=> +)),
            "Sub" => (ScalarOp::Subtract, quote_spanned!(span=> -)),
            "Mul" => (ScalarOp::Multiply, quote_spanned!(span=> *)),
            "Div" => (
                ScalarOp::Table(Ident::new("div", span)),
                quote_spanned!(span=> /),
            ),
            _ => (
                ScalarOp::Table(Ident::new("rem", span)),
                quote_spanned!(span=> %),
            ),
        };
        self.scalar(rule, vec![first, second], span, |codes| {
            let (left, right) = (&codes[0], &codes[1]);
            quote!(#left #op #right)
        })
    }

    /// A float without references around it. One of unknown type is checked to be a float.
    pub fn as_float(&mut self, value: Value, like: &Ty) -> Value {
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

    pub fn scalar(
        &mut self,
        rule: ScalarOp,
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
                ScalarOp::Table(_) => active.contains(&true),
                ScalarOp::Multiply => active[1 - position],
                ScalarOp::Add | ScalarOp::Subtract | ScalarOp::Negate => false,
            };
            let text = is_read.then(|| value.code.to_string());
            let atom = match (&first_read, is_read) {
                // In `x[i] * x[i]`, one read serves both.
                (Some((first, atom, code)), true) if text.as_ref() == Some(first) => {
                    value.code = TokenStream::clone(code);
                    Some(Atom::clone(atom))
                }
                _ => is_read.then(|| self.atom(&mut value, &ty, rule == ScalarOp::Multiply)),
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
            ScalarOp::Table(name) if is_float_method(name) => {
                [vec![name.to_string()], key_words(&codes[0])].concat()
            }
            ScalarOp::Table(name) => vec![result_of(&name.to_string())],
            ScalarOp::Add => vec![result_of("add")],
            ScalarOp::Subtract => vec![result_of("sub")],
            ScalarOp::Negate => vec![result_of("neg")],
            ScalarOp::Multiply => vec![result_of("mul")],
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
