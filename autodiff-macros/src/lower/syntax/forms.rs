//! Questions that the form of an expression answers, whatever is in scope.

use proc_macro2::Span;
use syn::{
    Attribute, BinOp, Expr, ExprMethodCall, GenericArgument, Ident, Member, Type, UnOp,
    spanned::Spanned,
};

use crate::known::Fact;

/// Without parentheses, or the invisible ones that `macro_rules!` adds.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        other => other,
    }
}

pub fn variable_name(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The variable that a place, or a `&mut` into one, starts from.
pub fn root(place: &Expr) -> Option<&Ident> {
    match bare(place) {
        Expr::Field(field) => root(&field.base),
        Expr::Index(index) => root(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root(&unary.expr),
        Expr::Reference(borrow) if borrow.mutability.is_some() => root(&borrow.expr),
        Expr::MethodCall(call) if Fact::PassesBorrow.holds_for(&call.method) => {
            root(&call.receiver)
        }
        other => variable_name(other),
    }
}

/// Whether it is `+=` or its like.
pub fn is_compound(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(
        op,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

pub fn is_place(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Reference(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

pub fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_literal(&unary.expr),
        _ => false,
    }
}

/// The `T` of `.sum::<T>()`.
pub fn given_type(call: &ExprMethodCall) -> Option<&Type> {
    call.turbofish
        .iter()
        .flat_map(|types| &types.args)
        .find_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        })
}

/// The variable that a place starts from and the fields that follow, if it has no other steps than `*`.
pub fn field_path(place: &Expr) -> Option<(&Ident, Vec<Member>)> {
    match bare(place) {
        Expr::Field(field) => {
            let (name, mut fields) = field_path(&field.base)?;
            fields.push(field.member.clone());
            Some((name, fields))
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => field_path(&unary.expr),
        other => Some((variable_name(other)?, Vec::new())),
    }
}

/// The fields that follow the variable of a place, up to its first index.
pub fn outer_fields(place: &Expr) -> Vec<Member> {
    match (field_path(place), bare(place)) {
        (Some((_, fields)), _) => fields,
        (_, Expr::Field(syn::ExprField { base: whole, .. }))
        | (_, Expr::Index(syn::ExprIndex { expr: whole, .. })) => outer_fields(whole),
        _ => Vec::new(),
    }
}

/// Whether `place` lies in or around what `fields` lead to from its root.
pub fn fields_overlap(fields: &[syn::Member], place: &Expr) -> bool {
    let mut pairs = fields.iter().zip(outer_fields(place));
    pairs.all(|(own, other)| *own == other)
}

/// The conditions of an `a && let .. = b && c`, if one of them is a `let`.
pub fn let_chain(condition: &Expr) -> Option<Vec<&Expr>> {
    fn flatten(condition: &Expr) -> Vec<&Expr> {
        match condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                [flatten(&both.left), flatten(&both.right)].concat()
            }
            other => vec![other],
        }
    }
    Some(flatten(condition)).filter(|conditions| {
        conditions
            .iter()
            .any(|condition| matches!(condition, Expr::Let(_)))
    })
}

pub fn attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    match expr {
        Expr::Block(syn::ExprBlock { attrs, .. })
        | Expr::ForLoop(syn::ExprForLoop { attrs, .. })
        | Expr::Loop(syn::ExprLoop { attrs, .. })
        | Expr::While(syn::ExprWhile { attrs, .. }) => Some(attrs),
        _ => None,
    }
}

pub fn is_mark(attribute: &Attribute) -> bool {
    attribute.path().is_ident("checkpoint")
}

/// Where the `#[checkpoint]` on a block or a loop is, if it has one.
pub fn mark(expr: &Expr) -> Option<Span> {
    let (Expr::Block(syn::ExprBlock { attrs, .. })
    | Expr::ForLoop(syn::ExprForLoop { attrs, .. })
    | Expr::Loop(syn::ExprLoop { attrs, .. })
    | Expr::While(syn::ExprWhile { attrs, .. })) = expr
    else {
        return None;
    };
    Some(attrs.iter().find(|attr| is_mark(attr))?.path().span())
}
