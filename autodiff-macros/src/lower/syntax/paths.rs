//! What the path of a function, or the name of a call, tells.

use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprPath, Ident};

use super::forms::bare;
use crate::ir::{Callee, Ty};
use crate::known::{self, StdFunction};
use crate::neighbours;

/// By convention the name of a type, a variant or a constant.
pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// Whether a name on its own in a pattern is a constant or a variant.
pub fn is_constant(name: &Ident) -> bool {
    is_capitalised(name) && !neighbours::is_symbol(name)
}

/// Whether a path that is no variable names a function, and not a constructor or a constant.
pub fn names_function(path: &ExprPath) -> bool {
    path.path.segments.last().is_some_and(|last| {
        !is_capitalised(&last.ident) || !is_associated(path) && neighbours::is_function(&last.ident)
    })
}

/// Whether the path is `Type::name` rather than that of a free function.
pub fn is_associated(path: &ExprPath) -> bool {
    let owner = path
        .path
        .segments
        .iter()
        .rev()
        .nth(1)
        .map(|segment| &segment.ident);
    path.qself.is_some()
        || owner.is_some_and(|owner| is_capitalised(owner) || Ty::named(owner, &[]) != Ty::Unknown)
}

/// Whether the path is an entry point, as in `energy::grad`.
fn names_entry_point(path: &ExprPath) -> bool {
    let name = path
        .path
        .segments
        .last()
        .map(|last| last.ident.to_string())
        .unwrap_or_default();
    path.path.segments.len() > 1 && known::is_entry_point(&name)
}

pub fn callee_at(path: &ExprPath) -> Callee {
    if is_associated(path) || names_entry_point(path) {
        Callee::Associated(path.clone())
    } else {
        Callee::Function(path.path.clone())
    }
}

/// The last two names of a path, the first of them empty if there is only one.
pub fn last_names(path: &ExprPath) -> (String, String) {
    let mut names = path
        .path
        .segments
        .iter()
        .rev()
        .map(|segment| segment.ident.to_string());
    let name = names.next().unwrap_or_default();
    (names.next().unwrap_or_default(), name)
}

/// The function of `std::iter` that is called, if one is.
pub fn iterator_function(call: &ExprCall) -> Option<&'static StdFunction> {
    let Expr::Path(path) = bare(&call.func) else {
        return None;
    };
    let (module, name) = last_names(path);
    let known = StdFunction::named(&name).filter(|known| known.module == "iter")?;
    (call.args.len() == known.arity && (module == "iter" || module.is_empty())).then_some(known)
}

/// The name that a call or a macro is known by, whatever lowering makes of its operands.
pub fn name_of(expr: &Expr) -> Option<&Ident> {
    let path = match bare(expr) {
        Expr::MethodCall(call) => return Some(&call.method),
        Expr::Call(call) => return name_of(&call.func),
        Expr::Macro(call) => &call.mac.path,
        Expr::Path(path) => &path.path,
        _ => return None,
    };
    path.segments.last().map(|last| &last.ident)
}
