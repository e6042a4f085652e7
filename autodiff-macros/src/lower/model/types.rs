//! The types of expressions, as far as their text tells.

use syn::{BinOp, Expr, Ident, Lit, UnOp};

use super::scope::{Binding, Scope};
use crate::ir::{Ty, Vars};
use crate::known::{self, Fact, FloatFunction, StdType, float_method_arity};
use crate::lower::syntax::forms::{bare, given_type, is_compound, let_chain};
use crate::lower::syntax::macros;
use crate::lower::syntax::paths::name_of;
use crate::neighbours;

/// All that the type of an expression depends on.
pub struct Types<'a> {
    pub scope: &'a Scope,
    pub vars: &'a Vars,
    /// The type parameters that are floats.
    pub floats: &'a [Ident],
}

impl Types<'_> {
    pub fn infer(&self, expr: &Expr) -> Ty {
        match bare(expr) {
            Expr::Macro(call) if call.mac.path.is_ident("matches") => Ty::Discrete,
            Expr::Macro(call) if self.scope.is_format(&call.mac) => Ty::Discrete,
            Expr::Lit(literal) => self.literal_type(&literal.lit),
            Expr::Path(path) => self.path_type(expr, &path.path),
            Expr::Cast(cast) => Ty::of(&cast.ty, self.floats),
            Expr::Reference(borrow) => self
                .infer(&borrow.expr)
                .borrowed(borrow.mutability.is_some()),
            Expr::Unary(unary) => match (unary.op, self.infer(&unary.expr)) {
                (UnOp::Deref(_), ty) => ty.target(),
                (_, ty) => ty.peeled().clone(),
            },
            Expr::Binary(binary) => match binary.op {
                BinOp::Eq(_)
                | BinOp::Ne(_)
                | BinOp::Lt(_)
                | BinOp::Le(_)
                | BinOp::Gt(_)
                | BinOp::Ge(_) => Ty::Discrete,
                BinOp::And(_) | BinOp::Or(_) => Ty::Discrete,
                op if is_compound(&op) => Ty::UNIT,
                _ => self
                    .infer(&binary.left)
                    .arithmetic(&self.infer(&binary.right)),
            },
            Expr::Field(field) => match &field.member {
                syn::Member::Unnamed(position) => {
                    self.infer(&field.base).field(position.index as usize)
                }
                syn::Member::Named(_) => Ty::Unknown,
            },
            Expr::Index(index) => match self.infer(&index.expr) {
                base if !base.is_sequence() => Ty::Unknown,
                base if matches!(bare(&index.index), Expr::Range(_)) => base.peeled().clone(),
                base if self.is_position(&index.index) => base.element(),
                _ => Ty::Unknown,
            },
            Expr::Range(range)
                if range
                    .start
                    .iter()
                    .chain(&range.end)
                    .any(|end| self.infer(end).is_int()) =>
            {
                Ty::Iterator(Box::new(Ty::Int))
            }
            Expr::Tuple(tuple) => {
                Ty::Tuple(tuple.elems.iter().map(|field| self.infer(field)).collect())
            }
            Expr::Array(array) => self.common_type(array.elems.iter()).sequence(),
            Expr::Repeat(repeat) => self.infer(&repeat.expr).sequence(),
            Expr::Macro(call) => macros::vec_contents(&call.mac)
                .map_or(Ty::Unknown, |contents| self.infer(&contents)),
            Expr::If(choice) if let_chain(&choice.cond).is_none() => {
                let other = choice
                    .else_branch
                    .as_ref()
                    .map_or(Ty::UNIT, |(_, other)| self.infer(other));
                self.block_type(&choice.then_branch).refined(&other)
            }
            Expr::Block(block) => self.block_type(&block.block),
            Expr::Call(_) | Expr::MethodCall(_)
                if name_of(expr).is_some_and(neighbours::returns_iterator) =>
            {
                Ty::Iterator(Box::default())
            }
            Expr::Call(call) => self.call_type(call),
            Expr::MethodCall(call) => self.method_type(call),
            _ => Ty::Unknown,
        }
    }

    /// Whether an index is surely a number and not a range.
    pub fn is_position(&self, index: &Expr) -> bool {
        matches!(bare(index), Expr::Binary(_) | Expr::Unary(_)) || self.infer(index).is_int()
    }

    fn common_type<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Ty {
        exprs.fold(Ty::Unknown, |ty, expr| ty.refined(&self.infer(expr)))
    }

    fn block_type(&self, block: &syn::Block) -> Ty {
        match &block.stmts[..] {
            [syn::Stmt::Expr(tail, None)] => self.infer(tail),
            _ => Ty::Unknown,
        }
    }

    fn literal_type(&self, literal: &Lit) -> Ty {
        let suffix =
            (!literal.suffix().is_empty()).then(|| Ident::new(literal.suffix(), literal.span()));
        match (literal, suffix) {
            (_, Some(suffix)) => Ty::named(&suffix, &[]),
            (Lit::Float(_), None) => Ty::Float(None),
            (Lit::Int(_) | Lit::Byte(_), None) => Ty::Int,
            _ => Ty::Discrete,
        }
    }

    fn path_type(&self, expr: &Expr, path: &syn::Path) -> Ty {
        match self.scope.binding_of(expr) {
            Some(Binding::Variable(variable)) => self.vars[variable.var].ty.clone(),
            Some(Binding::Operand(value)) => value.ty.clone(),
            Some(Binding::Constant(ty)) => ty.clone(),
            Some(_) => Ty::Unknown,
            None => {
                let names: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
                match names[..] {
                    [.., float, consts, _] if consts == "consts" => Ty::named(float, &[]),
                    [number, limit] if known::is_float_limit(&limit.to_string()) => {
                        Ty::named(number, &[])
                    }
                    [name] if known::is_float_constant(&name.to_string()) => Ty::Float(None),
                    _ => Ty::Unknown,
                }
            }
        }
    }

    fn call_type(&self, call: &syn::ExprCall) -> Ty {
        let Expr::Path(path) = bare(&call.func) else {
            return Ty::Unknown;
        };
        let names: Vec<_> = path
            .path
            .segments
            .iter()
            .map(|segment| &segment.ident)
            .collect();
        let argument = || call.args.first().map_or(Ty::Unknown, |arg| self.infer(arg));
        let (owner, name) = match names[..] {
            [name] if name == "detach" => return argument(),
            [name] if name == "Some" => return argument().optional(),
            [.., owner, name] if owner == "Vec" && (name == "new" || name == "with_capacity") => {
                return Ty::Unknown.sequence();
            }
            [.., owner, _] if StdType::named(&owner.to_string()) == Some(StdType::Map) => {
                return Ty::Map(Box::default());
            }
            [owner, name] => (owner, name.to_string()),
            _ => return Ty::Unknown,
        };
        let is_generic = self.floats.contains(owner);
        match (Ty::named(owner, self.floats), FloatFunction::named(&name)) {
            (float @ Ty::Float(_), Some(FloatFunction::From | FloatFunction::FromPrimitive))
                if is_generic =>
            {
                float.optional()
            }
            (float @ Ty::Float(_), Some(FloatFunction::From | FloatFunction::Constant)) => float,
            (float @ Ty::Float(_), _) if float_method_arity(&name).is_some() => float,
            _ => Ty::Unknown,
        }
    }

    fn method_type(&self, call: &syn::ExprMethodCall) -> Ty {
        let receiver = self.infer(&call.receiver);
        let name = call.method.to_string();
        let given = given_type(call).map(|ty| Ty::of(ty, self.floats));
        match (receiver.peeled(), name.as_str()) {
            (_, "sum" | "product" | "collect") if let Some(given) = given => given,
            (Ty::Float(_), _) if float_method_arity(&name) == Some(call.args.len()) => {
                receiver.peeled().clone()
            }
            (Ty::Int, _) if Fact::Integer.holds_for(&name) => Ty::Int,
            (Ty::Float(_), "to_string") => Ty::Discrete,
            (Ty::Discrete, _) if Fact::GivesText.holds_for(&name) => Ty::Discrete,
            (Ty::Sequence(_), _) if Fact::GivesCount.holds_for(&name) => Ty::Int,
            (Ty::Sequence(_), "to_vec" | "to_owned") if receiver.references() <= 1 => {
                receiver.peeled().clone()
            }
            (Ty::Map(_), "clone") if receiver.references() <= 1 => receiver.peeled().clone(),
            (Ty::Sequence(_), "clone") if receiver.references() == 0 => receiver,
            (Ty::Sequence(_), "iter") => Ty::Iterator(Box::new(receiver.element().borrowed(false))),
            (Ty::Optional(_), _) if Fact::GivesPayload.holds_for(&name) => receiver.element(),
            (Ty::Float(_) | Ty::Sequence(_) | Ty::Optional(_) | Ty::Iterator(_), _)
                if Fact::Predicate.holds_for(&name) =>
            {
                Ty::Discrete
            }
            _ => Ty::Unknown,
        }
    }
}
