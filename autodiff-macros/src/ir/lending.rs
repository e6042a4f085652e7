//! The calls that can be asked where in their first argument the result lies.

use syn::Expr;

use super::place::Place;
use super::stmt::{Call, Callee};
use super::ty::Ty;
use super::vars::Vars;
use crate::known;

/// The shadow of the first argument, if the call can be asked for a view: all of its arguments are borrowed again.
pub fn lender_of<'c>(call: &'c Call, vars: &Vars) -> Option<&'c Place> {
    let args = call
        .plain_arguments()?
        .into_iter()
        .map(|code| syn::parse2(code.clone()).ok());
    let args: Vec<Expr> = args.collect::<Option<_>>()?;
    let (first, rest) = args.split_first()?;
    let suits = match &call.callee {
        Callee::Method {
            name, turbofish, ..
        } => turbofish.is_none() && !known::is_float_method(name),
        Callee::Function(path) => {
            path.segments
                .iter()
                .all(|segment| segment.arguments.is_none())
                && type_of(first, vars)
                    .is_some_and(|ty| matches!(ty, Ty::Shared(_)) && !ty.is_float())
                && !is_activation(path)
        }
        _ => false,
    };
    let may_be_index = |arg: &Expr| matches!(type_of(arg, vars), Some(Ty::Int | Ty::Unknown));
    call.args[0].shadow.as_ref().filter(|_| {
        suits && !call.tolerant && type_of(first, vars).is_some() && rest.iter().all(may_be_index)
    })
}

/// These cannot be imported, and return no reference.
fn is_activation(path: &syn::Path) -> bool {
    path.get_ident()
        .is_some_and(|name| known::is_activation(&name.to_string()))
}

/// What is known of the type of a place, a borrow or an integer. `None` for what would move something.
pub fn type_of(code: &Expr, vars: &Vars) -> Option<Ty> {
    match code {
        Expr::Paren(inner) => type_of(&inner.expr, vars),
        Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Int(_)).then_some(Ty::Int),
        Expr::Path(path) => {
            let var = path.path.get_ident().and_then(|name| vars.named(name));
            Some(var.map_or(Ty::Unknown, |var| var.ty.clone()))
        }
        Expr::Reference(borrow) if borrow.mutability.is_none() => {
            Some(type_of(&borrow.expr, vars)?.borrowed(false))
        }
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. })
        | Expr::Unary(syn::ExprUnary {
            expr: base,
            op: syn::UnOp::Deref(_),
            ..
        }) => type_of(base, vars).map(|_| Ty::Unknown),
        _ => None,
    }
}
