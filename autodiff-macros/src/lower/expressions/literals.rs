//! The expressions that build data: arrays, structs and variants.

use quote::quote_spanned;
use syn::{Expr, Result, spanned::Spanned};

use crate::ir::{FlowKind, Int, Place, ShadowType, Step, Stmt, Ty};
use crate::lower::checks::variants::confirmed;
use crate::lower::context::Lower;
use crate::lower::model::value::{Shadow, Value};
use crate::lower::syntax::patterns;

impl Lower<'_> {
    /// `[a, b]` or `[a; n]`, inside `vec!` if its path is given.
    pub fn sequence_literal(&mut self, contents: &Expr, vec: Option<&syn::Path>) -> Result<Value> {
        let span = contents.span();
        let vec = vec.map(|path| quote_spanned!(span=> #path!));
        let elements = match contents {
            Expr::Array(array) => self.operands(&array.elems)?,
            Expr::Repeat(repeat) => {
                let element = self.expr(&repeat.expr)?;
                let element = self.ir.keep(element);
                if vec.is_some() {
                    self.ir.confirm_cloning(&element, span);
                }
                let len = if vec.is_some() {
                    self.discard_derivative(&repeat.len)?.code
                } else {
                    self.verbatim(&repeat.len).code
                };
                let code = &element.code;
                let filled = self.ir.evaluate(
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
        Ok(self.ir.copy(Value::aggregate(code, ty, &parts)))
    }

    fn repeat_shadow(&mut self, filled: Value, element: Value) -> Result<Value> {
        let Some(var) = filled.var.filter(|_| element.is_active()) else {
            return Ok(filled);
        };
        self.ir.stmts.push(Stmt::Declare(
            var,
            Some(ShadowType::OfValue(filled.code.clone())),
        ));
        let filled = self.ir.fresh_value(var, true);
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

    pub fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Result<Value> {
        let mut values = self.operands(
            literal
                .fields
                .iter()
                .map(|field| &field.expr)
                .chain(literal.rest.as_deref()),
        )?;
        let base = literal.rest.as_ref().and_then(|_| values.pop());
        let (path, variant) = (&literal.path, patterns::variant_step(&literal.path));
        let (members, codes) = (
            literal.fields.iter().map(|field| &field.member),
            values.iter().map(|value| &value.code),
        );
        let rest = base.iter().map(|base| &base.code);
        let code = quote_spanned!(literal.span()=> #path { #(#members: #codes,)* #(..#rest)* });
        let code = confirmed(path, code, &values);
        let paths = literal
            .fields
            .iter()
            .map(|field| vec![variant.clone(), Step::field(&field.member)]);
        let mut parts: Vec<_> = paths.zip(values.iter().cloned()).collect();
        let Some(base) = base.filter(Value::is_active) else {
            return Ok(self.ir.record(code, &parts));
        };
        let built = self.ir.derived(code, Ty::Unknown, base, FlowKind::Copy);
        for (path, value) in &mut parts {
            let field = path.iter().fold(built.shadow.clone(), Shadow::then);
            self.ir
                .flow_over(&field, None::<Place>, FlowKind::Copy, false, value.span());
            if let Shadow::At(field) = field {
                self.ir
                    .flow_into(field, &value.shadow, FlowKind::Copy, true, value.span());
            }
        }
        Ok(built)
    }

    /// `Some(x)`, `Point(x, y)`, `Shape::Circle(r)`
    pub fn construct(&mut self, path: &syn::Path, call: &syn::ExprCall) -> Result<Value> {
        if let Some(error) = self.returned_error(path, call)? {
            return Ok(error);
        }
        let values = self.operands(&call.args)?;
        let codes = values.iter().map(|value| &value.code);
        let code = quote_spanned!(call.span()=> #path(#(#codes),*));
        if let ([held], true) = (&values[..], patterns::holds_payload(path)) {
            if held.is_active() {
                self.confirm_payload(path);
            }
            return Ok(Value {
                fields: held.ty.has_exclusive().then(|| vec![held.clone()]),
                ..Value::holding(code, held.clone())
            });
        }
        let variant = patterns::variant_step(path);
        let at = |(position, value): (usize, &Value)| {
            (
                vec![variant.clone(), Step::position(position)],
                value.clone(),
            )
        };
        let parts: Vec<_> = values.iter().enumerate().map(at).collect();
        let built = self.ir.record(confirmed(path, code, &values), &parts);
        // A function with a capital letter is no pattern, so it cannot pass for a constructor.
        let name = &built.code;
        self.ir
            .emit_plain(quote_spanned!(call.span()=> if let #path(..) = &#name {}));
        Ok(built)
    }
}
