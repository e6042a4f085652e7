//! Operators and casts.

use syn::{BinOp, Expr, Item, UnOp};

use crate::evaluate::model::types::Shape;
use crate::evaluate::model::value::Value;
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{Op, Var, changes};

/// The trait behind an operator, its method, and whether the operator assigns.
fn operator_trait(op: &BinOp) -> Option<(&'static str, &'static str, bool)> {
    use BinOp::*;
    Some(match op {
        Add(_) => ("Add", "add", false),
        Sub(_) => ("Sub", "sub", false),
        Mul(_) => ("Mul", "mul", false),
        Div(_) => ("Div", "div", false),
        AddAssign(_) => ("AddAssign", "add_assign", true),
        SubAssign(_) => ("SubAssign", "sub_assign", true),
        MulAssign(_) => ("MulAssign", "mul_assign", true),
        DivAssign(_) => ("DivAssign", "div_assign", true),
        RemAssign(_) | BitAndAssign(_) | BitOrAssign(_) | BitXorAssign(_) | ShlAssign(_)
        | ShrAssign(_) => ("", "", true),
        _ => return None,
    })
}

impl<'a> Evaluator<'a> {
    pub fn operator(&mut self, binary: &'a syn::ExprBinary) -> Outcome<Value<'a>> {
        let operator = operator_trait(&binary.op);
        if let Some((name, method, true)) = operator {
            return self.compound(binary, name, method).map(|()| Value::unit());
        }
        let left = self.expr(&binary.left)?;
        let constant = |truth| move |this: &mut Self| Ok(Value::Scalar(this.truth(truth)));
        match binary.op {
            BinOp::And(_) => {
                return self.branch(
                    left.scalar()?,
                    &mut |this| this.expr(&binary.right),
                    &mut constant(false),
                );
            }
            BinOp::Or(_) => {
                return self.branch(left.scalar()?, &mut constant(true), &mut |this| {
                    this.expr(&binary.right)
                });
            }
            _ => {}
        }
        let right = self.expr(&binary.right)?;
        match (
            self.peeled(left.clone())?,
            self.peeled(right.clone())?,
            operator,
        ) {
            (Value::Scalar(left), Value::Scalar(right), _) => {
                self.binary(&binary.op, left, right).map(Value::Scalar)
            }
            (_, _, Some((name, method, _))) => {
                let method = self.operator_method(name, method, &left, Some(&right))?;
                self.inline(&method, &[], vec![left, right])
            }
            (own, _, None)
                if matches!(binary.op, BinOp::Eq(_) | BinOp::Ne(_))
                    && self.derives(&own, "PartialEq") =>
            {
                let is_equal = self.equal(left, right)?;
                Ok(Value::Scalar(if matches!(binary.op, BinOp::Eq(_)) {
                    is_equal
                } else {
                    self.not(is_equal)
                }))
            }
            (left, right, None)
                if matches!(
                    binary.op,
                    BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)
                ) && self.owner(&left) == self.owner(&right)
                    && self.derives(&left, "PartialOrd")
                    && let (Some(left), Some(right)) = (self.rank(&left)?, self.rank(&right)?) =>
            {
                self.binary(&binary.op, left, right).map(Value::Scalar)
            }
            _ => Err(decline("it compares values that are not numbers")),
        }
    }

    /// Which side Rust evaluates first depends on the types, so neither may change what the other sees.
    fn compound(&mut self, binary: &'a syn::ExprBinary, name: &str, method: &str) -> Outcome<()> {
        let (start, right, middle) = (
            self.stmts.len(),
            self.expr(&binary.right)?,
            self.stmts.len(),
        );
        let place = self.place(&binary.left, true)?;
        let (first, second) = self.stmts[start..].split_at(middle - start);
        if changes(first, second) || changes(second, first) {
            return Err(decline(
                "the two sides of a compound assignment affect each other",
            ));
        }
        let left = self.read(&place)?;
        if let (Value::Scalar(left), Value::Scalar(right)) = (&left, self.peeled(right.clone())?) {
            let result = self.binary(&binary.op, *left, right)?;
            return self.assign(&place, &Value::Scalar(result));
        }
        let (method, target) = (
            self.operator_method(name, method, &left, Some(&right))?,
            self.borrow(place, true)?,
        );
        self.inline(&method, &[], vec![target, right]).map(drop)
    }

    pub fn unary(&mut self, unary: &'a syn::ExprUnary) -> Outcome<Value<'a>> {
        let operand = self.expr(&unary.expr)?;
        match (self.peeled(operand.clone())?, unary.op) {
            (Value::Scalar(number), UnOp::Not(_)) => Ok(Value::Scalar(self.not(number))),
            (Value::Scalar(number), _) => {
                if self.tables[number].literal.is_none() {
                    self.may_overflow("checked_neg", &[number])?;
                }
                let ty = self.var_types[number.0];
                Ok(Value::Scalar(self.define(ty, Op::Negate, &[number])))
            }
            (_, op) => {
                let (name, method) = if matches!(op, UnOp::Not(_)) {
                    ("Not", "not")
                } else {
                    ("Neg", "neg")
                };
                let method = self.operator_method(name, method, &operand, None)?;
                self.inline(&method, &[], vec![operand])
            }
        }
    }

    pub fn cast_expr(&mut self, cast: &'a syn::ExprCast) -> Outcome<Value<'a>> {
        let (value, to) = (self.expr(&cast.expr)?, self.written_type(&cast.ty)?);
        let value = self.discriminant(&value)?.map_or(value, Value::Scalar);
        let (Value::Scalar(number), Some(class)) = (&value, self.types.class(to)) else {
            return match self.types.shape(to) {
                Shape::Unknown => Err(decline("it casts to a type that is not written out")),
                _ => self.ascribe(value, &cast.ty),
            };
        };
        // A cast gives a literal its type.
        let operand = if let Expr::Unary(unary) = &*cast.expr {
            &*unary.expr
        } else {
            &*cast.expr
        };
        let from = self.var_types[number.0];
        match (operand, self.types.shape(from)) {
            (Expr::Lit(_), Shape::Number(own)) if *own == class => self.types.unify(from, to)?,
            (Expr::Lit(_), _) => self.settle_by_default(from),
            _ => {}
        }
        Ok(Value::Scalar(self.cast(*number, to)))
    }

    /// The one number by which a derived `PartialOrd` orders a newtype or an enum without fields.
    pub fn rank(&mut self, value: &Value<'a>) -> Outcome<Option<Var>> {
        match value {
            Value::Scalar(number) => Ok(Some(*number)),
            Value::Record(name, fields)
                if name.contains("::")
                    && let [only] = &fields[..] =>
            {
                self.rank(only)
            }
            Value::Enum { name, .. }
                if let Some(Item::Enum(item)) = self.declaration(name)
                    && item.variants.iter().all(|own| own.fields.is_empty()) =>
            {
                self.discriminant(value)
            }
            _ => Ok(None),
        }
    }

    /// Of one of the crate's enums, whose explicit ones must be literals.
    fn discriminant(&mut self, value: &Value<'a>) -> Outcome<Option<Var>> {
        let Value::Enum { name, tag, .. } = value else {
            return Ok(None);
        };
        let Some(Item::Enum(item)) = self.declaration(name).filter(|_| name.contains("::")) else {
            return Ok(None);
        };
        let (mut number, mut next) = (*tag, 0);
        for (position, variant) in item.variants.iter().enumerate() {
            next = match &variant.discriminant {
                None => next,
                Some((_, Expr::Lit(own)))
                    if let syn::Lit::Int(own) = &own.lit
                        && let Ok(own) = own.base10_parse::<u16>() =>
                {
                    own.into()
                }
                Some(_) => return Ok(None),
            };
            if next != position {
                let (position, own) = (self.index(position), self.index(next));
                let is_it = self.compare(Op::Equal, *tag, position)?;
                number = self.select(is_it, own, number)?;
            }
            next += 1;
        }
        Ok(Some(number))
    }
}
