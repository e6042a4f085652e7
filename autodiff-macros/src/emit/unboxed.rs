//! The calls whose pullbacks need no box, so that scalar code allocates nothing.

use syn::Expr;

use super::callee::libm_name;
use crate::ir::{Arg, ArgValue, Callee, Program, Stmt, Ty, Vars};

/// A recursion that ends has a call that is not always made, so a box around those is enough.
pub fn suits(program: &Program, stmt: &Stmt) -> bool {
    let Stmt::Call(call) = stmt else {
        return false;
    };
    let mut always_run = program.function.body.stmts.iter();
    let ends_no_recursion =
        libm_name(call).is_some() || always_run.any(|other| std::ptr::eq(other, stmt));
    ends_no_recursion
        && matches!(call.callee, Callee::Function(_) | Callee::Associated(_))
        && call.args.iter().all(|arg| looks_owned(arg, &program.vars))
}

/// The pullback of a generic callee would keep the lifetime of anything else in its type.
fn looks_owned(arg: &Arg, vars: &Vars) -> bool {
    let ArgValue::Plain(code) = &arg.value else {
        return false;
    };
    match syn::parse2(code.clone()) {
        Ok(Expr::Lit(_) | Expr::Field(_)) => true,
        Ok(Expr::Path(path)) => {
            let var = path.path.get_ident().and_then(|name| vars.named(name));
            var.is_none_or(|var| {
                let is_scalar = matches!(var.ty, Ty::Float(_) | Ty::Int | Ty::Discrete);
                is_scalar || var.ty == Ty::Unknown && arg.shadow.is_some()
            })
        }
        _ => false,
    }
}
